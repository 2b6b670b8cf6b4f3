"""The symbolic and the rigorous witness of the main theorems. ``settling`` is the numeric one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from flint import arb_mat

from verify.claims import (
    Case,
    Curve,
    Evidence,
    Plot,
    certified,
    contradicted,
    horizons,
    inconclusive,
    refuted,
    supported,
)
from verify.claims.evidence import earned
from verify.claims.settling import Path, residual, residual_limit, tail_of, unit_step
from verify.geometry import constants
from verify.model import Horizon
from verify.numbers import Ball, ball, balls, norm, precision, rounded_up
from verify.prediction.prediction import Prediction
from verify.records.text import markdown_text
from verify.records.verdicts import Basis
from verify.series.monomial import Monomial
from verify.series.series import Series


def solves_the_recurrence(case: Case, path: Path | None = None) -> Evidence:
    """Substitute a path, by default the paper's, into the recurrence: is the defect summable?"""
    if path is None:
        return case.shared(_the_paper_solves_it)
    changed = replace(
        constants(case.geometry, unit_step(case), case.digits + 20),
        w_tilde=balls(path.w_tilde),
        w_check={
            pair: tuple(path.w_check.get(pair, [0] * case.data.dimension)) for pair in _pairs(case)
        },
    )
    prediction = Prediction(case.problem, case.geometry, case.digits, changed)
    # The ansatz takes each ŵ_m from the geometry, so the path's own are put in their place.
    q, rate = list(prediction.ansatz()), tail_of(case).rate
    levels = zip_longest(path.w_hats, Path.of(case).w_hats, fillvalue=[0] * len(q))
    with precision(prediction.working_digits):
        for m, (given, own) in enumerate(levels, 1):
            for i, (x, y) in enumerate(zip(given, own, strict=True)):
                q[i] += Series.of((x - y) / rate, Monomial.log(m))
    return _summable(prediction, q)


def _pairs(case: Case) -> list[tuple[int, int]]:
    return [(k, m) for m in range(2, case.geometry.depth + 1) for k in range(1, m)]


def _the_paper_solves_it(case: Case) -> Evidence:
    return _summable(case.prediction, case.prediction.ansatz())


def _summable(prediction: Prediction, q: Sequence[Series]) -> Evidence:
    defect = prediction.defect(q)
    order = max((x.size for x in defect if x.size is not None), default=None)
    if all(x.summable() for x in defect):
        return supported(f"the path misses the recurrence by O({order or 0}), which is summable")
    return contradicted(f"the path misses the recurrence by order {order}, which is not summable")


def proved_bound(case: Case) -> Evidence:
    """The certificate's bound on the distance from Σ ŵ_m·L_m + centre."""
    made = case.certificate
    bound = f"‖w − Σ ŵ_m·L_m − centre‖ ≤ {rounded_up(made.bound)}"
    return earned(
        certified(f"{bound} for every t ≥ {made.start}", span=f"every t ≥ {made.start}"),
        Basis.CHECKER,
    )


def proved_rate(case: Case, name: str) -> Evidence:
    """One of the certificate's rates, with its explicit constant."""
    made = case.certificate
    if (rate := made.rates().get(name)) is None:
        return inconclusive(f"t = {made.start} is too early for an explicit constant")
    return earned(
        certified(f"{rate} for every t ≥ {made.start}", span=f"every t ≥ {made.start}"),
        Basis.CHECKER,
    )


def proved_bounded(case: Case) -> Evidence:
    """Decide rigorously whether w − ŵ·log t stays bounded."""
    made = case.certificate
    if (growth := made.unbounded()) is None:
        return proved_rate(case, "residual")
    return earned(
        refuted(
            f"the residual is unbounded: {growth} for every t ≥ {made.start}",
            span=f"every t ≥ {made.start}",
        ),
        Basis.CHECKER,
    )


def plot_against(
    case: Case, expression: str, predicted: Ball | str, title: str, caption: str
) -> Plot:
    """An expression along the true iterates, beside a predicted constant or expression."""
    times = horizons(20, "10^10^100")

    def values(shown: Ball | str) -> list[Ball]:
        if not isinstance(shown, str):
            return [shown] * len(times)
        return [case.value(shown, t) for t in times]

    return _plot(case, times, values(expression), values(predicted), expression, title, caption)


def plot_residual(case: Case, levels: int, title: str, caption: str) -> Plot:
    """‖a·w − Σ ŵ_m·L_m‖ over the first ``levels`` levels, beside the same of the paper's path."""
    path, times = Path.of(case), horizons(20 if case.geometry.depth < 5 else "10^10^8", "10^10^100")
    offset = residual_limit(case)
    measured, predicted = [], []
    for t in times:
        with precision(30 + t.extra_digits):
            measured.append(norm(residual(case, t, levels)))
            deeper = [[ball(x) * t.log(m) for x in w] for m, w in enumerate(path.w_hats, 1)][
                levels:
            ]
            predicted.append(norm(map(sum, zip(offset, *deeper, strict=True))))
    return _plot(case, times, measured, predicted, "length", title, caption)


def _plot(
    case: Case,
    times: Sequence[Horizon],
    measured: Sequence[Ball],
    predicted: Sequence[Ball],
    label: str,
    title: str,
    caption: str,
) -> Plot:
    clock = [float(t.log(3)) for t in times]

    def curve(values: Sequence[Ball]) -> tuple[list[float], list[float]]:
        sharp = [k for k, y in enumerate(values) if y.rad() < (1 + y.abs_lower()) / 10**6]
        return [clock[k] for k in sharp], [float(values[k]) for k in sharp]

    curves = [
        Curve("gradient descent", *curve(measured), "points"),
        Curve("prediction", *curve(predicted), "dashed"),
    ]
    reach = f" On {markdown_text(str(case.problem))}, from t = {times[0]} to {times[-1]}."
    return Plot(title, "log log log t", label, curves, (caption + reach).strip())


def plot_correction(case: Case) -> Plot:
    """log t times the first level's distance from w̃, beside the length of w̌_{1,2}."""
    path, onto = Path.of(case), arb_mat(case.geometry.projector(1))
    times = horizons(20, "10^10^20")
    measured = []
    for t in times:
        offset = [[x - ball(y)] for x, y in zip(residual(case, t), path.w_tilde, strict=True)]
        measured.append(norm((onto * arb_mat(offset)).entries()) * t.log())
    predicted = [norm(path.w_check.get((1, 2), [0]))] * len(times)
    caption = r"$\|Q_1 (w - \hat w \log t - \tilde w)\| \log t$ tends to $\|\check w_{1,2}\|$."
    return _plot(case, times, measured, predicted, "length", "The first correction", caption)
