r"""On the rows $(1, 0)$ and $(1, 1)$, the tilt $w_2 / w_1$ falls like $\log \log t / \log t$.

True. This file shows a quantity of your own. It also runs as
`verify expand depth-2 --define examples/tilt_quantity.py --quantity tilt`.
"""

from verify import Quantity
from verify.claims import Claim, holds, plot_along

tilt = Quantity("tilt", "w[1]/w[0]")

claim = Claim("tilt-falls-slowly", examples=["1,0;1,1"], search=False, on_request=True)


@claim.check
def the_tilt_has_this_order(case):
    return holds(case, "tilt ~ log(log(t))/log(t)", quantities=[tilt])


@claim.control
def without_the_inner_logarithm_it_is_rejected(case):
    return holds(case, "tilt = O(1/log(t))", quantities=[tilt])


@claim.plot()
def the_tilt(case):
    return plot_along("The tilt", "w₂/w₁", {"descent": lambda t: case.value(tilt, t)})
