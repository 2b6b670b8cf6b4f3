"""A user's own training run, beside the true path, the predicted path and the SVM."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from flint import arb

from verify.answers import LONGEST_LIST, folded, table
from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry, solve
from verify.geometry.directions import angle
from verify.model import Horizon, Problem
from verify.numbers import Ball, balls, norm, precision, rounded_up, significant
from verify.prediction.path import PredictedPath
from verify.problems import json_of
from verify.progress import tell
from verify.records.plots import Curve, Plot
from verify.training.checking import Agreement, Finding, Trial, examine
from verify.training.following import Gap, spread, stall
from verify.training.log import SINGLE, Log

_SHOWN, _PLOTTED = 7, 60
_STATUS = {"follows": 0, "explained": 0, "departs": 1, "inconclusive": 3}
_SOUGHT = (
    "a mean loss, another step, start or layout, the opposite sign, t off by one, momentum, "
    "weight decay and Adam"
)


@dataclass(frozen=True)
class Row:
    """One row of the log. Angles are in degrees, and what does not exist is None."""

    t: Horizon
    norm: Ball
    distance: Ball | None
    tolerance: float | None
    angle: Ball | None
    predicted_distance: Ball | None
    predicted_angle: Ball | None
    svm_angle: Ball | None

    def texts(self, digits: int) -> dict[str, str | None]:
        """Each field, to the digits that are right."""

        def text(value: Any) -> str | None:
            if isinstance(value, float):
                return rounded_up(value, 2)
            return significant(value, digits) if value is not None and value.is_finite() else None

        return {"t": self.t.stored} | {
            x.name: text(getattr(self, x.name)) for x in fields(self)[1:]
        }


@dataclass(frozen=True)
class LogComparison:
    """How a log stands against the stated problem, and against the one that explains it."""

    log: Log
    finding: Finding
    rows: tuple[Row, ...]
    """A few rows, against ``problem``."""
    stalls_at: int | None
    """The first logged t at which the run's arithmetic loses most of a step."""
    remarks: tuple[str, ...]
    start_file: Path | None = None
    """Where a start that is too long to print is saved."""

    @property
    def agreement(self) -> Agreement:
        """``follows``, ``explained``, ``departs`` or ``inconclusive``."""
        return self.finding.agreement

    @property
    def problem(self) -> Problem:
        """The problem that explains the log, or else the stated one."""
        return self.finding.best.account.problem

    @property
    def departs_at(self) -> int | None:
        """The first t at which rounding cannot account for the distance from the stated path."""
        gap = self.finding.stated.departure
        return None if gap is None else self._t(gap)

    @property
    def causes(self) -> tuple[str, ...]:
        """The names of the ways in which ``problem`` differs from the stated one."""
        return tuple(cause.name for cause in self.finding.best.account.causes)

    @property
    def options(self) -> list[str]:
        """The command-line words that turn the stated problem into ``problem``."""
        causes = self.finding.best.account.causes if self.agreement != "departs" else ()
        return [word for cause in causes for word in cause.options]

    @property
    def long_start(self) -> str | None:
        """The value of --init among the options, if it is too long to print."""
        words = self.options
        start = words[words.index("--init") + 1] if "start" in self.causes else ""
        return start if len(start) > LONGEST_LIST else None

    @property
    def exit_status(self) -> int:
        """The status with which the command ends."""
        return _STATUS[self.agreement]

    def to_json(self) -> dict[str, Any]:
        """What --json has under ``log``."""
        best, telling = self.finding.best, self.finding.best.telling
        partial = self.finding.partial
        departure, stalls, tells = (
            None if t is None else Horizon(t).stored
            for t in (self.departs_at, self.stalls_at, self._t(telling[-1]) if telling else None)
        )
        return {
            "agreement": self.agreement,
            "precision": self.log.precision,
            "rows": len(self.log.times),
            "rows_compared": len(best.gaps),
            "departs_at": departure,
            "stalls_at": stalls,
            "telling_until": tells,
            "causes": _causes_json(best),
            "options": self.options,
            "partly": partial
            and {
                "causes": _causes_json(partial),
                "departs_at": self._when(partial.gaps[-1]).stored,
            },
            "problem": json_of(self.problem),
            "iterates": [row.texts(6) for row in self.rows],
            "notes": self._notes(),
        }

    def plots(self) -> list[Plot]:
        """The distance from the true path beside its tolerance, and the angle to the SVM."""
        found = [gap for gap in self.finding.best.gaps if self._t(gap)]
        found = [found[n] for n in spread([self._t(gap) for gap in found], _PLOTTED)]
        apart = [gap for gap in found if gap.distance > gap.error]
        curves = [
            Curve("log", [*map(self._t, apart)], [gap.distance for gap in apart]),
            Curve("tolerance", [*map(self._t, found)], [x.tolerance for x in found], "dashed"),
        ]
        title = "distance from the true path"
        plots = [Plot(title, "t", title, curves, x_scale="log", y_scale="log")]
        angles = {10**x.t.log10: float(x.svm_angle) for x in self.rows if x.svm_angle is not None}
        if angles := {t: degrees for t, degrees in angles.items() if t}:
            curve, title = Curve("log", [*angles], [*angles.values()]), "degrees from the SVM"
            plots.append(Plot(title, "t", title, [curve], x_scale="log"))
        return plots

    def _t(self, gap: Gap) -> int:
        return self.log.times[gap.row]

    def _departure(self) -> Iterator[str]:
        stated = self.finding.stated
        if gap := stated.departure:
            yield (
                f"The log departs from the stated path at t = {self._when(gap)}: it is "
                f"{significant(arb(gap.distance, gap.error), 3)} away, and rounding accounts for "
                + (f"at most {rounded_up(gap.tolerance, 2)}." if gap.tolerance else "none of that.")
            )
            if (before := stated.gaps[-2:-1]) and before[0].is_telling:
                yield f"It is within rounding up to t = {self._when(before[0])}."

    def _unexplained(self) -> Iterator[str]:
        finding = self.finding
        yield "Nothing that was tried explains the whole log."
        if (partial := finding.partial) and partial.departure:
            last, first = map(self._when, partial.gaps[-2:])
            yield f"It is within rounding up to t = {last}, but not at t = {first}, given:"
            yield from _listed(partial)
        if finding.best.account.causes:
            yield "By its width and its margins, the table takes it to have:"
            yield from _listed(finding.best)

    def _agreement(self) -> Iterator[str]:
        best = self.finding.best
        if not best.telling:
            reason = "at every row, the tolerance exceeds how far the path has moved."
            yield f"Inconclusive: {best.failure or reason}"
            return
        count, whole = best.gaps.index(best.telling[-1]) + 1, len(self.log.times)
        rows = f"all {whole:,} rows" if count == whole else f"{count:,} of its {whole:,} rows"
        within = f"within rounding of the true path at {rows if whole > 1 else 'its one row'}"
        yield f"The log is {within}" + (", given:" if best.account.causes else ".")
        yield from _listed(best)
        if self.options:
            words = shlex.join(self.options)
            if start := self.long_start:
                saved = self.start_file and f'"$(cat {shlex.quote(str(self.start_file))})"'
                words = words.replace(shlex.quote(start), saved or "FIRST_ROW")
            yield f"To reproduce it: {words}"
        if best.is_open:
            reason = "the tolerance exceeds how far the path has moved, so no row can depart."
            reason = best.failure if best.gaps[-1].is_telling else reason
            yield f"Inconclusive after t = {self._when(best.telling[-1])}: {reason}"

    def _when(self, gap: Gap) -> Horizon:
        return Horizon(self._t(gap))

    def _notes(self) -> list[str]:
        best, problem, notes = self.finding.best, self.problem, [*self.log.notices]
        if self.stalls_at is not None:
            notes.append(
                f"From t = {Horizon(self.stalls_at)} the run stalls: in "
                f"float{32 if self.log.unit == SINGLE else 64}, most weights move by less than "
                "half a unit in their last place, which is lost."
            )
        if self.agreement == "departs" and best.telling and not best.gaps[-1].is_telling:
            notes.append(
                f"After t = {self._when(best.telling[-1])} the tolerance exceeds how far the "
                "path has moved, so later rows confirm nothing."
            )
        is_fitted = {"mean", "step", "optimizer", "weight_decay"} & {*self.causes}
        if is_fitted and next(filter(None, self.log.times)) > 1:
            notes.append("Other settings may fit as well. Rows from the first steps would tell.")
        if self.agreement == "departs":
            if best.failure:
                notes.append(f"The true path ends early: {best.failure}")
            if problem.step_doubt and problem.law and not problem.law.divisor:
                notes.append(f"Rounding may grow past the tolerance, since {problem.step_doubt}.")
            cut = " The limit on work cut the search short." * self.finding.is_cut_short
            notes.append(f"Sought: {_SOUGHT}.{cut}")
            notes.append("Not sought: minibatches, a changing step, or another loss or other data.")
        return [*notes, *self.remarks]

    def __str__(self) -> str:
        names = ["t", "‖w‖", "distance", "tolerance", "angle", "distance", "angle", "angle"]
        heads = [["", "", "true path", "", "", "prediction", "", "SVM"], names]
        body = [[str(x.t), *(y or "-" for y in [*x.texts(3).values()][1:])] for x in self.rows]
        times = self.log.times
        about = (
            f"{self.log.source}: {len(times):,} row{'s' * (len(times) > 1)} up to "
            f"t = {Horizon(times[-1])}, {self.log.precision}."
        )
        verdict = self._unexplained() if self.agreement == "departs" else self._agreement()
        lines = [x if "--" in x else folded(x) for x in (*self._departure(), *verdict)]
        lines += ["", about, folded(f"Against {self.problem}:", after=","), ""]
        notes = ["Angles are in degrees.", *self._notes()]
        return "\n".join(
            [*lines, *table(heads + body), "", *(folded(x, after=";:.,") for x in notes)]
        )


