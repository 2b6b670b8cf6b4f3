"""The problems that a search for a counterexample ranges over."""

from collections.abc import Mapping, Sequence
from typing import Any

from verify.claims import Case
from verify.errors import Inapplicable, Inconclusive, InputError
from verify.geometry import Geometry
from verify.language.expression import Statement
from verify.model import Problem
from verify.numbers import rational_text, vector
from verify.prediction.stability import require_stable
from verify.quantities import parse_condition
from verify.quantities.clock import is_adaptive
from verify.runner.fitting import Fitter, unmet
from verify.runner.reshaping import case_of

_SETTINGS = ("loss", "step", "init", "optimizer", "schedule", "weight_decay", "mean")


class Restriction:
    """Arguments of ``Problem``, and hypotheses, on separable data. False if there are none.

    The ``statement`` adds the rows and coordinates that it names.
    """

    def __init__(
        self,
        given: Mapping[str, Any],
        hypotheses: Sequence[Statement] = (),
        statement: Statement | None = None,
    ) -> None:
        for name in given.keys() - set(_SETTINGS):
            raise InputError(f'a search cannot keep to "{name}". Use {", ".join(_SETTINGS)}.')
        given = {name: value for name, value in given.items() if value is not None}
        self.given, self.hypotheses = dict(given), tuple(hypotheses)
        width = len(vector(given.get("init", "0")))
        self._sample = sample = Problem([[1] * width], **given)
        self._late = statement is None or statement.start is None
        said = [x.left - x.right for x in (*hypotheses, statement) if x is not None]
        least = {
            "N": max((x.rows_needed for x in said), default=1),
            "d": max((x.dimension_needed for x in said), default=1),
        }
        shape = [f"{name} >= {count}" for name, count in least.items() if count > 1]
        shape += [f"d = {width}"] * any(sample.init)
        self.conditions = (*map(parse_condition, shape), *hypotheses)
        """The hypotheses, after what the shape must be."""
        self.own_step = "step" in given or any((x.left - x.right).uses("eta") for x in hypotheses)
        """Whether the user has said which steps count, so that the paper's bound does not."""
        law = sample.rule.law
        self._divides = bool(law and law.divisor)
        self.bounded = not (self.own_step or self._divides or sample.step_bound is None)
        """Whether the step must be inside the paper's bound."""

    def __bool__(self) -> bool:
        return bool(self.given or self.conditions)

    def fixed(self, name: str) -> Any:
        """A setting as ``Problem`` holds it, or None if it was not given."""
        return getattr(self._sample, name) if self.given.get(name) is not None else None

    @property
    def is_plain_descent(self) -> bool:
        """Whether the settings leave the paper's rule and objective as they are."""
        return self._sample.is_plain_descent

    def obstacle(self) -> str:
        """Why a statement about t → ∞ has an expansion on no data with these settings, if so."""
        try:
            _ = not self._late or is_adaptive(self._sample) or Case(self._sample).prediction
        except Inapplicable as error:
            return str(error)
        return ""

    def posed(self, problem: Problem, tight: bool = False, gentle: bool = False) -> Problem | None:
        """A problem like this one that is in scope, if one is found.

        A ``tight`` one is at the edge of the hypotheses. A ``gentle`` change is a small one.
        """
        try:
            found: Problem | None = self._with_settings(problem)
            fitter = Fitter(self.conditions, self.given, gentle)
            for _ in range(2):
                if found is None or (found := fitter.fitted(found)) is None:
                    return None
                found = self._with_settings(fitter.tightened(found) if tight else found, True)
                if self.bounded and not found.step_inside_bound:
                    found = found.replace(step=None)
                if self.admits(found):
                    return found
        except (InputError, Inapplicable, Inconclusive):
            pass
        return None

    def _with_settings(self, problem: Problem, fitted: bool = False) -> Problem:
        sample, changes = self._sample, dict(self.given)
        if "init" in changes and len(sample.init) != problem.data.dimension:
            changes["init"] = None
        posed = problem.replace(**changes) if changes else problem
        # A step that was drawn for another loss or objective, or for no divisor, would not suit.
        other = (posed.loss, posed.data) != (problem.loss, problem.data)
        other |= self._divides and posed.rule != problem.rule
        return posed.replace(step=None) if other and not (fitted or "step" in changes) else posed

    def admits(self, problem: Problem) -> bool:
        """Whether a problem is in scope."""
        case = case_of(problem)
        try:
            if problem.replace(**self.given) != problem or not isinstance(case.solution, Geometry):
                return False
            if self._late and problem.law and problem.law.normalised:
                require_stable(problem, case.geometry, 30)
        except (InputError, Inapplicable, Inconclusive):
            return False
        inside = not self.bounded or problem.step_inside_bound
        return inside and not unmet(self.conditions, problem)

    def __str__(self) -> str:
        sample, law = self._sample, self._sample.rule.law
        step = "every step inside the bound" if self.bounded else "every step"
        if "step" in self.given:
            step = f"the step {rational_text(sample.step)}"
        if self._late and law and law.normalised and not sample.gain:
            step += " where it is" * ("step" in self.given) + " below the stability threshold"
        loss = (
            f"the {sample.loss} loss"
            if "loss" in self.given
            else "the logistic and exponential losses"
        )
        start = f"the start {sample.start_text}" if "init" in self.given else "every start"
        rule = [str(sample.rule)] * ("optimizer" in self.given)
        rule += [f"the schedule {sample.gain}"] * bool(sample.schedule)
        rule += ["weight decay"] * bool(sample.weight_decay) + ["a mean loss"] * sample.data.mean
        return f"{loss}, {step} and {start}" + f", with {' and '.join(rule)}" * bool(rule)
