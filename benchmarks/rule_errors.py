"""Test the engine's iterates and reported errors across the update rules.

The data comes from the public strategies, with softmax and non-separable data mixed in. Each is
compared with a plain loop at t = 20,000, and far out with a run that has 12 more digits. The exit
status is 1 if any error is understated.
"""

import argparse
import os
import random
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from flint import arb, arb_mat

from verify import Dataset, Diverged, Horizon, Inconclusive, Optimizer, Problem
from verify.datasets.strategies import not_separable, problems, under_rule
from verify.dynamics import Trajectory
from verify.dynamics.panels.arc import Arc
from verify.linalg import distance
from verify.numbers import ball, balls, precision, total
from verify.problems import record_of
from verify.runner.drawing import sample

STEPS = 20_000
HORIZONS = ("777", "1000001", "3e12", "1e40", "1e100", "1e1000", "10^10^20", "10^10^100")
POWERS = ("-1", "-9/10", "-1/2", "-1/3", "1/2", "1")
KINDS = ("schedule", "nesterov", "weights", "decay", "ngd", "unit-gradient", "cycles", "adagrad")


def posed(problem: Problem, kind: str, rng: random.Random) -> Problem:
    """The problem under a rule of this kind."""
    examples = range(problem.data.examples)
    if kind == "weights" or rng.random() < 0.3:
        lists = {
            name: [rng.choice(values) for _ in examples]
            for name, values in (
                ("weights", ("1", "1/3", "5/2", "40")),
                ("shifts", ("0", "1", "-3/2")),
                ("temperatures", ("1", "1", "1/2", "3")),
            )
            if name == "weights" or rng.random() < 0.4
        }
        problem = problem.replace(**lists, mean=rng.random() < 0.3, step=None)
    momentum = rng.choice(("1/2", "9/10"))
    if kind == "schedule":
        name = rng.choice(("gd", "gd", "gd", "heavy-ball", "nesterov"))
        rule = {"optimizer": Optimizer(name, momentum), "schedule": rng.choice(POWERS)}
    elif kind == "decay":
        name = rng.choice(("gd", "gd", "heavy-ball", "nesterov"))
        rule = {"optimizer": Optimizer(name, momentum), "schedule": rng.choice((0, 0, "-1/2"))}
        rule["weight_decay"] = rng.choice(("1/100", "1e-4", "1e-9", "1e-30"))
    elif kind == "cycles":
        rule = {"optimizer": rng.choice(("ngd", "unit-gradient"))}
    elif kind in ("ngd", "unit-gradient"):
        rule = {"optimizer": kind, "schedule": rng.choice((0, 0, 0, "-1/2", "-1/2", "-1/4", "-1"))}
    else:
        name = "gd" if kind == "weights" else kind
        rule = {"optimizer": Optimizer(name, momentum, rng.choice((0, "1e-8", "1/10")))}
    problem = under_rule(problem, **rule)
    return (
        problem.replace(step=problem.step * rng.choice((3, 5, 8, 12)))
        if kind == "cycles"
        else problem
    )


