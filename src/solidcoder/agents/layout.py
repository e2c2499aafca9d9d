"""Python source as nested lists, of a block's lines and a bracket's items, with its spacing."""

import io
import itertools
import keyword
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

_UNSEEN = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class Word(NamedTuple):
    space: str  # what stands before it
    text: str
    kind: int


@dataclass(eq=False)
class Group:
    pieces: list["Piece"]
    brackets: tuple[Word, ...] = ()  # none for a block
    is_applied: bool = False  # to what stands before it, as in a call or a subscript

    @property
    def opener(self) -> str:
        return self.brackets[0].text if self.brackets else ""

    def tokens(self) -> Iterator[Word]:
        yield from self.brackets[:1]
        for piece in self.pieces:
            yield from piece.tokens()
        yield from self.brackets[1:]


@dataclass(eq=False)
class Piece:
    """A line with the block that it opens, an item with its comma, or a comment."""

    parts: list[Word | Group] = field(default_factory=list)

    def tokens(self) -> Iterator[Word]:
        for part in self.parts:
            yield from part.tokens() if isinstance(part, Group) else [part]

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Its code, whatever the layout and the kind of quotes."""
        code = (word.text for word in self.tokens() if word.kind != tokenize.COMMENT)
        return tuple(text.replace("'", '"') for text in code if text != ",")

    @property
    def first(self) -> Word:
        return next(self.tokens())

    @property
    def groups(self) -> list[Group]:
        return [part for part in self.parts if isinstance(part, Group)]

    def walk(self) -> Iterator["Piece"]:
        yield self
        for group in self.groups:
            for piece in group.pieces:
                yield from piece.walk()


def read(source: str) -> Group:
    """The source must be valid, though it may be indented."""
    words = _words("\n" + source + "\n")
    lines: list[Piece] = []
    for word in words:
        if word.kind == tokenize.COMMENT:
            lines.append(Piece([word]))
        else:
            lines += _pieces(itertools.chain([word], words), in_brackets=False)[0]
    return _nested(lines)


def written(group: Group) -> str:
    return "".join(word.space + word.text for word in group.tokens()).removeprefix("\n")


def margin(pieces: list[Piece]) -> str | None:
    """The indentation of the first code that starts a line."""
    spaces = (piece.first.space for piece in pieces if piece.words)
    return next((space.rpartition("\n")[2] for space in spaces if "\n" in space), None)


def _words(source: str) -> Iterator[Word]:
    starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
    done = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.NEWLINE:
            yield Word("", "", token.type)
        elif token.type not in _UNSEEN:
            start, end = (starts[row] + column for row, column in (token.start, token.end))
            yield Word(source[done:start], source[start:end], token.type)
            done = end


def _pieces(words: Iterator[Word], *, in_brackets: bool) -> tuple[list[Piece], Word]:
    """Up to the closing bracket or the end of the line, which is also returned."""
    pieces: list[Piece] = []
    parts: list[Word | Group] = []
    for word in words:
        sign = word.text if word.kind == tokenize.OP else None
        if word.kind == tokenize.NEWLINE or sign in (")", "]", "}"):
            break
        if sign in ("(", "[", "{"):
            inner, closer = _pieces(words, in_brackets=True)
            parts.append(Group(inner, (word, closer), bool(parts) and _is_value(parts[-1])))
        else:
            parts.append(word)
        if (sign == "," and in_brackets) or (word.kind == tokenize.COMMENT and len(parts) == 1):
            pieces.append(Piece(parts))
            parts = []
    comments: list[Piece] = []
    while parts and isinstance(parts[-1], Word) and parts[-1].kind == tokenize.COMMENT:
        comments.insert(0, Piece([parts.pop()]))
    return pieces + [Piece(parts)] * bool(parts) + comments, word


def _is_value(part: Word | Group) -> bool:
    if isinstance(part, Group):
        return True
    return part.kind == tokenize.NAME and not keyword.iskeyword(part.text)


def _nested(lines: list[Piece]) -> Group:
    top = Group([])
    blocks, column = [(-1, top)], 0
    for index, line in enumerate(lines):
        if "\n" in (space := line.first.space):
            column = len(space.rpartition("\n")[2])
        if line.first.kind == tokenize.COMMENT:  # it never ends a block that goes on
            code = (p.first for p in lines[index:] if p.first.kind != tokenize.COMMENT)
            column = max(column, next((len(w.space.rpartition("\n")[2]) for w in code), 0))
        while column <= blocks[-1][0]:
            blocks.pop()
        blocks[-1][1].pieces.append(line)
        if isinstance(last := line.parts[-1], Word) and last.text == ":":
            line.parts.append(block := Group([]))
            blocks.append((column, block))
    return top
