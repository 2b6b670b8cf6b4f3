"""What a user's loss does between the nodes of a panel.

A polynomial's coefficients show only what the nodes see. So for each gap between two nodes, and the
margins that a row crosses in it, each term of the weight must be proved to be one of two things:

- too small there to move w by the tolerance; or
- for some K, analytic for K half-gaps around in the complex plane, and there at most exp(K²) times
  that negligible size.

A bump, step or kink that is narrower than the gap fails both, however low it is and wherever it
lies: exp(−(u/d)²) grows by exp((y/d)²) at a distance y from the real line, and the others have
singular points. What passes is wide enough to show at the nodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from flint import acb, arb
from numpy.typing import NDArray

from verify.dynamics.arrays import Floats, Indices
from verify.dynamics.panels.frame import Frame
from verify.dynamics.panels.newton import Equations, Rejected
from verify.losses.formulas.boxes import Boxed
from verify.numbers import Ball, ball, precision

if TYPE_CHECKING:
    from verify.losses.formulas.tape import Tape

_HEADROOM = 60
"""K is chosen so that a term may be exp(_HEADROOM) times as large off the real line as on it."""
_ROUNDING = 1e-14
_SPLITS = 4
"""How often the box of a single gap may be halved, to sharpen its enclosure."""


class Hidden(Rejected):
    """The loss may have a feature between two nodes."""

    def __init__(self, margin: float, position: float) -> None:
        super().__init__(min(max(0.98 * position, 0.15), 0.65))
        self.margin = margin


def crossed(equations: Equations) -> tuple[Floats, Floats]:
    """The least and the greatest margin of each row, in the gap before each node."""
    margins = np.vstack([equations.frame.weights.margins, equations.weights.margins])
    # The drift's share is monotone, however fast it grows from node to node.
    drifted = np.vstack([equations.frame.float_margins, equations.drifted_margins])
    shifts = np.vstack([0 * margins[0], equations.shifts])
    if equations.frame.system.cyclic:
        shifts += margins - (drifted + shifts)
    (low, high), (down, up) = _ranges(margins), _ranges(shifts)
    low = np.maximum(low, np.minimum(drifted[:-1], drifted[1:]) + down)
    high = np.minimum(high, np.maximum(drifted[:-1], drifted[1:]) + up)
    return low - _ROUNDING * (np.abs(low)), high + _ROUNDING * np.abs(high)


def _ranges(values: Floats) -> tuple[Floats, Floats]:
    """Bounds in each gap on a smooth function with these values at the left end and the nodes."""
    # Nodes are evenly spaced in an angle, so it strays from its chord by an eighth of the second
    # difference. Twice that is allowed.
    bends = np.abs(np.diff(np.vstack([values[1], values, values[-2]]), 2, axis=0))
    slack, ends = np.maximum(bends[:-1], bends[1:]) / 4, (values[:-1], values[1:])
    return np.minimum(*ends) - slack, np.maximum(*ends) + slack


def require_no_hidden_features(equations: Equations, reaches: Floats, digits: int) -> None:
    """Raise ``Hidden`` unless the nodes show all that the loss does to ``digits`` digits.

    ``reaches`` are the logarithms of how many tolerances a unit of weight moves w.
    """
    system = equations.frame.system
    if (loss := system.formula) is None:
        return
    low, high = crossed(equations)
    left, right = loss.featureless(digits)
    open_ = ~((high < left) | (low > right)) & equations.frame.live
    if not open_.any():
        return
    for direction, side in ((-1, open_ & ~(low > 0)), (1, open_ & (low > 0))):
        tilt = loss.tail.rate if loss.tail and direction > 0 else 0
        worth = equations.log_worth(tilted=bool(tilt)) + reaches
        worth[1:] = np.maximum(worth[1:], worth[:-1])
        terms = loss.weight_terms(direction)
        floors = -worth - math.log(4 * len(terms) * system.size)
        with precision(30):
            gaps = _Gaps(low[side], high[side], floors[side], ball(tilt))
            failed = gaps.doubtful(np.arange(side.sum()), terms) if side.any() else None
        if failed is not None:
            node = np.nonzero(side)[0][failed]
            position = equations.grid.positions[node - 1] if node else 0
            raise Hidden(float(gaps.low[failed] + gaps.high[failed]) / 2, float(position))


@dataclass(frozen=True)
class _Gaps:
    """Ranges of margins, and for each the logarithm of a negligible term·exp(tilt·u)."""

    low: Floats
    high: Floats
    floors: Floats
    tilt: Ball

    def doubtful(self, among: Indices, terms: Sequence["Tape"]) -> int | None:
        """One of these gaps on which a term could not be cleared. Many are tried at once."""
        lows, widths = self.low[among], self.high[among] - self.low[among]
        low, high, floor = lows.min(), self.high[among].max(), self.floors[among].min()
        width, splits = widths.max(), _SPLITS if len(among) == 1 else 0

        def clear(term: "Tape") -> bool:
            size = self._log_size(term, (low, high, 0, 0), floor, splits // 2)
            if not floor < size < math.inf:
                return bool(size <= floor and size < math.inf)
            radius = math.sqrt(size + _HEADROOM - floor) * width / 2
            around = low - radius, high + radius, 0, radius
            return self._log_size(term, around, size + _HEADROOM, splits) <= size + _HEADROOM

        terms = [term for term in terms if not clear(term)]
        if not terms or len(among) == 1:
            return int(among[0]) if terms else None
        order = among[np.argsort(widths if 4 * width > high - low else lows)]
        found = (self.doubtful(half, terms) for half in np.array_split(order, 2))
        return next((gap for gap in found if gap is not None), None)

    def _log_size(self, term: "Tape", sides: Sequence[float], goal: float, splits: int) -> float:
        """Bound the term's logarithm on a box, trying to get below ``goal``. Unknown is inf."""
        left, right, bottom, top = sides
        box = acb(arb(left).union(arb(right)), arb(bottom).union(arb(top)))
        size = float(term(Boxed.variable(box)).log_size(self.tilt))
        if size <= goal or not splits:
            return math.inf if math.isnan(size) else size
        x, y = (left + right) / 2, (bottom + top) / 2
        halves = (
            ((left, x, bottom, top), (x, right, bottom, top))
            if right - left > top - bottom
            else ((left, right, bottom, y), (left, right, y, top))
        )
        return max(self._log_size(term, half, goal, splits - 1) for half in halves)


