r"""The residual converges, on every dataset.

$w(t) - \sum_m \hat w_m L_m$ has a limit. On the span of the supports it is $\tilde w$, and off that
span it depends on $w(0)$.

What follows is a sketch of the reason, and no part of the statement. Only slack rows move $r$ off
the span, and since $r$ is bounded their pull is summable. On the span, the support vectors add at
most $-c g_M \|P_M r\|^2$ to $\Delta r \cdot r$, apart from summable terms. So $\|r\|^2$ converges
and $\sum_t g_M \|P_M r\|^2$ is finite. But $\sum_t g_M$ is not, and so $P_M r \to 0$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import Case, Claim, all_of, at_most, exactly, settles
from verify.numbers import ball, norm, total
from verify.papers.soudry2018.increments import majorants, symbolic
from verify.papers.soudry2018.increments.findings import below, judge, same
from verify.papers.soudry2018.increments.path import LAST, path_of
from verify.papers.soudry2018.increments.states import constructed, iterates
from verify.papers.soudry2018.increments.symbolic import summable

claim = Claim(
    "residual-converges",
    source="Appendix C",
    mark="extension",
    uses=["general-increment-lemma", "iterated-log-decomposition"],
    examples=["skew-depth-2", "off-span", "non-unique", "psi", "mixed-depth-3", "iris", "1/2"],
)
claim.formal(
    "Statements.residual_converges",
    "Statements.residual_converges_start",
    "Statements.tail_normalisation",
)
claim.formal_control(
    "Controls.control_residual_converges", "The limit is w̃ off the span of the supports too."
)


@claim.check
def the_iterates_settle_on_the_offset_and_stop_moving_off_the_span(case):
    return settles(case)


@claim.step
def only_slack_rows_move_the_residual_off_the_span(case):
    path = path_of(case)

    def test(state):
        rest = state.descent - path.pull({term.row.index: term.force for term in state.slack})
        yield same("one step", path.projector * rest, rest, norm(state.descent))

    return judge(iterates(case), test, "off the span, Δw is the pull of the slack rows")


@claim.step
def the_supports_pull_the_residual_back(case):
    r"""With $Z = \max |z_n|$, $(e^{-z} - 1) z \le -z^2 / (1 + Z)$. The rest has a factor γ − 1."""
    path = path_of(case)
    least = min((path.a[row.index] ** 2 / row.ceiling).lower() for row in path.supports)

    def test(state):
        reach = max(term.z.abs_upper() for term in state.supports)
        seen = state.on_supports / path.spread
        pull = least * state.clock.slopes[-1] * seen * seen / (1 + reach)
        rest = total(
            abs(term.weight * term.log_factor.expm1() * (-term.z).exp() * term.z)
            for term in state.supports
        )
        yield below("the supports", state.support_term, rest - pull, attained=True)

    statement = "the supports add at most −c·g_M·‖P_M r‖², apart from terms in γ − 1"
    return all_of(*(judge(states(case), test, statement) for states in (iterates, constructed)))


@claim.step
def the_slack_pull_is_summable_and_the_last_clock_is_not(case):
    diverges = not symbolic.slope(case.geometry.depth).summable()
    slack = summable(majorants.slack_weights(path_of(case)), "the slack rows' weight")
    return all_of(slack, exactly(diverges, "Σ g_M diverges"))


@claim.step
def the_limit_off_the_span_depends_on_the_start():
    first, second = (Case(Problem("1,0; 2,1", init=start)).w(LAST)[1] for start in ("0,0", "1,0"))
    statement = "on off-span, the starts (0, 0) and (1, 0) leave w₂ at least 0.01 apart"
    return at_most(ball(Fraction(1, 100)), abs(first - second), statement, span=f"t = {LAST}")


@claim.control
def a_slightly_shifted_limit_is_rejected(case):
    last = case.geometry.levels[-1].w_hat
    moved = case.path.moved(last, Fraction(1, 1000))
    return settles(case, moved)
