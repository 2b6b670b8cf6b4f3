"""Where data comes from: files and arrays, the built-in sets, and Hypothesis strategies."""

import importlib
from types import ModuleType

from verify.datasets.builtin import NAMES, named
from verify.datasets.loading import load

__all__ = ["NAMES", "load", "named", "strategies"]


def __getattr__(name: str) -> ModuleType:
    # Hypothesis is slow to import, and only searches need it.
    if name == "strategies":
        return importlib.import_module("verify.datasets.strategies")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
