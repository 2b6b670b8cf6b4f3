"""The built-in collections of claims, each with the machinery that only it needs."""

from verify.papers.later import LATER
from verify.papers.soudry2018 import PAPER

COLLECTIONS = (PAPER, LATER)

__all__ = ["COLLECTIONS", "LATER", "PAPER"]
