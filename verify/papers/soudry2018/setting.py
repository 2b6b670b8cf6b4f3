"""What the paper takes for granted: a plain sum of losses, and a constant step."""

from verify.claims.assumptions import Assumption, no_schedule, no_weight_decay, unweighted

PLAIN = (unweighted, no_schedule, no_weight_decay)

AT_SCALE = frozenset(
    {
        *("kkt-conditions", "no-critical-point", "loss-to-zero"),
        *("main-theorem", "bounded-residual", "refined-limit", "iterated-log-decomposition"),
        *("rate-direction", "rate-angle", "rate-margin", "rate-loss"),
        *("multiclass-loss-to-zero", "multiclass-theorem", "multiclass-genericity"),
    }
)

_ABOUT_THE_ROWS = {
    "kkt-conditions",
    "support-projection-bound",
    "kkt-genericity",
    "recursion-well-posed",
    "recursion-structure",
    "w-tilde-exists-unique",
    "degenerate-residual-geometry",
}
"""No loss and no run enters these."""

_ABOUT_THE_PATH = {
    "ansatz-derivative-bounds",
    "support-weight-factorisation",
    "ansatz-defect-summable",
}
"""These read the predicted path, whose clock and offset a normalised rule changes."""

_clock_of_descent = Assumption(
    "clock-of-descent",
    "The rule has no schedule of its own, and is not normalised by the loss or the gradient.",
    lambda case: not (case.problem.gain or ((law := case.problem.rule.law) and law.normalised)),
)


def setting(claim_id: str) -> tuple[Assumption, ...]:
    """What this claim of the paper assumes without saying so."""
    if claim_id in _ABOUT_THE_ROWS:
        return ()
    return (*PLAIN, _clock_of_descent) if claim_id in _ABOUT_THE_PATH else PLAIN
