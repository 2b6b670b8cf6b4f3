"""What a certificate claims, measured on the engine's iterates with no help from the checker."""

from functools import cache

import pytest

from verify.dynamics import Trajectory, total_loss
from verify.geometry import solve
from verify.model import Horizon
from verify.numbers import ball, balls, dot, norm, precision


@cache
def _run(problem, digits):
    return Trajectory(problem, digits), solve(problem.data)


def _measure(problem, certificate, digits=45, last=100):
    """For each claim, its largest measured value over later horizons, in units of its scale."""
    trajectory, geometry = _run(problem, digits)
    start = certificate.start
    sizes = [start.log10 + x for x in (0.1, 0.3, 1, 3)]
    sizes += [max(1, start.log10) * x for x in (2, 10, 1e3, 1e9, 1e30, 1e90)]
    horizons = [start, *(t for x in sizes if x < 10**last and (t := Horizon.near(x)) > start)]
    worst = {}
    for t in horizons:
        with precision(3 * (digits + 20 + t.extra_digits)):
            w, w_hat, log = balls(trajectory.at(t).w), balls(geometry.w_hat), t.log()
            scale = t.log(2) if geometry.depth > 1 else 1
            predicted = balls(certificate.centre)
            for m, level in enumerate(geometry.levels, start=1):
                predicted = [
                    p + ball(x) * t.log(m) for p, x in zip(predicted, level.w_hat, strict=True)
                ]
            residual = norm(x - y * log for x, y in zip(w, w_hat, strict=True))
            turn = norm(x / norm(w) - y / norm(w_hat) for x, y in zip(w, w_hat, strict=True))
            least = min(dot(balls(row), w).mid() for row in problem.data.rows)
            values = {
                "bound": norm(x - y for x, y in zip(w, predicted, strict=True)),
                "residual": residual / scale,
                "direction": turn * log / scale,
                "angle": (1 - dot(w, w_hat) / norm(w) / norm(w_hat)) * log * log / (scale * scale),
                "margin": (1 / norm(w_hat) - least / norm(w)) * log,
                "loss": total_loss(problem, w) * t.log(0),
            }
            if geometry.depth > 1:
                values["unbounded"] = norm(geometry.levels[1].w_hat) * scale - residual
            worst = {name: x.max(worst.get(name, x)) for name, x in values.items()}
    return worst


@pytest.fixture
def assert_true():
    """Assert every inequality of a certificate on more precise iterates, and return the values."""

    def check(problem, certificate, **options):
        worst = _measure(problem, certificate, **options)
        stated = {name: rate.constant for name, rate in certificate.rates().items()}
        stated["bound"] = certificate.bound
        if certificate.unbounded():
            stated["unbounded"] = certificate.unbounded().constant
        with precision(50):
            for name, constant in stated.items():
                assert worst[name] <= ball(constant), name
        return worst

    return check
