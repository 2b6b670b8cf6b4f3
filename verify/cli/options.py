"""The options that describe a problem, shared by every command that takes data."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

import verify
from verify.cli.output import FILE, notice
from verify.errors import InputError
from verify.progress import tell
from verify.user_code import load_module

Command = Callable[..., Any]
Given = dict[str, Any]
_T = TypeVar("_T")

# Each key is an option's name and an argument of ``verify.datasets.load``, but for group_size.
_READING: dict[str, dict[str, Any]] = {
    "signed": {"is_flag": True, "help": "The file has no labels: its rows are already y·x."},
    "label": {"metavar": "NAME", "help": "The label column: its name, its number from 1, or last."},
    "labels": {"metavar": "FILE", "help": "A file that holds the labels."},
    "classes": {"metavar": "NEG,POS", "help": "Keep these classes, in this order."},
    "intercept": {"is_flag": True, "help": "Append a 1 to each row before the labels fold in."},
    "multiclass": {"is_flag": True, "help": "Keep every class, and use the softmax loss."},
    "group_size": {
        "type": click.IntRange(1),
        "metavar": "K",
        "help": "With --rows: each K rows in turn share one softmax.",
    },
    "ignore": {"metavar": "NAME", "multiple": True, "help": "Leave out a column. May be repeated."},
    "keep": {"metavar": "NAME", "multiple": True, "help": "Keep a column that numbers the rows."},
    "drop_incomplete": {"is_flag": True, "help": "Leave out the rows that have a missing cell."},
    "round": {"type": int, "metavar": "DIGITS", "help": "Keep so many significant digits."},
    "header": {"type": bool, "metavar": "yes|no", "help": "Whether a row names the columns."},
    "delimiter": {"metavar": "CHAR", "help": "What separates cells: a character, tab or space."},
    "decimal": {"metavar": "point|comma", "help": "The decimal mark, where a file leaves doubt."},
    "encoding": {"metavar": "NAME", "help": "The encoding of a text file, such as cp1251."},
    "sheet": {"metavar": "NAME", "help": "The sheet, array or zipped file that has the data."},
    "file_format": {"metavar": "NAME", "help": "csv, xlsx, npy, npz, mat, arff or libsvm."},
    "binary_floats": {"is_flag": True, "help": "Take stored floats at their exact binary value."},
}
# These too, and they are also arguments of ``Dataset.weighted``.
_WEIGHING: dict[str, dict[str, Any]] = {
    "weights": {"metavar": "LIST|COLUMN", "help": "Each example's c in Σ c·ℓ(Δ·x·w + ι)."},
    "shifts": {"metavar": "LIST|COLUMN", "help": "Each example's ι."},
    "temperatures": {"metavar": "LIST|COLUMN", "help": "Each example's Δ."},
    "mean": {"is_flag": True, "help": "Divide the loss by the number of examples."},
}
_READING |= _WEIGHING
_RUNNING: dict[str, dict[str, Any]] = {
    "loss": {"metavar": "LOSS", "help": "logistic (default), exp, sigmoid, or a formula in u."},
    "step": {"metavar": "Q", "help": "The step η. Default: a simple fraction inside the bound."},
    "init": {"metavar": "W", "help": 'The start w(0), such as "0,1". Default: 0.'},
    "optimizer": {
        "metavar": "NAME",
        "help": "gd (default), flow, heavy-ball, nesterov, cyclic-sgd, sgd, ngd, unit-gradient, "
        "normalized, adam, adagrad, coordinate, sign or mirror.",
    },
    "schedule": {"metavar": "P", "help": "Update t = 0, 1, … has the step η·(t+1)^P. Default: 0."},
    "weight_decay": {"metavar": "Q", "help": "Add −(the step)·Q·w to every move. Default: 0."},
    "momentum": {"metavar": "Q", "help": "The momentum β. Default: 0.9."},
    "epsilon": {"metavar": "Q", "help": "The ε of adam and adagrad. Default: 1e-8."},
    "beta2": {"metavar": "Q", "help": "The β₂ of adam. Default: 0.999."},
    "norm": {
        "metavar": "P",
        "help": "The p > 1 in mirror's potential ‖w‖ₚᵖ/p. Default: 2.",
    },
    "optimizer_seed": {"type": int, "metavar": "N", "help": "The seed of sgd. Default: 0."},
    "rule": {"metavar": "FILE.py:NAME", "help": "Your own update rule. This runs the file."},
    "setting": {"metavar": "NAME=Q", "multiple": True, "help": "A setting of that rule."},
}
_EXACT_SETTINGS = ("momentum", "epsilon", "beta2", "norm")
_OPTIMIZER_SETTINGS = {name: name for name in _EXACT_SETTINGS} | {"optimizer_seed": "seed"}


def _defined_in(context: click.Context, option: click.Parameter, files: list[Path]) -> list[Any]:
    found = []
    for file in files:
        own = [x for x in vars(load_module(file)).values() if isinstance(x, verify.Quantity)]
        if not own:
            raise InputError(f"{file} has no Quantity at its top level.")
        found += own
    return list(dict.fromkeys(found))


define_option = click.option(
    "--define",
    "quantities",
    metavar="FILE.py",
    multiple=True,
    type=FILE,
    callback=_defined_in,
    help="Use the quantities that this file defines. This runs the file.",
)


def problem_options(
    positional: bool = True,
    required: bool = True,
    every_optimizer: bool = False,
    searches: bool = False,
) -> Callable[[Command], Command]:
    """Add the data and problem options to a command, which receives them as ``problem``.

    Data comes as the argument DATA, or as ``--data`` if not ``positional``. If it is not
    ``required`` and is absent, ``problem`` is None. A command that runs ``every_optimizer``
    accepts their settings without ``--optimizer``, and several steps, of which this has the first.
    One that ``searches`` gets, in the absence of data, the other options as ``keep_to``.
    """
    where, options = "DATA" if positional else "--data", _READING | _RUNNING
    if every_optimizer:
        options["step"] = {"metavar": "Q", "multiple": True, "help": "A step η. May be repeated."}

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def command(*args: Any, **others: Any) -> Any:
            data, rows, gram = (others.pop(name) for name in ("data", "rows", "gram"))
            reading, running = _take(others, _READING), _take(others, _RUNNING)
            if every_optimizer and "step" in running:
                running["step"] = running["step"][0]
            if (data, rows, gram) != (None, None, None):
                from verify.geometry.ties import with_tie_notice

                dataset = with_tie_notice(_data(data, rows, gram, reading, where))
                for text in dataset.notices:
                    notice(text)
                tell("setting up the problem")
                problem = verify.Problem(dataset, **_arguments(running, every_optimizer))
                tell("")
                return function(*args, problem=problem, **others)
            remedy = f'Give {where}, a file or a built-in name, or --rows such as "1,0;1,1".'
            if required:
                raise InputError(f"there is no data. {remedy}")
            if searches and reading.keys() <= {"mean"}:
                kept = _arguments(running, every_optimizer) | reading
                return function(*args, problem=None, keep_to=kept, **others)
            for name in reading | running:
                raise InputError(f"{_flag(name)} needs data to act on. {remedy}")
            return function(*args, problem=None, **others)

        decorators = [
            click.argument("data", required=False)
            if positional
            else click.option("--data", metavar="DATA", help="A data file or a built-in name."),
            click.option("--rows", metavar="ROWS", help='Rows that are already y·x: "1,0;1,1".'),
            click.option("--gram", metavar="MATRIX|FILE", help="The inner products of such rows."),
            *(click.option(_flag(name), **how) for name, how in options.items()),
        ]
        decorated: Command = command
        for decorator in reversed(decorators):
            decorated = decorator(decorated)
        return decorated

    return decorate


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _take(arguments: dict[str, Any], options: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Remove these options from the arguments, and return those that the user gave."""
    source = click.get_current_context().get_parameter_source
    values = {name: arguments.pop(name) for name in options}
    default = click.core.ParameterSource.DEFAULT
    return {name: value for name, value in values.items() if source(name) is not default}


