"""Several optimisers side by side, against the max-margin directions of several norms."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from verify.answers import Answer, table
from verify.commands.compare_log import LogComparison, compare_log
from verify.dynamics import Iterate, Trajectory
from verify.dynamics.stepped.choice import may_step, takes_steps
from verify.dynamics.stepped.run import float_run, step_count, step_limit
from verify.dynamics.trajectory import takes_minutes
from verify.errors import Diverged, Inconclusive, InputError, OutOfReach
from verify.files import is_stream, locked, require_replaceable, write_beside, write_over
from verify.geometry.directions import Target, left_out, targets
from verify.model import Horizon, Optimizer, Problem
from verify.model.risk import least_margin
from verify.numbers import (
    Ball,
    fixed,
    precision,
    rational,
    rational_text,
    significant,
    trusted_places,
    vector,
)
from verify.optimisers import RULES
from verify.optimisers.rule import Rule
from verify.problems import extras_json, settings_json
from verify.progress import tell
from verify.records.plots import Curve, Plot
from verify.report.sheet import sheet
from verify.training.log import read_log

DEFAULT_OPTIMIZERS = (
    "gd",
    "heavy-ball",
    "sgd",
    "normalized",
    "adam",
    "adagrad",
    "coordinate",
    "sign",
)
Choice = str | Rule | Callable[..., Any]
DEFAULT_STEPS = 20_000

_DIGITS = 10
_PLOT_POINTS = 40
_OUR_FILES = re.compile(
    rb'<svg xmlns="[^"]*" viewBox="[^"]*" stroke-linejoin="round">\n<title>(?s:.*)</svg>\n'
    rb'|\{"schema":\d+,.*"loss":.*"max_margin":.*\}\n'
)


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
            "w": [significant(x, _DIGITS) for x in found.balls()],
            "angle_degrees": {key: _figure(x, 6) for key, x in standing.angles.items()},
            "margin_share": {key: _figure(x, 6) for key, x in standing.shares.items()},
            "nearest": list(standing.nearest),
        }


def compare(
    problem: Problem,
    optimizers: Iterable[Choice] | None = None,
    at: Horizon | int | str | None = None,
    far: Horizon | int | str = "1e100",
    out: str | Path | None = None,
    own_steps: bool | None = None,
    progress: Callable[[int, int | None, str], None] | None = None,
    steps: str | Iterable[object] | None = None,
    norm: object = None,
    log: object = None,
) -> Comparison:
    """Run each optimiser, or update rule, to step ``at``, and measure where it points.

    Those that reach huge t also go on to ``far``, or as far as they can. Each is run with each of
    ``steps``. A ``norm`` p is that of mirror descent, and adds the ℓp maximiser. With
    ``own_steps``, each takes a step that suits its rule; that is the default unless the problem
    has a step of your choosing. ``out`` is an SVG file for the plot, or a folder for
    ``compare.svg`` and ``compare.json``.

    A ``log`` is a run of your own: a file or an array whose rows are t and then w(t), or pairs of
    t and an array or tensor. It is set beside the problem's path in the result's ``log``, and no
    optimiser runs unless ``optimizers`` names it.

    >>> compare(Problem("1,3"), ["sign"], at=10)["sign"].standings[0].nearest
    ('linf',)
    """
    what = "a comparison with the L1 and L∞ directions" if log is None else "a log"
    problem.data.require_coordinates(what)
    files, own = _files(out), None if log is None else read_log(log)
    if own is not None and optimizers is None and (at is not None or steps is not None):
        raise InputError("a log has its own times and one step. To run others, give --optimizers.")
    maximisers: dict[str, Target] = {}
    entries: list[Entry] = []
    with locked(files[0].parent if len(files) > 1 else None):
        for file in files:
            require_replaceable(file, _is_comparison, "a comparison")
        if own is None or optimizers is not None:
            given = problem.optimizer
            settings = given if isinstance(given, Optimizer) else Optimizer()
            settings = settings if norm is None else replace(settings, norm=rational(norm))
            rules = [
                replace(settings, name=one) if isinstance(one, str) else one
                for one in _chosen(problem, optimizers, with_mirror=settings.norm != 2)
            ]
            runs = _runs(problem, rules, steps, own_steps)
            times, beyond = _times(runs, at), Horizon.parse(far)
            maximisers = targets(problem.data, settings.norm)
            for run in runs:
                if progress is not None:
                    progress(len(entries), len(runs), f"runs, now {run.rule.name}")
                entries.append(_entry(run, times, beyond, maximisers))
        logged = None if own is None else compare_log(problem, own)
        return _written(Comparison(problem, maximisers, tuple(entries), None, logged), files)


def _written(result: Comparison, files: Sequence[Path]) -> Comparison:
    """Write the plot and perhaps the JSON, and have the result name its files."""
    if not files:
        return result
    if len(files) > 1 and result.log and result.log.long_start:
        start = f"{result.log.long_start}\n".encode()
        saved = write_beside(files[1].with_name("start.txt"), (".txt", start))
        result = replace(result, log=replace(result.log, start_file=saved))
    result = replace(result, plot=files[0])
    tell("drawing the plot")
    write_over(files[0], result.svg().encode(), _is_comparison, "a comparison")
    if len(files) > 1:
        content = msgspec.json.encode(result.to_json()) + b"\n"
        write_over(files[1], content, _is_comparison, "a comparison")
    return result


def _is_comparison(content: bytes) -> bool:
    """Whether a file begins and ends as our plot or our JSON does."""
    return _OUR_FILES.fullmatch(content) is not None


def _times(runs: Sequence[Problem], at: Horizon | int | str | None) -> list[Horizon]:
    """The points of the plot. Raises ``OutOfReach`` if a rule cannot take so many steps."""
    stepped = [run for run in runs if not run.law]
    limits = [step_limit(run) for run in runs if not run.law or takes_minutes(run)]
    end = Horizon.parse(min([DEFAULT_STEPS, *limits]) if at is None else at)
    if not 0 <= end.log10 <= 300:
        raise InputError("compare plots from t = 1 to at most 1e300. Use --far for a later t.")
    for run in stepped:
        step_count(run, end)
    marks = {Horizon.near(end.log10 * k / _PLOT_POINTS) for k in range(_PLOT_POINTS)}
    return [*sorted(t for t in marks if t < end), end]


def _files(out: str | Path | None) -> tuple[Path, ...]:
    if out is None:
        return ()
    path = Path(out)
    if (path.suffix.lower() == ".svg" or is_stream(path)) and not path.is_dir():
        return (path,)
    if path.is_file() or (path.suffix.lower() in (".png", ".pdf", ".jpg", ".html", ".json")):
        raise InputError(f"{path} cannot hold the plot. Name a file ending in .svg, or a folder.")
    return path / "compare.svg", path / "compare.json"


def _chosen(
    problem: Problem, optimizers: Iterable[Choice] | None, with_mirror: bool
) -> list[Choice]:
    def usual(names: Iterable[str]) -> list[Choice]:
        # ngd is normalized without a schedule of its own.
        named = ["ngd" if x == "normalized" and problem.schedule else x for x in names]
        return [*(x for x in named if x != "mirror"), *["mirror"] * with_mirror]

    if optimizers is None:
        return [*usual(DEFAULT_OPTIMIZERS), *([] if problem.rule.built_in else [problem.rule])]
    chosen: list[Choice] = []
    for one in optimizers.split(",") if isinstance(optimizers, str) else optimizers:
        name = one.strip() if isinstance(one, str) else one
        chosen += usual(RULES) if name == "all" else [name]
    if not chosen:
        raise InputError(f"name at least one optimiser: {', '.join(RULES)}.")
    return list(dict.fromkeys(chosen))


def _runs(
    problem: Problem,
    rules: Sequence[Optimizer | Choice],
    steps: str | Iterable[object] | None,
    own_steps: bool | None,
) -> list[Problem]:
    if steps is not None:
        if own_steps or not (sizes := dict.fromkeys(vector(steps))):
            raise InputError("give at least one step, and leave out own_steps.")
        return [problem.replace(optimizer=rule, step=step) for rule in rules for step in sizes]
    is_default = problem.step == problem.replace(step=None).step
    if not (is_default if own_steps is None else own_steps):
        return [problem.replace(optimizer=rule) for rule in rules]
    # Each rule starts from a step that suits descent, which the problem's default need not.
    descent = problem.replace(optimizer="gd", step=None) if is_default else problem
    runs = [descent.replace(optimizer=rule) for rule in rules]
    return [run.replace(step=run.suited_step) for run in runs]


def _entry(
    problem: Problem, times: Sequence[Horizon], far: Horizon, maximisers: dict[str, Target]
) -> Entry:
    def standing(found: Iterate) -> Standing:
        with precision(40):
            w = found.balls()
            angles = {key: target.angle(w) for key, target in maximisers.items()}
            least = least_margin(problem.data, w)
            shares = {key: target.share(w, least) for key, target in maximisers.items()}
        return Standing(found, angles, shares)

    def in_floats() -> Entry:
        return Entry(problem, tuple(map(standing, float_run(problem, times))), in_floats=True)

    law, is_slow = problem.law, takes_minutes(problem)
    if law and is_slow and (law.continuous or times[-1] > Horizon(step_limit(problem))):
        near = "" if law.continuous else f" after t = {step_limit(problem):,}"
        return Entry(problem, failure=f"on this data it is past the limit on work{near}.")
    entry = Entry(problem, in_floats=is_slow or takes_steps(problem, times[-1]))
    try:
        if entry.in_floats:
            return in_floats()
        trajectory = Trajectory(problem, _DIGITS, or_fewer=True)
        entry = replace(entry, path=tuple(standing(trajectory.at(t)) for t in times))
        far = min(far, trajectory.reach)
        return replace(entry, far=standing(trajectory.at(far))) if times[-1] < far else entry
    except (Diverged, Inconclusive) as error:
        if (
            isinstance(error, Inconclusive)
            and may_step(problem)
            and not (entry.path or entry.in_floats)
        ):
            with suppress(Diverged, Inconclusive, OutOfReach):
                return in_floats()
        return replace(entry, failure=str(error))
