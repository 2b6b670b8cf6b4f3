"""``analyze``: what the paper predicts for one dataset, from its exact geometry."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from verify.errors import Inapplicable, Inconclusive, InputError
from verify.geometry import Geometry, NotSeparable, constants, ray_offset, solve
from verify.model import Dataset, Problem
from verify.numbers import Real, ball, precision, significant
from verify.profile.analysis import Analysis

_MOST_CORE_ENTRIES = 5_000_000
"""Past this size the ray's offset takes minutes and gigabytes, so it is left to be asked for."""


def analyze(
    problem: Problem | Dataset | str | Iterable[Iterable[object]],
    digits: int = 30,
    *,
    onset: bool = False,
    out: str | Path | None = None,
    options: Sequence[str] = (),
) -> Analysis:
    """Return the levels and the limit of the residual, or the proof that nothing separates.

    Data or rows stand for the problem with the default loss, step and start. With ``onset``, also
    follow the trajectory to see when the asymptotics set in. With ``out``, write the dataset's page
    there; it repeats ``options``, the command-line words that stated the problem.

    >>> analysis = analyze("1,0; 1,1")
    >>> analysis.depth, analysis.w_check
    (2, {(1, 2): (Fraction(1, 1), Fraction(0, 1))})
    """
    if digits < 1:
        raise InputError("ask for at least one digit.")
    problem = problem if isinstance(problem, Problem) else Problem(problem)
    analysis = _predicted(problem, digits)
    return _followed(analysis, onset, out, options) if onset or out is not None else analysis


def _followed(
    analysis: Analysis, onset: bool, out: str | Path | None, options: Sequence[str]
) -> Analysis:
    """The parts that need a trajectory. Their libraries load only when they are asked for."""
    from verify.claims import Case
    from verify.profile.profiler import Profiler

    profiler = Profiler(Case(analysis.problem), analysis)
    if out is not None:
        profiler.write_page(out, options)
    if not onset:
        return analysis
    found, missing = profiler.onset, profiler.missing
    reasons = [f"no onset: {missing[part]}" for part in ("path", "onset") if part in missing]
    return replace(analysis, onset=found, notes=(*analysis.notes, *reasons * (found is None)))


def _predicted(problem: Problem, digits: int) -> Analysis:
    geometry = solve(problem.data)
    analysis = Analysis(problem, geometry, digits, notes=_caveats(problem))
    try:
        if isinstance(geometry, Geometry):
            return _with_constants(analysis, geometry)
        return _with_offset(analysis, geometry)
    except (Inapplicable, Inconclusive) as reason:
        return replace(analysis, notes=(*analysis.notes, str(reason)))


def _with_constants(analysis: Analysis, geometry: Geometry) -> Analysis:
    """Reduce a tail c·exp(−a·u) to a = c = 1: descent on a·w has the step a·c·η."""
    problem, digits = analysis.problem, analysis.digits
    tail, step = problem.loss.tail, problem.effective_step
    if tail is None:
        raise Inapplicable(
            "the loss is not known to have an exponential tail, so the paper predicts nothing "
            "for it. The SVM and its levels depend on the data alone."
        )
    if step is None:
        raise Inapplicable(
            f"the paper predicts no limit for {problem.optimizer}. "
            "The SVM and its levels depend on the data alone."
        )
    found = constants(geometry, step, digits + _decades(1 / tail.rate))
    kept = geometry.off_data(problem.init)
    with precision(2 * digits + 40 + max(map(_decades, (*found.w_tilde, *kept)))):
        on_span = tuple(x / ball(tail.rate) for x in found.w_tilde)
        limit = tuple(x + ball(y) for x, y in zip(on_span, kept, strict=True))
        w_check = {
            key: tuple(x / (tail.rate if isinstance(x, Fraction) else ball(tail.rate)) for x in w)
            for key, w in found.w_check.items()
        }
    return replace(
        analysis,
        duals=found.a,
        on_span=on_span,
        limit=limit if geometry.supports_span_data else None,
        w_check=w_check,
        kappa=found.kappa,
    )


def _with_offset(analysis: Analysis, split: NotSeparable) -> Analysis:
    if (rule := analysis.problem.optimizer).name not in ("gd", "flow", "heavy-ball"):
        raise Inapplicable(f"the ray's offset is not predicted for {rule}.")
    if len(split.core) * len(split.core_basis) > _MOST_CORE_ENTRIES:
        raise Inconclusive(
            f"the core has over {_MOST_CORE_ENTRIES:,} entries, so the ray's offset is left out. "
            "verify.geometry.ray_offset computes it, in minutes."
        )
    return replace(analysis, on_span=ray_offset(split, analysis.problem.loss, analysis.digits))


def _caveats(problem: Problem) -> tuple[str, ...]:
    notes, bound, rule = [], problem.step_bound, problem.optimizer.name
    if not (problem.loss.decreasing and problem.loss.keeps_slope):
        notes.append(
            "the loss is not known to decrease to 0 and keep its slope at −∞, as the theorems "
            "assume. The prediction holds only if every margin tends to infinity."
        )
    if rule != "flow" and not problem.step_inside_bound:
        limit = "the loss has none" if bound is None else significant(bound, 6)
        notes.append(
            f"the step is outside the theorems' bound ({limit}). "
            "The prediction holds only if descent still drives the loss to its infimum."
        )
    if rule in ("heavy-ball", "sgd", "cyclic-sgd"):
        notes.append(
            f"the paper only observes that {problem.optimizer} follows gradient descent. "
            "The limit shown is that of descent with the same mean step."
        )
    return tuple(notes)


def _decades(value: Real) -> int:
    """At least the number of digits before the point."""
    mantissa, exponent = ball(value).abs_upper().man_exp()
    return max(0, (int(mantissa).bit_length() + int(exponent)) // 3 + 1)
