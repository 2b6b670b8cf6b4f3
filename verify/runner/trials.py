"""Running one claim on one case. Whatever happens becomes data that can cross processes."""

import inspect
import os
import traceback
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from verify.claims import Assumption, Case, Claim, Plot
from verify.claims.claim import Check
from verify.claims.evidence import Evidence, all_of, inapplicable, inconclusive
from verify.errors import Diverged, Inapplicable, Inconclusive, OutOfReach, VerifyError
from verify.interrupts import heeded
from verify.model.limits import past_exact_limit, past_sampling_limit
from verify.numbers import precision
from verify.progress import tell
from verify.records.checks import Origin
from verify.runner import gate
from verify.runner.discovery import home_of, is_built_in, setting_of
from verify.user_code import describe

Value = TypeVar("Value")


@dataclass(frozen=True)
class Crash:
    """A check raised. This is an error, and never evidence."""

    message: str
    status: int
    """2 if the user's own claim file is at fault, and 4 if the workbench is."""


@dataclass(frozen=True)
class Trial:
    """What one claim's checks found on one case."""

    origin: Origin
    unmet: str = ""
    """The name of the assumption that kept the checks from running, if one did."""
    findings: dict[str, Evidence | Crash] = field(default_factory=dict)
    """By the name of the check."""

    @property
    def evidence(self) -> Evidence:
        """The findings taken together, leaving out crashes."""
        if self.unmet:
            return inapplicable(f"needs the assumption {self.unmet}")
        return all_of(*(f for f in self.findings.values() if isinstance(f, Evidence)))

    @property
    def crash(self) -> Crash | None:
        """The first crash, if there was one."""
        return next((f for f in self.findings.values() if isinstance(f, Crash)), None)


def checks_for(claim: Claim, origin: Origin) -> list[Check]:
    """The checks that run on a case of this origin. Controls have cases of their own."""
    kinds = ("check", "step") if origin == "search" else ("check", "step", "certificate")
    return [c for c in claim.checks if c.kind in kinds and c.takes_case == (origin != "none")]


def run_trial(
    claim: Claim, case: Case | None, origin: Origin, dropped: Collection[str] = ()
) -> Trial:
    """Run the claim's checks on a case that meets its assumptions, but for those ``dropped``."""
    checks = checks_for(claim, origin)
    unmet = None if case is None else obstacle(claim, case, dropped)
    if isinstance(unmet, Assumption):
        return Trial(origin, unmet.name)
    if unmet is not None:
        return Trial(origin, findings={check.name: unmet for check in checks})
    return run_checks(claim, checks, case, origin)


def obstacle(
    claim: Claim, case: Case, dropped: Collection[str] = ()
) -> Assumption | Evidence | Crash | None:
    """The first assumption that is false on this case, or why the case cannot be decided."""
    kept = [*setting_of(claim), *(a for a in claim.assumes if a.name not in dropped)]
    unmet = _guarded(claim, lambda: next((a for a in kept if not a.holds(case)), None), case)
    return _too_large(claim, case) if unmet is None else unmet


def _too_large(claim: Claim, case: Case) -> Evidence | None:
    """Only a built-in claim has limits. What a user's checks cost is not known."""
    if (home := home_of(claim)) is None:
        return None
    if claim.id not in home.at_scale and (limit := past_exact_limit(case.data)):
        return inconclusive(f"it needs exact work or 30 digits, so its limit is {limit}")
    limit = past_sampling_limit(case.data)
    return inconclusive(f"its limit is {limit}") if limit else None


def run_checks(claim: Claim, checks: Sequence[Check], case: Case | None, origin: Origin) -> Trial:
    """Run these checks or controls, whatever the claim assumes."""
    return Trial(origin, findings={check.name: _finding(claim, check, case) for check in checks})


def draw(claim: Claim, function: Callable[..., Plot], case: Case | None) -> Plot | Crash | None:
    """Compute one of the claim's plots. One that is out of reach on this case is left out."""
    arguments = (case,) if inspect.signature(function).parameters else ()
    drawn = _guarded(claim, lambda: function(*arguments), case)
    if isinstance(drawn, Plot) and arguments and case and not drawn.problem:
        return drawn.on(str(case.problem))
    return None if isinstance(drawn, Evidence) else drawn


def _finding(claim: Claim, check: Check, case: Case | None) -> Evidence | Crash:
    arguments = (case,) if check.takes_case else ()
    if case is not None and case.data.is_large:
        tell(f"{claim.id}: {check.name.replace('_', ' ')}")
    found: object = _guarded(claim, lambda: check.function(*arguments), case)
    if isinstance(found, Evidence):
        exact = case and case.problem.law  # A float run has no fixed digits.
        digits = found.digits or (case.digits if exact and case and found.span else None)
        return gate.admitted(replace(found, digits=digits), on_case=case is not None)
    if isinstance(found, Crash):
        return found
    advice = "Return supported(...), at_most(...) or the like."
    return Crash(f"{check.name} returned {type(found).__name__}, not Evidence. {advice}", 2)


def _guarded(
    claim: Claim, work: Callable[[], Value], case: Case | None
) -> Value | Evidence | Crash:
    try:
        with heeded(), precision(20 + (case.digits if case else 30)):
            return work()
    except Inapplicable as error:
        return inapplicable(str(error))
    except (Inconclusive, Diverged, OutOfReach) as error:
        return inconclusive(str(error))
    except (Exception, SystemExit) as error:
        if os.environ.get("VERIFY_DEBUG"):
            traceback.print_exc()
        raised_in = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        misused = isinstance(error, VerifyError) and error.exit_status == 2
        users = not is_built_in(claim)
        status = 2 if users and (misused or raised_in == claim.path) else 4
        return Crash(describe(error, claim.path), status)
