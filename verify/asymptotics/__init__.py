"""The symbolic side: series in t and its iterated logarithms, and expansions along the path."""

from verify.asymptotics.expansion import ExpandedTerm, Expansion
from verify.asymptotics.expression import Expression, Statement, parse_expression, parse_statement
from verify.asymptotics.monomial import Monomial
from verify.asymptotics.prediction import Prediction
from verify.asymptotics.series import Series

__all__ = [
    "ExpandedTerm",
    "Expansion",
    "Expression",
    "Monomial",
    "Prediction",
    "Series",
    "Statement",
    "parse_expression",
    "parse_statement",
]
