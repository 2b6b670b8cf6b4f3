r"""The predicted path is smooth.

Write $g_m = 1/(L_0 \cdots L_{m-1})$ for the derivative of $L_m$, and $h_m$ for $\tilde w_m$ plus
the terms in $\check w_{k,m}$. Then

$$\frac{d}{dt} \frac{1}{L_k \cdots L_{m-1}} = -\frac{g_{k+1} + \dots + g_m}{L_k \cdots L_{m-1}}.$$

Once $L_{M-1} \ge 1$:

- $\|h_m\| \le C_h = \|\tilde w_m\| + \sum_k \|\check w_{k,m}\|$;
- $h_1$ is constant, and $\|dh_m/dt\| \le C_h' g_m / L_{m-1}$, which is summable, with
  $C_h' = \sum_k (m - k) \|\check w_{k,m}\|$;
- $q(t+1) - q(t)$ is within $C / t^2$ of $dq/dt$, with
  $2 C = \sum_m m \|\hat w_m\| + \sum_{k < m} (m - k)(2m - k) \|\check w_{k,m}\|$.
"""

from fractions import Fraction
from itertools import combinations

from verify.claims import Claim, exactly, exponential_tail, separable
from verify.numbers import norm, total
from verify.papers.soudry2018.increments import majorants, steering, symbolic
from verify.papers.soudry2018.increments.findings import below, judge
from verify.papers.soudry2018.increments.path import path_of

claim = Claim(
    "ansatz-derivative-bounds",
    source="Appendix C.3",
    mark="re-derived",
    uses=["ansatz", "bertrand-series"],
    assumes=[separable, exponential_tail],
    examples=[
        "skew-depth-3",
        "generic",
        "depth-2",
        "mixed-depth-3",
        "depth-4",
        "depth-5",
        steering.LONG_CORRECTION,
    ],
)
claim.formal(
    "AppendixC.Statements.ansatz_derivative_bounds",
    "AppendixC.Statements.ansatz_derivative_bounds_clocks",
)

DEEPEST = 10


def is_smooth(case, share=1):
    path = path_of(case)
    lag = majorants.lag_length(path)

    def test(moment):
        clock = moment.clock
        yield below("one step", norm(moment.lag), lag.at(clock), attained=True)
        for m in range(2, path.depth + 1):
            checks = [(clock.fade(k, m), path.w_check[k, m]) for k in range(1, m)]
            h = path.w_tilde_levels[m] + path.combination(checks)
            most = norm(path.w_tilde_levels[m]) + total(norm(w) for _, w in checks)
            yield below("h_m", norm(h), most, attained=True)
            rate = majorants.correction_slope(path, m).times(share).at(clock)
            yield below("dh_m/dt", norm(moment.correction_slope(m)), rate, attained=True)

    return judge(path.moments, test, "h_m, its derivative and the step of q have their bounds")


@claim.check
def the_three_bounds_hold(case):
    return is_smooth(case)


@claim.step
def the_ring_confirms_the_derivatives_and_their_orders():
    holds = []
    for k, m in combinations(range(1, DEEPEST + 1), 2):
        fade, scale = symbolic.fade(k, m), symbolic.slope(m) * symbolic.fade(m - 1, m)
        slopes = sum(symbolic.slope(j) for j in range(k + 1, m + 1))
        holds += [
            (fade.derivative() + slopes * fade).size is None,
            fade.derivative().size <= scale.size and scale.summable(),
            (fade.difference() - fade.derivative()).size <= (symbolic.slope(1) ** 2).size,
        ]
    return exactly(all(holds), f"the derivative and both orders are right up to depth {DEEPEST}")


@claim.control(on="skew-depth-2")
def a_slightly_smaller_constant_is_rejected(case):
    return is_smooth(case, share=Fraction(999, 1000))
