"""The one place where findings become the verdict of a check, a claim or a search.

Every rule here can only weaken what was found. ``docs/verdicts.md`` gives them in words.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.claims import Evidence
from verify.claims.evidence import needed
from verify.errors import InternalFault
from verify.model import Problem
from verify.records.checks import CheckResult, Formal, Kind, Scope
from verify.records.verdicts import Basis, Verdict, weakest, weakest_basis

_BEYOND = {
    Basis.CHECKER: (Verdict.PROVED,),
    Basis.CHECKER_AND_SERIES: (Verdict.PROVED,),
    Basis.EXACT: (Verdict.PROVED,),
    Basis.COMPUTED: (Verdict.PROVED, Verdict.CERTIFIED, Verdict.REFUTED),
}
"""The verdicts that a basis cannot bear."""


class Ruling(NamedTuple):
    """A verdict, what it rests on, and why. The verdict of a crash is None."""

    verdict: Verdict | None
    basis: Basis | None
    summary: str


def admitted(found: Evidence, on_case: bool) -> Evidence:
    """A function's finding, with no more strength than its basis and its case can give it.

    Coq's findings do not come this way, so one that names its theorems is only asserted.
    """
    found = needed(found)
    if on_case and found.verdict is Verdict.PROVED:
        found = replace(found, verdict=Verdict.CERTIFIED)
    ran_nothing = found.basis is Basis.COMPUTED and not (on_case or found.span)
    beyond = found.basis and found.verdict in _BEYOND.get(found.basis, ())
    if ran_nothing or beyond or found.basis in (Basis.KERNEL, Basis.COROLLARY):
        return replace(found, basis=Basis.ASSERTED)
    return found


def of_check(kind: Kind, scopes: Sequence[Scope]) -> Ruling:
    """The weakest verdict over a check's cases. A control must be rejected on every one.

    An undecided generated case, or certificate, counts only if no other was decided.
    """
    found = [(scope.verdict, scope) for scope in scopes if scope.verdict is not None]
    verdict = None
    if len(found) == len(scopes) and kind == "control":
        verdict = min((verdict for verdict, _ in found), key=lambda verdict: verdict.rank)
    elif len(found) == len(scopes):
        verdict = _over_cases(
            (verdict, kind == "certificate" or scope.origin == "search") for verdict, scope in found
        )
    telling = next(scope for scope in scopes if scope.verdict is verdict)
    grounds = [scope for v, scope in found if v.holds] if verdict and verdict.holds else [telling]
    summary = (f"on {telling.dataset}: " if telling.dataset else "") + telling.summary
    return Ruling(verdict, weakest_basis(scope.basis for scope in grounds), summary)


def _over_cases(verdicts: Iterable[tuple[Verdict, bool]]) -> Verdict:
    """The weakest of these verdicts, each paired with whether it may be left undecided."""
    pairs = list(verdicts)
    firm = weakest(v for v, optional in pairs if not (optional and v is Verdict.INCONCLUSIVE))
    return weakest(v for v, _ in pairs) if firm is Verdict.INAPPLICABLE else firm


def of_search(named: Collection[Evidence], generated: Collection[Evidence]) -> Ruling:
    """The verdict of a search that met no counterexample. Every finding is of a problem in scope.

    A problem on which the statement has no value is not decided.
    """
    held = [found for found in (*named, *generated) if found.verdict.holds]
    left = [found for found in (*named, *generated) if not found.verdict.holds]
    if not held:
        nothing = Evidence(Verdict.INCONCLUSIVE, "no generated dataset has that many coordinates")
        found = max(left, key=lambda found: found.verdict.rank, default=nothing)
        return Ruling(found.verdict, found.basis, found.summary)
    summary = f"no counterexample in {len(held)} problem{'s' * (len(held) != 1)}"
    if small := [found for found in named if not found.verdict.holds]:
        summary += f", but {len(left)} more were not decided, {len(small)} of them small and named"
        return Ruling(Verdict.INCONCLUSIVE, None, f"{summary}. The first: {small[0].summary}")
    summary += f" ({len(left)} more were not decided: {left[0].summary})" if left else ""
    return Ruling(Verdict.SUPPORTED, Basis.COMPUTED, f"{summary}. A search is not a proof.")


def of_corollary(formal: Formal, guard: Mapping[Problem, Evidence]) -> Ruling:
    """The verdict of a statement that follows from these theorems. Only here is that a basis.

    The ``guard`` has what computation found on problems in scope. It must not disagree.
    """
    for problem, found in guard.items():
        if found.verdict.fails:
            raise InternalFault(
                f"the statement was deduced from the theorems, yet on {problem}: {found.summary}"
            )
    names = ", ".join(theorem.name.rpartition(".")[2] for theorem in formal.theorems)
    held = sum(found.verdict.holds for found in guard.values())
    tested = f"Computation agrees on {held} small problem{'s' * (held != 1)}"
    if held < len(guard):
        tested += f", and did not decide {len(guard) - held} more"
    summary = f"it follows from the leading terms. {formal.prover} checked {names}. {tested}."
    return Ruling(Verdict.PROVED, Basis.COROLLARY, summary)


def relying(found: Ruling, lemmas: Mapping[str, Ruling]) -> Ruling:
    """A finding, made no stronger than the claims that it takes on trust."""
    verdict = found.verdict
    if not lemmas or verdict is None or not (verdict.holds or verdict.fails):
        return found
    name, lemma = max(lemmas.items(), key=lambda pair: _doubt(pair[1]))
    basis = weakest_basis([found.basis, *(other.basis for other in lemmas.values())])
    if lemma.verdict is Verdict.PROVED:
        words = [name for name, other in lemmas.items() if other.basis is Basis.ASSERTED]
        rest = f"; nothing checked {', '.join(words)}, which it trusts" if words else ""
        return Ruling(verdict, basis, found.summary + rest)
    if lemma.verdict is not None and lemma.verdict.holds:
        # Even a certified lemma is known only on its own datasets.
        verdict = Verdict.SUPPORTED if verdict.holds else Verdict.CONTRADICTED
        basis, state = weakest_basis([basis, Basis.COMPUTED]), f"is only {lemma.verdict}"
    else:
        verdict, basis = Verdict.INCONCLUSIVE, None
        state = f"is {lemma.verdict}" if lemma.verdict else "could not be checked"
    return Ruling(verdict, basis, f"it rests on {name}, which {state}. Given that: {found.summary}")


def _doubt(lemma: Ruling) -> int:
    verdict = lemma.verdict or Verdict.INCONCLUSIVE
    return verdict.rank


def of_claim(
    checks: Sequence[CheckResult], controls: Sequence[CheckResult], dropped: bool
) -> tuple[Ruling, int]:
    """A claim's ruling and exit status. With ``dropped``, it ran without an assumption."""
    ruling = _strongest(checks, dropped)
    verdict = ruling.verdict or Verdict.INCONCLUSIVE
    slack = next((c for c in controls if c.verdict and not c.verdict.fails), None)
    if slack is not None and verdict.holds:
        summary = f"the control {slack.name} was not rejected ({slack.summary})"
        return Ruling(Verdict.INCONCLUSIVE, None, summary), 1
    return ruling, verdict.exit_status


