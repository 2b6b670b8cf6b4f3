r"""Which familiar losses meet the assumptions.

All three are positive, decrease to $0$, and have a tight exponential tail with $a = c = 1$.

- The logistic loss $\log(1 + e^{-u})$ has $\beta = 1/4$, $\mu_- = 1$ and any $\mu_+$. Its slope
  tends to $-1$ at $-\infty$, so it meets every assumption.
- The exponential loss $e^{-u}$ has any $\mu_\pm$, but no finite $\beta$.
- The sigmoid loss $1 / (1 + e^u)$, which the paper does not name, has $\beta = 1 / (6 \sqrt 3)$,
  any $\mu_+$, and $\mu_- = 1/2$ from $u = 2 \log 2$ on. Its slope vanishes at $-\infty$.
"""

import sympy as sp

from verify import Horizon, Problem
from verify.claims import Case, Claim, at_most, exactly
from verify.losses import as_loss
from verify.numbers import balls, dot
from verify.proofs import (
    GROWTH,
    argument,
    compared,
    disproof,
    exact_limit,
    follows,
    identity,
    positive,
)

claim = Claim(
    "loss-examples",
    source="Section 1; Section 5",
    mark="re-derived",
    uses=["smooth-decreasing-loss", "exponential-tail"],
    assumes=[],
    search=False,
)

u, y = sp.Symbol("u", real=True), sp.Symbol("y", positive=True)
logistic, exponential, sigmoid = sp.log(1 + sp.exp(-u)), sp.exp(-u), 1 / (1 + sp.exp(u))
TRAP = Problem("1,0;-2,1", loss="sigmoid", step=1, init="3,0")


def factor(loss):
    return -loss.diff(u) * sp.exp(u)


def tends(f, direction, value, statement):
    return identity(exact_limit(f.subs(u, direction * y), y), value, statement)


def decreases_to_zero(loss):
    return [
        follows(compared(loss.diff(u), "<", 0), "ℓ′ < 0, so ℓ stays above its limit"),
        tends(loss, 1, 0, "ℓ → 0"),
        tends(loss.diff(u), 1, 0, "ℓ′ → 0"),
        follows(compared(factor(loss), "<=", 1), "γ ≤ 1, so any μ₊ will do"),
    ]


def is_smooth(loss, beta):
    within = compared(loss.diff(u, 2) ** 2, "<=", beta * abs(beta))  # The sign of β counts.
    return follows(within, f"|ℓ″| ≤ {beta}", hints=[{u: sp.S.Zero}])


@claim.check
def each_loss_has_its_constants():
    wide = factor(sigmoid).subs(u, 2 * u) >= 1 - sp.exp(-u)
    steps = [
        *(step for loss in (logistic, exponential, sigmoid) for step in decreases_to_zero(loss)),
        is_smooth(logistic, sp.Rational(1, 4)),
        follows(factor(logistic) >= 1 - sp.exp(-u), "the logistic loss has μ₋ = 1"),
        tends(logistic.diff(u), -1, -1, "its slope tends to −1 at −∞"),
        identity(factor(exponential), 1, "the exponential loss has γ = 1"),
        tends(1 / exponential.diff(u, 2), -1, 0, "its ℓ″ is unbounded"),
        is_smooth(sigmoid, 1 / (6 * sp.sqrt(3))),
        follows(wide, "the sigmoid has μ₋ = 1/2 once exp(u/2) ≥ 2", given=[sp.exp(u) >= 2]),
        tends(sigmoid.diff(u), -1, 0, "its slope vanishes at −∞"),
    ]
    return argument("every sign, limit and bound holds on its whole range", steps, trusts=[GROWTH])


@claim.step
def the_workbench_gives_the_same_answers():
    # In the order of ``describe``: decreasing, keeps its slope, smooth, exponential tail.
    failing = {"logistic": None, "exp": 2, "sigmoid": 1}
    found = {name: [row.holds for row in as_loss(name).describe()[:4]] for name in failing}
    expected = {name: [k != failing[name] for k in range(4)] for name in failing}
    return exactly(found == expected, "each loss is described as the proof finds it")


def frees_the_second_point(case):
    t = Horizon.parse("1e100")
    margin = dot(balls(case.data.rows[1]), case.w(t))
    return at_most(0, margin, "the second point's margin ends above 0", span=f"t = {t}")


@claim.step
def a_loss_that_keeps_its_slope_escapes_the_trap():
    return frees_the_second_point(Case(TRAP.replace(loss="logistic")))


@claim.control
def a_slightly_smaller_smoothness_is_rejected():
    return is_smooth(logistic, sp.Rational("0.249999"))


@claim.control
def the_logistic_rate_is_too_fast_for_the_sigmoid():
    return follows(factor(sigmoid) >= 1 - sp.exp(-u), "γ ≥ 1 − exp(−u)", given=[u >= 10])


@claim.control(on=TRAP)
def the_sigmoid_run_stays_in_the_trap(case):
    return frees_the_second_point(case)


@claim.slip(
    "note",
    "The slope must not vanish at minus infinity",
    r"""The introduction describes the losses as smooth, decreasing, bounded below and with an
    exponential tail. That is not enough, though the formal assumption, which our copy lacks, may
    well say more. The sigmoid loss has all four properties. On the rows $(1, 0)$ and $(-2, 1)$,
    from $w(0) = (3, 0)$ and with any step, it misclassifies the second row for ever.

    It suffices to add $\limsup_{u \to -\infty} \ell'(u) < 0$, which convex losses satisfy.
    """,
    source="Section 1",
)
def the_four_properties_alone_separate_the_data():
    w_1, w_2, gap = sp.symbols("w_1 w_2 gap", real=True)
    loss = sigmoid.subs(u, w_1) + sigmoid.subs(u, w_2 - 2 * w_1)
    first, second = (-loss.diff(w).subs(w_2, w_1 - gap) for w in (w_1, w_2))
    inside = [w_1 >= 0, sp.exp(gap) > 20]
    steps = [
        positive(sp.exp(gap) - 20, sp.Interval(3, sp.oo), "exp(w₁ − w₂) > 20 once w₁ − w₂ ≥ 3"),
        follows(first > 0, "there w₁ rises, if it is not negative", given=inside),
        follows(first > second, "and so does w₁ − w₂", given=inside),
        follows(w_2 - 2 * w_1 < 0, "the second row is wrong", given=[w_1 >= 0, w_1 - w_2 >= 3]),
    ]
    summary = "the sigmoid loss never leaves w₁ ≥ 0, w₁ − w₂ ≥ 3, where (−2, 1) is misclassified"
    return disproof(summary, steps, trusts=["induction on t"])
