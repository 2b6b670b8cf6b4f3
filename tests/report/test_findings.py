"""What findings and plots say, and that each name and symbol on a page leads to its meaning."""

import html
import re
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from verify import Problem, check
from verify.claims import Case, leading_term_is
from verify.numbers import against, ball, precision
from verify.papers import PAPER
from verify.papers.soudry2018.symbols import SYMBOLS, symbols_in
from verify.records.checks import CheckResult, Scope
from verify.records.plots import Plot
from verify.records.results import Results
from verify.records.verdicts import Verdict
from verify.report import render
from verify.report.typeset import Typesetter, formulas_in
from verify.runner import discovery

NUMBER = r"-?[0-9.]+(?:e[-+]?[0-9]+)?"
NOT_TYPESET = r"\\|`|\$|\^|\*\*|\w\*\w|[0-9]e[-+−]?[0-9]|->|<=|>=|\bsqrt\b|\b(?:eta|phi|Theta)\b"
ADAM = "claims/adam-different-bias.html"
LINKS = {"margin_gap": "glossary.html"}


def visible(markup):
    """The text that a reader sees, with ↑ before an exponent and ↓ before a subscript."""
    markup = re.sub(r'<code class="copied">.*?</code>|<svg.*?</svg>', "", str(markup), flags=re.S)
    return html.unescape(re.sub("<[^>]*>", "", markup.replace("<sup>", "↑").replace("<sub>", "↓")))


def blemishes(finding):
    """What is wrong with a finding, as it is stored and as a page shows it."""
    found = re.findall(r"\*\*|\\", finding)
    pairs = re.findall(rf"({NUMBER}) against ({NUMBER})", finding)
    found += [pair for pair in pairs if Decimal(pair[0]) == Decimal(pair[1])]
    found += ["too long"] * (len(finding) > 320)
    return found + re.findall(NOT_TYPESET, visible(Typesetter(LINKS).finding(finding)))


@pytest.mark.parametrize(
    "finding",
    ["4.00000000 against 4.00000000", "the term -3*x**2/8", r"3\*log(u)", "`open", "at eta = 1"],
)
def test_the_scan_notices_each_kind_of_blemish(finding):
    assert blemishes(finding)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("loss -> 1e-40, or -2.5e+8", "loss → 10↑−40, or −2.5×10↑8"),
        ("t*margin_gap*log(t)^2, by `a*b`", "t·margin_gap·log(t)↑2, by a*b"),
        ("1/2e-3 and 0e-33", "1/(2×10↑−3) and 0 ± 10↑−33"),
        ("t^(1/2)^2, x / 2e5 and 2^u^log(3)", "t↑(1/2)↑2, x / (2×10↑5) and 2^u^log(3)"),
        ("Q_kP̄_(m−1) and σ_max and w*·∇𝓛", "Q↓kP̄↓m−1 and σ↓max and w*·∇𝓛"),
        (
            "control_rate_loss of w_hat, with --data x-y",
            "control_rate_loss of w_hat, with --data x-y",
        ),
    ],
)
def test_formulas_in_a_sentence_are_typeset_and_words_are_not(text, seen):
    assert visible(Typesetter(LINKS).finding(text)) == seen


@given(
    st.fractions(-1000, 1000, max_denominator=10**6),
    st.fractions(-9, 9, max_denominator=99).filter(bool),
    st.integers(0, 40),
    st.integers(1, 60) | st.none(),
)
def test_two_numbers_that_differ_are_printed_apart_and_rightly(right, step, decades, blur):
    left = right + step / 10**decades
    with precision(80):
        first = left if blur is None else ball(left) + arb(0, 10.0**-blur)
        if first is not left and first.overlaps(ball(right)):
            return
    text = against(first, right)

    def is_right(printed, true):
        return abs(Fraction(printed) - true) <= Fraction(10) ** Decimal(printed).as_tuple().exponent

    if pair := re.fullmatch(f"({NUMBER}) against ({NUMBER})", text):
        assert is_right(pair[1], left)
        assert is_right(pair[2], right)
        assert (Fraction(pair[1]) - Fraction(pair[2])) * step > 0
    else:
        way, bound, by = re.search(rf"(larger|smaller) by (less than )?({NUMBER})$", text).groups()
        assert (way == "larger") == (step > 0)
        assert abs(left - right) <= Fraction(by) if bound else is_right(by, abs(left - right))


def test_a_coefficient_that_is_off_past_its_printed_digits_says_by_how_much():
    # On these rows t·loss tends to ‖ŵ‖²/η = 5/4.
    claimed = Fraction(5, 4) + Fraction(1, 10**13)
    found = leading_term_is(Case(Problem("1,0;0,2", step=1)), "loss", [-1], claimed)
    assert found.summary.endswith("1.2500000000001 against 1.25")


