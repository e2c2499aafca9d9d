"""The ways in: a path, or text. Each loads its readers, so that other commands start sooner."""

import os
from pathlib import Path

from solidcoder.core.problem import Problem
from solidcoder.readers.files import check_text, naming


def read_problem(path: Path, *, interactive: bool = False) -> Problem:
    """Read a statement file, a Python stub, Companion's JSON or a folder. Raises `InputError`."""
    from solidcoder.readers import conditions, folder, pages, statement

    if os.path.isdir(path):  # unlike Path.is_dir, it never raises
        return conditions.with_file_note(folder.read_folder(path, interactive=interactive))
    if path.suffix.lower() == ".json":
        from solidcoder.readers.companion import read_companion

        return conditions.with_file_note(read_companion(path))
    text = pages.read_statement(path)
    with naming(path):
        is_stub = path.suffix.lower() == ".py"
        return statement.parse_stub_file(text) if is_stub else statement.parse_statement(text)


def parse_problem(text: str) -> Problem:
    """Read a statement or a Python stub from text. Raises `InputError`."""
    from solidcoder.readers.statement import parse_statement

    check_text(text.removeprefix("\ufeff"), "the problem")
    return parse_statement(text)
