r"""Every level adds an iterated logarithm.

For every separable dataset, of any depth $M$ and with duals unique or not,

$$w(t) = \sum_{m=1}^{M} \hat w_m L_m(t) + \rho_M(t),$$

where $L_1 = \log t$, $L_{m+1} = \log L_m$, and $\rho_M$ is bounded.

At $t = 10^{10^{100}}$ the clocks read $2.3 \cdot 10^{100}$, $231$, $5.4$ and $1.7$. So a trajectory
tests the first levels sharply and the next only coarsely, and each result says how far. Deeper
levels rest on the symbolic step and on the certificate.
"""

from dataclasses import replace
from fractions import Fraction

from verify.claims import Claim, proved_bound, settles, solves_the_recurrence
from verify.papers.soudry2018.plots import plot_residual

claim = Claim(
    "iterated-log-decomposition",
    source="Appendix C",
    mark="re-derived",
    uses=[
        "margin-recursion",
        "recursion-well-posed",
        "w-tilde-exists-unique",
        "w-check-exists-unique",
        "general-increment-square-summable",
        "general-increment-lemma",
        "squared-norm-identity",
        "discrete-gronwall",
    ],
    examples=[
        "depth-3",
        "generic",
        "depth-2",
        "rotated-depth-3",
        "mixed-depth-3",
        "depth-4",
        "depth-6",
        "iris",
    ],
)
claim.formal("Statements.iterated_log_decomposition", "Statements.tail_normalisation")
claim.formal_control(
    "Controls.control_iterated_log_decomposition", "Two logarithms are enough at any depth."
)


@claim.step
def the_predicted_path_solves_the_recurrence(case):
    return solves_the_recurrence(case)


@claim.check
def the_iterates_settle_on_that_path(case):
    return settles(case)


@claim.certificate
def the_bound_holds_for_every_late_t(case):
    return proved_bound(case)


@claim.control
def a_second_level_longer_by_one_part_in_1e4_is_rejected(case):
    return settles(case, case.path.scaled(2, Fraction(10001, 10000)))


@claim.control
def a_third_level_longer_by_a_tenth_is_rejected(case):
    return settles(case, case.path.scaled(3, Fraction(11, 10)))


@claim.control(on="depth-6")
def a_path_without_its_corrections_is_rejected(case):
    return solves_the_recurrence(case, replace(case.path, w_check={}))


@claim.plot()
def the_last_level_grows_like_its_clock(case):
    caption = r"What is left of $w(t)$ once every level but the last is taken away."
    return plot_residual(case, max(1, case.geometry.depth - 1), "The last level", caption)
