"""A statement in the statement language, as a claim that the runner can search and shrink."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

from verify.claims import Assumption, Case, Claim, Evidence, holds, separable
from verify.errors import InputError, InternalFault
from verify.language.expression import UNIT, Expression, Relation, Statement
from verify.model import Problem
from verify.runner import trials
from verify.runner.gauges import limit_approach
from verify.runner.hypotheses import assumption_of
from verify.runner.restriction import Restriction

PERTURBATIONS = 8

_KINDS = {"all": "", "generic": " in general position", "degenerate": " not in general position"}


def _generic(case: Case) -> bool:
    return case.geometry.depth == 1 and case.geometry.dual_unique


_GENERIC = Assumption(
    "generic", "The depth is 1 and the support vectors are independent.", _generic
)
_DEGENERATE = Assumption(
    "degenerate",
    "The depth is above 1 or the support vectors are dependent.",
    lambda case: not _generic(case),
)
WHERE = {"all": (), "generic": (separable, _GENERIC), "degenerate": (separable, _DEGENERATE)}


def separable_data(where: str, about: Expression = UNIT) -> str:
    """In words, the datasets of this kind that have the rows and coordinates of an expression."""
    if where not in WHERE:
        raise InputError(f'"{where}" is not a kind of data. Use all, generic or degenerate.')
    sizes = {"rows": about.rows_needed, "coordinates": about.dimension_needed}
    least = " and ".join(f"{count} {name}" for name, count in sizes.items() if count > 1)
    return f"every separable dataset{_KINDS[where]}" + f" with at least {least}" * bool(least)


def claim_of(
    statement: Statement,
    where: str = "all",
    hypotheses: Iterable[Statement] = (),
    *,
    rigorous: bool = False,
) -> Claim:
    """The claim that the statement holds on this kind of data, with no other ``hypotheses``."""
    separable_data(where)
    assumes = [*WHERE[where], *map(assumption_of, hypotheses)]
    claim = Claim("conjecture", str(statement), assumes=assumes)

    @claim.check
    def the_statement_holds(case: Case) -> Evidence:
        # Here the statement is the whole, so one with no value is simply inapplicable.
        found = replace(holds(case, statement, rigorous), left_open=False)
        late = statement.relation is Relation.AT_MOST and statement.start is None
        if late and found.verdict.holds and found.approach is None:
            return replace(found, approach=limit_approach(case, statement.left, statement.right))
        return found

    return claim


def decided(claim: Claim, problem: Problem | Case) -> Evidence:
    """What such a claim finds on one problem. A crash is raised."""
    case = problem if isinstance(problem, Case) else Case(problem)
    trial = trials.run_trial(claim, case, "data")
    if trial.crash is not None:
        error = InputError if trial.crash.status == 2 else InternalFault
        raise error(f"on {case.problem}: {trial.crash.message}")
    found = next(iter(trial.findings.values()), None)
    return found if isinstance(found, Evidence) else trial.evidence


def perturbed(problem: Problem, seed: int, kept: Restriction | None = None) -> Iterator[Problem]:
    """Nearby problems: every entry moves at random, by 1e-3 to 1e-6 of the largest entry.

    Each is then brought back into the scope that is ``kept``, or left out.
    """
    generator, largest = random.Random(seed), problem.data.largest_entry
    for k in range(PERTURBATIONS):
        unit = largest / 10 ** (6 + k % 4)
        rows = [
            tuple(x + unit * generator.choice((-1, 1)) * generator.randint(1, 999) for x in row)
            for row in problem.data.rows
        ]
        nearby = problem.replace(data=problem.data.with_rows(rows))
        if posed := nearby if kept is None else kept.posed(nearby, gentle=True):
            yield posed
