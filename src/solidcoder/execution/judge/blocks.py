"""One run of a program as basic blocks, each with the real values before and after it."""

import ast
import itertools
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from solidcoder.core import syntax
from solidcoder.core.problem import Problem
from solidcoder.execution.judge.tracing import watched
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import watch

_SHOWN_AT_EACH_END = 5
_Loop = ast.For | ast.AsyncFor | ast.While
_Declaration = syntax.Definition | ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Block:
    """Statements that ran one after another, with no branch between them."""

    function: str
    source: str
    before: str
    after: str
    follows_gap: bool = False


@dataclass(frozen=True)
class BlockRun:
    blocks: list[Block]  # of a long run, the first and the last
    cut_short: bool = False  # then the last are not the end of the run


@dataclass(frozen=True)
class _Place:
    """Where a statement is, without the statements inside it."""

    block: int
    lines: range


def trace_blocks(sandbox: Sandbox, problem: Problem, code: str, given: str) -> BlockRun:
    steps = watched(sandbox, problem, code, given, "states")
    blocks = _blocks_run(steps, code)
    if len(blocks) > 2 * _SHOWN_AT_EACH_END:
        first, (resumed, *last) = blocks[:_SHOWN_AT_EACH_END], blocks[-_SHOWN_AT_EACH_END:]
        blocks = [*first, replace(resumed, follows_gap=True), *last]
    return BlockRun(blocks, cut_short=watch.CUT in steps)


def _blocks_run(steps: list[object], code: str) -> list[Block]:
    """Join each stretch of steps that stays in one block of one call."""
    places: dict[int, _Place] = {}
    for place in _places(syntax.statements(code), itertools.count()):
        places |= {line: place for line in place.lines if line not in places}
    source = code.split("\n")
    blocks: list[Block] = []
    current, start, stop, follows_gap = None, 0, 0, False
    for step in steps:
        match step:
            case watch.GAP:
                current, follows_gap = None, True
            case [int(call), str(name), int(line), str(before), str(after)] if line in places:
                place = places[line]
                if current != (call, place.block):
                    blocks.append(Block(name, "", before[: watch.LONGEST_STATE], "", follows_gap))
                    current, start, stop, follows_gap = (
                        (call, place.block),
                        place.lines.start,
                        0,
                        False,
                    )
                stop = max(stop, place.lines.stop)
                text = textwrap.dedent("\n".join(source[start - 1 : stop - 1])).rstrip()
                blocks[-1] = replace(blocks[-1], source=text, after=after[: watch.LONGEST_STATE])
    return blocks


def _places(body: list[ast.stmt], numbers: Iterator[int]) -> Iterator[_Place]:
    """A branch ends the block that leads to it; a loop's head, which is jumped to, is its own."""
    block = next(numbers)
    for statement in body:
        inner = _bodies(statement)
        if isinstance(statement, _Loop):
            block = next(numbers)
        if not isinstance(statement, _Declaration):
            last = inner[0][0].lineno - 1 if inner else statement.end_lineno or 0
            yield _Place(block, range(statement.lineno, max(statement.lineno, last) + 1))
        for nested in inner:
            yield from _places(nested, numbers)
        if inner:
            block = next(numbers)


def _bodies(statement: ast.stmt) -> list[list[ast.stmt]]:
    clauses = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    fields = ("body", "orelse", "finalbody")
    return [body for clause in clauses for field in fields if (body := getattr(clause, field, []))]
