"""The one grammar of expressions, statements and loss formulas."""
