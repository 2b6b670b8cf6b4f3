"""What a question is about: the data, the loss, the rule, the step, the start and the time."""

from verify.model.dataset import Dataset
from verify.model.horizon import Horizon
from verify.model.problem import Problem
from verify.optimisers import Optimizer

__all__ = ["Dataset", "Horizon", "Optimizer", "Problem"]
