"""Whether the first term of an expansion should lead by a given t."""

from collections.abc import Callable, Mapping

from flint import arb

from verify.language.expression import Expression
from verify.model import Horizon
from verify.numbers import Ball
from verify.prediction.prediction import MAX_TERMS, Prediction
from verify.series.formula import Formula, symbols_in
from verify.series.monomial import Monomial, approximation

_MOST_PARTS = 500
"""On large data a longer expression is not examined, so a miss decides nothing."""


def has_set_in(
    prediction: Prediction,
    expression: Expression,
    t: Horizon,
    symbols: Callable[[], Mapping[Formula, Ball]] = dict,
) -> bool:
    """Whether, by the ring's own account, its series should describe an expression at t.

    That needs the first term to lead by then, in the expression and in each operand of a function,
    a power or a quotient: abs(log(log(t)) − 1000) has the wrong sign at every horizon.
    The same goes for the difference between the operands of a minimum or a maximum.
    And no part may have a term that fades too slowly to be left behind the next logarithm's powers.
    """
    parts = prediction.lowered(expression).parts()
    leading = {parts[-1], *(x for p in parts if p.operator not in "+-*" for x in p.operands)}
    choices = [p.operands[0] - p.operands[1] for p in parts if p.operator in ("min", "max")]
    leading.update(choices)
    if prediction.in_balls and len(parts) > _MOST_PARTS:
        return False
    for part in dict.fromkeys(x for x in parts + choices if not x.is_vector):
        found = prediction.expand(part, 1)
        if not found.terms:
            continue
        first, rest = found.series, found.following
        # A sum's remainder may have swallowed the whole of one of its operands.
        summed = [prediction.expand(x, 1) for x in part.operands if part.operator in "+-"]
        later = [m for m, _ in rest.terms] + [y.monomial for x in summed for y in x.terms]
        lead = found.terms[0].monomial
        if any(_lingers(m / lead, t) for m in later if m < lead):
            return False
        if part not in leading:
            continue
        values = symbols() if symbols_in(x for _, x in (*first.terms, *rest.terms)) else {}
        # A fitted amplitude can take up any fault at all, so it excuses none.
        unfitted = {**values, **dict.fromkeys(prediction.amplitudes, arb(0))}
        left_out = sum((abs(x) for x in rest.term_values(t, unfitted) if x.is_finite()), arb(0))
        left_out += 0 if rest.remainder is None else rest.remainder.size_at(t)
        if not 2 * left_out < abs(first.at(t, values)):
            return False
    return True


def _lingers(ratio: Monomial, t: Horizon) -> bool:
    """Whether a small power of t or of log t is, at t, still above powers of the next logarithm."""
    k = ratio.scale
    small = k < 2 and approximation(ratio[k]) > -1
    return small and not ratio.size_at(t) < Monomial.log(k + 1, -MAX_TERMS).size_at(t)
