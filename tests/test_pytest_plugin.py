"""Claim files under plain pytest, in a project of the user's own."""

import json
import subprocess
import sys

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


def test_a_named_test_file_is_collected_once(tmp_path):
    (tmp_path / "test_depths.py").write_text(CLAIMS)
    assert "4 tests collected" in run_pytest(tmp_path, "test_depths.py", "--collect-only")


def test_other_projects_pay_nothing_for_the_plugin(tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\ndef test_light():\n    assert not {'flint', 'sympy'} & set(sys.modules)\n"
    )
    assert "1 passed" in run_pytest(tmp_path)
