"""Collects claim files under pytest: each claim is one item.

Pytest loads this plugin in every project, so nothing heavy is imported until a claim file is met.
"""

import ast
import os
from collections.abc import Generator, Iterable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from verify.errors import VerifyError
from verify.user_code import load_module

if TYPE_CHECKING:
    from verify.claims import Claim
    from verify.runner.checking import Run

_RUN: "pytest.StashKey[Run]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify", "claims about gradient descent")
    group.addoption("--verify-report", metavar="DIR", help="write the claims' report to DIR")
    group.addoption("--verify-examples", type=int, metavar="N", help="problems to generate")
    group.addoption("--verify-seed", type=int, default=0, metavar="S", help="their seed")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Findings(config))


def _is_claim_file(path: Path) -> bool:
    """Whether the file mentions this package and assigns a ``Claim(...)`` at its top level."""
    source = path.read_bytes() if path.suffix == ".py" else b""
    if b"verify" not in source or b"Claim(" not in source:
        return False
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return True  # Loading it will say what is wrong.
    return any(
        isinstance(statement, ast.Assign | ast.AnnAssign)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func).rpartition(".")[2] == "Claim"
        for statement in statements
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """Collect a claim file whatever its name, in place of pytest's own reading of it."""
    collectors = yield
    if not _is_claim_file(file_path):
        return collectors
    others = [collector for collector in collectors if not isinstance(collector, pytest.Module)]
    return [ClaimFile.from_parent(parent, path=file_path), *others]


class ClaimFile(pytest.Module):
    """A file's claims, and any ordinary tests beside them."""

    def _getobj(self) -> ModuleType:
        try:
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

    def runtest(self) -> None:
        import msgspec

        from verify.runner import checking, discovery

        option = self.config.option
        if _RUN not in self.config.stash:
            examples = option.verify_examples
            self.config.stash[_RUN] = checking.Run(
                examples=checking.SEARCH_EXAMPLES if examples is None else examples,
                seed=option.verify_seed,
                plots=option.verify_report is not None,
            )
        try:
            neighbours = [item.claim for item in self.session.items if isinstance(item, ClaimItem)]
            discovery.select([self.claim], neighbours)
            self.config.stash[_RUN].build([self.claim], jobs=min(8, os.cpu_count() or 1))
            (result,) = self.config.stash[_RUN].check([self.claim], neighbours=neighbours)
        except VerifyError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        # The result rides on the test's report, which is what reaches us from xdist's workers.
        self.verify_result = msgspec.json.encode(result).decode()
        if result.status:
            pytest.fail(result.explanation(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"


class _Findings:
    """Gathers the claims' results, for the closing summary and the report."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.encoded: dict[str, str] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and hasattr(item, "verify_result"):
            report.verify_result = item.verify_result
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "verify_result"):
            self.encoded[report.nodeid] = report.verify_result

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self.encoded or hasattr(self.config, "workerinput"):
            return
        import msgspec

        from verify.records.results import ClaimResult
        from verify.runner import checking, discovery

        in_order = sorted(self.encoded, key=lambda nodeid: nodeid.partition("::")[0])
        claims = [msgspec.json.decode(self.encoded[name], type=ClaimResult) for name in in_order]
        results = checking.results_of(claims, discovery.glossary(), self.config.option.verify_seed)
        terminalreporter.write_line(f"claims: {'. '.join(results.tallies())}")
        for notice in results.notices:
            terminalreporter.write_line(notice)
        if folder := self.config.option.verify_report:
            from verify.commands.check import built_in_profiles
            from verify.commands.report import write_report

            if not results.left_out:
                results = msgspec.structs.replace(results, datasets=built_in_profiles())
            try:
                write_report(results, Path(folder))
            except VerifyError as error:
                pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
            terminalreporter.write_line(f"report: {Path(folder) / 'index.html'}")
