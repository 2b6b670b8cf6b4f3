"""After how many steps gradient descent is, and stays, near what the paper predicts."""

import contextlib
import math
from collections.abc import Callable, Iterator
from functools import cache, reduce

from flint import arb

from verify.errors import Inapplicable
from verify.linalg import column
from verify.model import Horizon
from verify.model.products import margins
from verify.numbers import Ball, ball, dot
from verify.profile.path import SampledPath
from verify.progress import tell
from verify.records.datasets import ONE_DEGREE, Milestone, Onset

SETTLED = "support margins"

_Room = Callable[[Horizon], Ball]
"""Positive where an event holds. It is not finite where the event has no meaning."""
_Event = tuple[str, str, _Room]


def measure_onset(path: SampledPath) -> Onset:
    """Find each milestone: the last sample that fails it, then bisection up to the next one."""
    milestones = [_milestone(path, *event) for event in _events(path)]
    return Onset(milestones, str(path.horizons[-1]), len(path.horizons))


def _events(path: SampledPath) -> Iterator[_Event]:
    def within(degrees: str) -> _Room:
        chord = 2 * (arb(degrees) * arb.pi() / 360).sin()
        return lambda t: chord - path.quantity("direction_gap")(t)

    yield "separation", "every row is classified correctly", path.quantity("min_margin")
    yield "10 degrees", "w is within 10° of the SVM", within("10")
    yield ONE_DEGREE, "w is within 1° of the SVM", within("1")
    yield "0.1 degrees", "w is within 0.1° of the SVM", within("0.1")
    with contextlib.suppress(Inapplicable):
        yield from _predicted_events(path)


def _predicted_events(path: SampledPath) -> Iterator[_Event]:
    case, law = path.case, path.case.path
    tail, w_hat = case.problem.loss.tail, case.geometry.w_hat_balls()
    assert tail is not None
    # The rows of S_1 have total weight ‖ŵ‖²/(step·t), and ℓ is scale/rate times its weight.
    limit: Ball = dot(w_hat, w_hat) * ball(tail.scale) / (ball(tail.rate) * ball(law.step))
    rows = [n for level in case.geometry.levels for n in level.positive]
    on_span = column(law.on_span)

    def loss_settles(t: Horizon) -> Ball:
        return arb("0.1") - abs(law.clock.at(1, t).exp() * path.quantity("loss")(t) / limit - 1)

    def margins_settle(t: Horizon) -> Ball:
        if not law.is_defined_at(t):
            return arb("nan")
        error = path.known_part((column(path.w(t)) - law.growth(t) - on_span).entries())
        moved = margins(case.data, error)
        return arb("0.1") - reduce(arb.max, (abs(moved[n]) for n in rows))

    if not law.clock.normalised:
        rate = "1/t" if law.clock.is_plain else "predicted"
        yield "loss", f"the loss is within 10% of its {rate} law", loss_settles
    yield SETTLED, "each support vector's w·x is within 0.1 of its prediction", margins_settle


def _milestone(path: SampledPath, name: str, event: str, room: _Room) -> Milestone:
    """If rough iterates leave the step in doubt, the words give the whole range of it."""
    tell(f"finding when {event}")
    room, never = cache(room), f"not by t = {path.horizons[-1]}"
    surely = maybe = _first_for_good(path.horizons, lambda t: bool(room(t) > 0))
    if path.is_rough:
        maybe = _first_for_good(path.horizons, lambda t: bool(room(t).upper() > 0))
    if surely is None:
        words = never if maybe is None else f"too close to tell, and not before {steps_text(maybe)}"
        return Milestone(name, event, words, None)
    words = steps_text(surely)
    if maybe is not None and steps_text(maybe) != words:
        words = f"between {steps_text(maybe).rpartition(' ')[0]} and {words}"
    return Milestone(name, event, words, max(0.0, surely.log10))


def _first_for_good(horizons: list[Horizon], holds: Callable[[Horizon], bool]) -> Horizon | None:
    late = None
    for early in reversed(horizons):
        if not holds(early):
            break
        late = early
    else:
        return late
    while late is not None and (middle := _between(early, late)) is not None:
        early, late = (early, middle) if holds(middle) else (middle, late)
    return late


def _between(early: Horizon, late: Horizon) -> Horizon | None:
    """A horizon between two, or None once they agree in every digit that will be printed."""
    if late.log10 <= 5:
        low, high = early.steps or 0, late.steps or 0
        return Horizon((low + high) // 2) if high - low > 1 else None
    middle = Horizon.near(math.sqrt(early.log10) * math.sqrt(late.log10))
    return middle if steps_text(early) != steps_text(late) and early < middle < late else None


def steps_text(t: Horizon) -> str:
    """A number of steps: in full while it is small, then rounded.

    >>> for t in ("1", "1234", "2.46e8", "3e50", "1e5432", "10^10^40"):
    ...     print(steps_text(Horizon.parse(t)))
    1 step
    1,234 steps
    about 2.5e8 steps
    about 10^50.5 steps
    about 10^5432 steps
    about 10^(1.00e40) steps
    """
    if t.log10 <= 5:
        return f"{t.steps:,} step{'s' * (t.steps != 1)}"
    if 15 <= t.log10 < 1e5:
        return f"about 10^{t.log10:.{1 if t.log10 < 100 else 0}f} steps"
    mantissa, _, power = (f"{t.steps:.1e}" if t.log10 < 15 else f"{t.log10:.2e}").partition("e")
    number = f"{mantissa}e{int(power)}"
    return f"about {number} steps" if t.log10 < 15 else f"about 10^({number}) steps"
