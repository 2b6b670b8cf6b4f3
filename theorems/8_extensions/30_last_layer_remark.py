r"""The last layer of a network is a linear classifier.

If the last hidden layer stops changing and its outputs are separable, the last weight layer
converges in direction to the hard-margin SVM of those outputs.

The paper remarks on this, as a consequence of its main theorem. Here the hidden layer is a fixed
random one. The last layer takes real steps in floats, and the engine follows it from there.
"""

from verify import Dataset
from verify.claims import Claim, exponential_tail, smooth_decreasing_loss, two_classes
from verify.extensions.relu import Network, first_to_freeze
from verify.papers.soudry2018.other_rules import plot_angles, points_along

# Exclusive or, with an intercept, which no linear classifier of the inputs separates.
XOR = Dataset(
    Dataset.from_rows("1,1,1; -1,-1,1; -1,1,-1; 1,-1,-1").rows,
    classes=("differ", "agree"),
    labels=(1, 1, 0, 0),
    name="exclusive or",
)

claim = Claim(
    "last-layer-remark",
    source="Section 4.2",
    mark="visible",
    uses=["main-theorem"],
    assumes=[two_classes, smooth_decreasing_loss, exponential_tail],
    examples=[XOR, "iris"],
    search=False,
    on_request=True,
)


def training(case):
    networks = (Network.random([case.data.dimension, width]) for width in (8, 16, 32))
    return first_to_freeze(case.data, case.problem.loss, networks, layer=2)


@claim.check
def the_last_layer_tends_to_the_svm_of_the_hidden_outputs(case):
    run = case.shared(training)
    return points_along(run.weights, run.solution.w_hat, "the hidden outputs' SVM")


@claim.control
def the_mean_of_the_support_vectors_is_rejected(case):
    run = case.shared(training)
    supports = [run.frozen.data.rows[n] for n in run.solution.levels[0].positive]
    return points_along(run.weights, [sum(c) for c in zip(*supports, strict=True)], "their mean")


@claim.plot()
def the_last_layer_turns_to_the_svm(case):
    run = case.shared(training)
    caption = (
        "The angle to the exact SVM of the hidden outputs; $t$ counts from the float run's end."
    )
    plot = plot_angles("The last layer", run.solution.w_hat, {"last layer": run.weights}, caption)
    return plot.on(f"{case.data}, {case.problem.loss_name} loss, with a random network")
