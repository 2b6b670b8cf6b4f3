r"""For almost every multiclass dataset the residuals are bounded.

The paper proves, in an appendix that our copy lacks, that for almost every separable multiclass
dataset $w_k(t) = \hat w_k \log t + \rho_k(t)$ with every $\rho_k$ bounded.

By `multiclass-theorem`, it is enough that almost all inputs give reduced rows of depth $1$. That
follows as in Appendix B for $K = 2$ and for $N \le d$. For the rest,
`later:multiclass-genericity` has a proof on paper that no machine has checked, and an exact search
has found no counterexample.
"""

from verify.claims import Claim, gradient_descent, separable, small_step
from verify.papers.soudry2018.geometric.multiclass import (
    DEEP,
    EMPTY_CLASSES,
    EXAMPLES,
    PROBLEMS,
    Search,
    has_depth_one,
    neighbour,
    softmax,
)
from verify.papers.soudry2018.geometric.perturbation import in_general_position

claim = Claim(
    "multiclass-genericity",
    source="Section 4.1",
    mark="partial",
    uses=["multiclass-theorem"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)


@claim.check
def a_random_neighbour_has_depth_one(case):
    return has_depth_one(neighbour(case.geometry), "a random move of the inputs")


@claim.step
def a_search_finds_no_open_set_of_deep_data():
    return Search().run(300, seed=0, most_classes=5, most_columns=3).evidence()


@claim.control(on=DEEP)
def every_dataset_has_depth_one(case):
    return has_depth_one(case.geometry, "this dataset")


@claim.slip(
    "note",
    "Appendix B does not carry over to several classes",
    r"""The reduced rows form a null set, so “almost all” needs an argument of its own, which our
    copy lacks. The conclusion of Appendix B is false on an open set: with four classes, one
    positive input in the first and one negative input in the second, the tight constraints are
    always dependent. Some dual is still positive on all of them, so the theorem holds there.""",
    on=EMPTY_CLASSES,
)
def almost_all_inputs_give_independent_supports(case):
    return in_general_position(neighbour(case.geometry))
