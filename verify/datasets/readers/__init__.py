"""Every format becomes a ``Table`` of text cells, and one path leads from there to a dataset."""
