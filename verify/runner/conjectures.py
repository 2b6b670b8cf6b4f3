"""A statement in the statement language, as a claim that the runner can search and shrink."""

import random
from collections.abc import Iterator
from dataclasses import replace

from verify.claims import Assumption, Case, Claim, Evidence, holds, separable
from verify.claims.assumptions import exponential_tail, small_step, smooth_decreasing_loss
from verify.errors import InputError
from verify.language.expression import UNIT, Expression, Statement
from verify.model import Problem

PERTURBATIONS = 8

_KINDS = {"all": "", "generic": " in general position", "degenerate": " not in general position"}


def _generic(case: Case) -> bool:
    return case.geometry.depth == 1 and case.geometry.dual_unique


WHERE = {
    "all": separable,
    "generic": Assumption(
        "generic", "The depth is 1 and the support vectors are independent.", _generic
    ),
    "degenerate": Assumption(
        "degenerate",
        "The depth is above 1 or the support vectors are dependent.",
        lambda case: not _generic(case),
    ),
}


def _is_small_step(case: Case) -> bool:
    """The paper's bound says nothing of a schedule or a divisor, so there the run decides."""
    law = case.problem.rule.law
    return bool(case.problem.gain or (law and law.divisor)) or small_step.holds(case)


_SMALL_STEP = replace(small_step, holds=_is_small_step)


def separable_data(where: str, about: Expression = UNIT) -> str:
    """In words, the datasets of this kind that have the rows and coordinates of an expression."""
    if where not in WHERE:
        raise InputError(f'"{where}" is not a kind of data. Use all, generic or degenerate.')
    sizes = {"rows": about.rows_needed, "coordinates": about.dimension_needed}
    least = " and ".join(f"{count} {name}" for name, count in sizes.items() if count > 1)
    return f"every separable dataset{_KINDS[where]}" + f" with at least {least}" * bool(least)


def claim_of(statement: Statement, where: str = "all", *, rigorous: bool = False) -> Claim:
    """The claim that the statement holds under the paper's hypotheses on data, loss and step."""
    separable_data(where)
    assumes = [separable, smooth_decreasing_loss, exponential_tail, _SMALL_STEP, WHERE[where]]
    needed = statement.dimension_needed
    wide = Assumption(
        "dimension", f"There is a w[{needed - 1}].", lambda c: c.data.dimension >= needed
    )
    claim = Claim("conjecture", str(statement), assumes=[*assumes, wide])

    @claim.check
    def the_statement_holds(case: Case) -> Evidence:
        # Here the statement is the whole, so one with no value is simply inapplicable.
        return replace(holds(case, statement, rigorous), left_open=False)

    return claim


def perturbed(problem: Problem, seed: int) -> Iterator[Problem]:
    """Nearby problems: every entry moves at random, by 1e-3 to 1e-6 of the largest entry."""
    generator, largest = random.Random(seed), problem.data.largest_entry
    bounded = problem.step_inside_bound and not (problem.law and problem.law.divisor)
    for k in range(PERTURBATIONS):
        unit = largest / 10 ** (6 + k % 4)
        rows = [
            tuple(x + unit * generator.choice((-1, 1)) * generator.randint(1, 999) for x in row)
            for row in problem.data.rows
        ]
        nearby = problem.replace(data=problem.data.with_rows(rows))
        yield nearby.replace(step=None) if bounded and not nearby.step_inside_bound else nearby
