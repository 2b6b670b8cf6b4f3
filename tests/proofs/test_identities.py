import pytest
import sympy as sp

from verify.errors import InputError
from verify.proofs.equalities import identities, identity
from verify.proofs.inner_products import inner, vectors

x, y = sp.symbols("x y", real=True)
p, q = sp.symbols("p q", positive=True)
u, v, w = vectors("u v w")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((x + y) ** 3, x**3 + 3 * x * y * (x + y) + y**3),
        (sp.log(p * q + p), sp.log(p) + sp.log(1 + q)),
        (p**-x, sp.exp(-x * sp.log(p))),
        (sp.log(1 + sp.exp(-x)), sp.log(1 + sp.exp(x)) - x),
        (inner(u + v, u + v) + inner(u - v, u - v), 2 * inner(u, u) + 2 * inner(v, v)),
    ],
)
def test_true_identities_are_proved(left, right):
    assert identity(left, right, "it holds").verdict == "proved"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sp.sqrt(x**2), x),
        (sp.exp(x), sp.exp(x) + sp.Rational(1, 10**40)),
        (sp.log(p + q), sp.log(p) + sp.log(q)),
        (inner(u, v) ** 2, inner(u, u) * inner(v, v)),
        (inner(u, w), inner(v, w)),
    ],
)
def test_false_identities_are_refuted(left, right):
    assert identity(left, right, "it holds").verdict == "refuted"


def test_an_identity_that_holds_only_in_the_plane_is_not_proved():
    gram = sp.Matrix(3, 3, lambda i, j: inner((u, v, w)[i], (u, v, w)[j]))
    assert identity(gram.det(), 0, "any three vectors are dependent").verdict == "inconclusive"


def test_an_identity_beyond_the_normal_form_is_not_refuted():
    assert identity(sp.sin(x) ** 2, 1 - sp.cos(x) ** 2, "it holds").verdict == "inconclusive"


def test_one_wrong_coordinate_refutes_an_identity_of_vectors():
    assert identities([x, y], [x, -y], "it holds").verdict == "refuted"


@pytest.mark.parametrize("combination", [u * v, u + 1, u**2, sp.exp(u), 2])
def test_only_linear_combinations_have_an_inner_product(combination):
    with pytest.raises(InputError, match="linear combination"):
        inner(combination, v)
