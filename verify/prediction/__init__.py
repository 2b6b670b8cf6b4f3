"""The symbolic side: the predicted path, and the expansion of a quantity along it."""
