"""The symbolic and the rigorous witness of a predicted path. ``settling`` is the numeric one."""

from verify.claims.case import Case, once
from verify.claims.evidence import Evidence, all_of, contradicted, inconclusive, supported
from verify.claims.sampling import agree
from verify.geometry.results import enclosed
from verify.geometry.span import ExactRows
from verify.linalg import column, distance
from verify.numbers import ball, norm, precision, rounded_up
from verify.prediction.path import PredictedPath
from verify.records.verdicts import Basis, Verdict


def solves_the_recurrence(case: Case, path: PredictedPath | None = None) -> Evidence:
    """Substitute a path, by default the paper's, into the recurrence: is the defect summable?"""
    if path is None:
        return _the_paper_solves_it(case)
    if case.prediction.in_balls and case.problem.is_plain_descent and len(path.w_hats) == 1:
        return _balances_in_balls(case, path)
    prediction, q = path.series(case.prediction)
    defect = prediction.defect(q)
    order = max((x.size for x in defect if x.size is not None), default=None)
    if all(x.summable() for x in defect):
        return supported(f"the path misses the recurrence by O({order or 0}), which is summable")
    return contradicted(f"the path misses the recurrence by order {order}, which is not summable")


def _balances_in_balls(case: Case, path: PredictedPath) -> Evidence:
    """The same for data of depth 1 that is too large for formulas.

    If every support has margin 1 under the path's ŵ, the defect is (ŵ − Σ a_n·x_n)/t with
    a_n = η·exp(−x_n·w̃). Slack rows, the tail's factor and the step add only t^−(1 + ε).
    """
    supports = ExactRows(case.data, case.geometry.levels[0].positive)
    with precision(path.digits):
        w_hat = enclosed(path.w_hats[0])
        level = norm(u - 1 for u in supports.margins(column(w_hat)))
        a = [ball(path.step) * (-u).exp() for u in supports.margins(column(path.w_tilde))]
        missed = distance(supports.combination(a).entries(), w_hat) / norm(w_hat)
        return all_of(
            agree(missed, 0, "the recurrence's terms of order 1/t cancel on the path"),
            agree(level, 0, "every support's margin grows like log t"),
        )


_the_paper_solves_it = once(lambda case: solves_the_recurrence(case, case.path))


def _checked(case: Case, verdict: Verdict, fact: str) -> Evidence:
    """A fact that the checker accepted as part of the case's certificate."""
    span = f"every t ≥ {case.certificate.start}"
    return Evidence(verdict, f"{fact} for {span}", span, basis=Basis.CHECKER)


def proved_bound(case: Case) -> Evidence:
    """The certificate's bound on the distance from Σ ŵ_m·L_m + centre."""
    bound = f"‖w − Σ ŵ_m·L_m − centre‖ ≤ {rounded_up(case.certificate.bound)}"
    return _checked(case, Verdict.CERTIFIED, bound)


def proved_rate(case: Case, name: str) -> Evidence:
    """One of the certificate's rates, with its explicit constant."""
    if (rate := case.certificate.rates().get(name)) is None:
        return inconclusive(f"t = {case.certificate.start} is too early for an explicit constant")
    return _checked(case, Verdict.CERTIFIED, str(rate))


def proved_bounded(case: Case) -> Evidence:
    """Decide rigorously whether w − ŵ·log t stays bounded."""
    if (growth := case.certificate.unbounded()) is None:
        return proved_rate(case, "residual")
    return _checked(case, Verdict.REFUTED, f"the residual is unbounded: {growth}")
