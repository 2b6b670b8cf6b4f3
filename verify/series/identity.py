"""Exact identities between coefficients, by reduction to a quotient of polynomials.

The variables are the symbols, the bare balls, logarithms of coprime integers, a root of e, square
roots with their defining equations, and any other function value. A formula that reduces to a
rational number is that number. The converse can fail, so a formula that does not reduce decides
nothing.
"""

import itertools
import math
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from verify.geometry.logarithms import exponents
from verify.numbers import rational
from verify.series.formula import Coefficient, Formula, Kind, in_order

MAX_OPERATIONS = 20_000
MAX_VARIABLES = 200
MAX_PRODUCT = 20_000
"""The most pairs of terms in one product of polynomials."""
MAX_POWER = 64
MAX_SURDS = 10

Quotient: TypeAlias = tuple[Any, Any]


class _TooLarge(Exception):
    """The reduction would take too long."""


def as_rational(x: Coefficient) -> fmpq | None:
    """The rational number that x is proved to equal, whatever the symbols in it are, or None."""
    if type(x) is not Formula:
        return x
    try:
        top, bottom = _Reduction(x).result()
    except _TooLarge:
        return None
    if bottom.is_zero():
        return None
    if top.is_zero():
        return fmpq(0)
    ratio = top.leading_coefficient() / bottom.leading_coefficient()
    return ratio if top == bottom * ratio else None


def is_constant(x: Formula) -> bool:
    """Whether x is proved not to depend on the symbols that went into it."""
    try:
        reduction = _Reduction(x)
        degrees = [part.degrees() for part in reduction.result()]
    except _TooLarge:
        return False
    return all(part[index] <= 0 for part in degrees for index in reduction.symbolic)


def _product(left: Any, right: Any) -> Any:
    if len(left) * len(right) > MAX_PRODUCT:
        raise _TooLarge
    return left * right


def _lowest(top: Any, bottom: Any) -> Quotient:
    if bottom.is_one():
        return top, bottom
    if bottom.is_zero() or (len(bottom) > 1 and len(top) * len(bottom) > MAX_PRODUCT):
        raise _TooLarge
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common


def _times(left: Quotient, right: Quotient) -> Quotient:
    return _lowest(_product(left[0], right[0]), _product(left[1], right[1]))


