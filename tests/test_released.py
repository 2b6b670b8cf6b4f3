"""What was released keeps working. ``stored/released.json`` lists it, and may only grow.

At a release, ``python tests/test_released.py`` adds what is new, and of the members of a class
only those that the reference lists.
"""

import contextlib
import dataclasses
import importlib
import inspect
import json
import re
import tempfile
from pathlib import Path

import pytest

import verify
from verify.cli import cli, run

RELEASED = Path(__file__).parent / "stored" / "released.json"

NAMES = {
    "verify": None,
    "verify.claims": None,
    "verify.datasets": None,
    "verify.datasets.strategies": None,
    "verify.proofs": None,
    "verify.dynamics": ["Trajectory", "reference_iterate", "float_run", "total_loss"],
    "verify.geometry": [
        *("solve", "constants", "max_margin", "Geometry", "NotSeparable"),
        *("angle", "direction_gap", "least_margin", "ray_offset", "target"),
    ],
    "verify.losses": ["EXPONENTIAL", "LOGISTIC", "as_loss"],
    "verify.certificates": ["certify", "enclose"],
    "verify.numbers": [
        *("precision", "ball", "balls", "dot", "norm"),
        *("total", "rational", "rounded_up", "significant"),
    ],
    "verify.extensions.relu": ["Network", "train_layer", "examples_of", "first_to_freeze"],
    "verify.extensions.convnet": ["train"],
    "verify.extensions.regularisation": ["regularised"],
    "verify.extensions.least_squares": ["LeastSquares"],
    "verify.extensions.factorisation": [
        *("factorised_flow", "nuclear_solution", "measurements", "nuclear_margin"),
    ],
}
"""None stands for the module's ``__all__``."""

ROWS = "--rows=1,0;1,1"
RUNS = [
    ["check", "kkt-conditions", "--rows=1", "--jobs", "1"],
    ["analyze", ROWS],
    ["iterate", ROWS, "--at", "10"],
    ["expand", ROWS, "--quantity", "w[1]"],
    ["certify", ROWS, "--from", "1e100", "--out", "certificate.json"],
    ["recheck", "certificate.json"],
    ["conjecture", "residual = O(1)", ROWS],
    ["fuzz", "squared-norm-identity"],
    ["compare", "--rows=1,3", "--at", "100"],
    ["compare", ROWS, "--log", str(RELEASED.parent / "log.csv")],
    ["replay", str(RELEASED.parent / "conjecture-1.json")],
    ["claims"],
    ["datasets"],
]


def parameters(name, function):
    """Each parameter, with its place if it can be passed by position."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_place = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({parameter.name}{f' at {place}' * by_place})"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name} is optional)"


def python_names():
    for module_name, listed in NAMES.items():
        module = importlib.import_module(module_name)
        for short in listed or module.__all__:
            name, value = f"{module_name}.{short}", getattr(module, short)
            yield name
            if inspect.isfunction(value):
                yield from parameters(name, value)
            elif inspect.isclass(value) and not issubclass(value, Exception | str):
                yield from parameters(name, value)
                fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
                yield from (f"{name}.{field.name}" for field in fields)
                for member in (member for member in dir(value) if not member.startswith("_")):
                    yield f"{name}.{member}"
                    if inspect.isroutine(method := getattr(value, member)) and callable(method):
                        yield from parameters(f"{name}.{member}", method)


def options():
    for command in cli.commands:
        for parameter in cli.get_command(None, command).params:
            yield from (f"verify {command} {flag}" for flag in parameter.opts)


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]")


def json_keys():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for arguments in RUNS:
            with open("answer.json", "w") as answer, contextlib.redirect_stdout(answer):
                assert run([*arguments, "--json"]) in (0, 1), arguments
            yield from keys(json.loads(Path("answer.json").read_bytes()), arguments[0])


def claim_ids():
    return (claim.id for claim in verify.built_in_claims("all"))


SURFACE = (python_names, options, json_keys, claim_ids)


@pytest.mark.parametrize("part", SURFACE, ids=lambda part: part.__name__)
def test_nothing_released_is_gone(part):
    assert set(json.loads(RELEASED.read_text())[part.__name__]) - set(part()) == set()


def is_promised(name):
    reference = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")
    member = re.match(r"[a-z_.]+\.([A-Z]\w*)\.(\w+)", name)
    return not member or re.search(r"(?m)^\| `{}` \|.*`{}`".format(*member.groups()), reference)


if __name__ == "__main__":
    before = json.loads(RELEASED.read_text())
    after = {
        part.__name__: sorted({*before[part.__name__], *filter(is_promised, part())})
        for part in SURFACE
    }
    RELEASED.write_text(json.dumps(after, indent=0, ensure_ascii=False) + "\n")
