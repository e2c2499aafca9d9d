"""The files on disk that a BENCHMARK argument, a name or a path, stands for."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from solidcoder.bench.formats.xcodeeval import TESTS_FILE
from solidcoder.bench.names import named, reject_misspelling
from solidcoder.core import reach
from solidcoder.core.events import Listener


@dataclass(frozen=True)
class Source:
    name: str
    files: Iterable[Path]
    tests: Path | None = None  # xCodeEval's, which are not in its rows
    only: frozenset[str] | None = None  # the ids of a split


def locate(given: str | Path, listener: Listener, *, with_tests: bool = True) -> Source:
    """Without tests, as for one statement, a file is fetched only when the reader gets to it."""
    if (known := named(str(given))) is None:
        reject_misspelling(str(given))
        reach.check(path := Path(given))
        return Source(path.name, [path], path.parent / TESTS_FILE if with_tests else None)

    from solidcoder.bench.cache import obtain

    if not with_tests:
        files = (obtain(known.name, [file], listener)[file] for file in known.files)
        return Source(known.name, files, only=known.only)
    paths = obtain(known.name, [*known.files, *filter(None, [known.tests])], listener)
    tests = paths[known.tests] if known.tests else None
    return Source(known.name, [paths[file] for file in known.files], tests, known.only)
