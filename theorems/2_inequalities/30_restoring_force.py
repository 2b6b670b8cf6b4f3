"""The pull of a support vector on the residual, and a bound that tames a linear term."""

import sympy as sp

from verify.claims import Claim, all_of
from verify.proofs import disproof, follows, nonnegative

z, phi = sp.symbols("z phi", real=True)
log_gamma = sp.Symbol("log(gamma)", real=True)

restoring = Claim(
    "ineq-restoring",
    r"""A support vector pulls the residual back.

    $z (e^{-z} - 1) \le 0$ for every $z$.
    """,
    source="Appendix A.1",
    mark="re-derived",
)


def pull_is_restoring(gamma):
    factor = "" if gamma == 1 else f"({gamma})·"
    statement = f"z·({factor}exp(−z) − 1) ≤ 0 for all z"
    return nonnegative(z * (1 - gamma * sp.exp(-z)), sp.Reals, statement, cuts=[0])


@restoring.check
def the_bound_holds_for_every_z():
    return pull_is_restoring(1)


@restoring.control
def a_factor_just_above_one_is_rejected():
    return pull_is_restoring(sp.Rational("1.000001"))


def condition_bounds_z(power):
    """The case analysis needs its condition to keep a negative z above −log M."""
    log_m = sp.Symbol("log(M)", nonnegative=True)
    statement = f"z < 0 and {power} < M give z > −log M"
    return follows(z > -log_m, statement, given=[z < 0, power < sp.exp(log_m)])


@restoring.step
def a_bound_on_the_weight_bounds_z():
    return condition_bounds_z(sp.exp(-z))


@restoring.slip(
    "erratum",
    "A sign in the case of a negative residual",
    r"""Where Appendix A.5 bounds this pull for $z = r \cdot x_n < 0$, it splits on the condition
    $\exp(r \cdot x_n) < M$. For $M \ge 1$ that always holds and bounds nothing. It should be
    $\exp(-r \cdot x_n) < M$, as in Appendix C.3. No result is affected.""",
    source="Appendix A.5",
)
def the_printed_condition_bounds_nothing():
    return condition_bounds_z(sp.exp(z))


perturbed = Claim(
    "ineq-perturbed-restoring",
    r"""The pull is nearly restoring when the tail is nearly exponential.

    $z (\gamma e^{-z} - 1) \le (\gamma - 1) \log \gamma$ for every $z$ and every $\gamma > 0$. The
    left side is positive only for $z$ strictly between $0$ and $\log \gamma$.
    """,
    source="Appendix A.5; Appendix C.3",
    mark="extension",
)


def pull_is_at_most(share):
    gamma = sp.exp(log_gamma)
    pull = z * (gamma * sp.exp(-z) - 1)
    return all_of(
        follows(
            pull <= share * (gamma - 1) * log_gamma,
            f"z·(γ·exp(−z) − 1) ≤ {'' if share == 1 else f'{share}·'}(γ − 1)·log γ",
            hints=[{log_gamma: -(10**4), z: 10 - 10**4}],
        ),
        follows(
            z * (log_gamma - z) > 0,
            "it is positive only between 0 and log γ",
            given=[pull > 0],
        ),
    )


@perturbed.check
def the_bound_holds_for_every_z_and_gamma():
    return pull_is_at_most(1)


@perturbed.control
def a_bound_that_is_one_percent_smaller_is_rejected():
    return pull_is_at_most(sp.Rational("0.99"))


@perturbed.slip(
    "erratum",
    "A tail factor without its exponent",
    r"""Appendix C.3 once writes the lower factor as $\gamma_n = 1 - \exp(-w \cdot x_n)$. By its own
    definition a few lines earlier it is $1 - \exp(-\mu_- w \cdot x_n)$, which is smaller whenever
    $\mu_- < 1$. No result is affected.""",
    source="Appendix C.3",
)
def a_slow_tail_stays_below_the_printed_factor():
    u = sp.Symbol("u", positive=True)
    statement = (
        "the factor 1 − exp(−u/2) of a tail with μ₋ = 1/2 is below 1 − exp(−u) for all u > 0"
    )
    return disproof(statement, [follows(1 - sp.exp(-u / 2) < 1 - sp.exp(-u), statement)])


linear = Claim(
    "ineq-linear-by-square",
    r"""A linear term is bounded by a square.

    $\phi \le \max(1, \phi^2) \le 1 + \phi^2$ for every $\phi$.
    """,
    source="Appendix C.6",
    mark="re-derived",
)


def square_bounds_with(floor):
    middle = sp.Max(floor, phi**2)
    chain = (phi <= middle) & (middle <= floor + phi**2)
    return follows(chain, f"φ ≤ max({floor}, φ²) ≤ {floor} + φ² for all φ")


@linear.check
def the_bounds_hold_for_every_phi():
    return square_bounds_with(1)


@linear.control
def a_floor_just_below_one_is_rejected():
    return square_bounds_with(sp.Rational("0.999999"))
