"""Whether `iterate` prints right digits on generated losses with minima, bumps, steps and kinks.

Each loss is made as text for the workbench and, apart from that, as its derivative in Python. The
printed point must lie within its printed error of a witness that shares no code with the engine:

| Witness | Runs |
|---|---|
| The plain loop, with 30 more digits | gd, heavy ball and cyclic SGD, for thousands of steps |
| The time ∫ du/(−ℓ′) to reach a margin, by proved quadrature | The flow, and all four at t > 1e30 |
| The closed form of a squared loss on orthogonal rows | gd, cyclic SGD and the flow, at any t |

Usage: python benchmarks/custom_losses.py [COUNT [SEED]]. Run k depends on SEED + k alone, so a long
run can be split. The exit status is 1 if a digit was wrong or the workbench faulted.
"""

import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from random import Random
from unittest import mock

from flint import acb, arb

from verify import Diverged, Horizon, Inconclusive, Optimizer, Problem, iterate
from verify.dynamics.panels.run import Run
from verify.numbers import ball, precision

OPTIMIZERS = ("gd", "flow", "heavy-ball", "cyclic-sgd")
RUNS_PER_LOSS = 8
"""Proving a loss's properties can take longer than a run, so neighbouring runs share a loss."""


@dataclass(frozen=True)
class Term:
    """A summand of a loss, and minus its derivative on real or complex balls."""

    text: str
    pull: Callable
    centre: Fraction | None = None
    width: Fraction = Fraction(1)


def logistic(u):
    return 1 / (1 + u.exp())


def root(x):
    """A root that quadrature can use: it is undefined on a ball that meets the branch cut."""
    return x.sqrt(analytic=True) if isinstance(x, acb) else x.sqrt()


TAILS = [
    Term("log(1+exp(-u))", logistic),
    Term("log(1+exp(-u))+log(1+exp(-2*u))", lambda u: logistic(u) + 2 * logistic(2 * u)),
    Term("log(1+exp(-u))+2/(1+exp(u))", lambda u: logistic(u) * (3 - 2 * logistic(u))),
    Term("log(1+exp(u))-u", logistic),
]
WELLS = [
    Term("(1-u)^2/4", lambda u: (1 - u) / 2),
    Term("(1-u)^4/40", lambda u: (1 - u) ** 3 / 10),
    Term("(u^2-1)^2/40", lambda u: u * (1 - u * u) / 10),
    Term("log(cosh(u-3))/2", lambda u: (3 - u).tanh() / 2),
    Term("sqrt(1+(u-2)^2)/2", lambda u: (2 - u) / root(1 + (u - 2) * (u - 2)) / 2),
    Term("cos(u+1)/3", lambda u: (u + 1).sin() / 3),
    Term("log(1+exp(-u))+u^2/10000", lambda u: logistic(u) - u / 5000),
    Term("log(1+exp(-u))+exp(u-14)", lambda u: logistic(u) - (u - 14).exp()),
    Term("log(1+exp(-u))+sin(3*u)/20000", lambda u: logistic(u) - 3 * (3 * u).cos() / 20000),
]
SHAPES = {
    # The shape in x = (u − centre)/width, and its derivative in x.
    "exp(-{x}^2)": lambda x: -2 * x * (-x * x).exp(),
    "exp(-{x}^4)": lambda x: -4 * x * x * x * (-x * x * x * x).exp(),
    "tanh({x})": lambda x: x.sech() ** 2,
    "1/(1+{x}^2)": lambda x: -2 * x / (1 + x * x) ** 2,
    "sqrt(1+{x}^2)": lambda x: x / root(1 + x * x),
}


def feature(rng: Random, centre: Fraction, depth: int, shapes: list[str]) -> Term:
    """A narrow shape, whose pull is about exp(−depth)."""
    shape, sign = rng.choice(shapes), rng.choice((1, -1))
    steep = 10 ** rng.randint(1, 5)
    text = shape.format(x=f"({steep}*(u-{centre}))")
    decades = round(depth / math.log(10))
    with precision(150):
        middle, height, slope = ball(centre), sign * arb(10) ** -decades, SHAPES[shape]
    return Term(
        f"{'+' if sign > 0 else '-'}1e-{decades}/{steep}*{text}",
        lambda u: -height * slope(steep * (u - middle)),
        centre,
        Fraction(1, steep),
    )


