"""The answer of ``analyze``, as Python values, as JSON and as text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

import msgspec
import numpy as np

from verify.answers import LONGEST_LIST, Answer, folded, listed
from verify.geometry import Geometry, Level, NotSeparable
from verify.geometry.certified import CertifiedLevel
from verify.geometry.convex import refined, resolved
from verify.geometry.metric import MetricLevels
from verify.geometry.weights import among_copies
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.numbers import (
    Ball,
    Real,
    Vector,
    ball,
    precision,
    rational,
    rational_text,
    short,
    significant,
    to_mpf,
    total,
)
from verify.problems import json_of
from verify.progress import tell
from verify.quantities.clock import FlowTime, late, stays_bounded
from verify.records.datasets import Onset

_TEXT_DIGITS = 12
_LISTED = 24
"""Text lists this many rows of a set. The JSON has them all."""


@dataclass(frozen=True, repr=False)
class Analysis(Answer):
    """What the paper predicts: w(t) = Σ ŵ_m·L_m(t)/a + limit + o(1), where a is the tail's rate.

    Rationals are exact. Balls are proved enclosures, and mpmath numbers are their midpoints.
    """

    problem: Problem
    geometry: Geometry | NotSeparable
    digits: int = 30
    duals: dict[int, Real] = field(default_factory=dict)
    """The dual solution that descent selects, by row."""
    on_span: tuple[Ball, ...] | None = None
    """The residual's limit on the span of the supports, or of the core if nothing separates."""
    limit: tuple[Ball, ...] | None = None
    """The residual's whole limit, unless the path decides part of it."""
    w_check: dict[tuple[int, int], tuple[Real, ...]] = field(default_factory=dict)
    kappa: Real | None = None
    notes: tuple[str, ...] = ()
    """Which assumptions fail, and why anything is missing."""
    onset: Onset | None = None
    """When the asymptotics set in, if that was asked for and could be measured."""
    clock: FlowTime | None = None
    """What stands in for each L_m under this rule, if a limit is predicted."""
    across: tuple[Ball, ...] | None = None
    """In place of ``on_span`` if the path decides its part along ŵ: the rest of it."""
    stability_threshold: Real | None = None
    """For normalised descent, the constant step at which the offset's limit stops attracting."""
    measured: MetricLevels | None = None
    """For AdaGrad, the metric that the run ends with and the levels in it. Radii are estimates."""

    @property
    def separable(self) -> bool:
        """Whether some w gives every row a positive margin."""
        return isinstance(self.geometry, Geometry)

    @property
    def levels(self) -> tuple[Level, ...]:
        """The levels of the recursion. Data that is not separable has none."""
        return self.geometry.levels if self.separable else ()

    @property
    def depth(self) -> int:
        """The number of levels."""
        return len(self.levels)

    @property
    def w_hat(self) -> Vector | None:
        """The hard-margin SVM."""
        return self.levels[0].w_hat if self.levels else None

    @property
    def margin(self) -> Any:
        """γ = 1/‖ŵ‖ as an mpmath number, or None."""
        if not isinstance(self.geometry, Geometry):
            return None
        with precision(self.digits + 10):
            return to_mpf(self.geometry.margin())

    @property
    def residual_on_support_span(self) -> tuple[Any, ...] | None:
        """w̃ in mpmath numbers."""
        return tuple(map(to_mpf, self.on_span)) if self.on_span and self.separable else None

    @property
    def residual_limit(self) -> tuple[Any, ...] | None:
        """``limit`` in mpmath numbers."""
        return tuple(map(to_mpf, self.limit)) if self.limit else None

    def least_dual(self, level: Level, exactly: bool = False) -> Real | None:
        """The least share of one support in its level's dual. It is near 0 near a deeper tie.

        On large data it is a ball, unless it is asked for ``exactly`` and is rational.
        """
        shares: Sequence[Real] | None = self._selected(level, exactly)
        if level.dual_unique and (exactly or not isinstance(level, CertifiedLevel)):
            shares = level.alpha
        elif level.dual_unique and shares is None:
            shares = self._enclosed(level.alpha_balls)
        if shares is None:
            return None
        if all(isinstance(share, Fraction) for share in shares):
            return min(map(rational, shares)) / sum(level.alpha)
        with precision(self.digits + 10):
            return reduce(Ball.min, map(ball, shares)) / total(level.alpha_balls())

    def _selected(self, level: Level, exactly: bool) -> list[Real] | None:
        duals = self.duals
        if duals and exactly and isinstance(level, CertifiedLevel):
            duals = among_copies(self.problem.data, level) or duals
        return [duals[n] for n in level.positive] if duals else None

    def _enclosed(self, values: Callable[[], Sequence[Ball]]) -> Sequence[Ball]:
        """Balls that are worked out until each fixes ``digits``."""

        def attempt() -> Sequence[Ball] | None:
            found = values()
            return found if all(resolved(x, self.digits) for x in found) else None

        return refined(attempt, self.digits, "the SVM")

    def _w_hat(self, level: Level) -> Sequence[Real]:
        certified = isinstance(level, CertifiedLevel)
        return self._enclosed(level.w_hat_balls) if certified else level.w_hat

    def _gap(self, level: Level) -> Real:
        """θ − 1, for a level with slack rows."""
        if isinstance(level, CertifiedLevel):
            return self._enclosed(lambda: [ball(level.theta_ball()) - 1])[0]
        return rational(level.theta) - 1

    def arrays(self) -> dict[str, Any]:
        """The long vectors whole, as row indices and as doubles. ``--save`` writes these."""
        rows: dict[str, Sequence[int]] = {}
        reals: dict[str, Iterable[Real] | None] = {"residual_limit": self.limit}
        if isinstance(split := self.geometry, NotSeparable):
            rows["core"] = split.core
            reals |= {"gordan": split.gordan, "ray_offset": self.on_span}
        else:
            reals["residual_on_support_span"] = self.on_span
            reals["residual_across_w_hat"] = self.across
        for m, level in enumerate(self.geometry.levels, 1):
            suffix = f"_{m}" * (m > 1)
            rows |= {f"positive{suffix}": level.positive, f"zero{suffix}": level.zero}
            reals[f"w_hat{suffix}"] = self._w_hat(level)
            reals[f"alpha{suffix}"] = self._enclosed(level.alpha_balls)
            reals[f"selected_dual{suffix}"] = self._selected(level, exactly=False)
        reals |= {f"w_check_{k}_{m}": w for (k, m), w in self.w_check.items()}
        with precision(30):
            floats = {
                name: np.array([0.0 if x.contains(0) else float(x) for x in map(ball, values)])
                for name, values in reals.items()
                if values is not None
            }
        return {name: np.array(indices, dtype=int) for name, indices in rows.items()} | floats

    def _json(self) -> dict[str, Any]:
        """Rationals are exact strings, and reals have ``digits`` significant digits."""
        problem, data, geometry = self.problem, self.problem.data, self.geometry
        tail, bound = problem.loss.tail, problem.step_bound
        separable = isinstance(geometry, Geometry)
        answer: dict[str, Any] = {
            "size": data.size,
            "dimension": data.dimension,
            "classes": list(data.classes),
            "columns": list(data.columns),
            **json_of(problem),
            "tail": tail and {"rate": self._text(tail.rate), "scale": self._text(tail.scale)},
            "loss_properties": [asdict(found) for found in problem.loss.describe()],
            "step_bound": self._text(bound) if bound is not None and bound.is_finite() else None,
            "separable": separable,
            "depth": self.depth,
            "dual_unique": all(level.dual_unique for level in self.levels) if separable else None,
            "levels": [self._level_json(level) for level in self.levels],
            "margin": self._text(self.margin),
            "data_rank": geometry.data_rank,
            "residual_on_support_span": self._texts(self.on_span) if separable else None,
            "residual_limit": self._texts(self.limit),
            "residual_across_w_hat": self._texts(self.across),
            "clocks": self.clock and [self.clock.name(m + 1) for m in range(self.depth)],
            "stability_threshold": self._text(self.stability_threshold),
            "measured": self.measured and self._measured_json(self.measured),
            "w_check": {f"{k},{m}": self._texts(w) for (k, m), w in self.w_check.items()},
            "kappa": self._text(self.kappa),
            "notes": list(self.notes),
            "onset": msgspec.to_builtins(self.onset),
        }
        if isinstance(geometry, Geometry):
            spans = geometry.supports_span_data
            return answer | {"support_rank": geometry.support_rank, "supports_span_data": spans}
        return answer | {
            "gordan": [rational_text(weight) if weight else "0" for weight in geometry.gordan],
            "kind": geometry.kind,
            "core": list(geometry.core),
            "separable_part": list(geometry.separable_part),
            "ray": {
                "direction": self._texts(geometry.direction),
                "offset": self._texts(self.on_span),
                "levels": [self._level_json(level) for level in geometry.levels],
            },
        }

    def _measured_json(self, found: MetricLevels) -> dict[str, Any]:
        return {
            "at": late(self.problem)[1].stored,
            "metric": self._texts(found.metric),
            "w_hat": self._texts(found.w_hats[0]),
            "levels": list(map(self._texts, found.w_hats)),
            "depth": found.depth,
        }

    def _level_json(self, level: Level) -> dict[str, Any]:
        data = self.problem.data
        tell("writing the SVM in exact rationals")
        answer: dict[str, Any] = {
            "w_hat": self._texts(level.w_hat),
            "positive": list(level.positive),
            "zero": list(level.zero),
            "slack": list(level.slack),
            "rank": level.rank,
            "dual_unique": level.dual_unique,
            "alpha": self._texts(level.alpha),
            "selected_dual": self._texts(self._selected(level, exactly=True)),
            "theta": self._text(level.theta),
            "least_dual": self._text(self.least_dual(level, exactly=True)),
        }
        if data.is_multiclass:
            answer["w_hat_by_class"] = [self._texts(w) for w in data.by_class(level.w_hat)]
            for name in ("positive", "zero"):
                answer[f"{name}_pairs"] = [list(data.contest(n)) for n in getattr(level, name)]
        return answer

    def _text(self, value: Any) -> str | None:
        return None if value is None else short(value, self.digits)

    def _texts(self, values: Iterable[Any] | None) -> list[str | None] | None:
        return None if values is None else [self._text(value) for value in values]

    def __str__(self) -> str:
        lines = list(self._lines())
        width = max(len(label) for label, value in lines if value) + 2
        text = [
            folded(f"{label:{width}}{value}".rstrip(), width + 1, ",") if value else label
            for label, value in lines
        ]
        if any(" in all)" in value for _, value in lines):
            text.append("--save FILE.npz writes the long lists whole; --json has exact rationals.")
        text += [str(self.onset)] if self.onset else []
        notes = (note for note in self.notes if note not in self.problem.data.notices)
        return "\n".join([*text, *(folded(f"Note: {note}") for note in notes)])

    def __repr__(self) -> str:
        return str(self)

    def _lines(self) -> Iterator[tuple[str, str]]:
        data, geometry = self.problem.data, self.geometry
        yield str(self.problem), ""
        yield "rows × columns", f"{data.size} × {data.dimension}, of rank {geometry.data_rank}"
        if data.classes:
            order = "" if data.is_multiclass else " (negative, positive)"
            yield "classes", ", ".join(data.classes) + order
        if self.problem.loss not in (LOGISTIC, EXPONENTIAL):
            for k, found in enumerate(self.problem.loss.describe()):
                yield "" if k else "loss", str(found)
        if data.columns:
            yield "coordinates", listed(data.columns)
        if isinstance(geometry, Geometry):
            yield from self._separable_lines(geometry)
        else:
            yield from self._ray_lines(geometry)

    def _separable_lines(self, geometry: Geometry) -> Iterator[tuple[str, str]]:
        yield "separable", f"yes, with margin {self._short(self.margin)}"
        so = ""
        if self.clock:
            growth = "is bounded" if self.depth == 1 else f"grows like {self.clock.name(2)}"
            so = f", so w(t) − {self._path(1)} {growth}"
        yield "depth", f"{self.depth}{so}"
        yield from self._level_lines(geometry.levels)
        if (law := self.problem.law) and law.normalised:
            yield "stability", self._stability()
        if found := self.measured:
            yield f"adagrad, as measured at t = {late(self.problem)[1]}", ""
            yield from self._vector_lines("  metric √G + ε", found.metric)
            for m, w_hat in enumerate(found.w_hats, 1):
                yield from self._vector_lines(f"  its ŵ_{m}", w_hat)
            yield "  its depth", str(found.depth or "not decided by the digits of the metric")
        if self.clock is None:
            return
        yield f"limit of w(t) − {self._path(self.depth)}", ""
        if self.limit is not None:
            yield from self._vector_lines("  everywhere", self.limit)
        else:
            yield from self._vector_lines("  on the supports", self.on_span or self.across or ())
            if self.across:
                yield "  along ŵ_1", "the path decides what is added to that"
        if not geometry.supports_span_data:
            rank, fixed = geometry.data_rank, geometry.support_rank
            yield "  off them", f"the path decides {rank - fixed} of the data's {rank} directions"
        for (k, m), w_check in self.w_check.items():
            yield from self._vector_lines(f"w̌({k},{m})", w_check)
        if self.kappa is not None:
            yield "κ", self._short(self.kappa)

    def _stability(self) -> str:
        if self.stability_threshold is None and self.levels[0].rank > 1:
            return "the threshold was not found"
        if self.stability_threshold is None:
            return "no threshold, since the support vectors of level 1 are all the same"
        text = f"threshold {self._short(self.stability_threshold)}, for a constant step"
        return text + "; this one falls below it in the end" * bool(self.problem.gain)

    def _ray_lines(self, split: NotSeparable) -> Iterator[tuple[str, str]]:
        weights = {n: weight for n, weight in enumerate(split.gordan) if weight}
        yield "separable", "no: the rows below cancel, with positive weights (Gordan)"
        yield "  certificate", self._rows(list(weights))
        yield "  weights", self._vector(weights.values())
        law = self.problem.rule.law
        if stays_bounded(self.problem) or self.problem.gain.grows or (law and law.divisor):
            # What descent does along the ray says nothing of this run.
            yield "core", self._rows(split.core)
            yield "separable part", self._rows(split.separable_part) if split.levels else "none"
            yield from self._level_lines(split.levels)
            return
        yield "core", f"{self._rows(split.core)}; their margins stay bounded"
        if split.kind == "weak":
            yield "separable part", f"{self._rows(split.separable_part)}; their margins grow"
            yield from self._level_lines(split.levels)
            yield "ray", "w(t) grows along ŵ_1, and converges on the span of the core"
        else:
            yield "separable part", "none, so w(t) stays bounded"
        if self.on_span is not None:
            yield from self._vector_lines("limit on the core", self.on_span)

    def _level_lines(self, levels: Sequence[Level]) -> Iterator[tuple[str, str]]:
        for m, level in enumerate(levels, 1):
            yield f"level {m}", ""
            yield from self._vector_lines(f"  ŵ_{m}", self._w_hat(level))
            unique = "unique" if level.dual_unique else "not unique"
            yield "  positive dual", f"{self._rows(level.positive)}; rank {level.rank}, {unique}"
            if level.zero:
                yield "  zero dual", self._rows(level.zero)
            if len(level.positive) > 1 and (share := self.least_dual(level)) is not None:
                yield "  least dual", f"{significant(share, 6)} of their sum"
            if level.slack:
                count = f"{len(level.slack)} row{'s' * (len(level.slack) > 1)}"
                yield "  slack", f"{count}; least margin θ = 1 + {self._short(self._gap(level))}"

    def _path(self, depth: int) -> str:
        tail = self.problem.loss.tail
        scale = "" if tail is None or tail.rate == 1 else f"{rational_text(1 / tail.rate)}·"
        names = map((self.clock or FlowTime()).name, range(1, depth + 1))
        return " − ".join(
            f"{scale}ŵ_{m}{' ' if name[0].isalpha() else '·'}{name}"
            for m, name in enumerate(names, start=1)
        )

    def _vector_lines(self, label: str, values: Sequence[Any]) -> Iterator[tuple[str, str]]:
        data = self.problem.data
        if not data.is_multiclass:
            yield label, self._vector(values)
            return
        for name, block in zip(data.classes, data.by_class(values), strict=True):
            yield label, f"class {name}: {self._vector(block)}"

    def _vector(self, values: Iterable[Any]) -> str:
        return f"({listed(list(values), self._short, self._longest)})"

    @property
    def _longest(self) -> int:
        """The longest vector that is printed whole. Large multiclass data has many short ones."""
        data = self.problem.data
        return LONGEST_LIST // (data.group_size + 1 if data.is_large and data.is_multiclass else 1)

    def _short(self, value: Any) -> str:
        return short(value, _TEXT_DIGITS if self.digits == 30 else self.digits, _TEXT_DIGITS)

    def _rows(self, indices: Sequence[int]) -> str:
        data, names = self.problem.data, []
        for n in indices[:_LISTED]:
            if data.is_multiclass:
                example, rival = data.contest(n)
                names.append(f"{example} against {data.classes[rival]}")
            else:
                names.append(str(n))
        more = f", … ({len(indices)} in all)" if len(indices) > _LISTED else ""
        return f"row{'s' * (len(indices) > 1)} {', '.join(names)}{more}"
