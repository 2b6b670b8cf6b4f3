"""The named datasets: iris, and the smallest examples of each way that data can be degenerate."""

import csv
from dataclasses import replace
from importlib import resources

from verify.errors import InputError
from verify.model import Dataset
from verify.numbers import abbreviated, vector


def _staircase(depth: int) -> str:
    return ";".join(",".join("01"[j <= i] for j in range(depth)) for i in range(depth))


# Each has rows that are already y·x, and a line on what it shows.
_SMALL = {
    "single": ("1,0", "one row; the exp-loss flow has a closed form"),
    "generic": ("1,1; 1,-2; 3,1", "two support vectors that span the plane, and a slack row"),
    "two-scales": ("1,0; 0,2", "unequal duals, so the margin gap attains its rate"),
    "off-span": ("1,0; 2,1", "the support does not span the data, so the path leaves a mark"),
    "non-unique": ("1,0; 1,1; 1,-1", "a segment of duals; one end has zeros, yet the depth is 1"),
    "depth-2": (_staircase(2), "the smallest set whose residual grows like log log t"),
    **{f"depth-{m}": (_staircase(m), f"a staircase of {m} levels") for m in range(3, 7)},
    "skew-depth-2": ("1,1,0; 1,-2,0; 1,3,2", "level 2 leans on level 1"),
    "skew-depth-3": (
        "1,1,0,0; 1,-2,0,0; 1,3,2,0; 1,-1,2,3",
        "the equations for w̌ need back-substitution",
    ),
    "mixed-depth-3": (
        "1,1,0,0; 1,-2,0,0; 1,3,0,0; 1,3,2,0; 1,-1,2,3; 2,1,-1,-5; 1,0,5,-1",
        "non-unique duals, and slack rows on two levels",
    ),
    "psi": ("1,1,0,0; 1,-1,0,0; 1,3,1,1; 1,-2,1,-3", "the factor ψ of Appendix C exceeds 1"),
    "rotated-depth-3": (
        "1/3,2/3,2/3; 1,1,0; 5/3,1/3,1/3",
        "depth-3 under a rotation that hides the staircase",
    ),
    "slow-mode": (
        "1,0.1; 1,-0.1",
        "an eigenvalue of 1/100, so the residual settles like t^(-0.01)",
    ),
    "near-slack": ("1,0; 1.000001,1", "depth-2 with its tie missed by 1e-6: row 1 is slack"),
    "near-support": ("1,0; 0.999999,1", "depth-2 with its tie missed by 1e-6: row 1 is a support"),
    "not-separable": ("1,0; 0,1; 0,1; 0,-1", "row 0 can be separated, and the rest cannot"),
}

SUMMARIES = {name: summary for name, (_, summary) in _SMALL.items()} | {
    "iris": "setosa against versicolor; the supports do not span the data"
}
NAMES = tuple(SUMMARIES)


def named(name: str, intercept: bool = False) -> Dataset:
    """Return a built-in dataset. Only ``iris`` has labels, and so can take an intercept.

    >>> named("depth-3").rows_text()
    '1,0,0;1,1,0;1,1,1'
    """
    if name == "iris":
        return _iris(intercept)
    if name not in _SMALL:
        raise InputError(f'"{abbreviated(name)}" is not built in. Use one of {", ".join(NAMES)}.')
    if intercept:
        raise InputError(
            f"the rows of {name} are already y·x, so there are no labels to give an intercept "
            "its sign. Leave out --intercept."
        )
    return Dataset.from_rows(_SMALL[name][0], name)


def _iris(intercept: bool) -> Dataset:
    text = resources.files("verify.datasets").joinpath("iris.csv").read_text("utf-8")
    header, *lines = csv.reader(text.splitlines())
    classes = ("setosa", "versicolor")
    labels = tuple(classes.index(line[-1]) for line in lines)
    points = (vector(line[:-1] + ["1"] * intercept) for line in lines)
    rows = (x if y else [-entry for entry in x] for x, y in zip(points, labels, strict=True))
    return replace(
        Dataset.from_rows(rows, "iris with intercept" if intercept else "iris"),
        classes=classes,
        labels=labels,
        has_intercept=intercept,
        columns=tuple(header[:-1] + ["intercept"] * intercept),
        credit="R. A. Fisher (1936), from E. Anderson's measurements; the copy in scikit-learn",
    )
