"""``verify conjecture``: is my statement true?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from verify.answers import Answer, folded
from verify.claims import Evidence
from verify.claims.case import Case, is_costly
from verify.errors import InputError
from verify.language.expression import Statement
from verify.model import Horizon, Problem
from verify.problems import record_of
from verify.quantities import Quantity, parse_condition, parse_statement
from verify.records.checks import Formal
from verify.records.coverage import Settings
from verify.records.text import markdown_text
from verify.records.verdicts import Basis, Verdict, in_words
from verify.runner import conjectures, gate
from verify.runner.checking import Progress
from verify.runner.conjectures import decided
from verify.runner.extent import Closest, Sizes, problem_json
from verify.runner.restriction import Restriction
from verify.runner.saving import save_counterexample
from verify.runner.search import Search

DEFAULT_EXAMPLES = 60
ALWAYS_EXAMPLES = 36
"""A statement about every t costs several times as much on each problem."""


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
    closest: Closest | None = None
    """For an inequality that held, where it came nearest to failing."""
    at: Horizon | None = None
    """A step at which an ``always`` statement fails on the counterexample."""
    sizes: Sizes | None = None
    """Of the problems of a search."""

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
            "counterexample": found and problem_json(found),
            "undecided": [msgspec.to_builtins(record_of(p)) for p in self.undecided],
            "at": self.at and self.at.stored,
            "closest": self.closest and self.closest.to_json(),
            "sizes": self.sizes and self.sizes.to_json(),
            "survives_perturbation": self.survives_perturbation,
            "nearby": self.nearby,
            "saved": self.saved and str(self.saved),
        }

    def __str__(self) -> str:
        lines = [self.statement, folded(f"{in_words(self.verdict, self.basis)}: {self.summary}")]
        if self.sizes is not None and self.counterexample is None:
            lines.append(f"searched: {self.sizes}")
        if self.closest is not None:
            lines.append(f"closest: {self.closest.in_words(self.searched)}")
        lines += [f"undecided: {record_of(problem)}" for problem in self.undecided]
        if self.counterexample is not None:
            # Only data that is too large to print goes unperturbed.
            found, costly = self.counterexample, not (self.searched or self.nearby)
            lines.append(f"counterexample: {found if costly else record_of(found)}")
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
    examples: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress | None = None,
    quantities: Iterable[Quantity] = (),
    keep_to: Mapping[str, Any] | None = None,
    assume: str | Iterable[str] = (),
    start: Horizon | int | str | None = None,
) -> Conjecture:
    """Decide a statement on one problem, or search ``examples`` problems for a counterexample.

    With no problem, a statement that follows from the Coq theorems is ``proved`` with no search.
    A search that finds none answers ``supported`` at most, and ``inconclusive`` if a small named
    dataset is undecided. A counterexample is saved under ``out``, if that is given. The
    statement may name your own ``quantities``. A search gives every problem the arguments of
    ``Problem`` that are in ``keep_to``, such as ``{"optimizer": "ngd", "loss": "exp"}``.
    Only problems count that meet each condition in ``assume``, such as ``"R <= 1"``. ``start`` is
    the first t of an ``always`` statement.
    """
    own = tuple(quantities)
    text = _statement(statement, start, own)
    assumed = [parse_condition(x, own) for x in ([assume] if isinstance(assume, str) else assume)]
    strict, kept = conjectures.claim_of(text, where, assumed, rigorous=True), None
    if problem is None:
        if examples is None:
            examples = DEFAULT_EXAMPLES if text.start is None else ALWAYS_EXAMPLES
        kept = Restriction(keep_to or {}, assumed, text)
        answer = _in_general(text, kept, Settings(seed, where), examples, progress)
        scope = f"For {conjectures.separable_data(where, text.left - text.right)}, {kept}"
    elif keep_to:
        raise InputError("keep_to is for a search. Give a problem its own settings.")
    else:
        for said in (text, *assumed):
            problem.require_meaning(said.left - said.right)
        answer = _on_one(problem, decided(strict, case := Case(problem)))
        scope = f"On {problem}"
    scope += f", assuming {' and '.join(map(str, assumed))}" * bool(assumed)
    times = "as t → ∞" if text.start is None else f"for every t ≥ {Horizon.parse(text.start)}"
    defined = "".join(f", where {quantity.name} = {quantity.formula}" for quantity in own)
    answer = replace(answer, statement=f"{scope}, {times}: {text}{defined}", searched=not problem)
    if (broken := answer.counterexample) is None:
        return answer
    anywhere = conjectures.claim_of(text, "all", assumed)
    costly = problem is not None and is_costly(case)
    around = () if costly else conjectures.perturbed(broken, seed, kept)
    saved, texts = None, list(map(str, assumed))
    if out is not None:
        try:
            saved = save_counterexample(
                Path(out), str(text), broken, answer.verdict, answer.summary, (), own, texts
            )
        except InputError as error:
            raise type(error)(f"{error} The statement fails on {record_of(broken)}") from None
    with _telling(lambda: broken):
        nearby = Counter(str(decided(anywhere, p).verdict) for p in around)
    return replace(answer, nearby=dict(nearby), saved=saved)


@contextmanager
def _telling(found: Callable[[], Problem | None]) -> Iterator[None]:
    """Have Ctrl-C name any counterexample that has been found by then."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if (problem := found()) is not None:
            interrupt.add_note(f"The statement had failed on {record_of(problem)}")
        raise


