r"""Nesterov's momentum has the expansion of descent at a longer step.

Take $y = w(t) + \beta (w(t) - w(t - 1))$ and $w(t + 1) = y - \eta \nabla \mathcal{L}(y)$. If the
loss tends to $0$, then on the span of the support vectors $w(t)$ has the decomposition of descent
with the step $\eta' = \eta / (1 - \beta)$, at every level.

The two part at order $\log t / t$. On the one row $(1)$ with the exponential loss,
$w(t) = \log \eta' t + k \log t / t + O(1 / t)$, where $k = 1/2$ for descent and
$k = 1/2 + \beta^2 / (1 - \beta)$ here. Heavy ball has $\beta$ in the place of $\beta^2$.

The abstract of Wang et al. says that momentum keeps the max-margin direction. Only that was read.
The offset and $k$ are derived here, by formal substitution.
"""

from fractions import Fraction

from verify import Horizon, Optimizer, Problem
from verify.claims import Case, Claim, agree, all_of, settles, solves_the_recurrence
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.runs import ANY_OPTIMIZER, PLAIN, WELL_SPACED, on, under

HALF = Optimizer("nesterov", momentum="1/2")

claim = Claim(
    "nesterov-same-bias",
    source="Derived here, after Wang et al., arXiv 2110.03891 (abstract)",
    mark="extension",
    collection=LATER,
    uses=["iterated-log-decomposition", "residual-converges"],
    assumes=[*ANY_OPTIMIZER, *PLAIN],
    examples=[
        Problem("1,0; 1,1", optimizer=HALF),
        Problem("1,1; 1,-2; 3,1", step="1/10", optimizer="nesterov"),
    ],
    search=problems(data=WELL_SPACED, optimizer=HALF),
)


def nesterov(case):
    """Each digit costs real steps while the momentum rings, and twelve are enough here."""
    return under(case, "nesterov").variant(digits=12)


def descents_path(run, factor=1):
    step = factor * run.problem.step / (1 - run.problem.optimizer.momentum)
    return run.variant(optimizer="gd", step=step).path


def has_second_term(name, beta, k):
    """t·(w − log η′t) is k·log t + c + O(log²t/t), so its slope in log t is k to 15 digits."""
    run = Case(Problem("1", "exp", "1/4", optimizer=Optimizer(name, momentum=beta)), 45)
    times = [Horizon(1, 20), Horizon(1, 25), Horizon(1, 30)]
    rest = [(run.w(t)[0] - t.log() + ball(4 * (1 - beta)).log()) * t.log(0) for t in times]
    early, late = ((rest[i + 1] - rest[i]) / (5 * ball(10).log()) for i in (0, 1))
    text = f"under {run.problem.rule}, the coefficient of log t/t is {k}"
    return agree(late.union(2 * late - early).union(early), k, text, span="t = 1e20 to 1e30")


@claim.check
@on(nesterov)
def the_iterates_settle_on_the_path_of_descent(run):
    return settles(run, descents_path(run))


@claim.step
@on(nesterov)
def that_path_solves_its_recurrence(run):
    return solves_the_recurrence(run, descents_path(run))


@claim.step
def they_part_at_order_log_t_over_t():
    half, betas = Fraction(1, 2), (Fraction(1, 2), Fraction(3, 4))
    return all_of(
        has_second_term("gd", 0, half),
        *(has_second_term("nesterov", b, half + b**2 / (1 - b)) for b in betas),
        has_second_term("heavy-ball", half, half + half / (1 - half)),
    )


@claim.control
@on(nesterov)
def a_step_longer_by_one_part_in_a_million_is_rejected(run):
    return settles(run, descents_path(run, 1 + Fraction(1, 10**6)))


@claim.control
def the_second_term_of_heavy_ball_is_rejected():
    return has_second_term("nesterov", Fraction(1, 2), Fraction(3, 2))
