"""ReLU networks with one trained layer, and the linear problem that is left once they freeze."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from verify.claims import horizons
from verify.dynamics import Trajectory
from verify.dynamics.stepped.objective import as_float
from verify.dynamics.stepped.run import MAX_STEPS
from verify.errors import Diverged, Inapplicable, InputError
from verify.geometry import Geometry, NotSeparable, solve
from verify.losses import Loss, as_loss
from verify.model import Dataset, Horizon, Problem
from verify.model.steps import simple_step_below
from verify.numbers import Ball, Vector, ball, precision, rational, vector

Array: TypeAlias = NDArray[Any]
"""Fractions, balls or floats. The same code runs on each."""

LAST_HORIZON = Horizon(1, 10**100)


def _exact(rows: Iterable[Iterable[object]]) -> Array:
    return np.array(Dataset.from_rows(rows).rows, dtype=object)


def _floats(values: Array) -> Array:
    return np.reshape([as_float(x, "a weight or input") for x in values.flat], values.shape)


def _balls(values: Array) -> Array:
    return np.array([ball(x) for x in values.flat], dtype=object).reshape(values.shape)


def examples_of(data: Dataset) -> tuple[Array, Array]:
    """The inputs x_n and labels y_n = ±1. Rows that came without labels all get +1."""
    if data.is_multiclass or data.group_size > 1:
        raise InputError("a network here has one output, so it needs two classes.")
    signs = np.array([2 * y - 1 for y in data.labels or [1] * data.size], dtype=object)
    return np.array(data.rows, dtype=object) * signs[:, None], signs


@dataclass(frozen=True, eq=False)
class Network:
    """u(x) = W_L f(… f(W_1 x)), with f(z) = z above 0 and ``leak``·z otherwise.

    Layers count from 1, and the last has one row.

    >>> net = Network.of([[[1], [-1]], [[1, 2]]])
    >>> print(*net.margins(Dataset.from_rows("3;-1")))
    3 2
    """

    layers: tuple[Array, ...]
    leak: Any = Fraction(0)

    @classmethod
    def of(cls, layers: Iterable[Iterable[Iterable[object]]], leak: object = 0) -> "Network":
        """A network with exactly these weight matrices."""
        matrices = tuple(map(_exact, layers))
        chained = all(len(a) == b.shape[1] for a, b in pairwise(matrices))
        if not (matrices and chained and len(matrices[-1]) == 1):
            raise InputError(
                "each layer needs one column for each row of the layer before, and the last "
                "needs one row."
            )
        if not 0 <= rational(leak) <= 1:
            raise InputError("the leak must be from 0 to 1.")
        return cls(matrices, rational(leak))

    @classmethod
    def random(cls, widths: Sequence[int], seed: int = 0, leak: object = 0) -> "Network":
        """A network with ``widths`` inputs and hidden units, and weights in hundredths up to 1."""
        if not widths or min(widths) < 1 or seed < 0:
            raise InputError("give positive widths, and a seed of 0 or more.")
        bits = np.random.PCG64(seed)
        draws = (np.asarray(bits.random_raw((b, a))) for a, b in pairwise([*widths, 1]))
        rows = ([[Fraction(k % 201 - 100, 100) for k in r] for r in m.tolist()] for m in draws)
        return cls.of(rows, leak)

    def with_layer(self, layer: int, weights: Sequence[Any] | Array) -> "Network":
        """The same network with other weights in one layer, given row after row."""
        matrix = np.reshape(weights, self.layers[layer - 1].shape)
        return Network((*self.layers[: layer - 1], matrix, *self.layers[layer:]), self.leak)

    def margins(self, data: Dataset) -> Vector:
        """y_n·u(x_n) for each example."""
        inputs, signs = self.examples(data, len(self.layers))
        return tuple(signs * self.forward(inputs)[0][-1][:, 0])

    def features(self, data: Dataset, layer: int) -> Dataset:
        """The rows F_n with y_n·u(x_n) = ⟨W_layer, F_n⟩, at the present activations."""
        inputs, signs = self.examples(data, layer)
        values, slopes = self.forward(inputs)
        deltas = signs[:, None] * self.sensitivities(slopes, layer)
        rows = deltas[:, :, None] * values[layer - 1][:, None, :]
        return Dataset.from_rows(rows.reshape(len(rows), -1))

    def forward(self, inputs: Array) -> tuple[list[Array], list[Array]]:
        """The values v_0 = x, …, v_L = u, and the slopes of each hidden layer's units."""
        values, slopes = [inputs], []
        for matrix in self.layers[:-1]:
            drive = values[-1] @ matrix.T
            slopes.append(np.where(drive > 0, 1, self.leak))
            values.append(drive * slopes[-1])
        return [*values, values[-1] @ self.layers[-1].T], slopes

    def sensitivities(self, slopes: Sequence[Array], layer: int) -> Array:
        """δ: the derivative of each output by the inputs of this layer's units."""
        deltas: Array = np.ones((1, 1), dtype=self.layers[0].dtype)
        for k in range(len(self.layers) - 1, layer - 1, -1):
            deltas = (deltas @ self.layers[k]) * slopes[k - 1]
        return deltas

    def examples(self, data: Dataset, layer: int) -> tuple[Array, Array]:
        """``examples_of(data)``, once it is clear that the data and the layer fit the network."""
        if data.dimension != self.layers[0].shape[1]:
            raise InputError(
                f"the network has {self.layers[0].shape[1]} inputs, and the data {data.dimension}."
            )
        if not 1 <= layer <= len(self.layers):
            raise InputError(f"there is no layer {layer}: the layers are 1 to {len(self.layers)}.")
        return examples_of(data)


