r"""The equations for the offset.

In the order $m = 1, \ldots, M$, the vector $\tilde w_m$ in the range of $Q_m$ solves

$$\eta \sum_{n \in S_m} \exp(-x_n \cdot (\tilde w_1 + \cdots + \tilde w_m)) Q_m x_n = \hat w_m.$$

On the span of the supports, $w(t) - \sum_m \hat w_m L_m$ tends to $\tilde w = \sum_m \tilde w_m$.
The weights $a_n = \eta \exp(-x_n \cdot \tilde w)$ are a positive dual solution of each level. Where
there are many, descent picks this one: at the first level, the dual of greatest entropy.
"""

from fractions import Fraction

from verify.claims import Claim, all_of, settles, solves_the_recurrence
from verify.papers.soudry2018.geometric.equations import balanced, column, weighted_rows
from verify.papers.soudry2018.plots import plot_residual

claim = Claim(
    "w-tilde-equations",
    source="Appendix C.1",
    mark="re-derived",
    uses=["margin-recursion"],
    examples=["skew-depth-2", "generic", "non-unique", "mixed-depth-3", "psi", "depth-6"],
)
claim.formal("AppendixC.Statements.w_tilde_equations")


def offset_solves_its_equations(case, path):
    def level(m):
        q = case.geometry.projector(m)
        pulls = [q * x * a for a, x in weighted_rows(case, path, m)]
        return balanced(pulls, [column(path.w_hats[m - 1])], m)

    return all_of(*map(level, range(1, case.geometry.depth + 1)))


def shifted(case):
    last = case.geometry.levels[-1].w_hat
    return case.path.moved(last, Fraction(1, 10**9))


@claim.step
def the_offset_solves_the_equations(case):
    return offset_solves_its_equations(case, case.path)


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.check
def the_iterates_settle_on_the_offset(case):
    return settles(case)


@claim.control
def the_equations_reject_a_shifted_offset(case):
    return offset_solves_its_equations(case, shifted(case))


@claim.control
def the_iterates_reject_a_shifted_offset(case):
    return settles(case, shifted(case))


@claim.plot()
def the_residual_converges(case):
    caption = r"The length of $w(t) - \sum_m \hat w_m L_m$, beside that of its predicted limit."
    return plot_residual(case, case.geometry.depth, "The offset", caption)
