"""Claim files under plain pytest, in a project of the user's own."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from implicit_bias_pytest.recognition import is_claim_file

ROOT = Path(__file__).parents[1]

CLAIMS = '''"""Depths."""
from verify.claims import *

true = Claim("shallow", "Shallow.", examples=["single"], search=False)
false = Claim("deep", "Deep.", examples=["depth-2"], search=False, uses=["shallow"])
empty = Claim("empty", "Empty.", examples=["not-separable"], search=False)

@true.check
@false.check
@empty.check
def depth_is_one(case):
    return exactly(case.geometry.depth == 1, "the depth is 1")

def test_ordinary():
    assert true.id == "shallow"
'''


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_each_claim_is_an_item_and_reaches_the_report(tmp_path):
    (tmp_path / "depths.py").write_text(CLAIMS)
    printed = run_pytest(tmp_path, "-n", "1", "--verify-report", "out")
    assert "2 failed, 2 passed" in printed
    assert "--rows=1,0;1,1" in printed
    stored = json.loads((tmp_path / "out" / "results.json").read_text())
    verdicts = {claim["id"]: claim["verdict"] for claim in stored["claims"]}
    assert verdicts == {"shallow": "certified", "deep": "refuted", "empty": "inapplicable"}
    assert (tmp_path / "out" / "index.html").exists()


def test_a_users_results_stop_the_run_before_any_claim(tmp_path):
    (tmp_path / "depths.py").write_text(CLAIMS)
    (tmp_path / "results.json").write_text("mine")
    command = [sys.executable, "-m", "pytest", "--verify-report", "."]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, "passed" in ended.stdout) == (4, False)
    assert "results.json holds no results" in ended.stderr
    assert (tmp_path / "results.json").read_text() == "mine"


def test_a_named_test_file_is_collected_once(tmp_path):
    (tmp_path / "test_depths.py").write_text(CLAIMS)
    assert "4 tests collected" in run_pytest(tmp_path, "test_depths.py", "--collect-only")


@pytest.mark.parametrize(
    ("words", "count"), [("-p no:verify", 1), ("-p no:verify -p verify.pytest_plugin", 4)]
)
def test_the_plugin_is_turned_off_and_on_by_name(tmp_path, words, count):
    (tmp_path / "test_depths.py").write_text(CLAIMS)
    assert run_pytest(tmp_path, *words.split(), "--collect-only").count("::") == count


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


NEIGHBOURS = {
    "common.py": "from verify.claims import *",
    "kit/__init__.py": "from .base import Claim",
    "kit/base.py": "import verify.claims as c\nclass Claim(c.Claim): pass",
    "insurance.py": "class Claim: pass",
    "circle.py": "from circle import *",
    "kit/deep/more.py": "from ..base import Claim",
    "lib/shared.py": "from verify.claims import Claim",
    "far/away/installed.py": "from verify.claims import Claim",
}


@pytest.mark.parametrize(
    ("source", "is_ours"),
    [
        ("from verify.claims import Claim\na = Claim('a')", True),
        ("from verify.claims.claim import Claim as C\na: C = C ('a')", True),
        ("from verify.claims import *\nfrom math import *\na = Claim('a')", True),
        ("import verify\na = verify.claims.Claim('a')", True),
        ("import verify.claims as c\nMake = c.Claim\na = Make('a')", True),
        ("from verify import claims\na = claims.Claim('a')", True),
        ("try:\n from verify.claims import Claim\nexcept: Claim = None\na = Claim('a')", True),
        ("from common import Claim\na = Claim('a')", True),
        ("from common import *\na = Claim('a')", True),
        ("import kit\na = kit.Claim('a')", True),
        ("from kit.deep import more\na = more.Claim('a')", True),
        ("from shared import Claim\na = Claim('a')", True),
        ("from installed import Claim\na = Claim('a')", True),
        ("import pytest\nc = pytest.importorskip('verify.claims')\na = c.Claim('a')", True),
        ("from verify.claims import Claim\na = Claim(", True),
        ("from verify.claims import *\nif __name__ == '__main__':\n a = Claim('a')", False),
        ("# verify\nclass Claim: pass\ndemo = Claim(5)", False),
        ("import verify\nfrom insurance import Claim\ndemo = Claim(5)", False),
        ("from verify import Claim\ndemo = Claim(5)", False),
        ("from .verify.claims import Claim\ndemo = Claim(5)", False),
        ("from verify.claims import Claim\ndef Claim(n): pass\ndemo = Claim(5)", False),
        ("demo = Claim(5)\nfrom verify.claims import Claim", False),
        ("from circle import *\ndemo = Claim(5)", False),
        ("print 'verify', Claim(5)", False),
    ],
)
def test_a_file_is_a_claim_file_only_if_its_claim_is_ours(tmp_path, monkeypatch, source, is_ours):
    write(tmp_path, NEIGHBOURS | {"file.py": source})
    monkeypatch.syspath_prepend(tmp_path / "far" / "away")
    assert is_claim_file(tmp_path / "file.py", tmp_path) is is_ours


@pytest.mark.parametrize(
    ("own", "is_ours"),
    [
        ("scripts/verify.py", False),
        ("verify/claims.py", False),
        ("src/verify/claims/__init__.py", False),
        ("lib/verify/claims.py", False),
        ("verify.py", True),
    ],
)
def test_a_package_of_the_same_name_is_not_taken_for_ours(tmp_path, own, is_ours):
    demo = "from verify.claims import Claim\na = Claim(5)"
    write(tmp_path, {own: "class Claim: pass", "scripts/demo.py": demo})
    assert is_claim_file(tmp_path / "scripts" / "demo.py", tmp_path) is is_ours


def test_claims_may_be_kept_in_a_folder_with_our_name(tmp_path):
    write(tmp_path, {"tests/verify/claims.py": CLAIMS})
    assert is_claim_file(tmp_path / "tests" / "verify" / "claims.py", tmp_path)


def test_a_checkout_of_the_workbench_is_no_stranger(tmp_path):
    write(tmp_path, {"depths.py": CLAIMS})
    (tmp_path / "checkout").symlink_to(ROOT)
    assert is_claim_file(tmp_path / "depths.py", tmp_path)


def test_every_claim_file_of_the_project_is_recognised():
    files = [*ROOT.glob("theorems/**/*.py"), *ROOT.glob("examples/*.py")]
    declaring = [file for file in files if b" = Claim(" in file.read_bytes()]
    assert [file for file in files if is_claim_file(file, ROOT)] == declaring != []


STRANGER = {
    "verify.py": "class Claim(int): pass\ndef positive(n):\n    assert n > 0, 'negative'\n",
    "demo.py": "from verify import Claim\ndemo = Claim(5)\n'\\d'\nraise SystemExit('it ran')",
    "conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--verify-seed')\n",
    "test_own.py": """
