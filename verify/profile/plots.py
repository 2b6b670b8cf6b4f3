"""The plots of a dataset's page. A point is drawn only if its ball fixes the digits stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from verify.claims.plots import DECADES, curve_along
from verify.errors import Inapplicable
from verify.linalg import distance
from verify.model import Horizon
from verify.numbers import Ball, ball, norm, precision, significant
from verify.prediction.expansion import ExpandedTerm, Expansion
from verify.profile.path import DIGITS, SampledPath
from verify.quantities import BUILT_IN
from verify.records.plots import Curve, Plot
from verify.series.formula import enclosure
from verify.series.monomial import Monomial, as_coefficient, exponent_text

RATES = ("loss", "direction_gap", "angle_gap", "margin_gap")
_NAMES = {name: quantity.label for name, quantity in BUILT_IN.items()}
_NEAR = 12
"""The decimal logarithm of the last step in a plot of the start of the path."""

Function = Callable[[Horizon], Ball]


def residual_plots(path: SampledPath, settled: float) -> list[Plot]:
    """The residual against log t, log log t and log log log t, under its prediction.

    ``settled`` is the decimal logarithm of the step by which the two have come together.
    """
    reach = min(max(_NEAR, 2 * settled), 1e4)
    first = path.case.path.clock.first[0].k
    spans = {k: _span(path, k, reach if k == 1 == first else 1e100) for k in (1, 2, 3)}
    plots = [_residual_plot(path, k, x) for k, x in spans.items() if x and first <= k < first + 3]
    return [*plots, *_distance_plot(path)]


def _distance_plot(path: SampledPath) -> list[Plot]:
    law = path.case.path

    def gap(t: Horizon) -> Ball:
        return distance(path.observed(t, 0), path.predicted(t, 0))

    horizons = [t for t in _span(path, 1, 1e100) if law.is_defined_at(t)]
    curve = _curve(str(path.case.problem.rule), horizons, DECADES, gap)
    if not curve.x:
        return []
    caption = (
        r"The distance from $w(t)$ to the sum of the levels and $\tilde w$, on the span of the "
        f"support vectors{' and across ŵ' * law.has_free_lead}. {_ending(curve, horizons[-1])}"
    )
    title = "The distance from the prediction"
    return [Plot(title, DECADES, "distance", [curve], caption.strip(), "log", "log")]


def _residual_plot(path: SampledPath, times: int, horizons: list[Horizon]) -> Plot:
    law, geometry = path.case.path, path.case.geometry
    removed = 2 if times == law.clock.first[0].k + 2 and geometry.depth > 1 else 1
    axis = "log " * times + "t"
    one, two = law.clock.name(1), law.clock.name(2)
    name = f"‖w − ŵ₁ {one} − ŵ₂ {two}‖" if removed == 2 else f"‖w − ŵ {one}‖"

    def observed(t: Horizon) -> Ball:
        return norm(path.observed(t, removed))

    curves = [_curve(str(path.case.problem.rule), horizons, axis, observed)]
    defined = filter(law.is_defined_at, horizons)
    curves.append(
        _curve("prediction", defined, axis, lambda t: norm(path.predicted(t, removed)), True)
    )
    _, k, _ = law.clock.terms(removed + 1)[0]
    grows = r"\log" * k
    notes = [
        rf"The prediction grows like $\|\hat w_{removed + 1}\| {grows} t$"
        + ("." if law.clock.name(removed + 1).startswith("log") else ", times a constant.")
        if geometry.depth > removed
        else r"The prediction is the constant $\|\tilde w\|$.",
        f"The last point is {_when(horizons[-1])}.",
        "" if geometry.supports_span_data else "Both are on the span of the support vectors.",
        "Both leave out the part along ŵ, which the path decides." * law.has_free_lead,
        "" if curves[1].x else "In this range the prediction's deepest logarithm is not positive.",
        "" if law.rate == 1 else "Each ŵ and w̃ is divided by the rate of the loss's tail.",
    ]
    caption = " ".join(filter(None, notes))
    return Plot(f"The residual against {axis}", axis, name, [c for c in curves if c.x], caption)


def rate_plots(path: SampledPath, expansions: dict[str, Expansion], settled: float) -> list[Plot]:
    """Each rate settling on its constant, then errors beside the terms that should explain them."""
    early = max(1e3, 100 * settled)
    slow = path.case.problem.gain.power == -1 or path.case.problem.gain.log_power
    early = 1e100 if slow else early
    reach = 1e100 if path.case.geometry.depth > 1 else early
    plots = [
        _settling(path, name, expansions[name].terms[0], early if name == "loss" else reach)
        for name in RATES
        if name in expansions and expansions[name].terms
    ]
    errors = [
        _next_term(path, name, expansions[name].terms[0], expansions[name].terms[1], reach)
        for name in ("margin_gap", "direction_gap", "norm", "residual", "loss")
        if name in expansions and len(expansions[name].terms) > 1
    ]
    plots = [plot for plot in plots if plot.curves[0].x]
    return plots + [plot for plot in errors if plot is not None and plot.curves[0].x][:2]


def _settling(path: SampledPath, name: str, term: ExpandedTerm, reach: float) -> Plot:
    horizons, value = _span(path, max(1, len(term.monomial.exponents)), reach), path.quantity(name)
    rule = str(path.case.problem.rule)
    curves = [_curve(rule, horizons, DECADES, lambda t: value(t) / term.monomial.at(t))]
    caption = "Its limit depends on the whole path, so the data alone does not predict it."
    if (constant := term.coefficient) is not None:
        ends = horizons[:1] + horizons[-1:]
        curves.append(_curve("predicted constant", ends, DECADES, lambda _: ball(constant), True))
        caption = f"The predicted limit is {significant(constant, 6)}."
    scaled = _times(_NAMES[name], term.monomial)
    caption += f" {_ending(curves[0], horizons[-1])}" if horizons else ""
    title = f"The rate of {'the ' * (name != 'angle_gap')}{_NAMES[name]}"
    return Plot(title, DECADES, scaled, curves, caption, "log", _scale_for(curves))


def _next_term(
    path: SampledPath, name: str, first: ExpandedTerm, second: ExpandedTerm, reach: float
) -> Plot | None:
    if first.coefficient is None or second.coefficient is None:
        return None
    depth = max(1, len(first.monomial.exponents), len(second.monomial.exponents))
    horizons, value = _span(path, depth, reach), path.quantity(name)
    leading, following = _term(first), _term(second)
    # Relative sizes stay within the range of floats, where the loss itself does not.
    error = _curve("error", horizons, DECADES, lambda t: abs(value(t) / leading(t) - 1))
    shown = [t for t in horizons if error.x and t.log10 <= error.x[-1] * 1.001]
    expected = _curve("next term", shown, DECADES, lambda t: abs(following(t) / leading(t)), True)
    return Plot(
        f"The error against the next term: {_NAMES[name]}",
        DECADES,
        "relative to the first term",
        [error, expected],
        "What the first term of the expansion leaves unexplained, beside the size of the second. "
        f"Nothing is fitted. {_ending(error, horizons[-1]) if horizons else ''}",
        "log",
        "log",
    )


def figure_one(path: SampledPath, expansions: dict[str, Expansion]) -> list[Plot]:
    """The norm, loss, angle and margin: over the first steps, and up to the last horizon."""
    titles = {"norm": "Norm", "loss": "Loss", "angle_gap": "Angle", "margin_gap": "Margin"}
    return [
        plot
        for name, title in titles.items()
        for plot in _near_and_far(path, name, title, path.quantity(name), expansions.get(name))
    ]


def figure_without_svm(path: SampledPath) -> list[Plot]:
    """The norm and the loss, which are all of the figure that data with no SVM has."""
    rule, horizons = str(path.case.problem.rule), _span(path, 0, 100)
    curves = {name: _curve(rule, horizons, "t", path.quantity(name)) for name in ("norm", "loss")}
    return [Plot(x.capitalize(), "t", _NAMES[x], [y], x_scale="log") for x, y in curves.items()]


def _near_and_far(
    path: SampledPath, name: str, title: str, value: Function, expansion: Expansion | None
) -> Iterator[Plot]:
    rule, label = str(path.case.problem.rule), _NAMES[name]
    near = [_curve(rule, _span(path, 0, _NEAR), "t", value)]
    if near[0].x:
        scale = "linear" if name == "norm" else _scale_for(near)
        yield Plot(f"{title}: the first steps", "t", label, near, "", "log", scale)

    def shown(f: Function) -> Function:
        return (lambda t: -f(t).log() / ball(10).log()) if name == "loss" else f

    far = [_curve(rule, _span(path, 2, 1e100), DECADES, shown(value))]
    first = expansion.terms[0] if expansion and expansion.terms else None
    if first is not None and first.coefficient is not None:
        horizons = _span(path, max(2, len(first.monomial.exponents)), 1e100)
        far.append(_curve("leading term", horizons, DECADES, shown(_term(first)), True))
    if any(y > 0 for y in far[0].y):
        last = path.horizons[-1]
        label = "−log₁₀ loss" if name == "loss" else label
        yield Plot(
            f"{title}: to {_when(last)}", DECADES, label, far, _ending(far[0], last), "log", "log"
        )


def _term(term: ExpandedTerm) -> Function:
    if (coefficient := term.coefficient) is None:
        raise Inapplicable("the coefficient depends on the path")
    return lambda t: ball(coefficient) * term.monomial.at(t)


def _span(path: SampledPath, times: int, reach: float) -> list[Horizon]:
    """The samples up to t = 10^reach at which the logarithm taken ``times`` times is positive."""
    return [t for t in path.horizons if t.log10 <= reach and t.log(times) > 0]


def _when(t: Horizon) -> str:
    """A horizon in a caption.

    >>> print(_when(Horizon(1, 10**100)), _when(Horizon(37, 50)))
    $t = 10^{10^{100}}$ $t \\approx 10^{52}$
    """
    power = round(t.log10) if t.log10 < 1e6 else t.exponent
    exponent = Horizon(power)
    if power >= 10**6:
        factor = "" if exponent.mantissa == 1 else rf"{exponent.mantissa} \cdot "
        return f"$t = 10^{{{factor}10^{{{exponent.exponent}}}}}$"
    relation = "=" if t.mantissa == 1 else r"\approx"
    return f"$t {relation} 10^{{{power}}}$"


def _ending(curve: Curve, last: Horizon) -> str:
    stops = bool(curve.x) and curve.x[-1] < last.log10 / 2
    return "The curve stops where the iterate's digits no longer fix its value." if stops else ""


def _times(name: str, monomial: Monomial) -> str:
    """A quantity divided by a monomial, as the label of an axis.

    >>> _times("1 − cos", Monomial(0, -2, 2))
    '(1 − cos) × (log t)² / (log log t)²'
    """
    label = f"({name})" if "−" in name else name
    for times, exponent in enumerate(monomial.exponents):
        if exponent != 0:
            power = exponent_text(exponent, 4)
            size, base = power.removeprefix("-"), "log " * times + "t"
            size = (
                size if len(size) < 10 else significant(abs(enclosure(as_coefficient(exponent))), 4)
            )
            raised = {"1": "", "2": "²", "3": "³"}.get(size, f"^({size})")
            base = f"({base})" if times and raised else base
            label += f" {'×' if power.startswith('-') else '/'} {base}{raised}"
    return label + f" / {Monomial(fast=monomial.fast)}" * bool(monomial.fast)


def _scale_for(curves: Sequence[Curve]) -> Literal["linear", "log"]:
    values = [y for curve in curves for y in curve.y]
    return "log" if values and 0 < 20 * min(values) < max(values) else "linear"


def _curve(
    label: str, horizons: Iterable[Horizon], clock: str, y: Function, dashed: bool = False
) -> Curve:
    def precise(t: Horizon) -> Ball:
        with precision(DIGITS):
            return y(t)

    return curve_along(label, precise, horizons, clock, "dashed" if dashed else "line")
