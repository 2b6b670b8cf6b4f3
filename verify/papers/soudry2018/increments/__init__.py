"""The increment r(t + 1) − r(t) of the residual at any t, and the lemmas that bound it.

``iterates`` and ``constructed`` give states, ``majorants`` gives bounds with explicit constants,
and ``judge`` decides one against the other.
"""

from verify.linalg import total
from verify.papers.soudry2018.increments import cases, majorants, plots, steering, symbolic
from verify.papers.soudry2018.increments.differences import increments_are_differences
from verify.papers.soudry2018.increments.findings import (
    EARLY,
    UNRESOLVED,
    below,
    equal,
    judge,
    same,
)
from verify.papers.soudry2018.increments.path import LAST, LemmaPath, Moment, path_of, precise_path
from verify.papers.soudry2018.increments.restoring import Restoring, later_increments
from verify.papers.soudry2018.increments.states import (
    consecutive,
    constructed,
    descent_energy,
    flow_iterates,
    iterates,
    iterates_at,
)
from verify.papers.soudry2018.increments.symbolic import summable

__all__ = [
    "EARLY",
    "LAST",
    "UNRESOLVED",
    "LemmaPath",
    "Moment",
    "Restoring",
    "below",
    "cases",
    "consecutive",
    "constructed",
    "descent_energy",
    "equal",
    "flow_iterates",
    "increments_are_differences",
    "iterates",
    "iterates_at",
    "judge",
    "later_increments",
    "majorants",
    "path_of",
    "plots",
    "precise_path",
    "same",
    "steering",
    "summable",
    "symbolic",
    "total",
]
