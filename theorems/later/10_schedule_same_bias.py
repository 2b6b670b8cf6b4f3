r"""A schedule speeds up only the first level.

With steps $\eta (t + 1)^p$ and $p > -1$, and with $\tilde w$ the offset of descent at step $1$,

$$w(t) = (1 + p) \hat w_1 \log t + \hat w_2 \log \log t + \dots + \tilde w
+ \hat w_1 \log \frac{\eta}{1 + p} + \hat w_2 \log (1 + p) + o(1)$$

on the span of the support vectors. So the direction is that of the SVM, and
$\mathcal{L} \sim (1 + p) \|\hat w\|^2 / (\eta t^{1 + p})$.

Nothing here is cited. It is derived by putting the sum of the steps in the place of $\eta t$ in the
paper's decomposition, which is formal substitution and no proof. Data with no schedule runs with
$p = -1/2$.
"""

from fractions import Fraction

from verify import Problem
from verify.claims import (
    Assumption,
    Claim,
    all_of,
    inapplicable,
    leading_term_is,
    settles,
    solves_the_recurrence,
)
from verify.numbers import ball, dot
from verify.papers.later import LATER
from verify.papers.later.limits import margins_end_at
from verify.papers.later.runs import (
    ANY_OPTIMIZER,
    SCHEDULED,
    no_weight_decay,
    on,
    under,
    unweighted,
)

safe_power = Assumption(
    "safe-power",
    "p > −1, and p ≤ 0 unless the loss is logistic: growing steps can make the exp loss blow up.",
    lambda case: (
        (p := case.problem.schedule) > -1 and (p <= 0 or case.problem.loss.name == "logistic")
    ),
)

claim = Claim(
    "schedule-same-bias",
    source="Derived here, from Appendix C of the paper",
    mark="extension",
    collection=LATER,
    uses=["iterated-log-decomposition", "residual-converges"],
    assumes=[*ANY_OPTIMIZER, safe_power, unweighted, no_weight_decay],
    examples=[
        Problem("1,0; 1,1", schedule="-1/2"),
        Problem("1,1; 1,-2; 3,1", step="1/10", schedule=1),
        Problem("1,0; 1,1; 1,-1", loss="exp", init="1,-1", schedule="-9/10"),
    ],
    search=SCHEDULED,
)


def scheduled(case):
    return under(case, "gd", schedule=case.problem.schedule or Fraction(-1, 2))


def second_level_has_speed(run, speed):
    w_hat = run.geometry.levels[1].w_hat
    along = " + ".join(f"({x})*" * (x != 1) + f"w[{j}]" for j, x in enumerate(w_hat) if x)
    return leading_term_is(run, along, (0, 0, 1), speed * dot(w_hat, w_hat))


@claim.check
@on(scheduled)
def the_first_level_has_its_speed_and_its_offset(run):
    speed, a = 1 + run.problem.schedule, run.constants.a
    ends = {n: (ball(run.problem.step / speed) / ball(a[n])).log() for n in a}
    text = "the support vectors' margins are (1 + p)·log t + log(η/((1 + p)·a_n)) + o(1)"
    return margins_end_at(run, lambda t: ball(speed) * t.log(), ends, text)


@claim.check
@on(scheduled)
def the_second_level_keeps_its_speed(run):
    if run.geometry.depth == 1:
        return inapplicable("this data has one level")
    return second_level_has_speed(run, 1)


@claim.step
@on(scheduled)
def the_path_solves_the_recurrence_and_the_iterates_settle_on_it(run):
    return all_of(solves_the_recurrence(run), settles(run))


@claim.control
def the_second_level_speeds_up_too(case):
    return second_level_has_speed(case, 1 + case.problem.schedule)


@claim.control
def an_offset_moved_by_1e_20_is_rejected(case):
    return settles(case, case.path.moved(case.geometry.levels[1].w_hat, Fraction(1, 10**20)))
