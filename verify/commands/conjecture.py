"""``verify conjecture``: is my statement true?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec

from verify.answers import Answer, folded
from verify.claims import Case, Claim, Evidence
from verify.errors import InputError, InternalFault
from verify.model import Problem
from verify.problems import record_of
from verify.quantities import Quantity, parse_statement
from verify.records.coverage import Settings
from verify.records.results import Formal
from verify.records.text import markdown_text
from verify.records.verdicts import Basis, Verdict, in_words
from verify.runner import batches, conjectures, gate, trials
from verify.runner.checking import Progress
from verify.runner.restriction import Restriction
from verify.runner.saving import save_counterexample
from verify.runner.shrinking import Shrinker, small_datasets

DEFAULT_EXAMPLES = 60
SHRINK_SECONDS = 12


@dataclass(frozen=True)
class Conjecture(Answer):
    """The answer to a statement: where it was tried, and what broke it, if anything did."""

    statement: str
    """The statement with its quantifiers."""
    verdict: Verdict
    summary: str
    counts: dict[str, int] = field(default_factory=dict)
    """The problems that ran, by verdict."""
    counterexample: Problem | None = None
    nearby: dict[str, int] = field(default_factory=dict)
    """Small random perturbations of the counterexample's data, by verdict."""
    saved: Path | None = None
    basis: Basis | None = None
    undecided: tuple[Problem, ...] = ()
    """The problems of a search on which the statement was not decided, or has no value."""
    searched: bool = True
    """False if the statement was about one given problem."""
    formal: Formal | None = None
    """The theorems from which a proved statement follows."""

    @property
    def exit_status(self) -> int:
        return self.verdict.exit_status

    @property
    def cases(self) -> int:
        """How many applicable problems ran."""
        return sum(self.counts.values()) - self.counts.get(Verdict.INAPPLICABLE, 0)

    @property
    def survives_perturbation(self) -> bool | None:
        """Whether some nearby dataset also breaks the statement; None if none was decided."""
        verdicts = list(map(Verdict, self.nearby))
        if any(verdict.fails for verdict in verdicts):
            return True
        return False if any(verdict.holds for verdict in verdicts) else None

    def _json(self) -> dict[str, Any]:
        found = self.counterexample
        return {
            "statement": self.statement,
            "verdict": self.verdict,
            "basis": self.basis,
            "formal": msgspec.to_builtins(self.formal),
            "summary": self.summary,
            "cases": self.cases,
            "counts": self.counts,
            "counterexample": found and msgspec.to_builtins(record_of(found)),
            "undecided": [msgspec.to_builtins(record_of(p)) for p in self.undecided],
            "survives_perturbation": self.survives_perturbation,
            "nearby": self.nearby,
            "saved": self.saved and str(self.saved),
        }

    def __str__(self) -> str:
        lines = [self.statement, folded(f"{in_words(self.verdict, self.basis)}: {self.summary}")]
        lines += [f"undecided: {record_of(problem)}" for problem in self.undecided]
        if self.counterexample is not None:
            lines.append(f"counterexample: {record_of(self.counterexample)}")
            lines += [self._repair()] * self.searched
        return "\n".join(lines + ([f"saved to {self.saved}"] if self.saved else []))

    def _repr_markdown_(self) -> str:
        statement, *rest = map(markdown_text, str(self).splitlines())
        return "\n\n".join([f"**{statement}**", *rest])

    def _repair(self) -> str:
        if self.survives_perturbation is None:
            return "No small perturbation of the data could be decided."
        broke, held = (
            sum(count for name, count in self.nearby.items() if getattr(Verdict(name), side))
            for side in ("fails", "holds")
        )
        tally = f"{broke} of {broke + held} small random perturbations of the data also break it"
        if broke:
            return f'{tally}, so "for almost every dataset" is unlikely to repair it.'
        return f'{tally}, so "for almost every dataset" may repair it: try --where generic.'


