r"""The validation loss grows.

Take the logistic loss, and a finite validation set $V$ with its labels absorbed. Then

$$\frac{1}{\log t} \sum_{x \in V} \ell(w(t) \cdot x) \to \sum_{x \in V} \max(0, -\hat w \cdot x).$$

So the validation loss is $\Omega(\log t)$ if some $x \in V$ has $\hat w \cdot x < 0$. That it rises
does not show that the classifier is getting worse.

On a run, $V$ holds a training row, a training row with the wrong label, and each axis reversed.
"""

from fractions import Fraction

import sympy as sp

from verify import Problem
from verify.claims import LATE_SPAN, STANDING, Assumption, Claim, agree, horizons, limit, plot_along
from verify.losses import LOGISTIC
from verify.numbers import balls, dot
from verify.proofs import argument, compared, disproof, follows, identity, positive

logistic_loss = Assumption(
    "logistic-loss", "The loss is log(1 + exp(−u)).", lambda case: case.problem.loss == LOGISTIC
)

claim = Claim(
    "validation-loss-growth",
    source="Section 3",
    mark="re-derived",
    uses=["main-theorem"],
    assumes=[*STANDING, logistic_loss],
    examples=["generic", "depth-2", Problem("1,0", init="0,1"), "iris"],
)
claim.formal("Statements.validation_loss_growth")
claim.formal_control(
    "Controls.control_validation_loss_growth",
    "A validation point on the boundary is enough for growth.",
)

u, w_1, w_2 = sp.symbols("u w_1 w_2", real=True)
loss = sp.log(1 + sp.exp(-u))


def validation(case):
    rows, d = case.data.rows, case.data.dimension
    axes = [[-int(i == j) for j in range(d)] for i in range(d)]
    return [rows[0], [-x for x in rows[-1]], *axes]


def growth(case):
    return sum(max(0, -dot(x, case.geometry.w_hat)) for x in validation(case))


def measured(case, t):
    w = case.w(t)
    return sum(LOGISTIC.value(dot(balls(x), w)) for x in validation(case)) / t.log()


def grows_at(case, rate):
    found = limit(lambda t: measured(case, t))
    return agree(found, rate, "𝓛_val/log t has its limit", span=LATE_SPAN)


@claim.check
def the_loss_is_a_hinge_up_to_a_constant():
    margin, rho, log_t = *sp.symbols("margin rho", real=True), sp.Symbol("log_t", positive=True)
    moved = sp.Max(0, -margin * log_t - rho) - sp.Max(0, -margin) * log_t
    steps = [
        follows((loss > 0) & (loss <= sp.log(2)), "0 < ℓ ≤ log 2 for u ≥ 0", given=[u >= 0]),
        identity(loss.diff(u), (loss.subs(u, -u) - u).diff(u), "ℓ(u) + u − ℓ(−u) is constant"),
        identity(loss.subs(u, 0), (loss.subs(u, -u) - u).subs(u, 0), "and is 0"),
        follows(abs(moved) <= abs(rho), "the residual moves the hinge by no more than itself"),
    ]
    summary = "ℓ(w·x) is within log 2 + |ρ·x| = o(log t) of max(0, −ŵ·x)·log t"
    return argument(summary, steps, trusts=["main-theorem"])


@claim.step
def the_run_shows_the_growth(case):
    return grows_at(case, growth(case))


@claim.control
def a_rate_larger_by_one_part_in_1e12_is_rejected(case):
    return grows_at(case, growth(case) * (1 + Fraction(1, 10**12)))


def only_w_1_moves():
    """Gradient descent on the one row (1, 0)."""
    training = loss.subs(u, w_1)
    return [
        identity(training.diff(w_2), 0, "w₂ stays at 1"),
        follows(compared(training.diff(w_1), "<", 0), "w₁ only rises"),
    ]


@claim.slip(
    "note",
    "A misclassified validation point need not raise the loss",
    r"""Growth needs $\hat w \cdot x < 0$ strictly; our copy lacks the corollary's hypotheses, which
    may say so. Train on $(1, 0)$ from $w(0) = (0, 1)$. The point $(0, -1)$ is misclassified for
    ever, and its loss stays at $\log(1 + e)$.
    """,
)
def any_misclassified_point_raises_the_loss():
    held = loss.subs(u, 0 * w_1 - w_2)
    steps = [*only_w_1_moves(), identity(held.diff(w_1), 0, "its loss does not depend on w₁")]
    return disproof("the point (0, −1) keeps the margin −1, and a constant loss", steps)


@claim.slip(
    "note",
    "The validation error may get worse",
    r"""The discussion says that the error improves while the loss grows. It may, as the paper puts
    it a little later, but it need not. Train on $(1, 0)$ from $w(0) = (0, 1)$. The point $(-1, 3)$
    is classified correctly until $w_1$ passes $3$, and wrongly ever after.
    """,
)
def the_validation_error_never_rises():
    pull = -loss.diff(u) - sp.Rational(1, 60)
    steps = [*only_w_1_moves(), positive(pull, sp.Interval(0, 4), "w₁ gains η/60 a step up to 4")]
    summary = "the margin 3 − w₁ of (−1, 3) starts at 3, and is negative from t = 240/η on"
    return disproof(summary, steps, trusts=["induction on t"])


@claim.plot()
def the_validation_loss_tracks_log_t(case):
    curves = {"gradient descent": lambda t: measured(case, t), "limit": growth(case)}
    title, label = "The validation loss", "validation loss / log t"
    return plot_along(title, label, curves, times=horizons(10, "10^10^6"), dashed=["limit"])
