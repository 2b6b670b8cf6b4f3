"""Numbers and formulas as a reader of the paper writes them."""

import re

from markupsafe import Markup

from verify.records.datasets import DatasetRecord

_NUMBER = r"[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?"
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_POWER = rf"(?>{_GROUP}|[-−]?{_NUMBER}|[^\W\d_][₀-₉₊₋]?(?![\w(]))"
_SCRIPTS = re.compile(
    rf"\^(?P<sup>(?>{_POWER}(?:\^{_POWER})*))(?!\^)"
    r"|(?<![a-z0-9_][A-Za-z0-9_])_(?P<sub>\([^()]*\)|\{[^{}]*\}|(?:max|val|[0-9]+|[A-Za-z])"
    r"(?![a-z0-9_]))"
    r"|(?<![\w.])(?P<mantissa>[0-9]+(?:\.[0-9]+)?)e\+?(?P<decade>[-−]?[0-9]+)(?!\w)"
)
_SIGNS = {
    r"\*\*": "^",
    r"(?<=[\w)\]])\*(?=[\w(])": "·",
    " -> ": " → ",
    " <= ": " ≤ ",
    " >= ": " ≥ ",
    r"(?<![^\s(\[,;^/·])-(?=[\w( ])": "−",
    r"\bTheta\(": "Θ(",
    r"\bsqrt\(": "√(",
}


def copied(text: str) -> Markup:
    """Text that takes no room on the page, and is there when the page is copied."""
    return Markup('<code class="copied">{}</code>' if text else "").format(text)


def signs(text: str) -> str:
    """The signs of print, in place of those that a keyboard has."""
    for pattern, sign in _SIGNS.items():
        text = re.sub(pattern, sign, text)
    return text


def powers(text: str) -> Markup:
    """Typeset the signs, exponents and subscripts of a sentence of ours.

    A copy of the result still has its ``^`` and ``_``, and so means the same.

    >>> print(re.sub("<code.*?</code>", "", powers("-3*a_n^2 from 2.5e8 to 10^(10^100)")))
    −3·a<sub>n</sub><sup>2</sup> from 2.5×10<sup>8</sup> to 10<sup>10<sup>100</sup></sup>
    """
    text, html, done = signs(text), Markup(), 0
    for match in _SCRIPTS.finditer(text):
        html, done = html + text[done : match.start()] + _script(match), match.end()
    return html + text[done:]


def _script(match: re.Match[str]) -> Markup:
    if mantissa := match["mantissa"]:
        factor = {"0": "0 ± ", "1": ""}.get(mantissa, f"{mantissa}×")
        number = factor + powers(f"10^{match['decade']}")
        before, after = match.string[: match.start()], match.string[match.end() :]
        bound = (factor and before.rstrip().endswith("/")) or after.startswith("^")
        return Markup("({})" if bound else "{}").format(number)
    tag, script = ("sup", match["sup"]) if match["sup"] else ("sub", match["sub"])
    enclosed = script[0] == "{" or re.fullmatch(_GROUP, script)
    left, inner, right = ("(", script[1:-1], ")") if enclosed else ("", script, "")
    if "e" in inner and not left and inner[-1].isdigit():
        left, right = "()"
    body = Markup("<{0}>{1}</{0}>").format(tag, powers(inner))
    return copied(match[0][0] + left) + body + copied(right)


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
