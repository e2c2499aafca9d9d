"""What a result would change in the project: as a diff, and carried out for `--write`."""

import codecs
import difflib
import hashlib
import io
import os
from contextlib import ExitStack
from pathlib import Path

from solidcoder.core.diffs import diff
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener, Notice
from solidcoder.core.locks import alone
from solidcoder.core.results import Result, Verification
from solidcoder.core.writing import replacing
from solidcoder.project import layout, regressions
from solidcoder.project.definitions import Definition
from solidcoder.project.reading import encoding_of

_BOM = codecs.BOM_UTF8.decode()


class Changes:
    """Made before the run, so that it can tell if the user has edited the module since."""

    def __init__(self, definition: Definition) -> None:
        self._definition, self._file = definition, Path(definition.file)
        data = self._file.read_bytes()
        self._encoding = encoding_of(data).removesuffix("-sig")
        self._raw = data.decode(self._encoding, "replace")
        if io.StringIO(self._raw.removeprefix(_BOM), newline=None).read() != definition.source:
            raise InputError(f"{self._file} changed while it was being read; run this again.")

    def diff(self, code: str | None, tests: str | None) -> str:
        """With paths from the project's root."""
        name = os.path.relpath(self._file, self._definition.tree.root)
        text = diff(self._raw, self._as_saved(code), name) if code else ""
        if tests and not os.path.lexists(place := self.place_for(tests)):
            text += diff(None, tests, os.path.relpath(place, self._definition.tree.root))
        return text

    def place_for(self, tests: str) -> Path:
        """Named by its content, so that it never needs to replace another."""
        definition, digest = self._definition, hashlib.sha256(tests.encode()).hexdigest()[:6]
        folder = layout.tests_folder(Path(definition.tree.root), Path(definition.base))
        return folder / f"test_{regressions.slug(definition.qualified)}_{digest}.py"

    def write(self, result: Result | Verification, listener: Listener) -> None:
        code = result.code if isinstance(result, Result) else None
        written = self._write(code, result.pytest_file)
        listener(Notice(f"Wrote {' and '.join(map(os.path.relpath, written)) or 'nothing'}."))

    def _write(self, code: str | None, tests: str | None) -> list[Path]:
        """Both files are on the disk before either takes its place, and the module goes first."""
        files = {}
        if tests and not os.path.lexists(place := self.place_for(tests)):
            files[place] = tests.encode()
        if code and (new := self._as_saved(code)) != self._raw:
            try:
                files[self._file] = new.encode(self._encoding)
            except UnicodeError:
                raise InputError(
                    f"{self._file} is {self._encoding}, which cannot hold the change; "
                    "apply the diff yourself."
                ) from None
        try:
            with ExitStack() as stack:
                if self._file in files:
                    stack.enter_context(alone(self._file))
                for path, data in files.items():
                    file = stack.enter_context(replacing(path))
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                if self._file in files and self._file.read_bytes() != self._raw.encode(
                    self._encoding
                ):
                    raise InputError(
                        f"{self._file} has changed meanwhile; apply the diff yourself."
                    )
        except OSError as error:
            raise InputError(
                f"Cannot write in {self._definition.tree.root}: {error.strerror}."
            ) from None
        return [*reversed(files)]

    def _as_saved(self, code: str) -> str:
        """Unchanged lines keep their endings, new ones take the file's, and its mark stays."""
        raw = io.StringIO(self._raw.removeprefix(_BOM), newline="").readlines()
        old, new = io.StringIO(self._definition.source).readlines(), io.StringIO(code).readlines()
        ending = "\r\n" if raw[0].endswith("\r\n") else "\n"
        lines = [_BOM] * self._raw.startswith(_BOM)
        for kind, start, stop, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            changed = (line.replace("\n", ending) for line in new[first:last])
            lines += raw[start:stop] if kind == "equal" else changed
        return "".join(lines)
