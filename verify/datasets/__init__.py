"""Where data comes from: files and arrays, the built-in sets, and Hypothesis strategies."""

import lazy_loader

from verify.datasets.builtin import NAMES, named
from verify.datasets.loading import load

__all__ = ["NAMES", "load", "named", "strategies"]

# Hypothesis is slow to import, and only searches need it.
__getattr__ = lazy_loader.attach(__name__, ["strategies"])[0]
