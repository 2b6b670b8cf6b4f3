"""Results since the paper, whose claims are in ``theorems/later/``, and what only they need."""

from verify.claims.collection import Paper
from verify.papers.soudry2018 import PAPER

LATER = Paper(
    "later",
    "Later results",
    "our own statements, some of them after the abstracts of later papers",
    folder=PAPER.folder / "later",
    thinning=4,
)
