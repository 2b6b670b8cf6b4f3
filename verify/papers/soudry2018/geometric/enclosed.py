"""The geometry in balls, for data whose exact ŵ has thousands of digits in each coordinate."""

from collections.abc import Iterable, Sequence

from verify.claims import Case, Evidence, agree, all_of, at_most
from verify.claims.margins import margins_of_iterate as margins_of_iterate
from verify.claims.margins import svm_margins
from verify.geometry.span import ExactRows
from verify.linalg import column, distance
from verify.model.limits import past_exact_limit as past_exact_limit
from verify.numbers import Ball, Real, balls, dot, norm, total


def support_margins(case: Case, w: Iterable[Real]) -> list[Ball]:
    """x_n·w for the rows with a positive dual, with no work on the others."""
    return ExactRows(case.data, case.geometry.levels[0].positive).margins(column(w))


def margins_of_the_svm(case: Case) -> Sequence[Ball]:
    """x_n·ŵ for every row: at the current precision or, on large data, at that of floats."""
    return svm_margins(case) if case.data.is_large else balls(case.geometry.margins(1))


def meets_the_kkt_conditions(case: Case, scale: int = 1) -> Evidence:
    """Whether ŵ and ``scale`` times its duals meet them, as far as the balls can tell."""
    level = case.geometry.levels[0]
    w, alpha = level.w_hat_balls(), [scale * weight for weight in level.alpha_balls()]
    combined = ExactRows(case.data, level.positive).combination(alpha).entries()
    tight = ExactRows(case.data, level.positive + level.zero).margins(column(w))
    margins = margins_of_the_svm(case)
    least = min((margins[n] for n in level.slack), key=Ball.lower, default=1)
    return all_of(
        agree(distance(combined, w) / norm(w), 0, "Σ α_n x_n = ŵ"),
        agree(norm(u - 1 for u in tight), 0, "the rows with weight have margin 1"),
        agree(total(alpha) / dot(w, w), 1, "Σ α_n = ‖ŵ‖²"),
        at_most(1, least, "every margin is at least 1"),
        at_most(0, min(alpha, key=Ball.lower), "no weight is negative"),
    )
