"""Find and read the two settings files."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from solidcoder.cli.settings.keys import Values, checked
from solidcoder.core.config import tool_table, users_file, users_table
from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES
from solidcoder.readers.files import TEXT_LIMIT, naming, read_toml

_USERS_ONLY = ("base_url", "price", "trusted_projects", "languages")


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    read: bool = False  # it exists, and has our table if it is a project's
    values: Values = field(default_factory=dict, repr=False)  # a base URL may hold a key


@dataclass(frozen=True)
class Settings:
    project: SettingsFile
    user: SettingsFile

    @property
    def trusts_project(self) -> bool:
        folder = self.project.path.parent
        return any(map(folder.is_relative_to, self.user.values.get("trusted_projects", ())))


def read_settings() -> Settings:
    user = users_file()
    project = _read_project(_nearest_pyproject())
    _check_trust(project, user)
    return Settings(project, _read_user(user))


def passed_over_languages() -> str | None:
    """For a command that takes no default values, and so does not refuse a project's file."""
    path = _nearest_pyproject()
    try:
        table = tool_table(read_toml(path, "settings file")) if os.path.isfile(path) else None
    except InputError:
        return None
    if isinstance(table, dict) and "languages" in map(str.lower, table):
        return f"{path}: languages: ignored, since a project may not set this; use {users_file()}."
    return None


def _nearest_pyproject() -> Path:
    try:
        here = Path.cwd()
    except FileNotFoundError:  # the folder was deleted
        here = Path()
    paths = [folder / "pyproject.toml" for folder in (here, *here.parents)]
    return next(filter(os.path.isfile, paths), paths[0])


def _read_project(path: Path) -> SettingsFile:
    try:
        table = tool_table(read_toml(path, "settings file")) if os.path.isfile(path) else None
    except InputError:
        if _mentions_our_table(path):
            raise
        table = None  # its fault is other tools' business
    return SettingsFile(path) if table is None else _file(path, table)


def _read_user(path: Path) -> SettingsFile:
    if not os.path.lexists(path):
        return SettingsFile(path)
    table = users_table(read_toml(path, "settings file"))
    LANGUAGES.now()  # which words its own errors
    return _file(path, table)


def _mentions_our_table(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            data = file.read(8 * TEXT_LIMIT).replace(b"\0", b"")  # as UTF-16 pads its letters
    except OSError:
        return False
    return bool(re.search(rb"tool\W{1,20}solidcoder", data, re.IGNORECASE))


def _file(path: Path, table: object) -> SettingsFile:
    if not isinstance(table, dict):
        raise InputError(f"{path}: tool.solidcoder must be a table, headed [tool.solidcoder].")
    with naming(path):
        return SettingsFile(path, True, checked(table))


def _check_trust(project: SettingsFile, user: Path) -> None:
    """A project may be a stranger's. A low price would lift a cap, and the engine is unconfined."""
    for name, value in project.values.items():
        is_model_file = name.endswith("model") and re.fullmatch(r"(?is)embedded:.*\.gguf", value)
        if name in _USERS_ONLY or is_model_file:
            key, what = name.replace("_", "-"), "name a model file" if is_model_file else "set this"
            raise InputError(f"{project.path}: {key}: a project may not {what}; move it to {user}.")
