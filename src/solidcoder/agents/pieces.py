"""How the blocks of one reply belong together: parts of a program, and asides about it."""

import ast
import re

from solidcoder.core import syntax

READS = re.compile(r"\b(?:input|stdin|fileinput)\b|\b(?:open|read)\(\s*0\b")
WRITES = re.compile(r"\b(?:print|stdout|write)\b")
_FAKES_INPUT = re.compile(
    r"""(?:String|Bytes)IO\([bf]?['"][^'"]|stdin ?= ?(?:io\.)?StringIO\(\w+\)"""
    r"|\bpatch(?:\.object)?\(|\bsubprocess\.|builtins\.input ="
)
_NAMES_A_PART = re.compile(
    r"\b(?:key|main|only|important|crucial|relevant|changed) (?:fix|step|idea)\b"
    r"|\b(?:this|these|key|last|important|relevant|\w+ed) (?:lines?|part)\b"
    r"|(?<!that )(?<!this )(?<!these )\b(?:changes?|changed|difference|snippet|excerpt)\b",
    re.IGNORECASE,
)
_NAMES_A_WHOLE = re.compile(
    r"\b(?:full|whole|complete|final|program|solution|version|(?:one|single|two)[- ]line)",
    re.IGNORECASE,
)
_MOST_EXCERPT_LINES = 3


def is_aside(code: str, blocks: list[str], reply: str) -> bool:
    """Whether a block tests a stdin program or shows a part of one, and is not one itself."""
    return _is_harness(code) or _is_excerpt(code, reply) or _needs_input_of(code, blocks)


def with_entry_point(code: str, blocks: list[str]) -> str:
    """A stdin program that would print nothing, with the call that another block makes of it."""
    if len(blocks) == 1 or WRITES.search(_what_runs(code)):
        return code
    own = syntax.statements(code)
    functions = {s.name for s in own if isinstance(s, syntax.Definition)}
    place = blocks.index(code)
    for other in [*blocks[place + 1 :], *reversed(blocks[:place])]:
        steps = [s for s in _steps(other) if not syntax.names_changed(s) & _bound(own)]
        if any(syntax.names_needed(s) & functions for s in steps) and not _is_harness(other):
            return code + "\n\n" + "".join(f"{ast.get_source_segment(other, s)}\n" for s in steps)
    return code


def with_helpers(code: str, blocks: list[str]) -> str:
    """The code, after the imports, constants and helpers that it needs from other blocks."""
    offers = [(other, _lent(other)) for other in reversed(blocks) if other != code]
    for other, offered in offers * 2:  # a helper may itself need a block that was passed over
        code = syntax.with_what_it_needs(code, other, offered)
    return code


def _lent(block: str) -> list[ast.stmt]:
    """The statements that another block may borrow: those that involve no input or output."""
    body = syntax.statements(block)
    talking = {s.name for s in body if isinstance(s, syntax.Definition) and _talks(s, block)}
    lent: list[ast.stmt] = []
    for statement in body:
        if isinstance(statement, ast.Import | ast.ImportFrom | syntax.Definition):
            lent.append(statement)
        elif _talks(statement, block) or syntax.names_needed(statement) & talking:
            talking |= syntax.names_bound(statement)
        else:
            lent.append(statement)
    return [s for s in lent if "*" not in syntax.names_bound(s)]


def _talks(statement: ast.stmt, block: str) -> bool:
    text = ast.get_source_segment(block, statement) or ""
    return bool(READS.search(text) or WRITES.search(text))


def _is_harness(code: str) -> bool:
    return bool(_FAKES_INPUT.search(_what_runs(code)))


def _needs_input_of(code: str, blocks: list[str]) -> bool:
    """Whether it uses a variable that only another block reads in."""
    lacking = syntax.globals_read(code) - syntax.BUILTINS - _bound(syntax.statements(code))
    return bool(lacking) and any(
        lacking & _bound(syntax.statements(other)) - _bound(_lent(other)) for other in set(blocks)
    )


def _is_excerpt(code: str, reply: str) -> bool:
    """A line such as `print(f(input()))` may be a whole program, so the words before it decide."""
    lines = code.strip().split("\n")
    if len(lines) > _MOST_EXCERPT_LINES:
        return False
    text = r"\s+".join(re.escape(line.strip()) for line in lines if line.strip())
    fences = list(re.finditer(rf"(?:```|~~~)\w*+\s++{text}\s*+(?:```|~~~|\Z)", reply))
    before = reply[: fences[-1].start()].rstrip()[-200:] if fences else ""
    sentence = re.split(r"\n|\. ", before)[-1]
    return bool(_NAMES_A_PART.search(sentence) and not _NAMES_A_WHOLE.search(sentence))


def _what_runs(code: str) -> str:
    """The text of the top-level steps and of the definitions that they reach."""
    body, steps = syntax.statements(code), _steps(code)
    reached = syntax.names_reached({name for s in steps for name in syntax.names_needed(s)}, body)
    called = [s for s in body if isinstance(s, syntax.Definition) and s.name in reached]
    text = "\n".join(ast.get_source_segment(code, s) or "" for s in steps + called)
    return re.sub(r"(?m)^[ \t]*#.*", "", text)


def _steps(code: str) -> list[ast.stmt]:
    declarations = ast.Import | ast.ImportFrom | syntax.Definition
    return [s for s in syntax.statements(code) if not isinstance(s, declarations)]


def _bound(statements: list[ast.stmt]) -> set[str]:
    return {name for statement in statements for name in syntax.names_bound(statement)}
