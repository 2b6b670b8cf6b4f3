"""A small convolutional network on the ten-class 8 × 8 digits, trained without regularisation.

One layer of 3 × 3 filters, ReLU and 2 × 2 max-pooling feeds a dense softmax layer. This is an
experiment at small scale, in floats.
"""

import gzip
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from verify.errors import Diverged, InputError
from verify.losses.loss import Floats

Labels: TypeAlias = NDArray[np.intp]
Weights: TypeAlias = tuple[Floats, Floats]
"""The filters and the dense layer. The last row of each is its bias."""

_FILTERS = 8
_BATCH = 50
_MOMENTUM = 0.9
_RECORDS = 40


@dataclass(frozen=True)
class Record:
    """The network after one epoch. Losses are means, and errors are fractions of the images."""

    epoch: int
    norm: float
    train_loss: float
    train_error: float
    validation_loss: float
    validation_error: float


@dataclass(frozen=True)
class History:
    """One training run, recorded at epochs that are evenly spread on a logarithmic scale."""

    seed: int
    records: tuple[Record, ...]

    @property
    def fitted(self) -> tuple[Record, ...]:
        """The records from which the training error stays 0."""
        wrong = [k for k, record in enumerate(self.records) if record.train_error > 0]
        return self.records[max(wrong, default=-1) + 1 :]


@cache
def digits() -> tuple[Floats, Labels]:
    """The 1,797 images, with pixels from 0 to 1, and their digits."""
    packed = resources.files("verify.extensions").joinpath("data/digits.csv.gz").read_bytes()
    table = np.loadtxt(gzip.decompress(packed).decode().splitlines(), delimiter=",")
    images, labels = table[:, :-1].reshape(-1, 8, 8) / 16, table[:, -1].astype(np.intp)
    images.flags.writeable = labels.flags.writeable = False
    return images, labels


def patches(images: Floats) -> Floats:
    """Each 3 × 3 patch and a 1, indexed by place in its pooling cell, image, cell and pixel."""
    count, height, width = images.shape
    down, across = (height - 2) // 2, (width - 2) // 2
    windows = sliding_window_view(images, (3, 3), axis=(1, 2))[:, : 2 * down, : 2 * across]
    cells = windows.reshape(count, down, 2, across, 2, 9).transpose(2, 4, 0, 1, 3, 5)
    flat = cells.reshape(4, count, down * across, 9)
    return np.concatenate([flat, np.ones((*flat.shape[:3], 1))], axis=-1)


def _forward(weights: Weights, inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """The filters' responses, the pooled features and the logarithms of the softmax."""
    filters, dense = weights
    responses = (inputs.reshape(-1, 10) @ filters).reshape(4, inputs.shape[1], -1)
    features = np.maximum(responses.max(0), 0)
    scores = features @ dense[:-1] + dense[-1]
    scores -= scores.max(1, keepdims=True)
    return responses, features, scores - np.log(np.exp(scores).sum(1, keepdims=True))


def loss_and_error(weights: Weights, inputs: Floats, labels: Labels) -> tuple[float, float]:
    """The mean softmax loss, and the fraction of images that are misread."""
    logs = _forward(weights, inputs)[2]
    loss = -logs[np.arange(len(labels)), labels].mean()
    return float(loss), float((logs.argmax(1) != labels).mean())


def gradients(weights: Weights, inputs: Floats, labels: Labels) -> Weights:
    """The gradient of the mean loss. Equal responses in a pooling cell share its gradient."""
    responses, features, logs = _forward(weights, inputs)
    excess = np.exp(logs)
    excess[np.arange(len(labels)), labels] -= 1
    excess /= len(labels)
    winners = responses == features
    back = winners * ((excess @ weights[1][:-1].T) / np.maximum(winners.sum(0), 1))
    filters = inputs.reshape(-1, 10).T @ back.reshape(-1, weights[0].shape[1])
    return filters, np.vstack([features.T @ excess, excess.sum(0)])


def train(
    seed: int = 0,
    epochs: int = 1500,
    train_size: int = 200,
    step: float = 0.1,
    weight_decay: float = 0.0,
    data: tuple[Any, Any] | None = None,
) -> History:
    """Train with momentum 0.9 on batches of 50, and validate on the images that are left.

    The seed fixes the split, the start and the batches. ``data`` replaces the digits with your own
    images, of shape (count, height, width), and their labels.
    """
    images, labels = digits() if data is None else _checked(*data)
    if seed < 0 or epochs < 1 or not 0 < train_size < len(labels) or not step > 0:
        raise InputError(
            f"give a seed of 0 or more, positive epochs and step, and a train_size from 1 to "
            f"{len(labels) - 1}."
        )
    random = np.random.default_rng(seed)
    order, inputs = random.permutation(len(labels)), patches(images)
    parts = [(inputs[:, n], labels[n]) for n in (order[:train_size], order[train_size:])]
    shapes = (10, _FILTERS), (inputs.shape[2] * _FILTERS + 1, int(labels.max()) + 1)
    filters, dense = (random.normal(0, shape[0] ** -0.5, shape) for shape in shapes)
    weights, speeds = (filters, dense), [np.zeros(shape) for shape in shapes]
    marks = set(np.geomspace(1, epochs, _RECORDS).round().astype(int).tolist())
    records = []
    with np.errstate(all="ignore"):
        for epoch in range(1, epochs + 1):
            shuffled = random.permutation(train_size)
            for first in range(0, train_size, _BATCH):
                batch = shuffled[first : first + _BATCH]
                slopes = gradients(weights, parts[0][0][:, batch], parts[0][1][batch])
                for weight, speed, slope in zip(weights, speeds, slopes, strict=True):
                    speed *= _MOMENTUM
                    speed -= step * (slope + weight_decay * weight)
                    weight += speed
            if epoch in marks:
                norm = float(sum((weight * weight).sum() for weight in weights) ** 0.5)
                if not np.isfinite(norm):
                    raise Diverged(f"the network diverges by epoch {epoch}. Use a smaller step.")
                figures = loss_and_error(weights, *parts[0]) + loss_and_error(weights, *parts[1])
                records.append(Record(epoch, norm, *figures))
    return History(seed, tuple(records))


def _checked(images: Any, labels: Any) -> tuple[Floats, Labels]:
    images, labels = np.asarray(images), np.asarray(labels)
    shaped = images.ndim == 3 and min(images.shape[1:]) >= 4 and labels.shape == images.shape[:1]
    if not (shaped and images.dtype.kind in "fiub" and np.isfinite(images).all()):
        raise InputError(
            "give finite images of shape (count, height, width), at least 4 × 4, and one label "
            "for each."
        )
    return images.astype(float), np.unique(labels, return_inverse=True)[1]
