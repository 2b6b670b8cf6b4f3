r"""Small steps lower the loss, and the squared gradients have a finite sum.

Let $\mathcal{L} \ge 0$ have a $B$-Lipschitz gradient, let $0 < \eta < 2/B$, and put
$c = \eta (1 - B \eta / 2)$. Then, in every dimension, gradient descent has

$$\mathcal{L}(w(t+1)) \le \mathcal{L}(w(t)) - c \|\nabla \mathcal{L}(w(t))\|^2, \quad
\sum_{t \ge 0} \|\nabla \mathcal{L}(w(t))\|^2 \le \mathcal{L}(w(0)) / c.$$

So $\nabla \mathcal{L}(w(t)) \to 0$. The proof needs nothing more. The named assumptions only choose
the runs on which both inequalities are also measured.
"""

from fractions import Fraction

import sympy as sp

from verify import Problem
from verify.claims import Claim, gradient_descent, separable, small_step, smooth_decreasing_loss
from verify.papers.soudry2018.descent import descends
from verify.proofs import argument, follows, inner, substituted, vectors

claim = Claim(
    "descent-lemma",
    source="Appendix A.2; Appendix A.4",
    mark="partial",
    uses=["smoothness-inequality", "gd-update"],
    assumes=[separable, gradient_descent, smooth_decreasing_loss, small_step],
    examples=["generic", "depth-2", Problem("1,0;0,2", loss="exp")],
)

B, eta = sp.symbols("B eta", positive=True)


def descends_by(c):
    (gradient,) = vectors("gradient")
    move, squared = -eta * gradient, inner(gradient, gradient)
    first, here, after, so_far = sp.symbols("L_0 L_t L_next so_far", nonnegative=True)
    smooth = after <= here + inner(gradient, move) + B / 2 * inner(move, move)
    decrease, small = after <= here - c * squared, eta < 2 / B
    invariant = c * so_far + here <= first
    steps = [
        follows(decrease, "each step gains c·‖∇𝓛‖²", given=[smooth, squared >= 0]),
        follows(
            substituted(invariant, {so_far: sp.S.Zero, here: first}),
            "c·Σ‖∇𝓛‖² + 𝓛 ≤ 𝓛(w(0)) at the start",
        ),
        follows(
            invariant.subs({so_far: so_far + squared, here: after}),
            "and still after one more step",
            given=[invariant, decrease],
        ),
        follows(so_far <= first / c, "every partial sum is bounded", given=[invariant, small]),
    ]
    w = sp.Symbol("w", real=True)
    parabola = B * (w - eta * B * w) ** 2 / 2 <= B * w**2 / 2 - c * (B * w) ** 2
    return argument(
        "each step gains c·‖∇𝓛‖², and by induction the gains add up to at most 𝓛(w(0))",
        steps,
        trusts=["smoothness-inequality", "induction on t", "a convergent series' terms tend to 0"],
        instance=follows(parabola, "each step gains c·‖∇𝓛‖² on 𝓛 = B·w²/2", given=[small]),
    )


@claim.check
def the_gains_telescope():
    return descends_by(eta * (1 - B * eta / 2))


@claim.step
def the_loss_falls_as_promised_on_the_run(case):
    return descends(case)


@claim.control
def a_slightly_larger_gain_is_rejected():
    return descends_by(eta * (1 - B * eta * sp.Rational("0.499999")))


@claim.control(on=Problem("1", step="1/100"))
def a_slightly_smaller_lipschitz_constant_fails_on_a_run(case):
    return descends(case, share=Fraction(999, 1000))
