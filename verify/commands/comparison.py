"""The answer of ``verify compare``: its table, its plots and its JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verify.answers import Answer, table
from verify.commands.compare_log import LogComparison
from verify.dynamics import Iterate
from verify.dynamics.trajectory import takes_minutes
from verify.geometry.directions import Target, left_out
from verify.model import Problem
from verify.numbers import (
    Ball,
    fixed,
    precision,
    rational,
    rational_text,
    significant,
    trusted_places,
)
from verify.optimisers import RULES
from verify.problems import extras_json, settings_json
from verify.records.plots import Curve, Plot
from verify.report.sheet import sheet

DIGITS = 10


@dataclass(frozen=True)
class Standing:
    """Where one iterate stands against each norm's maximiser. The balls carry its error."""

    iterate: Iterate
    angles: dict[str, Ball]
    """In degrees, by norm."""
    shares: dict[str, Ball]
    """The iterate's margin under each norm, as a fraction of the largest possible."""

    @property
    def nearest(self) -> tuple[str, ...]:
        """The norms that may have the least angle: several where the error leaves it open.

        There are none until the iterate separates the data, since its direction then says little,
        and none if there is only one norm to choose from.
        """
        if not self.shares["l2"] > 0 or len(self.angles) == 1:
            return ()
        angles = self.angles.items()
        return tuple(name for name, own in angles if not any(a < own for _, a in angles))


@dataclass(frozen=True)
class Entry:
    """One optimiser's run."""

    problem: Problem
    path: tuple[Standing, ...] = ()
    """The points of the plot, which end at the common horizon."""
    far: Standing | None = None
    failure: str = ""
    """Why the run stopped early, if it did."""
    in_floats: bool = False

    @property
    def name(self) -> str:
        """The name of its rule. A user's never passes for a built-in one."""
        rule = self.problem.rule
        return f"your {rule.name}" if rule.name in RULES and not rule.built_in else rule.name

    @property
    def standings(self) -> tuple[Standing, ...]:
        """The common horizon, then the far one if the optimiser reaches it."""
        return self.path[-1:] + ((self.far,) if self.far else ())


