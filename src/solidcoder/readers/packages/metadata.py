"""A package's YAML files, and the other places where it may state its time limit."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from solidcoder.core.errors import InputError
from solidcoder.core.wording import brief
from solidcoder.readers.fields import YAML_LIMIT, M, parse_yaml
from solidcoder.readers.files import check_text, naming, read_text
from solidcoder.readers.listing import Folder

_CONSTANT = re.compile(r"\{\{([\w.]++)\}\}|\\constant\{([\w.]++)\}")
_LONGEST_CONSTANT = 200
_INI_TIME = re.compile(r"^[ \t]*+timelimit[ \t]*+=([^;#\n]*)", re.IGNORECASE | re.MULTILINE)


def _words(value: object) -> list[str]:
    if isinstance(value, dict) and "flags" in value:  # legacy: a validator's name with its flags
        value = value["flags"]
    if isinstance(value, str):
        return value.split()
    if isinstance(value, list) and all(isinstance(word, str | int | float) for word in value):
        return [str(word) for word in value]
    raise ValueError("must be words, or a list of them")


def _spelled_out(constants: object) -> dict[str, str]:
    """A constant is a value, or a table of its `value` and other ways to write that."""
    if not isinstance(constants, dict):
        raise ValueError("must be a table of names and values")
    spellings = {}
    for name, given in constants.items():
        for variant, value in (given if isinstance(given, dict) else {"value": given}).items():
            if not isinstance(value, str | int | float) or len(str(value)) > _LONGEST_CONSTANT:
                raise ValueError(f"{name} must be a number or a short text")
            spellings[f"{name}.{variant}"] = str(value)
    return spellings


_Words = Annotated[list[str], BeforeValidator(_words)]


class _Limits(BaseModel):
    time_limit: float | None = None
    memory: int | None = None


class Metadata(BaseModel):
    """problem.yaml."""

    problem_format_version: Any = "legacy"
    type: _Words = []
    validation: _Words = []
    validator_flags: _Words = []
    limits: _Limits = _Limits()
    constants: Annotated[dict[str, str], BeforeValidator(_spelled_out)] = {}

    @property
    def is_legacy(self) -> bool:
        return self.problem_format_version in ("legacy", "legacy-icpc")

    @property
    def kinds(self) -> set[str]:
        return {word.lower() for word in (*self.type, *self.validation)}

    @property
    def is_interactive(self) -> bool:
        return "interactive" in self.kinds

    def with_constants(self, text: str) -> str:
        def value(use: re.Match[str]) -> str:
            name = use[1] or use[2]
            return self.constants.get(name if "." in name else f"{name}.value", use[0])

        return _CONSTANT.sub(value, text)


class TestSettings(BaseModel):
    """testdata.yaml, test_group.yaml, or one test's own file."""

    output_validator_flags: _Words = []  # the legacy name
    output_validator_args: _Words = []
    args: _Words = []

    def under(self, outer: "TestSettings") -> "TestSettings":
        return outer.model_copy(update=self.model_dump(exclude_unset=True))


def read_metadata(folder: Folder) -> Metadata:
    path = folder.file("problem.yaml") or folder.file("problem.yml")
    return read_yaml(path, Metadata, Metadata()) if path else Metadata()


def read_yaml(path: Path, model: type[M], metadata: Metadata) -> M:
    text = metadata.with_constants(_read(path))
    check_text(text, f"{path}, with its constants,", limit=YAML_LIMIT, allow_empty=True)
    with naming(path):
        return parse_yaml(text, model)


def time_limit(folder: Folder, metadata: Metadata) -> float | None:
    if metadata.limits.time_limit is not None:
        return metadata.limits.time_limit
    if os.path.lexists(hidden := folder.root / ".timelimit"):
        return _seconds(_read(folder.regular(hidden)), hidden)
    if (ini := folder.file("domjudge-problem.ini")) and (line := _INI_TIME.search(_read(ini))):
        return _seconds(line[1], ini)
    return None


def _read(path: Path) -> str:
    return read_text(path, "settings file", limit=YAML_LIMIT, allow_empty=True)


def _seconds(text: str, path: Path) -> float:
    try:
        return float(text.strip().strip("'\""))
    except ValueError:
        raise InputError(
            f"{path}: the time limit must be in seconds, such as 1.5, not `{brief(text)}`"
        ) from None
