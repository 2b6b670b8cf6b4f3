"""The report in other people's formats: CSV, Markdown and LaTeX. Users' text stays text in each."""

import csv
import io
import unicodedata

from verify.records.plots import Plot
from verify.records.results import ClaimResult, Results, asserted_among
from verify.records.text import markdown_table, markdown_text, printable
from verify.records.verdicts import Verdict
from verify.report.dependencies import Dependencies
from verify.report.errata import slips
from verify.report.overview import extent, overview
from verify.report.words import UNREVIEWED

_HEADINGS = ["Claim", "Source", "Verdict", "Weakest beneath", "Problems"]
_TEX = {
    **{special: "\\" + special for special in "#$%&_{}"},
    **{bracket: "{" + bracket + "}" for bracket in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "…": r"\ldots{}",
    "§": r"\S{}",
}
_GREEK = "αβγδεζηθικμνξπρστυφχψω"


def plot_csv(plot: Plot) -> str:
    """The plotted numbers, one point to a line, with every digit of each float."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(["curve", _cell(plot.x_label), _cell(plot.y_label)])
    for curve in plot.curves:
        writer.writerows((_cell(curve.label), x, y) for x, y in zip(curve.x, curve.y, strict=False))
    # The byte-order mark tells a spreadsheet that the labels are UTF-8.
    return "\ufeff" + stream.getvalue()


def _cell(text: str) -> str:
    """Mark as text what a spreadsheet would run as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def markdown_summary(results: Results) -> str:
    """A summary for a pull request: the first words, the trouble, and a folded table."""
    words = overview(results)
    blocks = [f"## {markdown_text(words.headline)}", *map(markdown_text, words.paragraphs)]
    for heading, part in results.parts().items() if results.claims else ():
        groups = part.by_label()
        counts = [f"{len(group)}{asserted_among(group)}" for group in groups.values()]
        blocks += [heading, markdown_table([list(groups), counts])]
    trouble = [
        f"- **{markdown_text(c.id)}**: {markdown_text(_verdict(c, True))}"
        + f"\n  {markdown_text(c.about_the_variant)}" * bool(c.dropped)
        for c in words.attention
    ]
    errata = [
        f"- Erratum in {markdown_text(slip.claim.id + slip.whose)}: "
        + markdown_text(slip.note.title)
        for slip in slips(results, "erratum")
        if slip.confirmed
    ]
    blocks += ["\n".join(trouble), "\n".join(errata)]
    if results.claims:
        table = markdown_table([_HEADINGS, *_rows(results)])
        blocks.append(f"<details><summary>Every claim</summary>\n\n{table}\n\n</details>")
    blocks.append(markdown_text(f"{UNREVIEWED} {provenance(results)}"))
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex_table(results: Results) -> str:
    """A table of the verdicts for a paper. It needs the package longtable, and nothing else."""
    lines = [
        "".join(rf"\raggedright {_latex(cell)} & " for cell in cells) + rf"{_latex(count)} \\"
        for *cells, count in [_HEADINGS, *_rows(results)]
    ]
    meanings = (
        "Certified: rigorous on the stated problems only. "
        "Supported: computations agree, which is not a proof."
    )
    caption = " ".join(["Verdicts.", *extent(results), meanings, *results.notices, UNREVIEWED])
    return "\n".join(
        [
            r"% Needs \usepackage{longtable}.",
            f"% {_latex(provenance(results))}",
            r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}",
            r"\begin{longtable}{p{0.2\linewidth}p{0.14\linewidth}p{0.3\linewidth}p{0.125\linewidth}r}",
            rf"\caption{{{_latex(caption)}}} \\",
            rf"\hline {lines[0]} \hline \endfirsthead",
            rf"\hline {lines[0]} \hline \endhead",
            r"\hline \endfoot",
            *lines[1:],
            r"\end{longtable}",
            "\\endgroup\n",
        ]
    )


def provenance(results: Results) -> str:
    """When the results were made, from which seed, and by which versions."""
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    parts = [results.created and f"Run at {results.created}", f"Seed {results.seed}", versions]
    return ". ".join(filter(None, parts)) + "."


def _verdict(claim: ClaimResult, with_finding: bool) -> str:
    return ": ".join(filter(None, (str(claim.standing), claim.finding * with_finding)))


def _rows(results: Results) -> list[list[str]]:
    graph = Dependencies(results)
    return [
        [
            claim.id + {"extension": " (our extension)", "user": " (user's)"}.get(claim.mark, ""),
            claim.source,
            _verdict(claim, claim.verdict is Verdict.INAPPLICABLE),
            graph.weakest_beneath(claim.id) or "–",
            str(claim.cases or "–"),
        ]
        for claim in results.claims
    ]


def _latex(text: str) -> str:
    r"""Escape text so that every TeX engine prints it.

    >>> print(_latex("50% of η_1 & 鳶"))
    50\% of $\eta$\_1 \& {[}U+9CF6{]}
    """
    return "".join(map(_latex_character, " ".join(unicodedata.normalize("NFC", text).split())))


def _latex_character(character: str) -> str:
    if character in _TEX:
        return _TEX[character]
    if character in _GREEK or character == "λ":
        name = unicodedata.name(character).split()[-1].lower()
        return f"$\\{name.replace('lamda', 'lambda')}$"
    accented = "\xc0" <= character <= "\xff" and character not in "ÐðÞþ"
    if " " <= character <= "~" or accented:
        return character
    return f"{{[}}U+{ord(character):04X}{{]}}"
