"""The files of a report, by name."""

import functools
import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from verify.answers import LONGEST_LIST
from verify.papers.soudry2018.symbols import SYMBOLS
from verify.records.coverage import Coverage
from verify.records.plots import Plot
from verify.records.results import ClaimResult, Results
from verify.records.standing import witnesses
from verify.records.text import LONGEST_TEXT, counted, listed, printable
from verify.report import catalogue, exports, layout, names, notation, words
from verify.report.charts import chart
from verify.report.dependencies import Dependencies
from verify.report.errata import finds_every_slip, slips
from verify.report.overview import extent, overview
from verify.report.typeset import Typesetter


@dataclass(frozen=True)
class Figure:
    """A plot as a page shows it."""

    plot: Plot
    svg: Markup
    csv: str
    """The name of the file that holds its numbers."""


def render(results: Results, folder: Path = Path()) -> dict[str, str]:
    """Every file of the report but ``results.json``. The index comes last.

    ``folder`` is where they will be, for the commands that name a saved counterexample.
    """
    return _Site(results, folder).build()


class _Site:
    def __init__(self, results: Results, folder: Path) -> None:
        self.results, self.folder = results, folder
        self.files: dict[str, str] = {}
        self.graph = Dependencies(results)
        self.claim_pages = _page_names("claims", (claim.id for claim in results.claims))
        self.dataset_pages = _page_names("datasets", (data.name for data in results.datasets))
        anchors = _slugs(entry.id for entry in results.glossary)
        self.anchors = {e.id: f"term-{a}" for e, a in zip(results.glossary, anchors, strict=True)}
        self.verbatim = names.verbatim(results)
        self.links = names.glossary_links(results)
        self.links |= {name: f"glossary.html#{anchor}" for name, anchor in self.anchors.items()}
        self.links |= {c.id: p for c, p in zip(results.claims, self.claim_pages, strict=True)}
        profiles = zip((data.name for data in results.datasets), self.dataset_pages, strict=True)
        self.catalogue = catalogue.Catalogue(results, dict(profiles))
        named = self.catalogue.named.values()
        self.dataset_links = {entry.name: f"{catalogue.PAGE}#{entry.anchor}" for entry in named}
        self.errata, self.notes = slips(results, "erratum"), slips(results, "note")

    def build(self) -> dict[str, str]:
        results = self.results
        if not results.claims and len(results.datasets) == 1:
            self.dataset_pages, self.links = ["index.html"], {}
        for data, page in zip(results.datasets, self.dataset_pages, strict=True):
            stem, plots = page.removesuffix(".html"), data.plots.items()
            groups = {k: self.figures(group, f"{stem}-{k}", k == "picture") for k, group in plots}
            self.page(page, "dataset.html", data=data, groups=groups)
        if "index.html" in self.files:
            return self.files
        for claim, page in zip(results.claims, self.claim_pages, strict=True):
            figures = self.figures(claim.plots, page.removesuffix(".html"))
            self.page(page, "claim.html", claim=claim, figures=figures)
        self.page(catalogue.PAGE, "datasets.html")
        self.page("errata.html", "errata.html")
        self.page("glossary.html", "glossary.html", anchors=self.anchors)
        if results.coverage is not None:
            self.page("coverage.html", "coverage.html", **_coverage_tables(results.coverage))
        self.files["summary.md"] = exports.markdown_summary(results)
        self.files["verdicts.tex"] = exports.latex_table(results)
        sections: dict[str, list[ClaimResult]] = defaultdict(list)
        for claim in results.claims:
            sections[claim.section].append(claim)
        first = overview(results)
        self.page("index.html", "index.html", overview=first, sections=sections)
        return self.files

    def page(self, name: str, template: str, **context: Any) -> None:
        html, root = _templates().get_template(template), "../" * name.count("/")
        known = self.links and self.dataset_links | self.links
        links = {word: root + page for word, page in known.items()}
        self.files[name] = printable(
            html.render(
                context,
                results=self.results,
                graph=self.graph,
                links=self.links,
                catalogue=self.catalogue,
                replay=self.replay,
                whole=finds_every_slip(self.results),
                errata=self.errata,
                notes=self.notes,
                datasets=list(zip(self.results.datasets, self.dataset_pages, strict=True)),
                provenance=exports.provenance(self.results),
                root=root,
                tex=Typesetter(links, self.verbatim),
            )
        )

    def replay(self, claim: ClaimResult) -> str:
        """The command that runs a claim's saved counterexample, from the working folder."""
        path = os.path.relpath(self.folder / claim.saved)
        return shlex.join(["verify", "replay", "./" * path.startswith("-") + path])

    def figures(self, plots: Sequence[Plot], owner: str, to_scale: bool = False) -> list[Figure]:
        figures = []
        for number, plot in enumerate(plots, 1):
            name = f"plots/{_slugs([owner])[0]}-{number}.csv"
            while name in self.files:
                name = name.replace(".csv", "_.csv")
            self.files[name] = exports.plot_csv(plot)
            figures.append(Figure(plot, Markup(chart(plot, name, to_scale)), name))
        return figures


def _slugs(titles: Iterable[str]) -> list[str]:
    """Distinct names that are safe in a URL and on any file system.

    >>> _slugs(["../a b", "A-B", "鳶"])
    ['a-b', 'a-b-2', 'item']
    """
    slugs: dict[str, None] = {}
    for name in titles:
        slug = stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[-100:].strip("-_") or "item"
        number = 1
        while slug in slugs:
            number += 1
            slug = f"{stem}-{number}"
        slugs[slug] = None
    return list(slugs)


def _page_names(folder: str, titles: Iterable[str]) -> list[str]:
    return [f"{folder}/{slug}.html" for slug in _slugs(titles)]


def _coverage_tables(coverage: Coverage) -> dict[str, Any]:
    """Counts of problems by family and depth, and by family and verdict."""
    by_depth: dict[str, Counter[int]] = defaultdict(Counter)
    by_verdict: dict[str, Counter[str]] = defaultdict(Counter)
    for row in sorted(coverage.rows, key=lambda row: row.family):
        by_depth[row.family][row.depth] += row.count
        by_verdict[row.family][row.verdict] += row.count
    found = {row.verdict for row in coverage.rows}
    return {
        "by_depth": by_depth,
        "by_verdict": by_verdict,
        "depths": sorted({row.depth for row in coverage.rows}),
        "verdicts": [name for name in words.MEANINGS if name in found]
        + sorted(found - words.MEANINGS.keys()),
    }


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = counted, listed, words.readable, notation.powers
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {
        "predicted_path": notation.predicted_path,
        "path_columns": notation.path_columns,
        "correction_columns": notation.correction_columns,
        "LONGEST_LIST": LONGEST_LIST,
        "LONGEST_TEXT": LONGEST_TEXT,
        "QUANTITIES": names.QUANTITIES,
        "SYMBOLS": SYMBOLS,
        "symbols_of": names.symbols_of,
        "symbols_in_text": names.symbols_in_text,
        "assumptions": names.assumptions,
        "MEANINGS": words.MEANINGS,
        "meaning": words.meaning,
        "extent": extent,
        "witnesses": witnesses,
        "MARKS": words.MARKS,
        "FAMILIES": words.FAMILIES,
        "UNREVIEWED": words.UNREVIEWED,
        "ORIGINS": words.ORIGINS,
        "layout": layout.layout,
    }
    return environment
