"""Losses of the margin: the type, the built-in ones, and those given by a formula."""
