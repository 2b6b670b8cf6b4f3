"""Hunts statements that are deduced for all data and yet fail, or have no value, on some problem.

Each statement compares a random expression with another, or with something at or next to its own
leading term. Those that follow are decided again on problems where the coefficients that can vanish
do, and where they do not, by expansions and trajectories that share nothing with the deduction.

Usage: python benchmarks/false_corollaries.py [COUNT [SEED]]. It exits 1 on a false deduction.
"""

import random
import sys
from collections import Counter
from functools import cache

from verify import Inconclusive, InputError, Problem, Verdict
from verify.claims import Case, holds
from verify.corollaries import printing
from verify.corollaries.deducing import estimated, follows
from verify.corollaries.estimate import Estimate
from verify.corollaries.facts import Facts
from verify.quantities import parse_expression, parse_statement

PROBLEMS = {
    False: [
        {"data": "1,0", "step": 1},  # ρ, b, κ and every gap are 0
        {"data": "1,0;0,1", "loss": "exp", "step": "1/2"},  # ρ is parallel to ŵ
        {"data": "1,0;2,1", "step": 1},  # κ is 0, and so is a dual
        {"data": "1,0;0,2", "step": "1/2", "init": "1,-1"},
        {"data": "1,1;1,-1;1,0", "step": "1/3"},  # dependent support vectors
    ],
    True: [
        {"data": "1,0;1,1", "step": 1},
        {"data": "1,0,0;0,2,0;1,0,1", "loss": "exp", "step": "1/10"},
        {"data": "1,0,0;1,1,0;1,1,1", "step": "1/2"},
    ],
}
"""By whether the depth is above 1."""
QUANTITIES = (
    *("loss", "norm", "residual", "direction_gap", "angle_gap", "margin_gap", "min_margin"),
    *("grad_norm", "sharpness", "w[0]", "w[1]", "margin[0]", "dual[0]", "dot(w,w_hat)"),
    *("(norm-log(t)/gamma)", "(min_margin-log(t))", "(eta*t*loss)", "length(w/log(t)-w_hat)"),
    *("sum(dual[n] for n)", "min(dual[n] for n)", "max(margin[n] for n)", "length(w-init)"),
    *("sum(margin[n]*dual[n] for n)", "length(w/norm-gamma*w_hat)", "dot(w-init,x[0])"),
)
PLAIN = ("t", "log(t)", "log(log(t))", "gamma", "eta", "N", "R", "depth", "alpha[0]", "1", "2")
SHAPES = (
    *("({}+{})", "({}-{})", "({}*{})", "({}*{})", "({}/{})", "min({},{})", "max({},{})"),
    *("log({})", "sqrt({})", "abs({})", "exp(-{})", "({})^2", "({})^3", "({})^(-1/2)", "(-{})"),
)
NEAR = ("1", "1", "1", "2", "1/2", "-1", "N", "eta", "log(log(t))", "1/log(log(t))")
FORMS = (
    *("{} = O({})", "{} = o({})", "{} = Omega({})", "{} = Theta({})", "{} ~ {}", "{} -> {}"),
    *("eventually {} <= {}", "eventually {} >= {}", "eventually {} > {}", "converges({}/({}))"),
)


@cache
def cases(deep):
    """The problems of this depth, each of which keeps its trajectory."""
    return [Case(Problem(**settings)) for settings in PROBLEMS[deep]]


def expression(generator, size):
    """A random expression with at most so many nested operations."""
    if size == 0:
        return generator.choice(QUANTITIES if generator.random() < 0.7 else PLAIN)
    parts = expression(generator, size - 1), expression(generator, generator.randrange(size))
    return generator.choice(SHAPES).format(*parts)


def statement(generator, deep):
    """A statement that is often at the edge of what follows."""
    left, right = (expression(generator, generator.randrange(k)) for k in (4, 2))
    found = estimated(parse_expression(left), Facts(deep))
    if found.size and generator.random() < 0.8:
        known = Estimate(found.terms[: generator.randint(1, 2)], None)
        typed = all(str(x) in PLAIN for _, c in known.terms for x in c.free_symbols)
        right = printing.text(known) if typed else str(found.size.monomial)
        right = f"({right})*{generator.choice(NEAR)}"
    return parse_statement(generator.choice(FORMS).format(left, right))


def hunt(count, seed):
    """Deduce so many statements. Return the tally of verdicts, and the false deductions."""
    generator, tally, false = random.Random(seed), Counter(), []
    while tally["deduced"] < count:
        deep = generator.random() < 0.4
        try:
            drawn = statement(generator, deep)
        except (Inconclusive, InputError):
            continue
        tally["drawn"] += 1
        if not follows(drawn, Facts(deep)):
            continue
        tally["deduced"] += 1
        for case in cases(deep):
            found = holds(case, drawn)
            tally[str(found.verdict)] += 1
            if found.verdict.fails or found.verdict is Verdict.INAPPLICABLE:
                false.append(f"{drawn} on {case.problem}: {found}")
    return tally, false


if __name__ == "__main__":
    given = list(map(int, sys.argv[1:]))
    tally, false = hunt(*given, *[300, 0][len(given) :])
    print(*false, dict(tally), sep="\n")
    sys.exit(bool(false))
