"""Hunts false verdicts with statements whose truth is known by construction.

Each starts from an expression that is positive for large t. One side is that expression written
another way. The other is the expression times a factor whose limit is known, and that factor alone
fixes the truth. Some statements are given a part that has no value, and must get no verdict.
A few are about every t: inequalities that hold for any w, and violations planted at a chosen t.

Usage: python benchmarks/false_verdicts.py [COUNT [SEED [rules]]]. With `rules`, the problems have
schedules, weights and other update rules. It exits 1 on a false verdict or a fault.
"""

import random
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verify import Dataset, InputError, Optimizer, Problem, load_rule
from verify.claims import Case, holds
from verify.quantities import parse_statement

L1, L2, L3 = "log(t)", "log(log(t))", "log(log(log(t)))"
EVERYWHERE = ("t", L1, L2, "loss", "norm", "grad_norm", "gamma", "eta", "2", "(t+1)")
ALWAYS_POSITIVE = [
    ("loss", "loss"),
    ("norm", "length(w)"),
    ("norm", "sqrt(dot(w,w))"),
    ("(eta*t*grad_norm)", "length(sum(dual[n]*x[n] for n))"),
    ("dual[0]", "dual[0]"),
    ("max(dual[n] for n)", "(-min(-dual[n] for n))"),
    ("sharpness", "sharpness"),
]
"""At every t, each written twice."""
VOCABULARY = [
    *ALWAYS_POSITIVE[1:],
    ("min_margin", "min(dot(x[n],w) for n)"),
    ("min_margin", "((gamma-margin_gap)*norm)"),
    ("margin[0]", "(dot(w-init,x[0])+dot(x[0],init))"),
    ("sum(margin[n] for n)", "dot(sum(x[n] for n),w)"),
    ("gamma", "(1/length(w_hat))"),
    ("sum(alpha[n] for n)", "dot(sum(alpha[n]*x[n] for n),w_hat)"),
    ("sum(alpha[n] for n)", "(1/gamma^2)"),
    ("R", "max(length(x[n]) for n)"),
    ("R", "sqrt(max(max(dot(x[n],x[m]) for m) for n))"),
    ("N", "sum(1 for n)"),
    ("(sigma_max*depth/d)", "(depth/d*sigma_max)"),
    ("change(log(t))", "log(1+1/t)"),
]
"""Positive for large t, each written twice."""
FOR_ANY_W = [
    ("min_margin", "gamma*norm"),
    ("margin[0]", "R*norm"),
    ("gamma*dot(w,w_hat)", "norm"),
    ("sum(margin[n]^2 for n)", "(sigma_max*norm)^2"),
    ("eta*t*grad_norm", "R*sum(dual[n] for n)"),
    ("gamma*sum(dual[n] for n)", "eta*t*grad_norm"),
    ("sum(dual[n] for n)", "eta*t*loss"),
    ("sharpness", "R^2*loss"),
]
"""The first is at most the second, by Cauchy–Schwarz and by ℓ″ ≤ |ℓ′| ≤ ℓ."""
EVERY_T_SHARE = 0.01
"""Such a statement costs as much as twenty others."""


class Setting(NamedTuple):
    """A problem, with what is known of it on paper."""

    problem: dict[str, object]
    positive: tuple[str, ...]
    """For large t."""
    zero: tuple[str, ...] = ()
    """At every t, by a closed form that the workbench does not know."""


