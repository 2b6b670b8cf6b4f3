"""Losses of the margin: the type, the built-in ones, and those given by a formula."""

from verify.errors import InputError
from verify.losses.builtin import EXPONENTIAL, LOGISTIC
from verify.losses.loss import Loss, Tail
from verify.numbers import abbreviated

__all__ = ["EXPONENTIAL", "LOGISTIC", "Loss", "Tail", "as_loss"]


def as_loss(loss: object) -> Loss:
    """The loss with this name, this formula in u, or this sympy expression in one symbol.

    The names are logistic, exp, sigmoid, poly-P for a tail u^(−P), and stretched-NU for a tail
    exp(−u^NU). ``describe`` tells which of the paper's assumptions the result is proved to meet.

    >>> print(as_loss("3*log(1 + exp(-2*u))").tail)
    a = 2, c = 6, μ₊ arbitrary, μ₋ = 2
    """
    if isinstance(loss, Loss):
        return loss
    names = {"logistic": LOGISTIC, "exp": EXPONENTIAL, "exponential": EXPONENTIAL}
    if isinstance(loss, str) and loss.strip().lower() in names:
        return names[loss.strip().lower()]

    from verify.losses.formulas.custom import named_loss
    from verify.losses.formulas.reading import sympy_text

    if not isinstance(loss, str) and not hasattr(loss, "free_symbols"):
        raise InputError(
            f"{abbreviated(repr(loss))} is not a loss. Give a name, a formula in u as text, "
            "or a sympy expression."
        )
    return named_loss(loss if isinstance(loss, str) else sympy_text(loss))
