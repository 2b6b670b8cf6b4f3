r"""Almost every dataset has independent support vectors with positive duals.

For almost every separable dataset there are at most $d$ support vectors, they are linearly
independent, and the dual solution is unique and positive on all of them.

1. Almost surely no $d + 1$ rows share a hyperplane, and any $d$ or fewer are independent.
2. Then $\alpha_S = (X_S^\top X_S)^{-1} \mathbf{1}$, so each $\alpha_n$ is a ratio $p_n / q$ of
   polynomials in $X_S$.
3. Orthonormal rows give $\alpha_n = 1$. So $p_n$ is not identically $0$, and its zeros are null.
4. There are finitely many candidates for $S$.
"""

from itertools import combinations, permutations
from math import prod

import sympy as sp
from flint import fmpz_mpoly_ctx

from verify import Dataset
from verify.claims import Claim, exactly, separable, two_classes
from verify.papers.soudry2018.geometric.perturbation import (
    decided,
    in_general_position,
    shaken,
    solved,
)
from verify.proofs import argument

claim = Claim(
    "kkt-genericity",
    source="Appendix B",
    mark="partial",
    uses=["kkt-conditions"],
    assumes=[separable, two_classes],
    examples=["depth-2", "depth-6", "non-unique", "mixed-depth-3", "iris"],
)
claim.formal(
    "Statements.kkt_genericity",
    "Statements.kkt_genericity_position",
    "Statements.kkt_genericity_formula",
    trusts=["zero sets of non-zero polynomials are null"],
)
claim.formal_control(
    "Controls.control_kkt_genericity", "Every separable dataset has a positive dual."
)
claim.formal_control(
    "Controls.control_kkt_genericity_count",
    "Almost every dataset has fewer than d support vectors.",
)

NULL = "the zeros of a non-zero polynomial form a null set"
SHAPES = [(count, width) for width in range(1, 5) for count in range(1, min(width, 3) + 1)]


def unknown_rows(count, width):
    """A matrix whose entries are the variables of a polynomial ring."""
    variables = fmpz_mpoly_ctx.get(("x", count * width), "lex").gens()
    return [list(variables[n * width : (n + 1) * width]) for n in range(count)]


def determinant(matrix):
    """Leibniz's formula, which needs no division."""
    return sum(
        (-1) ** sum(a > b for a, b in combinations(order, 2))
        * prod(row[j] for row, j in zip(matrix, order, strict=True))
        for order in permutations(range(len(matrix)))
    )


def dual_polynomials(rows):
    """The p_n and q for which Cramer's rule gives α_n = p_n/q."""
    gram = [[sum(a * b for a, b in zip(x, y, strict=True)) for y in rows] for x in rows]
    replaced = ([[*row[:n], 1, *row[n + 1 :]] for row in gram] for n in range(len(rows)))
    return list(map(determinant, replaced)), determinant(gram)


def margins_are_one(rows):
    """Whether w = Σ (p_n/q)·x_n has margin 1 on every row, as an identity of polynomials."""
    tops, bottom = dual_polynomials(rows)
    w = [
        sum(p * x for p, x in zip(tops, column, strict=True)) for column in zip(*rows, strict=True)
    ]
    return all(sum(a * b for a, b in zip(row, w, strict=True)) == bottom for row in rows)


def duals_at_orthonormal_rows():
    """For any k ≤ d, at the first k unit vectors: the Gram determinant, α, and the vector of 1s."""
    k = sp.Symbol("k", integer=True, positive=True)
    spare = sp.Symbol("spare", integer=True, nonnegative=True)
    rows = sp.BlockMatrix([[sp.Identity(k), sp.ZeroMatrix(k, spare)]])
    gram, ones = sp.block_collapse(rows * rows.T), sp.OneMatrix(k, 1)
    return sp.det(gram), (gram.inv() * ones).doit(), ones


def affine_determinant_at_a_simplex():
    """For any d, det (x_n, 1) over the d + 1 points e_1, …, e_d and 0."""
    d = sp.Symbol("d", integer=True, positive=True)
    blocks = [[sp.Identity(d), sp.OneMatrix(d, 1)], [sp.ZeroMatrix(1, d), sp.Identity(1)]]
    return sp.block_collapse(sp.Determinant(sp.BlockMatrix(blocks))).doit()


def no_numerator_vanishes(rows):
    shape = f"{len(rows)} rows in {len(rows[0])} dimensions"
    return decided(all(p != 0 for p in dual_polynomials(rows)[0]), f"no p_n is 0 for {shape}")


@claim.step
def generic_position():
    steps = [
        decided(affine_determinant_at_a_simplex() == 1, "a simplex has determinant 1"),
        decided(duals_at_orthonormal_rows()[0] == 1, "unit vectors have determinant 1"),
    ]
    summary = "in every dimension, neither the affine nor the Gram determinant is identically 0"
    return argument(summary, steps, trusts=[NULL])


@claim.step
def dual_formula():
    steps = [
        decided(margins_are_one(unknown_rows(*shape)), f"shape {shape} has margins 1")
        for shape in SHAPES
    ]
    summary = "α = p/q gives margins of 1 identically, for up to 3 rows in up to 4 dimensions"
    return argument(summary, steps, trusts=["Cramer's rule, for larger shapes"])


@claim.step
def dual_polynomial_nonzero():
    _, alpha, ones = duals_at_orthonormal_rows()
    steps = [decided(alpha == ones, "orthonormal rows give α = 1 for every k ≤ d")]
    steps += [no_numerator_vanishes(unknown_rows(*shape)) for shape in SHAPES]
    summary = (
        "for every k ≤ d, each p_n is 1 at orthonormal rows; "
        "expanded in full for up to 3 rows in up to 4 dimensions, none is the zero polynomial"
    )
    return argument(summary, steps, trusts=[NULL])


@claim.check
def a_random_neighbour_is_in_general_position(case):
    moved = Dataset(tuple(shaken(case.data.rows, case.geometry.w_hat)))
    return in_general_position(solved(moved))


@claim.control(on=["depth-2", "non-unique"])
def every_dataset_is_in_general_position(case):
    return in_general_position(case.geometry, sampled=False)


@claim.control
def the_numerators_stay_non_zero_on_a_subspace():
    (x, _), (_, y) = unknown_rows(2, 2)
    return no_numerator_vanishes([[x, 0], [x, y]])


@claim.slip(
    "erratum",
    "“Non-zero” for “zero”",
    r"""Appendix C says that almost all datasets have no support vectors with *non-zero*
    coefficients. It should say *zero*. Since $\sum_n \alpha_n = \|\hat w\|^2 > 0$, every dataset
    has one with a non-zero coefficient. No result is affected.""",
    on="generic",
    source="Appendix C",
)
def generic_data_has_no_non_zero_dual(case):
    return exactly(not any(case.geometry.levels[0].alpha), "no support vector has a non-zero dual")
