"""The equation that a rule declares, from which come huge t and expansions."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from verify.errors import InputError
from verify.numbers import meant
from verify.optimisers.schedule import Schedule


@dataclass(frozen=True)
class Recurrence:
    """move(t) = momentum·move(t − 1) − η·schedule(t)·∇𝓛(w(t) + lookahead·move(t − 1)).

    >>> Recurrence(momentum="9/10", lookahead="9/10", schedule="100/(t + 100)").schedule.power
    Fraction(-1, 1)
    """

    momentum: Fraction
    lookahead: Fraction
    schedule: Schedule

    def __init__(
        self, momentum: object = 0, lookahead: object = 0, schedule: Schedule | str = "1"
    ) -> None:
        if callable(schedule):
            raise InputError('give the schedule as text, such as "1/sqrt(t + 1)".')
        gain = schedule if isinstance(schedule, Schedule) else Schedule.read(str(schedule))
        beta, ahead = meant(momentum), meant(lookahead)
        if not 0 <= beta < 1:
            raise InputError("the momentum must be at least 0 and below 1.")
        if not 0 <= ahead <= 10:
            raise InputError("the lookahead must lie between 0 and 10.")
        self.__dict__.update(momentum=beta, lookahead=ahead, schedule=gain)


@dataclass(frozen=True)
class Law:
    """A ``Recurrence`` with all that a built-in rule and the problem can add to it.

    With h = η·schedule(t), the gradient is divided by the ``divisor``, and −h·decay·w(t) is added.
    """

    momentum: Fraction = Fraction(0)
    lookahead: Fraction = Fraction(0)
    schedule: Schedule = Schedule()  # noqa: RUF009
    in_turn: bool = False
    """Whether each update sees one example, in the order of the data."""
    continuous: bool = False
    """Whether the move is a velocity."""
    divisor: Literal["", "loss", "length", "root"] = ""
    """𝓛, ‖∇𝓛‖, or for each coordinate ``epsilon`` plus the root of its summed squared gradients."""
    epsilon: Fraction = Fraction(0)
    decay: Fraction = Fraction(0)

    @property
    def normalised(self) -> bool:
        """Whether the moves keep their size as the loss falls."""
        return self.divisor in ("loss", "length")

    @property
    def remembers(self) -> bool:
        """Whether a move depends on the one before it."""
        return bool(self.momentum or self.lookahead)

    def obstacle(self, standard_loss: bool, convex: bool) -> str:
        """What keeps it from huge t, or nothing. The standard losses are logistic and exp."""
        power = self.schedule.power
        found = {
            "with weight decay": self.decay and (self.divisor or self.in_turn),
            "with weight decay on a loss that is not known to be convex": self.decay and not convex,
            "on a loss other than logistic and exp": self.divisor and not standard_loss,
            "with a schedule": self.schedule and (self.in_turn or self.divisor == "root"),
            "with a schedule outside −1 to 0": self.normalised and not -1 <= power <= 0,
        }
        return next((reason for reason, applies in found.items() if applies), "")
