"""Small pieces of the messages that every layer writes."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from solidcoder.core.errors import SolidcoderError

if TYPE_CHECKING:
    from pydantic import ValidationError

_FLAG = re.compile(
    r"(?<![^\s(])(--[a-z-]*[a-z]|-o)\b(?: ([A-Za-z]+:[A-Z.a-z]*\w|[A-Z]{2,}\b(?!,)))?"
)
_RENAMED = {"--from": "start", "-o": "output"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def brief(text: str, width: int = 60) -> str:
    """The start of a user's text, as one line that is safe to print."""
    line = "".join(c if c.isprintable() else "?" for c in " ".join(text[: 4 * width].split()))
    return line if len(line) <= width else line[: width - 3] + "..."


def last_line(text: str, longest: int = 300) -> str:
    """Where a traceback or a log names its cause."""
    return text.strip().rpartition("\n")[2][:longest]


def first_fault(error: "ValidationError") -> str:
    fault = error.errors(include_url=False, include_input=False)[0]
    reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "must", 1)[:120]
    reason = "is missing" if fault["type"] == "missing" else reason
    field = ".".join(map(str, fault["loc"]))[:60]
    is_predicate = field and reason.startswith(("must ", "is "))
    return f"`{field}` {reason}" if is_predicate else f"{field}: {reason}".removeprefix(": ")


def in_keywords(message: str, keywords: Collection[str]) -> str:
    """Messages name flags. A caller who has keywords in their place is told of those."""

    def reworded(flag: re.Match[str]) -> str:
        name = _RENAMED.get(flag[1], flag[1][2:].replace("-", "_"))
        if name not in keywords:
            return flag[0]
        return f'`{name}="{flag[2]}"`' if flag[2] else f"`{name}`"

    return _FLAG.sub(reworded, message)


@contextmanager
def keywords_in_errors(keywords: Collection[str]) -> Iterator[None]:
    try:
        yield
    except SolidcoderError as error:
        error.args = (in_keywords(str(error), keywords),)
        raise
