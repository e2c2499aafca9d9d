"""Where a function in a user's repository lives, and what it runs with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Home:
    """A program for such a function is the whole text of its module."""

    file: str  # absolute
    module: str  # as it is imported
    root: str  # of the project
    python: str
    imports_from: tuple[str, ...]  # that interpreter's `sys.path`, with the project in front
    readable: tuple[str, ...]
