"""What the optimiser really does: the true iterate at any horizon, with no use of the geometry."""

from verify.dynamics.panels.pieces import Panel, Steps
from verify.dynamics.reference import reference_iterate
from verify.dynamics.stepped.run import FloatRun, float_run
from verify.dynamics.trajectory import Iterate, Trajectory
from verify.model import Problem
from verify.model.risk import gradient, total_loss

__all__ = [
    "FloatRun",
    "Iterate",
    "Panel",
    "Run",
    "Steps",
    "Trajectory",
    "float_run",
    "follow",
    "gradient",
    "reference_iterate",
    "total_loss",
]

Run = Trajectory | FloatRun


def follow(problem: Problem, digits: int) -> Run:
    """The problem's path: to ``digits`` if its rule has a recurrence, and otherwise in floats."""
    return Trajectory(problem, digits) if problem.law else FloatRun(problem)
