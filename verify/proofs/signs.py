"""The sign of a smooth function of one variable, on a whole interval.

The interval is cut at given points, which must include the points of equality. Each cut is decided
exactly. On each open piece the function is shown to be positive in one of three ways: by z3; by
balls, if the piece is compact; or because its value or limit at one end is not negative and it
grows away from that end, which is the same question about its derivative.
"""

import itertools
from collections.abc import Iterator, Sequence

import sympy as sp

from verify.claims import Evidence, inconclusive
from verify.errors import Inconclusive, InputError
from verify.numbers import precision, significant
from verify.proofs import budget, terms
from verify.proofs.inner_products import Product
from verify.proofs.limits import GROWTH, leading_limit
from verify.proofs.questions import Question, admitted, attempt, require_free, several, tool
from verify.proofs.solver import MONOTONE, implied
from verify.proofs.terms import DIGITS, Statement, Term, written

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
    return _decide(f, domain, statement, cuts, strict=False)


def positive(
    f: Term, domain: sp.Interval, statement: str, *, cuts: Sequence[Term] = ()
) -> Evidence:
    """Decide whether f > 0 on the domain."""
    return _decide(f, domain, statement, cuts, strict=True)


@tool
def _decide(
    f: Term, domain: sp.Interval, statement: str, cuts: Sequence[Term], strict: bool
) -> Evidence:
    f = admitted(f)
    x, ends = _variable(f, domain), _ends(domain, cuts)
    require_free(x, domain, f"the domain {domain}")
    pieces = list(itertools.pairwise(ends))
    inside = within(x, domain)
    question = Question(statement, [f], given=inside, hints=[{x: next(_probes(*pieces[0]))}])
    signs = {end: terms.sign_at(f, {x: end}) for end in ends if end in domain}
    allowed = (1,) if strict else (0, 1)
    trusts = list(_TRUSTS)

    def piece_by_piece() -> bool:
        return all(sign in allowed for sign in signs.values()) and all(
            _positive_between(f, x, low, high, trusts) for low, high in pieces
        )

    def all_at_once() -> bool:
        needed = [*terms.defined_where(f, smooth=True), terms.compared(f, ">=", 0)]
        return all(implied(condition, inside) for condition in needed)

    def failure() -> Term | None:
        probes = itertools.chain(signs, *(_probes(low, high) for low, high in pieces))
        return next((p for p in probes if terms.sign_at(f, {x: p}) not in (None, *allowed)), None)

    shown = attempt(piece_by_piece)
    if shown:
        zeros = " and ".join(f"{written(x)} = {end}" for end, sign in signs.items() if sign == 0)
        return question.proved(f", with equality only at {zeros}" if zeros else "", trusts)
    if not strict and attempt(all_at_once):
        return question.proved(trusts=[MONOTONE])
    if (point := attempt(failure)) is not None:
        zero = terms.sign_at(f, {x: point}) == 0
        slack = "0" if zero else significant(terms.value_at(f, {x: point}), 3)
        return question.refuted(f": the slack is {slack}{terms.where({x: point})}")
    limited = " within the budget" if shown is None else ""
    return inconclusive(
        f"neither derivatives nor balls decide{limited} whether {statement}; add a cut"
    )


def _variable(f: Term, domain: sp.Interval) -> sp.Symbol:
    if not isinstance(domain, sp.Interval):
        raise InputError(f"a sign proof needs an interval of positive length, not {domain}.")
    if not f.free_symbols:
        raise InputError(
            f"a sign proof needs one variable, and the term is the constant {f}. If sympy "
            "cancelled the variable, check what its symbol assumes. Give constants to follows."
        )
    if len(f.free_symbols) > 1 or f.has(Product):
        raise InputError(f"a sign proof needs one variable, not those of {f}.")
    return next(iter(f.free_symbols))


def _ends(domain: sp.Interval, cuts: Sequence[Term]) -> list[Term]:
    cuts = [terms.exact(cut) for cut in several(cuts, "cuts")]
    ends = [domain.start, domain.end]
    if not all(end.is_Rational or end in (sp.oo, -sp.oo) for end in (*ends, *cuts)):
        raise InputError(f"the ends and cuts of {domain} must be rational or infinite.")
    return sorted({*ends, *(cut for cut in cuts if cut in domain)})


def within(x: Term, domain: sp.Interval) -> list[Statement]:
    """The comparisons which say that x lies in an interval."""
    sides = [
        (">" if domain.left_open else ">=", domain.start),
        ("<" if domain.right_open else "<=", domain.end),
    ]
    return [terms.compared(x, relation, end) for relation, end in sides if end.is_finite]


def _positive_between(f: Term, x: sp.Symbol, low: Term, high: Term, trusts: list[str]) -> bool:
    """Whether f is shown to be defined and positive on the open interval. It adds to ``trusts``."""
    inside = within(x, sp.Interval.open(low, high))
    conditions = terms.defined_where(f, smooth=True)
    compact = low.is_finite and high.is_finite
    if not all(implied(condition, inside) for condition in conditions):
        return bool(compact and _boxes_are_positive(f, x, low, high))
    anchors = [
        (end, direction)
        for end, direction in ((low, 1), (high, -1))
        if end.is_infinite or all(terms.truth_at(condition, {x: end}) for condition in conditions)
    ]

    def shown(g: Term, derivatives: int) -> bool:
        if compact and _boxes_are_positive(g, x, low, high):
            return True
        if implied(terms.compared(g, ">", 0), inside):
            return True
        for end, direction in sorted(anchors, key=lambda anchor: not anchor[0].is_finite):
            if (
                derivatives > 0
                and _sign_at_end(g, x, end) in (0, 1)
                and shown(direction * budget.derivative(g, x), derivatives - 1)
            ):
                trusts.extend([GROWTH] if end.is_infinite and GROWTH not in trusts else [])
                return True
        return False

    return shown(f, DERIVATIVES)


def _sign_at_end(f: Term, x: sp.Symbol, end: Term) -> int | None:
    if end.is_finite:
        return terms.sign_at(f, {x: end})
    y = sp.Dummy(positive=True)
    try:
        return terms.sign_at(leading_limit(f.xreplace({x: y if end > 0 else -y}), y), {})
    except budget.OutOfBudget:
        raise
    except Inconclusive:
        return None


def _boxes_are_positive(f: Term, x: sp.Symbol, low: Term, high: Term) -> bool:
    """Whether bisection covers the closed interval with balls on which f is positive."""
    if not terms.sign_at(f, {x: low}) == terms.sign_at(f, {x: high}) == 1:
        return False
    boxes = [(low, high)]
    with precision(DIGITS):
        for _ in range(BOXES):
            budget.spend(budget.SYMPY_OPERATION)
            left, right = boxes.pop()
            box = terms.enclose(left, {}).union(terms.enclose(right, {}))
            if not terms.enclose(f, {x: box}) > 0:
                middle = (left + right) / 2
                if terms.sign_at(f, {x: middle}) != 1:
                    return False
                boxes += [(left, middle), (middle, right)]
            if not boxes:
                return True
    return False


def _probes(low: Term, high: Term) -> Iterator[Term]:
    """Points of an open interval, at every scale of distance from its ends."""
    anchors = [end for end in (low, high) if end.is_finite] or [sp.S.Zero]
    if len(anchors) == 2:
        yield (low + high) / 2
    for power in sorted(range(-60, 13), key=abs):
        for anchor, multiple in itertools.product(anchors, (1, -1, 3, -3, 5, -5, 7, -7)):
            point = anchor + multiple * sp.Integer(2) ** power
            if low < point < high:
                yield point
