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
from verify.claims.sampling import agree, horizons, limit, never_falls
from verify.claims.statements import holds, leading_term_is
from verify.records.plots import Curve, Plot

__all__ = [
    "STANDING",
    "Assumption",
    "Case",
    "Claim",
    "Curve",
    "Definition",
    "Evidence",
    "Plot",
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
    "proved",
    "refuted",
    "separable",
    "small_step",
    "smooth_decreasing_loss",
    "support_spans_data",
    "supported",
    "two_classes",
    "unique_dual",
    "unit_tail",
]