import sys, pytest, verify
def test_own(pytestconfig):
    with pytest.raises(AssertionError) as failure:
        verify.positive(0)
    print(failure.value, vars(pytestconfig.option).keys(), pytestconfig.getini("markers"))
    print(pytestconfig.option.verify_seed, sorted(m for m in sys.modules if "_bias_" not in m))
""",
}


def test_another_project_sees_no_difference(tmp_path):
    """The record of an installation is made here, and -S hides the real ones."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ((name, module),) = project["entry-points"]["pytest11"].items()
    record = {
        "METADATA": f"Name: {project['name']}\nVersion: 1\n",
        "RECORD": f"verify/__init__.py,,\n{module}/__init__.py,,\n",
        "entry_points.txt": f"[pytest11]\n{name} = {module}\n",
    }
    write(tmp_path / "project", STRANGER)
    (site := tmp_path / "site").mkdir()
    for package in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"):
        source = Path(__import__(package).__file__)
        source = source.parent if source.name == "__init__.py" else source
        (site / source.name).symlink_to(source)
    for package in ("verify", module):
        (site / package).symlink_to(ROOT / package)

    def outcome():
        words = ["-S", "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", "--verify-seed=own"]
        done = subprocess.run(
            [sys.executable, *words],
            cwd=tmp_path / "project",
            env=os.environ | {"PYTHONPATH": str(site), "PYTEST_ADDOPTS": ""},
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout.rpartition(" in ")[0], done.stderr

    before = outcome()
    write(site / "implicit_bias_workbench-1.dist-info", record)
    assert outcome() == before
    assert before[1].endswith("1 passed")
