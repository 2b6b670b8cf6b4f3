"""How the error grows across one cell (docs/checker.md, sections 3 and 5)."""

from functools import lru_cache

from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.checker.basics import norm, total
from verify.checker.cells import Cell, TooWide
from verify.checker.descent import Descent
from verify.checker.geometry import independent, project_off, select


def advance(cell: Cell, error: arb) -> arb:
    """Turn a bound on ‖w − p‖ at the cell's first step into one after its last."""
    descent = cell.descent
    curvatures = [descent.curvature(*pull.margin) for pull in cell.pulls]
    if not (descent.always_stable or descent.stiffness(curvatures, 2) <= 2):
        raise TooWide
    steps = cell.s_high - cell.s_low + (-cell.s_low).exp()
    defect = cell.defect(cell.velocity, descent.problem.rows, descent.lengths)
    after = error + steps * defect
    if steps * defect > 10 * cell.negligible * cell.s_high:
        stiffness = descent.stiffness(curvatures, 1).upper()
        # Support rows pull like 1, and rows that cannot be separated pull like t.
        for threshold in ((cell.s_low.log() * -2 / 3).exp(), (cell.s_low / 2).exp()):
            contracted = _contracted(cell, threshold, stiffness, error, steps, defect)
            if contracted is not None and contracted < after:
                after = contracted
    descent.require_in_tube(error + after)
    return after.upper()


def _contracted(
    cell: Cell, threshold: arb, stiffness: arb, error: arb, steps: arb, defect: arb
) -> arb | None:
    """The same, using that errors die out in the span of the rows that pull above a threshold."""
    descent, floors = cell.descent, {}
    for n in cell.live:
        pull = cell.pulls[n]
        damping = 1 + (-pull.margin[0].lower()).exp() if descent.logistic else arb(1)
        floor = descent.eta * pull.exponent[0].exp() / (damping * damping * descent.tube_factor)
        if floor * descent.lengths[n] * descent.lengths[n] > threshold:
            floors[n] = floor
    if not (floors and stiffness < 2):
        return None
    order = tuple(sorted(floors, key=lambda n: floors[n].mid(), reverse=True))
    inverse_gram, projector, rows, lengths = _split(descent, order)
    decay = (2 / stiffness - 1).min(1) / total(g / floors[n] for n, g in inverse_gram.items())
    sizes = zip(cell.pulls, descent.lengths, lengths, strict=True)
    coupling = total(pull.exponent[1].exp() * x * qx for pull, x, qx in sizes)
    coupling *= descent.eta * descent.tube_factor
    feedback = coupling * coupling * steps / decay
    if not feedback < 1:
        return None
    slow = error + steps * cell.defect(arb_mat(projector) * cell.velocity, rows, lengths)
    slow = (slow + coupling / decay * (error + steps * defect)) / (1 - feedback)
    fewest_steps = (cell.s_high - cell.s_low - (-cell.s_low).exp()).max(0)
    fast = error * (-(decay * fewest_steps).lower()).exp() + (defect + coupling * slow) / decay
    return norm([slow, fast])


@lru_cache(maxsize=8)
def _split(
    descent: Descent, order: tuple[int, ...]
) -> tuple[dict[int, fmpq], fmpq_mat, fmpq_mat, list[arb]]:
    """For a basis among these rows: its inverse Gram diagonal, Q, the Qx_n and their lengths."""
    rows, width = descent.problem.rows, descent.problem.rows.ncols()
    chosen = [order[i] for i in independent(select(rows, order))]
    basis = select(rows, chosen)
    inverse = (basis * basis.transpose()).inv()
    identity = fmpq_mat([[int(i == j) for j in range(width)] for i in range(width)])
    projector = project_off(identity, basis)
    projected = rows * projector
    lengths = [norm(row) for row in arb_mat(projected).tolist()]
    return {n: inverse[i, i] for i, n in enumerate(chosen)}, projector, projected, lengths
