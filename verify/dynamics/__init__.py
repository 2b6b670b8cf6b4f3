"""What the optimiser really does: the true iterate at any horizon, with no use of the geometry."""

from verify.dynamics.panels.pieces import Panel, Steps
from verify.dynamics.reference import reference_iterate
from verify.dynamics.stepped.run import float_run
from verify.dynamics.trajectory import Iterate, Trajectory
from verify.model.risk import gradient, total_loss

__all__ = [
    "Iterate",
    "Panel",
    "Steps",
    "Trajectory",
    "float_run",
    "gradient",
    "reference_iterate",
    "total_loss",
]
