r"""With an intercept, descent finds an SVM that also penalises the intercept.

Append a coordinate $1$ to each input. Then descent converges in direction to the $(w, b)$ that
minimises $\|w\|^2 + b^2$ subject to $y_n (w \cdot x_n + b) \ge 1$. The usual SVM minimises
$\|w\|^2$ alone, and differs. If both labels occur, almost all inputs give independent support
vectors with positive duals, as they do without an intercept.
"""

from verify import Dataset, Problem
from verify.claims import STANDING, Assumption, Claim, inapplicable
from verify.datasets import load
from verify.numbers import dot
from verify.papers.soudry2018.geometric.perturbation import in_general_position, shaken, solved
from verify.papers.soudry2018.plots import plot_remainder
from verify.papers.soudry2018.rates import grows_along

intercept = Assumption(
    "intercept",
    "Each input ends in a 1, so that the last entry of each row is its label.",
    lambda case: case.data.dimension > 1 and all(abs(row[-1]) == 1 for row in case.data.rows),
)

claim = Claim(
    "intercept-remark",
    source="Section 2",
    mark="re-derived",
    uses=["main-theorem"],
    assumes=[*STANDING, intercept],
    examples=[
        "4,1; 1,-1",
        Problem("1,1,1; 3,0,1; 0,1,-1; 1,2,-1", loss="exp", init="1,0,-1"),
        load("iris", intercept=True),
    ],
    search=False,
)
claim.formal(
    "Remarks.Statements.intercept_remark",
    "Remarks.Statements.intercept_remark_differs",
    "Remarks.Statements.intercept_remark_generic",
    trusts=["zero sets of non-zero polynomials are null"],
)


def nearby_inputs_are_generic(case):
    moved = Dataset(tuple(shaken(case.data.rows, case.geometry.w_hat, kept=1)))
    return in_general_position(solved(moved))


@claim.check
def descent_finds_the_svm_of_the_longer_inputs(case):
    return grows_along(case, case.geometry.w_hat, "the SVM that penalises the intercept")


@claim.step
def with_both_labels_almost_all_inputs_are_generic(case):
    if len({row[-1] for row in case.data.rows}) == 1:
        return inapplicable("only one label occurs")
    return nearby_inputs_are_generic(case)


@claim.control
def the_usual_svm_is_rejected(case):
    # A free intercept drops out of the sum of a positive and a negative row.
    plus, minus = ([row[:-1] for row in case.data.rows if row[-1] == y] for y in (1, -1))
    halves = [[(a + b) / 2 for a, b in zip(p, q, strict=True)] for p in plus for q in minus]
    w = solved(Dataset.from_rows(halves)).w_hat
    return grows_along(case, (*w, 1 - min(dot(w, x) for x in plus)), "the usual SVM")


@claim.slip(
    "note",
    "With an intercept, “almost all” needs both labels",
    r"""Inputs that end in a $1$ form a null set, so Appendix B does not cover them by itself. Its
    conclusion fails when all labels agree: the inputs $-1$, $1/2$, $2$ and all their neighbours
    give $\hat w = (0, 1)$, with three support vectors in the plane. The residual is still bounded
    there, since some dual solution is positive on all three.""",
    on="-1,1; 1/2,1; 2,1",
)
def inputs_of_one_class_are_generic_too(case):
    return nearby_inputs_are_generic(case)


@claim.plot()
def the_remainder_levels_off(case):
    caption = (
        r"What is left of $w(t)$ after $\hat w \log t$, where $\hat w$ includes the intercept."
    )
    return plot_remainder(case, case.geometry.w_hat, "The remainder", caption)
