"""The tests under a package's data/, each with the validator flags of its group."""

import os
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example
from solidcoder.readers.checkers import check_flags
from solidcoder.readers.files import naming
from solidcoder.readers.listing import Folder
from solidcoder.readers.packages.metadata import Metadata, TestSettings, read_yaml
from solidcoder.readers.saved_tests import (
    SECRET,
    by_stem,
    check_total,
    left_out,
    read_test,
    strays,
    unique,
)

_GROUP_FILES = ("testdata", "test_group")
_DEEPEST = 20
_LONGEST_NAME = 60  # it becomes a file's name


class Groups:
    def __init__(self, folder: Folder, metadata: Metadata) -> None:
        self._folder, self._metadata = folder, metadata
        self._visited: set[tuple[Path, str]] = set()
        self._found: list[tuple[Path, Path | None, tuple[str, ...]]] = []
        self.notes: list[str] = []

    def read(self, part: str) -> list[Example]:
        """The tests in data/sample or data/secret."""
        if not (top := self._folder.find(f"data/{part}")):
            return []
        self._found = []
        yamls = by_stem(self._folder.entries(top.parent), ".yaml")
        self._walk(top, self._settings(yamls, _GROUP_FILES, TestSettings()), ())
        check_total(self._folder, (path for test in self._found for path in test[:2] if path))
        start, taken = f"{SECRET}/" if part == SECRET else f"{part}-", set[str]()
        tests = []
        for given, answer, flags in self._found:
            name = "-".join(given.relative_to(top).with_suffix("").parts)[:_LONGEST_NAME]
            name = unique(start + name.removeprefix(start), taken)
            tests.append(
                Example(name, read_test(given), read_test(answer) if answer else "", flags)
            )
        return tests

    def note_loose_tests(self) -> None:
        if data := self._folder.find("data"):
            for path in by_stem(self._folder.entries(data), ".in").values():
                self._leave_out(path, "it is in neither data/sample nor data/secret")

    def _walk(self, group: Path, outer: TestSettings, above: tuple[Path, ...]) -> None:
        if len(above) > _DEEPEST:
            raise InputError(f"{str(group)!r} is more than {_DEEPEST} groups deep")
        real = Path(os.path.realpath(group))
        if any(outer_group.is_relative_to(real) for outer_group in above):
            self._leave_out(group, "it is a link to a folder that holds it")
            return
        entries = self._folder.entries(group)
        yamls, extras = by_stem(entries, ".yaml"), by_stem(entries, ".files")
        inputs, answers = by_stem(entries, ".in"), by_stem(entries, ".out")
        answers |= by_stem(entries, ".ans")  # beside one of these, a .out is only for display
        shared = self._settings(yamls, _GROUP_FILES, outer)
        if (visit := (real, repr(shared))) in self._visited:  # these tests run, with these flags
            return
        self._visited.add(visit)
        self.notes += strays(self._folder, entries)
        for stem, path in (inputs | {s: p for s, p in answers.items() if s not in inputs}).items():
            own = self._settings(yamls, (stem,), shared)
            if stem not in inputs or not (stem in answers or self._metadata.is_interactive):
                self._leave_out(path, f"it has no {'.ans' if stem in inputs else '.in'} beside it")
            elif own.args or stem in extras:
                self._leave_out(path, "it gives the program arguments or files")
            else:
                answer = self._folder.regular(answers[stem]) if stem in answers else None
                pair = self._folder.regular(path), answer
                self._found.append((*pair, self._flags(own, path)))
        for entry in entries:
            if entry.suffix.lower() != ".files" and os.path.isdir(entry):
                self._walk(self._folder.confined(entry), shared, (*above, real))

    def _settings(
        self, yamls: dict[str, Path], stems: tuple[str, ...], outer: TestSettings
    ) -> TestSettings:
        for path in filter(None, map(yamls.get, stems)):
            outer = read_yaml(self._folder.regular(path), TestSettings, self._metadata).under(outer)
        return outer

    def _flags(self, settings: TestSettings, test: Path) -> tuple[str, ...]:
        own = settings.output_validator_args or settings.output_validator_flags
        with naming(test):
            return check_flags(self._metadata.validator_flags + own)

    def _leave_out(self, path: Path, reason: str) -> None:
        self.notes.append(left_out(self._folder, path, reason))
