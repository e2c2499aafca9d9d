"""Find a language's compiler or runtime, and the files that it needs."""

import contextlib
import functools
import glob
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from solidcoder.core.errors import CannotRun, InputError
from solidcoder.core.languages import LANGUAGES, Language, paths
from solidcoder.core.languages.builtin import BUILT_IN
from solidcoder.core.wording import last_line

# Never a whole prefix, which may be the user's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-gnu", "share/node*")
_GO_PARTS = ("src", "pkg", "pkg/include", "VERSION", "go.env")
_ELSEWHERE = ("/bin", "/etc/alternatives", "/etc/java*", "/Library/Developer/CommandLineTools")
_SHARED = ("/usr/share", "/usr/local/share")  # where a tool that we do not know keeps its library
_HOMEBREW = {"javac": "openjdk", "node": "node", "rustc": "rust", "go": "go", "pypy3": "pypy3"}
_STATIC_SANITIZERS = {  # they halve the time that a sanitized program takes to start
    "-static-libasan": ("libasan.a",),
    "-static-libubsan": ("libubsan.a",),
    "-static-libstdc++": ("libstdc++.a",),
}


@dataclass(frozen=True)
class Stage:
    """Building, or running."""

    words: tuple[str, ...]  # with whole paths, and still with their placeholders
    readable: tuple[str, ...]
    environment: dict[str, str]


@dataclass(frozen=True)
class Toolchain:
    build: Stage
    run: Stage
    version: str  # enough to tell its builds from another's
    linking: tuple[str, ...]  # the flags whose libraries are installed
    static_sanitizers: tuple[str, ...]


def missing(name: str) -> str | None:
    """What to install, if the language cannot be used here."""
    language = LANGUAGES[name]
    for place in (*paths.include_folders(language.build), *language.readable):
        if not os.path.exists(os.path.expanduser(place)):
            return f"{name} needs {place}, which does not exist; see {language.origin}"
    needed = language.tools[:1] if language.ask_home else language.tools
    absent = next((tool for tool in needed if not _located(tool)), None)
    return absent and _lacking(language, absent)


def _lacking(language: Language, tool: str) -> str:
    if language.origin and not (language.packages and tool == language.tool):
        where = "no program" if "/" in tool else "not on the PATH"
        return f"{language.name} needs {tool}, which is {where}; see {language.origin}"
    how = f"on Debian or Ubuntu, `sudo apt install {language.packages}`"
    if sys.platform == "darwin":
        formula = _HOMEBREW.get(tool)
        how = f"`brew install {formula}`" if formula else "`xcode-select --install`"
    return f"{language.title} needs {tool}, which is not on the PATH; install it: {how}"


def require(*names: str) -> None:
    for name in names:
        if reason := missing(name):
            raise CannotRun(f"{reason}.")


@functools.cache
def toolchain(name: str) -> Toolchain:
    require(name)
    return _toolchain(LANGUAGES[name])


def for_our_own_c() -> Toolchain:
    """Whatever the user has made of the language."""
    return _toolchain(BUILT_IN["c"])


def _toolchain(language: Language) -> Toolchain:
    home = _home(language)
    tools = {word: _executable(language, word, home) for word in language.tools}
    tool = tools[language.tool]
    prefixes = _prefixes(home, *map(_prefix_of, tools.values()))
    common = [*_folders(language, home, prefixes), *tools.values()]
    environment = {"PATH": ":".join(f"{prefix}/bin" for prefix in prefixes)}
    environment |= {"LANG": "C.UTF-8", "TMPDIR": ".", "OPENSSL_CONF": os.devnull}
    environment |= {name: text.format(home=home) for name, text in language.environment.items()}

    def stage(command: tuple[str, ...]) -> Stage:
        start = [tools.get(word, word) for word in command[:1]]
        words = (*start, *map(paths.expanded, command[1:]))
        readable = _outermost([*common, *_named(language, command)])
        return Stage(words, readable, environment | _origin([*start, *tools.values()]))

    is_gcc = language.sanitized and "clang" not in os.path.realpath(tool)
    return Toolchain(
        build=stage(language.build),
        run=stage(language.run),
        version=_fingerprint([tool, *_named(language, language.build)] if language.build else []),
        linking=_usable(tool, language.linking),
        static_sanitizers=_usable(tool, _STATIC_SANITIZERS if is_gcc else {}),
    )


