"""Gradient flow."""

from verify.optimisers.gd import Gd
from verify.optimisers.protocols import Recurrence


class Flow(Gd):
    """dw/dt = −η∇𝓛."""

    title, recurrence = "gradient flow", Recurrence(continuous=True)
