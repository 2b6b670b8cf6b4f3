"""Data like the last layer of a network, for the tests and the benchmarks."""

import numpy as np

from verify import load
from verify.extensions.convnet import digits


def relu_features(rows, width, seed=0, classes=2):
    """Float32 random ReLU features of the digits, with noisy copies past the last, and classes."""
    source, (images, labels) = np.random.default_rng(seed), digits()
    layer, bias = source.normal(size=(64, width)) / 8, 0.1 * source.normal(size=width)
    index = np.arange(rows)
    noise = 0.02 * source.normal(size=(rows, 64)) * (index >= len(images))[:, None]
    points = images.reshape(-1, 64)[index % len(images)] + noise
    features = np.maximum(points @ layer + bias, 0)
    return features.astype(np.float32), labels[index % len(images)] % classes


def gaussians(rows, width, seed=0):
    """Float32 Gaussian points, labelled by a plane that none lies very near."""
    source = np.random.default_rng(seed)
    points, normal = source.normal(size=(rows, width)), source.normal(size=width)
    normal /= np.linalg.norm(normal)
    sides = np.sign(points @ normal)
    return (points + 0.1 * sides[:, None] * normal).astype(np.float32), (sides > 0).astype(int)


def dataset(make, *arguments, **options):
    points, labels = make(*arguments, **options)
    return load(points, labels=labels, multiclass=labels.max() > 1)
