"""Working out what the paper predicts for one problem, from its exact geometry."""

from dataclasses import replace

from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry, NotSeparable, ray_offset, solve
from verify.geometry.ties import missed_tie
from verify.model import Problem
from verify.numbers import precision, product, whole_digits
from verify.optimisers.recurrence import Law
from verify.prediction.path import PredictedPath
from verify.prediction.stability import cycle_doubt, stability_threshold, step_doubt
from verify.profile.analysis import Analysis
from verify.quantities.clock import is_adaptive, stays_bounded

_MOST_CORE_ENTRIES = 5_000_000
"""Past this size the ray's offset takes minutes and gigabytes, so it is left to be asked for."""
_MOST_CORE_WORK = 300_000_000
"""The same for the core's rows times the square of its rank, which is the cost of one Hessian."""
_SPARE_DIGITS = 3


def analysis_of(problem: Problem, digits: int) -> Analysis:
    """The levels and the limit of the residual, or the proof that nothing separates."""
    geometry = solve(problem.data)
    analysis = Analysis(
        problem, geometry, digits, notes=(*missed_tie(geometry), *_caveats(problem))
    )
    try:
        if isinstance(geometry, Geometry):
            if is_adaptive(problem):
                note = (
                    "the limit direction of adagrad is the SVM in the metric that the run ends "
                    "with, so it depends on the step and the start. The levels are the Euclidean "
                    "ones, which it need not follow."
                )
                analysis = replace(analysis, notes=(*analysis.notes, note))
                return _measured(analysis, geometry)
            threshold = stability_threshold(problem, geometry, digits)
            analysis = replace(analysis, stability_threshold=threshold)
            found = _with_constants(analysis, geometry)
        else:
            found = _with_offset(analysis, geometry)
        return replace(found, notes=(*found.notes, *_provenance(problem)))
    except (Inapplicable, Inconclusive) as reason:
        return replace(analysis, notes=(*analysis.notes, str(reason)))


def _measured(analysis: Analysis, geometry: Geometry) -> Analysis:
    """The one part that needs a trajectory. Its libraries load only when it is asked for."""
    from verify.claims import Case

    case = Case(analysis.problem, analysis.digits + _SPARE_DIGITS)
    case.solution = geometry
    try:
        return replace(analysis, measured=case.metric_levels)
    except Inconclusive as reason:
        raise Inconclusive(f"that metric could not be measured: {reason}") from None


def _with_constants(analysis: Analysis, geometry: Geometry) -> Analysis:
    problem, digits, tail = analysis.problem, analysis.digits, analysis.problem.loss.tail
    try:
        path = PredictedPath.of(
            problem, geometry, digits + whole_digits(1 / tail.rate if tail else 0)
        )
    except Inapplicable as reason:
        raise Inapplicable(f"{reason}. The SVM and its levels depend on the data alone.") from None
    found, per_unit = path.constants, 1 / path.rate
    sizes = (*found.w_tilde, *problem.init, problem.step)
    with precision(2 * digits + 40 + max(map(whole_digits, sizes))):
        w_check = {
            key: tuple(product(x, per_unit) for x in path.across(w))
            for key, w in found.w_check.items()
        }
        on_span, across = (None, path.on_span) if path.has_free_lead else (path.on_span, None)
        analysis = replace(
            analysis, on_span=on_span, across=across, limit=path.limit, w_check=w_check
        )
    notes = analysis.notes
    if doubt := cycle_doubt(problem, geometry):
        notes += (f"{doubt}. `verify conjecture` and `verify expand` test this one.",)
    # Under a divisor whole steps put in a term of the same order as κ's.
    kappa = None if path.clock.normalised else found.kappa
    return replace(analysis, duals=found.a, kappa=kappa, clock=path.clock, notes=notes)


def _with_offset(analysis: Analysis, split: NotSeparable) -> Analysis:
    problem, law = analysis.problem, analysis.problem.law
    if reason := stays_bounded(problem):
        raise Inapplicable(f"{reason}.")
    if law is None or law.in_turn or law.divisor:
        raise Inapplicable(f"the ray's offset is not predicted for {problem.rule}.")
    if problem.gain.grows:
        raise Inapplicable("steps that grow become unstable on the core, so w has no limit there.")
    rank = len(split.core_basis)
    if len(split.core) * rank > (most := min(_MOST_CORE_ENTRIES, _MOST_CORE_WORK // (rank or 1))):
        raise Inconclusive(
            f"the core has over {most:,} entries, so the ray's offset is left out. "
            "verify.geometry.ray_offset computes it, in minutes."
        )
    return replace(analysis, on_span=ray_offset(split, analysis.problem.loss, analysis.digits))


def _caveats(problem: Problem) -> tuple[str, ...]:
    notes = []
    if doubt := problem.loss_doubt:
        notes.append(f"{doubt}. The prediction holds only if every margin tends to infinity.")
    if doubt := step_doubt(problem):
        notes.append(f"{doubt}. The prediction holds only if the loss still tends to its infimum.")
    return tuple(notes)


def _provenance(problem: Problem) -> list[str]:
    """Where a limit comes from, if not from the paper's theorems."""
    law = problem.law
    if problem.extras or problem.gain or (law and (law.divisor or law.lookahead)):
        return [
            "the paper does not treat this problem. Its limit is derived here, by substitution "
            "into the recurrence, and is not proved."
        ]
    if law in (Law(), Law(continuous=True)):
        return []
    return [
        f"the paper only observes that {problem.rule} follows gradient descent. "
        "The limit shown is that of descent with the same mean step."
    ]
