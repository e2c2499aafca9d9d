"""How a language is built and run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

OUTPUT = "./program"
PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")  # `${name}` is a shell's


@dataclass(frozen=True)
class Language:
    """In a command, `{source}` is the program's file, `{output}` what is built from it, `{main}`
    what `entry` names, and `{memory}` the limit in MB."""

    name: str
    title: str  # as a prompt names it
    suffixes: tuple[str, ...]
    aliases: tuple[str, ...] = ()  # in flags, samples files and code fences
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ("{output}",)  # none: in a fork of our own Python
    readable: tuple[str, ...] = ()  # besides its toolchain, and the paths in its commands
    empty: str | None = None  # a program that does nothing, to tell broken tools from broken code
    packages: str = ""  # Debian's
    ask_home: tuple[str, ...] = ()  # arguments that make the tool name its folder, past any shim
    environment: dict[str, str] = field(default_factory=dict)  # `{home}` is that folder
    beside: dict[str, str] = field(default_factory=dict)  # files of ours that it runs with
    linking: dict[str, tuple[str, ...]] = field(default_factory=dict)  # on Linux: flag, libraries
    sanitized: tuple[str, ...] = ()  # flags for a second build that checks itself as it runs
    entry: Callable[[str], tuple[str, str]] | None = None  # the file and the entry point
    starts_in: float = 0.0  # CPU seconds, roughly
    out_of_memory: str = "std::bad_alloc"  # on stderr
    users_keys: tuple[str, ...] = ()  # those that the user's file gives
    origin: str = ""  # that file and its table, for errors

    @property
    def tools(self) -> list[str]:
        """What its commands start, the compiler first."""
        starts = [command[0] for command in (self.build, self.run) if command]
        return [word for word in starts if not PLACEHOLDER.search(word)]

    @property
    def tool(self) -> str:
        return next(iter(self.tools), "")

    def layout(self, code: str) -> tuple[str, str]:
        return self.entry(code) if self.entry else (f"solution{self.suffixes[0]}", "")


def filled(words: Sequence[str], **names: str) -> list[str]:
    return [PLACEHOLDER.sub(lambda found: names.get(found[1], found[0]), word) for word in words]
