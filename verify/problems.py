"""The forms of a problem: as claims name it, as records store it, as options, and as JSON."""

import os
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from verify import datasets
from verify.losses import LOGISTIC
from verify.model import Dataset, Optimizer, Problem
from verify.numbers import rational_text
from verify.optimisers.rule import NO_FILE, load_rule
from verify.records.problems import SETTINGS, ProblemRecord

Example: TypeAlias = str | Dataset | Problem
"""A problem; or a dataset or the name of a built-in one, with the default loss, step and start."""

_MOST_TYPED_ENTRIES = 400


def as_problem(example: Example) -> Problem:
    """Give a dataset, a built-in name or rows such as ``"1,0;1,1"`` the default loss and step."""
    if isinstance(example, Problem):
        return example
    is_name = isinstance(example, str) and example[:1].isalpha()
    return Problem(datasets.load(example) if is_name else example)


def size_of(problem: Problem) -> tuple[int, ...]:
    """Orders problems, the easiest to read first."""
    data = problem.data
    settings = (problem.step, *problem.init, *data.weights, *data.shifts)
    return (
        data.size,
        data.dimension,
        len(data.rows_text()),
        sum(len(rational_text(value)) for value in settings) + sum(map(bool, problem.init)),
        problem.loss != LOGISTIC,
    )


def record_of(problem: Problem, folder: Path = Path(), with_rows: bool = True) -> ProblemRecord:
    """The exact stored form of a problem. A rule's file is named as seen from ``folder``."""
    chosen = problem.optimizer
    record = ProblemRecord(
        rows=[list(map(rational_text, row)) for row in problem.data.rows] if with_rows else [],
        loss=problem.loss.name,
        step=rational_text(problem.step),
        init=list(map(rational_text, problem.init)),
        group_size=problem.data.group_size,
        optimizer=chosen.name,
        schedule=rational_text(problem.schedule),
        weight_decay=rational_text(problem.weight_decay),
        weights=list(map(rational_text, problem.data.weights)),
        shifts=list(map(rational_text, problem.data.shifts)),
        mean=problem.data.mean,
    )
    if isinstance(chosen, Optimizer):
        texts = {name: rational_text(getattr(chosen, name)) for name in SETTINGS.keys() - {"seed"}}
        return replace(record, seed=chosen.seed, **texts)
    path, name = chosen.source
    file = NO_FILE if path is None else os.path.relpath(path, folder.resolve())
    settings = {key: str(value) for key, value in chosen.settings().items()}
    return replace(record, rule=f"{file}:{name}", settings=settings)


def problem_of(record: ProblemRecord, folder: Path = Path()) -> Problem:
    """The problem that ``record_of`` stored. If it has a user's rule, this runs that file."""
    data = Dataset(Dataset.from_rows(record.rows).rows, group_size=record.group_size)
    data = data.weighted(record.weights, record.shifts, mean=record.mean)
    settings = {name: getattr(record, name) for name in SETTINGS}
    own = record.rule and load_rule(os.path.join(folder, record.rule), record.settings)
    rule = own or Optimizer(record.optimizer, **settings)
    return Problem(
        data, record.loss, record.step, record.init, rule, record.schedule, record.weight_decay
    )


def options_of(problem: Problem) -> list[str]:
    """Command-line words that state a problem, or none if its rows or its rule cannot be typed."""
    data = problem.data
    if NO_FILE in record_of(problem, with_rows=False).rule:
        return []
    name, intercept = data.name.removesuffix(" with intercept"), data.has_intercept
    is_named = name == "iris" or (name in datasets.NAMES and not intercept)
    if is_named and datasets.named(name, intercept).rows == data.rows:
        return [name, *["--intercept"] * intercept, *record_of(problem).run_options()]
    return record_of(problem).options() if data.size * data.dimension <= _MOST_TYPED_ENTRIES else []


def settings_json(problem: Problem) -> dict[str, Any]:
    """A rule's settings. Those of a user's have a key of their own, since any name may occur."""
    settings = problem.rule.settings()
    return settings if problem.rule.built_in else {"settings": settings}


def extras_json(problem: Problem) -> dict[str, Any]:
    """The schedule, the weight decay and the form of the loss, each only where there is one."""
    data = problem.data
    numbers = {"schedule": problem.schedule, "weight_decay": problem.weight_decay}
    lists = {"weights": data.weights, "shifts": data.shifts, "temperatures": data.temperatures}
    found: dict[str, Any] = {name: rational_text(x) for name, x in numbers.items() if x}
    found |= {name: list(map(rational_text, values)) for name, values in lists.items() if values}
    return found | ({"mean": True} if data.mean else {})


def json_of(problem: Problem) -> dict[str, Any]:
    """All but the rows, as a command's JSON gives it."""
    return {
        **settings_json(problem),
        **extras_json(problem),
        "loss": problem.loss.name,
        "step": rational_text(problem.step),
        "step_inside_bound": problem.step_inside_bound,
        "init": list(map(rational_text, problem.init)),
        "optimizer": problem.rule.name,
    }
