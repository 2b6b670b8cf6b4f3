"""The ring of series in t and its iterated logarithms. It knows nothing of descent."""
