"""One problem's profile: the analysis, the trajectory beside it, and a certificate."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, TypeVar

from msgspec.structs import replace

from verify.claims import Case
from verify.claims.margins import svm_margins
from verify.errors import VerifyError, fault_text
from verify.geometry import Geometry, Level, NotSeparable
from verify.model import Horizon, Problem
from verify.model.limits import past_exact_limit
from verify.numbers import Real, ball, precision, rational_text, rounded_up, significant, trimmed
from verify.prediction.expansion import Expansion
from verify.problems import options_of
from verify.profile import plots as profile_plots
from verify.profile.analysing import analysis_of
from verify.profile.analysis import Analysis
from verify.profile.budget import cpu_limit
from verify.profile.onset import SETTLED, measure_onset
from verify.profile.path import DIGITS, SampledPath
from verify.profile.picture import has_picture, picture
from verify.progress import tell
from verify.quantities.clock import FlowTime, late
from verify.records import datasets as records
from verify.records.datasets import DatasetRecord, Fact, Onset
from verify.records.plots import Plot

Value = TypeVar("Value")

QUANTITIES = ("norm", "residual", "loss", "direction_gap", "angle_gap", "margin_gap")
EXPANSION_SECONDS = 15
"""The processor time allowed for the expansions, which are slow on many support vectors."""
MOST_SUPPORTS = 300
_SHOWN_DIGITS = 10
_LEAST_DUAL = (
    "The least share of one support vector in the sum of the duals. At 0, that row would pass to "
    "a deeper level."
)


def profile(case: Case, options: Sequence[str] = ()) -> DatasetRecord:
    """Everything on a dataset's page. A part that is out of reach is named, with the reason.

    ``options`` are the command-line words that stated the problem, if any did.
    """
    return Profiler(case).record(options)


class Profiler:
    """Works out the parts of a profile, each once."""

    def __init__(self, case: Case, analysis: Analysis | None = None) -> None:
        self.case = case
        self.analysis = analysis or analysis_of(case.problem, case.digits)
        case.solution = self.analysis.geometry
        self.missing: dict[str, str] = {}

    def attempt(self, part: str, work: Callable[[], Value]) -> Value | None:
        """Do some work, or else note why a part is missing."""
        tell(f"working out the {part}")
        try:
            with precision(DIGITS):
                return work()
        except VerifyError as error:
            self.missing[part] = str(error)
        except Exception as error:
            self.missing[part] = fault_text(error)
        return None

    @cached_property
    def path(self) -> SampledPath | None:
        """The sampled trajectory, if the engine can follow this problem."""
        path = self.attempt("path", lambda: SampledPath(self.case))
        if path is not None and path.cut_short:
            self.missing["path"] = path.cut_short
        return path

    @cached_property
    def onset(self) -> Onset | None:
        """When the asymptotics set in."""
        if not self.analysis.separable:
            self.missing["onset"] = "the data is not separable, so there is no SVM to approach"
            return None
        path = self.path
        return self.attempt("onset", lambda: measure_onset(path)) if path else None

    def record(self, options: Sequence[str] = ()) -> DatasetRecord:
        """Put all the parts together."""
        problem, geometry = self.case.problem, self.analysis.geometry
        data = problem.data
        record = DatasetRecord(
            name=str(data),
            problem=str(problem).removeprefix(f"{data}, "),
            size=data.size,
            dimension=data.dimension,
            coordinates=_coordinates(problem),
            classes=list(data.classes),
            positive_class=data.positive_class,
            intercept=data.has_intercept,
            group_size=data.group_size,
            credit=data.credit,
            notes=list(dict.fromkeys([*data.notices, *self.analysis.notes])),
            options=shlex.join(options or options_of(problem)),
        )
        with precision(DIGITS):
            if isinstance(geometry, Geometry):
                record = self._separable(record, geometry)
            else:
                record = self._not_separable(record, geometry)
        drawn = self.attempt("picture", self._picture) if has_picture(data) else None
        plots = record.plots | ({"picture": [drawn]} if drawn else {})
        return replace(record, plots=plots, missing=self.missing)

    def _separable(self, record: DatasetRecord, geometry: Geometry) -> DatasetRecord:
        analysis, path, onset = self.analysis, self.path, self.onset
        clock = analysis.clock or FlowTime()
        expansions: dict[str, Expansion] = {}
        self.attempt("expansions", lambda: self._expand(expansions))
        plots = {}
        if path is not None:
            times = (m.log10_t for m in (onset.milestones if onset else ()) if m.name == SETTLED)
            settled = next((time for time in times if time is not None), 1e100)
            drawings = {
                "residual": lambda: profile_plots.residual_plots(path, settled),
                "rates": lambda: profile_plots.rate_plots(path, expansions, settled),
                "figure": lambda: profile_plots.figure_one(path, expansions),
            }
            plots = {part: self.attempt(part, draw) or [] for part, draw in drawings.items()}
        return replace(
            record,
            levels=[self._level(level) for level in geometry.levels],
            margin=significant(geometry.margin(), 6),
            tail_rate=rational_text(tail.rate) if (tail := self.case.problem.loss.tail) else "",
            supports_span_data=geometry.supports_span_data,
            w_tilde=_texts(analysis.on_span or analysis.across or ()),
            clocks=[clock.name(m + 1) for m in range(geometry.depth) if not clock.is_plain],
            free_lead=analysis.across is not None,
            of_the_rule=list(self._of_the_rule()),
            w_check={f"{k},{m}": _texts(w) for (k, m), w in analysis.w_check.items()},
            nearness=list(self._nearness(geometry)),
            onset=onset,
            expansions=[records.ExpansionRecord(q, e.latex()) for q, e in expansions.items()],
            certificate=self.attempt("certificate", self._certificate),
            plots=plots,
        )

    def _not_separable(self, record: DatasetRecord, split: NotSeparable) -> DatasetRecord:
        path = self.path
        figure = path and self.attempt("figure", lambda: profile_plots.figure_without_svm(path))
        ray = records.NotSeparableRecord(
            gordan={n: rational_text(weight) for n, weight in enumerate(split.gordan) if weight},
            core=len(split.core),
            direction=_texts(split.direction),
            offset=_texts(self.analysis.on_span or ()),
        )
        return replace(record, not_separable=ray, plots={"figure": figure or []})

    def _expand(self, into: dict[str, Expansion]) -> None:
        """Fill ``into``, so that a failure keeps the expansions that came before it."""
        prediction = self.case.prediction
        with cpu_limit(EXPANSION_SECONDS, "The command verify expand has no such limit."):
            for name in QUANTITIES:
                found = self.attempt("expansions", partial(prediction.expand, name))
                if found and found.terms and found.terms[0].coefficient is None:
                    # Terms after one that the path decides are long, and say little.
                    found = prediction.expand(name, 1)
                if found:
                    into[name] = found

    def _level(self, level: Level) -> records.LevelRecord:
        data = self.case.data
        exact = not past_exact_limit(data)
        alpha: Sequence[Real] = level.alpha if exact else level.alpha_balls()
        w_hat: Sequence[Real] = level.w_hat if exact else level.w_hat_balls()
        duals: dict[int, Any] = dict(zip(level.positive, alpha, strict=True))
        duals |= self.analysis.duals
        supports = []
        for n in (level.positive + level.zero)[:MOST_SUPPORTS]:
            label = data.classes[data.labels[n // data.group_size]] if data.labels else ""
            if data.is_multiclass:
                example, rival = data.contest(n)
                label = f"example {example}: {label or 'its class'} against {data.classes[rival]}"
            dual = "0" if n in level.zero else _texts([duals[n]])[0]
            entries = _texts(data.rows[n], decimal=True) if data.dimension <= 6 else []
            supports.append(records.SupportRow(n, dual, label, entries))
        counts = len(level.positive), len(level.zero), len(level.slack)
        return records.LevelRecord(_texts(w_hat), supports, *counts, level.dual_unique)

    def _nearness(self, geometry: Geometry) -> Iterator[Fact]:
        """The two ways to a deeper tie: a slack row reaches the margin, or a dual falls to 0."""
        for m, level in enumerate(geometry.levels, 1):
            where = f"Level {m}: " if geometry.depth > 1 else ""
            if (theta := level.theta_ball()) is not None:
                row = self._nearest_slack_row(geometry, m)
                clock = "t" if m == 1 else f"({'log ' * (m - 1)}t)"
                yield Fact(
                    f"{where}least slack, θ − 1",
                    significant((theta if self.case.data.is_large else level.theta or 1) - 1, 4),
                    f"Row {row} is the nearest to becoming a support vector. Beside theirs, its "
                    f"pull fades only like {clock} to the power −(θ − 1).",
                )
            if (share := self.analysis.least_dual(level)) is not None:
                yield Fact(
                    f"{where}least dual", significant(share, 4), _LEAST_DUAL if m == 1 else ""
                )

    def _nearest_slack_row(self, geometry: Geometry, m: int) -> int:
        """The first with the least margin; on large data, one that floats cannot tell from it."""
        slack = geometry.levels[m - 1].slack
        if m == 1 and self.case.data.is_large:
            return min(slack, key=lambda n: svm_margins(self.case)[n].mid())
        return min(slack, key=geometry.margins(m).__getitem__)

    def _of_the_rule(self) -> Iterator[Fact]:
        if (threshold := self.analysis.stability_threshold) is not None:
            remark = "A constant step must lie below it, for the offset to settle."
            yield Fact("Stability threshold", _texts([threshold])[0], remark)
        if found := self.analysis.measured:
            remark = f"Measured at t = {late(self.case.problem)[1]}. It depends on the path."
            yield Fact("AdaGrad's own ŵ", f"({', '.join(_texts(found.w_hats[0]))})", remark)

    def _certificate(self) -> records.CertificateRecord:
        found = self.case.certificate
        # The centre is shown with fewer digits, so the bound must allow for that rounding too.
        centre = _texts(found.centre, decimal=True)
        moved = sum(abs(Fraction(a) - b) for a, b in zip(centre, found.centre, strict=True))
        rates = [str(rate) for rate in (*found.rates().values(), found.unbounded()) if rate]
        bound = rounded_up(ball(found.bound + moved))
        return records.CertificateRecord(str(found.start), centre, bound, rates)

    def _picture(self) -> Plot:
        path = self.path if self.analysis.separable else None
        shown = [t for t in (Horizon(100), Horizon(10**6)) if path and t in path.horizons]
        return picture(self.case, {t: self.case.w(t) for t in shown})


def _coordinates(problem: Problem) -> list[str]:
    data = problem.data
    if not data.is_multiclass or len(data.columns) == data.dimension:
        return list(data.columns)
    columns = data.columns or [f"x[{i}]" for i in range(data.dimension // len(data.classes))]
    return [f"{name}: {column}" for name in data.classes for column in columns]


def _texts(values: Iterable[Any], decimal: bool = False) -> list[str]:
    """Short fractions exactly, and other numbers rounded. With ``decimal``, 51/10 is 5.1."""
    texts = []
    for value in values:
        text = significant(value, _SHOWN_DIGITS)
        if text.lstrip("-").isdigit() and len(text) >= _SHOWN_DIGITS:
            # A rounded number must not pass for a whole one.
            text = significant(value, _SHOWN_DIGITS - 1)
        if decimal and "." in text and "e" not in text and Fraction(text) == value:
            text = trimmed(text)
        elif isinstance(value, Fraction) and len(fraction := rational_text(value)) <= 12:
            text = fraction
        texts.append(text)
    return texts
