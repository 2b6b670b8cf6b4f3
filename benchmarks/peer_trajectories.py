"""Ways to compute w(t), for ``peers.py``. Each prepares, and returns the work to be timed.

The ODE solvers follow the flow in the clock s = log(1 + t), where it is smooth:
dw/ds = η Σ exp(s)·|ℓ′(x_n·w)|·x_n.
"""

import json
import math
from functools import partial
from pathlib import Path

import mpmath
import numpy as np

from verify import Horizon, Problem
from verify.dynamics import Trajectory, reference_iterate
from verify.losses import LOGISTIC

REFERENCE = Path(__file__).parent.parent / "tests/reference/iterates.json"
CASES = {
    "generic, 1e6": "generic_logistic_1e6_w0",
    "generic, 1e12": "generic_logistic_1e12_w0",
    "depth 3, 1e100": "depth3_exp_1e100",
    "depth 3, 10^10^100": "depth3_exp_10^10^100",
}
REAL_STEPS = 10**5
MOST_STEPS = 10**9
TOLERANCES = {"LSODA": 1e-13, "Radau": 1e-10}
"""Radau is of order 5, and slows sharply beyond this for digits that the flow lacks anyway."""


def tasks():
    """Each task's arguments, and its iterate from outside the engine."""
    known = {case["name"]: case for case in json.loads(REFERENCE.read_text())["cases"]}
    found = {}
    for title, name in CASES.items():
        case = known[name]
        problem = Problem(case["rows"], case["loss"], case["eta"], case["w0"])
        if not found:
            found["generic, 1000"] = (problem, Horizon(1000)), reference_iterate(problem, 1000, 60)
        found[title] = (problem, Horizon.parse(case["t"])), case["w"]
    return found


def _steps(t):
    if t.log10 > math.log10(MOST_STEPS):
        raise NotImplementedError("out of reach")
    return round(10**t.log10)


def _floats(problem):
    return np.array(problem.data.rows, float), float(problem.step), np.array(problem.init, float)


def _clock(t):
    return math.log1p(10**t.log10) if t.log10 < 300 else t.log10 * math.log(10)


def engine(problem, t):
    Trajectory(Problem("1")).at(1000)
    return lambda: Trajectory(problem).at(t).w


def mpmath_loop(problem, t):
    steps = _steps(t)
    return lambda: reference_iterate(problem, steps, 40)


def numba_loop(problem, t):
    import numba

    steps, one = _steps(t), float(problem.loss == LOGISTIC)

    @numba.njit
    def descend(rows, step, start, count):
        w, pulls = start.copy(), np.empty(len(rows))
        for _ in range(count):
            for n in range(len(rows)):
                margin = 0.0
                for j in range(len(w)):
                    margin += rows[n, j] * w[j]
                pulls[n] = step / (one + np.exp(margin))
            for n in range(len(rows)):
                for j in range(len(w)):
                    w[j] += pulls[n] * rows[n, j]
        return w

    arguments = _floats(problem)
    descend(*arguments, 1)
    return lambda: descend(*arguments, steps)


def _beginning(problem, t, real_steps):
    """Work that takes the first steps in floats, and the clock's reading after them."""
    if not real_steps:
        return lambda: _floats(problem)[2], 0.0
    first = min(t, Horizon(REAL_STEPS))
    return numba_loop(problem, first), _clock(first)


def scipy_flow(problem, t, method, real_steps=False):
    from scipy.integrate import solve_ivp

    (rows, step, _), loss = _floats(problem), problem.loss
    begin, start = _beginning(problem, t, real_steps)

    def pulls(s, w):
        return step * np.exp(s + loss.log_weight(rows @ w))

    def jacobian(s, w):
        return rows.T * (pulls(s, w) * loss.log_weight_slope(rows @ w)) @ rows

    def work():
        path = solve_ivp(
            lambda s, w: pulls(s, w) @ rows,
            (start, _clock(t)),
            begin(),
            method,
            jac=jacobian,
            rtol=TOLERANCES[method],
            atol=TOLERANCES[method],
        )
        return path.y[:, -1] if path.success else [math.nan] * rows.shape[1]

    return work


def _field(problem, s, w, exp, number):
    """The right side of the flow, for any kind of number or expression."""
    rows = [[number(x) for x in row] for row in problem.data.rows]
    margins = [sum(x * y for x, y in zip(row, w, strict=True)) for row in rows]
    pulls = [number(problem.step) * exp(s - u) for u in margins]
    if problem.loss == LOGISTIC:
        pulls = [pull / (1 + exp(-u)) for pull, u in zip(pulls, margins, strict=True)]
    return [sum(p * row[j] for p, row in zip(pulls, rows, strict=True)) for j in range(len(w))]


def odefun(problem, t):
    def work():
        with mpmath.workdps(30):
            field = partial(_field, problem, exp=mpmath.exp, number=mpmath.mpmathify)
            return mpmath.odefun(field, 0, list(map(mpmath.mpmathify, problem.init)))(_clock(t))

    return work


def heyoka_flow(problem, t, real_steps=False):
    import heyoka

    begin, start = _beginning(problem, t, real_steps)
    w = [heyoka.expression(f"w{j}") for j in range(problem.data.dimension)]
    system = list(zip(w, _field(problem, heyoka.time, w, heyoka.exp, float), strict=True))
    integrator = heyoka.taylor_adaptive(system, [0.0] * len(w), time=start)

    def work():
        integrator.state[:] = begin()
        outcome = integrator.propagate_until(_clock(t))[0]
        return integrator.state * (1 if outcome == heyoka.taylor_outcome.time_limit else math.nan)

    return work


METHODS = {
    "this engine": engine,
    "numba loop": numba_loop,
    "mpmath loop": mpmath_loop,
    "mpmath.odefun": odefun,
    "LSODA": partial(scipy_flow, method="LSODA"),
    "Radau": partial(scipy_flow, method="Radau"),
    "heyoka": heyoka_flow,
    "1e5 steps, then LSODA": partial(scipy_flow, method="LSODA", real_steps=True),
    "1e5 steps, then Radau": partial(scipy_flow, method="Radau", real_steps=True),
    "1e5 steps, then heyoka": partial(heyoka_flow, real_steps=True),
}