class _Reduction:
    def __init__(self, root: Formula) -> None:
        self._nodes = list(itertools.islice(in_order([root]), MAX_OPERATIONS + 1))
        logs = [x for x in self._nodes if x.kind is Kind.LOG and type(x.parts[0]) is fmpq]
        powers = exponents([rational(x.parts[0]) for x in logs])
        count = powers.ncols() + sum(map(self._variables_needed, self._nodes))
        if len(self._nodes) > MAX_OPERATIONS or count > MAX_VARIABLES:
            raise _TooLarge
        # Rounding up lets reductions share a context. Later variables lead in its order.
        self._ring = fmpq_mpoly_ctx.get(("x", 8 * (count // 8 + 1)), "lex")
        self._unused = self._ring.nvars()
        self._one = self._ring.constant(1)
        base = [self._variable() for _ in range(powers.ncols())]
        self._known: dict[Formula, Quotient] = {
            x: (sum((v * e for v, e in zip(base, row, strict=True)), 0 * self._one), self._one)
            for x, row in zip(logs, powers.tolist(), strict=True)
        }
        inner = {x: x.parts[0] for x in self._nodes if x.kind is Kind.EXP}
        exps = {x: power for x, power in inner.items() if type(power) is fmpq}
        order = math.lcm(*(int(power.q) for power in exps.values()))
        if len(exps) > 1 and all(abs(power) * order <= MAX_POWER for power in exps.values()):
            unit = (self._variable(), self._one)
            self._known |= {x: self._power(unit, int((p * order).p)) for x, p in exps.items()}
        self.symbolic: list[int] = []
        """The variables that depend on a symbol."""
        self._functions: list[tuple[object, Any]] = []
        self._surds: list[tuple[fmpq, Any]] = []
        self._roots: list[tuple[int, Any, Quotient]] = []

    @staticmethod
    def _variables_needed(x: Formula) -> int:
        if x.kind is Kind.POWER:
            return 0 if x.data.q == 1 else 1
        if x.kind is Kind.LOG:
            return int(type(x.parts[0]) is Formula)
        return int(x.kind not in (Kind.SUM, Kind.PRODUCT))

    def result(self) -> Quotient:
        for x in self._nodes:
            if x not in self._known:
                before = self._unused
                self._known[x] = self._reduce(x)
                self.symbolic += range(self._unused, before) if x.symbolic else ()
        top, bottom = self._known[self._nodes[-1]]
        for index, root, (above, below) in reversed(self._roots):
            pairs = max(top.degrees()[index], bottom.degrees()[index]) // 2
            if pairs > 0:
                scale, relation = self._power((below, below), pairs)[0], below * root**2 - above
                top, bottom = (_product(p, scale) % relation for p in (top, bottom))
        return top, bottom

    def _variable(self) -> Any:
        self._unused -= 1
        return self._ring.gen(self._unused)

    def _reduce(self, x: Formula) -> Quotient:
        parts = [
            self._known[p] if type(p) is Formula else (self._one * p, self._one) for p in x.parts
        ]
        match x.kind:
            case Kind.BALL | Kind.SYMBOL:
                return self._variable(), self._one
            case Kind.SUM:
                return self._sum(x.data[0], x.data[1], parts)
            case Kind.PRODUCT:
                return _times(*parts)
            case Kind.POWER if x.data.q == 1:
                return self._power(parts[0], int(x.data.p))
            case Kind.POWER if x.data.q == 2:
                return self._power((self._square_root(parts[0]), self._one), int(x.data.p))
            case _:
                square = (self._one, self._one) if x.kind is Kind.SIGN else None
                return self._function((x.kind, x.data, parts[0]), square), self._one

    def _sum(self, constant: fmpq, weights: tuple[fmpq, ...], parts: list[Quotient]) -> Quotient:
        top, bottom = self._one * constant, self._one
        for weight, (above, below) in zip(weights, parts, strict=True):
            if below == bottom:
                top = top + above * weight
            else:
                common = bottom.gcd(below)
                top = _product(top, below / common) + _product(above, bottom / common) * weight
                bottom = _product(bottom, below / common)
        return _lowest(top, bottom)

    def _power(self, x: Quotient, exponent: int) -> Quotient:
        if abs(exponent) > MAX_POWER:
            raise _TooLarge
        top, bottom = self._one, self._one
        for _ in range(abs(exponent)):
            top, bottom = _product(top, x[0]), _product(bottom, x[1])
        return (top, bottom) if exponent >= 0 else _lowest(bottom, top)

    def _function(self, key: object, square: Quotient | None) -> Any:
        """The variable for one function value, of which ``square`` may be known."""
        for known, variable in self._functions:
            if known == key:
                return variable
        variable = self._variable()
        self._functions.append((key, variable))
        if square is not None:
            self._roots.append((self._unused, variable, square))
        return variable

    def _square_root(self, x: Quotient) -> Any:
        top, bottom = x
        if top.is_zero():
            return top
        if top.is_constant() and bottom.is_constant():
            return self._surd(top.leading_coefficient())
        for key, variable in self._functions:
            if isinstance(key, list) and key[1] == bottom:
                ratio = top.leading_coefficient() / key[0].leading_coefficient()
                if ratio > 0 and top == key[0] * ratio:
                    return variable * self._surd(ratio)
        return self._function([top, bottom], x)

    def _surd(self, x: fmpq) -> Any:
        """√x as a rational multiple of earlier surds if it is one, or else as a new variable."""
        if len(self._surds) > MAX_SURDS:
            raise _TooLarge
        for size in range(len(self._surds) + 1):
            for chosen in itertools.combinations(self._surds, size):
                rest = x / math.prod(square for square, _ in chosen)
                if rest.p.is_square() and rest.q.is_square():
                    return math.prod((root for _, root in chosen), start=self._one * rest.sqrt())
        self._surds.append((x, self._function(x, (self._one * x, self._one))))
        return self._surds[-1][1]
