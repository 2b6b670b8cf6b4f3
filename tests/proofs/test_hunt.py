"""Generated statements whose truth is known, by construction or from mpmath at one point.

No tool may prove a false one or refute a true one. For a longer hunt, run this file with the first
seed and the number of seeds.
"""

import random
import sys
import time
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
import sympy as sp

from verify.errors import Inconclusive, InputError
from verify.proofs.bertrand import sum_converges
from verify.proofs.equalities import identity
from verify.proofs.limits import exact_limit, vanishes_to_order
from verify.proofs.signs import nonnegative, positive
from verify.proofs.smt import follows
from verify.proofs.terms import compared

x, y = sp.symbols("x y", real=True)
p = sp.Symbol("p", positive=True)
TINY = sp.Rational(1, 10**20)


def number(chance):
    return sp.Rational(chance.choice([-7, -3, -2, -1, 1, 2, 3, 5]), chance.choice([1, 1, 2, 3]))


def term(chance, names, depth=2, total=False):
    """A random term, in part unevaluated. A ``total`` one is analytic on all the reals."""
    if depth == 0:
        return chance.choice(names) * chance.choice([1, 1, number(chance)])
    a, b = (term(chance, names, chance.randrange(depth), total) for _ in range(2))
    c = number(chance)
    with sp.evaluate(chance.random() < 0.75):
        safe = [a + b, a * b, a - c, a**2, sp.exp(a), sp.log(1 + sp.exp(a)), a / (1 + b**2)]
        risky = [
            abs(a),
            sp.sqrt(a),
            sp.log(a),
            a / (b + c),
            a**c,
            sp.sqrt(a**2),
            sp.log(a**2),
            2**a,
        ]
    return chance.choice(safe if total else safe + risky)


def value(f, point):
    """mpmath's value, with every subterm real and of moderate size, or else None."""
    if f.is_Symbol or f.is_Rational:
        return mpmath.mpf(point.get(f, f).p) / point.get(f, f).q
    if f is sp.E:
        return +mpmath.e
    parts = [value(part, point) for part in f.args]
    if not parts or None in parts or (f.func in (sp.Pow, sp.log) and abs(parts[0]) < 1e-30):
        return None
    operations = {sp.Pow: mpmath.power, sp.exp: mpmath.exp, sp.log: mpmath.log, sp.Abs: abs}
    if f.is_Add or f.is_Mul:
        found = (mpmath.fsum if f.is_Add else mpmath.fprod)(parts)
    else:
        found = operations[f.func](*parts) if f.func in operations else None
    return found if isinstance(found, mpmath.mpf) and abs(found) < 1e6 else None


def somewhere(chance, *terms):
    """A point at which all the terms have values, and rationals within 1e-40 of those values."""
    for _ in range(20):
        point = {x: number(chance) / 7, y: number(chance), p: abs(number(chance))}
        with mpmath.workdps(100):
            values = [value(f, point) for f in terms]
            if None not in values:
                return point, [sp.Rational(int(found * 10**40), 10**40) for found in values]
    raise InputError("the generated terms have no value")


def zero(chance, a):
    """0 in disguise, wherever ``a`` is defined."""
    return chance.choice(
        [
            (a + 1) ** 2 - a**2 - 2 * a - 1,
            sp.log(1 + sp.exp(a)) - sp.log(1 + sp.exp(-a)) - a,
            1 / (1 + sp.exp(a)) + 1 / (1 + sp.exp(-a)) - 1,
            sp.log(4 + 4 * a**2) - 2 * sp.log(2) - sp.log(1 + a**2),
        ]
    )


def an_identity(chance, true):
    a, b = (term(chance, [x, y, p], chance.choice([1, 2])) for _ in range(2))
    if true:
        return identity(a + zero(chance, b), a, "it holds")
    left, right = chance.choice(
        [
            (a + zero(chance, b), a + TINY * b),
            (sp.sqrt(a**2 * b**2), a * b),
            (sp.sqrt(a**2 / b**2) * b, abs(a)),
            (sp.log(a**2 * b**2), 2 * sp.log(abs(a)) + sp.log(abs(b))),
            ((a**2) ** b, abs(a) ** b),
            (sp.sqrt(a / b) * b, sp.sqrt(a * b)),
        ]
    )
    for _ in range(10):
        _, (one, other) = somewhere(chance, left, right)
        if abs(one - other) > 1e-35:
            return identity(left, right, "it holds")
    raise InputError("the generated identity may be true")


