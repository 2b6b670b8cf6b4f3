"""Maths is drawn, text stays text, and what cannot be drawn is marked."""

import re

import pytest

from verify.claims import Claim
from verify.papers import PAPER
from verify.report.typeset import Typesetter
from verify.runner import discovery


def formulas(html):
    return re.findall(r'aria-label="([^"]*)"', html)


def shown(html):
    return re.sub(r'<code class="copied">.*?</code>|aria-label="[^"]*"', "", html)


def test_a_line_of_a_formula_is_not_read_as_a_list():
    html = Typesetter().markdown("So\n\n$$a_1 * b_1\n+ c_1 * d$$\n\nand *then* $x$.")
    assert formulas(html) == ["a_1 * b_1 + c_1 * d", "x"]
    assert "<li>" not in html
    assert "<em>then</em>" in html


@pytest.mark.parametrize("text", ["from $5 to $6", "`$x$`", r"\$x\$"])
def test_other_dollars_are_not_maths(text):
    html = Typesetter().markdown(text)
    assert (formulas(html), html.count("$")) == ([], 2)


@pytest.mark.parametrize("latex", [r"\nosuchcommand x", r"\frac{", "x^", "x" * 5000])
def test_a_formula_that_cannot_be_drawn_shows_its_source(latex):
    assert Typesetter().formula(latex).startswith('<code class="untypeset"')


def test_a_formula_brings_no_attributes_of_its_own():
    html = Typesetter().formula(r"\color{url(x.svg)}{a} \frac{1}{2}")
    assert "x.svg" not in shown(html) or "untypeset" in html


def test_all_the_maths_of_the_built_in_claims_is_typeset():
    page = Typesetter()
    for entry in discovery.declared_in(PAPER.folder):
        texts = [entry.title, entry.statement]
        for check in entry.checks if isinstance(entry, Claim) else ():
            texts += [check.function.__doc__ or "", check.note.text if check.note else ""]
        html = shown("".join(map(page.markdown, texts)))
        assert re.findall(r'class="untypeset".*?</code>|\$', html) == [], entry.id
