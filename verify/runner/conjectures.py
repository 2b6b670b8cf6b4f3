"""A statement in the statement language, as a claim that the runner can search and shrink."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from verify.claims import Assumption, Case, Claim, Evidence, holds, separable
from verify.claims.assumptions import exponential_tail, small_step, smooth_decreasing_loss
from verify.errors import InputError
from verify.language.expression import parse_statement
from verify.model import Dataset, Problem

PERTURBATIONS = 8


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


def claim_of(statement: str, where: str = "all", *, rigorous: bool = False) -> Claim:
    """The claim that the statement holds under the paper's hypotheses on data, loss and step."""
    if where not in WHERE:
        raise InputError(f'"{where}" is not a kind of data. Use all, generic or degenerate.')
    assumes = [separable, smooth_decreasing_loss, exponential_tail, small_step, WHERE[where]]
    needed = _dimension_needed(statement)
    wide = Assumption(
        "dimension", f"There is a w[{needed - 1}].", lambda c: c.data.dimension >= needed
    )
    claim = Claim("conjecture", statement, assumes=[*assumes, wide])

    @claim.check
    def the_statement_holds(case: Case) -> Evidence:
        # Here the statement is the whole, so one with no value is simply inapplicable.
        return replace(holds(case, statement, rigorous), left_open=False)

    return claim


def _dimension_needed(statement: str) -> int:
    parsed = parse_statement(statement)
    leaves = (*parsed.left.leaves(), *parsed.right.leaves())
    return 1 + max((int(leaf.value) for leaf in leaves if leaf.operator == "w"), default=0)


def require_coordinates(statement: str, problem: Problem) -> None:
    """Raise if the statement speaks of a coordinate that the user's data does not have."""
    needed, size = _dimension_needed(statement), problem.data.dimension
    if needed > size:
        raise InputError(f"there is no w[{needed - 1}]: the coordinates are w[0] to w[{size - 1}].")


def perturbed(problem: Problem, seed: int) -> Iterator[Problem]:
    """Nearby problems: every entry moves at random, by 1e-3 to 1e-6 of the largest entry."""
    generator = random.Random(seed)
    largest = max(abs(x) for row in problem.data.rows for x in row)
    for k in range(PERTURBATIONS):
        unit = largest / 10 ** (6 + k % 4)
        rows = [
            [
                x + unit * Fraction(generator.choice((-1, 1)) * generator.randint(1, 999))
                for x in row
            ]
            for row in problem.data.rows
        ]
        nearby = problem.replace(data=Dataset.from_rows(rows))
        yield nearby if nearby.step_inside_bound else nearby.replace(step=None)
