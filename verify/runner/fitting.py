"""Changing a problem until it meets a user's hypotheses.

Each *dial* is a family of problems with one positive parameter. It is turned until the sides of a
hypothesis meet. That only proposes: ``is_met`` decides on the problem that results.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from verify.claims import Case
from verify.errors import Inapplicable, Inconclusive, InputError
from verify.language.expression import Relation, Statement
from verify.model import Problem
from verify.model.squares import root, squares, turned
from verify.numbers import Ball, Vector, ball, dot, precision, rational, significant
from verify.runner import reshaping
from verify.runner.hypotheses import is_met, sides

MOST = 128
"""The most rows or dimensions that are constructed."""
_DIGITS = 90
_OF_THE_ROWS = ("R", "gamma", "sigma_max", "x", "w_hat", "alpha")
_FAILURES = (InputError, Inapplicable, Inconclusive)


class _Dial(NamedTuple):
    at: Callable[[Fraction], Problem]
    at_root: Callable[[Fraction], Problem] | None = None
    """The problem at the square root of a number."""


def unmet(conditions: Sequence[Statement], problem: Problem) -> list[Statement]:
    """Those that are not shown to hold."""
    case, left = reshaping.case_of(problem), list(conditions)
    for condition in conditions:
        with suppress(Inconclusive):
            if is_met(condition, case):
                left.remove(condition)
    return left


class Fitter:
    """Meets the ``conditions``, and leaves alone the arguments of ``Problem`` that are ``fixed``.

    A ``gentle`` one keeps the shape, and moves the numbers as little as it can.
    """

    def __init__(
        self, conditions: Sequence[Statement], fixed: Collection[str], gentle: bool = False
    ) -> None:
        self._conditions, self._fixed, self._gentle = conditions, fixed, gentle
        self._digits = 9 if gentle else 3

    def fitted(self, problem: Problem) -> Problem | None:
        """A problem like this one that meets them all, if one is found."""
        left, seen = unmet(self._conditions, problem), {problem}
        for _ in range(2 * len(self._conditions)):
            if not left:
                break
            options = []
            for option in self._options(left[0], problem):
                if option not in seen and left[0] not in (rest := unmet(self._conditions, option)):
                    options.append((option, rest))
                    if len(rest) < len(left):
                        break
            if not options:
                return None
            problem, left = min(options, key=lambda pair: len(pair[1]))
            seen.add(problem)
        return None if left else problem

    def tightened(self, problem: Problem) -> Problem:
        """A problem that meets them all, moved to the edge of each in turn where it can be."""
        for condition in self._conditions:
            for dial in self._dials(condition, problem)[:1]:
                edge = self._turn(dial, condition)
                problem = problem if edge is None or unmet(self._conditions, edge) else edge
        return problem

    def _options(self, condition: Statement, problem: Problem) -> Iterator[Problem]:
        whole, data = condition.left - condition.right, problem.data
        for dial in self._dials(condition, problem):
            if (found := self._turn(dial, condition)) is not None:
                yield found
        if self._gentle:
            return
        if whole.uses("init") and "init" not in self._fixed:
            yield problem.replace(init=None)
        if whole.uses("x"):
            yield reshaping.with_unit_rows(problem)
        counts = {
            "N": (reshaping.with_size, data.size),
            "d": (reshaping.with_dimension, data.dimension),
            "depth": (reshaping.deepened, 1),
        }
        for name, (change, now) in counts.items():
            if whole.uses(name) and (found := _count(partial(change, problem), now, condition)):
                yield found

    def _dials(self, condition: Statement, problem: Problem) -> list[_Dial]:
        whole, dials = condition.left - condition.right, []
        steps, starts = ("step" not in self._fixed), ("init" not in self._fixed)
        if steps and whole.uses("eta"):
            dials.append(_Dial(lambda k: problem.replace(step=k)))
        if starts and whole.uses("init"):
            first, zero = problem.data.rows[0], (Fraction(0),) * len(problem.init)
            others = [] if self._gentle else [(Fraction(1), *zero[1:]), tuple(-x for x in first)]
            ways = filter(any, [problem.init, *others])
            dials += [_Dial(partial(_started, problem, way)) for way in ways]
        if whole.uses(*_OF_THE_ROWS):
            for follows in dict.fromkeys([steps and not whole.uses("eta"), False]):
                scaled = partial(_scaled, problem, follows, starts and not whole.uses("init"))
                dials.append(_Dial(partial(_squared, scaled), scaled))
        if whole.uses("gamma", "w_hat", "alpha") and not self._gentle:
            dials.append(_Dial(partial(reshaping.stretched, problem)))
        return dials

    def _turn(self, dial: _Dial, condition: Statement) -> Problem | None:
        """A problem on the dial that meets the condition, with its sides equal or nearly so."""

        def slack(k: Fraction) -> Ball:
            return _slack(condition, partial(dial.at, k))

        with precision(_DIGITS):
            if (ends := _bracket(slack)) is None:
                return None
            (bad, below), (good, above) = ends
            for _ in range(6):
                # This is exact at once where the sides are powers of the parameter.
                share = (above / (above - below)).mid()
                edge = ball(good) * (ball(bad / good) ** share) if 0 <= share <= 1 else ball(good)
                for make in self._near(dial, edge, good > bad, condition):
                    with suppress(*_FAILURES):
                        if is_met(condition, Case(found := make())):
                            return found
                middle = rational(significant(edge.mid(), 40))
                if (value := slack(middle)) > 0:
                    good, above = middle, value
                elif value < 0:
                    bad, below = middle, value
                else:
                    break
        return None if condition.relation is Relation.EQUAL else dial.at(good)

    def _near(
        self, dial: _Dial, edge: Ball, upwards: bool, condition: Statement
    ) -> Iterator[Callable[[], Problem]]:
        """The edge itself if it has a closed form, and then a short number just inside it."""
        equal = condition.relation is Relation.EQUAL
        longest = 10 ** (30 if equal else 6)
        square = _recognised(edge * edge, longest if equal else 100)
        if exact := _recognised(edge, longest):
            yield partial(dial.at, exact)
        elif dial.at_root and square and (equal or len(squares(square)) == 2):
            yield partial(dial.at_root, square)
        if not equal:
            inside = edge * (1 + ball(Fraction(6 if upwards else -6, 10**self._digits)))
            yield partial(dial.at, rational(significant(inside.mid(), self._digits)))


def _recognised(value: Ball, longest: int) -> Fraction | None:
    """A fraction with a denominator up to ``longest`` that agrees with it far beyond chance.

    By chance, a denominator q comes within about 1/q².
    """
    close = rational(significant(value.mid(), _DIGITS))
    simple = (close.limit_denominator(min(longest, 10**k)) for k in (6, 15, 30))
    return next(
        (
            x
            for x in simple
            if x and abs(x - close) * x.denominator**2 < 1e-12 * min(x, Fraction(1))
        ),
        None,
    )


def _slack(condition: Statement, make: Callable[[], Problem]) -> Ball:
    """Positive where left < right. It is the logarithm of their ratio, where there is one."""
    try:
        left, right = sides(condition, Case(make()))
    except _FAILURES:
        return Ball("nan")
    if left.is_finite() and right.is_finite() and left.overlaps(right):
        return Ball(0)
    return ((right / left).log() if left > 0 and right > 0 else right - left).mid()


def _bracket(slack: Callable[[Fraction], Ball]) -> list[tuple[Fraction, Ball]] | None:
    """A parameter with negative slack and one with positive slack, each with that slack."""
    found: dict[bool, tuple[Fraction, Ball]] = {}
    for power in (0, *(sign * k for k in (1, 4, 16, 64, 160) for sign in (-1, 1))):
        value = slack(Fraction(2) ** power)
        if value.is_finite() and not value.is_zero():
            found.setdefault(bool(value > 0), (Fraction(2) ** power, value))
        if len(found) == 2:
            return [found[False], found[True]]
    return None


def _count(make: Callable[[int], Problem], now: int, condition: Statement) -> Problem | None:
    """The problem at the whole number nearest to ``now`` that meets the condition, by bisection."""

    def slack(count: int) -> Ball:
        return _slack(condition, partial(make, count))

    def reached(count: int) -> bool:
        value = slack(count)
        return bool(value > 0 or value == 0) if not start > 0 else bool(value <= 0)

    start, near = slack(now), now
    strides = [2**k for k in range(8)]
    tried = [max(1, now - k) for k in strides] + [min(MOST, now + k) for k in strides]
    order = sorted(set(tried) - {now}, key=lambda count: (abs(count - now), count))
    if (far := next(filter(reached, order), None)) is None:
        return None
    while abs(far - near) > 1:
        middle = (near + far) // 2
        near, far = (near, middle) if reached(middle) else (middle, far)
    if condition.strict and slack(far) == 0:
        far += far - near
    with suppress(*_FAILURES):
        return make(far)
    return None


def _started(problem: Problem, way: Vector, k: Fraction) -> Problem:
    return problem.replace(init=[x * k for x in way])


def _squared(scaled: Callable[[Fraction], Problem], k: Fraction) -> Problem:
    return scaled(k * k)


def _scaled(problem: Problem, steps: bool, starts: bool, square: Fraction) -> Problem:
    """Multiply every inner product by ``square``. If step and start follow, the margins stay."""
    by = (exact,) if (exact := root(square)) else squares(square)
    rows = [turned(row, by) for row in problem.data.rows]
    start = [x / dot(by, by) for x in turned(problem.init, by)] if starts else None
    padded = (*problem.init, *(0,) * (len(rows[0]) - len(problem.init)))
    step = rational(significant(problem.step / square, 3)) if steps else problem.step
    return problem.replace(data=problem.data.with_rows(rows), step=step, init=start or padded)
