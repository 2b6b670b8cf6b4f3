"""The problems of a campaign, in batches that depend on the seed and the batch's number alone.

Hypothesis steers each batch by the data, never by a verdict or a clock. So any number of workers,
and a resumed campaign, meet the same problems in the same order.
"""

import contextlib
import math
import random
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import hypothesis
import numpy as np
from hypothesis import Phase
from hypothesis.strategies import SearchStrategy

from verify import geometry
from verify.datasets import strategies
from verify.errors import InputError
from verify.model import Problem
from verify.model.limits import past_exact_limit
from verify.numbers import ball, precision
from verify.problems import as_problem
from verify.records.coverage import Settings
from verify.runner import discovery, drawing
from verify.runner.shrinking import Shrinker

DRAWS = 60
"""How many draws a batch takes from the shared strategy, steered towards hard problems."""

FAMILY_DRAWS = 6
"""How many more it takes from each family, since steering alone dwells on a few of them."""


@dataclass(frozen=True)
class Source:
    """The strategy that all claims share, or else one claim's own."""

    path: Path | None = None
    claim_id: str = ""
    draws: int = DRAWS
    family: str = ""
    formulas: bool = True
    """Whether a few problems have a loss that is not built in."""

    def strategy(self, settings: Settings) -> SearchStrategy[tuple[str, Problem]]:
        """Pairs of a family's name and a problem."""
        if self.family:
            data = strategies.FAMILIES[self.family]
            posed = strategies.problems(data=data, formulas=self.formulas)
            return posed.map(lambda problem: (self.family, problem))
        if self.path is None:
            where, most = cast(strategies.Where, settings.where), settings.max_rows
            return strategies.tagged_problems(where, max_rows=most, formulas=self.formulas)
        own = discovery.find(self.path, self.claim_id).search
        assert not isinstance(own, bool)
        return own.map(lambda example: (self.claim_id, as_problem(example)))


@dataclass(frozen=True)
class Drawn:
    """A problem, and where in the campaign it came from."""

    problem: Problem
    family: str
    depth: int
    source: Source
    batch: int


def batch(sources: Sequence[Source], settings: Settings, number: int) -> list[Drawn]:
    """Draw one batch from every source, shuffled so that any prefix is a fair sample of it."""
    drawn: list[Drawn] = []
    for source in sources:
        _walk(source, settings, number, drawn.append, ())
        if source.path is None and (settings.where, settings.max_rows) == ("all", None):
            for family in strategies.FAMILIES:
                one = replace(source, draws=FAMILY_DRAWS, family=family)
                _walk(one, settings, number, drawn.append, ())
    random.Random(_seed(settings, number)).shuffle(drawn)
    return drawn


class _Fails(Exception):
    """Tells Hypothesis that a problem breaks the claim."""


def shrink(found: Drawn | None, settings: Settings, shrinker: Shrinker, *, edit: bool) -> None:
    """Shrink a failure: by editing it, if it may leave its strategy, and then with Hypothesis."""
    if edit:
        shrinker.simplify()
    if found is not None and not (edit and shrinker.readable):
        _shrink_choices(found, settings, shrinker)
        if edit:
            shrinker.simplify()


def _shrink_choices(found: Drawn, settings: Settings, shrinker: Shrinker) -> None:
    """Draw the batch again as far as ``found``, and let Hypothesis shrink from there."""
    reached = False

    def visit(drawn: Drawn) -> None:
        nonlocal reached
        reached |= drawn.problem == found.problem
        if shrinker.out_of_time:
            raise _Stop
        if reached and shrinker.attempt(drawn.problem):
            raise _Fails

    with contextlib.suppress(_Fails, _Stop, hypothesis.errors.Flaky):
        _walk(found.source, settings, found.batch, visit, (Phase.shrink,))


class _Stop(BaseException):
    """Leaves Hypothesis at once; it would take an ordinary exception for a failure to shrink."""


def _walk(
    source: Source,
    settings: Settings,
    number: int,
    visit: Callable[[Drawn], None],
    then: tuple[Phase, ...],
) -> None:
    def steer(tagged: tuple[str, Problem]) -> None:
        family, problem = tagged
        if limit := past_exact_limit(problem.data):
            raise InputError(
                f"{family} draws a problem that is too large to fuzz: a search reaches {limit}. "
                "Draw smaller ones, or try this one with `verify check --data`."
            )
        solution = geometry.solve(problem.data)
        scores = _hardness(problem, solution) if isinstance(solution, geometry.Geometry) else {}
        # One aim for each batch, in turn: Hypothesis climbs too slowly to serve them all at once.
        if scores:
            hypothesis.target(list(scores.values())[number % len(scores)])
        visit(Drawn(problem, family, int(scores.get("depth", 0)), source, number))

    phases = (Phase.generate, Phase.target, *then)
    drawing.explore(
        source.strategy(settings), steer, _seed(settings, number, source), source.draws, phases
    )


def _seed(settings: Settings, number: int, source: Source | None = None) -> int:
    family = zlib.crc32((source.family if source else "").encode())
    return (((settings.seed << 32) + number) << 32) + family


def _hardness(problem: Problem, solved: geometry.Geometry) -> dict[str, float]:
    """Scores that grow as a problem nears the edge of the theorem. They only steer the search."""
    gaps = [level.theta - 1 for level in solved.levels if level.theta is not None]
    gaps += [min(level.alpha) / max(level.alpha) for level in solved.levels]
    first, least = solved.levels[0], min(gaps)
    with precision(20):
        weighted = [
            [float(ball(alpha).sqrt() * ball(x)) for x in problem.data.rows[n]]
            for n, alpha in zip(first.positive, first.alpha, strict=True)
        ]
        bound = problem.step_bound
        spare = 1.0 if bound is None else float(1 - ball(problem.step) / bound)
    slowest = np.linalg.svd(np.nan_to_num(weighted), compute_uv=False)[first.rank - 1] ** 2
    return {
        "small gap": math.log10(least.denominator) - math.log10(least.numerator),
        "depth": solved.depth,
        "slow mode": -math.log10(max(float(slowest), 1e-30)),
        "step": -math.log10(max(spare, 1e-30)),
    }
