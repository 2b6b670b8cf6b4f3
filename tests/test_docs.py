"""The README and the manual say what the program does.

Each page's examples run in order, in a folder that holds only a copy of ``examples/``, without Coq.

- In a ``console`` block, the lines under a command are all that it prints on stdout, if there are
  any. ``...`` stands for any text. A command that ends in ``# exit N`` must have that status.
- A ``pycon`` block is a doctest.
- A ``python`` block runs, and may print nothing. If it opens with ``# NAME.py``, it is only saved.
"""

import copy
import doctest
import importlib
import json
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import verify
from verify.cli import cli
from verify.runner.checking import Run

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
RELEASE = runpy.run_path(str(ROOT / "tests" / "test_released.py"))


def name_of(page):
    return str(page.relative_to(ROOT))


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def without_coq(monkeypatch):
    monkeypatch.setenv("VERIFY_COQC", "none")


def blocks(page):
    return re.findall(r"^```(console|pycon|python)\n(.*?)^```", text_of(page), re.M | re.S)


def shows(lines, printed):
    """A line ``...`` stands for any lines. Elsewhere it stands for any part of one line."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in lines
    )
    return re.fullmatch(pattern, printed) is not None


def test_shown_output_must_match_in_every_digit_and_in_order():
    printed = "a = 1.25\nb = 2\n"
    assert shows(["a = 1.2...", "..."], printed)
    for wrong in (["a = 1.2", "..."], ["...", "b = 2", "a = 1.25"], ["b = 2"]):
        assert not shows(wrong, printed)


def run_console(block):
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *shown = example.splitlines()
        expected = re.search(r"# exit (\d)$", command)
        script = f'verify() {{ "{sys.executable}" -m verify "$@"; }}\n{command}'
        done = subprocess.run(["bash", "-c", script], capture_output=True, encoding="utf-8")
        assert done.returncode == (int(expected[1]) if expected else 0), (command, done.stderr)
        assert not shown or shows(shown, done.stdout), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_the_examples_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for language, block in blocks(page):
        if language == "console":
            run_console(block)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            assert not doctest.DocTestRunner(verbose=False).run(example).failed
        elif file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block, encoding="utf-8")
        else:
            exec(compile(block, str(page), "exec"), {"__name__": "example"})
            assert not capsys.readouterr().out, "show the output, in a pycon block"


def prose(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.M | re.S)


def links(page):
    """The file and the heading that each link within the project leads to."""
    found = re.findall(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_paths_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors(file), (file, anchor)
    folders = "verify|theorems|tests|tools|benchmarks|examples"
    for path in re.findall(rf"[` ]((?:{folders})/[\w./-]*[\w/])", text_of(page)):
        assert (ROOT / path).exists(), path


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(PAGES) - {file for file, _ in links(index)} == {README, index}


def table(page, header):
    """The rows of the table whose first line starts so, each as the code spans of its cells."""
    lines = text_of(page).partition(f"\n| {header} |")[2].partition("\n\n")[0].splitlines()[2:]
    assert lines, header
    return [[re.findall(r"`([^`]*)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def listed(header):
    return {owner: set(names) for (owner,), names in table(DOCS / "reference.md", header)}


def public_names():
    return {
        module: set(names or importlib.import_module(module).__all__)
        for module, names in RELEASE["NAMES"].items()
    }


def public_values():
    """Where two modules share a name, it is that of ``verify``."""
    return {
        name: getattr(importlib.import_module(module), name)
        for module, names in reversed(public_names().items())
        for name in names
    }


def test_the_reference_lists_the_commands():
    rows = table(DOCS / "reference.md", "Command")
    assert {usage.split()[0] for row in rows for usage in row[0]} == set(cli.commands)


def test_the_reference_lists_the_public_names():
    assert listed("Module") == public_names()


def test_the_reference_lists_the_released_members_and_none_that_is_missing():
    def members(names):
        found = (re.fullmatch(r"[a-z_.]+\.([A-Z]\w*)\.(\w+)", name) for name in names)
        return {match.groups() for match in found if match}

    released = json.loads(text_of(RELEASE["RELEASED"]))["python_names"]
    shown = {(owner, name) for owner, names in listed("Class").items() for name in names}
    assert members(released) - shown == set()
    assert shown - members(RELEASE["python_names"]()) == set()


def test_what_is_returned_has_the_members_that_the_reference_lists():
    names = public_values() | {"problem": verify.Problem("1,0;1,1")}
    for expression, members in listed("Value").items():
        assert members - set(dir(eval(expression, names))) == set(), expression


def test_the_page_on_the_code_has_the_layers_that_are_enforced():
    layers = text_of(ROOT / "pyproject.toml").partition("layers = [")[2].partition("]")[0]
    shown = [row[0] for row in table(DOCS / "internals" / "README.md", "In `verify/`")]
    assert shown == [layer.split(" | ") for layer in re.findall(r'"(.*)"', layers)]


def verdicts_without_coq(claims):
    """The verdicts of the checks that decide them. ``theorems/`` runs the rest, and must pass.

    More examples can only weaken a verdict, so only a claim that is certified needs them all.
    """

    def trimmed(claim, examples):
        claim = copy.copy(claim)
        deciding = [check for check in claim.checks if check.kind in ("check", "certificate")]
        claim.checks = deciding or [check for check in claim.checks if check.kind == "step"]
        claim.examples = claim.examples[:examples]
        return claim

    run = Run(examples=0, plots=False)
    found = {result.id: result.verdict for result in run.check([trimmed(c, 1) for c in claims])}
    again = [trimmed(claim, None) for claim in claims if found[claim.id] == "certified"]
    return found | {result.id: result.verdict for result in run.check(again)}


def test_the_readme_counts_the_verdicts_and_the_slips():
    claims, readme = verify.built_in_claims(), text_of(README)
    plain = verdicts_without_coq(claims)
    in_coq = {c.id: "proved" for c in claims if any(proof.kind == "check" for proof in c.proofs)}
    assert f"| Of {len(claims)} claims |" in readme
    for label, by_kernel in (("With Coq", in_coq), ("Without Coq", {})):
        count = Counter((plain | by_kernel).values())
        row = label, count["proved"], len(by_kernel), count["certified"], count["supported"]
        assert f"| {' | '.join(map(str, row))} |" in readme
    notes = [check.note.kind for claim in claims for check in claim.checks if check.note]
    assert f"has {notes.count('erratum')} small slips" in readme