FLOW = {"loss": "exp", "optimizer": "flow", "step": 1}
GAPS = ("residual", "direction_gap", "angle_gap")
SETTINGS = [
    Setting({"data": "1", "step": 1}, ("w[0]", "exp(norm)", "log(1/loss)")),
    Setting({"data": "1,1", "step": "1/2"}, ("w[1]", "exp(norm)"), ("w[0]-w[1]",)),
    Setting({"data": "1,0;0,2"}, ("w[0]", "w[1]", "margin_gap", *GAPS)),
    Setting({"data": "1,1;1,-2;3,1", "loss": "exp"}, ("w[0]", "(-w[1])", "margin_gap", *GAPS)),
    Setting({"data": "1,0;1,1", "step": 1}, ("w[0]", "w[1]", "exp(w[1])", *GAPS)),
    Setting({"data": "1,0,0;1,1,0;1,1,1"}, ("w[0]", "w[1]", "w[2]", *GAPS)),
    # Only the second row moves w[1], and always upwards: its limit is a constant of the path.
    Setting({"data": "1,0;2,1"}, ("w[0]", "w[1]", "exp(w[1])", "margin_gap", *GAPS)),
    Setting({"data": "1,0;3/2,-1", "optimizer": "heavy-ball"}, ("w[0]", "(-w[1])", *GAPS)),
    # By symmetry the limit of w[1] is 0, and it decays from above with an amplitude of its own.
    Setting({"data": "1,1/2;1,-1/2", "init": "0,1"}, ("w[0]", "w[1]", "direction_gap")),
    Setting({"data": "1", **FLOW}, ("w[0]", "exp(w[0])"), ("exp(w[0])-t-1", "loss-1/(t+1)")),
    Setting(
        {"data": "1,0;0,2", **FLOW},
        ("w[0]", "w[1]", "margin_gap", *GAPS),
        ("exp(2*w[1])-4*t-1", "w[0]-log(1+t)"),
    ),
    # With W the Lambert function of t, w[1] = log(1 + W) and w[0] = W + w[1].
    Setting({"data": "1,0;1,1", **FLOW}, ("w[0]", "w[1]", *GAPS), ("exp(w[1])-1+w[1]-w[0]",)),
]
PLAIN = range(len(SETTINGS))
NGD = {"loss": "exp", "optimizer": "ngd", "step": "1/2"}
DECLARED = load_rule(f"{Path(__file__).parents[1]}/examples/declared_rule.py:DecayingMomentum")
# w[0] is the first class's weight on the first feature, which every row that has it raises.
SOFTMAX = Dataset.multiclass([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], "abc")
SETTINGS += [
    Setting({"data": "1,1;1,-2;3,1", "optimizer": DECLARED}, ("w[0]", "(-w[1])", *GAPS)),
    Setting({"data": SOFTMAX, "schedule": "1/2", "mean": True}, ("w[0]", "margin_gap", *GAPS)),
    Setting({"data": SOFTMAX, "optimizer": "ngd"}, ("w[0]", "margin_gap", *GAPS)),
    Setting({"data": "1,1;1,-2;3,1", "schedule": "-1/2"}, ("w[0]", "(-w[1])", "margin_gap", *GAPS)),
    Setting({"data": "1,0;1,1", "schedule": "1/2"}, ("w[0]", "w[1]", "exp(w[1])", *GAPS)),
    Setting({"data": "1,0;2,1", "schedule": -1}, ("w[0]", "w[1]", "margin_gap", *GAPS)),
    Setting({"data": "1,0;3/2,-1", "optimizer": "nesterov"}, ("w[0]", "(-w[1])", *GAPS)),
    # The weights break the symmetry of the rows, in favour of the first.
    Setting({"data": "1,1;1,-1", "weights": "2,1", "shifts": "0,1"}, ("w[0]", "w[1]", *GAPS)),
    Setting({"data": "1", **FLOW, "schedule": 1}, ("w[0]",), ("exp(w[0])-t^2/2-t-1",)),
    # Both rows have a first coordinate of 1, so each step adds the same to w[0].
    Setting({"data": "1,1;1,-2", **NGD}, ("w[0]", "(-w[1])", "margin_gap", *GAPS), ("2*w[0]-t",)),
    Setting({"data": "1,0;1,1", **NGD}, ("w[1]", "exp(w[1])", "exp(w[0])", "margin_gap", *GAPS)),
    Setting({"data": "1,0;1,1", "optimizer": "normalized"}, ("w[0]", "w[1]", *GAPS)),
    Setting({"data": "1,0;0,2", "optimizer": "unit-gradient"}, ("w[1]", "margin_gap", *GAPS)),
    Setting({"data": "1,0;2,1", **NGD, "schedule": -1}, ("w[0]", "w[1]", "margin_gap", *GAPS)),
    # With no ε, the one row moves both coordinates alike.
    Setting(
        {"data": "1,2", "optimizer": Optimizer("adagrad", epsilon=0), "step": "1/2"},
        ("w[0]", "w[1]", "margin_gap", *GAPS),
        ("w[0]-w[1]",),
    ),
    Setting({"data": "1,0;1,1", "optimizer": "adagrad", "step": 1}, ("w[0]", "w[1]", *GAPS)),
]
RULES = range(len(PLAIN), len(SETTINGS))

