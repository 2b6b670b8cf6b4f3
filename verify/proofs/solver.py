"""The translation of comparisons into z3.

The solver sees polynomials. Any other term becomes an unknown, of which it is told only that exp
is positive and increasing, that log is increasing, and that exp(a + b) = exp(a)·exp(b). So "no
model" is a proof, while a model is only a proposal, to be checked on the true functions.
"""

import itertools
import math
import operator
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import reduce
from typing import Any

import sympy as sp
import z3

from verify.interrupts import POLL_SECONDS, heeded
from verify.proofs import budget
from verify.proofs.terms import Point, Statement, Term, exact

MONOTONE = "exp and log are increasing, and exp is positive"

SIDE_QUESTION = budget.BUDGET // 20
"""The work for a query that is one of many, or that only looks for a witness."""

_SETUP = 50_000
_PAIR = 5000
_PATIENCE_MS = 10_000
"""z3 leaves some work on algebraic numbers uncounted. Only the clock can stop that."""

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def implied(conclusion: Statement, given: Sequence[Statement]) -> bool:
    """Whether z3 proves the implication. False says nothing, and no witness is sought."""
    return Query(given, conclusion).impossible


class Query:
    """Can ``given`` hold while the conclusion fails? z3 is asked at once, in a fresh context."""

    @heeded()
    def __init__(
        self,
        given: Sequence[Statement],
        conclusion: Statement = sp.false,
        work: int = SIDE_QUESTION,
    ) -> None:
        budget.spend(_SETUP)
        self.context = z3.Context()
        self.solver = z3.Then("simplify", "purify-arith", "qfnra-nlsat", ctx=self.context).solver()
        self.solver.set(rlimit=work, timeout=_PATIENCE_MS, ctrl_c=False)
        self.unknowns: dict[Term, Any] = {}
        self.facts: list[Any] = []
        self.exps: dict[Term, tuple[Any, Any]] = {}
        self.logs: list[tuple[Any, Any]] = []
        self.solver.add(*map(self.formula, given), z3.Not(self.formula(conclusion)), *self.facts)
        budget.spend(_PAIR * (len(self.exps) ** 2 + len(self.logs) ** 2) // 2)
        zero, one = self.term(sp.S.Zero), self.term(sp.S.One)
        for (u, a), (v, b) in itertools.combinations([(zero, one), *self.exps.values()], 2):
            self.solver.add((u < v) == (a < b), (u > v) == (a > b))
        for (u, a), (v, b) in itertools.combinations([(one, zero), *self.logs], 2):
            ordered = z3.And((u < v) == (a < b), (u > v) == (a > b))
            self.solver.add(z3.Implies(z3.And(u > 0, v > 0), ordered))
        answer = self._check()
        self.impossible, self.possible = bool(answer == z3.unsat), bool(answer == z3.sat)
        used = min(work, self.solver.statistics().get_key_value("rlimit count"))
        timed_out = answer == z3.unknown and used < work
        budget.spend(budget.BUDGET if timed_out else used)

    def _check(self) -> Any:
        """Ask z3 in another thread, so that this one can hear Ctrl-C and call it off."""
        with ThreadPoolExecutor(1) as executor:
            future = executor.submit(self.solver.check)
            try:
                return future.result()
            finally:
                while not future.done():  # z3 forgets an interrupt that comes before it starts.
                    self.context.interrupt()
                    wait([future], timeout=POLL_SECONDS)

    @property
    def is_polynomial(self) -> bool:
        """Whether the solver saw the statements as they are, so that a model is a real one."""
        return all(term.is_Symbol for term in self.unknowns)

    def proposals(self) -> list[Point]:
        """The model, if there is one, rounded to rationals."""
        if not self.possible:
            return []
        point = {}
        for name, unknown in self.unknowns.items():
            value = self.solver.model().eval(unknown, model_completion=True)
            value = value.approx(30) if z3.is_algebraic_value(value) else value
            point[name] = exact(value.as_fraction())
        return [point]

    def formula(self, statement: Statement) -> Any:
        if statement in (sp.true, sp.false):
            return z3.BoolVal(bool(statement), self.context)
        if statement.is_Relational:
            return _COMPARISONS[statement.rel_op](*map(self.term, statement.args))
        connectives = {sp.And: z3.And, sp.Or: z3.Or, sp.Not: z3.Not, sp.Implies: z3.Implies}
        return connectives[statement.func](*map(self.formula, statement.args))

    def term(self, term: Term) -> Any:
        budget.spend(budget.SYMPY_OPERATION)
        if term.is_Rational:
            return z3.RatVal(term.p, term.q, self.context)
        if term.is_Add or term.is_Mul:
            return reduce(operator.add if term.is_Add else operator.mul, map(self.term, term.args))
        if term.is_Pow and term.exp.is_Integer:
            return self._power(self.term(term.base), int(term.exp))
        if isinstance(term, sp.Max | sp.Abs):
            parts = term.args if isinstance(term, sp.Max) else (term.args[0], -term.args[0])
            return reduce(lambda a, b: z3.If(a > b, a, b), map(self.term, parts))
        if isinstance(term, sp.Min):
            return reduce(lambda a, b: z3.If(a < b, a, b), map(self.term, term.args))
        if isinstance(term, sp.exp):
            exponent = budget.expand(term.args[0])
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
        budget.spend(budget.SYMPY_OPERATION * abs(exponent))
        power = math.prod([base] * abs(exponent), start=self.term(sp.S.One))
        return power if exponent >= 0 else 1 / power

    def _unknown(self, term: Term) -> Any:
        if term in self.unknowns:
            return self.unknowns[term]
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
            (term.is_Symbol and term.is_nonzero, unknown != 0),
        ]
        self.facts += [fact for holds, fact in known if holds]
        return unknown
