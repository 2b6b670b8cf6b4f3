r"""Normalised descent has a stability threshold, and a cycle beyond it.

Let $C$ be the covariance of the first level's support vectors under the weights $\gamma^2 a_n$.
Under $w - \eta \nabla \mathcal{L} / \mathcal{L}$, the differences of their margins have a fixed
point at $\tilde w$. It is stable if $\eta \lambda_{\max}(C) < 2$, and unstable if that is above
$2$. Under $w - \eta \nabla \mathcal{L} / \|\nabla \mathcal{L}\|$ the threshold is $\gamma$ times as
large. This is local, and says nothing of a far start.

On $(1, 1), (1, -1)$ with the exponential loss the threshold is $2$. Beyond it the second coordinate
has an attracting cycle between $\pm a$, where $a > 0$ and $2 a = \eta \tanh a$.

Nothing here is cited. It is derived by linearising the update. The checks choose their own steps,
one part in a million to either side of the threshold.
"""

from fractions import Fraction

from verify import Horizon, Problem
from verify.claims import Assumption, Case, Claim, agree, all_of, at_most
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.normalised import is_stable, threshold
from verify.papers.later.runs import PLAIN_DATA, SMALL

NEAR = Fraction(1, 10**6)

several_supports = Assumption(
    "several-supports",
    "The first level has two distinct support vectors. With one, every step is stable.",
    lambda case: case.geometry.levels[0].rank > 1,
)

claim = Claim(
    "normalised-stability",
    source="Derived here",
    mark="extension",
    collection=LATER,
    uses=["w-tilde-exists-unique"],
    assumes=[*PLAIN_DATA, several_supports],
    examples=[Problem("1,1; 1,-2", "exp"), "non-unique", "mixed-depth-3", "iris"],
    search=problems(data=SMALL.filter(lambda data: several_supports.holds(Case(Problem(data))))),
)


def turns_at(case, name, factor=1):
    step = threshold(case, name) * ball(factor)
    sides = ((1 - NEAR, True), (1 + NEAR, False))
    return all_of(*(is_stable(case, name, step * ball(side), stable) for side, stable in sides))


def ends_on_the_cycle(step, factor=1):
    run, t = Case(Problem("1,1; 1,-1", "exp", step, "0,1", "ngd")), 10**100
    v, after, span = run.w(t)[1], run.w(Horizon(t + 1))[1], "t = 1e100 and the next"
    return all_of(
        agree(after, -v, f"with step {step}, w[1] changes its sign", span=span),
        agree(2 * v, ball(factor * step) * v.tanh(), "2a = η·tanh a", span=span),
        at_most(ball(step / 2 - 1).sqrt(), abs(v), "a is at least √(η/2 − 1)", span=span),
    )


@claim.check
def the_step_over_the_loss_turns_unstable_there(case):
    return turns_at(case, "ngd")


@claim.check
def so_does_the_unit_gradient(case):
    return turns_at(case, "unit-gradient")


@claim.step
def beyond_it_there_is_a_cycle():
    return all_of(*map(ends_on_the_cycle, (Fraction(9, 4), Fraction(3), Fraction(5))))


@claim.control
def a_threshold_larger_by_two_parts_in_a_million_is_rejected(case):
    return turns_at(case, "ngd", 1 + 2 * NEAR)


@claim.control
def the_cycle_of_a_step_longer_by_one_part_in_a_million_is_rejected():
    return ends_on_the_cycle(Fraction(3), 1 + NEAR)
