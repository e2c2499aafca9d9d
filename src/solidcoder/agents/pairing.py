"""Tell which lines or items of a revision stand for which of the original."""

import tokenize
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from solidcoder.agents.layout import Piece, Word

Pair = tuple[int, int]
_ALIKE = 0.5


def unchanged(old: list[Piece], new: list[Piece]) -> list[Pair]:
    # A comment has no words, and equals nothing.
    before, after = ([piece.words or piece for piece in pieces] for pieces in (old, new))
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return [(i + step, j + step) for i, j, size in blocks for step in range(size)]


def changed(old: list[Piece], new: list[Piece], *, by_likeness: bool) -> list[Pair]:
    """Those with one subject, and if asked those that look alike. The closest choose first."""
    subjects = {piece: subject(piece) for piece in (*old, *new) if piece.words}

    def candidates() -> Iterator[tuple[bool, float, int, int]]:
        for i, one in enumerate(old):
            for j, other in enumerate(new):
                if not (one.words and other.words):
                    continue
                is_same = subjects[one] == subjects[other]
                may_be = by_likeness and one.words[0] == other.words[0] and not key(one)
                if is_same or may_be:
                    ratio = SequenceMatcher(None, one.words, other.words).ratio()
                    if is_same or ratio >= _ALIKE:
                        yield not is_same, -ratio, i, j

    pairs: list[Pair] = []
    for *_, i, j in sorted(candidates()):
        if all((i - k) * (j - m) > 0 for k, m in pairs):
            pairs.append((i, j))
    return sorted(pairs)


def key(piece: Piece) -> tuple[str, ...]:
    """What an entry, a keyword argument or an assignment sets. Empty for anything else."""
    for index, part in enumerate(piece.parts):
        if isinstance(part, Word) and part.text in (":", "="):
            return () if _opens_block(piece) else Piece(piece.parts[:index]).words
    return ()


def subject(piece: Piece) -> tuple[str, ...]:
    """What stays the same when a line or an item is changed, and not added."""
    words = piece.words
    if words[0] in ("return", "def", "class"):
        return words[: 1 if words[0] == "return" else 2]
    if _opens_block(piece):
        return Piece(piece.parts[:-1]).words
    if len(words) == 1 and words[0].endswith('"""'):
        return ('"""',)
    lead = [*takewhile(lambda word: word.text != ",", piece.tokens())]
    is_named_row = piece.groups and any(word.kind == tokenize.STRING for word in lead)
    return key(piece) or (Piece([*lead]).words if is_named_row else words)


def _opens_block(piece: Piece) -> bool:
    return any(not group.opener for group in piece.groups)
