"""What the optimiser really does: the true iterate at any horizon, with no use of the geometry."""

from verify.dynamics.follower import Iterate
from verify.dynamics.panels.pieces import Panel, Steps
from verify.dynamics.reference import reference_iterate
from verify.dynamics.stepped.choice import USUAL_DIGITS, SteppedRun, takes_steps
from verify.dynamics.stepped.run import FloatRun, float_run
from verify.dynamics.trajectory import Trajectory
from verify.errors import Inconclusive
from verify.model import Horizon, Problem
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

Run = Trajectory | SteppedRun


class _Backed(Trajectory):
    """A trajectory that takes every step where its panels refuse and that is within reach."""

    def __init__(self, steps: SteppedRun) -> None:
        super().__init__(steps.problem, steps.digits, or_fewer=not steps.asked)
        self._steps = steps

    def at(self, horizon: Horizon | int | str) -> Iterate:
        if takes_steps(self.problem, Horizon.parse(horizon), self._steps.asked):
            return self._steps.at(horizon)
        try:
            return super().at(horizon)
        except Inconclusive as refusal:
            return self._steps.instead([Horizon.parse(horizon)], refusal).iterates[0]


def follow(problem: Problem, digits: int) -> Run:
    """The problem's path to ``digits``, or in floats where the usual 30 would take minutes."""
    steps = SteppedRun(problem, digits, asked=digits > USUAL_DIGITS)
    return _Backed(steps) if problem.law else steps
