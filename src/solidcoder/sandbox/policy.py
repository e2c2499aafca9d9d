"""What a child may do beyond the least. Each policy has a fork server of its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    readable: tuple[str, ...] = ()  # besides `runtime.readable_paths`
    executes: bool = False  # the child is sent a command and becomes it, in place of a task
    spawns: bool = False  # it may start processes, as a compiler must
    native_server: str = ""  # a build of `guest/server.c`, which serves in Python's place
    python: str = ""  # the interpreter, if it is not ours
    packages: tuple[str, ...] = ()  # where that interpreter imports from


PLAIN = Policy()
