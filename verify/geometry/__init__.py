"""What the data alone predicts: the exact SVM, its levels, and the constants of the expansion."""

from verify.geometry.norms import NormMargin, max_margin
from verify.geometry.offsets import Constants, constants
from verify.geometry.ray import ray_offset
from verify.geometry.recursion import solve
from verify.geometry.results import Geometry, Level, NotSeparable

__all__ = [
    "Constants",
    "Geometry",
    "Level",
    "NormMargin",
    "NotSeparable",
    "constants",
    "max_margin",
    "ray_offset",
    "solve",
]