@dataclass(frozen=True, eq=False)
class Training:
    """One layer after real steps in floats, and its continuation as a linear problem."""

    data: Dataset
    network: Network
    """The network after ``steps`` steps."""
    layer: int
    steps: int
    last_switch: int
    """The last of those steps that changed an activation, or 0."""
    frozen: Problem
    """Descent on the features of the final activations, from the final weights."""

    @cached_property
    def trajectory(self) -> Trajectory:
        """The frozen problem's path. It is the network's own for as long as nothing switches."""
        return Trajectory(self.frozen)

    @cached_property
    def solution(self) -> Geometry | NotSeparable:
        """The exact SVM of the frozen features, or the proof that they have none."""
        return solve(self.frozen.data)

    @property
    def obstacle(self) -> str:
        """Which hypothesis of the paper's corollary this run fails, or nothing if it meets all."""
        if 0 < self.steps < 2 * self.last_switch:
            return f"the activations still switch at step {self.last_switch} of {self.steps}"
        if self.layer < len(self.network.layers) and min(self.network.margins(self.data)) <= 0:
            return f"the training error is not 0 after {self.steps} steps"
        if isinstance(self.solution, NotSeparable):
            return "the frozen features are not separable"
        if self.later_switch is not None:
            return f"an activation switches again by t = {self.later_switch}"
        return ""

    def weights(self, t: Horizon | int | str) -> tuple[Ball, ...]:
        """The layer's weights on that path, row after row, t steps after the real ones."""
        return self.trajectory.at(t).balls()

    @cached_property
    def later_switch(self) -> Horizon | None:
        """The first of 40 horizons up to 10^(10^100) at which that path switches an activation.

        Weights grow like log t, so a unit may switch long after any run of real steps has ended.
        """
        if self.layer == len(self.network.layers) or self.network.leak == 1:
            return None
        values, slopes = self.network.forward(examples_of(self.data)[0])
        for t in horizons(0, LAST_HORIZON, 40)[1:]:
            with precision(50 + t.extra_digits):
                moved = self.network.with_layer(self.layer, np.array(self.weights(t), dtype=object))
                value = _balls(values[self.layer - 1])
                for k in range(self.layer - 1, len(slopes)):
                    drive = value @ _balls(moved.layers[k]).T
                    if np.where(slopes[k] == 1, drive < 0, drive > 0).any():
                        return t
                    value = drive * _balls(slopes[k])
        return None


