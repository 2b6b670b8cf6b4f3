"""The sizes of data past which work is refused.

Exact work applies a projector of d² entries to each of N rows, or makes a ball of every entry.
"""

from verify.model.dataset import Dataset

MOST_WORK = 4_000_000
MOST_ENTRIES = 500_000
MOST_SAMPLED_DIMENSIONS = 20_000
"""A hundred iterates, kept as balls, then take over a gigabyte."""


def past_exact_limit(data: Dataset, room: int = 1) -> str:
    """The limit that the data is past, in words, or nothing. Lighter work has more ``room``.

    >>> past_exact_limit(Dataset.from_rows([[1] * 200] * 150))
    'N·d² = 4,000,000, and 150 rows in 200 dimensions make 6,000,000'
    """
    entries = data.size * data.dimension
    sizes = (("N·d²", entries * data.dimension, room * MOST_WORK), ("N·d", entries, MOST_ENTRIES))
    for name, size, most in sizes if data.is_large else ():
        if size > most:
            shape = f"{data.size:,} rows in {data.dimension:,} dimensions"
            return f"{name} = {most:,}, and {shape} make {size:,}"
    return ""


def past_sampling_limit(data: Dataset) -> str:
    """The same for work that keeps the iterates of many horizons."""
    if data.dimension <= MOST_SAMPLED_DIMENSIONS:
        return ""
    return f"{MOST_SAMPLED_DIMENSIONS:,} dimensions, and the data has {data.dimension:,}"
