"""The names and symbols that pages use, and the words on them that are a user's own."""

import re
from collections.abc import Iterator

from verify.papers.soudry2018.symbols import SYMBOLS, Symbol, symbols_in
from verify.quantities import BUILT_IN
from verify.records.results import ClaimResult, DefinitionRecord, Results
from verify.report.typeset import formulas_in

QUANTITIES = {name: f"${quantity.latex}$" for name, quantity in BUILT_IN.items()}


def assumptions(results: Results) -> dict[str, list[str]]:
    """What each assumption of the run says. Two files may give one name two meanings."""
    texts: dict[str, dict[str, None]] = {}
    for assumption in (a for claim in results.claims for a in claim.assumes):
        texts.setdefault(assumption.name, {})[assumption.text] = None
    return {name: list(texts[name]) for name in sorted(texts)}


def glossary_links(results: Results) -> dict[str, str]:
    """Where the glossary defines the quantities and the assumptions."""
    links = {name: f"glossary.html#quantity-{name}" for name in QUANTITIES}
    numbered = enumerate(assumptions(results), 1)
    return links | {name: f"glossary.html#assumption-{k}" for k, name in numbered}


def symbols_of(entry: ClaimResult | DefinitionRecord, text: str | None = None) -> list[Symbol]:
    """The shared symbols of a statement, or of a note on it. A user's letters are their own."""
    if entry.mark == "user":
        return []
    return symbols_in_text(entry.statement if text is None else text, entry.id)


def symbols_in_text(text: str, statement_id: str = "") -> list[Symbol]:
    """The shared symbols in the formulas of some Markdown."""
    found = symbols_in(" ".join(formulas_in(text)), statement_id).values()
    return [symbol for symbol in SYMBOLS if symbol in found]


def verbatim(results: Results) -> re.Pattern[str] | None:
    """A pattern, of one group, for the names of datasets and for what users' claims say."""
    texts = sorted(set(filter(None, _own_words(results))), key=len, reverse=True)
    either = "|".join(map(re.escape, texts))
    return re.compile(rf"(?<![\w-])({either})(?![\w-])") if texts else None


def _own_words(results: Results) -> Iterator[str]:
    names = [data.name for data in results.datasets]
    for claim in results.claims:
        checks = [*claim.checks, *claim.controls]
        scopes = [scope for check in checks for scope in check.scopes]
        names += [scope.dataset for scope in scopes]
        if claim.mark == "user":
            yield claim.summary
            yield from (check.summary for check in checks)
            yield from (scope.summary for scope in scopes)
            yield from (text for check in checks for text in (*check.trusts, *check.tally))
            yield from (plot.caption for plot in claim.plots)
            yield from (assumption.text for assumption in claim.assumes)
    yield from (name for name in names if not re.fullmatch("[-0-9/,;]+", name))
