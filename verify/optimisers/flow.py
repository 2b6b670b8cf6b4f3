"""Gradient flow."""

from verify.optimisers.gd import Gd
from verify.optimisers.recurrence import Law


class Flow(Gd):
    """dw/dt = −η∇𝓛."""

    title, recurrence = "gradient flow", Law(continuous=True)
