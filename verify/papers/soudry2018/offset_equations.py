"""Substituting w̃ and w̌ into the equations of Appendix C.1, apart from the code that solves them."""

from flint import arb_mat

from verify.claims import Case, Evidence, agree, all_of, inapplicable
from verify.claims.settling import Path, column, unit_step
from verify.numbers import Ball, ball, norm


def _weighted_rows(case: Case, path: Path, m: int) -> list[tuple[Ball, arb_mat]]:
    """Each row of S_m as a column, with its weight a_n = η·exp(−x_n·w̃)."""
    rows = [column(case.data.rows[n]) for n in case.geometry.levels[m - 1].positive]
    step, w_tilde = ball(unit_step(case)), column(path.w_tilde)
    return [(step * (-(x.transpose() * w_tilde)[0, 0]).exp(), x) for x in rows]


def _balance(terms: list[arb_mat], statement: str) -> Evidence:
    """Whether the vectors add up to zero, relative to their lengths."""
    scale = sum(norm(term.entries()) for term in terms)
    return agree(norm(sum(terms[1:], terms[0]).entries()) / scale, 0, statement)


def offset_solves_its_equations(case: Case, path: Path) -> Evidence:
    """Whether Σ a_n·Q_m·x_n = ŵ_m at every level."""
    findings = []
    for m, w_hat in enumerate(path.w_hats, 1):
        onto = arb_mat(case.geometry.projector(m))
        terms = [onto * x * a for a, x in _weighted_rows(case, path, m)]
        findings.append(_balance([-column(w_hat), *terms], f"level {m} has imbalance 0"))
    return all_of(*findings)


def corrections_solve_their_equations(case: Case, path: Path) -> Evidence:
    """Whether Σ_k H_k·w̌_{k,m} = Σ a_n·P_{m−1}·x_n at every level from the second."""
    depth = case.geometry.depth
    rows = {m: _weighted_rows(case, path, m) for m in range(1, depth + 1)}
    findings = [inapplicable("there are no corrections at depth 1")]
    for m in range(2, depth + 1):
        earlier = [case.geometry.projector(k) for k in range(1, m)]
        onto = arb_mat(sum(earlier[1:], earlier[0]))
        terms = [-onto * x * a for a, x in rows[m]]
        for k in range(1, m):
            w_check = column(path.w_check[k, m])
            terms += [x * (x.transpose() * w_check) * a for a, x in rows[k]]
        findings.append(_balance(terms, f"level {m} has imbalance 0"))
    return all_of(*findings)
