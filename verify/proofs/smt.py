"""Implications between real inequalities, proved by z3 and refuted on the true functions."""

from collections.abc import Iterable, Sequence

import sympy as sp

from verify.claims import Evidence, inconclusive
from verify.errors import InputError
from verify.proofs.budget import BUDGET
from verify.proofs.questions import Question, attempt, several, tool
from verify.proofs.solver import MONOTONE, Query, implied
from verify.proofs.terms import Point, Statement, Term, defined_where, truth_at, where, written


@tool
def follows(
    conclusion: Statement,
    statement: str,
    *,
    given: Sequence[Statement] = (),
    hints: Iterable[Point] = (),
    budget: int = BUDGET // 2,
) -> Evidence:
    """Decide whether ``given`` implies the conclusion at all real values where both are defined.

    ``hints`` are points to try: one that meets the hypotheses, or a likely counterexample.
    ``budget`` is z3's share of the work.

    >>> a, b = sp.symbols("a b", real=True)
    >>> print(follows(2 * a * b <= a**2 + b**2, "the means are in order"))
    proved: the means are in order
    """
    if not 0 < budget <= BUDGET:
        raise InputError(f"z3's budget must be positive and at most {BUDGET}.")
    given = [hypothesis for hypothesis in several(given, "given") if hypothesis is not sp.true]
    while isinstance(conclusion, sp.Implies):
        hypothesis, conclusion = conclusion.args
        given.append(hypothesis)
    if conclusion is sp.true:
        # Only sympy has seen the terms, so only the hypotheses need a witness.
        question = Question(statement, [sp.Integer(0)], given=given, hints=hints)
        return question.proved(", as sympy found in building it, wherever its terms are defined")
    question = Question(statement, conclusions=[conclusion], given=given, hints=hints)
    if truth_at(conclusion, {}):
        return question.proved()
    query = attempt(lambda: Query(question.given, conclusion, budget))
    if query and query.impossible:
        return question.proved(question.proviso(), [MONOTONE] if query.exps or query.logs else [])
    point = question.counterexample(conclusion, query.proposals() if query else [])
    if point is not None:
        return question.refuted(f", as seen{where(point)}" if point else "")
    modelled = query and query.possible
    reason = "knows too little about the functions" if modelled else "ran out of budget"
    return inconclusive(f"z3 {reason} to decide whether {statement}")


@tool
def smooth(functions: Sequence[Term], statement: str) -> Evidence:
    """Show that terms are defined and real-analytic at all the values that their symbols allow."""
    question = Question(statement, several(functions, "the terms"))
    for function in question.terms:
        for condition in defined_where(function, smooth=True):
            if not implied(condition, []):
                return inconclusive(
                    f"z3 cannot show {written(condition)}, and so not that {statement}"
                )
    return question.proved(trusts=[MONOTONE])
