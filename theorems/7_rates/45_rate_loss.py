r"""The loss falls like one over t.

For every dataset, $\mathcal{L}(w(t)) = O(1 / t)$. Also $\log(1 / \mathcal{L}) \sim \log t$, so the
direction's rates hold with $\log(1 / \mathcal{L})$ for $\log t$, and a tiny loss says little about
the direction.

The constant is our extension: $t \mathcal{L}(w(t)) \to \|\hat w\|^2 / \eta$.

On a given dataset, a certificate proves the order with an explicit bound.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Case, Claim, holds, proved_rate
from verify.numbers import ball
from verify.papers.soudry2018.plots import plot_against
from verify.papers.soudry2018.rates import has_constant, loss_constant

claim = Claim(
    "rate-loss",
    source="Section 3; Appendix D",
    mark="visible",
    uses=["iterated-log-decomposition", "degenerate-residual-geometry", "exponential-tail"],
    examples=["generic", "depth-2", "depth-3", "non-unique", "iris"],
)
claim.formal("Statements.rate_loss", "Statements.tail_normalisation")
claim.formal_control("Controls.control_rate_loss", "The constant is half as large.")


@claim.check
def the_loss_has_its_order(case):
    return holds(case, "loss = O(1/t)")


@claim.step
def the_loss_has_its_constant(case):
    return has_constant(case, "loss", (-1,), loss_constant(case))


@claim.step
def so_it_has_under_a_scaled_tail():
    """The examples all have a = 1, since certificates cover no other loss."""
    return the_loss_has_its_constant(Case(Problem("1,0; 0,2", loss="3*log(1+exp(-2*u))")))


@claim.certificate
def the_rate_holds_for_every_late_t(case):
    return proved_rate(case, "loss")


@claim.control
def a_rate_faster_by_log_log_log_t_is_rejected(case):
    return holds(case, "loss = O(1/(t*log(log(log(t)))))")


@claim.control(on=["generic", "depth-3"])
def a_constant_larger_by_one_part_in_1e9_is_rejected(case):
    return has_constant(case, "loss", (-1,), loss_constant(case) * (1 + Fraction(1, 10**9)))


@claim.plot(on="depth-2")
def the_rate_settles_on_its_constant(case):
    return plot_against(case, "t*loss", ball(loss_constant(case)), "The loss's rate", "")
