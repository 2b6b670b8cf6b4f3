"""How a quantity behaves as t → ∞, with its error against the true iterates."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from verify.answers import Answer, folded, table
from verify.claims.case import Case
from verify.claims.confirm import Confirmation, Outcome, Sample, confirm
from verify.claims.deciding import Question
from verify.claims.witness import Uncleared, Witness
from verify.errors import Inapplicable, InputError
from verify.geometry import NotSeparable
from verify.model import Problem
from verify.numbers import precision, rounded_up, short, significant
from verify.prediction.adaptive import AdaptivePrediction
from verify.prediction.expansion import ExpandedTerm, Expansion
from verify.prediction.large import LargePrediction
from verify.prediction.stability import cycle_doubt, step_doubt
from verify.problems import json_of
from verify.quantities import Quantity, parse_expression
from verify.quantities.built_in import reading_of
from verify.series.closed_form import closed_form
from verify.series.formula import Coefficient, enclosure, symbols_in
from verify.series.monomial import Monomial, exponent_text
from verify.series.printing import number_text

if TYPE_CHECKING:
    from verify.commands.leading import Leading

_MEASURED_DIGITS = 10
_LONGEST_VECTOR = 8


@dataclass(frozen=True)
class Expanded(Answer):
    """An expansion, and how it fares against the trajectory."""

    problem: Problem
    expansion: Expansion
    confirmation: Confirmation | None
    """None if no trajectory was run."""
    constants: dict[str, str]
    """What each path-dependent constant in the terms stands for."""
    notices: tuple[str, ...]
    digits: int

    @property
    def terms(self) -> tuple[ExpandedTerm, ...]:
        """Largest first, and none zero."""
        return self.expansion.terms

    @property
    def remainder(self) -> Monomial | None:
        """A bound on the rest, or None if there is no rest."""
        return self.expansion.remainder

    @property
    def exit_status(self) -> int:
        """4 if the trajectory disagrees, 3 if no term was found, and else 0."""
        if self.confirmation and self.confirmation.outcome is Outcome.DISAGREES:
            return 4
        return 0 if self.terms or (self.remainder is None and not self.expansion.cancelled) else 3

    def to_sympy(self) -> Any:
        """The terms in a positive symbol t. Coefficients are in closed form where that is short."""
        return self.expansion.to_sympy()

    def latex(self) -> str:
        """The terms and the remainder as LaTeX."""
        return self.expansion.latex()

    def _repr_latex_(self) -> str:
        name = str(self.expansion.expression).replace("_", r"\_").replace("^", r"\^{}")
        return rf"$\displaystyle \texttt{{{name}}} = {self.latex()}$"

    @cached_property
    def _exact(self) -> list[str | None]:
        with precision(self.digits + 40):
            return [closed_form(term.formula) for term in self.terms]

    def _exact_lines(self) -> list[str]:
        """Each coefficient that is printed as a decimal, and has a closed form."""
        lines = [
            f"  {shown} ≈ {exact}"
            for term, exact in zip(self.terms, self._exact, strict=True)
            if exact and (shown := number_text(term.formula)) != exact
        ]
        return ["", "Coefficients in closed form:", *lines] if lines else []

    def _measured(self, index: int) -> str | None:
        found = self.confirmation
        if found is None or found.measured_at is None or self.terms[index].coefficient is not None:
            return None
        value = found.coefficients[index]
        return significant(value, _MEASURED_DIGITS) if value.is_finite() else None

    def _exponents(self, monomial: Monomial) -> list[str]:
        with precision(self.digits + 20):
            return [exponent_text(e, self.digits) for e in monomial.exponents]

    def _exponential(self, key: str, monomial: Monomial | None) -> dict[str, Any]:
        """Each factor exp(rate·t^power), under a key that is there only if there is one."""
        with precision(self.digits + 20):
            factors = [
                {"rate": exponent_text(rate, self.digits), "power": exponent_text(power)}
                for power, rate in (monomial.fast if monomial else ())
            ]
        return {key: factors} if factors else {}

    def _term_json(self, index: int) -> dict[str, Any]:
        known = self.terms[index].coefficient
        return {
            "exponents": self._exponents(self.terms[index].monomial),
            **self._exponential("exponential", self.terms[index].monomial),
            "coefficient": None if known is None else short(known, self.digits),
            "exact": self._exact[index],
            "measured": self._measured(index),
        }

    def _json(self) -> dict[str, Any]:
        found, rest = self.confirmation, self.remainder
        return {
            "quantity": str(self.expansion.expression),
            "momentum": None,
            **json_of(self.problem),
            "terms": [self._term_json(index) for index in range(len(self.terms))],
            "remainder": None if rest is None else self._exponents(rest),
            **self._exponential("remainder_exponential", rest),
            "cancelled": [
                {"exponents": self._exponents(monomial), "bound": rounded_up(x)}
                for monomial, x in self.expansion.cancelled
            ],
            "text": str(self.expansion.series),
            "latex": self.latex(),
            "sympy": str(self.to_sympy()),
            "constants": self.constants,
            "notices": list(self.notices),
            "check": None
            if found is None
            else {
                "outcome": str(found.outcome),
                "reason": found.reason,
                "digits": found.digits,
                "measured": {
                    name: significant(x, _MEASURED_DIGITS) for name, x in found.measured.items()
                },
                "measured_at": found.measured_at and found.measured_at.stored,
                "horizons": [
                    dict(zip(_KEYS, _cells(x), strict=True)) | {"t": x.t.stored}
                    for x in found.samples
                ],
            },
        }

    def _constant_lines(self) -> list[str]:
        found, text = self.confirmation, str(self.expansion.series)
        measured = found.measured.items() if found else ()
        values = {name: significant(x, _MEASURED_DIGITS) for name, x in measured if x.is_finite()}
        meanings = dict(self.constants)
        named = {f"K{k + 1}": k for k in range(len(self.terms)) if _mentions(text, f"K{k + 1}")}
        for name, k in named.items():
            meanings[name] = f"the coefficient of {self.terms[k].monomial}, too long to write out"
            values |= {name: value} if (value := self._measured(k)) else {}
        lines = [
            f"  {name}{f' ≈ {values[name]}' if name in values else ''}: {meaning}"
            for name, meaning in meanings.items()
            if _mentions(text, name)
        ]
        where = f", measured at t = {found.measured_at}" if found and values else ""
        return ["", f"Constants that depend on the whole path{where}:", *lines] if lines else []

    def __str__(self) -> str:
        lines = [str(self.problem), "", str(self.expansion)]
        lines += [*self._exact_lines(), *self._constant_lines()]
        lines += [f"\nNote: {notice}" for notice in self.notices]
        if found := self.confirmation:
            rows = [("t", "value", "error", "next terms", "tolerance"), *map(_shown, found.samples)]
            verdict = "cannot decide" if found.outcome is Outcome.UNDECIDED else found.outcome
            lines += ["", folded(f"The trajectory {verdict}: {found.reason}.")]
            lines += table(rows, "  ") if found.samples else []
        return "\n".join(lines)


_KEYS = ("t", "value", "error", "next_terms", "tolerance")


def _cells(sample: Sample) -> tuple[str, ...]:
    sizes = (significant(x, 4) for x in (sample.error, sample.next_terms))
    return str(sample.t), significant(sample.value, 10), *sizes, rounded_up(sample.tolerance, 2)


def _shown(sample: Sample) -> tuple[str, ...]:
    """A number whose ball fixes no digit reads as 0 with a bound, in place of 0e-23."""
    t, *figures, tolerance = _cells(sample)
    numbers = (sample.value, sample.error, sample.next_terms)
    pairs = zip(figures, numbers, strict=True)
    return t, *(f"0 ± {rounded_up(x, 2)}" if s.startswith("0e") else s for s, x in pairs), tolerance


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", text) is not None


def _meanings(case: Case, expansion: Expansion) -> dict[str, str]:
    used = symbols_in(term.formula for term in expansion.terms)
    if isinstance(case.prediction, LargePrediction):
        return {x.data: case.prediction.limit.meaning(x) for x in used}
    if isinstance(case.prediction, AdaptivePrediction):
        constants = case.prediction.constants.items()
        return {x.data: f"the constant term of w[{i}]" for i, x in constants if x in used}
    meanings, solver = {}, case.prediction.solver
    for mode in (mode for mode in solver.modes if mode.symbol in used):
        along = "an axis"
        if case.data.dimension <= _LONGEST_VECTOR:
            with precision(case.prediction.working_digits):
                along = f"({', '.join(map(_entry, solver.direction(mode)))})"
        meanings[mode.symbol.data] = (
            f"the limit of w along {along}, which no support vector fixes"
            if mode.monomial == Monomial()
            else f"the amplitude of the mode {mode.monomial} along {along}"
        )
        if mode.monomial == Monomial() and 0 in mode.vector:
            meanings[mode.symbol.data] = f"the constant term of w along ŵ = {along}"
    return meanings


def _entry(x: Coefficient) -> str:
    return min(number_text(x, 6), significant(enclosure(x), 6), key=len)


def _notices(case: Case, expansion: Expansion, terms: int, confirmed: bool) -> tuple[str, ...]:
    problem = case.problem
    notices = [f"{doubt}." for doubt in expansion.doubts()]
    if len(expansion.terms) < terms and expansion.remainder is not None:
        found = f"only {len(expansion.terms)} of {terms} terms" if expansion.terms else "no term"
        why = "The rest may be zero, or smaller than it reaches"
        if case.prediction.in_balls:
            why = (
                "On data of this size the transients of w are bounded and not expanded, so the "
                "remainder is an upper bound"
            )
        notices.append(f"the method found {found}. {why}.")
    if doubt := step_doubt(problem) or problem.loss_doubt:
        notices.append(f"{doubt}. The expansion holds if the loss tends to 0.")
    if not confirmed and (doubt := cycle_doubt(problem, case.geometry)):
        notices.append(f"{doubt}. The expansion holds if this run is not caught on a cycle.")
    if meaning := reading_of(problem, case.geometry, expansion.expression):
        notices.append(f"{meaning}.")
    return tuple(notices)


@overload
def expand(
    problem: Problem,
    quantity: str | Quantity,
    terms: int = 2,
    digits: int = 30,
    check: bool = True,
    *,
    quantities: Iterable[Quantity] = (),
) -> Expanded: ...
@overload
def expand(
    problem: None,
    quantity: str | Quantity,
    terms: int = 2,
    *,
    quantities: Iterable[Quantity] = (),
    where: str,
) -> "Leading": ...
def expand(
    problem: Problem | None,
    quantity: str | Quantity,
    terms: int = 2,
    digits: int = 30,
    check: bool = True,
    *,
    quantities: Iterable[Quantity] = (),
    where: str | None = None,
) -> "Expanded | Leading":
    """Expand an expression to ``terms`` terms and, with ``check``, test it on the true iterates.

    With no problem, give its first terms in symbols, for all data of the kind ``where``.

    >>> print(expand(Problem("1,0;0,2"), "margin_gap", terms=1).expansion)
    margin_gap = 0.2479878743/log(t) + O(1/log(t)^2)
    """
    if problem is None and where is not None:
        from verify.commands.leading import leading

        return leading(quantity, where, terms, quantities)
    if problem is None or where is not None:
        fault = "there is no data" if problem is None else "--where takes the place of data"
        raise InputError(f'{fault}. Give DATA or --rows such as "1,0;1,1", or else --where.')
    expression, case = parse_expression(quantity, quantities), Case(problem, max(digits, 30))
    problem.require_meaning(expression)
    if isinstance(case.solution, NotSeparable):
        raise Inapplicable(
            "the data is not separable, so the paper predicts no expansion. "
            "`verify analyze` gives the certificate, and the ray that descent follows."
        )
    expansion, found = case.prediction.expand(expression, terms), None
    open_provisos = expansion.provisos
    if check and expression.uses_iterate:
        try:
            if open_provisos:
                Witness(case, case.prediction).expand(Question(expression))
            run, open_provisos = case.variant(digits=30).trajectory, ()
            found = confirm(case.prediction, run, expression, terms, show_error=True)
        except Uncleared as error:
            found = Confirmation(Outcome.UNDECIDED, str(error), expansion)
    notices = _notices(case, expansion, terms, bool(found and found.outcome is Outcome.AGREES))
    notices += tuple(f"the expansion holds only if {proviso}." for proviso in open_provisos)
    return Expanded(problem, expansion, found, _meanings(case, expansion), notices, digits)
