"""Bertrand series Σ L_0^(−ν_1)·L_1^(−ν_2)⋯L_M^(−ν_{M+1}), by the integral test.

Here L_0 = t, L_{m+1} = log L_m and g_m = 1/(L_0⋯L_{m−1}). A series is written as g_m·L_m^(−ν)·R,
where R holds the deeper logarithms. The steps are inductions, so they cover every depth. From what
they establish, z3 tries to derive the premises of the integral test, both for convergence and for
divergence. The verdict is that of the derivation which succeeds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from verify.claims import Evidence, inconclusive
from verify.errors import InputError, InternalFault
from verify.proofs.arguments import disproof
from verify.proofs.deductions import Bound, Deduction, Induction, Step
from verify.proofs.equalities import identity
from verify.proofs.questions import admitted, several, tool
from verify.proofs.terms import Statement, Term, compared, exact, sign_at

_TRUSTS = (
    "the integral test and the comparison test",
    "the fundamental theorem of calculus",
    "induction on the number of logarithms",
    "every iterated logarithm is increasing and tends to infinity",
)

# At one large t: a level L_m, g_m, their slopes, and s = log L_m.
level, g, s = (sp.Dummy(name, positive=True) for name in ("L", "g", "s"))
level_slope, g_slope, log_g = (sp.Dummy(name, real=True) for name in ("dL", "dg", "log_g"))
# A deeper level and its exponent; and, over the deeper levels before it, log R and Σ|exponent|.
deep, size = sp.Dummy("L_j", positive=True), sp.Dummy("K", nonnegative=True)
power, log_rest = sp.Dummy("nu_j", real=True), sp.Dummy("log_R", real=True)
_any_size, _any_epsilon = sp.Dummy("K_M", nonnegative=True), sp.Dummy("epsilon", positive=True)

_LARGE_T = (compared(s, ">=", 1), compared(deep, ">=", 1))


@dataclass(frozen=True)
class _Series:
    """The logarithm of a series' term, and a proposal for how to split it at a level m."""

    log_term: Term
    log_g: Term
    exponent: Term
    log_rest: Term
    size: Term

    @property
    def epsilon(self) -> Term:
        """A proposal for how much of L_m's exponent can be spared to absorb R."""
        return abs(self.exponent - 1) / 2


def _derivative(term: Term) -> Term:
    return term.diff(level) * level_slope + term.diff(g) * g_slope


def _steps(series: _Series) -> list[Step]:
    t, x = sp.Dummy("t", positive=True), sp.Symbol("x", positive=True)

    def ladder(text: str, fact: Statement) -> Step:
        def with_slopes(one: Term, other: Term, slopes: Sequence[Term]) -> dict[sp.Symbol, Term]:
            return dict(zip((level, g, level_slope, g_slope), (one, other, *slopes), strict=True))

        first, following = (t, sp.S.One), (sp.log(level), g / level)
        return Induction(
            text,
            fact,
            with_slopes(*first, [term.diff(t) for term in first]),
            with_slopes(*following, [_derivative(term) for term in following]),
        )

    def tangent(at: Term) -> Step:
        return Bound("log x ≤ x − 1", x - 1 - sp.log(x), sp.Interval.open(0, sp.oo), [1], at)

    slopes = [
        ladder("L_m′ = g_m", compared(level_slope, "==", g)),
        ladder("g_m′ ≤ 0", compared(g_slope, "<=", 0)),
    ]
    if series.epsilon == 0:
        return slopes
    return [
        *slopes,
        tangent(deep),
        Induction(
            "each deeper level is at most s",
            compared(deep, "<=", s),
            first={deep: s},
            following={deep: sp.log(deep)},
        ),
        Induction(
            "|log R| ≤ K·log s",
            compared(abs(log_rest), "<=", size * sp.log(s)),
            first={log_rest: sp.S.Zero, size: sp.S.Zero},
            following={log_rest: log_rest - power * sp.log(deep), size: size + abs(power)},
        ),
        tangent(series.epsilon * s / (series.size + 1)),
    ]


