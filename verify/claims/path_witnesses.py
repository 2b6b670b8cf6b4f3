"""The symbolic and the rigorous witness of a predicted path. ``settling`` is the numeric one."""

from verify.claims.case import Case
from verify.claims.evidence import (
    Evidence,
    certified,
    contradicted,
    earned,
    inconclusive,
    refuted,
    supported,
)
from verify.numbers import rounded_up
from verify.prediction.path import PredictedPath
from verify.records.verdicts import Basis


def solves_the_recurrence(case: Case, path: PredictedPath | None = None) -> Evidence:
    """Substitute a path, by default the paper's, into the recurrence: is the defect summable?"""
    if path is None:
        return case.shared(_the_paper_solves_it)
    prediction, q = path.series(case.prediction)
    defect = prediction.defect(q)
    order = max((x.size for x in defect if x.size is not None), default=None)
    if all(x.summable() for x in defect):
        return supported(f"the path misses the recurrence by O({order or 0}), which is summable")
    return contradicted(f"the path misses the recurrence by order {order}, which is not summable")


def _the_paper_solves_it(case: Case) -> Evidence:
    return solves_the_recurrence(case, case.path)


def proved_bound(case: Case) -> Evidence:
    """The certificate's bound on the distance from Σ ŵ_m·L_m + centre."""
    made = case.certificate
    bound = f"‖w − Σ ŵ_m·L_m − centre‖ ≤ {rounded_up(made.bound)}"
    return earned(
        certified(f"{bound} for every t ≥ {made.start}", span=f"every t ≥ {made.start}"),
        Basis.CHECKER,
    )


def proved_rate(case: Case, name: str) -> Evidence:
    """One of the certificate's rates, with its explicit constant."""
    made = case.certificate
    if (rate := made.rates().get(name)) is None:
        return inconclusive(f"t = {made.start} is too early for an explicit constant")
    return earned(
        certified(f"{rate} for every t ≥ {made.start}", span=f"every t ≥ {made.start}"),
        Basis.CHECKER,
    )


def proved_bounded(case: Case) -> Evidence:
    """Decide rigorously whether w − ŵ·log t stays bounded."""
    made = case.certificate
    if (growth := made.unbounded()) is None:
        return proved_rate(case, "residual")
    return earned(
        refuted(
            f"the residual is unbounded: {growth} for every t ≥ {made.start}",
            span=f"every t ≥ {made.start}",
        ),
        Basis.CHECKER,
    )