def conjecture(
    statement: str,
    problem: Problem | None = None,
    *,
    where: str = "all",
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress | None = None,
    quantities: Iterable[Quantity] = (),
    keep_to: Mapping[str, Any] | None = None,
) -> Conjecture:
    """Decide a statement on one problem, or search ``examples`` problems for a counterexample.

    With no problem, a statement that follows from the Coq theorems is ``proved`` with no search.
    A search that finds none answers ``supported`` at most, and ``inconclusive`` if a small named
    dataset is undecided. A counterexample is saved under ``out``, if that is given. The
    statement may name your own ``quantities``. A search gives every problem the arguments of
    ``Problem`` that are in ``keep_to``, such as ``{"optimizer": "ngd", "loss": "exp"}``.
    """
    own = tuple(quantities)
    text = parse_statement(" ".join(statement.split()), own)
    claim, strict = (conjectures.claim_of(text, where, rigorous=r) for r in (False, True))
    if problem is None:
        from verify.runner import corollaries  # It loads sympy.

        kept = Restriction(keep_to or {})
        if reason := kept.obstacle():
            answer = Conjecture("", Verdict.INAPPLICABLE, reason)
        elif formal := corollaries.checked(corollaries.derivation(text, where, kept), progress):
            answer = _proved(claim, formal, kept)
        else:
            answer = _search(claim, strict, Settings(seed, where), examples, progress, kept)
        scope = f"For {conjectures.separable_data(where, text.left - text.right)}, {kept}"
    elif keep_to:
        raise InputError("keep_to is for a search. Give a problem its own settings.")
    else:
        (text.left - text.right).require_shape(problem.data.size, problem.data.dimension)
        found = _decide(strict, problem)
        broken = problem if found.verdict.fails else None
        counts = {str(found.verdict): 1}
        answer = Conjecture("", found.verdict, found.summary, counts, broken, basis=found.basis)
        scope = f"On {problem}"
    defined = "".join(f", where {quantity.name} = {quantity.formula}" for quantity in own)
    answer = replace(answer, statement=f"{scope}, as t → ∞: {text}{defined}", searched=not problem)
    if (broken := answer.counterexample) is None:
        return answer
    anywhere = conjectures.claim_of(text)
    nearby = Counter(str(_decide(anywhere, p).verdict) for p in conjectures.perturbed(broken, seed))
    saved = None
    if out is not None:
        saved = save_counterexample(
            Path(out), str(text), broken, answer.verdict, answer.summary, (), own
        )
    return replace(answer, nearby=dict(nearby), saved=saved)


def _decide(claim: Claim, problem: Problem) -> Evidence:
    trial = trials.run_trial(claim, Case(problem), "data")
    if trial.crash is not None:
        error = InputError if trial.crash.status == 2 else InternalFault
        raise error(f"on {problem}: {trial.crash.message}")
    return trial.evidence


def _candidates(
    settings: Settings, batch_count: int
) -> Iterator[tuple[Problem, batches.Drawn | None]]:
    """Small problems first, since a counterexample among them needs no shrinking."""
    for data in small_datasets():
        yield Problem(data), None
    for data in small_datasets()[:5]:
        start = [Fraction(1)] * data.dimension
        yield Problem(data, "exp", init=start), None
    source = batches.Source(formulas=False)  # The statement is made of the built-in losses.
    for number in range(batch_count):
        yield from ((d.problem, d) for d in batches.batch([source], settings, number))


def _proved(claim: Claim, formal: Formal, kept: Restriction) -> Conjecture:
    """The answer for a corollary, which the small named problems guard."""
    posed = dict.fromkeys(kept.posed(problem) for problem, _ in _candidates(Settings(0, "all"), 0))
    covered = (problem for problem in posed if problem and problem.step_inside_bound)
    guard = {p: _decide(claim, p) for p in covered if trials.obstacle(claim, Case(p)) is None}
    _, basis, summary = gate.of_corollary(formal, guard)
    counts = dict(Counter(str(found.verdict) for found in guard.values()))
    return Conjecture("", Verdict.PROVED, summary, counts, basis=basis, formal=formal)


def _search(
    claim: Claim,
    strict: Claim,
    settings: Settings,
    examples: int,
    progress: Progress | None,
    kept: Restriction,
) -> Conjecture:
    """Search with ``claim``, and give a counterexample to ``strict``, which tries a certificate."""
    named: dict[Problem, Evidence] = {}
    generated: dict[Problem, Evidence] = {}

    def answer(ruling: gate.Ruling | Evidence, broken: Problem | None = None) -> Conjecture:
        seen = named | generated
        counts = dict(Counter(str(found.verdict) for found in seen.values()))
        left = tuple(p for p, x in seen.items() if not (x.verdict.holds or x.verdict.fails))
        verdict = ruling.verdict or Verdict.INCONCLUSIVE
        return Conjecture(
            "", verdict, ruling.summary, counts, broken, basis=ruling.basis, undecided=left
        )

    def fails(problem: Problem) -> bool:
        return (
            problem not in named and kept.admits(problem) and _decide(claim, problem).verdict.fails
        )

    for candidate, drawn in _candidates(settings, batch_count=5 + examples // 10):
        if (problem := kept.posed(candidate)) is None:
            continue
        if problem in named | generated or trials.obstacle(claim, Case(problem)) is not None:
            continue
        found = (named if drawn is None else generated)[problem] = _decide(claim, problem)
        if progress is not None:
            progress(len(named) + len(generated), examples, "problems")
        if found.verdict.fails:
            shrinker = Shrinker(problem, fails, SHRINK_SECONDS)
            batches.shrink(None if kept else drawn, settings, shrinker, edit=True)
            return answer(_decide(strict, shrinker.best), shrinker.best)
        if len(named) + len(generated) >= examples:
            break
    return answer(gate.of_search(named.values(), generated.values()))
