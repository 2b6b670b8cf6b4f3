"""Implications between real inequalities, decided by z3 within a fixed budget.

The solver sees polynomials. Any other term becomes an unknown, of which it is told only that exp
is positive and increasing, that log is increasing, and that exp(a + b) = exp(a)·exp(b). So "no
model" is a proof, while a model is only a proposal, which is checked on the true functions.
"""

import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import sympy as sp
import z3

from verify.claims import Evidence, inconclusive, proved, refuted
from verify.errors import InputError
from verify.proofs.terms import Point, Statement, Term, counterexample, exact, where
from verify.proofs.vectors import in_the_plane

BUDGET = 5_000_000
"""In z3's own units of work, so that the answer does not depend on the machine's speed."""

MONOTONE = "exp and log are increasing, and exp is positive"
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def follows(
    conclusion: Statement,
    statement: str,
    *,
    given: Sequence[Statement] = (),
    hints: Iterable[Point] = (),
    budget: int = BUDGET,
) -> Evidence:
    """Decide whether ``given`` implies the conclusion at all real values where both are defined.

    Hypotheses that contradict each other prove nothing. ``hints`` are points to try as witnesses.

    >>> a, b = sp.symbols("a b", real=True)
    >>> print(follows(2 * a * b <= a**2 + b**2, "the means are in order"))
    proved: the means are in order
    """
    conclusion, given = exact(conclusion), [exact(hypothesis) for hypothesis in given]
    query = _Query(budget)
    answer = query.solve([*map(query.formula, given), z3.Not(query.formula(conclusion))])
    if answer == z3.unsat:
        if given and query.solve(list(map(query.formula, given))) == z3.unsat:
            return inconclusive(f"the hypotheses for showing that {statement} are contradictory")
        return proved(statement, trusts=(MONOTONE,) if query.exps or query.logs else ())
    proposals = [*hints, query.model()] if answer == z3.sat else hints
    point = counterexample(in_the_plane(conclusion), list(map(in_the_plane, given)), proposals)
    if point is not None:
        return refuted(f"it is false that {statement}{', as seen' if point else ''}{where(point)}")
    reason = "knows too little about the functions" if answer == z3.sat else "ran out of budget"
    return inconclusive(f"z3 {reason} to decide whether {statement}")


def implied(conclusion: Statement, given: Sequence[Statement]) -> bool:
    """Whether z3 proves the implication. False says nothing, and no witness is sought."""
    query = _Query(BUDGET)
    formulas = [*map(query.formula, given), z3.Not(query.formula(conclusion))]
    return bool(query.solve(formulas) == z3.unsat)


class _Query:
    """A translation into z3, in a context of its own so that earlier queries cannot affect it."""

    def __init__(self, budget: int) -> None:
        self.context = z3.Context()
        self.solver = z3.Then("simplify", "purify-arith", "qfnra-nlsat", ctx=self.context).solver()
        self.solver.set("rlimit", budget)
        self.unknowns: dict[Term, Any] = {}
        self.facts: list[Any] = []
        self.exps: dict[Term, tuple[Any, Any]] = {}
        self.logs: list[tuple[Any, Any]] = []

    def solve(self, formulas: Sequence[Any]) -> Any:
        self.solver.reset()
        self.solver.add(*formulas, *self.facts)
        zero, one = self.term(sp.S.Zero), self.term(sp.S.One)
        for (u, a), (v, b) in itertools.combinations([(zero, one), *self.exps.values()], 2):
            self.solver.add((u < v) == (a < b), (u > v) == (a > b))
        for (u, a), (v, b) in itertools.combinations([(one, zero), *self.logs], 2):
            ordered = z3.And((u < v) == (a < b), (u > v) == (a > b))
            self.solver.add(z3.Implies(z3.And(u > 0, v > 0), ordered))
        return self.solver.check()

    def model(self) -> Point:
        point = {}
        for name, unknown in self.unknowns.items():
            value = self.solver.model().eval(unknown, model_completion=True)
            value = value.approx(30) if z3.is_algebraic_value(value) else value
            point[name] = exact(value.as_fraction())
        return point

    def formula(self, statement: Statement) -> Any:
        if statement in (sp.true, sp.false):
            return z3.BoolVal(bool(statement), self.context)
        if statement.is_Relational:
            return _COMPARISONS[statement.rel_op](*map(self.term, statement.args))
        connectives = {sp.And: z3.And, sp.Or: z3.Or, sp.Not: z3.Not, sp.Implies: z3.Implies}
        if statement.func not in connectives:
            raise InputError(f"{statement} is not a comparison or a combination of comparisons.")
        return connectives[statement.func](*map(self.formula, statement.args))

    def term(self, term: Term) -> Any:
        if term.is_Rational:
            return z3.RatVal(term.p, term.q, self.context)
        if term.is_Add or term.is_Mul:
            return reduce(operator.add if term.is_Add else operator.mul, map(self.term, term.args))
        if term.is_Pow and term.exp.is_Integer:
            return self._power(self.term(term.base), int(term.exp))
        if isinstance(term, sp.Max | sp.Abs):
            parts = term.args if isinstance(term, sp.Max) else (term.args[0], -term.args[0])
            return reduce(lambda a, b: z3.If(a > b, a, b), map(self.term, parts))
        if isinstance(term, sp.exp):
            exponent = sp.expand(term.args[0])
            value = math.prod(map(self._exp, sp.Add.make_args(exponent)))
            self.exps[exponent] = self.term(exponent), value
            return value
        return self._unknown(term)

    def _exp(self, exponent: Term) -> Any:
        multiple, rest = exponent.as_coeff_Mul()
        if not multiple.is_Integer or abs(multiple) > 20:
            multiple, rest = sp.S.One, exponent
        return self._power(self._unknown(sp.exp(rest, evaluate=False)), int(multiple))

    def _power(self, base: Any, exponent: int) -> Any:
        power = math.prod([base] * abs(exponent), start=self.term(sp.S.One))
        return power if exponent >= 0 else 1 / power

    def _unknown(self, term: Term) -> Any:
        if term in self.unknowns:
            return self.unknowns[term]
        if term.is_infinite:
            raise InputError(f"{term} is not a real number.")
        unknown = self.unknowns[term] = z3.FreshReal("v", self.context)
        if isinstance(term, sp.exp):
            self.exps[term.args[0]] = self.term(term.args[0]), unknown
        elif isinstance(term, sp.log):
            self.logs.append((self.term(term.args[0]), unknown))
        known = [
            (term.is_positive or isinstance(term, sp.exp), unknown > 0),
            (term.is_nonnegative, unknown >= 0),
            (term.is_negative, unknown < 0),
            (term.is_nonpositive, unknown <= 0),
        ]
        self.facts += [fact for holds, fact in known if holds]
        return unknown
