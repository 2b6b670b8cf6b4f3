"""Search for multiclass data whose residual is unbounded on an open set of inputs.

Such data would be a counterexample to the "almost all" of the multiclass theorem. Every set is
solved exactly. Run ``python benchmarks/multiclass_search.py --sets 40000``.
"""

import argparse
import time

from verify.papers.soudry2018.geometric.multiclass import Search


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--classes", type=int, default=8, help="the most classes, from 3")
    parser.add_argument("--columns", type=int, default=6, help="the most input columns")
    options = parser.parse_args()
    start = time.process_time()
    search = Search().run(options.sets, options.seed, options.classes, options.columns)
    for name, count in sorted(search.tally.items()):
        print(f"{count:8}  {name}")
    print(f"{len(search.survivors):8}  random neighbours of those deep sets that are still deep")
    print(f"{time.process_time() - start:8.0f}  CPU seconds")
    for data in search.survivors:
        print(f"{len(data.classes)} classes, labels {data.labels}, reduced rows {data.rows_text()}")
    return int(bool(search.survivors))


if __name__ == "__main__":
    raise SystemExit(main())
