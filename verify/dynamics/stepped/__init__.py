"""Runs that take every step, in floats."""
