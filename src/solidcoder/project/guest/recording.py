"""Take down, as scripts, the calls that a project's tests and doctests make of chosen code."""

import ast
import builtins
import contextlib
import importlib
import inspect
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from solidcoder.project import scripts
from solidcoder.project.guest import patience, testing
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.messages import Recorded, Seed
from solidcoder.project.guest.narrating import Narrator, Step
from solidcoder.project.guest.rewriting import HOOK, rewritten

_TEST_FILE = re.compile(r"(^|[/.])(tests?[/.]|test_|conftest\b|tests?$)|_test(\.py)?$")
_MOST_ALIKE, _MOST_A_TEST, _MOST_SEEDS = 60, 15, 3000
_MOST_CHANGES, _LONGEST_SEED = 20, 2500
_TEST_SECONDS = 1.5


class _Recorder:
    def __init__(self, home: Home, words: list[str]) -> None:
        self.recorded, self._home, self.test = Recorded(), home, ""
        self._named = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b")
        names = Names()
        names.is_foreign = lambda module: bool(_TEST_FILE.search(module)) or module == "None"
        self.narrator = Narrator(lambda: names, stands_alone=True)
        self.narrator.on_step = self._take
        self._counts: Counter[object] = Counter()
        self._seen: set[str] = set()
        self._dice = random.Random(0)
        setattr(builtins, HOOK, self.narrator)

    def mentions(self, text: str) -> int:
        return len({*self._named.findall(text)})

    def _take(self, step: Step) -> None:
        reached = frozenset(self._home.reached)
        self._home.reached.clear()
        # What is called lazily reaches nothing yet.
        is_lazy = isinstance(step.result, Iterator) or inspect.isawaitable(step.result)
        is_made = not step.is_read and bool(self._named.fullmatch(type(step.result).__name__))
        if not step.text or not (reached or is_made or (is_lazy and self.mentions(step.text))):
            return
        sort = reached or type(step.result).__name__
        is_enough = self._counts[sort, self.test] >= _MOST_A_TEST and self._dice.random() > 0.02
        if is_enough or self._counts[sort] >= _MOST_ALIKE or len(self._seen) >= _MOST_SEEDS:
            return
        self._counts[sort, self.test] += 1
        with contextlib.suppress(Exception):
            needed = self.narrator.needed(step.text)
            changes = self.narrator.touching(needed, lambda it: it is not step and _may_change(it))
            script = self.narrator.script(changes[:_MOST_CHANGES], step.text)
            if len(script) < _LONGEST_SEED and script not in self._seen:
                self._seen.add(script)
                self._counts[sort] += 1
                self.recorded.seeds.append(Seed(script, [*reached], self.test))


def _may_change(step: Step) -> bool:
    """A step that gives a value is taken only to read."""
    return step.result is None and not step.error


class _Plugin:
    def __init__(self, recorder: _Recorder, seconds: float, only: list[str]) -> None:
        self._recorder, self._only = recorder, only
        self._deadline = time.monotonic() + seconds
        self._has_failed: dict[str, bool] = {}

    def pytest_collectstart(self) -> None:
        self._recorder.narrator.resume()

    def pytest_pycollect_makeitem(self) -> list[object] | None:
        self._recorder.narrator.pause()
        return None

    def pytest_collectreport(self, report: Any) -> None:
        self._recorder.narrator.pause()
        if report.failed:
            self._recorder.recorded.failed.append(report.nodeid)
            last = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E ").strip()
            self._recorder.recorded.trouble = f"{report.nodeid}: {last}"

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        """Those that name the code come first, and each test before any test's next parameters."""
        counts: Counter[str] = Counter()
        ranks, mentions = {}, dict[str, int]()
        for item in items:
            name = item.nodeid.partition("[")[0]
            if name not in mentions:
                with contextlib.suppress(Exception):
                    mentions[name] = self._recorder.mentions(
                        name + inspect.getsource(item.function)
                    )
            counts[name] += 1
            ranks[item] = not mentions.get(name), counts[name] // 20
        wanted = (i for i in items if not self._only or i.nodeid.partition("[")[0] in self._only)
        items[:] = sorted(wanted, key=ranks.__getitem__)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._recorder.test = nodeid.partition("[")[0]
        self._recorder.narrator.resume()
        patience.allow(_TEST_SECONDS)

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        patience.allow(None if call.excinfo or call.when == "teardown" else _TEST_SECONDS)
        if call.when == "call":
            self._recorder.narrator.pause()
            name = self._recorder.test
            self._has_failed[name] = self._has_failed.get(name, False) or bool(call.excinfo)
        if time.monotonic() > self._deadline:
            item.session.shouldstop = "time"

    def finish(self) -> Recorded:
        recorded = self._recorder.recorded
        for name, has_failed in self._has_failed.items():
            (recorded.failed if has_failed else recorded.passed).append(name)
        return recorded


def from_tests(
    task: dict[str, Any], home: Home, words: list[str], seconds: float, only: list[str]
) -> Recorded:
    """With `only`, no other test is run."""
    plugin = _Plugin(_Recorder(home, words), seconds, only)
    home.rewrites = lambda path: bool(_TEST_FILE.search(path.removeprefix(home.root)))
    patience.start()
    with contextlib.suppress(patience.Overtime):
        testing.run_pytest(
            task, plugin, "--assert=plain", "-qq", "--tb=no", "-Wignore", *task["tests"]
        )
    patience.allow(None)
    return plugin.finish()


def from_doctests(home: Home, texts: list[list[Any]], words: list[str], seconds: float) -> Recorded:
    """Each text is a module's name and the sources of its examples."""
    recorder, deadline = _Recorder(home, words), time.monotonic() + seconds
    for number, (module, sources) in enumerate(texts):
        names: dict[str, Any] = {}
        with contextlib.suppress(Exception):
            top = importlib.import_module(module.partition(".")[0])
            names = {top.__name__: top, **vars(top), **vars(importlib.import_module(module))}
        recorder.test = f"doctest {number}"
        with recorder.narrator.listening():
            for source in sources if names and time.monotonic() < deadline else ():
                with contextlib.suppress(BaseException):
                    tree = ast.parse(source)
                    names |= dict.fromkeys(_aliases(tree, names, top), top)
                    code = compile(rewritten(tree, stands_alone=True), "example", "exec")
                    patience.within(_TEST_SECONDS, exec, code, names)
    return recorder.recorded


def _aliases(tree: ast.AST, known: dict[str, Any], package: Any) -> set[str]:
    """A short name for the package, as its docs may take for granted."""
    unknown = {*scripts.reads(tree)} - known.keys() - vars(builtins).keys() - sys.modules.keys()
    uses = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return {getattr(use.value, "id", "") for use in uses if hasattr(package, use.attr)} & unknown