@dataclass(frozen=True)
class Trial:
    """One run, and the kind of its loss."""

    kind: str
    terms: tuple[Term, ...]
    problem: Problem
    t: Horizon
    digits: int

    def pull(self, u):
        return sum(term.pull(u) for term in self.terms)

    def __str__(self) -> str:
        return f"{self.problem}, t = {self.t}, {self.digits} digits"


def draw_loss(rng: Random) -> tuple[str, tuple[Term, ...]]:
    kind = rng.choice(["tail", "far", *["well", "square", "near"] * 2, "well"])
    if kind == "square":
        target = Fraction(rng.choice((1, 1, 7, 100)), rng.choice((1, 3)))
        return kind, (Term(f"({target}-u)^2", lambda u: 2 * (ball(target) - u), target),)
    if kind == "well":
        return kind, (rng.choice(WELLS),)
    if kind == "tail":
        return kind, (rng.choice(TAILS[1:3]),)
    # A feature is from a little stronger than the tail at its place, to far weaker.
    weaker = rng.choice((0, 2, 3, 5, 10, 15, 25) if kind == "near" else (2, 3, 5, 10, 20))
    centre = Fraction(rng.randint(600, 750), 100) if kind == "near" else rng.choice((80, 150, 1000))
    shapes = list(SHAPES)[: 5 if kind == "near" else 3]
    return kind, (rng.choice(TAILS), feature(rng, Fraction(centre), int(centre) + weaker, shapes))


def draw(seed: int) -> Trial:
    """The run with this number."""
    kind, terms = draw_loss(Random(f"loss {seed // RUNS_PER_LOSS}"))
    rng, name = Random(seed), OPTIMIZERS[seed % 4]
    scale = Fraction(rng.choice((1, 2, 5)), rng.choice((5, 5, 100, 5000)))
    orthogonal = rng.choice([[[1]], [[1, 0], [0, scale]]])
    rows = rng.choice([orthogonal, [[1, 0], [1, scale]], [[1, scale], [1, -2 * scale]], [[1], [2]]])
    step, t = Fraction(rng.choice((2, 3, 4)), 4), Horizon(rng.randint(3000, 5000))
    if kind == "square":
        step /= 10
        if name != "heavy-ball":
            rows, t = orthogonal, Horizon.parse(rng.choice(("999", "2e6", "1e9", "10^10^100")))
    elif kind == "far":
        rows, t = [[1]], Horizon.near((float(terms[1].centre) + rng.uniform(0.5, 4)) / math.log(10))
    elif name == "flow":
        rows, t = orthogonal, Horizon(t.steps * rng.choice((1, 1, 10, 1000)))
    start = [Fraction(rng.randint(-2, 2), 4) for _ in rows[0]]
    rule = Optimizer(name, momentum=Fraction(rng.choice((1, 2)), 4))
    problem = Problem(rows, "".join(term.text for term in terms), step, start, rule)
    return Trial(kind, terms, problem, t, rng.choice((12, 12, 16, 20, 30)) if kind != "far" else 15)


def plain_loop(trial: Trial) -> list[arb]:
    problem, pull = trial.problem, trial.pull
    name, eta = problem.optimizer.name, ball(problem.step)
    beta = ball(problem.optimizer.momentum if name == "heavy-ball" else 0)
    rows = [[ball(x) for x in row] for row in problem.data.rows]
    w = before = [ball(x) for x in problem.init]
    for t in range(trial.t.steps):
        after = [x + beta * (x - y) for x, y in zip(w, before, strict=True)] if beta else w
        for row in [rows[t % len(rows)]] if name == "cyclic-sgd" else rows:
            push = eta * pull(sum(map(arb.__mul__, row, w)).mid())
            after = [(x + push * y).mid() for x, y in zip(after, row, strict=True)]
        before, w = w, after
    return w


def squared_loss(trial: Trial) -> list[arb]:
    problem, size, found = trial.problem, trial.problem.data.size, []
    for n, row in enumerate(problem.data.rows):
        end, rate = ball(trial.terms[0].centre / row[n]), ball(2 * problem.step * row[n] ** 2)
        t = trial.t.steps or 10**400  # Any t past this is as good as for ever.
        if problem.optimizer.name == "cyclic-sgd":
            t = (t + size - 1 - n) // size
        decay = -rate if problem.optimizer.name == "flow" else (-rate).log1p()
        found.append(end + (ball(problem.init[n]) - end) * (decay * t).exp())
    return found


