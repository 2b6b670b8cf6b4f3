"""The workbench beside other ways to get the same answers: CPU time and correct digits.

Run ``python benchmarks/peers.py [trajectories] [svm] [levels]`` after ``pip install ".[peers]"``.
A peer that is not installed is skipped. Each cell runs in a process of its own, under a cap.
"""

import argparse
import multiprocessing
import os
import signal
import time
import warnings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mpmath
import peer_solvers
import peer_trajectories

MOST_DIGITS = 30
SET_UP_SECONDS = 60


def correct_digits(found, truth, by_coordinate):
    """Correct significant digits: of the worst coordinate, or relative to the whole vector."""
    with mpmath.workdps(200):
        truth = [mpmath.mpmathify(x) for x in truth]
        errors = [abs(mpmath.mpmathify(x) - y) for x, y in zip(found, truth, strict=True)]
        sizes = map(abs, truth) if by_coordinate else [mpmath.norm(truth)] * len(truth)
        if not all(map(mpmath.isfinite, errors)):
            return "fails"
        error = max(e / size for e, size in zip(errors, sizes, strict=True))
        digits = int(max(0, -mpmath.log10(error))) if error else None
    return "exact" if digits is None else f"{min(digits, MOST_DIGITS)} digits"


def _work(prepare, judge, cap, pipe):
    """``prepare`` imports and compiles, off the clock, and returns the work to time."""
    warnings.simplefilter("ignore")
    try:
        signal.setitimer(signal.ITIMER_PROF, SET_UP_SECONDS)
        work = prepare()
        # With no handler, this signal ends the process even inside compiled code.
        signal.setitimer(signal.ITIMER_PROF, cap)
        # While that timer runs, the process's clock moves in coarse ticks; the thread's does not.
        start = time.thread_time()
        found = work()
        seconds = time.thread_time() - start
        signal.setitimer(signal.ITIMER_PROF, 0)
        pipe.send(f"{judge(found)}, {seconds:.2g} s")
    except ModuleNotFoundError as missing:
        pipe.send(f"skipped: no {missing.name}")
    except NotImplementedError as reason:
        pipe.send(str(reason))
    except Exception as error:
        pipe.send(f"fails ({type(error).__name__})")


def cell(prepare, judge, cap):
    context = multiprocessing.get_context("fork")
    here, there = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(prepare, judge, cap, there))
    process.start()
    there.close()
    try:
        return here.recv()
    except EOFError:
        process.join()
        return f"over {cap:g} s" if process.exitcode == -signal.SIGPROF else "crashes"
    finally:
        process.join()


def table(corner, columns, rows):
    print(f"\n| {' | '.join([corner, *columns])} |\n|{'---|' * (len(columns) + 1)}")
    for name, cells in rows:
        print(f"| {' | '.join([name, *cells])} |", flush=True)


def accuracy(corner, methods, tasks, cap, by_coordinate):
    """One row for each method, and one column for each task: its arguments and the true answer."""

    def measured(method, arguments, truth):
        return cell(
            lambda: method(*arguments), lambda w: correct_digits(w, truth, by_coordinate), cap
        )

    rows = (
        (name, [measured(method, *task) for task in tasks.values()])
        for name, method in methods.items()
    )
    table(corner, list(tasks), rows)


def main():
    parts = ("trajectories", "svm", "levels")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--cap", type=float, default=3, help="CPU seconds for one cell")
    parser.add_argument("--sets", type=int, default=30, help="datasets in each family of levels")
    options = parser.parse_args()
    if not set(options.parts) <= set(parts) or options.cap <= 0 or options.sets < 1:
        parser.error(f"choose among {', '.join(parts)}, with a positive cap and number of sets")
    wanted = options.parts or parts
    if "trajectories" in wanted:
        methods, tasks = peer_trajectories.METHODS, peer_trajectories.tasks()
        accuracy("w(t)", methods, tasks, options.cap, by_coordinate=True)
    if "svm" in wanted:
        accuracy("ŵ", peer_solvers.METHODS, peer_solvers.tasks(), options.cap, by_coordinate=False)
    if "levels" in wanted:
        table("Levels right", *peer_solvers.levels_table(options.sets))


if __name__ == "__main__":
    main()
