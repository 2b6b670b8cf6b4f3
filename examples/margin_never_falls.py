r"""Once every row is classified correctly, the normalised margin never falls.

False: on the second example it rises until $t \approx 10^{47}$, and then falls for long. This is a
claim about finite $t$.
"""

from verify import Problem
from verify.claims import Claim, horizons, inconclusive, never_falls

claim = Claim("margin-never-falls", examples=["single", Problem("1,0;1,1/100;2,-1", step=1)])


@claim.check
def the_margin_rises(case):
    def margin(t):
        return case.value("gamma - margin_gap", t)

    times = [t for t in horizons(1, "10^10^6") if margin(t) > 0]
    if len(times) < 2:
        return inconclusive("some row is still misclassified")
    return never_falls(margin, times, "the normalised margin")
