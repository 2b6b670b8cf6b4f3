"""Expressions and statements as values. ``grammar`` reads them from text."""

import enum
import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate

from verify.errors import InputError

CONSTANTS = (
    "t",
    "eta",
    "gamma",
    "N",
    "d",
    "depth",
    "R",
    "sigma_max",
    "alpha",
    "x",
    "w_hat",
    "init",
)
"""The names whose value does not depend on the iterate."""
OF_A_ROW = ("margin", "dual", "alpha", "x")
"""The names that take the index of a row."""
OVER_ROWS = ("sum_over", "min_over", "max_over")
_VECTORS = ("iterate", "w_hat", "init", "x")
_SIGNED = ("-", "log", "w", "margin", "min_margin", "sharpness", "dot", "change", *_VECTORS)


@dataclass(frozen=True)
class Expression:
    """A formula in t, the constants and the quantities.

    >>> from verify.quantities import parse_expression
    >>> parse_expression("eta*t*loss - 1/2").operator
    '-'
    """

    operator: str
    """``number``, a name, a function, one of ``OVER_ROWS``, or one of ``+ - * / ^``.

    ``w`` is a coordinate, and the whole vector is ``iterate``.
    """
    operands: tuple["Expression", ...] = ()
    value: Fraction = Fraction(0)
    """The number, or the index of a coordinate or a row."""
    text: str = field(default="", compare=False)
    variable: str = ""
    """The name that runs over the rows, in place of an index or after ``for``."""

    def __str__(self) -> str:
        return self.text

    def __sub__(self, other: "Expression") -> "Expression":
        # The text decides, since "3-1" is held as the number 2.
        depths = accumulate((x == "(") - (x == ")") for x in other.text)
        outside = "".join(x for x, depth in zip(other.text, depths, strict=True) if not depth)
        is_sum = re.search(r"^[+-]|(?<![*/^ ])(?<![0-9.][eE]) ?[+-]", outside)
        return Expression("-", (self, other), text=f"{self} - {f'({other})' if is_sum else other}")

    def parts(self) -> list["Expression"]:
        """Everything in it, the innermost first, ending with itself."""
        return [*(part for operand in self.operands for part in operand.parts()), self]

    def leaves(self) -> list["Expression"]:
        """The numbers, names and coordinates in it."""
        return [part for part in self.parts() if not part.operands]

    @property
    def uses_iterate(self) -> bool:
        """Whether its value depends on w(t)."""
        return any(leaf.operator not in (*CONSTANTS, "number") for leaf in self.leaves())

    @property
    def dimension_needed(self) -> int:
        """How many coordinates w must have."""
        return 1 + max((int(x.value) for x in self.leaves() if x.operator == "w"), default=0)

    @property
    def rows_needed(self) -> int:
        """How many rows the data must have."""
        return 1 + max((int(x.value) for x in self.leaves() if x.operator in OF_A_ROW), default=0)

    def require_shape(self, rows: int, dimension: int) -> None:
        """Raise if it speaks of a coordinate or a row that the data does not have."""
        if (last := self.dimension_needed - 1) >= dimension:
            raise InputError(
                f"there is no w[{last}]: the coordinates are w[0] to w[{dimension - 1}]."
            )
        if (last := self.rows_needed - 1) >= rows:
            raise InputError(f"there is no row {last}: the rows are 0 to {rows - 1}.")

    def uses(self, *operators: str) -> bool:
        """Whether any part of it has one of these operators."""
        return any(part.operator in operators for part in self.parts())

    @property
    def is_vector(self) -> bool:
        """Whether its value is a vector."""
        if self.operator in ("+", "-", "*", "/", "sum_over", "change"):
            return any(operand.is_vector for operand in self.operands)
        return self.operator in _VECTORS

    @property
    def never_negative(self) -> bool:
        """Whether its form alone shows that it is at least 0, wherever it has a value."""
        if self.operator == "^":
            base, power = self.operands
            return base.never_negative or (power.operator == "number" and power.value % 2 == 0)
        if self.operator in ("+", "*", "/", "min", "max", *OVER_ROWS):
            return all(operand.never_negative for operand in self.operands)
        if self.operator == "number":
            return self.value >= 0
        return self.operator not in _SIGNED


UNIT = Expression("number", value=Fraction(1), text="1")
ZERO = Expression("number", text="0")


class Relation(enum.Enum):
    """What a statement says of its two sides."""

    BIG_O = "O"
    LITTLE_O = "o"
    OMEGA = "Omega"
    THETA = "Theta"
    EQUIVALENT = "~"
    LIMIT = "->"
    AT_MOST = "<="
    CONVERGES = "converges"
    EQUAL = "="
    """Only in a condition on the problem."""


@dataclass(frozen=True)
class Statement:
    """A statement about t → ∞ or about every t, or a condition on the problem.

    ``A >= B`` is held as ``B <= A``, and ``increasing(A)`` as ``0 <= change(A)``.

    >>> from verify.quantities import parse_statement
    >>> print(parse_statement("angle_gap = O(1/log(t)^2)").meaning)
    there are C and T such that |angle_gap| ≤ C·|1/log(t)^2| for every t ≥ T
    """

    left: Expression
    relation: Relation
    right: Expression
    text: str = field(default="", compare=False)
    strict: bool = False
    """Whether an inequality is < rather than ≤."""
    start: str | None = None
    """For ``always``, the first t as typed. It is None in any other statement."""

    def __str__(self) -> str:
        return self.text

    @property
    def dimension_needed(self) -> int:
        """How many coordinates w must have."""
        return (self.left - self.right).dimension_needed

    @property
    def meaning(self) -> str:
        """The statement with its quantifiers over t written out."""
        a, b, below = self.left, self.right, "<" if self.strict else "≤"
        if self.start is not None:
            return f"{a} {below} {b} for every t ≥ {self.start}"
        return {
            Relation.BIG_O: f"there are C and T such that |{a}| ≤ C·|{b}|",
            Relation.LITTLE_O: f"for every ε > 0 there is T such that |{a}| ≤ ε·|{b}|",
            Relation.OMEGA: f"there are c > 0 and T such that |{a}| ≥ c·|{b}|",
            Relation.THETA: f"there are c > 0, C and T such that c·|{b}| ≤ |{a}| ≤ C·|{b}|",
            Relation.EQUIVALENT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε·|{b}|",
            Relation.LIMIT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε",
            Relation.AT_MOST: f"there is T such that {a} {below} {b}",
            Relation.CONVERGES: f"there is c and for every ε > 0 a T such that |{a} - c| ≤ ε",
        }[self.relation] + " for every t ≥ T"