EQUAL_POWERS = [
    ("log(4)", "2*log(2)"),
    ("sqrt(8)", "2*sqrt(2)"),
    ("sqrt(2)*sqrt(3)", "sqrt(6)"),
    ("1+sqrt(2)", "1/(sqrt(2)-1)"),
    ("gamma", "gamma^2/gamma"),
    ("1+gamma", "(gamma+gamma^2)/gamma"),
    ("log(6)", "log(2)+log(3)"),
    ("3/2", "sqrt(9/4)"),
    ("exp(1/2)^2", "exp(1/3)*exp(2/3)"),
    # The ring cannot prove this one, so it must hold the two orders in doubt.
    ("1+sqrt(2)", "sqrt(3+2*sqrt(2))"),
]
POWERS = ("1", "1", "2", "1/2", "1/100", "sqrt(2)", "gamma", "log(3)")
EPSILONS = ("1/2", "1/10", "1e-3", "1e-9", "1e-20", "sqrt(2)/1000")


class Factor(NamedTuple):
    """A positive function of t."""

    text: str
    growth: int
    """1 if it tends to infinity, −1 if to 0, and else 0."""
    side: int
    """The sign of factor − 1 for large t."""
    to_one: bool = False
    trend: int = 0
    """The sign of its change for large t."""


class Generated(NamedTuple):
    setting: int
    statement: str
    truth: bool | None
    """None if it has no value."""
    rigorous: bool


def positive(draw: random.Random, setting: Setting, depth: int) -> tuple[str, str]:
    """One positive expression, written twice."""
    if depth == 0 and draw.random() < 0.3:
        x, y = draw.sample(draw.choice(VOCABULARY), 2)
        return x, y
    if depth == 0:
        x = draw.choice(draw.choice((EVERYWHERE, setting.positive)))
        return x, x
    (a, b), (x, y) = (positive(draw, setting, draw.randrange(depth)) for _ in range(2))
    p, q = draw.sample(draw.choice(EQUAL_POWERS), 2)
    pairs = [
        (f"({a}*{x})", f"({y}*{b})"),
        (f"({a}/{x})", f"({b}*{y}^(-1))"),
        (f"({a}+{x})", f"({y}+{b})"),
        (f"({a}^({p}))", f"({b}^({q}))"),
        (f"({a}^({p}+1))", f"({b}*{b}^({q}))"),
        (f"({a}^({p})+{x})", f"({y}+exp(({q})*log({b})))"),
        (f"{draw.choice(('min', 'max'))}({a},{x})",) * 2,
        (f"max({a},{x})", f"({b}+{y}-min({y},{b}))"),
        (f"sqrt({a})", f"({b}^(1/2))"),
        (f"log(1+{a})", f"(log(2+2*{b})-log(2))"),
    ]
    return draw.choice(pairs)