def _data(
    data: str | None, rows: str | None, gram: str | None, reading: Given, where: str
) -> "verify.Dataset":
    from verify.numbers import vector

    sources = {where: data, "--rows": rows, "--gram": gram}
    flag, *others = (name for name, value in sources.items() if value is not None)
    if others:
        raise InputError(f"give either {flag} or {others[0]}, not both.")
    is_matrix = gram and re.fullmatch(r"[^a-df-zA-DF-Z_]*", gram) and not os.path.isfile(gram)
    if rows is None and not is_matrix:
        if "group_size" in reading:
            raise InputError("--group-size goes with --rows. For labelled data use --multiclass.")
        return verify.load(sources[flag], **reading, gram=gram is not None)
    for name in sorted(reading.keys() - {"signed", "group_size", "round", *_WEIGHING}):
        raise InputError(
            f"{_flag(name)} does not apply to {flag}, whose rows are already y·x. "
            "Leave it out, or put labelled data in a file."
        )
    typed = _naming(flag, verify.Dataset.from_rows, rows or gram or "").rounded(
        reading.get("round")
    )
    if is_matrix:
        typed = _naming(flag, verify.Dataset.from_gram, typed.rows)
    grouped = replace(typed, group_size=reading.get("group_size", 1))
    lists: Given = {
        name: value if name == "mean" else _naming(_flag(name), vector, value)
        for name, value in reading.items()
        if name in _WEIGHING
    }
    return grouped.weighted(**lists)


