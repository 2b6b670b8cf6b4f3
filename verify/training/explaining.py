"""Other problems that a log may have come from. Its early rows propose them, in floats.

Nothing here is a finding: the caller confirms each proposal against the whole log.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, pairwise
from typing import cast

import numpy as np

from verify.dynamics import follow
from verify.dynamics.stepped.objective import Objective
from verify.dynamics.stepped.run import step_limit
from verify.errors import Inconclusive, InputError
from verify.losses.loss import Floats
from verify.model import Optimizer, Problem
from verify.model.risk import plain_path
from verify.numbers import rational, rational_text, short
from verify.progress import tell
from verify.training.following import gaps, quick_steps, spread, stepped_until
from verify.training.layouts import Account, Cause

_DESCENTS = ("gd", "heavy-ball", "nesterov")
_FITTED_ROWS = 6
_SHORT = 2
"""A setting with more digits may only make up for a wrong count of t, so it waits its turn."""
_GROWTH = 30
"""Each fit that needs more rows reaches this many times as far."""
_FAR = 1e10
"""The misfit of a run that fails."""

Settings = dict[str, Fraction]


@dataclass(frozen=True)
class _Model:
    """A rule, or the problem's own, and the settings to fit besides the step."""

    rule: str = ""
    free: tuple[str, ...] = ()


class _Spent(Exception):
    """The search has taken as many steps as it may."""


class Search:
    """The proposals for one reading of a log, the simplest first."""

    def __init__(self, account: Account) -> None:
        self._account, problem = account, account.problem
        self._steps_left = step_limit(problem) // 10
        self.is_cut_short = False
        """Whether it ended for want of time, or of early rows."""

    def __iter__(self) -> Iterator[Account]:
        starts = list(_starts(self._account))
        # A fresh start at a later row can hide a small cause before it, so that comes last.
        late = [x for x in starts if self._account.log.times[0] and not x.log.times[0]]
        try:
            yield from self._from([x for x in starts if x not in late])
            yield from self._from(late)
        except _Spent:
            self.is_cut_short = True

    def _from(self, starts: list[Account]) -> Iterator[Account]:
        yield from starts
        problem = self._account.problem
        if starts and not problem.data.mean:
            data = problem.data.weighted(mean=True)
            yield from (_with(one, one.problem.replace(data=data)) for one in starts)
        # Only a model that fits the earliest rows is fitted to more.
        alive: dict[_Model, dict[Account, Settings | None]]
        alive = {model: dict.fromkeys(starts) for model in _models(problem)}
        for stage in range(3):
            for model, earlier in alive.items():
                alive[model], longer = {}, []
                for start, guess in earlier.items():
                    fit = _Fit(self, start, model, stage)
                    if not (fit.is_possible and (best := fit.best(guess))):
                        continue
                    if fit.may_grow:
                        alive[model][start] = best
                    digits, account = fit.simplest(best)
                    if digits <= _SHORT * (1 + len(model.free)):
                        yield account
                    else:
                        longer.append((digits, account))
                yield from (account for _, account in sorted(longer, key=lambda x: x[0]))

    def spend(self, steps: int) -> None:
        """Count steps against the search's limit."""
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _Spent


def _models(problem: Problem) -> list[_Model]:
    if not problem.rule.built_in:
        return []
    if problem.rule.name not in _DESCENTS:
        return [_Model()]
    rule = "nesterov" if problem.rule.name == "nesterov" else "heavy-ball"
    return [
        _Model(),
        *[_Model("gd")] * (problem.rule.name != "gd"),
        _Model(rule, ("momentum",)),
        _Model("", ("weight_decay",)),
        _Model(rule, ("weight_decay", "momentum")),
        _Model("adam"),
    ]


def _starts(account: Account) -> Iterator[Account]:
    """The ways to count t and to start that the log's first row allows."""
    problem, log = account.problem, account.log

    def is_start(row: int) -> bool:
        apart = np.linalg.norm(log.w[row] - np.array(problem.init, dtype=float))
        return bool(apart <= log.written[row] + log.unit * np.linalg.norm(log.w[row]))

    first = log.times[0]
    if first or is_start(0):
        yield account
    if first or not is_start(0):
        cause = Cause("shift", "t off by one, so that its row t is w(t + 1)")
        yield account.changed(cause, times=[t + 1 for t in log.times])
    if first > 1 or (first == 1 and is_start(0) and len(log.times) > 1):
        cause = Cause("shift", "t off by one, so that its row t is w(t − 1)")
        yield account.changed(cause, times=[t - 1 for t in log.times])
    if len(log.times) > 1 and not is_start(0) and problem.data.has_coordinates:
        own = problem.replace(init=log.w[0].tolist())
        options = ("--init", ",".join(map(repr, log.w[0].tolist())))
        words = "a start at its first row" + f", so that t = {first} counts as 0" * bool(first)
        times = [t - first for t in log.times]
        yield account.changed(Cause("start", words, options), own, times=times)