def rewritten(draw: random.Random, setting: Setting, x: str) -> str:
    """An expression that equals the positive x."""
    (y, z), (p, q) = positive(draw, setting, draw.randrange(2)), draw.choice(EQUAL_POWERS)
    forms = [
        x,
        x,
        f"exp(log({x}))",
        f"sqrt({x}^2)",
        f"abs(-{x})",
        f"min({x},{x}+{y})",
        f"(sum({x} for k)/N)",
        f"(length({x}*w_hat)*gamma)",
        f"(1/(1/{x}))",
        f"({x}*{y}/{z})",
        f"({x}+{y}-{z})",
        f"((({x}+{y})^2-{x}^2-{y}^2)/(2*{y}))",
        f"(({x}^({p}))^(1/({q})))",
        f"({x}*{y}^({p})*{y}^(-({q})))",
    ]
    for zero in draw.sample(setting.zero, 1) if setting.zero else ():
        forms += [f"({x}+({zero}))", f"({x}*(1/(({zero})+1/{y}))/{y})", f"({x}*(1+abs({zero})))"]
    return draw.choice(forms)


def factor(draw: random.Random) -> Factor:
    sign = draw.choice((1, -1))
    plus = "+" if sign > 0 else "-"
    clock = f"{draw.choice(('t', L1, L1, L2, L2, L3))}^({draw.choice(POWERS)})"
    return draw.choice(
        [
            Factor("1", 0, 0, to_one=True),
            Factor(f"(1{plus}{draw.choice(EPSILONS)})", 0, sign),
            Factor(f"(1{plus}{draw.choice(EPSILONS)})", 0, sign),
            Factor(clock if sign > 0 else f"(1/{clock})", sign, sign, trend=sign),
            Factor(clock if sign > 0 else f"(1/{clock})", sign, sign, trend=sign),
            Factor(f"(1{plus}1/{clock})", 0, sign, to_one=True, trend=-sign),
        ]
    )


def without_value(draw: random.Random, setting: Setting, x: str) -> str:
    """x with a part that has no value for large t."""
    y, z = positive(draw, setting, draw.randrange(2))
    parts = [f"log(-{y})", f"sqrt(-{y})", f"(-{y})^(1/3)", f"(-{y})^gamma/log({y}-{z})"]
    parts += [f"1/({y}-{z})", f"sqrt({y}-2*{z})", f"log({y}/{z}-1)"]
    parts += [form.format(zero) for zero in setting.zero for form in ("1/({})", "log({})")]
    bad = draw.choice(parts)
    forms = [f"({x}+0*({bad}))", f"({x}+{bad}-{bad})", f"({x}*({bad})^0)", f"({x}+({bad})/t)"]
    return draw.choice(forms)


def about_every_t(draw: random.Random, far: bool) -> tuple[str, bool]:
    """A statement and its truth. Unless ``far``, nothing is planted beyond t = 1e100."""
    places = [("t", draw.randint(2, 150)), (L1, draw.randint(6, 25))]
    clock, place = draw.choice([*places, (f"log(1+{L1})", draw.randint(4, 100 if far else 5))])
    x, y = draw.sample(draw.choice(ALWAYS_POSITIVE), 2)
    true, away = draw.random() < 0.5, f"({clock}-{place})"
    # Unless it is to be true, this exceeds 1 where the clock is within 1/2 or 1/10 of the place.
    height = f"{'-' * true}{draw.choice(('1/4', '1/100'))}"
    bump = f"(1+{draw.choice(EPSILONS[:4])}*({height}-{away}^2)/(1+{away}^2))"
    small, large = draw.choice(FOR_ANY_W)
    turn = f"{x}/{y}*{away}^{3 if true else 2}"
    return draw.choice(
        [
            (f"always {x}*{bump} {draw.choice(('<', '<='))} {y}", true),
            (f"always {y}/{bump} >= {x}", true),
            (f"always {x}*{bump} <= {y} from {place + 1}", true or clock == "t"),
            (draw.choice((f"always increasing({turn})", f"always decreasing(-{turn})")), true),
            (f"always {small} <= {large}", True),
            (f"always {small} > {large}", False),
        ]
    )


