"""Draw datasets: a planted hierarchy first, then the twist that names its family.

The order matters for shrinking. Dropping the twist leaves the hierarchy as it was, so a failure
that one family finds can end up as the smallest example of another.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeVar

from hypothesis import strategies as st

from verify.datasets.planting import Plan
from verify.model import Dataset
from verify.numbers import vector

T = TypeVar("T")

# Hypothesis shrinks towards the front of each list.
_SIZES = st.sampled_from(vector("1, 2, 3, 1/2, 3/2"))
_SLACK_MARGINS = st.sampled_from(vector("2, 3, 3/2, 4, 5/4, 5/2, 11/10"))
_INDEX = st.integers(0, 7)
_SIGN = st.sampled_from([1, -1])
NOISE = st.lists(st.integers(-3, 3), max_size=5)
_ROTATION: st.SearchStrategy[list[int]] = st.just([]) | st.lists(
    st.integers(-2, 2), min_size=1, max_size=5
)


@st.composite
def _few(
    draw: st.DrawFn, element: st.SearchStrategy[T], most: int, tenths: Sequence[int]
) -> tuple[T, ...]:
    """A short list. ``tenths`` gives the chance of each further element; the last one repeats."""
    if most < 1 or draw(st.integers(0, 9)) < 10 - tenths[0]:
        return ()
    return (draw(element), *draw(_few(element, most - 1, tenths[1:] or tenths)))


@st.composite
def plans(draw: st.DrawFn, min_depth: int, max_depth: int, max_rows: int) -> Plan:
    """A hierarchy with unique duals, not yet shuffled or rotated."""
    leads = [draw(_SIZES) for _ in range(min_depth)]
    leads += draw(_few(_SIZES, min(max_depth, max_rows) - min_depth, (4, 5, 6)))
    plan = Plan.staircase(leads)
    splits = st.tuples(_INDEX, _SIZES, _SIZES, NOISE)
    for index, up, down, noise in draw(_few(splits, min(3, max_rows - len(plan.rows)), (5, 3))):
        plan.split(plan.support(index), up, down, noise)
    slack = st.tuples(_INDEX, _SLACK_MARGINS, NOISE)
    for level, margin, noise in draw(_few(slack, min(8, max_rows - len(plan.rows)), (5,))):
        plan.add_slack(level, margin, noise)
    return plan


def _non_unique(draw: st.DrawFn, plan: Plan) -> None:
    middle = plan.support(draw(_INDEX))
    plan.split(plan.add_copy(middle), draw(_SIZES), draw(_SIZES), draw(NOISE))


def _duplicates(draw: st.DrawFn, plan: Plan) -> None:
    plan.add_copy(plan.support(draw(_INDEX)))
    if draw(st.booleans()):
        plan.add_copy(plan.rows[draw(_INDEX) % len(plan.rows)])


def _off_span(draw: st.DrawFn, plan: Plan) -> None:
    row = plan.add_slack(draw(_INDEX), draw(_SLACK_MARGINS), draw(NOISE))
    plan.add_column(len(plan.w_hats), draw(NOISE))
    row.values[-1] = draw(_SIZES)


def _wide(draw: st.DrawFn, plan: Plan) -> None:
    for _ in range(len(plan.rows) - plan.dimension + draw(st.integers(1, 2))):
        plan.add_column(len(plan.w_hats), draw(NOISE))


def _rank_deficient(draw: st.DrawFn, plan: Plan) -> None:
    plan.add_slack(draw(_INDEX), draw(_SLACK_MARGINS), draw(NOISE))
    plan.add_column(len(plan.w_hats))


def _near_tie(draw: st.DrawFn, plan: Plan, mild: bool = False) -> None:
    """A row that would be a zero-dual support, or one more support in their hull, just misses."""
    power = draw(st.sampled_from([6, 9, 12, 20, 30, 40]))
    miss = Fraction(draw(_SIGN), 2 if mild else 10**power)
    source = plan.support(draw(_INDEX))
    row = plan.add_copy(source)
    if draw(st.booleans()):
        plan.split(source, draw(_SIZES), draw(_SIZES))
    else:
        plan.add_column(len(plan.w_hats))
        row.values[-1] = draw(_SIZES)
    row.values[row.level] *= 1 + miss


def _badly_scaled(draw: st.DrawFn, plan: Plan, mild: bool = False) -> None:
    if plan.dimension == 1:
        plan.split(plan.support(0), draw(_SIZES), draw(_SIZES), draw(NOISE))
    first, apart = draw(_INDEX), draw(st.integers(2, 6))
    plan.scale_column(first % plan.dimension, Fraction(2 if mild else 10 ** (apart - apart // 2)))
    plan.scale_column((first + 1) % plan.dimension, Fraction(1, 1 if mild else 10 ** (apart // 2)))


def _barely_separable(draw: st.DrawFn, plan: Plan, mild: bool = False) -> None:
    plan.split(plan.support(0), draw(_SIZES), draw(_SIZES), draw(NOISE))
    power = draw(st.integers(3, 10))
    plan.scale_column(0, plan.w_hats[0][0] / (2 if mild else 10**power))


PLAIN = "plain"
TWISTS: dict[str, Callable[[st.DrawFn, Plan], None]] = {
    PLAIN: lambda draw, plan: None,
    "off-span": _off_span,
    "non-unique": _non_unique,
    "duplicates": _duplicates,
    "wide": _wide,
    "rank-deficient": _rank_deficient,
    "mild near-tie": partial(_near_tie, mild=True),
    "near-tie": _near_tie,
    "mild badly-scaled": partial(_badly_scaled, mild=True),
    "badly-scaled": _badly_scaled,
    "mild barely-separable": partial(_barely_separable, mild=True),
    "barely-separable": _barely_separable,
}
"""Each extreme twist follows a mild one with the same draws, so that it can shrink to that."""
NAMED = tuple(twist for twist in TWISTS if twist != PLAIN and not twist.startswith("mild"))
"""The twists that name a family. Data with another is known by its depth."""


def finish(draw: st.DrawFn, plan: Plan, twist: str) -> Dataset:
    """Apply the twist, then hide the structure. A rotation would mix badly scaled columns."""
    TWISTS[twist](draw, plan)
    plan.shuffle(draw(st.integers(0, 5039)))
    if not twist.endswith("badly-scaled"):
        plan.rotate(draw(_ROTATION))
    return plan.dataset()


@st.composite
def small_integers(draw: st.DrawFn, max_rows: int) -> Dataset:
    """Rows with no planted structure. Each starts, after any zeros, with a positive entry."""
    row = st.lists(st.integers(-3, 3), min_size=1, max_size=4)
    drawn = draw(st.lists(row, min_size=1, max_size=min(max_rows, 7)))
    width = max(map(len, drawn))
    padded = [
        values + [0] * (width - len(values)) if any(values) else [1] * width for values in drawn
    ]
    return Dataset.from_rows(max(values, [-x for x in values]) for values in padded)
