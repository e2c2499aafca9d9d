"""Run a command, such as a compiler or what it made, on an input."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from solidcoder.execution.sandbox import streams
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest.command import pack
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import BARE, MEDDLED, Launch, Run, Setting, Started, fed

_STDERR_KEPT = 10_000  # at each end: a stack trace says most at its start, and a log at its end


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    environment: dict[str, str]
    policy: Policy
    build: str = ""  # a folder beside the sandbox's own
    names: Sequence[str] = ()  # its read-only files, which the child finds in its own folder


def run_command(sandbox: Sandbox, command: Command, stdin: str, limits: Limits) -> Run:
    return fed(commanded(sandbox, command, limits), stdin)


def commanded(
    sandbox: Sandbox,
    command: Command,
    limits: Limits,
    setting: Setting = BARE,
    harvest: Callable[[str], None] | None = None,
) -> Launch:
    """`harvest` is given the child's folder once the child has ended within its limits."""

    @contextmanager
    def launch(given: streams.Streams) -> Iterator[Started]:
        def finish() -> Run:
            raised = None if child.receive() is None else MEDDLED
            ending, stderr = child.end(), _both_ends(given[2]).replace(f"{child.folder}/", "")
            return Run(ending, "", stderr, raised, None, files)

        with sandbox.fork(limits, given, setting.within(command.policy)) as child:
            files = setting.lay_out(child)
            if harvest:
                child.before_clearing = lambda: harvest(child.folder)
            for name in command.names:  # so that it can read no other program
                if "/" in name:
                    os.makedirs(os.path.dirname(f"{child.folder}/{name}"), exist_ok=True)
                os.link(f"{command.build}/{name}", f"{child.folder}/{name}")
            child.lent = command.names
            child.send(pack([*command.words, *setting.arguments], command.environment))
            yield Started(child, finish)

    return launch


def _both_ends(stderr: int) -> str:
    if streams.size(stderr) <= 2 * _STDERR_KEPT:
        return streams.read(stderr)
    head, tail = slice(_STDERR_KEPT), slice(-_STDERR_KEPT, None)
    return f"{streams.read(stderr, head)}\n[...]\n{streams.read(stderr, tail)}"