def generate(draw: random.Random, among: range = PLAIN) -> Generated:
    index = among[draw.randrange(len(among))]
    if draw.random() < EVERY_T_SHARE:
        return Generated(index, *about_every_t(draw, among == PLAIN), draw.random() < 0.5)
    setting, by = SETTINGS[index], factor(draw)
    one, other = positive(draw, setting, draw.randrange(3))
    plain, scaled = rewritten(draw, setting, one), f"{other}*{by.text}"
    has_value = draw.random() > 0.1
    if not has_value:
        plain = without_value(draw, setting, plain)
    swapped = draw.random() < 0.5
    # In the end a/b is the factor, or its reciprocal if the sides are swapped.
    a, b = (plain, scaled) if swapped else (scaled, plain)
    growth, side, trend = (-x if swapped else x for x in (by.growth, by.side, by.trend))
    statement, truth = draw.choice(
        [
            (f"{a} = O({b})", growth <= 0),
            (f"{a} = o({b})", growth < 0),
            (f"{a} = Omega({b})", growth >= 0),
            (f"{a} = Theta({b})", growth == 0),
            (f"{a} ~ {b}", by.to_one),
            (f"({a})/({b}) -> 1", by.to_one),
            (f"({a})/({b}) -> 0", growth < 0),
            (f"eventually {a} <= {b}", side <= 0),
            (f"eventually {a} >= {b}", side >= 0),
            (f"eventually {a} < {b}", side < 0),
            (f"eventually {a} > {b}", side > 0),
            (f"converges(({a})/({b}))", growth <= 0),
            (f"eventually increasing(({a})/({b}))", trend >= 0),
            (f"eventually decreasing(({a})/({b}))", trend <= 0),
        ]
    )
    try:
        parse_statement(statement)
    except InputError:  # It is past the limits on length.
        return generate(draw, among)
    return Generated(index, statement, truth if has_value else None, draw.random() < 0.5)


@cache
def case_of(setting: int) -> Case:
    return Case(Problem(**SETTINGS[setting].problem))


def outcome(found: Generated) -> tuple[str, str]:
    """One of right, undecided, refused (it has no value, and got no verdict), FALSE and FAULT."""
    try:
        evidence = holds(case_of(found.setting), found.statement, found.rigorous)
    except Exception as error:
        return "FAULT", repr(error)
    verdict = evidence.verdict
    if not (verdict.holds or verdict.fails):
        return "refused" if found.truth is None else "undecided", str(evidence)
    return "right" if verdict.holds is found.truth else "FALSE", str(evidence)


def hunt(
    count: int, seed: int = 0, show: tuple[str, ...] = ("FALSE", "FAULT"), among: range = PLAIN
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for number in range(count):
        if number % 2500 == 2499:
            case_of.cache_clear()  # A case keeps every series that it has worked out.
        found = generate(random.Random(f"{seed}:{number}"), among)
        name, why = outcome(found)
        counts[name] += 1
        if name in show:
            print(
                name, SETTINGS[found.setting].problem, found.statement, why, sep="\n  ", flush=True
            )
    return counts


def decided_share(counts: Counter[str]) -> float:
    """Of the statements that have a value."""
    return counts["right"] / (counts["right"] + counts["undecided"])


if __name__ == "__main__":
    started = time.process_time()
    kinds = RULES if sys.argv[3:] == ["rules"] else PLAIN
    totals = hunt(*map(int, sys.argv[1:3]), among=kinds) if sys.argv[1:] else hunt(20_000)
    print(dict(totals), f"{decided_share(totals):.1%} of those with a value were decided")
    print(f"{time.process_time() - started:.0f} s of CPU time")
    sys.exit(1 if totals["FALSE"] or totals["FAULT"] else 0)
