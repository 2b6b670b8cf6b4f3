"""Series as text, LaTeX and sympy. Only digits that are right are printed."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from typing import Any, Protocol

from verify.numbers import significant
from verify.series import monomial as monomials
from verify.series.formula import Coefficient, Formula, Kind, in_order, is_symbolic
from verify.series.identity import as_rational
from verify.series.monomial import ONE, Exponent, Monomial, quotient_text, short_exponent_text

SHOWN_DIGITS = 10
_LONGEST_RATIONAL = 32
"""In bits. A longer one is shown as a decimal."""
_LONGEST_FORMULA = 120
"""In characters. A longer path-dependent coefficient is shown as K1, K2, … by its position."""
_MOST_OPERATIONS = 200


class Printable(Protocol):
    """What is printed of a series."""

    @property
    def terms(self) -> Sequence[tuple[Monomial, Coefficient]]: ...
    @property
    def remainder(self) -> Monomial | None: ...


def number_text(x: Coefficient, digits: int = SHOWN_DIGITS) -> str:
    """A coefficient that does not depend on the path."""
    if isinstance(x, Formula):
        return significant(x.value, digits)
    return str(x) if x.height_bits() <= _LONGEST_RATIONAL else significant(x, digits)


def _to_sympy(x: Coefficient, digits: int | None, nudged: bool = False) -> Any:
    """A coefficient in sympy. With ``digits``, irrational and long numbers become decimals.

    If ``nudged``, each decimal is moved by a few units in its last place, and no two alike.
    """
    import sympy

    turns = count(2)

    def number(y: Coefficient) -> Any:
        if digits is not None and _is_short(y, only_symbolic=False):
            y = y if (exact := as_rational(y)) is None else exact
        if not isinstance(y, Formula) and (digits is None or y.height_bits() <= _LONGEST_RATIONAL):
            return sympy.Rational(int(y.p), int(y.q))
        text = number_text(y, digits or SHOWN_DIGITS)
        if nudged and text != "0":
            unit = sympy.Rational(10) ** Decimal(text).as_tuple().exponent
            return sympy.Float(sympy.Rational(text) + unit * sympy.sqrt(next(turns)).evalf(60), 60)
        return sympy.Float(text, "")

    def part(y: Coefficient) -> Any:
        return known[y] if type(y) is Formula and y in known else number(y)

    known: dict[Formula, Any] = {}
    functions = {Kind.LOG: sympy.log, Kind.EXP: sympy.exp, Kind.SIGN: sympy.sign}
    for y in in_order([x], only_symbolic=digits is not None):
        parts = list(map(part, y.parts))
        match y.kind:
            case Kind.SYMBOL:
                known[y] = sympy.Symbol(y.data, real=True)
            case Kind.SUM:
                weighted = (number(w) * p for w, p in zip(y.data[1], parts, strict=True))
                known[y] = sympy.Add(number(y.data[0]), *weighted)
            case Kind.POWER:
                known[y] = parts[0] ** number(y.data)
            case Kind.PRODUCT:
                known[y] = sympy.Mul(*parts)
            case kind:
                known[y] = functions[kind](*parts)
    return part(x)


def _is_short(x: Coefficient, only_symbolic: bool) -> bool:
    """Whether x is worth writing out. A part that is shared counts each time that it is used."""
    sizes: dict[Coefficient, int] = {}
    for y in in_order([x], only_symbolic):
        sizes[y] = 1 + sum(sizes.get(part, 0) for part in y.parts)
        if sizes[y] > _MOST_OPERATIONS:
            return False
    return True


def _symbolic_form(x: Coefficient, position: int) -> Any:
    """A path-dependent coefficient for display: its formula if that is short, or else a name."""
    import sympy

    def shown(nudged: bool) -> Any:
        form = _to_sympy(x, 40, nudged)
        if sympy.count_ops(form) <= _MOST_OPERATIONS:
            form = min(form, sympy.expand_mul(form), key=sympy.count_ops)
        # Round last, since sympy has multiplied the numbers together.
        long = [y for y in form.atoms(sympy.Number) if y.is_Float or len(str(y)) > 13]
        return form.xreplace({y: sympy.Float(y, 6) for y in long})

    if _is_short(x, only_symbolic=True):
        text = str(form := shown(nudged=False))
        # Where decimals have cancelled, or had few digits, the nudge changes what is shown.
        if len(text) <= _LONGEST_FORMULA and text == str(shown(nudged=True)):
            return form
    return _name(position)


def _name(position: int) -> Any:
    import sympy

    return sympy.Symbol(f"K{position + 1}", real=True)


def _monomial_to_sympy(monomial: Monomial) -> Any:
    """A monomial in a positive symbol t."""
    import sympy

    result, factor = sympy.Integer(1), sympy.Symbol("t", positive=True)
    for power, rate in monomial.fast:
        speed, size = (_closed_form(monomials.as_coefficient(x)) for x in (rate, power))
        result *= sympy.exp(speed * factor**size)
    for exponent in monomial.exponents:
        result *= factor ** _closed_form(monomials.as_coefficient(exponent))
        factor = sympy.log(factor)
    return result


def series_to_sympy(series: Printable) -> Any:
    """The sum of the terms, with coefficients in closed form where that is short."""
    import sympy

    def coefficient(x: Coefficient, position: int) -> Any:
        return _closed_form(x) if _is_short(x, only_symbolic=True) else _name(position)

    terms = enumerate(series.terms)
    return sympy.Add(*(coefficient(x, k) * _monomial_to_sympy(m) for k, (m, x) in terms))


def _closed_form(x: Coefficient) -> Any:
    """x exactly, unless it holds a bare ball, a long number or a high root. Then to 30 digits."""

    def plain(y: Formula) -> bool:
        numbers = [part for part in y.parts if not isinstance(part, Formula)]
        numbers += [y.data[0], *y.data[1]] if y.kind is Kind.SUM else []
        if y.kind is Kind.BALL or (y.kind is Kind.POWER and y.data.height_bits() > 5):
            return False
        return all(number.height_bits() <= _LONGEST_RATIONAL for number in numbers)

    exact = _is_short(x, only_symbolic=False) and all(map(plain, in_order([x])))
    return _to_sympy(x, None if exact else 30)


def _signed_factor(x: Coefficient, position: int, latex: bool) -> tuple[bool, str]:
    """Whether the term is subtracted, and its coefficient, which is empty if it is 1."""
    if is_symbolic(x):
        import sympy

        form = _symbolic_form(x, position)
        negative = bool(form.could_extract_minus_sign())
        form = -form if negative else form
        text = sympy.latex(form) if latex else str(form).replace("**", "^").replace("Abs", "abs")
        text = re.sub(r"(?<![0-9.])([0-9]{6})\.0(?![0-9])", r"\1", text)  # That 0 is no digit.
        if form.is_Add:
            text = rf"\left({text}\right)" if latex else f"({text})"
        return negative, text
    text = number_text(x)
    size = text.removeprefix("-")
    return size != text, "" if size == "1" else _number_latex(size) if latex else size


def _number_latex(text: str) -> str:
    top, slash, bottom = text.partition("/")
    if slash:
        return rf"\frac{{{top}}}{{{bottom}}}"
    mantissa, e, exponent = text.partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if e else text


def joined(terms: list[tuple[bool, str]]) -> str:
    """A sum of terms, each paired with whether it is subtracted."""
    text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
    return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"


def series_text(series: Printable) -> str:
    """The terms in the language of expressions, then the remainder."""
    terms = []
    for position, (monomial, x) in enumerate(series.terms):
        negative, factor = _signed_factor(x, position, latex=False)
        above, below = monomial.factors()
        if "/" in factor and below and not above and not factor.startswith("("):
            factor = f"({factor})"
        terms.append((negative, quotient_text([factor, *above] if factor else above, below)))
    if series.remainder is not None:
        terms.append((False, f"O({series.remainder})"))
    return joined(terms)


def monomial_latex(monomial: Monomial) -> str:
    """A monomial as LaTeX."""

    def factor(times: int, exponent: Exponent) -> str:
        name = r"\log " * times + "t"
        if exponent == 1:
            return name
        power = re.sub(r"e\+?(-?[0-9]+)", r" \\cdot 10^{\1}", short_exponent_text(exponent))
        return f"({name})^{{{power}}}" if times else f"t^{{{power}}}"

    signed = [(k, e, monomials.approximation(e)) for k, e in enumerate(monomial.exponents)]
    rising = [factor(k, e) for k, e, size in signed if size > 0]
    for power, rate in monomial.fast:
        scale = short_exponent_text(rate)
        scale = {"1": "", "-1": "-"}.get(scale, rf"{_number_latex(scale)} \, ")
        rising.append(rf"e^{{{scale}{factor(0, power)}}}")
    above = r" \, ".join(rising) or "1"
    below = r" \, ".join(factor(k, -e) for k, e, size in signed if size < 0)
    return rf"\frac{{{above}}}{{{below}}}" if below else above


def series_latex(series: Printable) -> str:
    """The terms in order, then the remainder, as LaTeX."""
    terms = []
    for position, (monomial, x) in enumerate(series.terms):
        negative, factor = _signed_factor(x, position, latex=True)
        parts = [factor, "" if monomial == ONE else monomial_latex(monomial)]
        terms.append((negative, r" \, ".join(filter(None, parts)) or "1"))
    if series.remainder is not None:
        terms.append((False, rf"O\left({monomial_latex(series.remainder)}\right)"))
    return joined(terms)
