"""A user's own training run: reading its log, checking it against the path, and explaining it."""
