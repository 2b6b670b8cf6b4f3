import subprocess
import sys

DRAW = """
import sys
from hypothesis import strategies
from verify.runner.drawing import sample
if len(sys.argv) > 1:
    import local_constants
print(sample(strategies.integers(), 100, seed=3))
"""


def test_a_seed_gives_the_same_draws_whatever_else_is_imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "local_constants.py").write_text(f"NUMBERS = {list(range(1001, 1400))}")
    plain, with_constants = (
        subprocess.check_output([sys.executable, "-c", DRAW, *extra], cwd=folder)
        for extra in ([], ["import"])
    )
    assert plain == with_constants
