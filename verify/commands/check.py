"""``verify check``: do the claims hold?"""

import dataclasses
import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace

from verify.claims import Case, Claim
from verify.commands.report import write_pages
from verify.errors import InputError
from verify.files import require_writable
from verify.geometry import NotSeparable
from verify.model import Problem
from verify.numbers import rational_text
from verify.optimisers.rule import NO_FILE
from verify.papers import PAPER
from verify.problems import as_problem, options_of, problem_of
from verify.profile.profiler import profile
from verify.records.datasets import DatasetRecord
from verify.records.results import ClaimResult, Results
from verify.report.folder import writing
from verify.runner import discovery
from verify.runner.checking import SEARCH_EXAMPLES, Progress, Run, results_of
from verify.runner.pool import Pool
from verify.runner.saving import save_counterexample


def check(
    claims: discovery.Targets = (),
    problem: Problem | None = None,
    *,
    examples: int = SEARCH_EXAMPLES,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress | None = None,
    profiles: bool = True,
    out: str | Path | None = None,
    options: Sequence[str] = (),
    collection: str = PAPER.id,
    pages: bool = False,
) -> Results:
    """Check claims, named by id or by file; by default, those of ``collection``.

    The collection is ``paper``, ``later`` or ``all``. Each claim runs on its named examples and on
    ``examples`` generated problems, or else on ``problem`` alone. Controls always run on their own
    examples. With ``profiles``, the results also describe ``problem``, or the main built-in
    datasets if all the paper's claims run. Counterexamples are saved under ``out``, and with
    ``pages`` so is the report. ``options`` are the command-line words that stated ``problem``, if
    any did. After Ctrl-C, that report is of the claims that had finished.
    """
    chosen, glossary = discovery.select(claims, collection=collection)
    if problem is not None and not claims:
        chosen = [claim for claim in chosen if not claim.on_request]
    if problem is not None and not problem.data.has_coordinates:
        # A claim is about all rows, and may try other starts and rules on the ones chosen.
        problem = problem.replace(data=dataclasses.replace(problem.data, has_coordinates=True))
    folder = None if out is None else Path(out)
    if pages and folder is None:
        raise InputError("pages need a folder. Give out.")
    described: list[tuple[Problem, Sequence[str]]] = []
    if profiles and problem is not None:
        described = [(problem, options)]
    elif profiles and not claims:
        names = [name for one in discovery.collections(collection) for name in one.datasets]
        described = [(as_problem(name), [name]) for name in names]

    run = Run(problem, examples, seed)
    if problem is not None and problem.data.is_large:
        jobs = 1  # The claims and the page then share one copy of the data, its SVM and its run.
    datasets: list[DatasetRecord] = []

    def gathered(found: list[ClaimResult]) -> Results:
        if folder is not None:
            by_id = {claim.id: claim for claim in chosen}
            found = [_saved(by_id[result.id], result, folder, problem) for result in found]
        results = replace(results_of(found, glossary, seed), datasets=datasets)
        return results if problem is None else _on_data(results, run.case(problem), options)

    if folder and not pages:
        require_writable(folder)  # Counterexamples replace nothing, so runs may share it.
    with writing(folder) if folder and pages else nullcontext():
        try:
            with Pool(jobs) as pool:
                # Given more than one process, the profiles are worked out while the claims run.
                shared = jobs > 1 and all(subject.rule.built_in for subject, _ in described)
                started = [pool.submit(_profile, *pair) for pair in described if shared]
                found = run.check(chosen, pool, progress)
                for done, (subject, words) in enumerate(described):
                    if progress is not None:
                        progress(done, len(described), "dataset pages")
                    page = started[done].result() if started else profile(run.case(subject), words)
                    datasets.append(page)
            results = gathered(found)
        except KeyboardInterrupt as interrupt:
            if folder and pages and (found := run.finished(chosen)):
                finished = {result.id for result in found}
                left = [claim.id for claim in chosen if claim.id not in finished]
                write_pages(replace(gathered(found), unfinished=left), folder)
                share = f"{len(found)} of {len(chosen)} claims had finished"
                interrupt.add_note(f"{share}. Their report: {folder / 'index.html'}")
            elif pages:
                interrupt.add_note("No claim had finished, so nothing was written.")
            raise
        if folder and pages:
            write_pages(results, folder)
    return results


def _on_data(results: Results, case: Case, options: Sequence[str]) -> Results:
    if isinstance(case.solution, NotSeparable):
        results = replace(results, gordan=list(map(rational_text, case.solution.gordan)))
    on_data = _as_data_option(options or options_of(case.problem))
    rerun = [
        replace(c, command=f"{c.command} {on_data}" if on_data and c.command else "")
        for c in results.claims
    ]
    return replace(results, claims=rerun, data=str(case.problem))


def built_in_profiles() -> list[DatasetRecord]:
    """The dataset pages of a report on all the claims."""
    return [_profile(as_problem(name), [name]) for name in PAPER.datasets]


def _profile(problem: Problem, options: Sequence[str]) -> DatasetRecord:
    return profile(Case(problem), options)


def _as_data_option(words: Sequence[str]) -> str:
    """Where other commands take DATA as an argument, this one takes ``--data``."""
    return shlex.join(["--data", *words] if words and not words[0].startswith("--") else words)


def _saved(claim: Claim, result: ClaimResult, out: Path, problem: Problem | None) -> ClaimResult:
    """Save the result's counterexample, if it has one, and have the result name the file."""
    found, verdict = result.counterexample, result.verdict
    if not (found and NO_FILE not in found.rule and verdict and verdict.fails):
        return result
    path = save_counterexample(out, claim, problem or problem_of(found), verdict, result.summary)
    return replace(result, saved=path.relative_to(out).as_posix())
