"""A workbench for "The Implicit Bias of Gradient Descent on Separable Data" (JMLR, 2018).

Each command of ``verify`` is a function here. Names load on first use, so importing is instant.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.commands.analyze import analyze as analyze
    from verify.commands.certify import certify as certify
    from verify.commands.check import check as check
    from verify.commands.compare import compare as compare
    from verify.commands.conjecture import conjecture as conjecture
    from verify.commands.expand import expand as expand
    from verify.commands.fuzz import fuzz as fuzz
    from verify.commands.iterate import iterate as iterate
    from verify.commands.recheck import recheck as recheck
    from verify.commands.replay import replay as replay
    from verify.commands.report import write_report as write_report
    from verify.datasets import load as load
    from verify.errors import Diverged as Diverged
    from verify.errors import Inapplicable as Inapplicable
    from verify.errors import Inconclusive as Inconclusive
    from verify.errors import InputError as InputError
    from verify.errors import VerifyError as VerifyError
    from verify.model import Dataset as Dataset
    from verify.model import Horizon as Horizon
    from verify.model import Optimizer as Optimizer
    from verify.model import Problem as Problem
    from verify.optimisers.rule import Rule as Rule
    from verify.optimisers.rule import load_rule as load_rule
    from verify.quantities import Quantity as Quantity
    from verify.records.verdicts import Verdict as Verdict
    from verify.runner.discovery import built_in_claims as built_in_claims

_COMMANDS = "analyze certify check compare conjecture expand fuzz iterate recheck replay"
_NAMES = {f"commands.{name}": name for name in _COMMANDS.split()} | {
    "commands.report": "write_report",
    "datasets": "load",
    "errors": "Diverged Inapplicable Inconclusive InputError VerifyError",
    "model": "Dataset Horizon Optimizer Problem",
    "optimisers.rule": "load_rule Rule",
    "quantities": "Quantity",
    "records.verdicts": "Verdict",
    "runner.discovery": "built_in_claims",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        return getattr(importlib.import_module(f"verify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
