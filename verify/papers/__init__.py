"""The built-in collections of claims, each with the machinery that only it needs."""

from verify.papers.soudry2018 import PAPER

__all__ = ["PAPER"]
