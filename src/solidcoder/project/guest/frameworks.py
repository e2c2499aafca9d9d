"""Set up what the project's own tests would find: its `conftest.py` and plugins, and Django."""

import importlib
import importlib.util
import math
import os
import socket
import types
from collections.abc import Callable
from typing import Any

from solidcoder.project.guest import patience

_UNWANTED = ("cacheprovider", "timeout", "randomly", "faulthandler")


def pytest_words(task: dict[str, Any], scratch: str) -> list[str]:
    """Of the project's own options only those that set it up; others ask for processes or files."""
    words = ["-c", task["config"] or os.devnull, "-o", "addopts=", *task["options"]]
    words += [f"-pno:{name}" for name in _UNWANTED]
    words += ["--tb=line", "--rootdir=.", "--confcutdir=.", f"--basetemp={scratch}/.tmp"]
    return [*words, "-o", "tmp_path_retention_policy=none", "-o", f"log_file={os.devnull}"]


def inside_pytest(task: dict[str, Any], serve: Callable[[], None]) -> str:
    """Call `serve` as a test beside the project's `conftest.py`. It returns only to say why not."""
    if not importlib.util.find_spec("pytest"):
        return "pytest is not installed"
    pytest, scratch, reasons = importlib.import_module("pytest"), os.getcwd(), list[str]()

    def test(request: Any) -> None:
        os.chdir(scratch)
        has_plugin = request.config.pluginmanager.hasplugin("django")
        if has_plugin and (blocker := request.getfixturevalue("django_db_blocker")):
            blocker.unblock()
        serve()

    class Tests(pytest.Module):  # type: ignore[misc, name-defined]
        def _getobj(self) -> object:
            return types.ModuleType("tests")

        def collect(self) -> list[object]:
            return [pytest.Function.from_parent(self, name="test", callobj=test)]

    class Plugin:
        def pytest_pycollect_makemodule(self, module_path: Any, parent: Any) -> object:
            return Tests.from_parent(parent, path=module_path)

        def pytest_runtest_makereport(self, call: Any) -> None:
            reasons.extend([call.excinfo.exconly()] if call.excinfo else [])

    os.chdir(task["root"])
    try:
        words = [*pytest_words(task, scratch), "--assert=plain", "-s", task["conftest"]]
        pytest.main(words, [Plugin()])
    except Exception as error:
        reasons.append(repr(error))
    os.chdir(scratch)
    return reasons[0] if reasons else "pytest cannot load it"


class Database:
    """Django's, on SQLite: made in memory when it is first used, and put back for each case."""

    def __init__(self) -> None:
        self._resets: list[Callable[[], None]] = []
        self._connections: list[Any] = []
        if not (os.environ.get("DJANGO_SETTINGS_MODULE") and importlib.util.find_spec("django")):
            return
        importlib.import_module("django").setup()
        if importlib.util.find_spec("django.db"):
            self._connections = importlib.import_module("django.db").connections.all()
        for connection in self._connections:
            if connection.connection and connection.is_in_memory_db():  # a fixture has made it
                self._remember(connection)
            else:
                connection.close()
                connection.ensure_connection = self._make

    @property
    def is_used(self) -> bool:
        return bool(self._resets)

    def reset(self) -> None:
        for reset in self._resets:
            reset()

    def _make(self) -> None:
        if any(connection.vendor != "sqlite" for connection in self._connections):
            socket.socket()  # which the sandbox denies, as it would the driver
        for connection in self._connections:
            vars(connection).pop("ensure_connection", None)
            connection.settings_dict["TEST"]["NAME"] = None
        set_up = importlib.import_module("django.test.utils").setup_databases
        patience.within(math.inf, lambda: set_up(0, False, serialized_aliases=()))
        for connection in self._connections:
            connection.ensure_connection()
            self._remember(connection)

    def _remember(self, connection: Any) -> None:
        live = connection.connection
        if live.in_transaction:
            live.execute("SAVEPOINT each_case")
            self._resets.append(lambda: live.execute("ROLLBACK TO each_case"))
            return
        saved, changes = type(live)(":memory:"), [live.total_changes]
        live.backup(saved)

        def reset() -> None:
            if changes != [live.total_changes]:
                live.rollback()
                saved.backup(live)
                changes[:] = [live.total_changes]

        self._resets.append(reset)
