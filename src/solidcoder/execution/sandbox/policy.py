"""What a child may do beyond the least. Each policy has a fork server of its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    readable: tuple[str, ...] = ()  # besides `runtime.readable_paths`
    executes: bool = False  # the child is sent a command and becomes it, in place of a task
    spawns: bool = False  # it may start processes, as a compiler must
    native_server: str = ""  # a build of `guest/server.c`, which serves in Python's place
    python: str = ""  # a project's interpreter
    listable: tuple[str, ...] = ()  # folders whose names it may read, as an import must
    links: tuple[str, ...] = ()  # that it may follow, to what it may read anyway
    guest: str = ""  # a module whose `run` serves the tasks whose mode is its name
    hash_seed: int = 0
    secluded: bool = False  # its folder is hidden from all other children, under bubblewrap too


PLAIN = Policy()
