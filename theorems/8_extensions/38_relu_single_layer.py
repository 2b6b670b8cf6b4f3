r"""One trained layer tends to the SVM of its frozen features.

Train only the layer $W_l$ of a ReLU network, with a small step. If no activation switches after
some time, and the training error reaches $0$, then $W_l$ converges in direction to the shortest $W$
with $\langle W, F_n \rangle \ge 1$, where the features $F_n$ are those of the final activations.
Leaky units behave in the same way.

The paper proves this as a corollary. Here the first layer of a random network takes real steps in
floats until its activations freeze. The engine follows it from there, and the activations are
checked again at 40 horizons. A network that goes on switching starts again, from weights that
normalised steps have grown; if it still switches, it is passed over.
"""

from dataclasses import replace
from fractions import Fraction

from verify import Dataset
from verify.claims import Claim, exponential_tail, smooth_decreasing_loss, two_classes
from verify.extensions.relu import Network, first_to_freeze, train_layer
from verify.papers.soudry2018.other_rules import plot_angles, points_along

claim = Claim(
    "relu-single-layer",
    source="Section 4.2",
    mark="re-derived",
    uses=["relu-linearisation", "main-theorem"],
    assumes=[two_classes, smooth_decreasing_loss, exponential_tail],
    examples=["generic", "two-scales", "skew-depth-2"],
    search=False,
    on_request=True,
)


def training(case):
    kinds = [(0, 0), (1, "1/2"), (2, 0), (3, "1/2"), (4, "9/10")]
    networks = (Network.random([case.data.dimension, 4], *kind) for kind in kinds)
    return first_to_freeze(case.data, case.problem.loss, networks, layer=1)


@claim.check
def the_layer_tends_to_the_frozen_svm(case):
    run = case.shared(training)
    found = points_along(run.weights, run.solution.w_hat, "the frozen SVM")
    frozen = f"with leak {run.network.leak}, nothing switches after step {run.last_switch}"
    return replace(found, summary=f"{frozen} of a float run, and {found.summary}")


@claim.control
def a_frozen_svm_with_one_entry_moved_is_rejected(case):
    run = case.shared(training)
    first, *rest = run.solution.w_hat
    return points_along(run.weights, [first + Fraction(1, 1000), *rest], "a moved SVM")


@claim.slip(
    "note",
    "Which max-margin problem",
    r"""The limit solves the frozen linear problem, and need not be the shortest layer that gives
    the network itself a margin of $1$. Take $u = f(v_1 x) + 2 f(v_2 x)$ with $x = y = 1$, from
    $v = (1, -1)$. The second unit is never active, so the direction tends to $(1, 0)$. The shortest
    layer is $(1/5, 2/5)$. The corollary's formula is lost in our copy, so this guards against a
    reading of it, and alleges no error.""",
)
def the_limit_is_the_networks_own_shortest_layer():
    run = train_layer(Network.of([[[1], [-1]], [[1, 2]]]), Dataset.from_rows("1"), layer=1)
    return points_along(run.weights, [Fraction(1, 5), Fraction(2, 5)], "the shortest layer")


@claim.plot()
def the_layer_turns_to_the_frozen_svm(case):
    run = case.shared(training)
    caption = (
        "The angle to the exact SVM of the frozen features; $t$ counts from the float run's end."
    )
    plot = plot_angles("One trained layer", run.solution.w_hat, {"layer 1": run.weights}, caption)
    return plot.on(f"{case.data}, {case.problem.loss_name} loss, with a random network")
