"""Generated problems that are hard to decide, each kept as a small exact fixture."""

from verify import Problem
from verify.claims import Case, holds
from verify.claims.settling import settles

# The last row misses a tie by about 1e-30, so its force vanishes between two horizons.
NEAR_TIE = [
    ["-3/17", "-7/17", "7/34", "45/17"],
    ["-33/17", "67/34", "69/68", "21/34"],
    ["-46/17", "63/34", "141/68", "3/34"],
    ["-45/17", "-37/17", "3/34", "12/17"],
    ["-21/17", "2/17", "-53/34", "9/17"],
    ["-24/17", "29/17", "39/34", "3/17"],
    [
        "-7500000000000000000000000000009/8500000000000000000000000000000",
        "-999999999999999999999999999991/17000000000000000000000000000000",
        "-33000000000000000000000000000009/34000000000000000000000000000000",
        "4200000000000000000000000000003/3400000000000000000000000000000",
    ],
]


def test_a_force_that_vanishes_abruptly_is_allowed_for():
    assert settles(Case(Problem(NEAR_TIE, step="1/10"))).verdict == "supported"


def test_a_hidden_leading_term_still_gives_an_upper_bound():
    case = Case(Problem("2,0,0;2,1500,1/50;2,1500,0", "exp", "1481477/5000000000000"))
    found = holds(case, "direction_gap = O(log(log(t))/log(t))")
    assert found.verdict == "supported"
    assert "as an upper bound only" in found.summary
    assert not holds(case, "direction_gap = O(1/log(t))").verdict.holds