def _with(account: Account, found: Problem) -> Account:
    """The account for another step, loss or rule, with each difference as a cause."""
    given, causes = account.problem, []
    size, step = found.data.examples, _text(found.step)
    if found.data.mean != given.data.mean:
        words = f"a mean loss with step {step}, which is a sum with step {_text(found.step / size)}"
        causes.append(Cause("mean", words, ("--mean", "--step", step)))
    elif found.step != given.step:
        words = f"the step {step}"
        if found.rule.name in _DESCENTS and size > 1 and not found.weight_decay:
            other = ("sum", found.step / size) if found.data.mean else ("mean", found.step * size)
            words += f", which is a {other[0]} loss with step {_text(other[1])}"
        causes.append(Cause("step", words, ("--step", step)))
    if found.rule != given.rule:
        options = ["--optimizer", found.rule.name]
        if found.rule.name in _DESCENTS[1:] and found.rule.law:
            options += ["--momentum", _text(found.rule.law.momentum)]
        causes.append(Cause("optimizer", str(found.rule), tuple(options)))
    if found.weight_decay != given.weight_decay:
        decay = _text(found.weight_decay)
        causes.append(Cause("weight_decay", f"weight decay {decay}", ("--weight-decay", decay)))
    return Account(found, account.log, (*account.causes, *causes))


def _text(value: Fraction) -> str:
    """Exactly: as the decimal that a script would have, if there is one."""
    decimal = f"{float(value):.12g}"
    return decimal if rational(decimal) == value else rational_text(value)


