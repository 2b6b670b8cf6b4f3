"""A named function of the iterate."""

import re
from dataclasses import dataclass

from verify.errors import InputError
from verify.numbers import abbreviated


@dataclass(frozen=True)
class Quantity:
    """A name for a formula in the built-in quantities. That gives its value and its expansion."""

    name: str
    formula: str

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.formula, str)):
            raise InputError('a quantity is a name and a formula, as text: ("tilt", "w[1]/w[0]").')
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", self.name):
            raise InputError(
                f'"{abbreviated(self.name)}" cannot name a quantity. Use letters, digits and _.'
            )
