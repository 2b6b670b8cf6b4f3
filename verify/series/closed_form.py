"""A coefficient as a formula in rationals, roots, logarithms and exponentials."""

from typing import Any

from flint import arb, fmpq

from verify.series.formula import Coefficient, Formula, Kind, in_order

_LONGEST = 300
"""In characters. A longer formula tells a reader nothing."""
_MOST_OPERATIONS = 3000
_MOST_SUMMANDS = 40
_MOST_FACTORED = 3
"""A polynomial in more logarithms than this can take long to factor."""
_BITS_FACTORED, _BITS_OF_A_POWER = 80, 12
_CHECKED_DIGITS = 40


class _NoForm(Exception):
    """It holds a bare ball or a constant of the path, or it is too long."""


def closed_form(x: Coefficient) -> str | None:
    """x in the language of expressions, or None. Sympy tidies it, and x's ball checks the result.

    >>> from verify.series import coefficients as c
    >>> closed_form(c.times(c.log(fmpq(4)), c.power(fmpq(5), -c.HALF)))
    '2*sqrt(5)*log(2)/5'
    """
    if not isinstance(x, Formula):
        return str(x)
    import sympy

    known: dict[Formula, Any] = {}
    try:
        for y in in_order([x]):
            known[y] = _expanded(y, known)
    except _NoForm:
        return None
    forms = [known[x], sympy.factor_terms(known[x]), sympy.together(known[x])]
    powers = known[x].atoms(sympy.Pow)
    if len(known[x].atoms(sympy.Function)) <= _MOST_FACTORED and all(
        0 < y.exp <= 12 and y.exp.q <= 2 for y in powers
    ):
        forms.append(sympy.factor(known[x]))
    form = min(forms, key=lambda y: len(str(y)))
    text, value = str(form).replace("**", "^"), arb(str(form.evalf(_CHECKED_DIGITS + 10)))
    agrees = x.value.overlaps(value * arb(1, 10.0**-_CHECKED_DIGITS))
    return text.replace("E", "e") if agrees and len(text) <= _LONGEST else None


def _number(x: fmpq) -> Any:
    import sympy

    return sympy.Rational(int(x.p), int(x.q))


def _expanded(x: Formula, known: dict[Formula, Any]) -> Any:
    """One operation, multiplied out so that like terms merge."""
    import sympy

    parts = [known[y] if isinstance(y, Formula) else _number(y) for y in x.parts]
    if len(known) > _MOST_OPERATIONS:
        raise _NoForm
    match x.kind, x.parts:
        case Kind.SUM, _:
            weighted = (_number(k) * y for k, y in zip(x.data[1], parts, strict=True))
            found = sympy.Add(_number(x.data[0]), *weighted)
        case Kind.PRODUCT, _:
            found = sympy.expand_mul(parts[0] * parts[1], deep=False)
        case Kind.POWER, _ if x.data.height_bits() <= _BITS_OF_A_POWER:
            found = parts[0] ** _number(x.data)
        case Kind.LOG, (fmpq() as y,) if y.height_bits() <= _BITS_FACTORED:
            primes = [(p, k * sign) for z, sign in ((y.p, 1), (y.q, -1)) for p, k in z.factor()]
            found = sympy.Add(*(k * sympy.log(int(p)) for p, k in primes))
        case Kind.LOG | Kind.EXP, _:
            found = (sympy.log if x.kind is Kind.LOG else sympy.exp)(parts[0], evaluate=False)
        case _:
            raise _NoForm
    if len(found.args) > _MOST_SUMMANDS or sympy.count_ops(found) > _LONGEST:
        raise _NoForm
    return found
