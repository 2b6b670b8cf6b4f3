"""Compare where the true iterates end up with a vector that the geometry predicts."""

from collections.abc import Sequence

from verify.claims import LATE_SPAN, Case, Evidence, agree, limit
from verify.geometry import linear
from verify.linalg import distance, times
from verify.model import Horizon
from verify.numbers import Ball, Real, Vector, ball, norm


def grows_along(case: Case, direction: Sequence[Real], name: str) -> Evidence:
    """Whether a·w(t)/log t tends to ``direction``, where a is the rate of the loss's tail."""
    tail = case.problem.loss.tail
    rate = 1 if tail is None else tail.rate

    def gap(t: Horizon) -> Ball:
        scale = ball(rate) / t.log()
        return distance([x * scale for x in case.w(t)], direction) / norm(direction).max(1)

    return agree(limit(gap), 0, f"w(t)/log t tends to {name}", span=LATE_SPAN)


def rests_at(case: Case, basis: Sequence[Vector], point: Sequence[Real], name: str) -> Evidence:
    """Whether the part of w(t) in the span of ``basis`` tends to ``point``."""
    onto = linear.projector(linear.as_matrix(basis, case.data.dimension))

    def gap(t: Horizon) -> Ball:
        return distance(times(onto, case.w(t)), point) / norm(point).max(1)

    return agree(limit(gap), 0, f"w(t) tends to {name}", span=LATE_SPAN)