class _Fit:
    """The settings of one model that best fit the early rows of a log, by least squares."""

    def __init__(self, search: Search, account: Account, model: _Model, stage: int) -> None:
        self._search, self._account, self._model = search, account, model
        self._problem, times = account.problem, account.log.times
        if model.rule:
            self._problem = self._problem.replace(optimizer=self._rule(model.rule))
        first, quick = int(not times[0]), quick_steps(self._problem)
        # The last row is never fitted, unless it is the only one.
        most = max(first + 1, len(times) - 1)
        reach = min(quick, max(times[first], 4) * _GROWTH**stage)
        end = min(most, max(first + 2, bisect_right(times, reach)))
        self._log = account.log.rows([*range(first), *spread(times[:end], _FITTED_ROWS, first)])
        self.may_grow = end < most and times[end] <= quick
        last, numbers = self._log.times[-1], account.log.w[first:].size
        has_engine = stepped_until(self._problem, ()) <= quick and not (model.rule or model.free)
        is_flow = not stepped_until(self._problem, ())
        self._is_stepped = last <= 2 * quick and not is_flow
        is_cheap = self._is_stepped or has_engine
        search.is_cut_short |= not is_cheap
        self.is_possible = is_cheap and numbers > 1 + len(model.free)

    def _rule(self, name: str, momentum: Fraction | None = None) -> Optimizer:
        chosen = cast(Optimizer, self._problem.optimizer)
        return replace(
            chosen, name=name, momentum=chosen.momentum if momentum is None else momentum
        )

    def best(self, guess: Settings | None) -> Settings | None:
        """The settings that fit best, or None if they do not fit within rounding."""
        tell(f"fitting {self._problem.rule.name} to the log, up to t = {self._log.times[-1]:,}")
        try:
            self._objective = Objective.of(self._problem)
            best = self._solved(guess or self._guess(), self._model.free)
            self._search.spend(3 * min(self._log.times[-1], quick_steps(self._problem)))
            found = list(gaps(self._set(best), self._log))
        except (InputError, Inconclusive):
            return None
        if any(gap.departs for gap in found) or not found[-1].is_telling:
            return None
        self._tolerances = np.array([gap.tolerance for gap in found])
        return best

    def simplest(self, best: Settings) -> tuple[int, Account]:
        """The shortest decimals near the ``best`` that fit too, and their count of digits."""
        data = self._problem.data
        may_be_mean = not data.mean and data.examples > 1 and self._problem.rule.name in _DESCENTS
        scales = (1, data.examples) if may_be_mean else (1,)
        digits, scale, rounded = min(self._rounded(best, scale) for scale in scales)
        problem = self._set(rounded)
        if scale > 1:
            step, decay = problem.step * scale, problem.weight_decay / scale
            problem = problem.replace(mean=True, step=step, weight_decay=decay)
        return digits, _with(self._account, problem)

    def _rounded(self, best: Settings, scale: int) -> tuple[int, int, Settings]:
        """Round each setting in turn, as it is for a loss over ``scale``, and fit the rest anew."""
        total, names = 0, (*self._model.free, "step")
        for k, name in enumerate(names):
            factor = {"step": Fraction(scale), "weight_decay": Fraction(1, scale)}.get(name, 1)
            stated = [(0, self._account.problem.step)] * (name == "step")
            for digits, value in (*stated, *_decimals(best[name] * factor)):
                tried = best | {name: value / factor}
                if name == "momentum":
                    if value >= 1:
                        continue
                    tried["step"] *= (1 - value) / (1 - best[name])
                tried = tried if name == "step" else self._solved(tried, names[k + 1 : -1])
                if (np.linalg.norm(self._misfit(tried), axis=1) <= self._tolerances).all():
                    best, total = tried, total + digits
                    break
            else:
                total += 17
        return total, scale, best

    def _guess(self) -> Settings:
        """The best of a few settings, from a step that is too small to one that is not."""
        problem, log, free = self._problem, self._log, self._model.free
        start, row = np.array(problem.init, dtype=float), int(not log.times[0])
        t, move = log.times[row], log.w[row] - start
        if not self._is_stepped:
            return {"step": self._step_by_time(t, float(np.linalg.norm(move)), start)}
        with np.errstate(all="ignore"):  # No later gradient is as long as the first.
            least = np.linalg.norm(move) / np.linalg.norm(self._objective.gradient(start)) / t
        least = least if problem.rule.law else np.abs(move).max() / t
        if not 1e-40 < least < 1e40:
            raise Inconclusive("the log suggests no step.")
        own = problem.rule.law.momentum if problem.rule.law else Fraction(0)
        guesses = []
        for momentum in (Fraction(1, 2), Fraction(9, 10)) if "momentum" in free else (own,):
            for pace in (least * 3**k for k in range(2 + int(math.log(t, 3)))):
                guess = {"step": Fraction(pace) * (1 - momentum), "momentum": momentum}
                guess["weight_decay"] = Fraction(0.01 / (pace * log.times[-1]))
                guesses.append({name: guess[name] for name in ("step", *free)})
        return min(guesses, key=lambda guess: float(np.linalg.norm(self._misfit(guess))))

    def _step_by_time(self, t: int, moved: float, start: Floats) -> Fraction:
        """Late on, w depends on the step times t. So find when the stated path has gone as far."""
        run, marks = follow(self._problem, 8), t * np.geomspace(1e-6, 1e9, 2**14)

        def reach(mark: float) -> float:
            return float(np.linalg.norm(np.array(run.at(int(mark)).w, dtype=float) - start))

        found = bisect_right(marks.tolist(), moved, hi=len(marks) - 1, key=reach)
        return self._problem.step * Fraction(marks[found] / t)

    def _solved(self, start: Settings, free: tuple[str, ...]) -> Settings:
        """Fit the step and the ``free`` settings. The unknowns are about 1, and hardly coupled."""
        from scipy.optimize import least_squares

        pace = float(start["step"] / (1 - start.get("momentum", 0)))
        units = {"momentum": 1.0, "weight_decay": 1 / (pace * self._log.times[-1])}

        def settings(x: Floats) -> Settings:
            if not np.isfinite(x).all():
                return start
            found = start | {k: Fraction(y * units[k]) for k, y in zip(free, x[1:], strict=True)}
            step = pace * math.exp(x[0] - 1) * (1 - float(found.get("momentum", 0)))
            return found | {"step": Fraction(step)}

        size = np.linalg.norm(self._log.w) or 1.0
        tops = [30, *(0.9999 if name == "momentum" else np.inf for name in free)]
        with np.errstate(all="ignore"):
            solution = least_squares(
                lambda x: self._misfit(settings(x)).ravel() / size,
                np.minimum([1.0, *(float(start[name]) / units[name] for name in free)], tops),
                bounds=([-30] + [0] * len(free), tops),
                diff_step=None if self._is_stepped else 1e-5,
                ftol=1e-3,
                xtol=1e-13,
                gtol=1e-15,
                max_nfev=40,
            )
        return settings(solution.x)

    def _set(self, settings: Settings) -> Problem:
        changes: dict[str, object] = dict(settings)
        if changes.pop("momentum", None) is not None:
            changes["optimizer"] = self._rule(self._model.rule, momentum=settings["momentum"])
        return self._problem.replace(**changes)

    def _misfit(self, settings: Settings) -> Floats:
        problem, times = self._set(settings), self._log.times
        self._search.spend(10 + (times[-1] if self._is_stepped else 2 * quick_steps(problem)))
        points = [np.array(problem.init, dtype=float)]
        try:
            if self._is_stepped:
                objective = replace(self._objective, problem=problem, step=float(problem.step))
                path = plain_path(problem, points[0].copy(), objective, problem.rule)
                with np.errstate(all="ignore"):
                    for before, after in pairwise(sorted({0, *times})):
                        points.append(np.array(next(islice(path, after - before - 1, None))))
            else:
                run = follow(problem, 8)
                points += [np.array(run.at(t).w, dtype=float) for t in times if t]
        except (InputError, Inconclusive):
            return np.full(self._log.w.shape, _FAR)
        apart = np.array(points[-len(times) :]) - self._log.w
        return np.asarray(np.nan_to_num(apart, nan=_FAR).clip(-_FAR, _FAR))


def _decimals(value: Fraction) -> Iterator[tuple[int, Fraction]]:
    """Ever longer roundings of a number, as decimals and as 1/n, each with its digits."""
    for digits in range(1, 13):
        yield digits, rational(short(value, digits, longest=0))
        if 0 < value < 1 and len(str(whole := round(1 / value))) == digits <= 3:
            yield digits + 1, Fraction(1, whole)