def _causes_json(trial: Trial) -> list[dict[str, str]]:
    return [{"name": cause.name, "text": cause.words} for cause in trial.account.causes]


def _listed(trial: Trial) -> list[str]:
    return [f"  - {cause.words}" for cause in trial.account.causes]


def compare_log(problem: Problem, log: Log) -> LogComparison:
    """Examine a log, and measure a few of its rows."""
    finding = examine(problem, log)
    best = finding.best
    chosen = {*spread(log.times, _SHOWN, int(not log.times[0]))}
    compared = {gap.row: gap for gap in best.gaps}
    if compared:  # Each is moved to a row that was compared, unless the path ends before it.
        near, last = np.array([*compared]), max(compared)
        chosen = {int(near[np.abs(near - n).argmin()]) if n < last else n for n in chosen}
    if departure := best.departure:
        chosen.add(departure.row)
    geometry, path, remarks = _prediction(best.account.problem)
    rows = (_row(best, log, n, compared.get(n), geometry, path) for n in sorted(chosen))
    stalled = (
        None if finding.agreement == "departs" else stall(best.account.problem, best.account.log)
    )
    stalls_at = None if stalled is None else log.times[stalled]
    return LogComparison(log, finding, tuple(rows), stalls_at, remarks)


def _prediction(problem: Problem) -> tuple[Geometry | None, PredictedPath | None, tuple[str, ...]]:
    tell("solving the SVM")
    try:
        geometry = solve(problem.data)
    except Inconclusive as error:
        return None, None, (f"There is no SVM to compare with: {str(error).rstrip('.')}.",)
    if not isinstance(geometry, Geometry):
        return None, None, ("The data is not separable, so there is no SVM and no prediction.",)
    try:
        path = PredictedPath.of(problem, geometry, 10)
    except (Inapplicable, Inconclusive) as error:
        return geometry, None, (f"There is no prediction: {str(error).rstrip('.')}.",)
    remark = "The prediction is for t → ∞"
    if not geometry.supports_span_data or path.has_free_lead:
        remark += ", and leaves out a bounded part of w that only the run decides"
    return geometry, path, (f"{remark}.",)


