"""The settings that a search for a counterexample must keep to."""

from collections.abc import Mapping
from typing import Any

from verify.claims import Case
from verify.errors import Inapplicable, Inconclusive, InputError
from verify.model import Problem
from verify.numbers import rational_text, vector
from verify.prediction.stability import require_stable
from verify.quantities.clock import is_adaptive

_SETTINGS = ("loss", "step", "init", "optimizer", "schedule", "weight_decay", "mean")


class Restriction:
    """Arguments of ``Problem``. False if there are none."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        for name in given.keys() - set(_SETTINGS):
            raise InputError(f'a search cannot keep to "{name}". Use {", ".join(_SETTINGS)}.')
        self._given = dict(given)
        width = len(vector(given.get("init", "0")))
        self._sample = Problem([[1] * width], **given)

    def __bool__(self) -> bool:
        return bool(self._given)

    def fixed(self, name: str) -> Any:
        """A setting as ``Problem`` holds it, or None if it was not given."""
        return getattr(self._sample, name) if self._given.get(name) is not None else None

    @property
    def is_plain_descent(self) -> bool:
        """Whether the settings leave the paper's rule and objective as they are."""
        return self._sample.is_plain_descent

    def obstacle(self) -> str:
        """Why these settings have an expansion on no data, or nothing."""
        try:
            _ = is_adaptive(self._sample) or Case(self._sample).prediction
        except Inapplicable as error:
            return str(error)
        return ""

    def posed(self, problem: Problem) -> Problem | None:
        """The problem under these settings, or None if they do not fit it or make it unstable."""
        if not self:
            return problem
        sample, start = self._sample, self._sample.init
        if "init" in self._given and any(start) and len(start) != problem.data.dimension:
            return None
        # A step that was drawn for another loss or objective, or for no divisor, would not suit.
        other = sample.data.mean or ("loss" in self._given and sample.loss != problem.loss)
        changes = self._given | ({"init": None} if "init" in self._given and not any(start) else {})
        if other or (sample.law and sample.law.divisor):
            changes = {"step": None} | changes
        try:
            posed = problem.replace(**changes)
            if posed.law and posed.law.normalised:
                require_stable(posed, Case(posed).geometry, 30)
        except (InputError, Inapplicable, Inconclusive):
            return None
        return posed

    def admits(self, problem: Problem) -> bool:
        """Whether a problem has these settings."""
        try:
            return problem.replace(**self._given) == problem
        except InputError:
            return False

    def __str__(self) -> str:
        sample, law = self._sample, self._sample.rule.law
        step = "every step inside the bound"
        if "step" in self._given:
            step = f"the step {rational_text(sample.step)}"
        if law and law.normalised and not sample.gain:
            step = step + " where it is" if "step" in self._given else "every step"
            step += " below the stability threshold"
        elif law and law.divisor:
            step = step.removesuffix(" inside the bound")
        elif "step" in self._given and not sample.gain:
            step += " where it is inside the bound"
        loss = (
            f"the {sample.loss} loss"
            if "loss" in self._given
            else "the logistic and exponential losses"
        )
        start = f"the start {sample.start_text}" if "init" in self._given else "every start"
        rule = [str(sample.rule)] * ("optimizer" in self._given)
        rule += [f"the schedule {sample.gain}"] * bool(sample.schedule)
        rule += ["weight decay"] * bool(sample.weight_decay) + ["a mean loss"] * sample.data.mean
        return f"{loss}, {step} and {start}" + f", with {' and '.join(rule)}" * bool(rule)
