"""Each quantity's first terms, read from ``theorems/formal/Statements.v``.

This file is what a referee must compare with the Coq statements. They take the tail exp(−u). For a
tail c·exp(−a·u), ``tail_normalisation`` says that a·w is such a run, with the step a·c·η.
"""

from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from verify.corollaries import constants
from verify.corollaries.constants import ANY, GAMMA, POSITIVE, ZERO, Constant, Signs
from verify.corollaries.estimate import Estimate, Size, limit, term
from verify.errors import Inconclusive
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.losses.loss import Loss
from verify.series.monomial import Monomial

_T, _LOG, _LOG_LOG = map(Monomial.log, range(3))
_NONNEGATIVE = POSITIVE | ZERO
_SOLUTION = "kkt_conditions_solution"
_LEVELS = "recursion_well_posed_exists"
_OFFSET = "w_tilde_exists_unique_offset"
EXISTENCE = (_SOLUTION, _LEVELS, _OFFSET)
"""The theorems that ŵ, the levels and w̃ exist, which the others take as given."""

Vector = tuple[str, str]
"""``w_hat``, ``init``, ``x`` or ``rho``, which is w − ŵ·log t/a; and the index of a row."""
W_HAT, RHO, INIT = ("w_hat", ""), ("rho", ""), ("init", "")


@dataclass(frozen=True)
class Meaning:
    """What a symbol stands for, under the tail exp(−u)."""

    latex: str
    text: str
    rows: frozenset[str] = frozenset()
    """The rows on which it depends."""


_OF_THE_DATA = {
    "gamma": (GAMMA, Meaning(r"\gamma", "the largest margin, 1/‖ŵ‖")),
    "eta": (constants.ETA, Meaning(r"\eta", "the step")),
    "N": (constants.ROWS, Meaning("N", "the number of rows")),
    "d": (constants.DIMENSION, Meaning("d", "the dimension")),
    "depth": (constants.DEPTH, Meaning("M", "the number of levels")),
    "R": (constants.RADIUS, Meaning("R", "the length of the longest row")),
    "sigma_max": (constants.SIGMA, Meaning(r"\sigma_{\max}", "the data's largest singular value")),
}
_DUAL = "α is the dual of greatest entropy"
_LIMITS = {
    "w_hat_2": (POSITIVE, r"\|\hat w_2\|", "‖ŵ_2‖, the length of the second level's SVM"),
    "rho": (_NONNEGATIVE, r"\|\rho\|", "‖ρ‖, where ρ is the limit of w − ŵ·log t"),
    "rho_perp": (
        _NONNEGATIVE,
        r"\|\rho_\perp\|",
        "the length across ŵ of ρ, the limit of w − ŵ·log t; it is 0 where ρ is parallel to ŵ",
    ),
    "kappa": (
        _NONNEGATIVE,
        r"\kappa",
        f"γ²·Σ α_n·log(max α/α_n), where {_DUAL}; it is 0 where the positive α_n are all equal",
    ),
    "b": (ANY, "b", f"γ·Σ α_n·log(η/α_n), where {_DUAL}"),
    "lambda_max": (
        POSITIVE,
        r"\lambda_{\max}",
        f"the largest eigenvalue of Σ α_n·x_n·x_nᵀ, where {_DUAL}",
    ),
}


def covers(loss: Loss) -> bool:
    """Whether the theorems' hypotheses hold for this loss, at every step inside its bound.

    Of the losses c·exp(−a·u), which have no β, Coq's step bound names only exp(−u).
    """
    if loss.tail is None or not (loss.decreasing and loss.keeps_slope):
        return False
    unit = loss.tail.rate == loss.tail.scale == 1
    return unit if loss.is_exponential else loss.smoothness is not None