def _row(
    trial: Trial,
    log: Log,
    n: int,
    gap: Gap | None,
    geometry: Geometry | None,
    path: PredictedPath | None,
) -> Row:
    w, t = balls(trial.account.log.w[n].tolist()), Horizon(trial.account.log.times[n])

    def distance(other: Sequence[Ball] | None) -> Ball | None:
        return None if other is None else norm(x - y for x, y in zip(w, other, strict=True))

    def turn(other: Sequence[Ball] | None) -> Ball | None:
        return None if other is None else angle(w, other)

    with precision(40):
        apart = turned = None
        if gap:
            true = balls(gap.true.tolist())
            apart = norm(x - y for x, y in zip(w, true, strict=True)) + arb(0, gap.error)
            # An error e turns a vector of length r by at most 90°·e/r.
            if (share := gap.error / norm(true)) < 1:
                turned = angle(w, true) + 90 * share * arb(0, 1)
        predicted = path.at(t) if path and t.mantissa and path.is_defined_at(t) else None
        svm = turn(geometry.w_hat_balls() if geometry else None)
        against = (
            apart,
            gap.tolerance if gap else None,
            turned,
            distance(predicted),
            turn(predicted),
            svm,
        )
        return Row(Horizon(log.times[n]), norm(w), *against)
