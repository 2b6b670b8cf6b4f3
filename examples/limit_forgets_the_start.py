r"""If the rows span the space, the residual's limit forgets the start.

False: it is the support vectors that must span the space. This compares two runs.
"""

from verify import Problem
from verify.claims import STANDING, Assumption, Claim, agree, all_of, depth_one, limit
from verify.numbers import ball

rows_span = Assumption(
    "rows-span",
    "The rows span the space.",
    lambda case: case.geometry.data_rank == case.data.dimension,
)

claim = Claim(
    "limit-forgets-the-start",
    assumes=[*STANDING, depth_one, rows_span],
    examples=["generic", Problem("1,0;2,1", step=1)],
)


def residual_limit(case, i):
    return limit(lambda t: case.w(t)[i] - ball(case.geometry.w_hat[i]) * t.log())


@claim.check
def another_start_has_the_same_limit(case):
    *kept, last = case.problem.init
    other = case.variant(init=[*kept, last + 1])
    pairs = ((residual_limit(case, i), residual_limit(other, i)) for i in range(len(kept) + 1))
    return all_of(
        *(agree(*pair, "both runs have one limit", span="t = 10^10^100") for pair in pairs)
    )