def _folders(language: Language, home: str, prefixes: list[str]) -> list[str]:
    patterns = [f"{glob.escape(prefix)}/{part}" for prefix in prefixes for part in _PARTS]
    patterns += [*_ELSEWHERE, *(_SHARED if language.origin else ())]
    if "GOROOT" in language.environment:
        patterns += [f"{glob.escape(home)}/{part}" for part in _GO_PARTS]
    return [path for pattern in patterns for path in glob.glob(pattern)]


def _outermost(places: list[str]) -> tuple[str, ...]:
    """With what their links lead to. Bubblewrap cannot mount on a link in a folder that it has."""
    every = dict.fromkeys(path for place in places for path in (place, os.path.realpath(place)))
    return tuple(path for path in every if every.keys().isdisjoint(map(str, Path(path).parents)))


def _origin(tools: list[str]) -> dict[str, str]:
    """With no /proc, the loader cannot tell where a tool lies. A script may start the next one."""
    for tool in filter(os.path.isabs, tools):
        with contextlib.suppress(OSError), open(tool, "rb") as file:
            if file.read(2) != b"#!":
                return {"LD_ORIGIN_PATH": os.path.dirname(os.path.realpath(tool))}
    return {}


def _named(language: Language, command: tuple[str, ...]) -> list[str]:
    try:
        return paths.named_in([*command[1:], *language.readable])
    except InputError as error:  # on a node, whose folders are not those that were checked
        raise CannotRun(f"{language.origin}: {error}") from None


def _fingerprint(places: Iterable[str]) -> str:
    """It changes with any file there, such as a header that the user has edited."""
    digest = hashlib.sha256()
    for place in map(os.path.realpath, places):
        files = [place] if os.path.isfile(place) else []
        for folder, inner, names in os.walk(place):
            inner[:] = [name for name in inner if name != ".git"]
            files += [os.path.join(folder, name) for name in names]
        for file in sorted(files):
            with contextlib.suppress(OSError):
                status = os.stat(file)
                digest.update(ascii((file, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _prefixes(*own: str) -> list[str]:
    """With the system's, whose assembler and linker every compiler calls."""
    linker = on_path("cc")
    return list(dict.fromkeys([*own, *([_prefix_of(linker)] if linker else []), "/usr"]))


def _prefix_of(tool: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.realpath(tool)))


def _located(tool: str) -> str | None:
    return shutil.which(os.path.expanduser(tool)) if "/" in tool else on_path(tool)


def _executable(language: Language, word: str, home: str) -> str:
    name = os.path.basename(word) if word == language.tool else word
    own = language.ask_home and "/" not in name and shutil.which(f"{home}/bin/{name}")
    if not (found := own or _located(word)):
        raise CannotRun(f"{_lacking(language, word)}.")
    return found


def on_path(tool: str) -> str | None:
    """Never by an entry such as `.`, which would be a folder of the project at hand."""
    return _find(tool, tuple(filter(os.path.isabs, os.get_exec_path())))


@functools.lru_cache(maxsize=32)
def _find(tool: str, folders: tuple[str, ...]) -> str | None:
    """Past ccache's stand-ins, which would want a cache of their own."""
    found = (shutil.which(tool, path=folder) for folder in folders)
    real = (path for path in found if path and "ccache" not in os.path.realpath(path) + path)
    if not (path := next(real, None)):
        return None
    return os.path.join(os.path.realpath(os.path.dirname(path)), tool)


def _home(language: Language) -> str:
    tool = _located(language.tool) or language.tool
    if not language.ask_home:
        return _prefix_of(tool)
    said = _ask(tool, *language.ask_home)
    named = re.search(r"^(?:\s*java\.home = )?(/.*)$", said, re.MULTILINE)
    if not named or not os.path.exists(f"{named[1]}/bin"):
        last_words = last_line(said)
        raise CannotRun(f"{tool} is installed but does not work: {last_words}")
    return os.path.realpath(named[1])


def _usable(tool: str, flags: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    def is_installed(library: str) -> bool:
        return os.path.isabs(_ask(tool, f"-print-file-name={library}"))

    if sys.platform != "linux":
        return ()
    return tuple(flag for flag, libraries in flags.items() if all(map(is_installed, libraries)))


def _ask(*command: str) -> str:
    """From the root, so that no project's own settings choose what is run unconfined."""
    try:
        return subprocess.run(
            command,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=60,
            check=False,
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotRun(f"{command[0]} is installed but does not work: {error}") from None
