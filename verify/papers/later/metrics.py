"""The SVM in a diagonal metric that a run of AdaGrad decides."""

from collections.abc import Sequence

from verify.claims import Case, Evidence
from verify.geometry.metric import metric_levels
from verify.linalg import distance
from verify.model import Horizon
from verify.numbers import Ball, Real, balls, norm
from verify.papers.later.limits import tends_to

TIMES = (Horizon(1, 10**12), Horizon(1, 10**15))
"""w/log t is off by O(log log t/log t). Each further decade of log t costs the run a digit."""


def svm_in(run: Case, metric: Sequence[Ball]) -> Sequence[Real]:
    """Enclose the w of least Σ metric_j·w_j² with every margin at least 1."""
    return metric_levels(run.data, tuple(metric), run.digits + 5).w_hats[0]


def heads_for(run: Case, w_hat: Sequence[Real], name: str) -> Evidence:
    """Whether w(t)/log t tends to this vector."""

    def miss(t: Horizon) -> Ball:
        return distance((x / t.log() for x in run.w(t)), balls(w_hat)) / norm(w_hat)

    return tends_to(run, miss, 0, f"the relative distance of w/log t from {name} tends to 0", TIMES)