def an_implication(chance, true):
    a, b, c = (term(chance, [x, y, p], chance.choice([1, 2])) for _ in range(3))
    if true:
        rising = chance.choice([sp.exp, sp.log, sp.sqrt, lambda f: f**3, lambda f: f + abs(f)])
        conclusion = compared(rising(a), "<=", rising(b) + chance.choice([0, abs(c)]))
        return follows(conclusion, "it holds", given=[compared(a, "<=", b)])
    _, (at_a, at_b, at_c) = somewhere(chance, a, b, c)
    given = [compared(a, ">=", at_a - TINY), compared(b, "<", at_b + TINY)]
    conclusion = chance.choice([compared(c, ">=", at_c + TINY), compared(c, "<", at_c - TINY)])
    return follows(conclusion, "it holds", given=given)


def a_sign(chance, true):
    a = term(chance, [x], chance.choice([1, 2]), total=true)
    f = chance.choice([a**2, sp.exp(a) - 1 - a, sp.log(1 + sp.exp(a)) - a, a**2 - sp.log(1 + a**2)])
    point, (there,) = somewhere(chance, f)
    low, high = chance.choice([-sp.oo, -1, -2]), chance.choice([sp.oo, 1, 3])
    domain, cuts = sp.Interval(low, high), chance.choice([[], [0]])
    if true:
        return nonnegative(f + chance.choice([0, TINY]), domain, "it holds", cuts=cuts)
    f = chance.choice([f - there - TINY, there - TINY - f, f + 1 / (x - point[x]) ** 2])
    return chance.choice([positive, nonnegative])(f, domain, "it holds", cuts=cuts)


def an_order(chance, true):
    a, order = term(chance, [x, y], total=True), chance.randint(1, 3)
    f = x ** (order - 1) * chance.choice([x, y, sp.exp(x) - 1]) * (TINY + a**2)
    return vanishes_to_order(f + zero(chance, x), [x, y], order + (not true), "it holds")


def a_limit(chance, true):
    def known(depth):
        """A term and its limit."""
        c, k = number(chance), chance.randint(1, 3)
        if depth == 0:
            growing = sp.log(abs(c) * sp.exp(k * p) + p)
            return chance.choice(
                [
                    (c + p**k * sp.exp(-p), c),
                    ((c * p**k + 1) / (p**k - 3), c),
                    (growing - k * p, sp.log(abs(c))),
                    (growing / p, sp.Integer(k)),
                    (p * sp.log(1 + c / p), c),
                    (sp.exp(p) * sp.log(1 + c * sp.exp(-p)), c),
                    (p * (sp.log(4 + 1 / p) - 2 * sp.log(2)), sp.Rational(1, 4)),
                    (zero(chance, p) * p**k, sp.S.Zero),
                ]
            )
        (f, a), (g, b) = known(depth - 1), known(0)
        return chance.choice([(f + g, a + b), (f * g, a * b), (f / (1 + g**2), a / (1 + b**2))])

    f, expected = known(chance.randrange(3))
    return identity(exact_limit(f, p), expected + (0 if true else TINY), "it holds")


def a_series(chance, true):
    step = Fraction(1, chance.choice([1, 3, 10**9]))
    later = [Fraction(str(number(chance))) for _ in range(chance.randrange(3))]
    return sum_converges(
        [*[1] * chance.randrange(2), 1 + (step if true else -step), *later], start=16
    )


KINDS = [an_identity, an_implication, a_sign, an_order, a_limit, a_series]


def outcome(kind, seed):
    """``right``, ``wrong``, ``undecided`` or ``refused``. Even seeds give true statements."""
    true = seed % 2 == 0
    try:
        verdict = kind(random.Random(seed), true).verdict
    except InputError:
        return "refused"
    except Inconclusive:
        return "undecided"
    if verdict == "inconclusive":
        return "undecided"
    return "right" if verdict == ("proved" if true else "refuted") else "wrong"


@pytest.mark.parametrize("kind", KINDS)
def test_no_false_statement_is_proved_and_no_true_one_refuted(kind):
    found = [
        outcome(kind, seed) for seed in range({a_series: 2, a_sign: 6, a_limit: 16}.get(kind, 8))
    ]
    assert "wrong" not in found
    assert "right" in found[::2]
    assert "right" in found[1::2]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for kind in KINDS:
        tally, slowest = Counter(), (0.0, first)
        for seed in range(first, first + (count // 10 if kind is a_series else count)):
            start = time.process_time()
            tally[found := outcome(kind, seed)] += 1
            slowest = max(slowest, (round(time.process_time() - start, 1), seed))
            if found == "wrong":
                sys.stdout.write(f"{kind.__name__} is wrong at seed {seed}\n")
        sys.stdout.write(f"{kind.__name__}: {dict(tally)}; slowest (seconds, seed): {slowest}\n")
