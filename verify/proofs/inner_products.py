"""Vectors of any dimension, known only through a symmetric bilinear inner product.

A statement about the products ⟨u, v⟩ that holds when they are independent unknowns holds in every
dimension. A counterexample needs actual vectors, so it is sought in the plane.
"""

import itertools

import sympy as sp

from verify.errors import InputError
from verify.proofs.terms import Statement, Term, exact, substituted

Product = sp.Function("inner", real=True)


def vectors(names: str) -> tuple[Term, ...]:
    """Formal vectors, which can be added and scaled. They are the non-commutative symbols."""
    return tuple(sp.symbols(names, commutative=False, seq=True))


def inner(left: Term, right: Term) -> Term:
    """The inner product of two linear combinations of formal vectors.

    >>> u, v = vectors("u v")
    >>> inner(u + v, u - v)
    inner(u, u) - inner(v, v)
    """
    pairs = itertools.product(_components(left), _components(right))
    return sp.Add(*(a * b * Product(*map(sp.Symbol, sorted((u, v)))) for (a, u), (b, v) in pairs))


def in_the_plane(statement: Statement) -> Statement:
    """Give each formal vector u the real coordinates u_1 and u_2."""

    def product(u: sp.Symbol, v: sp.Symbol) -> Term:
        return sum(sp.Mul(*sp.symbols([f"{u}_{k}", f"{v}_{k}"], real=True)) for k in (1, 2))

    if not statement.has(Product):
        return statement
    coordinates = {part: product(*part.args) for part in statement.atoms(Product)}
    return substituted(statement, coordinates)


def _components(combination: Term) -> list[tuple[Term, str]]:
    found, combination = [], exact(combination)
    for part in sp.Add.make_args(sp.expand_mul(combination)) if combination != 0 else ():
        scalars, rest = part.args_cnc()
        if len(rest) != 1 or not rest[0].is_Symbol or rest[0].is_Dummy:
            raise InputError(f"{combination} is not a linear combination of named vectors.")
        found.append((sp.Mul(*scalars), rest[0].name))
    return found
