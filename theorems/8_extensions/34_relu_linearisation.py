r"""A ReLU network is linear in one layer while its activations are fixed.

Let $v_{l,n}$ be the output of layer $l$ on example $n$, and $\delta_{l,n}$ the derivative of the
network's output $u_n$ by the inputs of that layer's units. Then
$y_n u_n = \langle W_l, F_n \rangle$ with $F_n = y_n \delta_{l,n} v_{l-1,n}^\top$, and $F_n$ depends
on $W_l$ only through the activations.

The paper proves this on the way to its corollary. Here it is checked in exact arithmetic, on every
layer of random networks of three layers, with plain and leaky units. That is a sample of networks,
and no proof.
"""

from fractions import Fraction

import numpy as np

from verify.claims import Claim, all_of, exactly, inapplicable, two_classes
from verify.extensions.relu import Network, examples_of
from verify.numbers import dot

claim = Claim(
    "relu-linearisation",
    source="Section 4.2",
    mark="partial",
    assumes=[two_classes],
    examples=["generic", "iris"],
    on_request=True,
)


def networks(case):
    return [Network.random([case.data.dimension, 4, 3], 2, leak) for leak in (0, "1/10")]


def is_linear(case, network, layer, features):
    weights = network.layers[layer - 1].ravel()
    products = tuple(dot(weights, row) for row in features.rows)
    return exactly(products == network.margins(case.data), "each margin y·u equals ⟨W, F⟩")


@claim.step
def each_margin_is_an_inner_product_with_the_layer(case):
    pairs = [(network, layer) for network in networks(case) for layer in (1, 2, 3)]
    return all_of(*(is_linear(case, n, layer, n.features(case.data, layer)) for n, layer in pairs))


@claim.step
def the_same_features_serve_for_other_weights(case):
    inputs, findings = examples_of(case.data)[0], []
    for network in networks(case):
        for layer, matrix in enumerate(network.layers, 1):
            nudge = np.array([Fraction(k + 1, 10**9) for k in range(matrix.size)])
            moved = network.with_layer(layer, matrix.ravel() + nudge)
            if all(map(np.array_equal, moved.forward(inputs)[1], network.forward(inputs)[1])):
                findings.append(is_linear(case, moved, layer, network.features(case.data, layer)))
    return all_of(*findings) if findings else inapplicable("every nudge switches an activation")


@claim.control(on="iris")
def features_that_ignore_the_leak_are_rejected(case):
    plain, leaky = networks(case)
    return is_linear(case, leaky, 1, plain.features(case.data, 1))
