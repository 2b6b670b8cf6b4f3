r"""Almost every multiclass dataset has depth one.

Fix the numbers of classes, features and examples, and the labels. Classes may be empty. For almost
every separable choice of inputs, some dual solution of the multiclass SVM is positive on every
active constraint. So the depth is $1$, and by `multiclass-theorem` the softmax residual is bounded.
Inputs with an appended $1$ are not covered.

The paper states the bounded residual, and proves it in an appendix that our copy lacks. This
statement has a proof of our own, in `docs/later.md`. A model wrote it and no machine has checked
it, so the verdict rests only on the tests below: of the theorem, and of the proof's main lemma.
"""

from verify.claims import Claim, holds, separable
from verify.papers.later import LATER
from verify.papers.later.patterns import (
    DEEP,
    EXAMPLES,
    PROBLEMS,
    has_depth_one,
    neighbour,
    no_dual_vanishes,
    softmax,
)
from verify.papers.later.runs import PLAIN

claim = Claim(
    "multiclass-genericity",
    source="Proved on paper here, for Section 4.1 of the paper",
    mark="extension",
    collection=LATER,
    uses=["multiclass-theorem", "recursion-well-posed"],
    assumes=[softmax, separable, *PLAIN],
    examples=EXAMPLES,
    search=PROBLEMS,
)


@claim.check
def a_random_neighbour_has_depth_one(case):
    return has_depth_one(neighbour(case.geometry), "a random move of the inputs")


@claim.step
def the_residual_of_that_neighbour_is_bounded(case):
    moved = case.variant(data=neighbour(case.geometry).data, optimizer="gd", step=None)
    return holds(moved, "residual = O(1)")


@claim.step
def the_lemma_holds_on_random_patterns():
    return no_dual_vanishes(150)


@claim.control(on=DEEP)
def every_dataset_has_depth_one(case):
    return has_depth_one(case.geometry, "this dataset")


@claim.control
def counting_only_over_all_the_classes_is_enough():
    def few_in_all(pattern, classes, width):
        return sum(len(group) - 1 for group in pattern) <= width * (classes - 1)

    return no_dual_vanishes(150, few_in_all)
