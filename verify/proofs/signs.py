"""The sign of a smooth function of one variable, on a whole interval.

The interval is cut at given points, which must include the points of equality. Each cut is decided
exactly. On each open piece the function is shown to be positive in one of three ways: by z3; by
balls, if the piece is compact; or because it is not negative at one end and grows away from that
end, which is the same question about its derivative. The last way reaches the tails.
"""

import itertools
from collections.abc import Iterator, Sequence

import sympy as sp

from verify.claims import Evidence, inconclusive, proved, refuted
from verify.errors import InputError
from verify.numbers import precision, significant
from verify.proofs.smt import MONOTONE, implied
from verify.proofs.terms import DIGITS, Statement, Term, enclose, exact, sign_at, truth_at, value_at

DERIVATIVES = 5
BOXES = 2000

_TRUSTS = ("the mean value theorem", MONOTONE)


def nonnegative(
    f: Term, domain: sp.Interval, statement: str, *, cuts: Sequence[Term] = ()
) -> Evidence:
    """Decide whether f ≥ 0 on the domain. A proof also finds every point of equality.

    >>> x = sp.Symbol("x", real=True)
    >>> print(nonnegative(sp.exp(x) - 1 - x, sp.Reals, "exp lies above its tangent", cuts=[0]))
    proved: exp lies above its tangent, with equality only at x = 0
    """
    return _decide(exact(f), domain, statement, cuts, strict=False)


def positive(
    f: Term, domain: sp.Interval, statement: str, *, cuts: Sequence[Term] = ()
) -> Evidence:
    """Decide whether f > 0 on the domain."""
    return _decide(exact(f), domain, statement, cuts, strict=True)


def smooth_where(f: Term) -> list[Statement]:
    """Conditions under which a term is real-analytic in its symbols."""
    conditions = []
    for part in sp.preorder_traversal(f):
        if isinstance(part, sp.log) or (part.is_Pow and not part.exp.is_Integer):
            conditions.append(sp.Gt(part.args[0], 0, evaluate=False))
        elif part.is_Pow and part.exp < 0:
            conditions.append(sp.Ne(part.base, 0, evaluate=False))
        elif part.args and not isinstance(part, sp.Add | sp.Mul | sp.Pow | sp.exp):
            conditions.append(sp.false)
    return conditions


def _decide(
    f: Term, domain: sp.Interval, statement: str, cuts: Sequence[Term], strict: bool
) -> Evidence:
    if len(f.free_symbols) > 1 or not isinstance(domain, sp.Interval):
        raise InputError(f"a sign proof needs one variable and an interval, not {f} on {domain}.")
    name = next(iter(f.free_symbols), sp.Symbol("x"))
    # The domain alone says where the variable lies, whatever its symbol assumes.
    x = sp.Dummy(real=True)
    f = f.xreplace({name: x})
    ends = sorted({domain.start, domain.end, *(c for c in map(exact, cuts) if c in domain)})
    if not all(end.is_Rational or end.is_infinite for end in ends):
        raise InputError(f"the ends and cuts of {domain} must be rational or infinite.")
    signs = {end: sign_at(f, {x: end}) for end in ends if end in domain}
    allowed = (1,) if strict else (0, 1)
    pieces = list(itertools.pairwise(ends))
    if all(sign in allowed for sign in signs.values()) and all(
        _positive_between(f, x, low, high) for low, high in pieces
    ):
        zeros = " and ".join(f"{name} = {end}" for end, sign in signs.items() if sign == 0)
        equality = f", with equality only at {zeros}" if zeros else ""
        return proved(statement + equality, trusts=_TRUSTS)
    if not strict and all(
        implied(condition, _inside(x, domain))
        for condition in (*smooth_where(f), sp.Ge(f, 0, evaluate=False))
    ):
        return proved(statement, trusts=(MONOTONE,))
    for point in itertools.chain(signs, *(_probes(low, high) for low, high in pieces)):
        if sign_at(f, {x: point}) not in (None, *allowed):
            slack = "0" if sign_at(f, {x: point}) == 0 else significant(value_at(f, {x: point}), 3)
            return refuted(
                f"it is false that {statement}: the slack is {slack} at {name} = {point}"
            )
    return inconclusive(f"neither derivatives nor balls decide whether {statement}; add a cut")


def _inside(x: sp.Symbol, domain: sp.Interval) -> list[Statement]:
    above = x > domain.start if domain.left_open else x >= domain.start
    below = x < domain.end if domain.right_open else x <= domain.end
    return [above, below]


def _positive_between(f: Term, x: sp.Symbol, low: Term, high: Term) -> bool:
    """Whether f is shown to be defined and positive on the open interval."""
    inside = _inside(x, sp.Interval.open(low, high))
    conditions = smooth_where(f)
    compact = low.is_finite and high.is_finite
    if not all(implied(condition, inside) for condition in conditions):
        return bool(compact and _boxes_are_positive(f, x, low, high))
    anchors = [
        (end, direction)
        for end, direction in ((low, 1), (high, -1))
        if end.is_finite and all(truth_at(condition, {x: end}) for condition in conditions)
    ]

    def shown(g: Term, derivatives: int) -> bool:
        if compact and _boxes_are_positive(g, x, low, high):
            return True
        if implied(sp.Gt(g, 0, evaluate=False), inside):
            return True
        return derivatives > 0 and any(
            sign_at(g, {x: end}) in (0, 1) and shown(direction * g.diff(x), derivatives - 1)
            for end, direction in anchors
        )

    return shown(f, DERIVATIVES)


def _boxes_are_positive(f: Term, x: sp.Symbol, low: Term, high: Term) -> bool:
    """Whether bisection covers the closed interval with balls on which f is positive."""
    if not sign_at(f, {x: low}) == sign_at(f, {x: high}) == 1:
        return False
    boxes = [(low, high)]
    with precision(DIGITS):
        for _ in range(BOXES):
            left, right = boxes.pop()
            if not enclose(f, {x: enclose(left, {}).union(enclose(right, {}))}) > 0:
                middle = (left + right) / 2
                if sign_at(f, {x: middle}) != 1:
                    return False
                boxes += [(left, middle), (middle, right)]
            if not boxes:
                return True
    return False


def _probes(low: Term, high: Term) -> Iterator[Term]:
    """Points of an open interval, at every scale of distance from its ends."""
    anchors = [end for end in (low, high) if end.is_finite] or [sp.S.Zero]
    for power in sorted(range(-60, 13), key=abs):
        for anchor, multiple in itertools.product(anchors, (1, -1, 3, -3, 5, -5, 7, -7)):
            point = anchor + multiple * sp.Integer(2) ** power
            if low < point < high:
                yield point
