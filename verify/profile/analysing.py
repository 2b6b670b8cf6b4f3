"""Working out what the paper predicts for one problem, from its exact geometry."""

from dataclasses import replace

from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry, NotSeparable, ray_offset, solve
from verify.model import Problem
from verify.numbers import precision, product, whole_digits
from verify.optimisers.recurrence import Law
from verify.prediction.path import PredictedPath
from verify.profile.analysis import Analysis

_MOST_CORE_ENTRIES = 5_000_000
"""Past this size the ray's offset takes minutes and gigabytes, so it is left to be asked for."""


def analysis_of(problem: Problem, digits: int) -> Analysis:
    """The levels and the limit of the residual, or the proof that nothing separates."""
    geometry = solve(problem.data)
    analysis = Analysis(problem, geometry, digits, notes=_caveats(problem))
    try:
        if isinstance(geometry, Geometry):
            return _with_constants(analysis, geometry)
        return _with_offset(analysis, geometry)
    except (Inapplicable, Inconclusive) as reason:
        return replace(analysis, notes=(*analysis.notes, str(reason)))


def _with_constants(analysis: Analysis, geometry: Geometry) -> Analysis:
    problem, digits, tail = analysis.problem, analysis.digits, analysis.problem.loss.tail
    try:
        path = PredictedPath.of(
            problem, geometry, digits + whole_digits(1 / tail.rate if tail else 0)
        )
    except Inapplicable as reason:
        raise Inapplicable(f"{reason}. The SVM and its levels depend on the data alone.") from None
    found, per_unit = path.constants, 1 / path.rate
    with precision(2 * digits + 40 + max(map(whole_digits, (*found.w_tilde, *problem.init)))):
        w_check = {key: tuple(product(x, per_unit) for x in w) for key, w in found.w_check.items()}
        analysis = replace(analysis, on_span=path.on_span, limit=path.limit, w_check=w_check)
    return replace(analysis, duals=found.a, kappa=found.kappa)


def _with_offset(analysis: Analysis, split: NotSeparable) -> Analysis:
    rule, law = analysis.problem.rule, analysis.problem.law
    if law is None or law.in_turn or law.divisor or analysis.problem.extras:
        raise Inapplicable(f"the ray's offset is not predicted for {rule}.")
    if len(split.core) * len(split.core_basis) > _MOST_CORE_ENTRIES:
        raise Inconclusive(
            f"the core has over {_MOST_CORE_ENTRIES:,} entries, so the ray's offset is left out. "
            "verify.geometry.ray_offset computes it, in minutes."
        )
    return replace(analysis, on_span=ray_offset(split, analysis.problem.loss, analysis.digits))


def _caveats(problem: Problem) -> tuple[str, ...]:
    notes, rule = [], problem.rule
    if doubt := problem.loss_doubt:
        notes.append(f"{doubt}. The prediction holds only if every margin tends to infinity.")
    if doubt := problem.step_doubt:
        notes.append(f"{doubt}. The prediction holds only if the loss still tends to its infimum.")
    plain = problem.law in (Law(), Law(continuous=True))
    if not plain and rule.mean_gain(problem.data.examples):
        notes.append(
            f"the paper only observes that {rule} follows gradient descent. "
            "The limit shown is that of descent with the same mean step."
        )
    return tuple(notes)
