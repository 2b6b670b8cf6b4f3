"""Plots, and the formats other than HTML."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from verify.records.plots import Curve, Plot
from verify.report import exports
from verify.report.charts import chart


def texts(svg):
    return [e.text for e in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_csv_holds_the_plotted_numbers_and_no_formula():
    plot = Plot("", "=A1", 'a,"b"', [Curve("@x\ny", [0.1, 1e300], [-1 / 3, 5e-324])])
    head, *rows = csv.reader(io.StringIO(exports.plot_csv(plot).removeprefix("\ufeff")))
    assert head == ["curve", "'=A1", 'a,"b"']
    assert [(name, float(x), float(y)) for name, x, y in rows] == [
        ("'@x\ny", 0.1, -1 / 3),
        ("'@x\ny", 1e300, 5e-324),
    ]


def test_the_summary_has_a_row_for_each_claim_and_none_of_the_users_markup(awkward):
    html = MarkdownIt("commonmark").enable("table").render(exports.markdown_summary(awkward))
    assert set(re.findall(r"<(\w+)", html)) <= {
        *("h2", "p", "ul", "li", "strong", "details", "summary"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    rows = re.findall(r"<tr>.*?</tr>", html.partition("<details>")[2], re.DOTALL)
    assert len(rows) == 1 + len(awkward.claims)
    assert "a|b&lt;/b&gt; [l](m.html) \\input{x}" in rows[1]


def test_the_latex_table_has_five_columns_and_none_of_the_users_commands(awkward):
    table = exports.latex_table(awkward)
    rows = [line for line in table.splitlines() if " & " in line]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [4] * (2 + len(awkward.claims))
    assert table.isascii()
    assert r"\input" not in table
    assert not re.search(r"(?<!\\)[#_~^$]|[^\\\n]%", table.replace("$-$", ""))


def test_labels_are_drawn_as_they_are_written():
    plot = Plot("", "$x^$ <b>", "y & z", [Curve("_hidden \\frac", [1.0, 2.0], [1.0, 2.0])])
    assert {"$x^$ <b>", "y & z", "_hidden \\frac"} <= set(texts(chart(plot)))


def test_a_logarithmic_axis_spans_all_floats():
    curve = Curve("c", [1.0, 2.0, 3.0], [1e-300, 0.0, 1e300])
    assert {"10⁻²⁰⁰", "1", "10²⁰⁰"} <= set(texts(chart(Plot("", "x", "y", [curve], y_scale="log"))))


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize(
    "y", [[], [2.0], [2.0, 2.0], [0.0, -1.0], [1e308, -1e308], [1e-320, 3e-320]]
)
def test_any_curve_can_be_drawn(scale, y):
    assert "x" in texts(chart(Plot("", "x", "y", [Curve("c", y, y)], "", scale, scale)))


def test_the_last_digits_of_a_constant_are_not_magnified():
    plot = Plot("", "x", "y", [Curve("c", [10.0, 20.0], [2.0, 2.0 + 1e-12])])
    assert {"1.90", "2.00", "2.10"} <= set(texts(chart(plot)))
