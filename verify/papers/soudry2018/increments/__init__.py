"""The increment r(t + 1) − r(t) of the residual at any t, and the lemmas that bound it.

``iterates`` and ``constructed`` give states, ``majorants`` gives bounds with explicit constants,
and ``judge`` decides one against the other.
"""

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
from verify.papers.soudry2018.increments.path import (
    LAST,
    Moment,
    inner,
    length,
    path_of,
    predicted_path,
    total,
)
from verify.papers.soudry2018.increments.restoring import Restoring, drift_bound, later_increments
from verify.papers.soudry2018.increments.states import (
    consecutive,
    constructed,
    descent_energy,
    flow_iterates,
    follow,
    iterates,
)
from verify.papers.soudry2018.increments.symbolic import summable

__all__ = [
    "EARLY",
    "LAST",
    "UNRESOLVED",
    "Moment",
    "Restoring",
    "below",
    "cases",
    "consecutive",
    "constructed",
    "descent_energy",
    "drift_bound",
    "equal",
    "flow_iterates",
    "follow",
    "increments_are_differences",
    "inner",
    "iterates",
    "judge",
    "later_increments",
    "length",
    "majorants",
    "path_of",
    "plots",
    "predicted_path",
    "same",
    "steering",
    "summable",
    "symbolic",
    "total",
]
