"""Finding the HTML in a statement: a saved page, or a few elements inside Markdown."""

import re
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.readers import markup
from solidcoder.readers.files import MB, TEXT_LIMIT, check_text, read_text

SUFFIXES = (".html", ".htm", ".xhtml")
_PAGE_LIMIT = 16 * MB  # most of a page is scripts
_PAGE = re.compile(
    r"\s*+(?:(?:(?><!--.*?-->)|<\?xml[^>]*+>)\s*+)*+<(?:!doctype html|html|head|body)\b",
    re.I | re.S,
)
_FRAGMENT = re.compile(
    r"\s*+<(?:div|p|h\d|pre|table|section|article|main|span|meta|b|strong)\b", re.I
)
_ARCHIVE = re.compile(r"From: <Saved by|MIME-Version: 1\.0\nContent-Type: multipart/related")
_PRE = re.compile(r"<pre\b[^<>]*+>", re.I)
_ELEMENT = re.compile(r"<(pre|table|p|h\d)\b[^<>]*+>.*?(?:(</\1>)|\Z)", re.I | re.S)


def read_statement(path: Path, *, allow_empty: bool = False) -> str:
    limit = _PAGE_LIMIT if path.suffix.lower() in SUFFIXES else TEXT_LIMIT
    return read_text(path, "problem", limit=limit, allow_empty=allow_empty)


def as_text(text: str) -> str:
    """Text that is not HTML stays as it is. A page's scripts, with any keys in them, are gone."""
    if _ARCHIVE.match(text):
        raise InputError("a single-file web archive cannot be read; save the page as HTML")
    fenced = markup.fenced_blocks(text)
    is_fragment = _FRAGMENT.match(text) and text.rstrip().endswith(">") and not fenced
    if is_fragment or _PAGE.match(text):
        check_text(seen := _rendered(text).strip("\n") + "\n", "the page's text")
        return seen
    check_text(text, "the problem", allow_empty=True)
    return text


def with_fences(text: str) -> str:
    """Markdown whose samples are in HTML, with code fences in their place."""
    if not _PRE.search(text):
        return text
    fenced = markup.fenced_blocks(text)
    if not _PRE.search(markup.without(text, fenced)):
        return text
    lines, parts, done = text.split("\n"), [], 0
    for block in [*fenced, markup.Block(len(lines), len(lines))]:
        between = "".join(f"{line}\n" for line in lines[done : block.start])
        parts.append(_ELEMENT.sub(lambda e: _rendered(e[0]) if e[2] else e[0], between))
        parts += [f"{line}\n" for line in lines[block.start : block.end]]
        done = block.end
    return "".join(parts)[:-1]


def _rendered(html: str) -> str:
    from solidcoder.readers.rendering import render  # few statements need the parser

    return markup.clean(render(html))
