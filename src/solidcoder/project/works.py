"""What each process for a definition is started with."""

import ast
import contextlib
import functools
import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from solidcoder.core import syntax
from solidcoder.core.problem import Problem
from solidcoder.execution.judge.driving import own_run
from solidcoder.execution.judge.failures import limits_of
from solidcoder.project import definitions, history
from solidcoder.project.definitions import Definition
from solidcoder.project.layout import head_of
from solidcoder.project.process import Work
from solidcoder.project.trees import Revision, Tree
from solidcoder.search.fuzzing.audited import AuditedHarness
from solidcoder.search.fuzzing.harness import check_matches, valid_asserts

_A_DAY = 86_400


@dataclass(frozen=True)
class Trees:
    new: Tree
    old: Tree | None
    clock: float  # for both, where there are two

    def in_old(self, path: str) -> str:
        assert self.old
        return os.path.normpath(os.path.join(self.old.root, os.path.relpath(path, self.new.root)))


@contextlib.contextmanager
def open_trees(tree: Tree, earlier: Revision | None) -> Iterator[Trees]:
    with tempfile.TemporaryDirectory(prefix="solidcoder-tree-") as name:
        (shelf := Path(name).resolve() / "shelf").mkdir()
        new = replace(tree, shelf=str(shelf))
        old = history.exported(earlier, new, shelf.parent / "old") if earlier else None
        noon = time.time() // _A_DAY * _A_DAY + _A_DAY / 2
        yield Trees(new, old, noon if old else 0.0)


def conftest_for(root: str, file: str) -> str:
    """The one that a new test of the file would find."""
    inner = [folder for folder in Path(file).parents if folder.is_relative_to(root)]
    places = [Path(root, "tests"), Path(root, "test"), *inner]
    found = (path for place in places if (path := place / "conftest.py").is_file())
    return next((os.path.relpath(path, root) for path in found), "")


@dataclass
class Works:
    trees: Trees
    problem: Problem
    definition: Definition
    reached: set[int] = field(default_factory=set)  # probes, by any search

    @property
    def sides(self) -> tuple[str, str]:
        assert self.trees.old
        return self.trees.old.name, self.trees.new.name

    def lines(self, code: str) -> frozenset[int]:
        return _lines(code, self.definition.qualified)

    def probes(self, code: str) -> tuple[tuple[str, frozenset[int]], ...]:
        """The definition's own file is first."""
        file, probes = self.definition.file, {self.definition.file: self.lines(code)}
        for path, name in self.definition.inherited:
            lines = _lines(code if path == file else head_of(Path(path)), name)
            probes[path] = probes.get(path, frozenset()) | lines
        return tuple(probes.items())

    def new(self, code: str, audited: AuditedHarness | None = None) -> Work:
        definition, tree, rules = self.definition, self.trees.new, self.problem.rules
        probes = self.probes(code) if audited else ()
        return Work(
            tree,
            definition.module,
            conftest_for(tree.root, definition.file),
            {definition.file: code} if code != definition.source else {},
            probes,
            limits_of(rules),
            rules.checker,
            self.trees.clock if audited else 0.0,
            more=self._for_harness(audited, any(lines for _, lines in probes)) if audited else {},
        )

    def old(self, audited: AuditedHarness | None = None) -> Work:
        assert self.trees.old
        work = self.new(self.definition.source, audited)
        return replace(
            work, tree=self.trees.old, probes=(), more={**work.more, "has_probes": False}
        )

    def _for_harness(self, audited: AuditedHarness, has_probes: bool) -> dict[str, Any]:
        source, examples = audited.source, self.problem.examples
        return {
            "harness": source,
            "dropped": sorted(audited.dropped),
            "has_run": bool(own_run(self.definition, source)),
            "valid_asserts": valid_asserts(source),
            "check_form": _check_form(source),
            "shape": asdict(self.definition.shape),
            "rules": asdict(replace(self.problem.rules, checker=None)),
            "foreseen": " ".join([self.definition.docs, *(each.output for each in examples)]),
            "has_probes": has_probes,
            **{name: getattr(audited, name) for name in ("in_place", "wants_container", "scale")},
        }


@functools.lru_cache(maxsize=64)
def _lines(code: str, qualified: str) -> frozenset[int]:
    nodes = definitions.named(syntax.statements(code), qualified)
    wanted = [node for node in nodes if not syntax.marks(node) & {"setter", "deleter", "overload"}]
    return frozenset().union(*map(definitions.lines_in, wanted))


def _check_form(source: str) -> str:
    """How a test calls it."""
    if check_matches(source):
        return "assert {}"
    for node in definitions.named(syntax.statements(source), "check")[-1:]:
        call = "asyncio.run({})" if isinstance(node, ast.AsyncFunctionDef) else "{}"
        returns = any(isinstance(n, ast.Return | ast.Yield) and n.value for n in ast.walk(node))
        return f"assert accepts({call})" if returns else call
    return "assert accepts({})"
