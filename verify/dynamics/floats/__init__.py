"""Descent on large data, in floats: real steps, then panels, then a line that it keeps to."""
