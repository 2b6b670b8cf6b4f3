"""The pytest plugin's entry point. Pytest loads it in every project, so it leaves no trace.

It stands outside ``verify``, since a project may have a module of that name, and imports
``verify.pytest_plugin`` only once a claim file is met. Its wrappers are of the kind that every
pluggy knows, and it adds an option only if that was typed and nobody else owns it.
"""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from implicit_bias_pytest.recognition import is_claim_file

_OPTIONS: dict[str, dict[str, Any]] = {
    "--verify-report": {"dest": "implicit_bias_report", "metavar": "DIR"},
    "--verify-examples": {"dest": "implicit_bias_examples", "metavar": "N", "type": int},
    "--verify-seed": {"dest": "implicit_bias_seed", "metavar": "S", "type": int},
}


def _is_wanted(plugins: pytest.PytestPluginManager) -> bool:
    """``-p no:verify`` turns it off, unless ``-p verify.pytest_plugin`` turns it on."""
    is_recent = hasattr(pytest, "version_tuple")  # Since pytest 7.
    blocked = plugins.is_blocked("verify") and not plugins.has_plugin("verify.pytest_plugin")
    return is_recent and not blocked


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    # Pytest would rewrite the asserts of any module that has the name of our package.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("verify")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, Any, None]:
    outcome = yield
    typed = any(str(word).partition("=")[0] in _OPTIONS for word in args)
    if typed and not outcome.excinfo and _is_wanted(early_config.pluginmanager):
        unknown = {word.partition("=")[0] for word in parser.parse_known_and_unknown_args(args)[1]}
        for name in sorted(unknown & _OPTIONS.keys()):
            parser.getgroup("claims about gradient descent").addoption(name, **_OPTIONS[name])


def pytest_configure(config: pytest.Config) -> None:
    if _is_wanted(config.pluginmanager):
        config.pluginmanager.register(_Claims(config))


class _Claims:
    """Collects claim files, and gathers their results for the closing summary and the report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._encoded: dict[str, str] = {}

    def pytest_sessionstart(self) -> None:
        is_worker = hasattr(self._config, "workerinput")
        if (folder := self._config.getoption("implicit_bias_report", None)) and not is_worker:
            from verify.pytest_plugin import reserve

            reserve(Path(folder), self._config)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, Any, None]:
        """Collect a claim file whatever its name, in place of pytest's own reading of it."""
        outcome = yield
        if not outcome.excinfo and is_claim_file(file_path, self._config.rootpath):
            from verify.pytest_plugin import ClaimFile

            others = [one for one in outcome.get_result() if not isinstance(one, pytest.Module)]
            outcome.force_result([ClaimFile.from_parent(parent, path=file_path), *others])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """The result rides on the test's report, which is what reaches us from xdist's workers."""
        outcome = yield
        if not outcome.excinfo and (encoded := vars(item).pop("implicit_bias_result", None)):
            outcome.get_result().implicit_bias_result = encoded

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if encoded := getattr(report, "implicit_bias_result", None):
            self._encoded[report.nodeid] = encoded

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._encoded and not hasattr(self._config, "workerinput"):
            from verify.pytest_plugin import summarise

            summarise(self._encoded, terminalreporter)
