"""The search for a counterexample to a statement: which problems it tries, and in what order."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice

from verify.claims import Evidence
from verify.claims.evidence import inconclusive
from verify.language.expression import Statement
from verify.model import Problem
from verify.records.coverage import Settings
from verify.runner import batches, gate, trials
from verify.runner.checking import Progress
from verify.runner.conjectures import claim_of, decided
from verify.runner.gauges import gauges_for, has_idle_side
from verify.runner.reshaping import case_of
from verify.runner.restriction import Restriction
from verify.runner.shrinking import Shrinker, small_datasets
from verify.runner.steering import STAGES, Climb, structured

SHRINK_SECONDS = 12
_EFFORT = 3
"""The effort of steering, for each example that is asked for. A second gauge gets half."""
_LARGE = ((STAGES[-1], 5), (12, 2), (24, 0))
"""The size and the family of each large problem that every search tries."""
_PATIENCE = 10
"""How many generated problems are tried for a better counterexample than one with an idle side."""
_MOST_MISFITS = 50
"""The search gives up after this many problems in a row that cannot be brought into scope."""


def named_problems() -> list[Problem]:
    """Small problems go first, since a counterexample among them needs no shrinking."""
    small = small_datasets()
    started = (Problem(data, "exp", init=[Fraction(1)] * data.dimension) for data in small[:5])
    return [*map(Problem, small), *started]


def drawn_problems(settings: Settings, batch_count: int) -> Iterator[batches.Drawn]:
    """Generated problems, with the built-in losses."""
    for number in range(batch_count):
        yield from batches.batch([batches.Source(formulas=False)], settings, number)


class Search:
    """Decides a statement on up to ``examples`` problems, and stops at a counterexample."""

    def __init__(
        self, statement: Statement, kept: Restriction, settings: Settings, examples: int
    ) -> None:
        self._statement, self._kept, self._settings = statement, kept, settings
        self._examples, self._claim = examples, claim_of(statement, settings.where)
        self._gauges, self._idle = gauges_for(statement), partial(has_idle_side, statement)
        effort = _EFFORT * examples
        self._climbs = [
            Climb(gauge, self._posed, settings.seed, effort / k)
            for k, gauge in enumerate(self._gauges, start=1)
        ]
        self._named: set[Problem] = set()
        self.findings: dict[Problem, Evidence] = {}
        self.counterexample: Problem | None = None

    @property
    def gauged(self) -> list[Problem]:
        """The problems that only steered it."""
        read = (p for x in self._climbs for p, value in x.readings.items() if value is not None)
        return [problem for problem in dict.fromkeys(read) if problem not in self.findings]

    def guard(self) -> dict[Problem, Evidence]:
        """The findings on the named problems in scope, or else on the first other one that is."""
        chosen: list[Problem] = []
        for problem, _ in self._candidates(steer=False):
            chosen += [problem] * (problem in self._named or not chosen)
            if problem not in self._named:
                break
        return {problem: decided(self._claim, problem) for problem in dict.fromkeys(chosen)}

    def run(self, progress: Progress | None) -> gate.Ruling | Evidence:
        """A counterexample on which a side is always 0 is kept only if no other turns up."""
        patience, source = _PATIENCE, None
        for problem, drawn in self._candidates():
            if problem in self.findings:
                continue
            found = self.findings[problem] = decided(self._claim, problem)
            if progress is not None:
                progress(len(self.findings), self._examples, "problems")
            if found.verdict.fails:
                idle = self._idle(problem)
                if not (idle and self.counterexample):
                    self.counterexample, source = problem, drawn
                if not idle:
                    break
            patience -= bool(self.counterexample and drawn)
            if len(self.findings) >= self._examples or not patience:
                break
        if self.counterexample is not None:
            self.counterexample = self._shrunk(self.counterexample, source)
            strict = claim_of(self._statement, self._settings.where, rigorous=True)
            return decided(strict, self.counterexample)
        if not self.findings:
            return inconclusive(self._nothing_met())
        named = [found for problem, found in self.findings.items() if problem in self._named]
        others = [found for problem, found in self.findings.items() if problem not in self._named]
        return gate.of_search(named, others)

    def _posed(self, problem: Problem, tight: bool = False) -> Problem | None:
        posed = self._kept.posed(problem, tight)
        fits = posed is not None and trials.obstacle(self._claim, case_of(posed)) is None
        return posed if fits else None

    def _candidates(self, steer: bool = True) -> Iterator[tuple[Problem, batches.Drawn | None]]:
        """Named problems, then steered or large ones, then generated ones.

        Every other one is moved to the edge of the hypotheses.
        """
        reserved = min(self._examples // 3, len(STAGES) * len(self._climbs)) + self._examples // 10
        posed = (self._posed(p, tight=k % 2 == 1) for k, p in enumerate(named_problems()))
        for problem in islice(filter(None, posed), self._examples - reserved):
            self._named.add(problem)
            yield problem, None
        for climb in self._climbs if steer else ():
            yield from ((problem, None) for problem in climb.proposals(self._idle))
        large = (structured(size)[k] for size, k in _LARGE)
        fitted = filter(None, map(self._posed, large))
        yield from ((p, None) for p in islice(fitted, self._examples // 10 if steer else None))
        misfits = 0
        for k, drawn in enumerate(drawn_problems(self._settings, 5 + self._examples // 10)):
            found = self._posed(drawn.problem, tight=k % 2 == 1)
            misfits = 0 if found else misfits + 1
            if found:
                yield found, drawn
            elif misfits > _MOST_MISFITS:
                return

    def _shrunk(self, found: Problem, drawn: batches.Drawn | None) -> Problem:
        was_idle = self._idle(found)
        warned = [gauge for gauge in self._gauges if (gauge.read(found) or 0) > 1][:1]

        def fails(problem: Problem) -> bool:
            if problem in self.findings:
                broken = self.findings[problem].verdict.fails
                return broken and (was_idle or not self._idle(problem))
            return (
                self._kept.admits(problem)
                and (was_idle or not self._idle(problem))
                and all((gauge.read(problem) or 0) > 1 for gauge in warned)
                and decided(self._claim, problem).verdict.fails
            )

        shrinker = Shrinker(found, fails, SHRINK_SECONDS, self._posed if self._kept else None)
        batches.shrink(None if self._kept else drawn, self._settings, shrinker, edit=True)
        return shrinker.best

    def _nothing_met(self) -> str:
        conditions, samples = self._kept.conditions, named_problems()
        alone = (Restriction(self._kept.given, [x]) for x in conditions)
        never = [x.hypotheses[0] for x in alone if not any(map(x.posed, samples))]
        listed = " and ".join(map(str, never[:1] or conditions))
        wanted = f"with {listed}" if listed else "with these settings"
        return (
            f"no problem {wanted} was found or could be constructed, so nothing was tested. "
            "Check that the hypotheses can all hold, or give data that meets them"
        )
