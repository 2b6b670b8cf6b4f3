"""The built package works away from the checkout. Its dependencies come from this environment."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def from_a_wheel(folder):
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    """A repository of the working files, so that the test also serves an unpacked archive."""
    repository = folder / "repository"
    for name in ("verify", "implicit_bias_pytest", "theorems"):
        shutil.copytree(ROOT / name, repository / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for action in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        subprocess.run([*git, *action], check=True)
    return f"git+{repository.as_uri()}"


def development(theorems):
    files = (path for path in (theorems / "formal").rglob("*") if path.suffix in (".v", ".txt"))
    return {path.relative_to(theorems): path.read_bytes() for path in files}


@pytest.mark.parametrize("source", [from_a_wheel, from_a_git_url])
def test_check_runs_outside_the_checkout(source, tmp_path):
    target = tmp_path / "installed"
    install = [*PIP, "install", "--no-deps", "--no-build-isolation", "--target", target]
    subprocess.run([*install, source(tmp_path)], check=True)
    # -S skips the path files through which an editable install would lead back to the checkout.
    environment = {"PYTHONPATH": ":".join([str(target), *site.getsitepackages()])}

    def verdicts(*words):
        command = [sys.executable, "-S", target / "bin" / "verify", "check", *words, "--json"]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment)
        return [claim["verdict"] for claim in json.loads(printed)["claims"]]

    assert verdicts("rate-loss", "--data", "iris") == ["certified"]
    assert verdicts("later:normalised-stability", "--examples", "0") == ["supported"]
    assert (tmp_path / "reports" / "index.html").exists()
    assert development(target / "verify" / "theorems") == development(ROOT / "theorems") != {}

    if source is from_a_wheel:
        # The README's "pip install . pytest", and then pytest in the checkout.
        words = ["-S", "-P", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--verify-examples=0"]
        subprocess.run(
            [sys.executable, *words, "theorems/1_assumptions/20_kkt_conditions.py"],
            cwd=ROOT,
            env=os.environ | environment | {"PYTEST_ADDOPTS": ""},
            check=True,
        )
