"""Find a language's compiler or runtime, and the files that it needs."""

import functools
import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from solidcoder.core.errors import CannotRun
from solidcoder.core.languages import LANGUAGES, Language
from solidcoder.core.wording import last_line

# Never a whole prefix, which may be the user's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-gnu", "share/node*")
_ELSEWHERE = ("/etc/alternatives", "/etc/java*", "/Library/Developer/CommandLineTools")
_HOMEBREW = {"javac": "openjdk", "node": "node", "rustc": "rust"}
_STATIC_SANITIZERS = {  # they halve the time that a sanitized program takes to start
    "-static-libasan": ("libasan.a",),
    "-static-libubsan": ("libubsan.a",),
    "-static-libstdc++": ("libstdc++.a",),
}


@dataclass(frozen=True)
class Toolchain:
    tool: str
    home: str
    version: str  # enough to tell its builds from another's
    linking: tuple[str, ...]  # the flags whose libraries are installed
    static_sanitizers: tuple[str, ...]
    readable: tuple[str, ...]
    environment: dict[str, str]


def missing(name: str) -> str | None:
    """What to install, if the language cannot be used here."""
    language = LANGUAGES[name]
    if not language.tool or on_path(language.tool):
        return None
    how = f"on Debian or Ubuntu, `sudo apt install {language.packages}`"
    if sys.platform == "darwin":
        formula = _HOMEBREW.get(language.tool)
        how = f"`brew install {formula}`" if formula else "`xcode-select --install`"
    return f"{language.title} needs {language.tool}, which is not on the PATH; install it: {how}"


def require(*names: str) -> None:
    for name in names:
        if reason := missing(name):
            raise CannotRun(f"{reason}.")


@functools.cache
def toolchain(name: str) -> Toolchain:
    require(name)
    language = LANGUAGES[name]
    tool = on_path(language.tool) or language.tool
    home = _home(language, tool)
    patterns = [f"{glob.escape(p)}/{part}" for p in _prefixes(home) for part in _PARTS]
    readable = [path for pattern in (*patterns, *_ELSEWHERE) for path in glob.glob(pattern)]
    environment = {"PATH": ":".join(f"{prefix}/bin" for prefix in _prefixes(home))}
    environment |= {"LANG": "C.UTF-8", "TMPDIR": ".", "OPENSSL_CONF": os.devnull}
    if language.ask_home:  # with no /proc, the loader cannot tell where a tool lies
        environment["LD_ORIGIN_PATH"] = f"{home}/bin"
    real = f"{home}/bin/{language.tool}" if language.ask_home else tool
    return Toolchain(
        tool=tool,
        home=home,
        version=f"{os.path.realpath(real)} {os.stat(real).st_size} {os.stat(real).st_mtime}",
        linking=_usable(tool, language.linking),
        static_sanitizers=_usable(tool, _STATIC_SANITIZERS if language.sanitized else {}),
        readable=tuple(dict.fromkeys(readable)),
        environment=environment,
    )


def _prefixes(home: str) -> list[str]:
    """With the system's, whose assembler and linker every compiler calls."""
    linker = on_path("cc")
    return list(dict.fromkeys([home, *([_prefix_of(linker)] if linker else []), "/usr"]))


def _prefix_of(tool: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.realpath(tool)))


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


def _home(language: Language, tool: str) -> str:
    if not language.ask_home:
        return _prefix_of(tool)
    said = _ask(tool, *language.ask_home)
    named = re.search(r"^(?:\s*java\.home = )?(/.*)$", said, re.MULTILINE)
    if not named or not os.path.exists(f"{named[1]}/bin/{language.tool}"):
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
