"""Whether a log follows a problem's path, where it departs, and what would explain that."""

from dataclasses import dataclass
from typing import Literal

from verify.errors import Diverged, Inconclusive, OutOfReach
from verify.model import Problem
from verify.progress import tell
from verify.training.explaining import Search
from verify.training.following import Gap, gaps
from verify.training.layouts import Account, layouts
from verify.training.log import Log

Agreement = Literal["follows", "explained", "departs", "inconclusive"]
_FITTED = 3
"""An account of fewer rows than this says little, since it may have been fitted to them."""


@dataclass(frozen=True, eq=False)
class Trial:
    """An account, and the rows that were compared under it."""

    account: Account
    gaps: tuple[Gap, ...]
    failure: str = ""
    """Why the path could not be followed to the last row, if it could not."""

    @classmethod
    def of(cls, account: Account, patient: bool = False) -> "Trial":
        """Compare up to the first row that departs, or if ``patient`` to the last."""
        found: list[Gap] = []
        try:
            for gap in gaps(account.problem, account.log):
                found.append(gap)
                if gap.departs and not patient:
                    break
        except (Diverged, Inconclusive, OutOfReach) as error:
            return cls(account, tuple(found), str(error))
        except FloatingPointError:
            return cls(account, tuple(found), f"{account.problem.rule} underflows in floats.")
        return cls(account, tuple(found))

    @property
    def departure(self) -> Gap | None:
        """The first row that rounding cannot account for."""
        return next((gap for gap in self.gaps if gap.departs), None)

    @property
    def telling(self) -> list[Gap]:
        """The rows whose tolerance is small enough to say anything."""
        return [gap for gap in self.gaps if gap.is_telling]

    @property
    def is_open(self) -> bool:
        """Whether the last rows were not reached, or could not have departed."""
        return bool(self.failure) or not self.gaps[-1].is_telling

    def agrees_past(self, row: int) -> bool:
        """Whether no row departs, and one from ``row`` on was able to."""
        return self.departure is None and any(gap.row >= row for gap in self.telling)


@dataclass(frozen=True, eq=False)
class Finding:
    """The log against the stated problem, and against the one that suits it best."""

    agreement: Agreement
    stated: Trial
    best: Trial
    is_cut_short: bool = False
    """Whether the search for an explanation left something untried."""
    partial: Trial | None = None
    """If nothing explains the log, the account that holds for longest, if not the stated one."""


def examine(problem: Problem, log: Log) -> Finding:
    """Compare a log with the problem's path. If it departs, look for a problem that it follows."""
    readings = layouts(problem, log)
    tell("comparing the log with the true path")
    stated = Trial.of(readings[0])
    if stated.agrees_past(0):
        if stated.is_open:
            return Finding("inconclusive", stated, stated)
        return Finding("explained" if stated.account.causes else "follows", stated, stated)
    # A path that is lost or diverges says nothing against the log, which may follow another.
    row, is_cut_short = stated.departure.row if stated.departure else 0, False
    partial, reached = None, row + _FITTED
    tried = {(stated.account.problem, stated.account.causes)}
    for reading in reversed(readings):
        search = Search(reading)
        for account in search:
            if (key := (account.problem, account.causes)) not in tried:
                tried.add(key)
                tell("trying an explanation on the whole log")
                if (trial := Trial.of(account)).agrees_past(row):
                    return Finding("inconclusive" if trial.is_open else "explained", stated, trial)
                if trial.departure and trial.departure.row >= reached and len(trial.telling) > 2:
                    partial, reached = trial, trial.departure.row + 1
        is_cut_short |= search.is_cut_short
    tell("comparing the log with the true path")
    if stated.departure is None:
        return Finding("inconclusive", stated, stated)
    # Rows that agreed before the departure vouch for the plain reading of the columns.
    reading = readings[0 if any(gap.is_telling for gap in stated.gaps[:-1]) else -1]
    return Finding("departs", stated, Trial.of(reading, patient=True), is_cut_short, partial)
