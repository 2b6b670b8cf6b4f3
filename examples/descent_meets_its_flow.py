r"""Gradient descent and its flow end up together.

False: off the span of the support vectors, the limit remembers every step.
"""

from verify import Problem
from verify.claims import STANDING, Claim, agree, all_of, depth_one, limit
from verify.numbers import ball

claim = Claim(
    "descent-meets-its-flow",
    assumes=[*STANDING, depth_one],
    examples=["generic", Problem("1,0;2,1", loss="exp", step="1/10")],
)


@claim.check
def both_runs_have_the_same_residual(case):
    flow = case.variant(optimizer="flow")
    return all_of(
        *(
            agree(
                limit(lambda t, i=i, x=x: case.w(t)[i] - ball(x) * t.log()),
                limit(lambda t, i=i, x=x: flow.w(t)[i] - ball(x) * t.log()),
                f"descent and flow end at the same w[{i}]",
                span="t = 10^10^100",
            )
            for i, x in enumerate(case.geometry.w_hat)
        )
    )
