"""Expressions and statements as values. ``grammar`` reads them from text."""

import enum
import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate

from verify.errors import InputError

CONSTANTS = ("t", "eta", "gamma")
"""The names whose value does not depend on the iterate."""


@dataclass(frozen=True)
class Expression:
    """A formula in t, the constants and the quantities.

    >>> from verify.quantities import parse_expression
    >>> parse_expression("eta*t*loss - 1/2").operator
    '-'
    """

    operator: str
    """``number``, ``w``, a name, a function, or one of ``+ - * / ^``."""
    operands: tuple["Expression", ...] = ()
    value: Fraction = Fraction(0)
    """The number, or the index of ``w``."""
    text: str = field(default="", compare=False)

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

    def require_dimension(self, size: int) -> None:
        """Raise if it speaks of a coordinate that w does not have."""
        if (last := self.dimension_needed - 1) >= size:
            raise InputError(f"there is no w[{last}]: the coordinates are w[0] to w[{size - 1}].")

    @property
    def never_negative(self) -> bool:
        """Whether its form alone shows that it is at least 0, wherever it has a value."""
        if self.operator == "^":
            base, power = self.operands
            return base.never_negative or (power.operator == "number" and power.value % 2 == 0)
        if self.operator in ("+", "*", "/"):
            return all(operand.never_negative for operand in self.operands)
        if self.operator == "number":
            return self.value >= 0
        return self.operator not in ("-", "log", "w")


UNIT = Expression("number", value=Fraction(1), text="1")


class Relation(enum.Enum):
    """What a statement says of its two sides."""

    BIG_O = "O"
    LITTLE_O = "o"
    OMEGA = "Omega"
    THETA = "Theta"
    EQUIVALENT = "~"
    LIMIT = "->"
    AT_MOST = "<="


@dataclass(frozen=True)
class Statement:
    """A statement about t → ∞. ``eventually A >= B`` is held as ``eventually B <= A``.

    >>> from verify.quantities import parse_statement
    >>> print(parse_statement("angle_gap = O(1/log(t)^2)").meaning)
    there are C and T such that |angle_gap| ≤ C·|1/log(t)^2| for every t ≥ T
    """

    left: Expression
    relation: Relation
    right: Expression
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def dimension_needed(self) -> int:
        """How many coordinates w must have."""
        return (self.left - self.right).dimension_needed

    @property
    def meaning(self) -> str:
        """The statement with its quantifiers over t written out."""
        a, b = self.left, self.right
        return {
            Relation.BIG_O: f"there are C and T such that |{a}| ≤ C·|{b}|",
            Relation.LITTLE_O: f"for every ε > 0 there is T such that |{a}| ≤ ε·|{b}|",
            Relation.OMEGA: f"there are c > 0 and T such that |{a}| ≥ c·|{b}|",
            Relation.THETA: f"there are c > 0, C and T such that c·|{b}| ≤ |{a}| ≤ C·|{b}|",
            Relation.EQUIVALENT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε·|{b}|",
            Relation.LIMIT: f"for every ε > 0 there is T such that |{a - b}| ≤ ε",
            Relation.AT_MOST: f"there is T such that {a} ≤ {b}",
        }[self.relation] + " for every t ≥ T"
