"""How hard a statement was tried: the sizes of the problems, and how close it came to failing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from verify.claims import Evidence
from verify.model import Horizon, Problem
from verify.numbers import Ball, significant
from verify.problems import options_of, record_of, size_of

_DIGITS = 6


def problem_json(problem: Problem) -> Any:
    """Its record, in which the rows of large data are left out."""
    return msgspec.to_builtins(record_of(problem, with_rows=not problem.data.is_large))


@dataclass(frozen=True)
class Closest:
    """The largest ratio of an inequality's smaller side to its larger one that was met."""

    ratio: Ball
    t: Horizon | None
    """None for the limit as t → ∞."""
    problem: Problem
    tight: bool = False
    """Whether the sides agreed to every digit at every horizon tried."""

    @classmethod
    def among(cls, findings: Mapping[Problem, Evidence]) -> "Closest | None":
        """Of those that held. Among equals it is a tight one, and then the easiest to read."""
        held = [
            cls(found.approach.ratio, found.approach.t, problem, found.approach.tight)
            for problem, found in findings.items()
            if found.verdict.holds and found.approach and found.approach.ratio.is_finite()
        ]
        if len(held) == 1:
            return held[0]
        return min(
            held,
            key=lambda x: (-round(float(x.ratio), 2 * _DIGITS), not x.tight, size_of(x.problem)),
            default=None,
        )

    def to_json(self) -> dict[str, Any]:
        """Its part of a command's JSON."""
        return {
            "ratio": significant(self.ratio, _DIGITS),
            "t": self.t and self.t.stored,
            "problem": problem_json(self.problem),
            "tight": self.tight,
        }

    def in_words(self, with_problem: bool) -> str:
        """One line."""
        ratio = significant(self.ratio, _DIGITS)
        told = f"is {ratio} at t = {self.t}" if self.t else f"tends to {ratio}"
        told = "the sides agree" if self.tight else f"the ratio of the sides {told}"
        if not with_problem:
            return told
        short = options_of(self.problem) and len(str(record_of(self.problem))) <= 400
        return f"{told}, on {record_of(self.problem) if short else f'{self.problem} (see --json)'}"


@dataclass(frozen=True)
class Sizes:
    """The least and the most rows and dimensions among the problems that were decided."""

    rows: tuple[int, int]
    dimensions: tuple[int, int]
    steered: int
    """How many further problems only steered the search."""

    @classmethod
    def of(
        cls, findings: Mapping[Problem, Evidence], gauged: Collection[Problem]
    ) -> "Sizes | None":
        """None if no problem was decided."""
        data = [p.data for p, x in findings.items() if x.verdict.holds or x.verdict.fails]
        if not data:
            return None
        rows, widths = [x.size for x in data], [x.dimension for x in data]
        return cls((min(rows), max(rows)), (min(widths), max(widths)), len(gauged))

    def to_json(self) -> dict[str, Any]:
        """Its part of a command's JSON."""
        return {"rows": [*self.rows], "dimensions": [*self.dimensions], "steered": self.steered}

    def __str__(self) -> str:
        rows, widths = (
            " to ".join(map(str, dict.fromkeys(span))) + f" {noun}{'s' * (span[1] > 1)}"
            for span, noun in ((self.rows, "row"), (self.dimensions, "dimension"))
        )
        more = f", steered by a quick look at {self.steered} other problems"
        return f"{rows} in {widths}" + more * bool(self.steered)
