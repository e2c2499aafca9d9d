"""Seeds for a search: the calls of changed code that a project's tests and docs already make."""

import ast
import contextlib
import doctest
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import briefing, layout, scripts
from solidcoder.project.guest.messages import Recorded
from solidcoder.project.process import Process, Work
from solidcoder.project.reviewing.changes import Change, Place
from solidcoder.project.reviewing.probes import Probed
from solidcoder.project.trees import Tree

_MOST_FILES, _MOST_LOOKED_AT, _MOST_TEXTS = 12, 20_000, 300
_DOCS = (".rst", ".md", ".txt", ".doctest")
# They show private names, or differ from process to process.
_PRYING = re.compile(
    r"\b(pickle|inspect|gc|weakref|mock|threading|subprocess)\.|\b(id|hash|dir|vars|getsizeof)\("
)
_PRIVATE = re.compile(r"\.(_\w*)")
_OPERATORS = re.compile(
    r"__(?!dict|reduce|[gs]etstate|module|doc|class|slots|wrapped|code|file)\w+__"
)


@dataclass(frozen=True)
class Seed:
    script: str
    reached: frozenset[Place] = frozenset()
    test: str = ""


def files_of(tree: Tree) -> Iterator[Path]:
    """Its tests and its docs."""
    looked_at = 0
    for place, inner, names in os.walk(tree.root):
        inner[:] = sorted(
            n
            for n in inner
            if n[0] != "." and n != "node_modules" and not os.path.isfile(f"{place}/{n}/pyvenv.cfg")
        )
        for path in (Path(place, name) for name in sorted(names)):
            is_test = path.suffix == ".py" and re.match(r"test|.*_tests?$", path.stem)
            if (is_test or path.suffix in _DOCS) and briefing.is_readable(path, tree):
                yield path
        if (looked_at := looked_at + len(names)) > _MOST_LOOKED_AT:
            return


def pattern(changes: Sequence[Change]) -> re.Pattern[str]:
    words = {word for change in changes for word in change.words if not word.endswith("__")}
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(words))) or '$^'})\b")


def test_files(files: Sequence[Path], changes: Sequence[Change]) -> list[Path]:
    """Those most likely to reach the changes: the ones that name them, or their modules."""
    named, ranks = pattern(changes), {}
    stems = {
        c.file.parent.name if c.file.stem == "__init__" else c.file.stem.strip("_") for c in changes
    }
    for path in (path for path in files if path.suffix == ".py"):
        found = named.findall(text := layout.head_of(path))
        is_for_it = any(stem in path.stem for stem in stems)
        if found or is_for_it or any(stem in text for stem in stems):
            ranks[path] = len({*found}) + is_for_it, len(found)
    best = sorted(ranks, key=ranks.__getitem__, reverse=True)
    return best[: _MOST_FILES + len(changes) // 2]


def doctests(texts: Sequence[tuple[str, str]], changes: Sequence[Change]) -> list[list[object]]:
    """From pairs of a module's name and a text, the examples of those that name a change first."""
    named, found = pattern(changes), []
    for module, text in texts:
        with contextlib.suppress(ValueError):
            if sources := [each.source for each in doctest.DocTestParser().get_examples(text)]:
                found.append((not named.search(text), module, sources))
    return [
        [module, sources]
        for _, module, sources in sorted(found, key=lambda it: it[0])[:_MOST_TEXTS]
    ]


def docstrings(source: str) -> Iterator[str]:
    for node in ast.walk(ast.Module(syntax.statements(source), [])):
        if isinstance(node, ast.Module | syntax.Definition) and ">>>" in (
            text := ast.get_docstring(node) or ""
        ):
            yield text


def record(sandbox: Sandbox, work: Work, order: Sequence[object], seconds: float) -> Recorded:
    with Process(sandbox, replace(work, clock=0.0)) as process:
        try:
            process.send(*order)
            return process.receive(Recorded, 2 * seconds + 5)
        except ProgramFailed as failure:
            return Recorded(trouble=failure.summary)


def seeds_in(recorded: Recorded, probed: Probed, allowed: set[str]) -> list[Seed]:
    """Without those that use a private name that is not `allowed`, since it may be renamed."""
    root = probed.work.tree.root  # each process's own folder shows its tree's files
    return [
        Seed(
            scripts.normalized(seed.script.replace(f"{root}/", "").replace(root, ".")),
            probed.places(seed.reached),
            seed.test,
        )
        for seed in recorded.seeds
        if syntax.parse_printable(seed.script) and is_fair(seed.script, allowed)
    ]


def is_fair(script: str, allowed: set[str]) -> bool:
    own = re.sub(r"(?m)^[ \t].*|'[^'\n]*'", "", script)  # not a class of the test's, nor a string
    private = {name for name in _PRIVATE.findall(own) if not _OPERATORS.fullmatch(name)}
    return not _PRYING.search(own) and private <= allowed
