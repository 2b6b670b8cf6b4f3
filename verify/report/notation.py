"""Numbers and formulas as a reader of the paper writes them."""

import re

from markupsafe import Markup, escape

from verify.quantities import BUILT_IN
from verify.records.datasets import DatasetRecord

QUANTITIES = {name: f"${quantity.latex}$" for name, quantity in BUILT_IN.items()}
_TOWER = re.compile(r"10\^(?:\(([0-9.e^]+)\)|(-?[0-9]+(?:\.[0-9]+)?(?:\^[0-9]+)?))")
_SCIENTIFIC = re.compile(r"(?<![\w.])([0-9]+(?:\.[0-9]+)?)e\+?(-?[0-9]+)(?!\w)")


def powers(text: str) -> Markup:
    """Raise the exponents in a sentence of ours.

    >>> print(powers("from 2.5e8 to 10^(10^100)"))
    from 2.5×10<sup>8</sup> to 10<sup>10<sup>100</sup></sup>
    """
    html = _TOWER.sub(lambda m: f"10<sup>{powers(m[1] or m[2])}</sup>", str(escape(text)))
    html = _SCIENTIFIC.sub(
        lambda m: f"{m[1] + '×' if m[1] != '1' else ''}10<sup>{m[2]}</sup>", html
    )
    html = re.sub("(?<=ŵ)_([0-9])", r"<sub>\1</sub>", html)
    return Markup(html.replace("<sup>-", "<sup>\N{MINUS SIGN}"))


def signed(number: str) -> Markup:
    """A number with a true minus sign and a raised exponent.

    >>> print(signed("-1.5e-7"), signed("0e-30"))
    −1.5×10<sup>−7</sup> 0 ± 10<sup>−30</sup>
    """
    return powers(re.sub("^0e", "0 ± 1e", re.sub("^-", "\N{MINUS SIGN}", number)))


def predicted_path(depth: int, tail_rate: str = "1") -> str:
    r"""The paper's decomposition of w(t), in LaTeX.

    >>> print(predicted_path(2))
    w(t) = \hat w_{1} \log t + \hat w_{2} \log\log t + \rho(t)
    """
    terms = [rf"\hat w_{{{m}}} " + r"\log" * m + " t" for m in range(1, depth + 1)]
    growth = " + ".join(terms)
    if tail_rate != "1":
        growth = rf"\frac{{{growth}}}{{{tail_rate}}}"
    return rf"w(t) = {growth} + \rho(t)"


def path_columns(data: DatasetRecord) -> list[tuple[str, list[str]]]:
    """The vectors of that decomposition, each under its symbol."""
    return [
        *((rf"$\hat w_{{{m}}}$", level.w_hat) for m, level in enumerate(data.levels, 1)),
        *([(r"$\tilde w$", data.w_tilde)] if data.w_tilde else []),
    ]


def correction_columns(data: DatasetRecord) -> list[tuple[str, list[str]]]:
    """Each w̌ under its symbol."""
    return [(rf"$\check w_{{{key}}}$", vector) for key, vector in data.w_check.items()]
