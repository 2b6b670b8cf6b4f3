"""The one door through which every tool admits its terms, and the one by which it gives a verdict.

A ``Question`` cannot be made of what the tools cannot mean. It is ``proved`` only with a witness:
a point at which its hypotheses hold and all its terms are defined. So no proof is vacuous.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar

import sympy as sp

from verify.claims import Evidence, inconclusive, proved, refuted
from verify.claims.evidence import earned
from verify.errors import Inconclusive, InputError
from verify.proofs import budget, terms
from verify.proofs.inner_products import Product, in_the_plane
from verify.proofs.solver import Query, implied
from verify.proofs.terms import Point, Statement, Term, defined_where, exact
from verify.records.verdicts import Basis

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")

_RANGES = {
    "complex": sp.Reals,
    "real": sp.Reals,
    "positive": sp.Interval.open(0, sp.oo),
    "nonnegative": sp.Interval(0, sp.oo),
    "negative": sp.Interval.open(-sp.oo, 0),
    "nonpositive": sp.Interval(-sp.oo, 0),
    "nonzero": sp.Reals - sp.FiniteSet(0),
    "commutative": sp.Reals,
}
"""What a symbol may assume, and the values that this leaves it."""

_OPERATIONS = (sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min)


def tool(decide: Callable[Arguments, Evidence]) -> Callable[Arguments, Evidence]:
    """Run a tool within a budget. Whatever it cannot finish is inconclusive."""

    @functools.wraps(decide)
    def limited(*arguments: Arguments.args, **options: Arguments.kwargs) -> Evidence:
        try:
            with budget.allowance():
                return decide(*arguments, **options)
        except Inconclusive as failure:
            return inconclusive(str(failure))
        except RecursionError:
            return inconclusive("a term is nested too deeply")

    return limited


def attempt(search: Callable[[], Item]) -> Item | None:
    """What a search finds within a budget of its own, or None if that runs out."""
    try:
        with budget.allowance():
            return search()
    except budget.OutOfBudget:
        return None


class Question:
    """Terms and comparisons that have been admitted, under hypotheses that are not absurd.

    Raises ``InputError`` for what cannot be meant, and ``Inconclusive`` for a function that the
    tools do not know. The ``hints`` are tried first, as witnesses and as counterexamples.
    """

    def __init__(
        self,
        text: str,
        values: Sequence[object] = (),
        *,
        conclusions: Sequence[object] = (),
        given: Iterable[object] = (),
        hints: Iterable[Point] = (),
    ) -> None:
        if not isinstance(text, str):
            raise InputError(f"say in words what is to be shown, in place of {text!r}.")
        self.text = text
        self.terms = [admitted(value) for value in values]
        self.conclusions = [_comparison(value, "the conclusion") for value in conclusions]
        if not self.terms and not self.conclusions:
            raise InputError(f"there is no term in which to show that {text}.")
        self.given = [_comparison(value, "a hypothesis") for value in several(given, "given")]
        self.hints = several(hints, "hints")
        if not all(isinstance(hint, Mapping) for hint in self.hints):
            raise InputError("each hint is a dictionary from symbols to values.")
        self._subjects = [in_the_plane(part) for part in (*self.terms, *self.conclusions)]
        self._hypotheses = [in_the_plane(part) for part in self.given]
        _require_distinct_names([*self._subjects, *self._hypotheses])
        self._has_witness = attempt(self._find_witness)

    def proved(self, remark: str = "", trusts: Sequence[str] = ()) -> Evidence:
        """The verdict once a tool has shown the statement wherever it means anything."""
        if not self._has_witness:
            return inconclusive(
                f"no point was found at which the terms are defined and the hypotheses hold, so "
                f"it may be vacuous that {self.text}; pass such a point in hints"
            )
        return earned(proved(self.text + remark, trusts=tuple(trusts)), Basis.SOLVER)

    def refuted(self, reason: str) -> Evidence:
        """The verdict once a tool has a counterexample, which is a witness too."""
        return earned(refuted(f"it is false that {self.text}{reason}"), Basis.SOLVER)

    def proviso(self) -> str:
        """Words for a verdict, unless the hypotheses are shown to give every term a value."""

        def is_defined() -> bool:
            needed = [c for part in (*self.terms, *self.conclusions) for c in defined_where(part)]
            return all(c.func(*c.args) is sp.true or implied(c, self.given) for c in needed)

        return "" if attempt(is_defined) else ", wherever its terms are defined"

    def counterexample(
        self, conclusion: Statement, proposals: Sequence[Point] = ()
    ) -> Point | None:
        """A point at which the hypotheses hold and the conclusion fails, if one is found."""
        hints = [*self.hints, *proposals]
        return attempt(
            lambda: terms.counterexample(in_the_plane(conclusion), self._hypotheses, hints)
        )

    def _find_witness(self) -> bool:
        values = [side for part in self._subjects for side in _sides(part)]
        needs = [c for part in (*self._subjects, *self._hypotheses) for c in defined_where(part)]
        needs += [part for whole in self._hypotheses for part in sp.And.make_args(whole)]
        exactly_possible = False

        def candidates() -> Iterator[Point]:
            nonlocal exactly_possible
            yield from (*self.hints, {})
            query = Query(needs)
            if query.impossible or any(map(_is_never_true, needs)):
                raise self._vacuous()
            exactly_possible = query.possible and query.is_polynomial
            yield from query.proposals()

        for point in terms.points(self._hypotheses, values, candidates()):
            if all(terms.value_at(value, point).is_finite() for value in values):
                return True
        return exactly_possible

    def _vacuous(self) -> InputError:
        cause = "the hypotheses are contradictory, or leave a term undefined"
        cause = cause if self.given else "a term is defined nowhere"
        return InputError(f"{cause}, so it means nothing that {self.text}.")


def admitted(value: object) -> Term:
    """A real term that the tools can evaluate."""
    term = exact(value)
    pending = [term]
    while pending:
        part = pending.pop()
        if part.is_Symbol:
            range_of(part)
        elif isinstance(part, _OPERATIONS) or (
            part.func in terms.FUNCTIONS and len(part.args) == 1
        ):
            pending += part.args
        elif not (part.is_Rational or part in terms.CONSTANTS or isinstance(part, Product)):
            raise Inconclusive(
                f"the tools cannot evaluate {terms.written(part)}; let a symbol stand for it"
            )
    budget.require_modest_degree(term)
    return term


def range_of(name: sp.Symbol) -> sp.Set:
    """The real values that a symbol's own assumptions allow."""
    if isinstance(name, sp.Symbol):
        for fact, values in _RANGES.items():
            if name.assumptions0 == sp.Symbol("x", **{fact: True}).assumptions0:
                return values
    raise InputError(
        f"{name} must be a real symbol that assumes at most its sign. A vector may occur only "
        "inside inner(u, v)."
    )


