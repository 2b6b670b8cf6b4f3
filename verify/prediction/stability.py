"""The largest constant step at which normalised descent can settle.

Across ŵ it is plain descent on log Σ b_n·exp(−x_n·w). The fixed point has the multipliers
1 − Δs·λ, where Δs is what a step adds to the least margin, and λ is an eigenvalue of
Σ a_n·x_n·x_nᵀ over S_1, off ŵ.
"""

from flint import arb_mat, fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry, constants
from verify.geometry.certified import CertifiedLevel
from verify.linalg import largest_eigenvalue
from verify.model import Problem
from verify.numbers import Ball, Real, precision, rational, short, to_fmpq, total
from verify.prediction.frame import Frame
from verify.prediction.offsets import Offsets
from verify.progress import tell
from verify.series import coefficients as c
from verify.series import matrices
from verify.series.formula import enclosure
from verify.series.identity import as_rational
from verify.series.monomial import as_coefficient


def stability_threshold(problem: Problem, geometry: Geometry, digits: int = 30) -> Real | None:
    """The step at which a multiplier reaches −1. None if there is none, or no such divisor.

    >>> from verify.geometry import solve
    >>> problem = Problem("1,1;1,-2", "exp", optimizer="ngd")
    >>> stability_threshold(problem, solve(problem.data))
    Fraction(1, 1)
    """
    law = problem.law
    if law is None or not law.normalised or geometry.levels[0].rank == 1:
        return None
    if isinstance(level := geometry.levels[0], CertifiedLevel):
        return _in_balls(level, law.divisor == "loss", digits)
    found, frame = constants(geometry, 1, 2 * digits + 20), Frame(problem, geometry, False)
    with precision(2 * digits + 20):
        offsets = Offsets(geometry, frame, found, c.ONE, rational(1))
        top, _ = matrices.eigenvalues(offsets.hessian(0, frame.levels[0][1:]))[-1]
        length = c.power(frame.squares[0], c.ONE if law.divisor == "loss" else c.HALF)
        threshold = c.over(c.times(fmpq(2), length), as_coefficient(top))
        exact = as_rational(threshold)
        return enclosure(threshold) if exact is None else rational(exact)


def _in_balls(level: CertifiedLevel, by_loss: bool, digits: int) -> Ball:
    """Each support has x·ŵ = 1, so off ŵ their inner products fall by 1/‖ŵ‖²."""
    tell("enclosing the stability threshold")
    with precision(2 * digits + 20):
        duals, rows = level.basis_duals(), level.span.data.take(level.basis_rows).matrix()
        square, roots = total(duals), list(enumerate(x.sqrt() for x in duals))
        gram, along = arb_mat(rows * rows.transpose()), 1 / square
        form = arb_mat([[(gram[i, j] - along) * x * y for j, y in roots] for i, x in roots])
        return 2 * (square if by_loss else square.sqrt()) / largest_eigenvalue(form, digits + 3)


def step_doubt(problem: Problem) -> str:
    """Why the loss may not tend to 0 at this step, or nothing. A divisor needs no bound."""
    if (law := problem.rule.law) and law.divisor:
        return ""
    return "the steps grow past every bound" if problem.gain.grows else problem.step_doubt


def cycle_doubt(problem: Problem, geometry: Geometry) -> str:
    """What a constant step below the threshold still leaves open, or nothing."""
    law = problem.law
    if not (law and law.normalised) or problem.gain or geometry.levels[0].rank == 1:
        return ""
    return (
        "a step below the threshold makes the offset's limit attract only the runs that come near"
    )


def require_stable(problem: Problem, geometry: Geometry, digits: int) -> None:
    """Refuse a constant step that is not proved to lie below the threshold."""
    threshold = None if problem.gain.power else stability_threshold(problem, geometry, digits)
    if threshold is None:
        return
    with precision(2 * digits + 20):
        gap = c.minus(c.coefficient(threshold), to_fmpq(problem.step))
    if c.sign(gap) == 1:
        return
    known = f"the stability threshold of {problem.rule}, which is {short(threshold, 10, 20)} here"
    if c.in_doubt(gap):
        raise Inconclusive(f"the step cannot be told from {known}")
    raise Inapplicable(
        f"the step is not below {known}. "
        + (
            "At the threshold the offset settles too slowly for the expansion"
            if c.is_zero(gap)
            else "Beyond it the offset's limit repels, and a run that does not sit exactly on it "
            "cycles or is chaotic"
        )
    )
