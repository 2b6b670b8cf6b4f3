from fractions import Fraction

import numpy as np
import pytest

from verify import Dataset, InputError, load
from verify.extensions import convnet
from verify.extensions.relu import Network, train_layer, warmed_up
from verify.numbers import dot

TWO_UNITS = Network.of([[[1], [-1]], [[1, 2]]])


def test_a_dead_unit_keeps_the_layer_from_its_shortest_solution():
    run = train_layer(TWO_UNITS, Dataset.from_rows("1"), layer=1)
    assert (run.obstacle, run.solution.w_hat) == ("", (1, 0))
    assert run.weights("1e100")[1].contains(-1)
    shorter = TWO_UNITS.with_layer(1, np.array([Fraction(1, 5), Fraction(2, 5)]))
    assert shorter.margins(run.data) == (1,)


def test_a_switch_beyond_the_real_steps_is_found():
    # The second unit pulls the wrong way, and dies when its weight 20 runs out, near log t = 50.
    network = Network.of([[[30], [20]], [[1, -1]]])
    run = train_layer(network, Dataset.from_rows("1"), layer=1)
    assert run.last_switch == 0
    assert 50 / np.log(10) - 1 < run.later_switch.log10 < 100
    assert "switches again" in run.obstacle
    assert not train_layer(warmed_up(network, run.data, 1, 500), run.data, 1).obstacle


@pytest.mark.parametrize("layer", [1, 2, 3])
def test_a_real_step_follows_the_exact_features(layer):
    data, network = load("iris"), Network.random([4, 3, 2], seed=2, leak="1/10")
    run = train_layer(network, data, layer, steps=1)
    rows, before = network.features(data, layer).rows, network.layers[layer - 1].ravel()
    assert tuple(dot(row, before) for row in rows) == network.margins(data)
    pulls = 1 / (1 + np.exp(np.array(network.margins(data), float)))
    expected = before.astype(float) + float(run.frozen.step) * pulls @ np.array(rows, float)
    assert np.array(run.frozen.init, float) == pytest.approx(expected, abs=1e-12)
    assert run.frozen.step_inside_bound


def test_mismatched_networks_are_refused():
    with pytest.raises(InputError, match="one column for each row"):
        Network.of([[[1, 2]], [[1, 2]]])
    with pytest.raises(InputError, match="has 1 inputs"):
        train_layer(TWO_UNITS, Dataset.from_rows("1,2"), 1)
    with pytest.raises(InputError, match="no layer 3"):
        train_layer(TWO_UNITS, Dataset.from_rows("1"), 3)


def test_the_digits_are_the_ten_class_set():
    images, labels = convnet.digits()
    assert images.shape == (1797, 8, 8)
    assert np.bincount(labels).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]


def test_the_convolutional_gradient_matches_finite_differences():
    images, labels = convnet.digits()
    inputs, random = convnet.patches(images[:20]), np.random.default_rng(1)
    weights = random.normal(size=(10, 3)), random.normal(size=(28, 10))
    slopes = convnet.gradients(weights, inputs, labels[:20])
    for k in range(2):
        way = random.normal(size=weights[k].shape)

        def loss(h, k=k, way=way):
            moved = tuple(w + h * way if j == k else w for j, w in enumerate(weights))
            return convnet.loss_and_error(moved, inputs, labels[:20])[0]

        assert (loss(1e-7) - loss(-1e-7)) / 2e-7 == pytest.approx((slopes[k] * way).sum(), 1e-6)


def test_training_is_seeded_and_takes_other_images():
    images, labels = convnet.digits()
    own = images[:150, 1:], np.where(labels[:150] % 2, "odd", "even")
    first, again = (convnet.train(3, 60, 100, data=own) for _ in range(2))
    assert first == again
    assert first.records[-1].train_loss < first.records[0].train_loss / 2
