r"""The residual converges like $t^{-\min(1, \theta - 1)}$, up to a logarithm.

False: a small eigenvalue of $\sum_n \alpha_n x_n x_n^\top$ gives a slower mode. On the second
example the rate is $t^{-0.01}$.
"""

from verify import Problem
from verify.claims import STANDING, Claim, all_of, depth_one, holds

claim = Claim(
    "residual-rate",
    assumes=[*STANDING, depth_one],
    examples=["single", Problem("1,1/10;1,-1/10", init="0,1")],
)


@claim.check
def the_gradient_nears_its_limit_at_this_rate(case):
    """The residual's distance from its limit is what keeps η·t·∇𝓛 from being exactly −ŵ."""
    theta = case.geometry.levels[0].theta
    rate = 1 if theta is None else min(1, theta - 1)
    speeds = [f"eta*t*grad_norm - 1/gamma = O(log(t)/t^({rate}))"]
    # A coordinate that ŵ leaves alone, and that tends to 0, is itself such a distance.
    still = [i for i, x in enumerate(case.geometry.w_hat) if x == 0]
    vanishing = [i for i in still if holds(case, f"w[{i}] -> 0").verdict.holds]
    speeds += [f"w[{i}] = O(log(t)/t^({rate}))" for i in vanishing]
    return all_of(*(holds(case, statement) for statement in speeds))
