"""A program's text and its language."""

from dataclasses import dataclass

PYTHON = "python"


@dataclass(frozen=True)
class Program:
    code: str
    language: str = PYTHON  # a key of `LANGUAGES`


@dataclass(frozen=True)
class Source:
    """A program that the user gave."""

    code: str
    path: str | None = None  # None: it came as text
    language: str = PYTHON
