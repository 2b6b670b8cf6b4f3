"""Explicit constants for the paper's rates, valid for every t ≥ T (docs/checker.md, section 9)."""

from flint import arb

from verify.checker.basics import norm, total
from verify.checker.tail import Tail

NAMES = ("residual", "direction", "angle", "margin", "loss", "unbounded")


def _peak(start: arb, power: int) -> arb:
    """A bound on z^power·exp(−z) over z ≥ max(start, 0)."""
    z = start.max(power)
    return z**power * (-z).exp()


def constants(tail: Tail, radius: arb) -> dict[str, arb]:
    """The constants that follow from ‖w − Σ ŵ_m L_m − offset‖ ≤ radius. An early T gives fewer."""
    logs, offset, deep = tail.logs.values, tail.offset, len(tail.w_hat) > 1
    sizes = [norm(w_hat.entries()) for w_hat in tail.w_hat]
    along = [
        (w.transpose() * offset)[0, 0] / size for w, size in zip(tail.w_hat, sizes, strict=True)
    ]
    rows = zip(tail.factors, tail.descent.lengths, tail.peaks, strict=True)
    # ceilings[n] bounds t·exp(−x_n·w(t)).
    ceilings = [(a * (x * radius).upper().exp() * peak).upper() for a, x, peak in rows]
    found = {"loss": total(ceilings)}
    if not all(log > 0 for log in logs[:2]):
        return found

    # The scale is L_2 at depth 2 or more, and 1 at depth 1.
    scale, deeper = (logs[1], sizes[1]) if deep else (arb(1), arb(0))
    for size, log in zip(sizes[2:], logs[2:], strict=True):
        deeper += size * _peak(logs[2], 1).max(-log / scale)
    found["residual"] = deeper + (norm(offset.entries()) + radius) / scale
    if deep:
        found["unbounded"] = radius - along[1]

    # w has at least speed·L_1 along ŵ, and at most across·scale across it.
    speed = sizes[0] - (radius - along[0]).max(0) / logs[0]
    if not speed > 0:
        return found
    across = norm((offset - tail.w_hat[0] * (along[0] / sizes[0])).entries())
    across = deeper + (across + radius) / scale
    found["direction"] = across / speed
    found["angle"] = found["direction"] * found["direction"] / 2
    bend = across * across * (_peak(scale, 2) if deep else 1 / logs[0]) / (2 * speed)
    shortfall = arb(0)
    for ceiling in ceilings:
        shortfall = shortfall.max(ceiling)
    found["margin"] = ((along[0] + radius + bend) / sizes[0] + shortfall.log()).max(0) / speed
    return found
