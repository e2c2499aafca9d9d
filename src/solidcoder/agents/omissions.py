"""Put back what a reply left out of a definition that it restates."""

import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

from solidcoder.agents import layout, pairing
from solidcoder.agents.layout import Group, Piece, Word

_ELLIPSIS = re.compile(r"\.\.\.|…")
_LOOKS_BACK = re.compile(r"(?i)\b(existing|unchanged|same|before|keep|kept|original|previous)\b")
_SAYS_SO = re.compile(
    r"""^[#"'\s(\[<]*(\.\.\.|…) | \bfor\ brevity\b
    | ^\W*(unchanged|omitted|etc|snip|no\ changes?|(same\ )?as\ (before|above))\W*$
    | ^\W*(keep\ )?(the\ |your\ )?(existing|previous|original|rest\ of(\ the)?)
      \ (code|logic|function|method|body|implementation|entries)\W*$
    | \b(rest|remaining|other|existing|everything|code)\b
      .*\b(unchanged|omitted|as\ before|(stays?|remains?)\ the\ same)\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


class Sign(IntEnum):
    """What it takes for missing code to count as left out, and not as removed."""

    NOTHING = 0
    COMMENT = 1  # any new one in its place, in whatever words
    MARK = 2  # an ellipsis, or a comment that plainly says so


class _Unplaced(Exception):
    """The reply marks an omission where the original has nothing to match."""


def completed(old: str, new: str, sign: Sign) -> str | None:
    """None where something was left out that cannot be put back."""
    before, after = layout.read(old), layout.read(new)
    try:
        return layout.written(_Completion(before, after, sign).definition(before, after))
    except _Unplaced:
        return None


def is_shorter(old: str, new: str) -> bool:
    return _size(_definition(layout.read(new))) < _size(_definition(layout.read(old)))


class _Completion:
    def __init__(self, old: Group, new: Group, sign: Sign) -> None:
        self._known = {_text(piece) for top in old.pieces for piece in top.walk()}
        self._marks = set(self._marks_in(new))
        self._sign = Sign.NOTHING if self._marks and sign is Sign.COMMENT else sign
        self._uses = Counter(word for piece in old.pieces for word in piece.words)
        assigned = (pairing.key(p) for top in old.pieces for p in top.walk())
        variables = {word for key in assigned for word in key if word.isidentifier()}
        self._gone = variables.difference(*(piece.words for piece in new.pieces))

    def definition(self, old: Group, new: Group) -> Group:
        was, now = _definition(old), _definition(new)
        whole = self._piece(was, now)
        has_mark_beside = not self._marks.isdisjoint(new.pieces)
        if _abridges_a_string(was, whole) or (has_mark_beside and _size(whole) < _size(was)):
            raise _Unplaced
        return Group([whole if piece is now else piece for piece in new.pieces])

    def _marks_in(self, group: Group) -> Iterator[Piece]:
        for piece in group.pieces:
            if _text(piece) not in self._known and _is_mark(piece, group):
                yield piece
            for inner in piece.groups:
                yield from self._marks_in(inner)

    def _piece(self, old: Piece, new: Piece) -> Piece:
        if any(_is_ellipsis(part) for part in new.parts) and new.words != old.words:
            raise _Unplaced
        parts, others = [], old.groups
        for part in reversed(new.parts):
            if isinstance(part, Group):
                if twins := [group for group in others if group.opener == part.opener]:
                    others.remove(twins[-1])
                    part = self._group(twins[-1], part)
                else:
                    self._check_unmarked(part.pieces)
            parts.append(part)
        return Piece(parts[::-1])

    def _group(self, old: Group, new: Group) -> Group:
        if new.opener and any(_binds(piece) for piece in (*old.pieces, *new.pieces)):
            return new  # its commas do not part items
        pairs = self._pairs(old.pieces, new.pieces)
        paired = {j for _, j in pairs}
        moved = {_identity(piece, new) for j, piece in enumerate(new.pieces) if j not in paired}
        pieces: list[Piece] = []
        i = j = 0
        for k, m in [*pairs, (len(old.pieces), len(new.pieces))]:
            missing = [piece for piece in old.pieces[i:k] if _identity(piece, new) not in moved]
            pieces += self._gap(missing, new.pieces[j:m], old, new)
            pieces += map(self._piece, old.pieces[k : k + 1], new.pieces[m : m + 1])
            i, j = k + 1, m + 1
        is_same = [p.words for p in pieces] == [p.words for p in new.pieces]
        return new if is_same and self._marks.isdisjoint(new.pieces) else _laid_out(pieces, new)

    def _pairs(self, old: list[Piece], new: list[Piece]) -> list[pairing.Pair]:
        pairs: list[pairing.Pair] = []
        i = j = 0
        for k, m in [*pairing.unchanged(old, new), (len(old), len(new))]:
            # Beside an omission, what looks like a changed line may as well be one more.
            by_likeness = self._sign is Sign.MARK or not any(map(self._may_stand_in, new[j:m]))
            found = pairing.changed(old[i:k], new[j:m], by_likeness=by_likeness)
            pairs += [(i + a, j + b) for a, b in found if new[j + b] not in self._marks] + [(k, m)]
            i, j = k + 1, m + 1
        return pairs[:-1]

    def _gap(self, missing: list[Piece], given: list[Piece], old: Group, new: Group) -> list[Piece]:
        """What is to stand where the original has `missing` and the reply has `given`."""
        marks = [index for index, piece in enumerate(given) if piece in self._marks]
        back = missing if marks else self._left_out(missing, given, new)
        if any(piece.words and piece not in back for piece in missing):
            self._check_unmarked(given)
        if not any(piece.words for piece in back):
            return [piece for piece in given if piece not in self._marks or _is_all(piece, new)]
        comments = [index for index, piece in enumerate(given) if self._may_stand_in(piece)]
        place = marks[0] if marks else comments[-1] if comments else 0
        opening = int(back[0] is old.pieces[0] and _is_docstring(back[0], old))
        back = [_moved(piece, old, new) for piece in back]
        given = [*back[:opening], *given[:place], *back[opening:], *given[place:]]
        return [piece for piece in given if piece not in self._marks and piece.words != ("pass",)]

    def _left_out(self, missing: list[Piece], given: list[Piece], group: Group) -> list[Piece]:
        has_comment = any(map(self._may_stand_in, given))
        if self._sign > (Sign.COMMENT if has_comment else Sign.NOTHING):
            return []
        code = [piece for piece in given if piece.words and not self._may_stand_in(piece)]
        is_cut = sum(bool(piece.words) for piece in missing) > len(code)
        if group.opener:
            is_open = has_comment or (is_cut and not group.is_applied) or not code
            return [piece for piece in missing if is_open or pairing.key(piece)]
        if code and not (has_comment and (is_cut or self._has_telling_comment(given))):
            return []
        # What only fed a line that was rewritten goes with that line.
        uses = Counter(word for piece in missing for word in piece.words)
        rewritten = {name for name in self._gone if self._uses[name] > uses[name]}
        return [piece for piece in missing if rewritten.isdisjoint(piece.words)]

    def _has_telling_comment(self, given: list[Piece]) -> bool:
        """One on its own line that speaks of old code, or has no new code below to explain."""
        for piece, below in zip(given, [*given[1:], None], strict=True):
            is_last = below is None or below.first.space.count("\n") > 1
            is_telling = is_last or _LOOKS_BACK.search(piece.first.text)
            if is_telling and self._may_stand_in(piece) and "\n" in piece.first.space:
                return True
        return False

    def _may_stand_in(self, piece: Piece) -> bool:
        is_idle = piece.words in ((), ("pass",)) and _text(piece) not in self._known
        return is_idle or piece in self._marks

    def _check_unmarked(self, pieces: list[Piece]) -> None:
        if any(inner in self._marks for piece in pieces for inner in piece.walk()):
            raise _Unplaced


def _is_mark(piece: Piece, group: Group) -> bool:
    if not piece.words:
        return bool(_SAYS_SO.search(piece.first.text))
    if group.is_applied:  # `tuple[int, ...]` and `print("...")` mean what they say
        return group.opener == "(" and piece.words == ("...",)
    words = [word for word in piece.words if word not in (":", "*", "**")]
    is_text = all(word == "..." or (word[0] == '"' and "\n" not in word) for word in words)
    return is_text and bool(words and _SAYS_SO.search(words[0]))


def _is_all(piece: Piece, group: Group) -> bool:
    """A block cannot do without its only statement."""
    return not group.opener and [p for p in group.pieces if p.words] == [piece]


def _is_docstring(piece: Piece, group: Group) -> bool:
    return not group.opener and len(piece.words) == 1 and piece.first.kind == tokenize.STRING


def _is_ellipsis(part: Word | Group) -> bool:
    return isinstance(part, Word) and part.text == "..."


def _binds(piece: Piece) -> bool:
    return any(
        isinstance(part, Word) and part.text in ("for", "lambda") for part in piece.parts[:3]
    )


def _identity(piece: Piece, group: Group) -> object:
    return (group.opener and pairing.key(piece)) or _text(piece)


def _text(piece: Piece) -> object:
    return piece.words or piece.first.text


def _definition(text: Group) -> Piece:
    """It comes after its decorators."""
    return [piece for piece in text.pieces if piece.words][-1]


def _code(definition: Piece) -> list[str]:
    """Without its docstring, which is kept in any case."""
    words = [*definition.words]
    lines = [p for group in definition.groups if not group.opener for p in group.pieces if p.words]
    if lines and lines[0].first.kind == tokenize.STRING:
        words.remove(lines[0].words[0])
    return words


def _size(definition: Piece) -> int:
    return sum(map(len, _code(definition)))


def _abridges_a_string(old: Piece, new: Piece) -> bool:
    """Whether a new one opens as a lost one did, and has gained a mark for the rest."""

    def marks(text: str) -> int:
        return len(_ELLIPSIS.findall(text)) + len(_SAYS_SO.findall(text))

    before, after = ({w.strip('"') for w in _code(p) if w[-1] == '"'} for p in (old, new))
    return any(
        marks(text) > marks(lost)
        and lost not in text
        and lost.startswith(_ELLIPSIS.split(text)[0][:8].rstrip())
        for lost in before - after
        for text in after - before
    )


def _moved(piece: Piece, old: Group, new: Group) -> Piece:
    was, now = layout.margin(old.pieces), layout.margin(new.pieces)
    if was is None or now is None:
        return piece
    words = piece.tokens()
    return Piece([w._replace(space=w.space.replace(f"\n{was}", f"\n{now}")) for w in words])


def _laid_out(pieces: list[Piece], like: Group) -> Group:
    """With the commas and line breaks that pieces from two texts need between them."""
    spaces = [piece.first.space for piece in (*like.pieces, *pieces)]
    indent = layout.margin(like.pieces + pieces)
    if indent is None:
        indent = next((space.rpartition("\n")[2] for space in spaces if "\n" in space), None)
    has_lines = indent is not None or not all(piece.words for piece in pieces)
    line, result = f"\n{indent or ''}", []
    for index, piece in enumerate(pieces):
        first, *rest = piece.tokens()
        follows_comment = index and not pieces[index - 1].words
        if has_lines and "\n" not in first.space and (piece.words or follows_comment):
            first = first._replace(space=line)
        elif not has_lines:
            first = first._replace(space=" " * bool(index))
        is_closed = not has_lines and piece is pieces[-1] and len(pieces) > 1
        words = [first, *rest]
        if like.opener and piece.words and words[-1].text != "," and not is_closed:
            words += [Word("", ",", tokenize.OP)] * (len(pieces) > 1)
        result.append(Piece([*words]))
    if like.opener and pieces and not pieces[-1].words and "\n" not in like.brackets[1].space:
        like = replace(like, brackets=(like.brackets[0], like.brackets[1]._replace(space="\n")))
    return replace(like, pieces=result)
