r"""Weight decay ends at a point with an iterated Lambert expansion.

Take weight decay $\lambda$ and a step with $\eta (\lambda + L) < 2$, where $L$ bounds the loss's
curvature along the run. Then descent converges to the minimiser $w_\lambda$ of
$\mathcal{L}(w) + \lambda \|w\|^2 / 2$. Let $W$ be Lambert's function,
$\sigma_1 = W(1 / \lambda)$ and $\sigma_{m + 1} = W(\sigma_m)$. As $\lambda \to 0$,

$$w_\lambda = \hat w_1 \sigma_1 + \hat w_2 \sigma_2 + \dots + \tilde w + o(1),$$

where $\tilde w$ is the offset of descent at step $1$, and is $0$ off the span of the support
vectors. Since $\sigma_1 = \log (1 / \lambda) - \log \log (1 / \lambda) + o(1)$, even generic data
has a double logarithm.

The paper cites the limit direction; see `regularisation-path`. The expansion is derived here, by
formal substitution. Only its first two levels can be tested. Data with no weight decay runs with
$\lambda$ = 1e-6 over the step, at half that step.
"""

from verify import Horizon, Problem
from verify.claims import Claim, agree, separable
from verify.datasets.strategies import problems
from verify.numbers import ball
from verify.papers.later import LATER
from verify.papers.later.decay import expands, from_the_minimiser, lambert, stable_with_decay
from verify.papers.later.runs import WELL_SPACED, no_schedule, on, standard_loss, under, unweighted


def decayed(case):
    if case.problem.weight_decay:
        return under(case, "gd")
    step = case.problem.step
    return under(case, "gd", weight_decay=1 / (10**6 * step), step=step / 2)


claim = Claim(
    "weight-decay-path",
    source="Derived here, from Appendix C of the paper",
    mark="extension",
    collection=LATER,
    uses=["regularisation-path", "w-tilde-exists-unique"],
    assumes=[separable, standard_loss, unweighted, no_schedule, stable_with_decay(decayed)],
    examples=[
        Problem("1,1; 1,-2; 3,1", step="1/10", weight_decay="1/1000"),
        Problem("1,0; 1,2", loss="exp", init="1,-1", weight_decay="1e-20"),
        "off-span",
        "skew-depth-3",
    ],
    search=problems(data=WELL_SPACED, weight_decay="1/1000"),
)


@claim.check
def the_minimiser_has_its_expansion(case):
    return expands(case)


@claim.check
@on(decayed)
def the_iterates_end_at_the_minimiser(run):
    t, decay = Horizon(1, 10**100), ball(run.problem.weight_decay)
    # The gradient is divided by λ, and so is the error of the iterate.
    run = run.variant(digits=run.digits + len(str(int(1 / run.problem.weight_decay))))
    away = from_the_minimiser(run.problem, run.w(t), decay)
    return agree(away, 0, "w(t) is the minimiser", span=f"t = {t}")


@claim.control
def a_logarithm_in_the_place_of_lambert_is_rejected(case):
    return expands(case, lambda log_inverse, _: [log_inverse])


@claim.control(on="1,0; 1,2")
def so_is_one_on_the_second_level(case):
    return expands(case, lambda x, _: [sigma := lambert(x, 1)[0], sigma.log()])
