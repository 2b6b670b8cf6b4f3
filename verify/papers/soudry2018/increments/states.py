"""The residual r = w − q at one step, and the terms of its increment.

With W_n = η·exp(−x_n·q) and z_n = x_n·r, one step changes r by

    Δr = (D − lag) + Σ_supports W_n·(γ_n·exp(−z_n) − 1)·x_n + Σ_slack W_n·γ_n·exp(−z_n)·x_n.

Each term keeps its relative precision at any t. At depth 1, D = 0, and the inner products of the
three parts with r are the terms (I), (III) and (II) of Appendix A.5.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from verify.claims.case import Case, once
from verify.dynamics import gradient, total_loss
from verify.errors import Inconclusive
from verify.linalg import column
from verify.model import Horizon
from verify.numbers import Ball, ball, dot, norm, precision, total
from verify.papers.soudry2018.increments.clock import expm1
from verify.papers.soudry2018.increments.path import LAST, Column, LemmaPath, Moment, Row, path_of

CONSTRUCTED_AT = (Horizon(1, 12), Horizon(1, 1000), LAST)
JUST_OVER = 1 + Fraction(1, 10**20)
"""The lemmas' ε are 1 and 1/10. A restoring term is weakest where |z| has just reached ε."""
RUN = 16


@dataclass(frozen=True)
class Term:
    """One row's share of the increment."""

    row: Row
    z: Ball
    weight: Ball
    """W = η·exp(−x·q)."""
    log_factor: Ball
    """log γ at the row's true margin."""
    force: Ball
    """The row's coefficient in Δr."""

    @property
    def value(self) -> Ball:
        """The row's term of Δr·r."""
        return self.force * self.z


class State:
    """A residual at one step: a true iterate's, or one that was constructed."""

    def __init__(
        self, moment: Moment, r: Column, *, constructed: bool, previous: "State | None" = None
    ) -> None:
        self.moment, self.r, self.constructed, self.previous = moment, r, constructed, previous
        self.path, self.clock = moment.path, moment.clock
        self.t, self.digits = moment.t, moment.digits
        with precision(self.digits):
            w = (moment.q + r) / ball(self.path.tail.rate)
            self.w = tuple(w.entries())
            """The iterate, in the problem's own coordinates."""
            margins, z = (self.path.rows * w).entries(), (self.path.rows * r).entries()
            self.supports = [self._term(row, margins, z, True) for row in self.path.supports]
            self.slack = [self._term(row, margins, z, False) for row in self.path.slack]
            self.size = norm(r)
            """‖r‖."""
            self.drift_term = dot(moment.defect - moment.lag, r)
            self.support_term = total(term.value for term in self.supports)
            self.slack_term = total(term.value for term in self.slack)
            self.growth = self.drift_term + self.support_term + self.slack_term
            """Δr·r."""

    @cached_property
    def increment(self) -> Column:
        """Δr, from its three parts."""
        with precision(self.digits):
            forces = {term.row.index: term.force for term in self.supports + self.slack}
            return self.moment.defect - self.moment.lag + self.path.pull(forces)

    @cached_property
    def descent(self) -> Column:
        """w(t + 1) − w(t), from the engine's gradient, which knows nothing of the geometry."""
        problem = self.path.problem
        with precision(self.digits):
            return column(gradient(problem, self.w)) * ball(-problem.step * self.path.tail.rate)

    @cached_property
    def on_supports(self) -> Ball:
        """‖P_M r‖."""
        with precision(self.digits):
            return norm(self.path.projector * self.r)

    @cached_property
    def energy(self) -> Ball:
        """The descent lemma's bound on the sum of ‖w(u + 1) − w(u)‖² over u ≥ t."""
        with precision(self.digits):
            return descent_energy(self.path, self.w)

    def _term(self, row: Row, margins: list[Ball], z: list[Ball], support: bool) -> Term:
        n = row.index
        weight, log_factor = self.moment.weights[n], self.path.problem.loss.log_factor(margins[n])
        excess = log_factor - z[n]
        force = weight * (expm1(excess) if support else excess.exp())
        return Term(row, z[n], weight, log_factor, force)


def descent_energy(path: LemmaPath, w: tuple[Ball, ...]) -> Ball:
    """η·𝓛(w)/(1 − Bη/2), which bounds the squared lengths of all the steps from w on."""
    problem = path.problem
    if problem.step_bound is None or not ball(problem.step) < problem.step_bound:
        return Ball("inf")
    room = 1 - ball(problem.step) / problem.step_bound
    return ball(problem.step * path.tail.rate**2) * total_loss(problem, w) / room


def iterates_at(case: Case, moments: Iterable[Moment]) -> list[State]:
    """The true iterates at these moments, as far as the engine gets."""
    states: list[State] = []
    for moment in moments:
        try:
            w = case.w(moment.t)
        except Inconclusive:
            if not states:
                raise
            break
        with precision(moment.digits):
            r = column(w) * ball(moment.path.tail.rate) - moment.q
        states.append(State(moment, r, constructed=False, previous=states[-1] if states else None))
    return states


@once
def iterates(case: Case) -> list[State]:
    """The true iterates at the usual horizons, evaluated once for all claims."""
    return iterates_at(case, path_of(case).moments)


@once
def consecutive(case: Case) -> list[State]:
    """A run of ``RUN`` true iterates, one step apart, from the first horizon that has them."""
    path = path_of(case)
    first = path.moments[0].t.steps if path.moments else None
    steps = () if first is None else range(first, first + RUN)
    return iterates_at(case, (Moment(path, Horizon(t)) for t in steps))


@once
def constructed(case: Case) -> list[State]:
    """States r = s·ŵ, which have z_n = s on every support, for twelve values of s.

    The lemmas bound Δr·r as a function of t and r, so they must hold at these too. Five sizes come
    with each sign. At log ψ + (log γ)/2 of the last support, the tail factor makes its term
    greatest, and at half of that ψ does. A true iterate passes through such places only briefly.
    """
    path, states = path_of(case), []
    for moment in (moment for moment in path.moments if moment.t in CONSTRUCTED_AT):
        with precision(moment.digits):
            t, log_t = moment.clock.logs[:2]
            small = (1 / (4 * x) for x in (t, t.sqrt(), log_t))
            sizes = (*small, ball(JUST_OVER / 10), ball(JUST_OVER))
            worst = _worst_residual(moment)
            for s in (*sizes, *(-size for size in sizes), worst / 2, worst):
                states.append(State(moment, path.w_hat[1] * s, constructed=True))
    return states


def _worst_residual(moment: Moment) -> Ball:
    path, row = moment.path, moment.path.supports[-1]
    margin = (path.rows * moment.q)[row.index, 0] / ball(path.tail.rate)
    return (moment.log_psi(row) + path.problem.loss.log_factor(margin) / 2).mid()