def _arguments(running: Given, every_optimizer: bool) -> Given:
    """What the options give ``Problem`` besides its data."""
    from verify.losses import as_loss
    from verify.model import Optimizer
    from verify.numbers import rational, vector

    readers: dict[str, Command] = {"loss": as_loss, "init": vector}
    readers |= dict.fromkeys(("step", "schedule", "weight_decay", *_EXACT_SETTINGS), rational)
    given = {
        name: _naming(_flag(name), readers[name], value) if name in readers else value
        for name, value in running.items()
    }
    flags = [name for name in _OPTIMIZER_SETTINGS if name in given]
    settings = {_OPTIMIZER_SETTINGS[name]: given.pop(name) for name in flags}
    if "rule" in given:
        if "optimizer" in given:
            raise InputError("give either --optimizer or --rule, not both.")
        settings |= dict(pair.partition("=")[::2] for pair in given.pop("setting", ()))
        place = given.pop("rule")
        if every_optimizer and "norm" in flags and "norm" not in verify.load_rule(place).settings():
            del settings["norm"]  # It then only names a target.
        return given | {"optimizer": verify.load_rule(place, settings)}
    if "setting" in given:
        raise InputError("--setting goes with --rule.")
    optimizer = Optimizer(given.pop("optimizer", "gd"), **settings)
    for name in () if every_optimizer else flags:
        if _OPTIMIZER_SETTINGS[name] not in optimizer.rule.settings():
            idle = f"{_flag(name)} has no effect on {optimizer.name}."
            if "optimizer" not in running:
                raise InputError(f"{idle} Choose an --optimizer.")
            notice(idle)
    return given | ({"optimizer": optimizer} if flags or "optimizer" in running else {})


def _naming(flag: str, read: Callable[[Any], _T], text: object) -> _T:
    """Read an option's text, and name the option in any complaint."""
    try:
        return read(text)
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None


def typed_problem() -> list[str]:
    """The words that stated the problem, for a report to repeat: the data, then each option.

    An absolute path becomes relative to the working folder.
    """
    context = click.get_current_context()
    words: list[str] = []
    for option in _problem_parameters():
        name = option.name or ""
        if context.get_parameter_source(name) is not click.core.ParameterSource.COMMANDLINE:
            continue
        value, flag = context.params[name], option.opts[0]
        if name in ("data", "labels", "gram", "rule") and os.path.isabs(value):
            value = _relative(Path(value))
        if name == "data":
            words.append(f"./{value}" if value.startswith("-") else value)
        elif getattr(option, "is_flag", False):
            words.append(flag)
        else:
            for text in map(str, value if option.multiple else [value]):
                words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


def _relative(path: Path) -> str:
    try:
        return os.path.relpath(path.parent.resolve() / path.name)
    except ValueError:  # It is on another drive.
        return path.name


@functools.cache
def _problem_parameters() -> list[click.Parameter]:
    return click.command("any")(problem_options()(lambda problem: None)).params
