import mpmath
import pytest

from verify.dynamics import Steps, Trajectory, reference_iterate
from verify.numbers import precision


@pytest.fixture
def distance():
    """The Euclidean distance between two vectors of mpmath numbers or decimal strings."""

    def measure(left, right):
        with precision(500):
            return mpmath.norm([a - mpmath.mpf(b) for a, b in zip(left, right, strict=True)])

    return measure


@pytest.fixture
def matches_loop(distance):
    """Assert that the engine agrees with the plain loop, and return how many steps it took."""

    def check(problem, *horizons, digits=30):
        path = Trajectory(problem, digits)
        for t in horizons:
            found = path.at(t)
            # The loop's own rounding, about t·10^−(digits + 25), is far below the error.
            assert distance(found.w, reference_iterate(problem, t, digits + 25)) <= found.error
            assert found.error < 10.0**-digits
        if problem.optimizer.name == "cyclic-sgd":
            return None
        steps = [piece for piece in path.pieces(max(horizons)) if isinstance(piece, Steps)]
        return sum(piece.end.steps - piece.start.steps for piece in steps)

    return check


@pytest.fixture
def settings_agree(distance):
    """Assert that a run with other steps, panels and degrees lies within the reported error."""

    def check(problem, *horizons):
        path, finer = Trajectory(problem), Trajectory(problem, 41)
        for t in horizons:
            found = path.at(t)
            assert distance(found.w, finer.at(t).w) <= found.error < 1e-30
        return found.w

    return check
