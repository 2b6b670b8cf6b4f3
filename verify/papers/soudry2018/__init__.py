"""The first paper, whose claims are in ``theorems/``. This package holds what only they need."""

from pathlib import Path

from verify.claims.collection import DEFAULT_ID, Paper
from verify.papers.soudry2018.setting import AT_SCALE, setting

_PACKAGE = Path(__file__).resolve().parents[2]

PAPER = Paper(
    DEFAULT_ID,
    "The Implicit Bias of Gradient Descent on Separable Data",
    "D. Soudry, E. Hoffer, M. S. Nacson, S. Gunasekar and N. Srebro, JMLR 19 (2018)",
    headline="main-theorem",
    # A wheel carries the folder inside the package.
    folder=(_PACKAGE if (_PACKAGE / "theorems").is_dir() else _PACKAGE.parent) / "theorems",
    gist="gradient descent turns towards the maximum-margin direction",
    results={
        "main-theorem": "the main theorem",
        "bounded-residual": "the bounded residual",
        "iterated-log-decomposition": "the iterated-logarithm decomposition",
        "rate-direction": "the rate of the direction",
        "rate-angle": "the rate of the angle",
        "rate-margin": "the rate of the margin",
        "rate-loss": "the rate of the loss",
    },
    caveat="our copy of the paper lacks its displayed equations",
    datasets=("generic", "depth-2", "depth-3", "mixed-depth-3", "off-span", "slow-mode", "iris"),
    setting=setting,
    at_scale=AT_SCALE,
)
