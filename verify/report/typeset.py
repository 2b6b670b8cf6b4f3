"""Markdown with ``$maths$`` as HTML. Formulas become outlines, so pages need no fonts or scripts.

Raw HTML, links and images are not honoured: whatever a claim's author writes stays text.
"""

import functools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from verify.report.notation import copied, powers, signs

_SIZE = 16
_LONGEST = 2000
"""Longer formulas are shown as their source, since layout time grows quickly with length."""

_SPANS = re.compile(
    r"(?P<code>(?P<ticks>`+)[^`].*?(?P=ticks))|(?P<dollar>\\\$)|\$\$(?P<display>.+?)\$\$"
    r"|\$(?P<inline>[^\s$](?:[^$]*?[^\s$\\])?)\$(?![0-9])",
    re.DOTALL,
)
_TOKENS = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_OPENERS = {"{", "(", "[", r"\{", r"\left", r"\begin"}
_CLOSERS = {"}", ")", "]", r"\}", r"\right", r"\end"}
_BREAKS = {"=", "+", "-", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\to", r"\sim"}
_GAPS = {r"\quad", r"\qquad"}
_SHAPES = {"use", "path", "rect", "line", "ellipse", "g"}
_GEOMETRY = {"href", "x", "y", "width", "height", "d", "stroke-width", "transform"}
_ACCENTS = {"\u0302": "ˆ", "^": "ˆ", "~": "˜", "\u0303": "˜", "\u030c": "ˇ"}
_MARK = "\ue000"
_TICKED = re.compile("`([^`]+)`")
_NAME = re.compile(r"(?<![\w-])([a-z][a-z0-9]*(?:[-_:.][a-z0-9]+)+)(?![\w-])")
_CODE = re.compile("<code>([^<]*)</code>")


@dataclass(frozen=True)
class _Outline:
    """A formula's drawing, without the glyphs that it shares with the rest of its page."""

    svg: str
    glyphs: dict[str, str]


class Typesetter:
    """Typesets the text of one page, and remembers the glyphs that the page must define.

    ``links`` says where each name is defined. Text that holds one of ``verbatim`` keeps that part
    exactly as it was written.
    """

    def __init__(
        self, links: Mapping[str, str] | None = None, verbatim: re.Pattern[str] | None = None
    ) -> None:
        self._glyphs: dict[str, str] = {}
        self._links, self._verbatim = links or {}, verbatim

    def markdown(self, text: str) -> Markup:
        """Paragraphs, lists, emphasis, code and maths. A known name in code is a link."""

        def convert(source: str) -> str:
            html = _parser().render(source)
            return _CODE.sub(lambda code: self._link(code[1], Markup(code[0])), html)

        return self._around_maths(text, convert, dollar=r"\$")

    def line(self, text: str) -> Markup:
        """Plain text in which only ``$maths$`` is special, such as a title."""
        return self._around_maths(text, escape, dollar="$")

    def sentence(self, text: str) -> Markup:
        """A finding that may also hold ``$maths$``, such as a caption."""
        own = self._verbatim and self._verbatim.fullmatch(text)
        return self._around_maths(text, escape if own else self.finding, dollar="$")

    def finding(self, text: str) -> Markup:
        """Plain text, with its formulas typeset and its names linked."""
        parts = self._verbatim.split(text) if self._verbatim else [text]
        return Markup().join(
            self._link(part, escape(part)) if k % 2 else self._with_code(part)
            for k, part in enumerate(parts)
        )

    def _with_code(self, text: str) -> Markup:
        return Markup().join(
            self._link(part, Markup("<code>{}</code>").format(part))
            if k % 2
            else self._with_names(signs(part))
            for k, part in enumerate(_TICKED.split(text))
        )

    def _with_names(self, text: str) -> Markup:
        html, done = Markup(), 0
        for match in _NAME.finditer(text):
            if match[0] in self._links:
                html += powers(text[done : match.start()]) + self._link(match[0], escape(match[0]))
                done = match.end()
        return html + powers(text[done:])

    def _link(self, name: str, shown: Markup) -> Markup:
        target = self._links.get(name)
        return Markup('<a href="{}">{}</a>').format(target, shown) if target else shown

    def formula(self, latex: str, display: bool = False) -> Markup:
        """One formula. If it cannot be typeset faithfully, its source is shown and marked."""
        latex = " ".join(latex.split())
        outlines = [_outline(piece, display) for piece in _pieces(latex)]
        drawn = [outline for outline in outlines if outline is not None]
        if len(drawn) < len(outlines) or len(latex) > _LONGEST:
            return Markup('<code class="untypeset" title="not typeset">{}</code>').format(latex)
        for outline in drawn:
            self._glyphs |= outline.glyphs
        shapes = Markup("<wbr>".join(outline.svg for outline in drawn))
        source = copied(f"$${latex}$$" if display else f"${latex}$")
        return Markup('<span class="math{}" role="img" aria-label="{}">{}{}</span>').format(
            " display" if display else "", latex, source, shapes
        )

    def glyphs(self) -> Markup:
        """The definitions of every glyph used so far. A page ends with them."""
        symbols = Markup("".join(self._glyphs.values()))
        return symbols and Markup('<svg class="glyphs" aria-hidden="true">{}</svg>').format(symbols)

    def _around_maths(self, text: str, convert: Callable[[str], str], dollar: str) -> Markup:
        # Formulas are set aside first: a line of one may start with "+", as a list item does.
        formulas: list[Markup] = []

        def set_aside(match: re.Match[str]) -> str:
            if match["code"] or match["dollar"]:
                return match["code"] or dollar
            display = match["display"] is not None
            formulas.append(self.formula(match["display" if display else "inline"], display))
            return _MARK

        html = str(convert(_SPANS.sub(set_aside, text.replace(_MARK, ""))))
        waiting = iter(formulas)
        html = re.sub(f"{_MARK}([.,;:)]*)", lambda m: _with_stop(next(waiting, ""), m[1]), html)
        return Markup(html)


def _with_stop(formula: str, punctuation: str) -> str:
    """Keep a formula's last piece on one line with the punctuation after it."""
    head, found, last = str(formula).rpartition("<svg")
    if not (found and punctuation):
        return str(formula) + punctuation
    return (
        f'{head}<span class="whole"><svg{last.removesuffix("</span>")}{punctuation}</span></span>'
    )


def formulas_in(text: str) -> list[str]:
    """The LaTeX of each formula in Markdown."""
    return [latex for m in _SPANS.finditer(text) if (latex := m["display"] or m["inline"])]


@functools.cache
def _parser() -> MarkdownIt:
    unwanted = ["link", "image", "autolink", "reference", "fence", "code", "heading", "lheading"]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable([*unwanted, "entity"])


def _pieces(latex: str) -> Iterator[str]:
    r"""Cut a long formula where a narrow screen may break the line.

    >>> list(_pieces("a + b"))
    ['a + b']
    >>> list(_pieces(r"\mathcal{L}(w(t + 1)) + \mathcal{L}(w) = 1 - 2"))
    ['\\mathcal{L}(w(t + 1)) + \\mathcal{L}(w) ', '{}= 1 - 2']
    """
    piece, depth, bars = "", 0, 0
    for token in _TOKENS.findall(latex):
        may_break = depth == 0 and bars % 2 == 0 and piece.endswith(" ")
        operand_before = not piece.rstrip().endswith((*_BREAKS, *_GAPS, "^", "_"))
        if may_break and operand_before and token in _BREAKS | _GAPS and len(piece) > 30:
            yield piece
            piece = "{}"
        depth += (token in _OPENERS) - (token in _CLOSERS)
        bars += token in ("|", r"\|")
        piece += token
    yield piece


@functools.lru_cache(maxsize=4096)
def _outline(latex: str, display: bool) -> _Outline | None:
    with warnings.catch_warnings():
        # It finds its font by a call that Python deprecates, which is no concern of our users.
        warnings.simplefilter("ignore", DeprecationWarning)
        import ziamath

    if len(latex) > _LONGEST:
        return None
    try:
        formula = ziamath.Math(_mathml(latex, display), size=_SIZE, margin=0.5)
        svg = formula.svgxml()
    except Exception:
        # The converter raises errors of many kinds on LaTeX that it does not know.
        return None
    if any("\\" in text for text in formula.mathml.itertext()):
        return None
    glyphs = {e.get("id"): ElementTree.tostring(e, encoding="unicode") for e in svg.iter("symbol")}
    left, top, width, height = map(float, svg.get("viewBox").split())
    style = (
        f"width:{width / _SIZE:.3f}em;vertical-align:{-(top + height) / _SIZE:.3f}em;"
        f"aspect-ratio:{width:g}/{height:g}"
    )
    shapes = "".join(_shape(element) for element in svg if element.tag in _SHAPES)
    box = f"{left:g} {top:g} {width:g} {height:g}"
    return _Outline(f'<svg viewBox="{box}" style="{style}">{shapes}</svg>', glyphs)


def _mathml(latex: str, display: bool) -> ElementTree.Element:
    """Convert LaTeX, and mend the accents and spaces that would differ from TeX's."""
    from ziamath.tex import tex2mml
    from ziamath.zmath import denamespace

    latex = re.sub(r"(\\operatorname\{\w+\})(?! *[(_^])", r"\1\\,", latex)
    root: ElementTree.Element = denamespace(ElementTree.fromstring(tex2mml(latex, not display)))
    tight = {"lspace": "0em", "rspace": "0em"}
    for parent in root.iter():
        for before, element in zip([None, *parent], parent, strict=False):
            text = element.text or ""
            if parent.tag == "mover" and before is not None and text in _ACCENTS:
                if before.tag != "mrow" or len(before) == 1:
                    element.text, element.attrib = _ACCENTS[text], {"stretchy": "false"}
                    parent.set("accent", "true")
            elif text in ("∇", "∂", "∞", "…", "⋯", "′", "⊤", "⊥", "†"):
                element.attrib |= tight
            elif text == "*":
                element.text = "∗"
            elif text in ("−", "+", "±") and _takes_a_sign(before):
                element.attrib |= tight
            elif text in ("|", "‖") and element.get("stretchy") != "true":
                element.attrib |= tight | {"stretchy": "false"}
    return root


def _takes_a_sign(before: ElementTree.Element | None) -> bool:
    """Whether a plus or minus after this element is a sign, and not an operation."""
    return before is not None and before.tag == "mo" and before.text in tuple("=<>≤≥→∼≈(,[{")


def _shape(element: ElementTree.Element) -> str:
    """An element with its geometry alone. Colours come from the page, never from the formula."""
    for part in element.iter():
        paint = {"stroke": "currentColor", "fill": "none"} if "stroke" in part.attrib else {}
        part.attrib = {k: v for k, v in part.attrib.items() if k in _GEOMETRY} | paint
    return ElementTree.tostring(element, encoding="unicode")
