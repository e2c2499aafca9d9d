"""What a model adds to a review: cases for lines that nothing reached, and a word on intent."""

import ast
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import blocks_in
from solidcoder.agents.harnessing import is_quoted
from solidcoder.core import syntax
from solidcoder.core.diffs import diff
from solidcoder.core.problem import Function, Problem
from solidcoder.core.reviews import Shown
from solidcoder.models import Model
from solidcoder.project import briefing, definitions, history, layout, outlines, scripts
from solidcoder.project.reviewing import concluding, files
from solidcoder.project.reviewing.changes import Change, Kind
from solidcoder.project.reviewing.reviewer import Reviewer
from solidcoder.project.reviewing.scope import Scope
from solidcoder.project.reviewing.seeding import Seed, is_fair
from solidcoder.project.reviewing.tasks import Task
from solidcoder.search.context import Context
from solidcoder.search.together import all_of

_MOST_ASKED, _MOST_SCRIPTS, _MOST_SORTED = 20, 12, 30
_CASES, _SECONDS = 1500, 20.0
_LONGEST_CODE, _LONGEST_DOCS = 8000, 8000
_DOCS = (".md", ".rst", ".txt")


@dataclass(frozen=True)
class _Review(Function):
    prompts: ClassVar[str] = "solidcoder.project"


_PROBLEM = Problem("", _Review("", ""))


async def add_cases(context: Context, model: Model, reviewer: Reviewer) -> None:
    found, tasks = concluding.findings_of(reviewer), list[Task]()
    wanting = [
        change
        for change, explored in reviewer.explored.items()
        if change.kind is Kind.CHANGED
        and change.entries
        and explored.tried + (not explored.trouble)
        if not found[change] and (any(concluding.unreached(change, explored)) or not explored.cases)
    ]

    async def ask_for(change: Change) -> None:
        with context.unless_spent():
            reply = await ask(model, "write_cases", _PROBLEM, **_facts(reviewer, change))
            blocks = [block for block in blocks_in(reply) if syntax.parse_printable(block)]
            written = [text for block in blocks if (text := scripts.normalized(block))]
            tasks.append(
                Task(change, [Seed(s) for s in written[:_MOST_SCRIPTS] if is_fair(s, set())])
            )

    await all_of(map(ask_for, wanting[:_MOST_ASKED]))
    tasks.sort(key=lambda task: wanting.index(task.change))
    await reviewer.explore(
        [task for task in tasks if task.seeds], time.monotonic() + _SECONDS, _CASES
    )


def _facts(reviewer: Reviewer, change: Change) -> dict[str, Any]:
    scope, explored = reviewer.scope, reviewer.explored[change]
    was, sides = change.moved_from or (change.file, change.name), []
    for (file, name), places, is_old in zip(
        (was, (change.file, change.name)),
        concluding.unreached(change, explored),
        (True, False),
        strict=True,
    ):
        lines = scope.sources.text(file, is_old=is_old).split("\n")
        unit = scope.sources.units(file, is_old=is_old)[name]
        numbers = (n for node in unit.nodes for n in range(node.lineno, (node.end_lineno or 0) + 1))
        marked = (lines[n - 1] + "  # NOT REACHED" * ((file, n) in places) for n in numbers)
        sides.append("\n".join(marked)[:_LONGEST_CODE])
    entries = [
        (
            scope.modules[file],
            name,
            outlines.outline(scope.sources.text(file, is_old=True), name)[-_LONGEST_CODE // 2 :],
        )
        for file, name in (entry.was for entry in change.entries[:2])
    ]
    return {
        "name": change.name,
        "before": sides[0],
        "after": sides[1],
        "entries": entries,
        "works": explored.example,
    }


async def intentions(
    model: Model, scope: Scope, changed: Sequence[Path], found: Sequence[Shown]
) -> dict[str, str]:
    """By script, the author's words that announce it. They must really be the author's."""
    told = "\n\n".join(filter(None, [files.messages(scope.earlier), _added_docs(scope, changed)]))
    if not (told and found):
        return {}
    reply = await ask(model, "sort_differences", _PROBLEM, told=told, found=found[:_MOST_SORTED])
    rulings = re.findall(r"(?m)^\W*(\d{1,3})\W+INTENDED\W+(.+)", reply)
    quotes = {int(number) - 1: quote.strip(' *`"') for number, quote in rulings}
    return {
        each.input: f'a model reads "{quote[:300]}" as announcing it'
        for number, each in enumerate(found[:_MOST_SORTED])
        if (quote := quotes.get(number)) and is_quoted(quote, told)
    }


def _added_docs(scope: Scope, changed: Sequence[Path]) -> str:
    entries, added = history.entries(scope.earlier, Path(scope.earlier.top)), list[str]()
    for file in (f for f in changed if briefing.is_readable(f, scope.tree)):
        if file.suffix in _DOCS:
            blobs = [entries[file].blob] if file in entries else []
            old = b"".join(history.contents(scope.earlier, blobs)).decode(errors="replace")
            new = layout.head_of(file)
        else:
            old, new = (
                _docstrings(scope.sources.text(file, is_old=side)) for side in (True, False)
            )
        lines = [line[1:] for line in diff(old, new).split("\n")[2:] if line.startswith("+")]
        added += [f"Added to {file.name}:", *lines] if lines else []
    return "\n".join(added)[:_LONGEST_DOCS]


def _docstrings(source: str) -> str:
    nodes = definitions.members(syntax.statements(source))
    return "".join(f"{ast.get_docstring(node) or ''}\n" for _, node in nodes)
