r"""Descent on a factorisation leans to the nuclear norm.

Write $W = U U^\top$, and descend on $U$ with the loss $\sum_n \exp(-\langle A_n, W \rangle)$. Then
the margin of $W$ per unit of nuclear norm tends to its maximum over positive semi-definite $W$.

The paper cites this, under the assumption that the directions converge, and in the weaker form that
the limit is related to that maximiser. It also cites a conjecture for the squared loss, which is
not checked here. The check is a finite run of the flow in floats, from $U = I$, against a float
solver's maximum. Each row of $k^2$ numbers is read as a $k \times k$ matrix $A_n$.
"""

import math

import numpy as np

from verify import Horizon
from verify.claims import Claim, Curve, Plot, contradicted, inconclusive, supported, two_classes
from verify.extensions.factorisation import (
    factorised_flow,
    measurements,
    nuclear_margin,
    nuclear_solution,
)

LOG_TIMES = [10 ** (k / 4) for k in range(17)]
REACH = {"span": "log t = 1 to 10000", "digits": 6, "dynamics": "gradient flow, a finite float run"}

claim = Claim(
    "matrix-factorisation-remark",
    source="Section 4.5",
    mark="cited",
    assumes=[two_classes],
    examples=["1,0,0,2", "1,1,1,0; 0,-1,-1,3; 2,0,0,1", "2,1,0,1,0,1,0,1,1; 0,0,1,0,3,-1,1,-1,0"],
    search=False,
    on_request=True,
)


def shares(case):
    best = nuclear_margin(case.data, nuclear_solution(case.data))
    return [nuclear_margin(case.data, w) / best for w in factorised_flow(case.data, LOG_TIMES)]


def closes_the_gap(found):
    early, late = 1 - found[8], 1 - found[-1]
    first, last = f"{found[8]:.3f}", f"{found[-1]:.3f}"
    way = f"stays at {last}" if first == last else f"goes from {first} to {last}"
    text = f"between log t = 100 and 10000, the share of the maximum nuclear margin {way}"
    # The solver's maximum is good to about six digits, so a gap below 1e-4 counts as closed.
    if late < 1e-4 or late < min(0.05, early / 2):
        return supported(text, **REACH)
    return (contradicted if abs(late - early) < 1e-4 * late else inconclusive)(text, **REACH)


@claim.check
def the_nuclear_margin_nears_its_maximum(case):
    return closes_the_gap(case.shared(shares))


def plain_shares(case):
    order = measurements(case.data).shape[1]
    flow = case.variant(loss="exp", step=1, init=None, optimizer="flow")
    best = nuclear_margin(case.data, nuclear_solution(case.data))
    ends = (flow.w(Horizon.near(s / math.log(10))) for s in LOG_TIMES)
    matrices = (np.array(list(map(float, w))).reshape(order, order) for w in ends)
    return [nuclear_margin(case.data, (w + w.T) / 2) / best for w in matrices]


@claim.control
def descent_on_the_matrix_itself_does_the_same(case):
    return closes_the_gap(case.shared(plain_shares))


@claim.plot()
def the_share_of_the_nuclear_margin(case):
    curves = [
        Curve("descent on U", LOG_TIMES, case.shared(shares)),
        Curve("descent on W", LOG_TIMES, case.shared(plain_shares), "dashed"),
    ]
    caption = "Only the factorised flow nears the maximum. It is a finite run in floats."
    return Plot(
        "Two parametrisations", "log t", "share of the nuclear margin", curves, caption, "log"
    ).on(f"{case.data}, exp loss")
