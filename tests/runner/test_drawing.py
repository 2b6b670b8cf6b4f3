import subprocess
import sys

from verify.runner.drawing import from_every_family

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


def test_the_claims_meet_a_few_losses_that_are_not_built_in():
    names = [problem.loss.name for problem in from_every_family(90, seed=0)]
    assert 0 < sum(name not in ("logistic", "exp") for name in names) < len(names) / 4
