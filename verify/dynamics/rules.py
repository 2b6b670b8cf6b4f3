"""The update rules that take every step. Each yields w(1), w(2), … from w(0)."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from verify.dynamics.stepped.objective import LOG_ZERO, Objective, as_float
from verify.losses.loss import Floats
from verify.model import Optimizer
from verify.numbers import rational_text

Rule: TypeAlias = Callable[[Floats, Objective], Iterator[Floats]]

ADAM_DECAY = 0.999
"""Adam's β₂. Its β₁ is the optimiser's momentum."""


def sgd(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w ← w − η∇ℓ_n, for one example n drawn uniformly with replacement."""
    data = objective.problem.data
    # numpy promises to keep the raw stream of a bit generator, but not what Generator makes of it.
    bits = np.random.PCG64(objective.problem.optimizer.seed)
    while True:
        for draw in np.asarray(bits.random_raw(1024)).tolist():
            w = w - objective.step * objective.gradient(w, draw % (data.size // data.group_size))
            yield w


def normalized(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w ← w − η∇𝓛/(𝓛·√(t+1))."""
    for count in itertools.count(1):
        signs, logs = objective.log_gradient(w)
        slope = signs * np.exp(logs - objective.log_loss(w)[..., None])
        w = w - objective.step / math.sqrt(count) * slope
        yield w


def adam(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w ← w − η·m/(√v + ε), for bias-corrected running means m of ∇𝓛 and v of its square."""
    beta, log_epsilon = float(objective.problem.optimizer.momentum), _log_epsilon(objective)
    # 1 − β^t would cancel for a β close to 1.
    fresh = float(1 - objective.problem.optimizer.momentum)
    log_beta = math.log1p(-fresh) if fresh < 1 else -math.inf
    keep, take = math.log(ADAM_DECAY), math.log1p(-ADAM_DECAY)
    # With ε = 0 the gradient falls exponentially, so the state is log v and m/√v.
    log_v, ratio = np.full_like(w, LOG_ZERO), np.zeros_like(w)
    for count in itertools.count(1):
        signs, logs = objective.log_gradient(w)
        before, log_v = log_v, np.logaddexp(log_v + keep, 2 * logs + take)
        root = log_v / 2
        ratio = beta * ratio * np.exp(before / 2 - root) + fresh * signs * np.exp(logs - root)
        divisor = (1 - ADAM_DECAY**count) ** -0.5 + np.exp(log_epsilon - root)
        w = w + objective.step / math.expm1(count * log_beta) * ratio / divisor
        yield w


def adagrad(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w ← w − η∇𝓛/(√G + ε), where G sums the squares of all gradients so far."""
    log_epsilon, log_sum = _log_epsilon(objective), np.full_like(w, LOG_ZERO)
    while True:
        signs, logs = objective.log_gradient(w)
        log_sum = np.logaddexp(log_sum, 2 * logs)
        w = w - objective.step * signs * np.exp(logs - np.logaddexp(log_sum / 2, log_epsilon))
        yield w


def coordinate(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w_j ← w_j − η·∂𝓛/∂w_j, for the first j whose derivative is largest in size."""
    places = np.arange(w.shape[-1])
    while True:
        slope = objective.gradient(w)
        w = w - objective.step * slope * (places == np.abs(slope).argmax(-1, keepdims=True))
        yield w


def sign(w: Floats, objective: Objective) -> Iterator[Floats]:
    """w ← w − η·sign(∇𝓛)."""
    while True:
        w = w - objective.step * objective.log_gradient(w)[0]
        yield w


RULES: dict[str, Rule] = {
    rule.__name__: rule for rule in (sgd, normalized, adam, adagrad, coordinate, sign)
}


def formula(name: str) -> str:
    """The update of a built-in rule, as one sentence."""
    return RULES[name].__doc__ or name


def settings(optimizer: Optimizer) -> dict[str, str | int]:
    """The settings that this optimiser uses, as they appear in JSON.

    >>> settings(Optimizer("adagrad", epsilon=0))
    {'epsilon': '0'}
    """
    momentum, epsilon = rational_text(optimizer.momentum), rational_text(optimizer.epsilon)
    used: dict[str, dict[str, str | int]] = {
        "heavy-ball": {"momentum": momentum},
        "sgd": {"seed": optimizer.seed},
        "adam": {"momentum": momentum, "beta2": str(ADAM_DECAY), "epsilon": epsilon},
        "adagrad": {"epsilon": epsilon},
    }
    return used.get(optimizer.name, {})


def _log_epsilon(objective: Objective) -> float:
    epsilon = as_float(objective.problem.optimizer.epsilon, "epsilon")
    return math.log(epsilon) if epsilon else -math.inf