class Facts:
    """What is known at depth 1, or else at every greater depth. It notes the theorems it uses.

    The ``loss`` must be covered. None stands for both the logistic and the exponential one.
    """

    def __init__(self, deep: bool, loss: Loss | None = None, step: Fraction | None = None) -> None:
        self.deep = deep
        self.theorems = {_SOLUTION}
        self.meanings: dict[Constant, Meaning] = dict(_OF_THE_DATA.values())
        self._built_in = loss in (None, LOGISTIC, EXPONENTIAL)
        tail = loss and loss.tail
        self._rate = sp.Rational(tail.rate if tail else 1)
        self._eta = constants.ETA if step is None else sp.Rational(step)
        if tail and not tail.rate == tail.scale == 1:
            self.theorems.add("tail_normalisation")

    def named(self, name: str, possible: Signs, meaning: Meaning) -> Constant:
        """A symbol for a constant of the problem."""
        self.meanings[found := constants.symbol(name, possible)] = meaning
        return found

    def _limit(self, name: str, *theorems: str) -> Constant:
        self.theorems.update(theorems, [_LEVELS])
        possible, latex, text = _LIMITS[name]
        return self.named(name, possible, Meaning(latex, text))

    def quantity(self, name: str) -> Estimate:
        """A quantity that has no index, and that is not defined by others."""
        a, eta = self._rate, self._eta
        match name:
            case "t":
                return term(1, _T)
            case "eta":
                return term(eta)
            case "depth" if not self.deep:
                return term(1)
            case _ if name in _OF_THE_DATA:
                return term(_OF_THE_DATA[name][0])
            case "loss":
                self.theorems.add("rate_loss")
                return limit(1 / (a**2 * eta * GAMMA**2), _T**-1)
            case "residual" if self.deep:
                return limit(self._limit("w_hat_2", "bounded_residual_converse") / a, _LOG_LOG)
            case "residual":
                return limit(self._limit("rho", "residual_converges", _OFFSET), nonnegative=True)
            case "direction_gap":
                return self._direction_gap("rate_direction")
            case "angle_gap":
                return self._direction_gap("rate_angle") ** Fraction(2) * term(sp.S.Half)
            case "margin_gap":
                kappa = self._limit("kappa", "rate_margin", "rate_margin_constant", _OFFSET)
                return limit(GAMMA * kappa, _LOG**-1, nonnegative=True)
            case "grad_norm":
                # −η·t·∇𝓛 = Σ dual_n·x_n tends to Σ α_n·x_n = ŵ/a.
                self._follow_the_path()
                return limit(1 / (a * eta * GAMMA), _T**-1)
            case "sharpness" if self._built_in:
                # A tail bounds only ℓ′. For these two losses ℓ″/|ℓ′| tends to 1.
                self._follow_the_path()
                return limit(self._limit("lambda_max") / eta, _T**-1)
        raise Inconclusive(f"the theorems give no term of {name}")

    def _direction_gap(self, theorem: str) -> Estimate:
        if self.deep:
            return limit(GAMMA * self._limit("w_hat_2", theorem), _LOG_LOG / _LOG)
        across = self._limit("rho_perp", theorem)
        return limit(self._rate * GAMMA * across, _LOG**-1, nonnegative=True)

    def _follow_the_path(self) -> None:
        """Use that a·w = Σ ŵ_m·L_m + p + o(1), where p agrees with w̃ on the support vectors."""
        self.theorems.update(["residual_converges", _LEVELS, _OFFSET])

    @property
    def iterate(self) -> dict[Vector, Estimate]:
        """w, as a combination of vectors whose products are known."""
        return {W_HAT: term(1 / self._rate, _LOG), RHO: term(1)}

    def alpha(self, row: str) -> Constant:
        """The limit of a row's dual."""
        self.theorems.update([_LEVELS, _OFFSET])
        text = f"row {row}'s entry in the dual of greatest entropy"
        meaning = Meaning(rf"\alpha_{{{row}}}", text, frozenset({row}))
        return self.named(f"alpha[{row}]", _NONNEGATIVE, meaning)

    def dual(self, row: str) -> Estimate:
        """On S_1, a·x·w − log t tends to x·w̃. On any other row it tends to infinity."""
        self._follow_the_path()
        return limit(self.alpha(row), nonnegative=True)

    def sum_of_alphas(self) -> Constant:
        """Σ α_n."""
        self.theorems.add("kkt_conditions")
        return 1 / (self._rate * GAMMA**2)

    def dot(self, one: Vector, other: Vector) -> Estimate:
        """An inner product. A vector ``e`` is the axis with that index."""
        if one == other == RHO:
            return self.quantity("residual") ** Fraction(2)
        if RHO not in (one, other):
            return term(self._fixed_product(*sorted((one, other))))
        self._follow_the_path()
        fixed = other if one == RHO else one
        if fixed == W_HAT:  # The later levels are orthogonal to ŵ.
            return limit(self._limit("b") / GAMMA)
        if self.deep:
            return Estimate((), Size(_LOG_LOG, True))
        return limit(self._product(fixed, RHO, ANY))

    def _fixed_product(self, one: Vector, other: Vector) -> Constant:
        if one == other == W_HAT:
            return 1 / GAMMA**2
        if one == W_HAT and other[0] == "x":
            row = other[1]
            text = f"x_{row}·ŵ − 1, which is 0 for a support vector"
            meaning = Meaning(f"s_{{{row}}}", text, frozenset({row}))
            return 1 + self.named(f"slack[{row}]", _NONNEGATIVE, meaning)
        possible = ANY if one != other else POSITIVE if one[0] == "x" else _NONNEGATIVE
        return self._product(one, other, possible)

    def _product(self, one: Vector, other: Vector, possible: Signs) -> Constant:
        names = [f"{name}[{index}]" if index else name for name, index in (one, other)]
        rows = frozenset(index for name, index in (one, other) if name == "x")
        latex = r" \cdot ".join(_LATEX[name].replace("#", index) for name, index in (one, other))
        text = " and ".join(_WORDS[name].replace("#", index) for name, index in (one, other))
        meaning = Meaning(f"({latex})", f"the inner product of {text}", rows)
        return self.named(f"dot({', '.join(names)})", possible, meaning)


_LATEX = {"w_hat": r"\hat w", "rho": r"\rho", "init": "w(0)", "x": "x_{#}", "e": "e_{#}"}
_WORDS = {
    "w_hat": "ŵ",
    "rho": "the limit of w − ŵ·log t",
    "init": "the start",
    "x": "row #",
    "e": "axis #",
}
