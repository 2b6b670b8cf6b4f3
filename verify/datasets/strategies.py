"""Hypothesis strategies for separable data, and for whole problems on it.

Degenerate data is constructed, not filtered for, and rational rotations hide the construction.
Everything shrinks towards a few rows of small integers, the logistic loss, the default step and
the start 0.

>>> from hypothesis import find
>>> from verify.geometry import solve
>>> find(datasets(), lambda data: solve(data).depth > 1).rows_text()
'1,0;1,1'
"""

from fractions import Fraction
from typing import Literal, TypeAlias

from flint import arb
from hypothesis import assume
from hypothesis import strategies as st

from verify.datasets import families
from verify.datasets.families import NAMED, PLAIN, TWISTS
from verify.datasets.planting import entries
from verify.errors import InputError
from verify.geometry import Geometry, solve
from verify.model import Dataset, Problem
from verify.model.steps import simple_step_below
from verify.numbers import Vector, abbreviated, ball, dot, integer, precision, vector

__all__ = [
    "FAMILIES",
    "badly_scaled",
    "barely_separable",
    "datasets",
    "duplicates",
    "generic",
    "near_tie",
    "non_unique",
    "not_separable",
    "of_depth",
    "off_span",
    "problems",
    "rank_deficient",
    "small_integers",
    "tagged_problems",
    "wide",
]

Where: TypeAlias = Literal["all", "generic", "degenerate"]
Source: TypeAlias = Dataset | st.SearchStrategy[Dataset] | None

_MAX_ROWS = 24
_DEPENDENT = ("non-unique", "duplicates")
_BUILT_IN = ("logistic", "exp")
_FORMULAS = ("log(1+exp(-u))+log(1+exp(-2*u))", "log(1+exp(-u))+exp(-u^2)/4")
"""Losses that meet the paper's assumptions: one has a tail factor above 1, one is not convex."""
_STEP_SHARES = (None, None, None, *vector("1/10, 3/4, 9/10, 1/100, 99/100, 0.999999"))
"""The step as a share of its bound. None is the default step."""
_WEIGHTS = vector("1, 2, 1/2, 3, 10, 1/7, 1/1000")
_SHIFTS = vector("0, 1, -1, 1/2, 3")


@st.composite
def _family(draw: st.DrawFn, twist: str, min_depth: int = 1, max_depth: int = 3) -> Dataset:
    return families.finish(draw, draw(families.plans(min_depth, max_depth, _MAX_ROWS)), twist)


def generic() -> st.SearchStrategy[Dataset]:
    """Depth 1, with independent support vectors that span the data."""
    return of_depth(1)


def of_depth(depth: int) -> st.SearchStrategy[Dataset]:
    """Exactly this many levels, with unique duals."""
    if not 1 <= depth <= _MAX_ROWS:
        raise InputError(f"the depth must be from 1 to {_MAX_ROWS}, not {depth}.")
    return _family(PLAIN, depth, depth)


def non_unique() -> st.SearchStrategy[Dataset]:
    """Some level has a support vector inside the hull of the others."""
    return _family("non-unique")


def duplicates() -> st.SearchStrategy[Dataset]:
    """A support vector occurs more than once."""
    return _family("duplicates")


def wide() -> st.SearchStrategy[Dataset]:
    """Fewer rows than columns."""
    return _family("wide")


def rank_deficient() -> st.SearchStrategy[Dataset]:
    """At least as many rows as columns, yet the rows do not span the space."""
    return _family("rank-deficient")


def off_span() -> st.SearchStrategy[Dataset]:
    """The support vectors do not span the data."""
    return _family("off-span")


def near_tie() -> st.SearchStrategy[Dataset]:
    """A row misses a degenerate tie by 1e-6 to 1e-40, on either side."""
    return _family("near-tie")


def badly_scaled() -> st.SearchStrategy[Dataset]:
    """Two columns are scaled 1e2 to 1e6 apart."""
    return _family("badly-scaled")


def barely_separable() -> st.SearchStrategy[Dataset]:
    """Rows of ordinary length, with a margin of 1e-3 to 1e-10."""
    return _family("barely-separable")


def small_integers() -> st.SearchStrategy[Dataset]:
    """Entries from −3 to 3 with nothing planted. Ties happen here by themselves."""
    return families.small_integers(_MAX_ROWS)