@pytest.fixture(scope="module")
def real():
    """One claim for each place that words a difference, a formula or a plot."""
    ids = "series-inverse-sqrt ineq-log ineq-restoring ineq-linear-by-square descent-lemma"
    return check([*ids.split(), "margin-tightness-example", "adam-different-bias"], examples=0)


def test_no_finding_of_a_real_run_has_a_blemish(real):
    checks = [check for claim in real.claims for check in (*claim.checks, *claim.controls)]
    findings = [found.summary for check in checks for found in (check, *check.scopes)]
    assert sum(" against " in finding for finding in findings) > 5
    assert {finding: found for finding in findings if (found := blemishes(finding))} == {}


def test_each_plot_names_its_problem(real):
    named = [plot.problem for claim in real.claims for plot in claim.plots]
    assert named == [
        "1,0;0,2, exp loss, step 1/10, from 0",
        "iris, logistic loss, from 0",
    ]


def test_the_plot_of_adam_ends_on_the_two_angles_that_its_check_compares(real):
    claim = real.claims[-1]
    (on_iris,) = (scope for scope in claim.checks[0].scopes if scope.dataset == "iris")
    told = list(map(float, re.findall(r"([0-9.]+)°", on_iris.summary)))
    # The finding gives three digits.
    assert [curve.y[-1] for curve in claim.plots[0].curves] == pytest.approx(told, rel=0.01)


def test_each_name_on_a_page_is_a_link_and_no_link_is_dead(real):
    pages = {name: text for name, text in render(real).items() if name.endswith(".html")}
    names = {claim.id for claim in real.claims} | {entry.id for entry in real.glossary}
    names |= {assumption.name for claim in real.claims for assumption in claim.assumes}
    names = {name for name in names if "-" in name} | {"two-scales", "margin_gap"}
    assert re.search(r'On <a href="../datasets.html#[^"]+">iris</a>', pages[ADAM])
    names.remove("max-margin")  # It is an adjective too.
    for page, text in pages.items():
        for target, anchor in re.findall(r'<a href="(?:\.\./)?([^"#]*\.html)#?([^"]*)"', text):
            assert not anchor or f'id="{anchor}"' in pages[target], (page, anchor)
            assert target in pages
        own = r"<(a|pre|style|title|h1|h3|dt)\b.*?</\1>|<p class=.eyebrow.*?</p>"
        prose = visible(re.sub(own, " ", text, flags=re.S))
        if page != "index.html":
            assert names & set(re.findall(r"[\w-]+", prose)) == set(), page


def test_a_symbol_that_statements_share_is_defined_once():
    entries, users = list(discovery.declared_in(PAPER.folder)), defaultdict(set)
    for entry in entries:
        for form, symbol in symbols_in(" ".join(formulas_in(entry.statement)), entry.id).items():
            users[symbol or form].add(entry.id)
    assert {symbol.home for symbol in SYMBOLS} <= {entry.id for entry in entries}
    assert set(SYMBOLS) <= users.keys()
    shared = {form for form, ids in users.items() if isinstance(form, str) and len(ids) > 1}
    # A bare letter is an index or a constant of its own statement, and a command is no symbol.
    decorated = {form for form in shared if re.search(r"[_ ]", form)}
    # Each statement that has one of these says what it means there.
    assert decorated == {
        *("C_0", "b_n", "h_m", "t_1", "u_n", "w_1", "w_2", r"w_\lambda"),
        *(r"\nu_1", r"\nu_2", r"\varepsilon_1"),
    }


def test_a_statement_links_its_symbols_and_a_users_statement_does_not(claim):
    def linked(name, mark):
        made = claim(name, mark=mark, statement=r"$a_n \le \gamma$")
        return re.findall(
            r"#symbol-([\w-]+)", render(Results(claims=[made]))[f"claims/{name}.html"]
        )

    assert linked("rate-margin", "visible") == ["gamma", "weight"]
    assert linked("ineq-perturbed-restoring", "visible") == ["weight"]
    assert linked("mine", "user") == []


def test_users_words_are_not_typeset(claim):
    words, data = "a*b_c <= 1e5 `x` -y^2", "run_1*b^2.csv"
    scope = Scope(Verdict.SUPPORTED, "1e5", "data", data)
    found = CheckResult("c", Verdict.SUPPORTED, "check", f"on {data}: 1e5", scopes=[scope])
    plot = Plot("p", "x", "y", [], words, problem=f"{data}, step 1")
    claims = [
        claim("mine", mark="user", summary=words, plots=[plot]),
        claim("ours", checks=[found]),
    ]
    pages = render(Results(claims=claims))
    assert visible(pages["claims/mine.html"]).count(words) == 2
    assert f"On {data}, step 1." in visible(pages["claims/mine.html"])
    assert f"on {data}: 10↑5" in visible(pages["claims/ours.html"])
