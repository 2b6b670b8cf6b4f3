"""What the data alone predicts: the exact SVM, its levels, and the constants of the expansion."""

from verify.geometry.directions import angle, direction_gap, target
from verify.geometry.norms import NormMargin, max_margin
from verify.geometry.offsets import Constants, constants
from verify.geometry.ray import ray_offset
from verify.geometry.results import Geometry, Level, NotSeparable
from verify.geometry.solving import solve
from verify.model.risk import least_margin

__all__ = [
    "Constants",
    "Geometry",
    "Level",
    "NormMargin",
    "NotSeparable",
    "angle",
    "constants",
    "direction_gap",
    "least_margin",
    "max_margin",
    "ray_offset",
    "solve",
    "target",
]
