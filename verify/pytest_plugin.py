"""Claim files under pytest: each claim is one item.

The hooks are in ``implicit_bias_pytest``, which imports this once it has met a claim file.
"""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from verify.errors import VerifyError
from verify.interrupts import heeded
from verify.user_code import load_module

if TYPE_CHECKING:
    from verify.claims import Claim
    from verify.runner.checking import Run

pytest_plugins = ["implicit_bias_pytest"]
"""For ``pytest -p verify.pytest_plugin``."""

_RUN: "pytest.StashKey[Run]" = pytest.StashKey()


def _option(config: pytest.Config, name: str) -> Any:
    """The value of ``--verify-NAME``, or None."""
    return config.getoption(f"implicit_bias_{name}", None)


class ClaimFile(pytest.Module):
    """A file's claims, and any ordinary tests beside them."""

    def _getobj(self) -> ModuleType:
        try:
            with heeded():
                return load_module(self.path)
        except VerifyError as error:
            raise self.CollectError(str(error)) from None

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        from verify.claims import Claim

        claims = dict.fromkeys(v for v in vars(self.obj).values() if isinstance(v, Claim))
        items = [ClaimItem.from_parent(self, name=claim.id, claim=claim) for claim in claims]
        return [*items, *super().collect()]


class ClaimItem(pytest.Item):
    """Passes when the claim holds on some case and all its controls are rejected."""

    def __init__(self, *, claim: "Claim", **options: Any) -> None:
        super().__init__(**options)
        self.claim = claim

    @heeded()
    def runtest(self) -> None:
        import msgspec

        from verify.runner import checking, discovery

        if _RUN not in self.config.stash:
            examples = _option(self.config, "examples")
            self.config.stash[_RUN] = checking.Run(
                examples=checking.SEARCH_EXAMPLES if examples is None else examples,
                seed=_option(self.config, "seed") or 0,
                plots=_option(self.config, "report") is not None,
            )
        try:
            neighbours = [item.claim for item in self.session.items if isinstance(item, ClaimItem)]
            discovery.select([self.claim], neighbours)
            self.config.stash[_RUN].build([self.claim], jobs=min(8, os.cpu_count() or 1))
            (result,) = self.config.stash[_RUN].check([self.claim], neighbours=neighbours)
        except VerifyError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.implicit_bias_result = msgspec.json.encode(result).decode()
        if result.status:
            pytest.fail(result.explanation(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"


def reserve(folder: Path, config: pytest.Config) -> None:
    """Be the writer of the report's folder until pytest ends, or refuse before any test runs."""
    from verify.report.folder import writing

    config.add_cleanup((held := ExitStack()).close)
    try:
        held.enter_context(writing(folder.absolute()))
    except VerifyError as error:
        raise pytest.UsageError(str(error)) from None


def summarise(encoded: dict[str, str], terminal: "pytest.TerminalReporter") -> None:
    """Print the tally of the results, which are given by their items' ids, and write the report."""
    import msgspec

    from verify.records.results import ClaimResult
    from verify.runner import checking, discovery

    in_order = sorted(encoded, key=lambda nodeid: nodeid.partition("::")[0])
    claims = [msgspec.json.decode(encoded[name], type=ClaimResult) for name in in_order]
    seed = _option(terminal.config, "seed") or 0
    results = checking.results_of(claims, discovery.glossary(), seed)
    terminal.write_line(f"claims: {'. '.join(results.tallies())}")
    for notice in results.notices:
        terminal.write_line(notice)
    if folder := _option(terminal.config, "report"):
        from verify.commands.check import built_in_profiles
        from verify.commands.report import write_pages

        if not results.left_out:
            results = msgspec.structs.replace(results, datasets=built_in_profiles())
        try:
            write_pages(results, Path(folder))
        except VerifyError as error:
            pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
        terminal.write_line(f"report: {Path(folder) / 'index.html'}")
