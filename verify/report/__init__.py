"""Static pages, built from ``Results`` alone. They need no network and no scripts."""

from verify.report.site import render

__all__ = ["render"]
