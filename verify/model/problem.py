"""One run of an optimiser: everything that determines w(t)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from verify.errors import InputError
from verify.language.expression import Expression
from verify.losses import EXPONENTIAL, LOGISTIC, as_loss
from verify.losses.loss import SCALE_DIGITS, Loss
from verify.model import steps
from verify.model.dataset import Dataset, Numbers
from verify.numbers import (
    Ball,
    Real,
    Vector,
    abbreviated,
    ball,
    precision,
    product,
    rational,
    rational_text,
    significant,
    vector,
)
from verify.optimisers import Optimizer
from verify.optimisers.gd import Gd
from verify.optimisers.recurrence import Law
from verify.optimisers.rule import Rule, as_rule, has_update
from verify.optimisers.schedule import Schedule
from verify.optimisers.sgd import Sgd


@dataclass(frozen=True, init=False)
class Problem:
    """Data, loss, step and start, all exact. The loss is a sum over the rows.

    The step defaults to a simple fraction inside the paper's bound, and the start to 0.
    ``weights``, ``shifts``, ``temperatures`` and ``mean`` become part of the data, as
    ``Dataset.weighted`` makes them.

    >>> print(Problem("1,0;1,1", loss="exp", step="1/4"))
    1,0;1,1, exp loss, step 1/4, from 0
    """

    data: Dataset
    loss: Loss
    step: Fraction
    init: Vector
    optimizer: Optimizer | Rule
    """As it was chosen: a built-in rule with all its settings, or a user's own."""
    schedule: Fraction
    """The power P: update number t = 0, 1, … has the step h = ``step``·(t + 1)^P."""
    weight_decay: Fraction
    """The Q in −h·Q·w, which is added to every move."""

    def __init__(
        self,
        data: Dataset | str | Iterable[Iterable[object]],
        loss: Loss | str = "logistic",
        step: object = None,
        init: str | Iterable[object] | None = None,
        optimizer: Optimizer | Rule | str | Callable[..., Any] = "gd",
        schedule: object = 0,
        weight_decay: object = 0,
        *,
        weights: Numbers = None,
        shifts: Numbers = None,
        temperatures: Numbers = None,
        mean: bool = False,
    ) -> None:
        data = data if isinstance(data, Dataset) else Dataset.from_rows(data)
        data = data.weighted(weights, shifts, temperatures, mean)
        loss = as_loss(loss)
        if data.group_size > 1 and loss not in (LOGISTIC, EXPONENTIAL):
            raise InputError("multiclass data needs the logistic (softmax) or the exp loss.")
        start = (Fraction(0),) if init is None else vector(init)
        if any(start):
            data.require_coordinates("a start other than 0")
        elif len(start) == 1:
            start *= data.dimension
        if len(start) != data.dimension:
            raise InputError(
                f"the start has {len(start)} coordinates, but the data has {data.dimension}."
            )
        eta = steps.default_step(data, loss, start) if step is None else rational(step)
        if eta <= 0:
            raise InputError(f"the step must be positive, not {abbreviated(rational_text(eta))}.")
        rule = Optimizer(optimizer) if isinstance(optimizer, str) else optimizer
        if not isinstance(rule, Optimizer) and (rule := as_rule(rule)).built_in:
            rule = Optimizer(rule.name, **{x.name: getattr(rule, x.name) for x in fields(rule)})
        self.__dict__.update(data=data, loss=loss, step=eta, init=start, optimizer=rule)
        if not (data.has_coordinates or self._commutes_with_rotations):
            doubt = "" if self.rule.built_in else ", for all that is known of it,"
            data.require_coordinates(f"{self.rule}{doubt}")
        if step is None and self.rule.own_default:
            self.__dict__["step"] = self.suited_step
        power, decay = rational(schedule), rational(weight_decay)
        if decay < 0:
            raise InputError("the weight decay must not be negative.")
        if step is None and 2 * self.step * decay > 1:
            with precision(30):
                self.__dict__["step"] = steps.simple_step_below(ball(1 / (2 * decay)) * 1.0000001)
        if (power or decay) and not has_update(self.rule):
            raise InputError(
                f"{self.rule} has a loop of its own, which a schedule and weight decay cannot "
                "enter. Put them in the loop, or write a Rule with an update."
            )
        given, own = Schedule.of_power(power), (self.rule.law or Law()).schedule
        if given and own and given != own:
            raise InputError(
                f"{self.rule} has the schedule {own} of its own. Leave out --schedule"
                + (", or use ngd." if self.rule.built_in else ".")
            )
        self.__dict__.update(schedule=Fraction(0) if own else power, weight_decay=decay)

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with any of its arguments changed."""
        return Problem(**(self.__getstate__() | changes))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def rule(self) -> Rule:
        """The update rule."""
        return self.optimizer.rule if isinstance(self.optimizer, Optimizer) else self.optimizer

    @property
    def _commutes_with_rotations(self) -> bool:
        law = self.rule.law
        return isinstance(self.rule, Sgd) or (law is not None and law.divisor != "root")

    def require_meaning(self, expression: Expression) -> None:
        """Refuse a user's expression if it names a row or a coordinate that the data lacks."""
        for leaf in expression.leaves():
            if leaf.operator in ("w", "d"):
                self.data.require_coordinates("d" if leaf.operator == "d" else f"w[{leaf.value}]")
        expression.require_shape(self.data.size, self.data.dimension)

    @cached_property
    def gain(self) -> Schedule:
        """The step of update t over ``step``: the problem's schedule, or the rule's own."""
        return Schedule.of_power(self.schedule) or (self.rule.law or Law()).schedule

    @cached_property
    def law(self) -> Law | None:
        """The equation of the smooth path, or None if every step must be taken."""
        return None if self.obstacle else self._law

    @cached_property
    def _law(self) -> Law | None:
        own = self.rule.law
        return own and replace(own, schedule=self.gain, decay=self.weight_decay)

    @property
    def obstacle(self) -> str:
        """Why the run cannot be followed to huge t, or nothing if it can."""
        if self._law is None:
            return f"{self.rule} takes every step"
        reason = self._law.obstacle(self.loss in (LOGISTIC, EXPONENTIAL), self.loss.convex)
        return reason and f"{self.rule} takes every step {reason}"

    @property
    def extras(self) -> str:
        """What it has besides a rule, rows and a loss, or nothing. The paper has none of these."""
        data = self.data
        found = {
            "a schedule": self.schedule,
            "weight decay": self.weight_decay,
            "weights": data.weights,
            "shifts": data.shifts,
            "a mean loss": data.mean,
        }
        return " and ".join(name for name, value in found.items() if value)

    @property
    def is_plain_descent(self) -> bool:
        """Whether this is gradient descent with a fixed step on a plain sum, as in the paper."""
        return type(self.rule) is Gd and not self.extras

    @property
    def suited_step(self) -> Fraction:
        """A step that suits the rule, given that the problem's own step suits descent."""
        return self.rule.suited_step(steps.Sizes(self.data, self.loss, self.step))

    @property
    def mean_step(self) -> Fraction | None:
        """The step of plain descent that the rule follows in the long run, if that is known."""
        gain = self.rule.mean_gain(self.data.examples)
        return None if gain is None or self.schedule or self.weight_decay else gain * self.step

    @property
    def effective_step(self) -> Real | None:
        """The step of plain descent, under a tail exp(−u), whose limit w̃ is that of a·w here.

        The loss's tail is c·exp(−a·u). None if it is not, or if no such descent is known.
        """
        mean, tail = self.mean_step, self.loss.tail
        with precision(SCALE_DIGITS):
            return None if tail is None or mean is None else product(tail.rate, tail.scale, mean)

    @cached_property
    def step_bound(self) -> Ball | None:
        """The bound that the theorems put on the step, or None if the loss has none."""
        return steps.step_bound(self.data, self.loss, self.init)

    @cached_property
    def step_inside_bound(self) -> bool:
        """Whether the step is proved to lie strictly below that bound."""
        bound = self.step_bound
        return bound is not None and steps.inside_bound(
            self.data, self.loss, self.init, self.step, bound
        )

    @property
    def step_doubt(self) -> str:
        """Why the theorems do not cover this step, or nothing if they do. A flow takes any."""
        if ((law := self.rule.law) and law.continuous) or self.step_inside_bound:
            return ""
        if self.step_bound is None:
            return "this loss has no proved bound on the step"
        return f"the step is outside the bound (it must be below {significant(self.step_bound, 6)})"

    @property
    def loss_doubt(self) -> str:
        """Why the theorems do not cover this loss, or nothing if they do."""
        covered = self.loss.decreasing and self.loss.keeps_slope
        return "" if covered else "the loss is not known to fall to 0 and keep its slope at −∞"

    @property
    def loss_name(self) -> str:
        """The loss as a reader knows it."""
        return "softmax" if self.data.group_size > 1 and self.loss == LOGISTIC else self.loss.name

    @property
    def start_text(self) -> str:
        """The start, cut short if it is long."""
        return abbreviated(",".join(map(rational_text, self.init)), 60) if any(self.init) else "0"

    @property
    def step_text(self) -> str:
        """The step with its schedule, cut short if it is long."""
        return abbreviated(rational_text(self.step)) + f"·{self.gain}" * bool(self.schedule)

    def __str__(self) -> str:
        start = f"({self.start_text})" if any(self.init) else "0"
        rule = "" if type(self.rule) is Gd else f", {self.rule}"
        if self.weight_decay:
            rule += f", weight decay {abbreviated(rational_text(self.weight_decay))}"
        return f"{self.data}, {self.loss_name} loss, step {self.step_text}, from {start}{rule}"