def require_known_curvature(equations: Equations, reaches: Floats) -> None:
    """Raise ``Hidden`` unless the curvature at the panel's end survives the rounding of a margin.

    At a flat saddle, floats see none, while paths that are closer than they can tell run apart.
    """
    frame, system = equations.frame, equations.frame.system
    if (loss := system.formula) is None or loss.convex:
        return
    gains = equations.log_worth(tilted=False)[-1] + reaches[-1]
    gains += frame.log_tolerance + system.log_norms
    with precision(30):
        for row in np.flatnonzero(frame.live & ~equations.weights.far[-1]):
            u = float(equations.weights.margins[-1, row])
            blur = arb(frame.log_tolerance + system.log_norms[row]).exp() + abs(u) * 2.0**-52
            # The loss has no feature as narrow as the blur, so three points show all of it.
            left, middle, right = (loss.curvature((u + k * blur).mid()) for k in (-1, 0, 1))
            doubt = abs(left - middle) + abs(right - middle)
            if not doubt * arb(gains[row]).exp() < 0.01 and gains[row] > -math.inf:
                raise Hidden(u, 0)


def near_rows(frame: Frame, lowest: Floats) -> NDArray[np.bool_]:
    """The rows whose weight is not proved to be its exponential tail from margin ``lowest`` up.

    With a user's loss they are always weighed in balls, and move w in all their directions.
    """
    return ~(lowest > frame.system.tail_start()) & frame.live
