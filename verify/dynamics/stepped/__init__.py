"""Runs that take every step, in floats or at any precision."""
