r"""The discrete step shows in the loss's second term.

True: on the one row $(1)$ with the logistic loss,

$$\eta t \mathcal{L} - 1 = \frac{(1 - \eta / 2) \log t}{\eta t} + O(1 / t).$$

The flow lacks the $\eta / 2$, and so has the wrong sign at $\eta = 3$.
"""

from verify import Problem
from verify.claims import Claim, holds

claim = Claim(
    "one-row-second-term",
    examples=[Problem("1", step=1), Problem("1", step=3)],
    search=False,
)

STATEMENT = "eta*t*loss - 1 - (1 - eta/2)*log(t)/(eta*t) = O(1/t)"


@claim.check
def descent_has_this_term(case):
    return holds(case, STATEMENT)


@claim.control
def the_flow_does_not(case):
    return holds(case.variant(optimizer="flow"), STATEMENT)
