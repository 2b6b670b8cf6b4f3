"""Problems that keep the residual away from 0 at large t, where the case analyses apply.

On most data r has settled long before t is large, and only the small cases are ever seen. Squashing
the directions orthogonal to ŵ by k keeps the levels, and slows the modes in those directions by k².
"""

from fractions import Fraction

from hypothesis import strategies as st

from verify.datasets import strategies
from verify.geometry import Geometry, solve
from verify.model import Dataset, Problem
from verify.numbers import Vector, dot

FAR_START = Problem("1,0.01; 1,-0.1", init="0,50")
"""Depth 1, with one z far above 0 and one far below until about t = 1e200."""
JUST_BEHIND = Problem("1", step=2, init="-0.6")
"""The step 2 cancels the term in log t/t, and this start leaves z between log γ and 0 for ever."""
JUST_AHEAD = Problem("1", loss="exp")
"""z is about log t/(2t): small and positive."""
SLOW_SLACK = Problem("1,0; 1.1,1")
"""A slack row with θ = 1.1 moves r off the support's span, so t^(−θ) is the true order."""
FAR_AHEAD = Problem("1,0", init="30,0")
"""Until t is about 1e13 the iterate hardly moves, so Δr is all but the step of the path."""
FAR_BEHIND = Problem("1", loss="log(1+exp(-4*u))", step="1/10", init="-6")
"""The first steps are much longer than the path's, and the tail's rate is a = 4."""
ABOVE = Problem("1", loss="log(1+exp(-u))+0.9*log(1+exp(-2*u))", step="1/10")
"""γ − 1 is about 0.8·exp(−u), which is 8/t, and near the tail's upper bound."""
SLOWLY_ABOVE = Problem("1", loss="log(1+exp(-u))+0.9*log(1+exp(-1.1*u))")
"""γ − 1 is about exp(−u/10), so the terms in μ₊ are the largest."""
SLOWLY_BELOW = Problem("1", loss="log(1+exp(-u))-0.5*log(1+exp(-1.1*u))")
"""1 − γ is about exp(−u/10)/2, so the terms in μ₋ are the largest."""
HEAVY_SLACK = Problem("1; 1.01", loss=SLOWLY_ABOVE.loss, step="3/2")
"""The slack row has z near 1 while its γ is above 3/2, which is where its term is greatest."""
FAST_TAIL = Problem(
    "1", loss="(1+log(1+exp(-10*u)))*exp(-log(1+exp(10*u))/10) + sin(u)/cosh(10*u)/1000"
)
"""Both μ are 9/2, so the drift is the largest term."""
LONG_CORRECTION = Problem("1,0; 1,0.1")
"""Depth 2, with ‖w̌‖ = 100 against ‖ŵ₁‖ + ‖ŵ₂‖ = 11."""


def squashed(problem: Problem, factor: int) -> Problem:
    """Shrink the rows, and stretch the start, by ``factor`` in the directions orthogonal to ŵ.

    Every margin of the start and of ŵ is kept, and so is the step: its bound can only rise.

    >>> print(squashed(Problem("1,1; 1,-1", step="1/2", init="1,2"), 10))
    1,1/10;1,-1/10, logistic loss, step 1/2, from (1,20)
    """
    geometry = solve(problem.data)
    if not isinstance(geometry, Geometry):
        return problem
    w_hat = geometry.w_hat

    def scaled(x: Vector, scale: Fraction) -> Vector:
        along = (1 - scale) * dot(x, w_hat) / dot(w_hat, w_hat)
        return tuple(scale * entry + along * unit for entry, unit in zip(x, w_hat, strict=True))

    data = Dataset(tuple(scaled(row, Fraction(1, factor)) for row in problem.data.rows))
    return problem.replace(data=data, init=scaled(problem.init, Fraction(factor)))


def _steered(max_depth: int) -> st.SearchStrategy[Problem]:
    factors = st.sampled_from([1, 10, 30, 100])
    return st.builds(squashed, strategies.problems(max_depth=max_depth), factors)


SLOW_DEPTH_ONE = _steered(1)
SLOW_ANY_DEPTH = _steered(3)
