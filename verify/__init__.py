"""A workbench for "The Implicit Bias of Gradient Descent on Separable Data" (JMLR, 2018).

Each command of ``verify`` is a function here. Names load on first use, so importing is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
