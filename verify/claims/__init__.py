"""The API for claim files: the paper's own in ``theorems/``, and yours."""

from verify.claims.assumptions import (
    STANDING,
    Assumption,
    depth_one,
    exponential_tail,
    gradient_descent,
    separable,
    small_step,
    smooth_decreasing_loss,
    support_spans_data,
    two_classes,
    unique_dual,
    unit_tail,
)
from verify.claims.case import Case
from verify.claims.claim import Claim, Definition
from verify.claims.collection import Collection
from verify.claims.evidence import (
    Evidence,
    all_of,
    at_most,
    certified,
    contradicted,
    exactly,
    inapplicable,
    inconclusive,
    proved,
    refuted,
    supported,
)
from verify.claims.path_witnesses import (
    proved_bound,
    proved_bounded,
    proved_rate,
    solves_the_recurrence,
)
from verify.claims.plots import plot_along
from verify.claims.sampling import LATE_SPAN, agree, horizons, limit, never_falls
from verify.claims.settling import residual, residual_limit, settles
from verify.claims.statements import holds, leading_term_is
from verify.prediction.path import PredictedPath
from verify.records.plots import Curve, Plot

__all__ = [
    "LATE_SPAN",
    "STANDING",
    "Assumption",
    "Case",
    "Claim",
    "Collection",
    "Curve",
    "Definition",
    "Evidence",
    "Plot",
    "PredictedPath",
    "agree",
    "all_of",
    "at_most",
    "certified",
    "contradicted",
    "depth_one",
    "exactly",
    "exponential_tail",
    "gradient_descent",
    "holds",
    "horizons",
    "inapplicable",
    "inconclusive",
    "leading_term_is",
    "limit",
    "never_falls",
    "plot_along",
    "proved",
    "proved_bound",
    "proved_bounded",
    "proved_rate",
    "refuted",
    "residual",
    "residual_limit",
    "separable",
    "settles",
    "small_step",
    "smooth_decreasing_loss",
    "solves_the_recurrence",
    "support_spans_data",
    "supported",
    "two_classes",
    "unique_dual",
    "unit_tail",
]
