"""A workbench for "The Implicit Bias of Gradient Descent on Separable Data" (JMLR, 2018).

Each command of ``verify`` is a function here. Names load on first use, so importing is instant.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.commands.analyze import analyze
    from verify.commands.certify import certify
    from verify.commands.check import check
    from verify.commands.compare import compare
    from verify.commands.conjecture import conjecture
    from verify.commands.expand import expand
    from verify.commands.fuzz import fuzz
    from verify.commands.iterate import iterate
    from verify.commands.recheck import recheck
    from verify.commands.replay import replay
    from verify.commands.report import write_report
    from verify.datasets import load
    from verify.errors import Diverged, Inapplicable, Inconclusive, InputError, VerifyError
    from verify.model import Dataset, Horizon, Optimizer, Problem
    from verify.optimisers.rule import Rule, load_rule
    from verify.quantities import Quantity
    from verify.records.verdicts import Verdict
    from verify.runner.discovery import built_in_claims

__all__ = [
    "Dataset",
    "Diverged",
    "Horizon",
    "Inapplicable",
    "Inconclusive",
    "InputError",
    "Optimizer",
    "Problem",
    "Quantity",
    "Rule",
    "Verdict",
    "VerifyError",
    "analyze",
    "built_in_claims",
    "certify",
    "check",
    "compare",
    "conjecture",
    "expand",
    "fuzz",
    "iterate",
    "load",
    "load_rule",
    "recheck",
    "replay",
    "write_report",
]

_HOMES = {
    **dict.fromkeys(("Dataset", "Horizon", "Optimizer", "Problem"), "model"),
    **dict.fromkeys(
        ("Diverged", "Inapplicable", "Inconclusive", "InputError", "VerifyError"), "errors"
    ),
    **dict.fromkeys(("Rule", "load_rule"), "optimisers.rule"),
    "Quantity": "quantities",
    "Verdict": "records.verdicts",
    "built_in_claims": "runner.discovery",
    "load": "datasets",
    "write_report": "commands.report",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        return getattr(
            importlib.import_module(f"verify.{_HOMES.get(name, 'commands.' + name)}"), name
        )


def __dir__() -> list[str]:
    return __all__
