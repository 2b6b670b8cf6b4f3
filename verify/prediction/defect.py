"""The paper's path q, and by how much any path misses the recurrence."""

from collections.abc import Sequence

from verify.numbers import to_fmpq
from verify.prediction.recurrence import strongest
from verify.prediction.solver import Solver
from verify.series import coefficients as c
from verify.series.formula import Coefficient
from verify.series.monomial import ONE, Cancelled, Monomial
from verify.series.series import Series


def ansatz(solver: Solver) -> tuple[Series, ...]:
    """q = Σ ŵ_m·L_m + w̃ + Σ w̌_{k,m}/(L_k⋯L_{m−1}), over the rate of the loss's tail."""
    vectors: dict[Monomial, Sequence[Coefficient]] = {
        Monomial.log(m + 1): list(map(to_fmpq, x.w_hat))
        for m, x in enumerate(solver.geometry.levels)
    }
    vectors[ONE] = solver.offsets.w_tilde
    for (k, m), check in solver.offsets.w_check.items():
        vectors[Monomial.slope(m) / Monomial.slope(k)] = check
    share = 1 / solver.recurrence.rate
    return tuple(
        Series.combination((share, Series.of(v[i], m)) for m, v in vectors.items())
        for i in range(solver.problem.data.dimension)
    )


def defect(solver: Solver, path: Sequence[Series], limit: int) -> tuple[Series, ...]:
    """The step that the loss asks for at the path, less the step that the path takes."""
    recurrence, data = solver.recurrence, solver.problem.data
    rate = to_fmpq(recurrence.rate)
    v = [x.scaled(rate).with_limit(limit) for x in path]
    rows = data.matrix.tolist()
    growing, bounded = [x.above(ONE) for x in v], [x.down_from(ONE) for x in v]
    sizes = {
        n: (-Series.combination(zip(row, growing, strict=True))).exp().terms[0].monomial
        for n, row in enumerate(rows)
    }
    kept, others = strongest(sizes.items(), limit + solver.geometry.depth)
    pulls = {}
    for n in {*kept, *solver.offsets.a}:
        margin = Series.combination(zip(rows[n], bounded, strict=True))
        if margin.remainder is not None and margin.remainder >= ONE:
            raise Cancelled(f"the path is known only to within O({margin.remainder})")
        decay = -Series(
            tuple(x for x in margin.terms if x.monomial != ONE), margin.remainder, limit
        )
        pulls[n] = decay.exp_tail(0).scaled(solver.offsets.pull(n, margin[ONE]), sizes[n])
    odds = {n: x.scaled(recurrence.per_step) for n, x in pulls.items()}
    if any(size >= ONE for size in sizes.values()):
        raise Cancelled(
            "the path does not send every margin to infinity, so the tail does not apply"
        )
    corrections = recurrence.corrections(odds, others)
    forces = {n: x + x * corrections[n] for n, x in pulls.items()}
    return tuple(
        Series.combination(
            [
                *((rows[n][i] / rate, force) for n, force in forces.items()),
                (c.ONE, Series.order(others)),
                (-1 / rate, recurrence.advance(x)),
            ]
        )
        for i, x in enumerate(v)
    )
