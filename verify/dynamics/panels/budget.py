"""The limit on the work of one trajectory.

Work is counted from the sizes of the operations, in units of roughly a microsecond, and never from
a clock. So a problem gets the same answer, or the same refusal, on every machine.
"""

from verify.dynamics.panels.system import System
from verify.errors import Inconclusive
from verify.model import Dataset
from verify.optimisers.recurrence import Law

_STEP_WORK = 4e6
_PANEL_WORK = 1e8
_ILL_CONDITIONED_PANELS = 40


def _slowdown(digits: int) -> float:
    return 1 + float((digits / 120) ** 1.5)


def _basis_work(rank: int, dimension: int, bits: int) -> float:
    words = rank * (bits + 3) / 64
    return float(rank**2 * (rank + dimension) * (0.03 + words**1.5 / 500))


def expected_seconds(data: Dataset) -> float:
    """Roughly what a long horizon costs in balls. Only a few rows are read."""
    sample = data.take(range(0, data.size, 1 + data.size // 8))
    rank, bits = min(data.size, data.dimension), max(map(abs, sample.entries)).bit_length()
    return (30 * _basis_work(rank, data.dimension, bits) + 90 * data.size * data.dimension) / 1e6


def _cause(law: Law) -> str:
    """What keeps the iterates of this rule from becoming smooth."""
    if law.schedule.grows:
        return " A step that grows is past the stability threshold, for a time or for good."
    if law.normalised:
        return (
            " They have settled on no stable point or short cycle, as happens near the stability "
            "threshold and in the chaos beyond it. `verify analyze` gives the threshold."
        )
    return " With this decay, the step may be past the stability threshold." if law.decay else ""


class Budget:
    """Raises ``Inconclusive`` once the real steps or the panels have used their share."""

    def __init__(self, system: System, digits: int) -> None:
        self._system = system
        self._step = 10 * system.clock.updates + system.size * (2 + system.dimension / 10)
        self._walkers = 1 if system.contracts else 2.5
        # Heavy ball rings like β^(t/2) however large the data is, so it gets the steps for that.
        ringing = 10 * (digits + 10) * min(100, float(system.momentum / (1 - system.momentum)))
        least = (4000 + ringing * self._walkers) * self._step
        self._step_limit = max(_STEP_WORK, least) * max(1, digits / 40) ** 2
        self._panel_limit = max(_PANEL_WORK, 40_000 * self._step)
        self._attempt_limit = 1000 + 10 * digits + 20 * min(system.size, system.dimension)
        self._step_work = self._panel_work = 0.0
        self._steps = self._attempts = self._ill_conditioned = 0

    def spend_on_steps(self, count: int, digits: int, remaining: int | None) -> None:
        """Pay for real steps. A horizon that is ``remaining`` steps away may stretch the limit."""
        cost = self._step * self._walkers * _slowdown(digits)
        near = (
            remaining is not None and remaining < (10 * self._step_limit - self._step_work) / cost
        )
        if self._step_work + count * cost > self._step_limit and not near:
            raise Inconclusive(
                f"the iterates still oscillate or turn sharply after {self._steps} real steps, "
                f"the limit for data of this size.{_cause(self._system.law)} Use a smaller step or "
                "an earlier horizon."
            )
        self._steps += count
        self._step_work += count * cost

    def spend_on_attempt(self) -> None:
        """Pay for trying a panel."""
        if self._attempts >= self._attempt_limit:
            raise Inconclusive(
                f"the path bends too often to follow within the limit of {self._attempt_limit} "
                "panels. Use an earlier horizon."
            )
        if self._panel_work > self._panel_limit:
            raise Inconclusive(
                f"the limit on work was reached after {self._attempts} panels. "
                "Ask for fewer digits or an earlier horizon."
            )
        self._attempts += 1

    def spend_on_ill_conditioning(self) -> None:
        """Pay for a panel that floats could not correct. Shorter ones only put off the end."""
        self._ill_conditioned += 1
        if self._ill_conditioned > _ILL_CONDITIONED_PANELS:
            raise Inconclusive(
                "the forces on w cancel to more digits than the limit of about 12, as they do "
                "at a flat minimum of the loss, or when the step is at the very edge of stability. "
                "Use an earlier horizon or another step."
            )

    def spend_on_basis(self) -> None:
        """Pay for an exact basis, whose integers grow with the rank. Several will be needed."""
        system, rank = self._system, self._system.rank
        cost = _basis_work(rank, system.dimension, system.bits)
        if 10 * cost > self._panel_limit:
            raise Inconclusive(
                f"the rows span {rank} dimensions, past the limit on work for long horizons. "
                "Use fewer columns, or numbers with fewer digits."
            )
        self._panel_work += cost

    def spend_on_floats(self, degree: int, directions: int) -> None:
        """Pay for a panel's float solution."""
        jacobians = self._system.size * degree * (0.2 + directions**2 / 2000)
        self._panel_work += jacobians + (degree * directions) ** 3 / 30_000

    def spend_on_panel(
        self, degree: int, directions: int, rows: int, passes: int, digits: int
    ) -> None:
        """Pay for a panel's refinement."""
        each = degree * (rows * (2 + directions / 20) + directions * (2 + degree / 40))
        self._panel_work += (passes * each + degree**2) * _slowdown(digits)
