"""Run a whole Python program on an input."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from solidcoder.execution.sandbox import streams
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.child import Child
from solidcoder.execution.sandbox.guest.wire import Message, dump
from solidcoder.execution.sandbox.limits import OUTPUT_BYTES, Ending, Limits, Overrun
from solidcoder.execution.sandbox.policy import PLAIN, Policy

_STDERR_KEPT = slice(-2000, None)
# Compiling is a third of a short run, so a program's first child does it for the later ones.
_MOST_COMPILED = 16
_compiled: dict[tuple[str, str, str], str] = {}


@dataclass(frozen=True)
class Raised:
    """An exception in a child."""

    kinds: tuple[str, ...]  # the names of its class and that class's bases
    traceback: str
    is_denial: bool = False  # the sandbox caused it

    @staticmethod
    def of(message: Message) -> "Raised | None":
        kinds = message.get("raised")
        if not isinstance(kinds, list):
            return None
        return Raised(tuple(map(str, kinds)), str(message.get("traceback", "")), is_denial(message))


def is_denial(evidence: Message, working_folder: str = "") -> bool:
    """A missing file counts if the user's own call, from that folder, would have found it."""
    path = os.path.join(working_folder, str(evidence.get("missing", "")))
    is_withheld = "missing" in evidence and os.path.isabs(path) and os.path.exists(path)
    return "denied" in evidence or is_withheld


MEDDLED = Raised((), "the program wrote to the judge's channel")


@dataclass
class Run:
    ending: Ending
    stdout: str
    stderr: str  # a part of it
    raised: Raised | None
    seen: object = None  # what `watch` saw
    files: Mapping[str, str] = field(default_factory=dict)  # those asked for, if it left them


@dataclass(frozen=True)
class Setting:
    """What a program finds besides its stdin. File names are ours, and may have one folder."""

    arguments: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # written into its folder
    wanted: Sequence[str] = ()  # files to read back from there
    is_secret: bool = False  # from a program that runs at the same time

    def within(self, policy: Policy) -> Policy:
        return replace(policy, secluded=True) if self.is_secret else policy

    def lay_out(self, child: Child) -> dict[str, str]:
        """Returns the wanted files, which are filled in when the child ends."""
        for name in (*self.files, *self.wanted):
            os.makedirs(os.path.join(child.folder, os.path.dirname(name)), exist_ok=True)
        for name, text in self.files.items():
            with open(os.path.join(child.folder, name), "wb") as file:
                file.write(text.encode(errors="replace"))
        left: dict[str, str] = {}

        def collect() -> None:  # a child can make no link, so these are its own files
            for name in self.wanted:
                with contextlib.suppress(OSError), open(f"{child.folder}/{name}", "rb") as file:
                    left[name] = file.read().decode(errors="replace")

        child.before_clearing = collect if self.wanted else None
        return left


BARE = Setting()


class Started(NamedTuple):
    child: Child
    finish: Callable[[], Run]  # waits for its end, and leaves its stdout to the caller


Launch = Callable[[streams.Streams], contextlib.AbstractContextManager[Started]]


def fed(launch: Launch, stdin: str) -> Run:
    """A whole run, with all its input there from the start."""
    with streams.opened(stdin) as given, launch(given) as started:
        run = started.finish()
        if max(streams.size(given[1]), streams.size(given[2])) > OUTPUT_BYTES:
            run.ending = replace(run.ending, overrun=Overrun.OUTPUT)  # it ignored the signal
        run.stdout = streams.read(given[1])
        return run


def parse_message(payload: bytes) -> Message:
    """Anything that a child garbles reads as an empty message."""
    try:
        message = json.loads(payload.decode())
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def run_script(
    sandbox: Sandbox, source: str, stdin: str, limits: Limits, *, policy: Policy = PLAIN
) -> Run:
    return fed(script(sandbox, source, limits, policy=policy), stdin)


def script(
    sandbox: Sandbox,
    source: str,
    limits: Limits,
    setting: Setting = BARE,
    *,
    prelude: str = "",
    watch: str | None = None,
    policy: Policy = PLAIN,
) -> Launch:
    task = {"mode": "script", "source": source, "prelude": prelude, "watch": watch or ""}

    @contextlib.contextmanager
    def launch(given: streams.Streams) -> Iterator[Started]:
        def finish() -> Run:
            # A child's one message reports its exception, and then it has nothing left to do.
            seen, last_words = None, child.receive()
            if watch and last_words and "seen" in (report := parse_message(last_words)):
                seen, last_words = report["seen"], child.receive()
            raised = None if last_words is None else Raised.of(parse_message(last_words)) or MEDDLED
            return Run(child.end(), "", streams.read(given[2], _STDERR_KEPT), raised, seen, files)

        with sandbox.fork(limits, given, setting.within(policy)) as child:
            files = setting.lay_out(child)
            known = _compiled.get(key := (policy.python, prelude, source))
            child.send(dump(task | {"arguments": list(setting.arguments), "compiled": known}))
            if known is None:  # it is sent before any of the program has run
                if len(_compiled) >= _MOST_COMPILED:
                    del _compiled[next(iter(_compiled))]
                _compiled[key] = (child.receive() or b"").decode()
            yield Started(child, finish)

    return launch
