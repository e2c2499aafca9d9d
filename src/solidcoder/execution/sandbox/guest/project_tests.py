"""Run a project's pytest tests, and report on those that call the function."""

import inspect
import os
import re
import textwrap
from pathlib import Path
from typing import Any

from solidcoder.execution.sandbox.guest import denials, loading, wire
from solidcoder.execution.sandbox.guest.project import Project

_CONFIGS = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_SECTION = re.compile(r"^\[(?:tool[.:])?pytest\b", re.MULTILINE)
_LONGEST = 2000


class _Listener:
    """A pytest plugin. A test with parameters counts once, and fails if any of them does."""

    def __init__(self) -> None:
        self.tests: dict[str, wire.Message] = {}
        self.trouble = ""
        self._entered = False
        self._fixtures: set[object] = set()  # lasting ones, which may hold the function's results

    def on_entry(self) -> None:
        self._entered = True

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed and not self.trouble:
            self.trouble = f"{report.nodeid}: {report.longreprtext.strip().splitlines()[-1]}"

    def pytest_runtest_logstart(self) -> None:
        self._entered = False

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        error = call.excinfo and call.excinfo.value
        is_moot = type(error).__name__ in ("Skipped", "SkipTest", "XFailed")
        is_moot |= "denied" in denials.evidence(error)
        if call.when == "setup":
            used = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values()
            lasting = {each[-1] for each in used if each[-1].scope != "function"}
            self._fixtures |= lasting if self._entered else set()
            self._entered |= not self._fixtures.isdisjoint(lasting)
        if not self._entered or is_moot or item.get_closest_marker("xfail"):
            return
        test = self.tests.setdefault(item.nodeid.partition("[")[0], {"failure": ""})
        if error and not test["failure"]:
            function = getattr(item, "function", None)
            source = textwrap.dedent(inspect.getsource(function)) if function else ""
            is_claim = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
            said = loading.describe(error)["traceback"]
            test |= {"failure": f"{item.name}\n{said}"[:_LONGEST], "is_claim": is_claim}
            test["source"] = source[:_LONGEST]


def _configures_pytest(name: str) -> bool:
    text = Path(name).read_text(errors="replace") if os.path.isfile(name) else None
    return text is not None and bool(name.startswith("pytest.") or _SECTION.search(text))


def run(task: wire.Message) -> int:
    project, listener, scratch = task["project"], _Listener(), os.getcwd()
    try:
        Project(project, task["source"]).watch_entry(listener.on_entry)
        import pytest

        os.chdir(project["root"])
        config = next(filter(_configures_pytest, _CONFIGS), os.devnull)
        # Without the project's own options, which may ask for processes or files.
        options = ["-c", config, "-o", "addopts=", "-p", "no:cacheprovider", "--capture=sys"]
        options += ["--tb=line", "--rootdir=.", "--confcutdir=.", f"--basetemp={scratch}/tmp"]
        options += ["-o", "tmp_path_retention_policy=none", "--continue-on-collection-errors"]
        status = pytest.main([*options, *project["tests"]], [listener])
        trouble = listener.trouble or f"pytest ended with status {int(status)}" * (status > 1)
        wire.send(wire.dump({"tests": listener.tests, "trouble": trouble}))
    except BaseException as error:
        wire.send(wire.dump({"trouble": loading.describe(error)["traceback"]}))
    return 0