@st.composite
def not_separable(draw: st.DrawFn) -> Dataset:
    """Small integers, and one more row that cancels the first few. It is in no family."""
    rows = draw(families.small_integers(4)).rows
    cancelled = rows[: draw(st.integers(1, len(rows)))]
    size = draw(st.integers(1, 3))
    return Dataset.from_rows([*rows, [-size * sum(x) for x in zip(*cancelled, strict=True)]])


FAMILIES: dict[str, st.SearchStrategy[Dataset]] = {
    "generic": generic(),
    **{f"depth-{depth}": of_depth(depth) for depth in range(2, 7)},
    **{twist: _family(twist) for twist in NAMED},
    "small-integers": small_integers(),
}
"""One strategy for each family, under the name that ``tagged_problems`` gives it."""


def datasets(
    where: Where = "all", *, max_rows: int | None = None, max_depth: int = 6
) -> st.SearchStrategy[Dataset]:
    """Separable data of every family. The arguments are those of ``problems``."""
    return _tagged_data(where, None, max_rows, max_depth).map(lambda pair: pair[1])


def problems(
    where: Where = "all",
    *,
    data: Source = None,
    max_rows: int | None = None,
    max_depth: int = 6,
    formulas: bool = False,
    optimizer: object = "gd",
    schedule: object = 0,
    weight_decay: object = 0,
    weighted: bool = False,
) -> st.SearchStrategy[Problem]:
    """Separable data with a loss, some start, and a step up to just inside its bound.

    The loss is logistic or exp. With ``formulas``, about one in ten is a formula that meets the
    paper's assumptions too.
    ``generic`` data has depth 1 and independent support vectors, and ``degenerate`` data is the
    rest. With ``data``, a strategy or one dataset, only the loss, start and step are added. The
    other arguments then filter what the strategy draws, and do not apply to one dataset.
    Multiclass data always gets the softmax loss.

    ``optimizer``, ``schedule`` and ``weight_decay`` are those of ``Problem``, or strategies for
    them, and the step is one that keeps the rule stable. With ``weighted``, the examples get
    weights, and at times shifts or a mean loss.
    """
    tagged = tagged_problems(
        where,
        data=data,
        max_rows=max_rows,
        max_depth=max_depth,
        formulas=formulas,
        optimizer=optimizer,
        schedule=schedule,
        weight_decay=weight_decay,
        weighted=weighted,
    )
    return tagged.map(lambda pair: pair[1])


def tagged_problems(
    where: Where = "all",
    *,
    data: Source = None,
    max_rows: int | None = None,
    max_depth: int = 6,
    formulas: bool = False,
    optimizer: object = "gd",
    schedule: object = 0,
    weight_decay: object = 0,
    weighted: bool = False,
) -> st.SearchStrategy[tuple[str, Problem]]:
    """As ``problems``, each with its key in ``FAMILIES``, or with ``given`` if ``data`` is."""
    losses = _BUILT_IN * 9 + _FORMULAS if formulas else _BUILT_IN
    rule = {"optimizer": optimizer, "schedule": schedule, "weight_decay": weight_decay}
    return _posed(_tagged_data(where, data, max_rows, max_depth), losses, rule, weighted)


def under_rule(problem: Problem, **rule: object) -> Problem:
    """A problem of plain descent under another ``optimizer``, ``schedule`` or ``weight_decay``.

    The step is changed to one that keeps that rule stable, as the given one does for descent.

    >>> print(under_rule(Problem("1,1;1,-2"), optimizer="unit-gradient").step)
    1/5
    """
    changed = problem.replace(**rule)
    law, data = changed.rule.law, changed.data
    if not (law and (law.divisor or law.lookahead)) and not changed.weight_decay:
        return changed
    with precision(30):
        step = ball(changed.suited_step)
        if law and law.divisor == "length" and isinstance(solved := solve(data), Geometry):
            # Half the least threshold, since the gradient's length tends to γ·𝓛.
            step = solved.margin() * arb("1.01") / ball(data.longest_squared)
        elif law and law.lookahead:
            # Descent is stable while η·λ < 2, and this while η·λ < 2(1 + β)/(1 + 2·lookahead).
            step *= ball(min(Fraction(1), (1 + law.momentum) / (1 + 2 * law.lookahead)))
        step /= 1 + step * ball(changed.weight_decay)
        return changed.replace(step=simple_step_below(step * arb("1.0000001")))


