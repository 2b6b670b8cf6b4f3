r"""The regularisation path ends at the maximum margin.

Let $w_\lambda$ minimise $\mathcal{L}(w) + \lambda \|w\|_p^p$. As $\lambda \to 0$, its margin per
unit of $\|w\|_p$ tends to the maximum $\gamma_p$. For a fixed $\lambda$ it generally falls short.

The paper cites this. The explicit form is our extension: with the exponential loss and $N$ rows,
$\min_n x_n \cdot w_\lambda \ge \gamma_p \|w_\lambda\|_p - \log N$, since no vector of that norm has
a smaller loss. It is checked for $p = 1$ and $2$ on a float solver's minimisers, whose loss is
allowed to be twice the least.
"""

from fractions import Fraction

from verify import Dataset
from verify.claims import (
    Claim,
    Curve,
    Plot,
    all_of,
    at_most,
    inconclusive,
    separable,
    supported,
    two_classes,
)
from verify.extensions.regularisation import regularised
from verify.geometry import least_margin, target
from verify.numbers import ball, norm, significant

DECADES = (1, 2, 4, 8, 16, 32, 64, 128)
REACH = {"span": "λ = 1e-1 to 1e-128", "digits": 4, "dynamics": "a finite run of a float solver"}

claim = Claim(
    "regularisation-path",
    source="Section 2",
    mark="cited",
    uses=["max-margin"],
    assumes=[separable, two_classes],
    examples=["two-scales", "3,1,0; 0,2,3; 1,-1,2", "1,0; 1,0; 1,0; 1,0; 0,1", "iris"],
    search=False,
    on_request=True,
)


def paths(case):
    strengths = [Fraction(1, 10**k) for k in DECADES]
    return {p: [regularised(case.data, lam, p).tolist() for lam in strengths] for p in (1, 2)}


def ends_at(case, p, name):
    best, path = target(case.data, name), case.shared(paths)[p]
    gaps = (best.margin() * best.length(w) - least_margin(case.data, w) for w in path)
    text = f"with p = {p}, the margin keeps within log 2N of the best for its norm"
    bound = at_most(max(gaps, key=float), ball(2 * case.data.size).log(), text, **REACH)
    share = best.share(path[-1])
    figure = f"the path ends with {significant(share, 3)} of the maximum margin"
    return all_of(bound, (supported if 10 * share > 9 else inconclusive)(figure, **REACH))


@claim.check
def the_l2_path_ends_at_the_l2_margin(case):
    return ends_at(case, 2, "l2")


@claim.check
def the_l1_path_ends_at_the_l1_margin(case):
    return ends_at(case, 1, "l1")


@claim.step
def the_solver_matches_a_closed_form():
    lam = Fraction(1, 1000)
    exact = ball(1 / (2 * lam)).lambertw(), ball(2 / lam).lambertw() / 2
    found = regularised(Dataset.from_rows("1,0;0,2"), lam).tolist()
    miss = norm(a - b for a, b in zip(exact, found, strict=True)) / norm(exact)
    text = "on (1, 0), (0, 2) with λ = 1/1000, it is (W(1/2λ), W(2/λ)/2) to four digits"
    return at_most(miss, ball(10) ** -4, text, **REACH | {"span": "λ = 1e-3"})


@claim.control(on="iris")
def the_l1_path_ends_at_the_l2_margin(case):
    return ends_at(case, 1, "l2")


@claim.plot(on="iris")
def the_share_of_each_margin(case):
    curves = []
    for p, path in case.shared(paths).items():
        for name, style in (("l1", "dashed"), ("l2", "line")):
            shares = [max(0.0, float(s)) for s in map(target(case.data, name).share, path)]
            curves.append(Curve(f"p = {p}, {name.upper()} margin", DECADES, shares, style))
    caption = "Each path ends at the maximum of its own margin, and short of the other."
    plot = Plot("Two paths", "log₁₀(1/λ)", "share of the maximum margin", curves, caption, "log")
    return plot.on(f"{case.data}, exp loss")
