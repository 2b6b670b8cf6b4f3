"""What a question is about: the data, the loss, the step, the start and the time."""

from verify.losses.loss import EXPONENTIAL, LOGISTIC, Loss, Tail, as_loss
from verify.model.dataset import Dataset
from verify.model.horizon import Horizon
from verify.model.problem import Optimizer, Problem

__all__ = [
    "EXPONENTIAL",
    "LOGISTIC",
    "Dataset",
    "Horizon",
    "Loss",
    "Optimizer",
    "Problem",
    "Tail",
    "as_loss",
]