def train_layer(
    network: Network,
    data: Dataset,
    layer: int,
    loss: Loss | str = "logistic",
    step: object = None,
    steps: int = 3000,
) -> Training:
    """Train one layer by gradient descent, and freeze the activations at which it ends.

    The default step is inside the paper's bound, whichever activations that may be.

    >>> run = train_layer(Network.of([[[1], [-1]], [[1, 2]]]), Dataset.from_rows("1"), layer=1)
    >>> run.frozen.data.rows_text(), run.last_switch, run.later_switch
    ('1,0', 0, None)
    """
    loss = as_loss(loss)
    network.examples(data, layer)
    eta = _safe_step(network, data, layer, loss) if step is None else rational(step)
    if eta <= 0:
        raise InputError("the step must be positive.")
    rate = as_float(eta, "the step")
    trained, last_switch = _descend(
        network, data, layer, steps, lambda u: rate * np.exp(loss.log_weight(u))
    )
    start = trained.layers[layer - 1].ravel()
    frozen = Problem(trained.features(data, layer), loss, eta, start)
    return Training(data, trained, layer, steps, last_switch, frozen)


def warmed_up(network: Network, data: Dataset, layer: int, steps: int = 12_000) -> Network:
    """The network after normalised steps on one layer, as a later start for ``train_layer``.

    Under plain descent the weights grow like log t, so on real data the last activations switch
    far beyond any run of real steps. Here they grow like t.
    """
    inputs = network.forward(network.examples(data, layer)[0])[0][layer - 1]
    longest = as_float(_gain(network, layer) * (inputs * inputs).sum(1).max(), "a layer's input")
    return _descend(network, data, layer, steps, lambda u: softmax(-u) / (longest or 1))[0]


def _descend(
    network: Network, data: Dataset, layer: int, steps: int, pulls: Callable[[Array], Array]
) -> tuple[Network, int]:
    """Add Σ pull_n·F_n to the layer at each step. Return the network and the last switch."""
    if not 0 <= steps <= MAX_STEPS:
        raise InputError(f"the number of real steps must be from 0 to the limit of {MAX_STEPS:,}.")
    moving = Network(tuple(map(_floats, network.layers)), float(network.leak))
    inputs, signs = map(_floats, network.examples(data, layer))
    weights, last_switch = moving.layers[layer - 1], 0
    values, slopes = moving.forward(inputs)
    with np.errstate(all="ignore"):
        for t in range(1, steps + 1):
            signed = signs * pulls(signs * values[-1][:, 0])
            weights += (signed[:, None] * moving.sensitivities(slopes, layer)).T @ values[layer - 1]
            if not np.abs(weights).max() < 1e100:
                raise Diverged(f"the layer diverges at step {t}. Use a smaller step.")
            before, (values, slopes) = slopes, moving.forward(inputs)
            if not all(map(np.array_equal, before, slopes)):
                last_switch = t
    final = np.array(vector(weights.ravel().tolist()), dtype=object)
    return network.with_layer(layer, final), last_switch


def first_to_freeze(data: Dataset, loss: Loss, networks: Iterable[Network], layer: int) -> Training:
    """Train this layer of each network in turn, until one meets the corollary's hypotheses.

    A network that goes on switching gets a second try, from a warmed-up start.
    """
    obstacles = []
    for network in networks:
        training = train_layer(network, data, layer, loss)
        if training.obstacle and layer < len(network.layers):
            training = train_layer(warmed_up(network, data, layer), data, layer, loss)
        if not training.obstacle:
            return training
        obstacles.append(training.obstacle)
    raise Inapplicable(
        f"none of {len(obstacles)} networks meets the hypotheses; in the last, {obstacles[-1]}"
    )


def _gain(network: Network, layer: int) -> Fraction:
    """A bound on ‖δ‖² under any activations."""
    return math.prod(((m * m).sum() for m in network.layers[layer:]), start=Fraction(1))


def _safe_step(network: Network, data: Dataset, layer: int, loss: Loss) -> Fraction:
    """The features' Gram matrix is that of the layer's inputs times that of δ, entry by entry.

    So its top eigenvalue is at most the former's times max‖δ‖², and the later layers bound δ.
    """
    inputs = Dataset.from_rows(network.forward(examples_of(data)[0])[0][layer - 1])
    with precision(30):
        limit = ball(Problem(inputs, loss).step / (_gain(network, layer) or 1))
        if loss.smoothness is None:
            # Such a loss has a bound that falls as the loss at the start rises.
            start = sum(loss.value(ball(u)) for u in network.margins(data))
            limit = limit.min(limit * data.size / start)
        return simple_step_below(limit)
