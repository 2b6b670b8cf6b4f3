"""Several optimisers side by side, against the max-margin directions of several norms."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from verify.commands.compare_log import compare_log
from verify.commands.comparison import DIGITS, Comparison, Entry, Standing
from verify.dynamics import Iterate, Trajectory
from verify.dynamics.stepped.choice import may_step, takes_steps
from verify.dynamics.stepped.run import float_run, step_count, step_limit
from verify.dynamics.trajectory import takes_minutes
from verify.errors import Diverged, Inconclusive, InputError, OutOfReach
from verify.files import is_stream, require_replaceable, write_beside, write_over
from verify.geometry.directions import Target, targets
from verify.model import Horizon, Optimizer, Problem
from verify.model.risk import least_margin
from verify.numbers import precision, rational, vector
from verify.optimisers import RULES
from verify.optimisers.rule import Rule
from verify.progress import tell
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

_PLOT_POINTS = 40
_OUR_FILES = re.compile(
    rb'<svg xmlns="[^"]*" viewBox="[^"]*" stroke-linejoin="round">\n<title>(?s:.*)</svg>\n'
    rb'|\{"schema":\d+,.*"loss":.*"max_margin":.*\}\n'
)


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
    for file in files:
        require_replaceable(file, _is_comparison, "a comparison")
    if own is None or optimizers is not None:
        settings = problem.optimizer if isinstance(problem.optimizer, Optimizer) else Optimizer()
        settings = settings if norm is None else replace(settings, norm=rational(norm))
        rules = [
            replace(settings, name=one) if isinstance(one, str) else one
            for one in _chosen(problem, optimizers, with_mirror=settings.norm != 2)
        ]
        runs = _runs(problem, rules, steps, own_steps)
        times, beyond = _times(runs, at), Horizon.parse(far)
        maximisers = targets(problem.data, settings.norm)
        try:
            for run in runs:
                if progress is not None:
                    progress(len(entries), len(runs), f"runs, now {run.rule.name}")
                entries.append(_entry(run, times, beyond, maximisers))
        except KeyboardInterrupt as interrupt:
            if files and entries:
                _written(Comparison(problem, maximisers, tuple(entries)), files)
                share = f"{len(entries)} of {len(runs)} runs had finished"
                interrupt.add_note(f"{share}. Their plot: {files[0]}")
            raise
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
    outputs = {files[0]: result.svg().encode()}
    if len(files) > 1:
        outputs[files[1]] = msgspec.json.encode(result.to_json()) + b"\n"
    write_over(outputs, _is_comparison, "a comparison")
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
        trajectory = Trajectory(problem, DIGITS, or_fewer=True)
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
