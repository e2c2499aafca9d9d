"""What a project's own tests start with: pytest's settings, and the variables that they name."""

import configparser
import contextlib
import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from solidcoder.core.errors import InputError
from solidcoder.project.layout import head_of
from solidcoder.project.trees import SetUp

_LEAST_KEY = 16  # anything shorter may be an ordinary word
_DJANGO = "DJANGO_SETTINGS_MODULE"
_PLACES = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_SETS_UP = re.compile(
    r"(?<!\S)(?:(?:--import-mode|--asyncio-mode|--ds|--dc)[= ]\S+|-p [\w.:]+|--no-?migrations)"
)
_KEY = re.compile(r"(?i)key|token|secret|pass|pwd|cred|auth|cookie|session|private|dsn|(^|_)pat$")
_CREDENTIALS = re.compile(
    r"://[^/\s]*@|(?i:(key|token|secret|password|sig\w*)=)|^\S*[\w+/-]{32,}=*$"
)
_NAME = re.compile(r"[A-Za-z_]\w*")
_OURS = ("HOME", "TMPDIR", "PATH", "PYTHONPATH", "PYTHONHASHSEED")


def read_set_up(root: Path, passed: Sequence[str]) -> SetUp:
    """`passed` are the user's `--env` flags."""
    tables = ((name, _table(root / name, section)) for name, section in _PLACES)
    config, settings = next(((n, t) for n, t in tables if t is not None), ("", {}))
    added = " ".join(_words(settings.get("addopts")))
    options = [word for option in _SETS_UP.findall(added) for word in option.split()]
    variables = dict(_variables(root, settings, added))
    variables |= dict(map(_passed, passed))
    paths = tuple(os.path.normpath(path) for path in _words(settings.get("pythonpath")))
    inside = tuple(path for path in paths if not path.startswith(("..", "/")))
    kept_back = frozenset(os.environ.keys() - variables.keys() - {*_OURS})
    return SetUp(config, tuple(options), inside, tuple(variables.items()), kept_back)


def _variables(root: Path, settings: dict[str, Any], added: str) -> Iterator[tuple[str, str]]:
    """The later ones win."""
    tox = _table(root / "tox.ini", "testenv") or {}
    wanted = [
        _DJANGO,
        *re.findall(r"[^\s,]+", f"{tox.get('passenv', '')} {tox.get('pass_env', '')}"),
    ]
    managed = re.search(rf"{_DJANGO}['\"],\s*['\"]([\w.]+)", head_of(root / "manage.py"))
    written = [(_DJANGO, managed[1])] if managed else []
    lines = _lines(tox.get("setenv") or tox.get("set_env")) + _lines(settings.get("env"))
    for line in lines:
        name, _, value = (part.strip() for part in line.partition("="))
        wanted += [name.removeprefix("D:")] * name.startswith("D:")
        written.append((name.rpartition(":")[2], value))
    for name, value in (_table(root / "pyproject.toml", "tool.pytest_env") or {}).items():
        written.append((name, str(value.get("value", "") if isinstance(value, dict) else value)))
    yield from ((n, v) for n, v in written if _NAME.fullmatch(n) and _is_literal(n, v))
    found = {name: os.environ[name] for name in wanted if name in os.environ and name not in _OURS}
    yield from ((name, value) for name, value in found.items() if not _is_key(name, value))
    if chosen := re.search(r"--ds[= ](\S+)", added):
        yield _DJANGO, chosen[1]
    elif (own := settings.get(_DJANGO) or settings.get(_DJANGO.lower())) and _DJANGO not in found:
        yield _DJANGO, str(own)


def _is_literal(name: str, value: str) -> bool:
    return name not in _OURS and "{" not in value and "\0" not in value


def _passed(flag: str) -> tuple[str, str]:
    name, is_given, value = flag.partition("=")
    if not _NAME.fullmatch(name):
        raise InputError(f"--env takes NAME or NAME=VALUE, not {name[:40]!r}.")
    if not is_given and name not in os.environ:
        raise InputError(f"--env: {name} is not set; export it, or give {name}=VALUE.")
    value = value if is_given else os.environ[name]
    is_key = any(_is_key(*held) and held[1] == value for held in os.environ.items())
    if is_key and len(value) >= (_LEAST_KEY if is_given else 1):
        raise InputError(
            f"--env: {name} looks like a key, which no sandbox is given; "
            f"give a made-up value, as in {name}=test."
        )
    return name, value


def _is_key(name: str, value: str) -> bool:
    return bool(_KEY.search(name) or (_CREDENTIALS.search(value) and not value.startswith("/")))


def _table(file: Path, section: str) -> dict[str, Any] | None:
    """None where the file has no such section, or cannot be read; pytest will say so."""
    text = "" if file.is_symlink() else head_of(file)
    with contextlib.suppress(
        ValueError, LookupError, TypeError, RecursionError, configparser.Error
    ):
        if file.suffix == ".toml":
            found: Any = tomllib.loads(text)
            for key in section.split("."):
                found = found[key]
            return dict(found)
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return dict(parser[section])
    return None


def _lines(value: object) -> list[str]:
    return [*map(str, value)] if isinstance(value, list) else str(value or "").strip().splitlines()


def _words(value: object) -> list[str]:
    with contextlib.suppress(ValueError):
        return [*map(str, value)] if isinstance(value, list) else shlex.split(str(value or ""))
    return []
