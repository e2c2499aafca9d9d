"""Finding starter code inside a statement, fenced or bare."""

import re
import textwrap
from collections.abc import Iterator

from solidcoder.core.stubs import has_no_body
from solidcoder.readers.markup import Block, fenced_blocks, indent_of, without
from solidcoder.readers.stub import Stub, parse_stub

_OPENING = re.compile(r"[ \t]*+(?:(?:async )?def \w++ ?\(|class \w++(?:\([\w. ]*+\))?:)")
_PREAMBLE = re.compile(r"import [\w.]++(?:$|,| as )|from [\w.]++ import |@\w|#(?!#)")
_COMMENT_AND_BLANKS = re.compile(r"\s*+(?:#.*)?")


def find_starter(statement: str, wanted: str | None = None) -> tuple[Stub, Block] | None:
    """The last piece of code that leaves a function to be written, and where it stands."""
    fenced = fenced_blocks(statement)
    blocks = [*fenced, *_bare_blocks(without(statement, fenced).split("\n"))]
    for block in sorted(blocks, key=lambda block: -block.start):
        if "def " not in block.code:
            continue
        stub = parse_stub(_indent_methods(textwrap.dedent(block.code)), wanted)
        if stub and (wanted or stub.owner or any(map(has_no_body, stub.methods or [stub.target]))):
            return stub, block
    return None


def _bare_blocks(lines: list[str]) -> Iterator[Block]:
    done = 0
    for number, line in enumerate(lines):
        if number >= done and _OPENING.match(line):
            start, done = _start(lines, number, done), _end(lines, number)
            yield Block(start, done, "\n".join(lines[start:done]))


def _start(lines: list[str], opening: int, floor: int) -> int:
    """Take in the imports above, and the comments that touch them."""
    start = opening
    for number in range(opening - 1, floor - 1, -1):
        text = lines[number].strip()
        if not text:
            continue
        is_heading = text.startswith("#") and number + 1 < start
        if is_heading or not _PREAMBLE.match(text):
            break
        start = number
    return start


def _end(lines: list[str], opening: int) -> int:
    margin = indent_of(lines[opening])
    end = opening + 1
    in_docstring = False
    for number in range(opening + 1, len(lines)):
        line = lines[number]
        if not in_docstring and _COMMENT_AND_BLANKS.fullmatch(line) and indent_of(line) <= margin:
            continue
        continues = _OPENING.match(line) or line.lstrip().startswith((")", "@"))
        if not (in_docstring or continues or indent_of(line) > margin):
            break
        in_docstring ^= (line.count('"""') + line.count("'''")) % 2 == 1
        end = number + 1
    return end


def _indent_methods(code: str) -> str:
    """Restore the indentation that a paste may lose between a class and its one method."""
    return re.sub(r"(?m)^(class Solution[\w()]*+: *+\n++)(?=def )", r"\1    ", code)
