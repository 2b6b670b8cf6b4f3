"""The paper's path q, and by how much any path misses the recurrence."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from verify.numbers import to_fmpq
from verify.prediction.recurrence import strongest
from verify.prediction.solver import Solver
from verify.series import coefficients as c
from verify.series.formula import Coefficient
from verify.series.identity import as_rational
from verify.series.monomial import ONE, Cancelled
from verify.series.series import Series, Term


def ansatz(solver: Solver) -> tuple[Series, ...]:
    """q = Σ ŵ_m·G_m + w̃ + Σ w̌_{k,m}·G_m′/G_k′, over the rate of the loss's tail."""
    recurrence, speeds = solver.recurrence, [Series((x,)) for x in solver.speeds]
    clocks = [x + recurrence.constant(m) for m, x in enumerate(solver.growths, start=1)]
    # A logarithm in the schedule leaves one more term of log T whose force is not summable.
    clocks[0] -= Series(clocks[0].derivative().terms[1:]) * _reciprocal(speeds[0])
    vectors: list[tuple[Series, Sequence[Coefficient]]] = [
        (clock, list(map(to_fmpq, x.w_hat)))
        for clock, x in zip(clocks, solver.geometry.levels, strict=True)
    ]
    vectors.append((Series.of(1), solver.offsets.w_tilde))
    for (k, m), check in solver.offsets.w_check.items():
        vectors.append((speeds[m - 1] * _reciprocal(speeds[k - 1]), check))
    share = 1 / to_fmpq(recurrence.rate)
    return tuple(
        Series.combination((c.times(share, v[i]), x) for x, v in vectors)
        for i in range(solver.problem.data.dimension)
    )


def _reciprocal(term: Series) -> Series:
    monomial, x = term.terms[0]
    return Series.of(c.over(c.ONE, x), monomial**-1)


def _root(square: Series) -> Series:
    """On the right path the leading coefficient is η², and its root must be seen to be η."""
    if square.terms and (exact := as_rational(square.terms[0].coefficient)) is not None:
        square = replace(square, terms=(Term(square.terms[0].monomial, exact), *square.terms[1:]))
    return square.power_of_nonnegative(Fraction(1, 2))


def defect(solver: Solver, path: Sequence[Series], limit: int) -> tuple[Series, ...]:
    """The step that the loss asks for at the path, less the step that the path takes."""
    recurrence, data = solver.recurrence, solver.problem.data
    rate = to_fmpq(recurrence.rate)
    v = [x.scaled(rate).with_limit(limit) for x in path]
    rows = data.matrix.tolist()
    growing, bounded = [x.above(ONE) for x in v], [x.down_from(ONE) for x in v]
    odds = {
        n: (-Series.combination(zip(row, growing, strict=True))).exp(True).terms[0].monomial
        for n, row in enumerate(rows)
    }
    slope, speed = solver.speeds[0]
    drive = slope * recurrence.exponential(1)
    sizes = {n: x * drive for n, x in odds.items()}
    kept, others = strongest(sizes.items(), limit + solver.geometry.depth)
    pulls = {}
    for n in {*kept, *solver.offsets.a}:
        margin = Series.combination(zip(rows[n], bounded, strict=True))
        if margin.remainder is not None and margin.remainder >= ONE:
            raise Cancelled(f"the path is known only to within O({margin.remainder})")
        decay = -Series(
            tuple(x for x in margin.terms if x.monomial != ONE), margin.remainder, limit
        )
        pull = c.times(speed, solver.offsets.pull(n, margin[ONE]))
        pulls[n] = decay.exp_tail(0).scaled(pull, sizes[n])
    if any(size >= ONE for size in odds.values()):
        raise Cancelled(
            "the path does not send every margin to infinity, so the tail does not apply"
        )
    ripple, ahead = recurrence.ripple(limit), list(map(recurrence.look_ahead, v))
    corrections = recurrence.corrections(
        pulls, others, ripple, lambda n: Series.combination(zip(rows[n], ahead, strict=True))
    )
    forces = {n: x + x * corrections[n] for n, x in pulls.items()}
    moves = [
        Series.combination((rows[n][i], x) for n, x in forces.items()) + Series.order(others)
        for i in range(len(v))
    ]
    if (law := solver.problem.law) and law.normalised:
        # The loss and the sum of the forces differ by no more than their corrections allow.
        divisor = Series.total(forces.values()) + Series.order(others)
        if law.divisor == "length":
            divisor = _root(Series.total(x * x for x in moves))
        step = (ripple + 1).scaled(to_fmpq(solver.problem.step), slope)
        moves = [x * step / divisor for x in moves]
    return tuple(
        (x - recurrence.advance(y)).scaled(1 / rate) for x, y in zip(moves, v, strict=True)
    )
