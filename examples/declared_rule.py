r"""Momentum with steps that decay like 1/√t still finds the max-margin direction.

This rule declares its recurrence, so it is followed to any horizon. It also runs as
`verify iterate iris --rule examples/declared_rule.py:DecayingMomentum --at 1e100`.
"""

from dataclasses import dataclass
from fractions import Fraction

from verify import Horizon, Problem, Recurrence, Rule
from verify.claims import Claim, at_most, separable


@dataclass(frozen=True)
class DecayingMomentum(Rule):
    momentum: Fraction = Fraction(9, 10)
    delay: int = 100

    @property
    def recurrence(self):
        return Recurrence(momentum=self.momentum, schedule=f"1/sqrt(1 + t/{self.delay})")


claim = Claim(
    "decaying-momentum-same-bias",
    assumes=[separable],
    examples=[Problem("1,1;1,-2;3,1", step="1/10", optimizer=DecayingMomentum())],
    search=False,
)


@claim.check
def the_direction_is_that_of_the_svm(case):
    gap = case.value("direction_gap", Horizon.parse("10^10^10"))
    return at_most(gap, Fraction(1, 10**9), "the direction is near ŵ", span="t = 10^10^10")
