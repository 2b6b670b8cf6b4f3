r"""A step bound for the exponential loss.

Let $\ell(u) = e^{-u}$ and $R = \max \|x_n\|$. Then $\|\nabla^2 \mathcal{L}(w)\| \le R^2
\mathcal{L}(w)$. If $\eta < 2 / B$ with $B = R^2 \mathcal{L}(w(0))$, the loss never rises along any
step, and each step gains $\eta (1 - B \eta / 2) \|\nabla \mathcal{L}\|^2$, as if $B$ were a
Lipschitz constant of the gradient.
"""

import sympy as sp

from verify import Problem
from verify.claims import Assumption, Claim, gradient_descent, separable, small_step
from verify.losses import EXPONENTIAL
from verify.papers.soudry2018.descent import descends
from verify.proofs import argument, disproof, follows, identity, nonnegative, positive

exponential_loss = Assumption(
    "exponential-loss", "The loss is exp(−u).", lambda case: case.problem.loss == EXPONENTIAL
)

claim = Claim(
    "exp-loss-step-bound",
    source="Section 2",
    mark="extension",
    uses=["loss-examples", "gd-update"],
    assumes=[separable, gradient_descent, exponential_loss, small_step],
    examples=[Problem("1,2;1,-2", loss="exp", init="0,2"), Problem("1,0;1,1", loss="exp")],
)

eta, s, R, G, first, here = sp.symbols("eta s R G L_0 L_t", positive=True)


def never_rises_below(numerator):
    # Along a step φ(s) = 𝓛(w − s·g), with G = ‖g‖², a row has the margin u − s·p for p = x·g.
    u, p, value = sp.symbols("u p phi", real=True)
    row, B = sp.exp(-(u - s * p)), R**2 * first
    small = [s <= eta, eta < numerator / B, here <= first]
    taylor = value <= here - s * G + R**2 * G * here * s**2 / 2
    steps = [
        follows(row.diff(s, 2) <= R**2 * G * row, "φ″ ≤ R²·G·φ by rows", given=[p**2 <= R**2 * G]),
        follows(
            value < here, "φ cannot first return to φ(0) within the step", given=[taylor, *small]
        ),
        follows(value <= here - s * (1 - B * s / 2) * G, "the gain", given=[taylor, here <= first]),
    ]
    # On the rows (1) and (−1), next to their minimiser, the bound is all but attained.
    w = sp.Symbol("w", real=True)
    loss = sp.exp(w) + sp.exp(-w)
    after = loss.subs(w, w - numerator * sp.Rational("0.999999") / loss * loss.diff(w))
    falls = sp.Le(after, loss, evaluate=False)
    hints = [{w: sp.Rational(1, 1000)}]
    return argument(
        "along each step the curvature stays below R²·𝓛(w(0)), so the loss keeps falling",
        steps,
        trusts=["the Cauchy–Schwarz inequality", "Taylor's theorem", "induction on t"],
        instance=follows(falls, "the loss falls on the rows (1), (−1)", hints=hints),
    )


@claim.check
def the_loss_never_rises():
    return never_rises_below(sp.Integer(2))


@claim.step
def the_loss_falls_as_promised_on_the_run(case):
    return descends(case)


@claim.control
def a_slightly_longer_step_is_rejected():
    return never_rises_below(sp.Rational("2.001"))


@claim.slip(
    "note",
    "No step suits the exponential loss from every start",
    r"""The theorems ask for a $\beta$-smooth loss and allow any start, and the summary counts the
    exponential loss among those covered. A passage that our copy lacks may qualify this. But
    $\ell'' = e^{-u}$ is unbounded. On the rows $(1, 2)$ and $(1, -2)$, every step has starts from
    which the loss tends to infinity.

    All the conclusions hold if $\eta < 2 / (\max \|x_n\|^2 \mathcal{L}(w(0)))$.
    """,
)
def some_step_suits_every_start():
    # By symmetry let w = (a, b) with b > 0. The worse margin is −m, and the two rows pull with
    # strengths S = η·exp(m) and T = S·exp(−4b).
    a, b, m, S, T, x = sp.symbols("a b m S T x", real=True)
    loss = sp.exp(-a - 2 * b) + sp.exp(2 * b - a)
    pulls = {S: eta * sp.exp(2 * b - a), T: eta * sp.exp(2 * b - a) * sp.exp(-4 * b)}
    a_next, b_next = a + S + T, 2 * (S - T) - b
    m_next = 2 * b_next - a_next
    region = [sp.Eq(m, 2 * b - a), a >= 0, 3 * a <= 2 * b, m >= 3, 10 * m <= S]
    inside = [*region, T > 0, 20 * T <= S]
    steps = [
        identity(loss.subs(b, -b), loss, "the loss is even in w₂"),
        identity(a - eta * loss.diff(a), a_next.subs(pulls), "this is the next w₁"),
        identity(b - eta * loss.diff(b), -b_next.subs(pulls), "and the next w₂"),
        follows(4 * b >= 3, "4b ≥ 3 in the region", given=region),
        positive(sp.exp(x) - 20, sp.Interval(3, sp.oo), "so 20·T ≤ S"),
        follows((a_next >= 0) & (3 * a_next <= 2 * b_next), "w keeps to its cone", given=inside),
        follows(m_next >= 2 * m, "m at least doubles", given=inside),
        nonnegative(sp.exp(x) - 1 - x - x**2 / 2, sp.Interval(0, sp.oo), "exp(x) ≥ 1 + x + x²/2"),
        follows(S * (1 + x) >= 10 * (m + x), "S ≥ 10m after m gains x", given=[*region, x >= 0]),
        follows(eta * m**2 / 2 >= 10 * m, "(0, m/2) is in the region", given=[m >= 20 / eta]),
    ]
    summary = (
        "for every step, from (0, m/2) with m ≥ max(3, 20/η) the worst margin doubles for ever"
    )
    return disproof(summary, steps, trusts=["induction on t"])
