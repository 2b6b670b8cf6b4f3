r"""Descent picks the dual of greatest entropy.

True: for each support vector, $\eta t |\ell'(x_n \cdot w(t))|$ tends to its coefficient in the dual
solution of greatest entropy. That can be irrational even on rational data.
"""

from verify.claims import STANDING, Claim, agree, all_of, limit, unit_tail
from verify.numbers import ball, balls, dot

claim = Claim("entropy-dual", assumes=[*STANDING, unit_tail], examples=["1,1;1,-1;1,2", "generic"])


def weights_tend_to(case, dual):
    problem = case.problem

    def weight(n, t):
        margin = dot(balls(case.data.rows[n]), case.w(t))
        return ball(problem.step) * t.log(0) * problem.loss.weight(margin)

    limits = {n: limit(lambda t, n=n: weight(n, t)) for n in case.geometry.levels[0].positive}
    return all_of(*(agree(x, dual[n], f"row {n} has its weight") for n, x in limits.items()))


@claim.check
def the_weights_tend_to_that_dual(case):
    return weights_tend_to(case, case.constants.a)


@claim.control
def another_positive_dual_is_rejected(case):
    """(1/4, 7/12, 1/6) is optimal too, and within 0.002 of the one of greatest entropy."""
    return weights_tend_to(case, [ball(1) / 4, ball(7) / 12, ball(1) / 6])
