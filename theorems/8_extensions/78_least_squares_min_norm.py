r"""On the squared loss, descent finds the solution of least norm.

From $w(0) = 0$, gradient descent on $\|Xw - y\|^2 / 2$ converges to $X^\dagger y$, because every
gradient is a combination of the rows. Momentum and stochastic steps stay in their span too. From
another start the limit keeps the part of $w(0)$ that is orthogonal to the rows. So here, unlike on
separable data, the start decides the answer.

The paper cites this. Here the targets $y$ are the labels, and the system need not be consistent.
"""

from fractions import Fraction

from verify import Dataset, Problem
from verify.claims import Claim, all_of, at_most, exactly, inconclusive
from verify.extensions.least_squares import LeastSquares
from verify.numbers import ball, norm

DOUBLINGS = 120

claim = Claim(
    "least-squares-min-norm",
    source="Section 1; Section 4.3",
    mark="cited",
    assumes=[],
    examples=[Problem("1,2,0; 0,1,3", init="1,1,1"), "3,4", "generic", "iris"],
    on_request=True,
)


def predicted(case):
    system = LeastSquares.of(case.data)
    parts = system.least_norm(), system.off_rows(case.problem.init)
    return tuple(map(sum, zip(*parts, strict=True)))


def attracts(case, end):
    """Descent shrinks each error in the span of the rows, if its step is below 2/σ_max²."""
    system = LeastSquares.of(case.data)
    error = tuple(a - b for a, b in zip(case.problem.init, end, strict=True))
    # The logistic loss has β = 1/4, so its bound is four times as long.
    small = Problem(case.data, step=4 * system.step).step_inside_bound
    return all_of(
        exactly(not any(system.gradient(end)), "the gradient vanishes at the limit"),
        exactly(not any(system.off_rows(error)), "the start differs from it within the rows' span"),
        exactly(small, f"the step {system.step} is below 2/σ_max²"),
    )


def is_reached(case, end):
    system, span = LeastSquares.of(case.data), f"t = 2^{DOUBLINGS}"
    before, w = (system.iterate(case.problem.init, k, 40) for k in (DOUBLINGS - 1, DOUBLINGS))
    small = (1 + norm(end)) * ball(10) ** -30
    if not norm(a - b for a, b in zip(before, w, strict=True)) < small:
        return inconclusive("the iterates are still moving", span=span)
    gap = norm(a - ball(b) for a, b in zip(w, end, strict=True))
    return at_most(
        gap, 2 * small, "the iterate is at the limit", span=span, dynamics="squared loss"
    )


@claim.check
def the_limit_is_the_least_norm_solution_plus_the_idle_start(case):
    return attracts(case, case.shared(predicted))


@claim.step
def the_iterates_reach_it(case):
    return is_reached(case, case.shared(predicted))


@claim.step
def momentum_and_single_rows_stay_in_the_span(case):
    system = LeastSquares.of(case.data)
    w = before = (Fraction(0),) * case.data.dimension
    for row in (case.data.rows * 4)[:4]:
        slope = LeastSquares.of(Dataset((row,))).gradient(w)
        moves = zip(w, before, slope, strict=True)
        before, w = w, tuple(x + (x - old) / 2 - system.step * g for x, old, g in moves)
    return exactly(not any(system.off_rows(w)), "four such steps stay in the span of the rows")


@claim.control
def the_limit_forgets_the_start(case):
    return attracts(case, LeastSquares.of(case.data).least_norm())


@claim.control(on="3,4")
def another_exact_solution_is_rejected(case):
    shift = Fraction(1, 10**20)
    return is_reached(case, (Fraction(3, 25) + 4 * shift, Fraction(4, 25) - 3 * shift))
