"""Imports go one way, and claim files use only what any user may."""

import ast
import graphlib
import importlib
from collections import defaultdict
from pathlib import Path

import grimp
import pytest

from verify.user_code import load_module

ROOT = Path(__file__).parents[1]
NAMES = load_module(ROOT / "tests" / "test_released.py").NAMES
OWN_PACKAGE = {
    "theorems/[0-9]*": "verify.papers.soudry2018",
    "theorems/later": "verify.papers.later",
    "examples": None,
}


def imported(source):
    """Each module and name that a file takes from the workbench, and what it calls the name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules = (alias.name for alias in node.names if alias.name.startswith("verify."))
            yield from ((module, None, module) for module in modules)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "verify":
            yield from ((node.module, x.name, x.asname or x.name) for x in node.names)


def is_public(module, name):
    if name is None or f"{module}.{name}" in NAMES:
        return name is not None or module in NAMES
    return module in NAMES and name in (NAMES[module] or importlib.import_module(module).__all__)


def internals(source, own_package=None):
    return [
        f"{module}.{name}"
        for module, name, _ in imported(source)
        if not is_public(module, name) and not (own_package and module.startswith(own_package))
    ]


def claim_files(*folders):
    return [path for folder in folders for path in sorted(ROOT.glob(f"{folder}/**/*.py"))]


@pytest.mark.parametrize("folder", OWN_PACKAGE)
def test_claim_files_import_only_what_is_public_or_their_collections_own(folder):
    found = {p.name: internals(p.read_text(), OWN_PACKAGE[folder]) for p in claim_files(folder)}
    assert len(found) > 5
    assert {name: names for name, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "line",
    [
        "from verify.series.series import Series",
        "from verify.numbers import abbreviated",
        "import verify.linalg",
        "from verify.papers.soudry2018 import PAPER",
    ],
)
def test_an_internal_import_is_noticed(line):
    assert internals(line)


def test_no_imported_name_has_two_meanings_in_claim_files():
    meanings = defaultdict(dict)
    for path in claim_files(*OWN_PACKAGE):
        for module, name, called in imported(path.read_text()):
            value = getattr(importlib.import_module(module), name, None) if name else None
            value = importlib.import_module(f"{module}.{name}") if value is None else value
            meanings[called][id(value)] = module
    assert {name: [*homes.values()] for name, homes in meanings.items() if len(homes) > 1} == {}


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph("verify", exclude_type_checking_imports=True, cache_dir=None)
    order = graphlib.TopologicalSorter(
        {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    )
    assert len(list(order.static_order())) == len(graph.modules)