def require_free(name: sp.Symbol, values: sp.Set, purpose: str) -> None:
    """Refuse a symbol whose assumptions exclude values that it must take.

    Sympy simplifies a term by those assumptions as it is built, so they cannot be set aside later.
    """
    if values.is_subset(range_of(name)) is not True:
        raise InputError(
            f"the assumptions of the symbol {name} exclude part of {purpose}. "
            f'Use sp.Symbol("{name}", real=True).'
        )


def several(values: Any, name: str) -> list[Any]:
    """The entries of an argument that should be a list."""
    if not isinstance(values, Iterable | sp.MatrixBase) or isinstance(values, str | Mapping):
        raise InputError(f"{name} must be a list, not {values!r}.")
    return list(values)


def _comparison(value: object, role: str) -> Statement:
    if isinstance(value, bool):
        raise InputError(
            f"{role} is Python's {value}: == and != compare how terms are written. "
            "Use sp.Eq(a, b) or sp.Ne(a, b)."
        )
    if value is sp.true or value is sp.false:
        raise InputError(
            f"sympy reduced {role} to {value} as it was built, so there is nothing left to check. "
            'Keep it as written, with compared(a, "<=", b) or sp.Le(a, b, evaluate=False).'
        )
    if isinstance(value, sp.Rel):
        parts = list(map(admitted, value.args))
    elif isinstance(value, terms.CONNECTIVES):
        parts = [_comparison(part, f"part of {role}") for part in value.args]
    else:
        parts = []
    if not parts:
        raise InputError(f"{role}, {value!r}, is not a comparison or a combination of comparisons.")
    return value


def _sides(subject: sp.Basic) -> list[Term]:
    if isinstance(subject, sp.Expr):
        return [subject]
    return [side for part in subject.args for side in _sides(part)]


def _is_never_true(statement: Statement) -> bool:
    """Whether a comparison fails because its sides are constants, or are one function."""
    if not statement.is_Relational:
        return False
    if terms.truth_at(statement, {}) is False:
        return True
    strict = 0 not in terms.SIGNS[statement.rel_op]
    return strict and terms.normal_form(terms.difference(*statement.args)) == 0


def _require_distinct_names(subjects: Sequence[sp.Basic]) -> None:
    symbols = set().union(*(subject.free_symbols for subject in subjects))
    names = sorted(symbol.name for symbol in symbols if not symbol.is_Dummy)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two symbols with different assumptions are both called {name}.")
