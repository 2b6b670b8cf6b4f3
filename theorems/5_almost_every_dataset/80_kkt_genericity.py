r"""Almost every dataset has independent support vectors with positive duals.

For almost every separable dataset there are at most $d$ support vectors, they are linearly
independent, and the dual solution is unique and positive on all of them.

1. Almost surely no $d + 1$ rows share a hyperplane, and any $d$ or fewer are independent.
2. Then $\alpha_S = (X_S^\top X_S)^{-1} \mathbf{1}$, so each $\alpha_n$ is a ratio $p_n / q$ of
   polynomials in $X_S$.
3. Orthonormal rows give $\alpha_n = 1$. So $p_n$ is not identically $0$, and its zeros are null.
4. There are finitely many candidates for $S$.
"""

from verify import Dataset
from verify.claims import Claim, exactly, separable, two_classes
from verify.papers.soudry2018.geometric import genericity
from verify.papers.soudry2018.geometric.genericity import decided, dual_polynomials, unknown_rows
from verify.papers.soudry2018.geometric.perturbation import in_general_position, shaken, solved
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


def no_numerator_vanishes(rows):
    shape = f"{len(rows)} rows in {len(rows[0])} dimensions"
    return decided(all(p != 0 for p in dual_polynomials(rows)[0]), f"no p_n is 0 for {shape}")


@claim.step
def generic_position():
    steps = [
        decided(genericity.affine_determinant_at_a_simplex() == 1, "a simplex has determinant 1"),
        decided(genericity.duals_at_orthonormal_rows()[0] == 1, "unit vectors have determinant 1"),
    ]
    summary = "in every dimension, neither the affine nor the Gram determinant is identically 0"
    return argument(summary, steps, trusts=[NULL])


@claim.step
def dual_formula():
    steps = [
        decided(genericity.margins_are_one(unknown_rows(*shape)), f"shape {shape} has margins 1")
        for shape in SHAPES
    ]
    summary = "α = p/q gives margins of 1 identically, for up to 3 rows in up to 4 dimensions"
    return argument(summary, steps, trusts=["Cramer's rule, for larger shapes"])


@claim.step
def dual_polynomial_nonzero():
    _, alpha, ones = genericity.duals_at_orthonormal_rows()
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
