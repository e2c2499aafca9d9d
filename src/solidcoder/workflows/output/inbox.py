"""The folders that `listen` makes. It only ever adds a whole new one, so it overwrites nothing."""

import hashlib
import os
import re
import secrets
import shutil
from itertools import count
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.core.wording import brief
from solidcoder.readers.companion import Posted
from solidcoder.workflows.output.problem_files import problem_files

_LONGEST_NAME = 60  # characters, of up to four bytes each


def prepare(inbox: Path) -> None:
    try:
        inbox.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot save problems in {inbox}: {reason}.") from None
    if not os.access(inbox, os.W_OK | os.X_OK):
        raise InputError(f"Cannot save problems in {inbox}: permission denied.")


def save(inbox: Path, posted: Posted) -> tuple[Path, bool]:
    """The problem's folder, and whether it is new."""
    # With no `format`, a statement that is added later still gives its tolerance.
    files = problem_files(posted.problem, {"stdin": True})
    digest = hashlib.sha256(ascii((posted.name, posted.url, files)).encode()).hexdigest()
    mark = f".companion-{digest[:16]}"  # tells a repeat, whatever the user has edited since
    files[mark] = ""
    title = brief(f"{posted.name} {posted.url}", 300)
    files["problem.toml"] = f"# {title}\n{files['problem.toml']}"

    name = "-".join(re.findall(r"[^\W_]+", posted.name.lower()))[:_LONGEST_NAME].strip("-")
    name = name or "problem"
    folder, numbers = inbox / name, count(2)
    while os.path.lexists(folder):
        if not folder.is_symlink() and os.path.lexists(folder / mark):
            return folder, False
        folder = inbox / f"{name}-{next(numbers)}"
    _create(folder, files)
    return folder, True


def _create(folder: Path, files: dict[str, str]) -> None:
    partial = folder.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.mkdir()
        (partial / "test").mkdir()
        for name, text in files.items():
            (partial / name).write_bytes(text.encode())
        partial.rename(folder)
    except OSError as error:
        shutil.rmtree(partial, ignore_errors=True)
        raise InputError(f"Cannot save {folder}: {error.strerror}.") from None
