r"""Nesterov's momentum lowers the loss at every one of its first steps.

False: momentum overshoots. This file shows a rule of your own, which takes every step. It also
runs as `verify iterate iris --rule examples/nesterov_rule.py:Nesterov --at 1000`.
"""

from dataclasses import dataclass
from fractions import Fraction

from verify import Horizon, Problem, Rule
from verify.claims import Claim, never_falls, separable, small_step
from verify.datasets.strategies import problems


@dataclass(frozen=True)
class Nesterov(Rule):
    momentum: Fraction = Fraction(9, 10)

    def update(self, state, objective):
        ahead = objective.number(self.momentum) * state.last
        return ahead - objective.step * objective.gradient(state.w + ahead)


claim = Claim(
    "nesterov-never-overshoots",
    assumes=[separable, small_step],
    examples=[Problem("1,3;1,-3", "exp", init="0,1", optimizer=Nesterov())],
    search=problems(max_rows=4, optimizer=Nesterov()),
)


@claim.check
def the_loss_never_rises(case):
    return never_falls(lambda t: -case.value("loss", t), list(map(Horizon, range(60))), "−𝓛")