def time_to(trial: Trial, start: arb, end: arb) -> arb:
    """∫ du/(−ℓ′) from start to end."""
    cuts = [start, end]
    for term in trial.terms[1:]:
        around = (ball(term.centre + k * term.width) for k in (-30, 0, 30))
        cuts += [x.mid() for x in around if (x - start) * (end - x) > 0]
    cuts.sort(key=lambda x: float(x - start) * float(end - start))
    goal = arb(10) ** -(trial.digits + 8)
    parts = (
        acb.integral(lambda u, _: 1 / trial.pull(u), a, b, rel_tol=goal, abs_tol=goal).real
        for a, b in pairwise(cuts)
    )
    return sum(parts)


def flow_is_within(trial: Trial, n: int, w: arb, error: arb) -> bool:
    """Whether the margin of row n, which moves alone, passes through w ± error at the horizon."""
    problem = trial.problem
    x, name = ball(problem.data.rows[n][n]), problem.optimizer.name
    pace = ball(problem.step) * x * x
    pace /= 1 - ball(problem.optimizer.momentum if name == "heavy-ball" else 0)
    # Real steps lag the flow by about half the changes of log(−ℓ′) on the way, so by under 1e5.
    due = pace * (trial.t.log(0) + arb(0, 0 if name == "flow" else 10**5))
    start = (x * ball(problem.init[n])).mid()
    way = trial.pull(start).mid().sgn()
    early, late = (x * (w - way * error)).mid(), (x * (w + way * error)).mid()
    if not way * (early - start) > 0:
        return bool(abs(x * w - start) <= x * error)
    spent = time_to(trial, start, early)
    if not spent < due:
        return False
    # The margin never passes a zero of ℓ′.
    return bool(way * trial.pull(late) < 0 or spent + time_to(trial, early, late) > due)


def is_right(trial: Trial, w: list[arb], error: arb) -> bool:
    name = trial.problem.optimizer.name
    if trial.kind == "square" and name != "heavy-ball":
        true = squared_loss(trial)
    elif trial.kind == "far" or name == "flow":
        return all(flow_is_within(trial, n, x, error) for n, x in enumerate(w))
    else:
        true = plain_loop(trial)
    return bool(sum((a - b) * (a - b) for a, b in zip(w, true, strict=True)) <= error * error)


def outcome(trial: Trial) -> tuple[str, bool]:
    """Right, wrong, refused or diverged, and whether panels were used. A fault is raised."""
    with mock.patch.object(Run, "_accept", autospec=True, side_effect=Run._accept) as panels:
        try:
            (printed,) = iterate(trial.problem, trial.t, trial.digits).to_json()["iterates"]
        except (Inconclusive, Diverged) as refusal:
            return "diverged" if isinstance(refusal, Diverged) else "refused", panels.called
    with precision(trial.digits + 30):
        w, error = [arb(x) for x in printed["w"]], arb(printed["error"])
        size = 1 if trial.problem.loss.tail else sum(x * x for x in w).sqrt().max(arb(1))
        right = error < size * arb(10) ** -trial.digits and is_right(trial, w, error)
    return "right" if right else "wrong", panels.called


def main() -> int:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    tally: Counter[tuple[str, str]] = Counter()
    for number in range(seed, seed + count):
        trial = draw(number)
        try:
            result, panels = outcome(trial)
        except Exception as fault:
            result, panels = "fault", False
            print(repr(fault))
        if result != "right":
            print(f"run {number} is {result}: {trial}", flush=True)
        for kind in (trial.kind, "all"):
            tally.update([(kind, "runs"), (kind, result)] + [(kind, "with panels")] * panels)
    columns = ("runs", "with panels", "right", "refused", "diverged", "wrong", "fault")
    print(f"| Loss | {' | '.join(columns)} |\n{'|-' * (len(columns) + 1)}|")
    for kind in ("tail", "well", "square", "near", "far", "all"):
        print(f"| {kind} | {' | '.join(str(tally[kind, column]) for column in columns)} |")
    print(f"{time.process_time():.0f} s of CPU time")
    return int(tally["all", "wrong"] + tally["all", "fault"] > 0)


if __name__ == "__main__":
    sys.exit(main())
