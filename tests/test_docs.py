"""Every example in the README and the manual runs, one page at a time, in an empty folder.

A ``console`` line that ends in ``# exit N`` must have that status. Output that is shown under a
command must appear in what it prints; a line ``...`` stands for anything.
"""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text(), re.M | re.S)


def run_console(block, folder):
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *shown = example.replace("\\\n", " ").splitlines()
        expected = re.search(r"# exit (\d)$", command)
        script = f'verify() {{ "{sys.executable}" -m verify "$@"; }}\n{command}'
        done = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)
        assert done.returncode == (int(expected[1]) if expected else 0), (command, done.stderr)
        for line in shown:
            for part in re.split(r"\.\.\.|…", line):
                assert part.strip() in done.stdout + done.stderr, (command, done.stdout)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, block in blocks(page):
        if language == "console":
            run_console(block, tmp_path)
        else:
            exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(
        r"\]\(([^)#:\s]+)(?:#[^)]*)?\)", re.sub(r"`[^`]*`", "", page.read_text())
    ):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