def generated(count: int, seed: int) -> list[tuple[str, Problem]]:
    rng, found = random.Random(seed), []
    tangled = sample(not_separable(), count // 12 + 1, seed)
    for index, problem in enumerate(sample(problems(), count, seed)):
        kind, draw = KINDS[index % len(KINDS)], rng.random()
        if draw < 0.12:
            labels = [0, 1, 2, *(rng.randrange(3) for _ in range(rng.randrange(2)))]
            inputs = [[rng.randint(-2, 2) + 4 * (k == y) for k in (0, 1)] + [1] for y in labels]
            problem = Problem(Dataset.multiclass(inputs, labels, "abc"))
        elif draw < 0.2 and kind not in ("unit-gradient", "cycles"):
            problem = Problem(rng.choice(tangled), problem.loss)
        found.append((kind, posed(problem, kind, rng)))
    return found


def plain_loop(problem: Problem, digits: int) -> list[arb]:
    """w(STEPS), one step at a time. It shares no code with the engine or with the rules."""
    data, name, chosen = problem.data, problem.optimizer.name, problem.optimizer
    logistic = problem.loss.name == "logistic"
    group = data.group_size if logistic else 1
    with precision(digits):
        rows, mass = arb_mat(data.matrix).mid(), balls(data.mass)
        columns, shifts = rows.transpose(), arb_mat([[ball(x)] for x in data.row_shifts])
        beta = ball(chosen.momentum if name in ("heavy-ball", "nesterov") else 0)
        step, power, decay = balls((problem.step, problem.schedule, problem.weight_decay))
        w, epsilon = arb_mat([[ball(x)] for x in problem.init]), ball(chosen.epsilon)
        move, sums, noise = w * 0, [arb(0)] * data.dimension, arb(10) ** (10 - digits)
        for t in range(STEPS):
            odds = (-(rows * (w + move * beta if name == "nesterov" else w) + shifts)).entries()
            pulls = odds = list(map(arb.exp, odds))
            if logistic:
                totals = (
                    odds
                    if group == 1
                    else [total(odds[n - n % group :][:group]) for n in range(data.size)]
                )
                pulls = [x / (1 + y) for x, y in zip(odds, totals, strict=True)]
            if data.is_weighted:
                pulls = [c * x for c, x in zip(mass, pulls, strict=True)]
            force = columns * arb_mat(data.size, 1, pulls)
            if name == "ngd" and logistic:
                force /= total(mass[n] * totals[n].log1p() for n in range(0, data.size, group))
            elif name == "ngd":
                force /= total(pulls)
            elif name == "unit-gradient":
                force /= (force.transpose() * force)[0, 0].sqrt()
            elif name == "adagrad":
                # Until a coordinate has moved, a gradient at the level of rounding is an exact 0.
                pairs = list(zip(force.entries(), sums, strict=True))
                slope = [x if not y.is_zero() or abs(x) > noise else arb(0) for x, y in pairs]
                sums = [(y + x * x).mid() for x, y in zip(slope, sums, strict=True)]
                pairs = list(zip(slope, sums, strict=True))
                force = arb_mat(
                    [[x if y.is_zero() else x / (y.sqrt() + epsilon)] for x, y in pairs]
                )
            h = step * arb(t + 1) ** power if problem.schedule else step
            move = (move * beta + (force - w * decay) * h).mid()
            w = (w + move).mid()
    return w.entries()


@dataclass
class Tally:
    problems: int = 0
    on_panels: int = 0
    refused: int = 0
    slowest: float = 0
    ratios: list[float] = field(default_factory=list)
    """For each comparison, the true error over the reported one."""


def examine(problem: Problem, digits: int, tally: Tally, loop: bool = True) -> None:
    """Compare as far as the engine goes. A refusal is raised."""
    path, finer = Trajectory(problem, digits), Trajectory(problem, digits + 12)
    found = path.at(STEPS)
    follower = path._periodic or path._plain
    follower.read(Horizon(STEPS))
    tally.on_panels += isinstance(follower.run.last_read, Arc)
    if loop:
        # The loop must also be finer than an error that happens to be far below the one asked for.
        with precision(20):
            needed = 40 - int(float(ball(found.error).log()) / 2.3)
        others = plain_loop(problem, needed + follower._step_guard)
        with precision(needed + 20):
            tally.ratios.append(float(distance(found.w, others) / ball(found.error)))
    far = [t for t in map(Horizon.parse, HORIZONS) if t <= path.reach]
    # The farthest comes first, so that no run starts again for want of digits.
    for t in far if not problem.law.divisor else far[-1:] + far[:-1]:
        found, better = path.at(t), finer.at(t)
        with precision(400):
            gap = distance(found.w, better.w).mid()
            # Where the second run is not the finer, the two errors together must cover the gap.
            worse = better.error > found.error / 1000
            tally.ratios.append(float(gap / ball(found.error + better.error * worse)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--digits", type=int, default=30)
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--no-loop", action="store_true", help="Compare only the two settings.")
    options = parser.parse_args()
    tallies: dict[str, Tally] = defaultdict(Tally)
    for kind, problem in generated(options.examples, options.seed):
        if kind not in options.kinds.split(","):
            continue
        tally, start = tallies[kind], time.process_time()
        tally.problems, seen = tally.problems + 1, len(tally.ratios)
        try:
            examine(problem, options.digits, tally, not options.no_loop)
        except (Inconclusive, Diverged) as refusal:
            tally.refused += 1
            print(f"refused: {record_of(problem)}: {refusal}", flush=True)
        tally.slowest = max(tally.slowest, time.process_time() - start)
        if not all(ratio <= 1 for ratio in tally.ratios[seen:]):
            print(f"understated: {record_of(problem)}: {tally.ratios[seen:]}", flush=True)
    print(
        "| Rule | Problems | On panels at 20,000 | Refused | Largest true/reported | Slowest (s) |"
    )
    print("|---|---|---|---|---|---|")
    for kind, x in tallies.items():
        counts = f"{x.problems} | {x.on_panels} | {x.refused}"
        print(f"| {kind} | {counts} | {max(x.ratios, default=0):.2g} | {x.slowest:.1f} |")
    return int(not all(ratio <= 1 for x in tallies.values() for ratio in x.ratios))


if __name__ == "__main__":
    sys.exit(main())