def _decide(series: _Series) -> Evidence:
    epsilon, spread = series.epsilon, series.size + 1
    # The tangent at ε·s/(K + 1) gives |log R| ≤ ε·s + constant.
    shift = sp.expand_log(sp.log(epsilon * s / spread)) - sp.log(s) if epsilon != 0 else 0
    constant = sp.Abs(spread * (shift + 1), evaluate=False)
    start = dict.fromkeys(series.log_term.free_symbols - series.exponent.free_symbols - {s}, 0)
    hint = start | {log_g: 0, g_slope: 0, log_rest: 0, size: series.size.subs(_any_size, 1)}
    deduction = Deduction(_steps(series), _LARGE_T, [hint])
    last_level = sp.And(
        compared(log_g, "==", series.log_g),
        compared(log_rest, "==", series.log_rest),
        compared(size, "==", series.size),
    )

    def integral_test(
        model: Term, integral: Term, side: str, text: str, *more: Statement
    ) -> Evidence:
        """The terms lie to one side of a multiple of a falling ``model`` with this integral."""
        names = {sp.log(g): log_g, sp.log(level): s, _any_epsilon: epsilon}
        log_model = sp.expand_log(sp.log(model)).xreplace(names)
        premises = sp.And(
            compared(series.log_term - log_model, side, constant if side == "<=" else -constant),
            compared(_derivative(model), "<=", 0),
            compared(_derivative(integral), "==", model),
            *more,
        )
        return deduction.shows(sp.Implies(last_level, premises, evaluate=False), text, _TRUSTS)

    bounded = -(level**-_any_epsilon) / _any_epsilon
    finite = integral_test(
        g * level**-_any_epsilon / level,
        bounded,
        "<=",
        "the terms are at most C·g_m·L_m^(−1−ε), which decreases and has a bounded integral",
        compared(bounded, "<=", 0),
        compared(epsilon, ">", 0),
    )
    infinite = integral_test(
        g / level,
        sp.log(level),
        ">=",
        "the sum is infinite: its terms are at least a multiple of g_{m+1}, "
        "which decreases and has the unbounded integral L_{m+1}",
    )
    if finite.verdict.holds and infinite.verdict.holds:
        raise InternalFault("a Bertrand series was shown both to converge and to diverge")
    return disproof(infinite.summary, [infinite]) if infinite.verdict.holds else finite


@tool
def convergence(excess: Term) -> Evidence:
    """Decide whether the sum and the integral are finite, from any start at which L_M > 0.

    It covers every M and all exponents that begin 1, …, 1, 1 + ``excess``.
    """
    exponent = 1 + admitted(excess)
    return _decide(_Series(log_g - exponent * s + log_rest, log_g, exponent, log_rest, _any_size))


@tool
def sum_converges(exponents: Sequence[Fraction | int], start: int) -> Evidence:
    """Decide whether the series with these exponents, from t = ``start``, has a finite sum.

    >>> print(sum_converges([1, 1], start=2).verdict, sum_converges([1, 1, 1, 2], start=16).verdict)
    refuted proved
    """
    nu = [exact(exponent) for exponent in several(exponents, "the exponents")]
    if not nu or not all(x.is_Rational for x in nu) or type(start) is not int:
        raise InputError(
            "a Bertrand series needs one or more rational exponents, and an int start."
        )
    factor = exact(start)
    for m, exponent in enumerate(nu):
        sign = sign_at(factor, {})
        if sign == 0 and exponent > 0:
            vanishes = identity(factor, 0, f"L_{m} = 0 at t = {start}")
            return disproof(f"the term at t = {start} divides by L_{m} = 0", [vanishes])
        if sign != 1:
            return inconclusive(f"L_{m} is not positive at t = {start}; start later")
        factor = sp.log(factor)
    m = next((m for m, exponent in enumerate(nu) if exponent != 1), len(nu) - 1)
    logs = [s if j == m else sp.Dummy(f"log_L_{j}", real=True) for j in range(len(nu))]
    powers = [-exponent * log for exponent, log in zip(nu, logs, strict=True)]
    return _decide(
        _Series(
            log_term=sp.Add(*powers),
            log_g=-sp.Add(*logs[:m]),
            exponent=nu[m],
            log_rest=sp.Add(*powers[m + 1 :]),
            size=sp.Add(*map(abs, nu[m + 1 :])),
        )
    )
