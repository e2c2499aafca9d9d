"""The `[languages.NAME]` tables of the user's own settings file. A project's is never read."""

import difflib
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from solidcoder.core.config import users_table
from solidcoder.core.errors import InputError
from solidcoder.core.languages import paths
from solidcoder.core.languages.builtin import BUILT_IN
from solidcoder.core.languages.language import PLACEHOLDER, Language

_MOST_BYTES = 1 << 20
_STARTS_IN = 0.2  # as Java does, the slowest of ours


def read_languages(file: Path) -> dict[str, Language]:
    """Raises InputError, with a message that names the file and the key."""
    found: dict[str, Language] = {}
    for written, table in _tables(file).items():
        name, origin = written.lower(), f"{file}: languages.{written[:60]}"
        if not re.fullmatch(r"[a-z][a-z0-9_+#.-]{0,39}", name):
            raise InputError(f"{origin}: a name is one word, such as perl or cpp23.")
        if name in found:
            raise InputError(f"{origin}: is given twice; delete one.")
        if not isinstance(table, dict):
            raise InputError(f"{origin}: must be in a table, headed such as [languages.perl].")
        try:
            found[name] = replace(_language(name, _checked(table)), origin=origin)
        except InputError as error:
            raise InputError(f"{origin}.{error}") from None
    return found


