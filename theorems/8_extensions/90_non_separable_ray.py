r"""On data that is not separable, descent follows a ray.

The rows split into a *core*, whose loss has a minimiser $v$ on its span, and a largest separable
part. Let $\hat w$ be the SVM of that part, projected off the span of the core, or $0$ if there is
none. Then $w(t) / \log t \to \hat w$, and on the span of the core $w(t) \to v$.

The paper cites this result of Ji and Telgarsky, and does not prove it. The statement here is
re-derived from their abstract.
"""

from fractions import Fraction

from verify import Dataset, Problem
from verify.claims import Assumption, Claim, gradient_descent, inapplicable, small_step
from verify.datasets.strategies import not_separable as not_separable_data
from verify.datasets.strategies import problems
from verify.geometry import NotSeparable, ray_offset, solve
from verify.numbers import ball
from verify.papers.soudry2018.other_rules import standard_loss
from verify.papers.soudry2018.plots import plot_remainder
from verify.papers.soudry2018.rates import grows_along, rests_at

not_separable = Assumption(
    "not-separable",
    "No w gives every row a positive margin.",
    lambda case: isinstance(case.solution, NotSeparable),
)

claim = Claim(
    "non-separable-ray",
    source="Section 2",
    mark="cited",
    uses=["max-margin", "descent-lemma"],
    assumes=[not_separable, gradient_descent, standard_loss, small_step],
    examples=[
        "not-separable",
        "1,1; 0,1; 0,-2",
        Problem("1,0; -1,2; -1,-1", loss="exp", init="1,-1"),
        Dataset.multiclass([[1, 0], [1, 0], [1, 0], [0, 1]], [0, 1, 1, 2], "abc"),
    ],
    search=problems(data=not_separable_data()),
    on_request=True,
)


def converges_on_the_core(case, shift=0):
    split = case.solution
    if not split.core_basis:
        return inapplicable("every row of the core is 0")
    offset = ray_offset(split, case.problem.loss, case.digits + 5)
    point = [v + ball(shift * x) for v, x in zip(offset, split.core_basis[0], strict=True)]
    return rests_at(case, split.core_basis, point, "the offset on the span of the core")


@claim.check
def the_direction_is_the_svm_of_the_separable_part(case):
    return grows_along(case, case.solution.direction, "the ray's direction")


@claim.check
def the_offset_is_the_minimiser_on_the_core(case):
    return converges_on_the_core(case)


@claim.control
def an_offset_moved_by_1e_minus_20_is_rejected(case):
    return converges_on_the_core(case, Fraction(1, 10**20))


@claim.control(on="1,1; 0,1; 0,-2")
def the_svm_of_the_unprojected_part_is_rejected(case):
    part = Dataset(tuple(case.data.rows[n] for n in case.solution.separable_part))
    return grows_along(case, solve(part).w_hat, "the SVM of the unprojected part")


@claim.plot()
def the_iterates_join_the_ray(case):
    caption = r"The coordinates of $w(t) - \hat w \log t$. On the core's span they tend to $v$."
    return plot_remainder(case, case.solution.direction, "The offset from the ray", caption)
