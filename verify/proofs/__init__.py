"""Tools that decide a step of a proof for all values of its symbols."""

from verify.proofs.arguments import argument, disproof, reduction
from verify.proofs.bertrand import convergence, sum_converges
from verify.proofs.equalities import identities, identity
from verify.proofs.inner_products import inner, vectors
from verify.proofs.limits import GROWTH, exact_limit, vanishes_to_order
from verify.proofs.signs import nonnegative, positive
from verify.proofs.smt import follows
from verify.proofs.terms import compared, substituted

__all__ = [
    "GROWTH",
    "argument",
    "compared",
    "convergence",
    "disproof",
    "exact_limit",
    "follows",
    "identities",
    "identity",
    "inner",
    "nonnegative",
    "positive",
    "reduction",
    "substituted",
    "sum_converges",
    "vanishes_to_order",
    "vectors",
]
