"""``verify expand --where``: a quantity's first terms on all data of a kind, in symbols."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from verify.answers import Answer, folded
from verify.corollaries import printing
from verify.corollaries.constants import Constant, signs, text_of
from verify.corollaries.deducing import estimated
from verify.corollaries.estimate import Estimate
from verify.corollaries.facts import Facts, Meaning
from verify.errors import Inconclusive, InputError
from verify.language.expression import Expression
from verify.quantities import Quantity, parse_expression
from verify.records.checks import Formal
from verify.records.verdicts import Basis
from verify.runner import corollaries
from verify.runner.conjectures import separable_data
from verify.runner.restriction import Restriction
from verify.series.monomial import Monomial, exponent_text

_DEPTHS = {True: "depth > 1", False: "depth = 1"}


@dataclass(frozen=True)
class Leading(Answer):
    """What the theorems give for a quantity, at each depth that a kind of data can have."""

    expression: Expression
    where: str
    cases: dict[str, Estimate | str]
    """By a condition on the depth: the terms, or why there are none. The key "" is any depth."""
    symbols: dict[Constant, Meaning]
    """The meaning of each symbol in the terms."""
    theorems: tuple[str, ...]
    formal: Formal | None
    """None if Coq is missing."""

    @property
    def basis(self) -> Basis | None:
        """``corollary``, if Coq checked the theorems and they gave something."""
        return Basis.COROLLARY if self.formal else None

    @property
    def exit_status(self) -> int:
        """3 if some case has no term, and else 0."""
        found = (isinstance(x, Estimate) and (x.terms or not x.rest) for x in self.cases.values())
        return 0 if all(found) else 3

    def _formula(self, found: Estimate | str, latex: bool) -> str:
        if isinstance(found, str):
            return r"\text{not known}" if latex else "not known"
        names = {symbol: meaning.latex for symbol, meaning in self.symbols.items()}
        return printing.latex(found, names) if latex else printing.text(found)

    def latex(self) -> str:
        """The terms and the remainder as LaTeX, in cases if they depend on the depth."""
        if "" in self.cases:
            return self._formula(self.cases[""], latex=True)
        lines = (
            rf"{self._formula(found, latex=True)} & \text{{if depth}}{depth.removeprefix('depth')}"
            for depth, found in self.cases.items()
        )
        return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    @property
    def _scope(self) -> str:
        return f"For {separable_data(self.where, self.expression)}, {Restriction({})}, as t → ∞"

    def _case_json(self, depth: str, found: Estimate | str) -> dict[str, Any]:
        known = found if isinstance(found, Estimate) else Estimate((), None)
        return {
            "condition": depth or None,
            "terms": [
                {"exponents": _exponents(m), "exact": text_of(c), "can_vanish": 0 in signs(c)}
                for m, c in known.terms
            ],
            "remainder": known.rest and _exponents(known.rest.monomial),
            "little_o": bool(known.rest and not known.rest.reached),
            "text": self._formula(found, latex=False),
            "latex": self._formula(found, latex=True),
            "reason": found if isinstance(found, str) else None,
        }

    def _json(self) -> dict[str, Any]:
        return {
            "quantity": str(self.expression),
            "where": self.where,
            "scope": self._scope,
            "text": "; ".join(
                self._formula(found, latex=False) + f" if {depth}" * bool(depth)
                for depth, found in self.cases.items()
            ),
            "latex": self.latex(),
            "cases": [self._case_json(*case) for case in self.cases.items()],
            "constants": {str(symbol): meaning.text for symbol, meaning in self.symbols.items()},
            "basis": self.basis,
            "theorems": list(self.theorems),
            "formal": msgspec.to_builtins(self.formal),
        }

    def _case_lines(self, depth: str, found: Estimate | str) -> list[str]:
        start = f"If {depth}: " * bool(depth)
        if isinstance(found, str):
            return [folded(f"{start}{self.expression} is not known: {found}.")]
        lines = [f"{start}{self.expression} = {printing.text(found)}"]
        for monomial, coefficient in found.terms:
            zero = "may be 0" if 0 in signs(coefficient) else "is never 0"
            name = f"coefficient of {monomial}" if monomial.exponents else "constant term"
            lines += [f"  The {name} {zero}."] * bool(coefficient.free_symbols)
        return lines

    def __str__(self) -> str:
        lines = [f"{self._scope}:", ""]
        lines += [line for case in self.cases.items() for line in self._case_lines(*case)]
        lines += [""] * bool(self.symbols)
        lines += [folded(f"  {x}: {meaning.text}", 4) for x, meaning in self.symbols.items()]
        names = ", ".join(self.theorems)
        if self.formal:
            rests = f"This is a corollary of theorems that {self.formal.prover} checked: {names}."
        else:
            rests = f"Coq is missing, so the theorems behind this were not rechecked: {names}."
        return "\n".join(lines + ["", folded(rests, after=":,")] * bool(names))


def _exponents(monomial: Monomial) -> list[str]:
    return list(map(exponent_text, monomial.exponents))


def leading(
    quantity: str | Quantity, where: str, terms: int, quantities: Iterable[Quantity]
) -> Leading:
    """Give at most so many terms. Where the theorems give fewer, the rest is a little-o."""
    expression = parse_expression(quantity, quantities)
    separable_data(where, expression)
    if terms < 1:
        raise InputError(f"ask for at least one term, not {terms}.")
    cases: dict[str, Estimate | str] = {}
    symbols: dict[Constant, Meaning] = {}
    used = []
    for facts in map(Facts, corollaries.DEEP[where]):
        try:
            found = cases[_DEPTHS[facts.deep]] = estimated(expression, facts).cut(terms)
        except Inconclusive as error:
            cases[_DEPTHS[facts.deep]] = str(error)
            continue
        used.append(facts)
        symbols |= {x: facts.meanings[x] for _, c in found.terms for x in c.free_symbols}
    if len(set(cases.values())) == 1:
        cases = {"": next(iter(cases.values()))}
    symbols = dict(sorted(symbols.items(), key=lambda pair: str(pair[0])))
    names = corollaries.theorems_of(used)
    return Leading(expression, where, cases, symbols, names, corollaries.checked(used))
