r"""Polynomial tails change the limit direction.

The paper only asks whether other tails lead to the same direction. This answer is our extension,
and agrees with later work by Nacson and others.

If $-\ell'(u)$ falls like $u^{-p-1}$, the direction tends to the $w$ that is parallel to
$\sum_n (x_n \cdot w)^{-p-1} x_n$, in which every row has a say. On the rows $(1, 0)$ and $(0, 2)$,
the ratio of the two margins tends to $4^{1/(p+2)}$, where $\hat w$ gives $1$. A tail
$\exp(-u^\nu)$ keeps the direction of $\hat w$; this is checked for $\nu = 1/2$ and $2$.
"""

from fractions import Fraction

from verify import Horizon, Problem
from verify.claims import Case, Claim, agree, all_of, separable, two_classes
from verify.geometry import direction_gap
from verify.numbers import ball, balls, dot
from verify.papers.soudry2018.other_rules import dies_out, plot_angles

POWERS = Horizon.parse("1e100"), Horizon.parse("1e200")
STRETCHES = Horizon.parse("10^10^6"), Horizon.parse("10^10^8")
FLOW = {"dynamics": "gradient flow", "digits": 12}

claim = Claim(
    "other-loss-tails",
    source="Section 4.4",
    mark="extension",
    uses=["max-margin"],
    assumes=[separable, two_classes],
    examples=["two-scales", "generic"],
    search=False,
    on_request=True,
)


def flow(case, loss):
    return case.variant(loss=loss, step=1, optimizer="flow", digits=12).w


def balances(case, p, power):
    def gap(t):
        w, rows = flow(case, f"poly-{p}")(t), list(map(balls, case.data.rows))
        pulls = [dot(x, w) ** ball(-power - 1) for x in rows]
        return direction_gap(w, [dot(column, pulls) for column in zip(*rows, strict=True)])

    return dies_out(gap, POWERS, f"with p = {p}, the distance from that direction", **FLOW)


def keeps_the_svm(case, loss, times):
    def gap(t):
        return direction_gap(flow(case, loss)(t), case.geometry.w_hat)

    return dies_out(gap, times, f"with {loss}, the distance from ŵ's direction", **FLOW)


@claim.check
def a_polynomial_tail_balances_every_row(case):
    return all_of(*(balances(case, p, p) for p in (1, 3)))


@claim.check
def a_stretched_tail_keeps_the_svm(case):
    return all_of(*(keeps_the_svm(case, f"stretched-{nu}", STRETCHES) for nu in ("1/2", 2)))


@claim.step
def the_margins_have_their_ratio():
    findings = []
    for p in (1, 3):
        early, late = (flow(Case(Problem("1,0;0,2")), f"poly-{p}")(t) for t in POWERS)
        ratio = (2 * early[1] / early[0]).union(2 * late[1] / late[0])
        text = f"the ratio of the margins is 4^(1/{p + 2})"
        span = f"t = {POWERS[0]} to {POWERS[1]}"
        findings.append(agree(ratio, ball(4).root(p + 2), text, span=span, **FLOW))
    return all_of(*findings)


@claim.control
def a_polynomial_tail_keeps_the_svm(case):
    return keeps_the_svm(case, "poly-3", POWERS)


@claim.control
def a_power_larger_by_a_hundredth_is_rejected(case):
    return balances(case, 1, 1 + Fraction(1, 100))


@claim.plot()
def the_angle_under_each_tail(case):
    losses = ("poly-1", "poly-3", "stretched-1/2", "stretched-2")
    caption = r"The angle to $\hat w$ under gradient flow. It levels off for the polynomial tails."
    paths = {loss: flow(case, loss) for loss in losses}
    plot = plot_angles("Other tails", case.geometry.w_hat, paths, caption)
    return plot.on(f"{case.data}, step 1, from {case.problem.start_text}")