def of_problem(findings: Iterable[tuple[Kind, Scope]]) -> Verdict:
    """The verdict that a claim would have from what its checks found on one problem."""
    checks = [CheckResult("", scope.verdict, kind, "", scopes=[scope]) for kind, scope in findings]
    return _strongest(checks, False).verdict or Verdict.INCONCLUSIVE


def _strongest(checks: Sequence[CheckResult], dropped: bool) -> Ruling:
    """The best evidence for the whole statement, unless a part fails or is left open."""
    found = [(check.verdict, check) for check in checks if check.verdict is not None]
    if failed := [pair for pair in found if pair[0].fails]:
        verdict, check = max(failed, key=lambda pair: pair[0].rank)
        return Ruling(verdict, check.basis, check.summary)
    # A proof leans on every assumption, so it says nothing of the statement without one.
    holding = [c for v, c in found if v.holds and (c.on_cases or not dropped)]
    for verdict, check in found:
        if verdict is Verdict.INCONCLUSIVE and not (check.kind == "certificate" and holding):
            return Ruling(verdict, None, check.summary)
    if not holding:
        idle = (c.summary for v, c in found if v is Verdict.INAPPLICABLE)
        nothing = "no check looked at any problem of this run"
        return Ruling(Verdict.INAPPLICABLE, None, next(idle, nothing))
    routes: dict[object, list[CheckResult]] = {}
    for check in holding:
        if check.kind != "step":
            route = (check.kind, check.on_cases, check.basis is Basis.KERNEL)
            routes.setdefault(route, []).append(check)
    if not routes:
        basis = weakest_basis([Basis.COMPUTED, *(check.basis for check in holding)])
        return Ruling(Verdict.SUPPORTED, basis, _only_finding(holding[0]))
    rulings = [_together(route) for route in routes.values()]
    return min(rulings, key=lambda r: (_doubt(r), list(Basis).index(r.basis or Basis.ASSERTED)))


def _together(route: Sequence[CheckResult]) -> Ruling:
    """Checks of one sort may share the statement out between them, so the weakest decides."""
    verdict = weakest(check.verdict for check in route if check.verdict)
    telling = next(check for check in route if check.verdict is verdict)
    return Ruling(verdict, weakest_basis(c.basis for c in route), _only_finding(telling))


def _only_finding(check: CheckResult) -> str:
    """The deciding check's own words if it ran just once. Else the claim's scope says it all."""
    applicable = sum(check.counts.values()) - check.counts.get(Verdict.INAPPLICABLE, 0)
    return check.summary if applicable == 1 else ""