def _statement(text: str, start: Horizon | int | str | None, own: Iterable[Quantity]) -> Statement:
    parsed = parse_statement(" ".join(text.split()), own)
    if start is None:
        return parsed
    if parsed.start is None:
        raise InputError("--from is for a statement that begins with always. Leave it out.")
    if str(parsed).endswith((f"from {parsed.start}", f"from{parsed.start}")):
        raise InputError(f"the statement already begins at t = {parsed.start}. Leave out --from.")
    return parse_statement(f"{parsed} from {Horizon.parse(start)}", own)


def _on_one(problem: Problem, found: Evidence) -> Conjecture:
    broken, counts = problem if found.verdict.fails else None, {str(found.verdict): 1}
    answer = Conjecture("", found.verdict, found.summary, counts, broken, basis=found.basis)
    return replace(answer, closest=Closest.among({problem: found}), at=found.at)


def _in_general(
    text: Statement, kept: Restriction, settings: Settings, examples: int, progress: Progress | None
) -> Conjecture:
    """The theorems cover only steps inside the bound, so a user's own steps are searched."""
    from verify.runner import corollaries  # It loads sympy.

    if reason := kept.obstacle():
        return Conjecture("", Verdict.INAPPLICABLE, reason)
    search = Search(text, kept, settings, examples)
    cases = corollaries.derivation(text, settings.where, kept)
    covered = corollaries.covers_every_step(kept, cases)
    if covered and (formal := corollaries.checked(cases, progress)) and (met := search.guard()):
        _, basis, summary = gate.of_corollary(formal, met)
        counts = dict(Counter(str(found.verdict) for found in met.values()))
        proved = Conjecture("", Verdict.PROVED, summary, counts, basis=basis, formal=formal)
        return replace(proved, closest=Closest.among(met))
    answer = _searched(search, progress)
    if not covered and answer.verdict.holds and corollaries.checked(cases, progress):
        more = "Where the step is inside the paper's bound, it follows from the Coq theorems."
        return replace(answer, summary=f"{answer.summary} {more}")
    return answer


def _searched(search: Search, progress: Progress | None) -> Conjecture:
    with _telling(lambda: search.counterexample):
        ruling, seen = search.run(progress), search.findings
    verdict = ruling.verdict or Verdict.INCONCLUSIVE
    return Conjecture(
        "",
        verdict,
        ruling.summary,
        dict(Counter(str(found.verdict) for found in seen.values())),
        search.counterexample,
        basis=ruling.basis,
        undecided=tuple(p for p, x in seen.items() if not (x.verdict.holds or x.verdict.fails)),
        closest=None if verdict.fails else Closest.among(seen),
        at=ruling.at if isinstance(ruling, Evidence) else None,
        sizes=Sizes.of(seen, search.gauged),
    )
