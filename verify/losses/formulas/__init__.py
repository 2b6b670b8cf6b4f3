"""Losses given by a formula: reading it, evaluating it, and proving what the paper assumes."""
