"""The ways in: a path, or text."""

import os
from pathlib import Path

from solidcoder.core.problem import Problem
from solidcoder.readers.conditions import with_file_note
from solidcoder.readers.files import check_text, naming
from solidcoder.readers.folder import read_folder
from solidcoder.readers.pages import read_statement
from solidcoder.readers.statement import parse_statement, parse_stub_file


def read_problem(path: Path, *, interactive: bool = False) -> Problem:
    """Read a statement file, a Python stub, Companion's JSON or a folder. Raises `InputError`."""
    if os.path.isdir(path):  # unlike Path.is_dir, it never raises
        return with_file_note(read_folder(path, interactive=interactive))
    if path.suffix.lower() == ".json":
        from solidcoder.readers.companion import read_companion  # pydantic is slow to import

        return with_file_note(read_companion(path))
    text = read_statement(path)
    with naming(path):
        return parse_stub_file(text) if path.suffix.lower() == ".py" else parse_statement(text)


def parse_problem(text: str) -> Problem:
    """Read a statement or a Python stub from text. Raises `InputError`."""
    check_text(text.removeprefix("\ufeff"), "the problem")
    return parse_statement(text)
