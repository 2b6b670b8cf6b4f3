"""``verify fuzz``: can any dataset break these claims?"""

import shlex
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from verify.claims import Claim
from verify.commands.report import write_pages
from verify.errors import InputError
from verify.papers import PAPER
from verify.records import storage
from verify.records.coverage import Settings
from verify.records.results import SCHEMA, Results
from verify.report.folder import RESULTS, keep_results, writing
from verify.runner import campaign, discovery
from verify.runner.checking import Progress, results_of, target_of, targets_for
from verify.runner.fingerprint import fingerprint
from verify.runner.pool import Pool
from verify.runner.saving import latest_of

DEFAULT_EXAMPLES = 200
_TIMEOUT, _SHRINK_SECONDS = 120, 30
_AFRESH = (
    "A claim, a file that it reads or the workbench has changed since the stored campaign ran, so "
    "it began afresh. The earlier results are in {}."
)


def fuzz(
    claims: discovery.Targets = (),
    *,
    examples: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    jobs: int = 1,
    drop: Iterable[str] = (),
    out: str | Path = "reports",
    where: str = "all",
    max_rows: int | None = None,
    timeout: float = _TIMEOUT,
    shrink_seconds: float = _SHRINK_SECONDS,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    collection: str = PAPER.id,
    pages: bool = False,
) -> Results:
    """Search generated problems for a counterexample, until either budget is spent.

    With no claims named, it tries those of ``collection``: ``paper``, ``later`` or ``all``.
    ``out`` receives ``results.json`` every few seconds, and each counterexample as it is found.
    Results that were there are kept under another name. With ``pages``, the report follows.
    With ``resume``, the campaign stored there goes on, and ``examples`` counts its problems too.
    If other code made it, it is kept under another name, and the campaign begins afresh.
    A problem that takes more than ``timeout`` seconds is counted as inconclusive.
    """
    chosen, glossary = discovery.select(claims, collection=collection)
    settings = Settings(seed, where, max_rows, sorted({drop} if isinstance(drop, str) else {*drop}))
    campaign.validate(chosen, settings.dropped)
    if not all(value is None or value > 0 for value in (examples, minutes, timeout)):
        raise InputError("the number of examples, the minutes and the timeout must be positive.")
    if examples is None and minutes is None:
        examples = DEFAULT_EXAMPLES
    budget = campaign.Budget(examples, minutes and 60 * minutes, timeout, shrink_seconds)
    search = campaign.Campaign(chosen, settings, budget, Path(out))
    stored = Path(out) / RESULTS

    code, notice = fingerprint(chosen), ""

    limits = ["--timeout", f"{timeout:g}"] * (timeout != _TIMEOUT)
    limits += ["--shrink-seconds", f"{shrink_seconds:g}"] * (shrink_seconds != _SHRINK_SECONDS)

    def command(claim: Claim, problems: int) -> str:
        # The problems of several strategies are shuffled, so one claim alone would meet others.
        if len({c.search is True or c.id for c in chosen if c.search is not False}) > 1:
            whole = ["--collection", collection] * (collection != PAPER.id)
            names = [*dict.fromkeys(map(target_of, chosen))] if claims else whole
            return shlex.join(["verify", "fuzz", *names, *_options(settings, problems), *limits])
        assumed = {assumption.name for assumption in claim.assumes}
        own = replace(settings, dropped=[name for name in settings.dropped if name in assumed])
        names = targets_for(claim, chosen)
        return shlex.join(["verify", "fuzz", *names, *_options(own, problems), *limits])

    def results() -> Results:
        # Workers load a claim file as it stands, so an edit would mix two claims' findings.
        if fingerprint(chosen) != code:
            raise InputError(
                "a claim, a file that it reads or the workbench was edited while the campaign ran, "
                f"so it has stopped. {stored} holds what it had found before."
            )
        coverage = search.coverage()
        coverage = replace(coverage, notice=f"{notice} {coverage.notice}".strip())
        lemmas = search.lemmas()
        found = [
            lemmas.result(ledger, command(ledger.claim, coverage.problems))
            for ledger in search.ledgers.values()
        ]
        found = [replace(search.qualified(c), saved=latest_of(c.id, coverage.saved)) for c in found]
        return replace(results_of(found, glossary, seed), coverage=coverage, fingerprint=code)

    with writing(Path(out), pages):
        earlier = _resumable(stored, settings, [c.id for c in chosen]) if resume else None
        with Pool(jobs, scheduler) as pool:
            if earlier is not None and earlier.fingerprint == code:
                search.restore(earlier.claims, earlier.coverage)
            else:
                # Proofs and controls need no search, and run once.
                once = search.once.check(chosen, None if scheduler else pool, progress)
                search.restore(once, None)
                if (kept := keep_results(Path(out))) and resume:
                    notice = _AFRESH.format(kept.name)
            search.run(pool, lambda: storage.save(results(), stored), progress)
            final = results()
            storage.save(final, stored)
        if pages:
            write_pages(final, Path(out))
    return final


def _resumable(path: Path, settings: Settings, ids: list[str]) -> Results:
    earlier = storage.load(path, Results, SCHEMA, "a results file")
    if earlier.coverage is None:
        raise InputError(f"{path} holds no campaign to resume. Leave out --resume.")
    if earlier.coverage.settings != settings or [c.id for c in earlier.claims] != ids:
        names = " ".join(claim.id for claim in earlier.claims)
        options = shlex.join(_options(earlier.coverage.settings, None))
        raise InputError(f"{path} holds another campaign: of {names}, with {options}.")
    return earlier


def _options(settings: Settings, examples: int | None) -> list[str]:
    words = ["--seed", str(settings.seed)]
    words += ["--examples", str(examples)] if examples else []
    words += ["--where", settings.where] if settings.where != "all" else []
    words += ["--max-rows", str(settings.max_rows)] if settings.max_rows else []
    return words + [word for name in settings.dropped for word in ("--drop", name)]
