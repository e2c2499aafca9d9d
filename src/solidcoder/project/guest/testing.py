"""Run a project's pytest tests, and report on those that reach a probe."""

import importlib
import importlib.util
import inspect
import os
import textwrap
from typing import Any

from solidcoder.execution.sandbox.guest import denials
from solidcoder.project.guest.frameworks import Database, pytest_words
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.messages import Tested, TestRun

_LONGEST = 2000


class _Listener:
    """A pytest plugin. A test with parameters counts once, and fails if any of them does."""

    def __init__(self, home: Home) -> None:
        self.run, self._home = TestRun(), home
        self._fixtures: dict[
            object, frozenset[int]
        ] = {}  # lasting ones may hold the function's results

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and not self.run.trouble:
            self.run.trouble = f"{report.nodeid}: {report.longreprtext.strip().splitlines()[-1]}"

    def pytest_runtest_logstart(self) -> None:
        self._home.reached.clear()

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        reached = self._home.reached
        error = call.excinfo and call.excinfo.value
        is_moot = type(error).__name__ in ("Skipped", "SkipTest", "XFailed")
        is_moot |= "denied" in denials.evidence(error)
        if call.when == "setup":
            used = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values()
            lasting = {each[-1] for each in used if each[-1].scope != "function"}
            reached.update(*(self._fixtures.get(fixture, ()) for fixture in lasting))
            self._fixtures |= dict.fromkeys(lasting, frozenset(reached))
        if not reached or is_moot or item.get_closest_marker("xfail"):
            return
        test = self.run.tests.setdefault(item.nodeid.partition("[")[0], Tested())
        test.reached = [*reached.union(test.reached)]
        if error and not test.failure:
            function = getattr(item, "function", None)
            test.source = (
                textwrap.dedent(inspect.getsource(function))[:_LONGEST] if function else ""
            )
            test.is_claim = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
            test.failure = f"{item.name}\n{self._home.describe(error)[-_LONGEST:]}"


def run_pytest(task: dict[str, Any], plugin: object, *words: str) -> int:
    if not importlib.util.find_spec("pytest_django"):
        Database()
    pytest, scratch = importlib.import_module("pytest"), os.getcwd()
    os.chdir(task["root"])
    usual = [*pytest_words(task, scratch), "--capture=sys", "--continue-on-collection-errors"]
    return int(pytest.main([*usual, *words], [plugin]))


def run_tests(task: dict[str, Any], home: Home) -> TestRun:
    listener = _Listener(home)
    if (status := run_pytest(task, listener, *task["tests"])) > 1 and not listener.run.trouble:
        listener.run.trouble = f"pytest ended with status {status}"
    return listener.run