def _tables(file: Path) -> dict[str, object]:
    if not os.path.isfile(file):
        return {}
    try:
        with file.open("rb") as stream:
            data = stream.read(_MOST_BYTES)
        if b"languages" not in data.lower().replace(b"\0", b""):  # as UTF-16 pads its letters
            return {}  # its faults are then no business of the Python API's
        ours = users_table(tomllib.loads(data.decode("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML: {error!s:.120}") from None
    entries = ours.items() if isinstance(ours, dict) else ()
    tables: object = next((value for key, value in entries if key.lower() == "languages"), {})
    if not isinstance(tables, dict):
        raise InputError(f"{file}: languages: must be tables, headed such as [languages.perl].")
    return tables


def _checked(table: dict[str, object]) -> dict[str, Any]:
    given = {}
    for key, value in table.items():
        try:
            if key.lower() not in _KEYS:
                close = difflib.get_close_matches(key[:60].lower(), _KEYS, n=1)
                hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(_KEYS)}."
                raise InputError(f"unknown key; {hint}")
            given[key.lower()] = _KEYS[key.lower()](value)
        except InputError as error:
            raise InputError(f"{key[:60]}: {error}") from None
    return given


def _language(name: str, given: dict[str, Any]) -> Language:
    base = BUILT_IN.get(name) or _new(name, given)
    language = replace(base, **given, users_keys=tuple(given))
    if language.tool != base.tool:
        language = _with_another_tool(language, base)
    if "build" in given:
        # The standard is now the user's to choose, and their libraries may not be static.
        linking = {flag: files for flag, files in language.linking.items() if flag != "-static"}
        title = base.title if base.title == name else re.sub(r" ?\d+$", "", base.title)
        language = replace(language, linking=linking, title=title)
    _check_commands(language, given)
    return language


def _new(name: str, given: dict[str, Any]) -> Language:
    """One with a built-in one's tool and suffix, such as a second C++, is like it otherwise."""
    if "suffixes" not in given:
        meant = [each.name for each in BUILT_IN.values() if name in each.aliases]
        hint = f"did you mean [languages.{meant[0]}]?" if meant else 'give such as [".pl"].'
        raise InputError(f"suffixes: is missing; {hint}")
    new = Language(name, name, given["suffixes"], starts_in=_STARTS_IN)
    tool = os.path.basename(replace(new, **given).tool)
    for kin in BUILT_IN.values():
        if kin.tool and _is_version_of(tool, kin.tool) and set(new.suffixes) & set(kin.suffixes):
            return replace(kin, name=name, aliases=(kin.name, *kin.aliases))
    runner = os.path.basename(given.get("run", new.run)[0])
    runtime = next((each for each in BUILT_IN.values() if each.run[:1] == (runner,)), new)
    return replace(new, out_of_memory=runtime.out_of_memory)


def _is_version_of(tool: str, known: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(known)}[-.\d]*", tool))


def _with_another_tool(language: Language, base: Language) -> Language:
    """What we knew of our own tool may not hold for it."""
    tool = os.path.basename(language.tool)
    if base.tool and _is_version_of(tool, base.tool):
        return replace(language, packages="")
    kin = next((each for each in BUILT_IN.values() if each.tool == tool), None)
    if kin and not base.tool:  # such as Python that is run by PyPy
        facts = ("packages", "ask_home", "environment", "starts_in", "out_of_memory")
        return replace(language, **{fact: getattr(kin, fact) for fact in facts})
    return replace(language, packages="", ask_home=(), environment={}, linking={})


def _check_commands(language: Language, given: dict[str, Any]) -> None:
    if not (language.run or language.build or language.readable):  # our own Python
        return
    if not language.run or (not language.build and language.run == Language.run):
        raise InputError('run: is missing; give such as ["perl", "{source}"].')
    key = "build" if language.build else "run"
    if key in given and "{source}" not in " ".join(given[key]):
        raise InputError(f"{key}: must have {{source}}, which stands for the program's file.")
    built, ran = " ".join(language.build), " ".join(language.run)
    if "{output}" in ran and "{output}" not in built:
        raise InputError("build: must have {output}, which stands for the file that is then run.")
    if "{memory}" in built:
        raise InputError("build: cannot have {memory}, since one build serves every limit.")


def _words(value: object, example: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise InputError(f"must be a list of words in quotes, such as {example}.")
    if not all(word and "\0" not in word for word in value):
        raise InputError("has a word that is empty or not text.")
    return tuple(value)


def _suffixes(value: object) -> tuple[str, ...]:
    words = _words(value, '[".pl"]')
    if not words or not all(re.fullmatch(r"\.[\w+-]{1,20}", word) for word in words):
        raise InputError('must be endings with one dot, such as [".pl"].')
    return tuple(word.lower() for word in words)


def _command(value: object) -> tuple[str, ...]:
    words = _words(value, '["perl", "{source}"]')
    for name in PLACEHOLDER.findall(" ".join(words)):
        if name not in ("source", "output", "memory", "main"):
            raise InputError(f"has {{{name:.40}}}; use {{source}}, {{output}} or {{memory}}.")
    start = words[0] if words else ""
    if " " in start and not start.startswith(("/", "~/")):
        raise InputError('must have each word in quotes of its own, such as ["perl", "{source}"].')
    if re.search("[/{]", start) and not re.match(r"~?/[^{]*$|(\./)?\{output\}", start):
        raise InputError(f"must start with a name on the PATH or a whole path, not {start:.80}.")
    paths.named_in(words)
    return words


def _build(value: object) -> tuple[str, ...]:
    if "{" in "".join((words := _command(value))[:1]):
        raise InputError("must start with the compiler.")
    for folder in paths.include_folders(words):
        if not folder.startswith(("/", "~")):
            raise InputError(f"must give the whole path of {folder:.80}, such as ~/ac-library.")
    return words


def _run(value: object) -> tuple[str, ...]:
    if not (words := _command(value)):
        raise InputError('is empty; give such as ["perl", "{source}"].')
    return (words[0].replace("./{output}", "{output}"), *words[1:])


def _readable(value: object) -> tuple[str, ...]:
    words = _words(value, '["~/perl5"]')
    if not all(word.startswith(("/", "~/")) or word == "~" for word in words):
        raise InputError('must be whole paths, such as ["~/perl5"].')
    paths.named_in(words)
    return words


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError('must be a program in quotes, such as "fun main() {}".')
    return value


_KEYS: dict[str, Callable[[object], object]] = {
    "suffixes": _suffixes,
    "build": _build,
    "run": _run,
    "readable": _readable,
    "empty": _text,
}