@dataclass(frozen=True)
class Comparison(Answer):
    """The maximisers, and each optimiser's run. Index it by an optimiser's name.

    With several steps that gives the last one's run, and ``[name, step]`` gives any.
    """

    problem: Problem
    targets: dict[str, Target]
    entries: tuple[Entry, ...]
    plot: Path | None = None
    log: LogComparison | None = None

    def __getitem__(self, name: str | tuple[str, object]) -> Entry:
        if isinstance(name, str):
            return {entry.name: entry for entry in self.entries}[name]
        return {(e.name, e.problem.step): e for e in self.entries}[name[0], rational(name[1])]

    def _label(self, entry: Entry) -> str:
        alone = sum(other.name == entry.name for other in self.entries) == 1
        return entry.name if alone else f"{entry.name}, step {rational_text(entry.problem.step)}"

    @property
    def _title(self) -> str:
        problem = self.problem
        parts = [str(problem.data), f"{problem.loss_name} loss"]
        parts += [f"each step times {problem.gain}"] * bool(problem.schedule)
        if problem.weight_decay:
            parts.append(f"weight decay {rational_text(problem.weight_decay)}")
        return ", ".join(parts)

    def plots(self) -> list[Plot]:
        """The angle to each maximiser, then the share of each maximum margin, against t."""

        def plot(label: str, pick: Callable[[Standing], Ball]) -> Plot:
            curves = [
                Curve(
                    self._label(entry),
                    [10**point.iterate.t.log10 for point in entry.path],
                    [float(pick(point)) for point in entry.path],
                    "line" if index % 2 == 0 else "dashed",
                )
                for index, entry in enumerate(self.entries)
                if entry.path
            ]
            return Plot(label, "t", label, curves, x_scale="log")

        def pair(key: str, name: str) -> tuple[Plot, Plot]:
            return (
                plot(f"degrees from the {name} direction", lambda s: s.angles[key]),
                plot(f"share of the {name} margin (≥ 0)", lambda s: s.shares[key].mid().max(0)),
            )

        pairs = [pair(key, target.title) for key, target in self.targets.items()]
        return [one for row in zip(*pairs, strict=True) for one in row]

    def svg(self) -> str:
        """The plots as one SVG document."""
        if self.log and not self.entries:
            return sheet(plots := self.log.plots(), len(plots), str(self.log.problem))
        plots = self.plots() + (self.log.plots() if self.log else [])
        return sheet(plots, len(self.targets), self._title)

    @property
    def exit_status(self) -> int:
        if self.log:
            return self.log.exit_status
        return 0 if any(entry.path for entry in self.entries) else 3

    def _json(self) -> dict[str, Any]:
        with precision(40):
            maximisers = {
                key: {
                    "direction": list(map(rational_text, target.direction))
                    if target.radius is None and "l1" in self.targets
                    else [significant(x, 20) for x in target.enclosure()],
                    "margin": significant(target.margin(), 20),
                    "unique": target.unique,
                }
                for key, target in self.targets.items()
            }
        return {
            "loss": self.problem.loss.name,
            "init": [rational_text(x) for x in self.problem.init],
            **extras_json(self.problem),
            "max_margin": maximisers,
            "optimizers": [
                {
                    "name": entry.name,
                    "step": rational_text(entry.problem.step),
                    **settings_json(entry.problem),
                    "float_run": entry.in_floats,
                    "engine": "floats" if entry.in_floats else "balls",
                    "failure": entry.failure or None,
                    "iterates": list(map(_standing_json, entry.standings)),
                }
                for entry in self.entries
            ],
            "plot": None if self.plot is None else str(self.plot),
            **({"log": self.log.to_json()} if self.log else {}),
        }

    def _table(self) -> list[list[str]]:
        rows = [["optimiser", "step", "t"]]
        titles = {key: target.title for key, target in self.targets.items()}
        rows[0] += [f"{what} {name}" for what in ("angle", "share") for name in titles.values()]
        rows[0].append("nearest")
        for entry in self.entries:
            for one in entry.standings:
                row = [entry.name, rational_text(entry.problem.step), str(one.iterate.t)]
                row += [_figure(angle, 2) or "?" for angle in one.angles.values()]
                row += [_figure(share, 3) or "?" for share in one.shares.values()]
                rows.append([*row, ", ".join(titles[key] for key in one.nearest) or "-"])
        return rows

    def _notes(self) -> list[str]:
        with precision(40):
            margins = [f"{v.title} {significant(v.margin(), 6)}" for v in self.targets.values()]
        notes = [
            f"Maximum margins: {', '.join(margins)}.",
            "An angle is in degrees from a max-margin direction, and a share is the iterate's "
            "margin over the maximum. ? marks a figure that the run's error leaves open.",
        ]
        notes += (
            [f"The L1 and L∞ directions are left out: {why}."]
            if (why := left_out(self.problem.data))
            else []
        )
        notes += [
            f"The {target.title} maximiser is not unique, so read its share rather than its angle."
            for target in self.targets.values()
            if not target.unique
        ]
        if any(one.shares["l2"] < 0 for entry in self.entries for one in entry.standings):
            notes.append(
                "A negative share means that the run has not separated the data yet. "
                "Raise --at, or put the columns on one scale."
            )
        if floats := dict.fromkeys(entry.name for entry in self.entries if entry.in_floats):
            notes.append(f"Finite float runs, which show no limit: {', '.join(floats)}.")
        if slow := [
            e.name
            for e in self.entries
            if e.in_floats and takes_minutes(e.problem) and e.problem.law
        ]:
            notes.append(
                f"A later t is past the limit on work here: {', '.join(dict.fromkeys(slow))}."
            )
        for entry in self.entries:
            if settings := entry.problem.rule.settings():
                used = ", ".join(f"{key} {value}" for key, value in settings.items())
                notes.append(f"{entry.name}: {used}.")
        notes += [f"{self._label(e)} stopped: {e.failure}" for e in self.entries if e.failure]
        return list(dict.fromkeys(notes))

    def __str__(self) -> str:
        parts = [str(self.log)] if self.log else []
        if self.entries:
            parts.append("\n".join([self._title, "", *table(self._table()), "", *self._notes()]))
        return "\n\n".join(parts)


def _figure(value: Ball, most: int) -> str | None:
    """The value to as many decimal places as its radius leaves right, or None if there are none."""
    places = trusted_places(value.rad(), most)
    return None if places is None or not value.is_finite() else fixed(value, places)


def _standing_json(standing: Standing) -> dict[str, Any]:
    found = standing.iterate
    with precision(40):
        return {
            "t": found.t.stored,
            "w": [significant(x, DIGITS) for x in found.balls()],
            "angle_degrees": {key: _figure(x, 6) for key, x in standing.angles.items()},
            "margin_share": {key: _figure(x, 6) for key, x in standing.shares.items()},
            "nearest": list(standing.nearest),
        }
