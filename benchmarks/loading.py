"""CPU time and peak memory of reading a CSV file of a million rows, five features and a label."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from verify.datasets import load

ROWS = 10**6


def write(path: Path, cell_format: str) -> None:
    points = np.random.default_rng(0).normal(size=(ROWS, 5))
    table = np.c_[points, points[:, 0] > 0]
    np.savetxt(path, table, [cell_format] * 5 + ["%d"], ",", header="a,b,c,d,e,label", comments="")


def measure(path: Path) -> str:
    start = time.process_time()
    size = load(path).size
    seconds = time.process_time() - start
    unit = 2**20 if sys.platform == "darwin" else 2**10
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    return f"{size} rows in {seconds:.1f} s and {megabytes:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "points.csv")
        for cells in ("%.3f", "%.17g"):
            write(file, cells)
            with ProcessPoolExecutor(1) as fresh:
                print(f"cells like {cells % np.pi}: {fresh.submit(measure, file).result()}")