def _tagged_data(
    where: Where, data: Source, max_rows: int | None, max_depth: int
) -> st.SearchStrategy[tuple[str, Dataset]]:
    if where not in ("all", "generic", "degenerate"):
        raise InputError(f'"{abbreviated(str(where))}" is not all, generic or degenerate.')
    if isinstance(data, Dataset):
        return st.just(("given", data))
    fewest = 2 if where == "degenerate" else 1
    if max_depth < 1 or (max_rows is not None and max_rows < fewest):
        raise InputError(f"allow at least depth 1 and {fewest} row{'s' * (fewest - 1)}.")

    def fits(pair: tuple[str, Dataset]) -> bool:
        if max_rows is not None and pair[1].size > max_rows:
            return False
        found = solve(pair[1])
        if not isinstance(found, Geometry):
            return where == "all"
        kind = "generic" if found.depth == 1 and found.dual_unique else "degenerate"
        return found.depth <= max_depth and where in ("all", kind)

    if data is not None:
        return data.map(lambda drawn: ("given", drawn)).filter(fits)
    return _any_family(where, max_rows or _MAX_ROWS, max_depth).filter(fits)


@st.composite
def _any_family(
    draw: st.DrawFn, where: Where, max_rows: int, max_depth: int
) -> tuple[str, Dataset]:
    if draw(st.integers(0, 7)) == 7:
        return "small-integers", draw(families.small_integers(max_rows))
    plan = draw(families.plans(1, 1 if where == "generic" else max_depth, max_rows))
    depth = len(plan.w_hats)
    twists = list(TWISTS)
    if where == "generic":
        twists = [twist for twist in twists if twist not in _DEPENDENT]
    elif where == "degenerate" and depth == 1:
        twists = list(_DEPENDENT)
    twist = draw(st.sampled_from(twists))
    data = families.finish(draw, plan, twist)
    assume(data.size <= max_rows)
    return twist if twist in NAMED else f"depth-{depth}" if depth > 1 else "generic", data


@st.composite
def _posed(
    draw: st.DrawFn,
    tagged: st.SearchStrategy[tuple[str, Dataset]],
    losses: tuple[str, ...],
    rule: dict[str, object],
    weighted: bool,
) -> tuple[str, Problem]:
    # These come first, so that they keep their values while the data shrinks.
    rule = {k: draw(x) if isinstance(x, st.SearchStrategy) else x for k, x in rule.items()}
    loss = draw(st.sampled_from(losses))
    share = draw(st.sampled_from(_STEP_SHARES))
    fill = entries(draw(st.just([]) | families.NOISE))
    family, data = draw(tagged)
    data = draw(_weighted(data)) if weighted else data
    start = [next(fill) for _ in range(data.dimension)]
    # The exp loss's bound on the step falls like e^(−margin), so keep the margins moderate.
    reach, scale = max(abs(dot(row, start)) for row in data.rows), 1
    while reach > 10 * scale:
        scale *= 10
    loss = "logistic" if data.is_multiclass else loss
    problem = Problem(data, loss, init=[entry / scale for entry in start])
    problem = problem if share is None else at_share_of_bound(problem, share)
    return family, under_rule(problem, **rule)


def _weighted(data: Dataset) -> st.SearchStrategy[Dataset]:
    def each(values: Vector) -> st.SearchStrategy[list[Fraction]]:
        return st.lists(st.sampled_from(values), min_size=data.examples, max_size=data.examples)

    def weighed(weights: list[Fraction], shifts: list[Fraction] | None, mean: bool) -> Dataset:
        return data.weighted(
            weights if set(weights) != {1} else [2, *weights[1:]], shifts, mean=mean
        )

    return st.builds(weighed, each(_WEIGHTS), st.none() | each(_SHIFTS), st.booleans())


def at_share_of_bound(problem: Problem, share: Fraction) -> Problem:
    """Round down to a short decimal, with enough digits to stay that close to the bound."""
    bound = problem.step_bound
    if bound is None or not bound.is_finite():
        return problem
    with precision(40):
        wanted = ball(share) * bound.mid()
        decade = integer((wanted.log() / arb(10).log()).mid().floor())
        unit = Fraction(10) ** (decade + 1 - len(str(share.denominator)))
        return problem.replace(step=unit * integer((wanted / ball(unit)).mid().floor()))
