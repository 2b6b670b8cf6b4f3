"""``verify check``: do the claims hold?"""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from verify.claims import Claim
from verify.geometry import NotSeparable
from verify.model import Problem
from verify.numbers import rational_text
from verify.records.results import Results
from verify.runner import discovery
from verify.runner.checking import SEARCH_EXAMPLES, Progress, Run, results_of


def check(
    claims: Sequence[str | Path | Claim] | str | Path | Claim = (),
    problem: Problem | None = None,
    *,
    examples: int = SEARCH_EXAMPLES,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """Check claims, named by id or by file; by default, all the built-in ones.

    Each runs on its named examples and on ``examples`` generated problems, or else on ``problem``
    alone. Controls always run on their own examples.
    """
    targets = [claims] if isinstance(claims, str | Path | Claim) else claims
    chosen, glossary = discovery.select(targets)
    if problem is not None and not targets:
        chosen = [claim for claim in chosen if not claim.on_request]
    run = Run(problem, examples, seed)
    results = results_of(run.check(chosen, jobs, progress), glossary, seed)
    if problem is None:
        return results
    solution = run.case(problem).solution
    if isinstance(solution, NotSeparable):
        results = replace(results, gordan=list(map(rational_text, solution.gordan)))
    return replace(results, data=str(problem))
