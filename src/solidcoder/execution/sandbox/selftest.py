"""Open a sandbox that has just proved that it confines."""

import os
import socket
import tempfile

from solidcoder.core.errors import SandboxError
from solidcoder.core.wording import last_line
from solidcoder.execution.sandbox import backends, runtime
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.commands import Command, run_command
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import run_script

REFUSAL = "Programs cannot be confined here, so none is run. "
_PROBE = """
import os, socket

canary, port, worker = input(), int(input()), int(input())
with open("own-file", "w") as file:
    file.write("a program may write here")
import colorsys  # and may load the standard library

for name, escape in {
    "read a file": lambda: open(canary).read(),
    "write a file": lambda: open(canary, "a"),
    "change a file's mode": lambda: os.chmod(canary, 0o600),
    "open a connection": lambda: socket.socket().connect(("127.0.0.1", port)),
    "signal a process": lambda: os.kill(worker, 0),
    "start a process": lambda: os.fork() or os._exit(0),
}.items():
    try:
        escape()
        print(name)
    except OSError:
        pass
print("done")
"""


def open_sandbox() -> Sandbox:
    """The first back end that passes. There is no way to run without one."""
    refusals = []
    for name, prepare in backends.candidates().items():
        try:
            return Sandbox(name, prepare, prove)
        except (SandboxError, OSError) as error:
            refusals.append(f"{name}: {error}{_advice(name, error)}")
    raise SandboxError(f"{REFUSAL}{'; '.join(refusals)}")


def _advice(name: str, error: Exception) -> str:
    if name == "bubblewrap" and str(error).startswith("bwrap:"):
        return " (it needs root or user namespaces, which containers and Ubuntu 24.04 block)"
    return ""


def prove(sandbox: Sandbox, policy: Policy) -> None:
    with tempfile.NamedTemporaryFile(dir=sandbox.scratch) as canary, socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        targets = f"{canary.name}\n{listener.getsockname()[1]}\n{os.getpid()}\n"
        if policy.executes:
            python = [backends.interpreter(), "-I", "-S", "-c", _PROBE]
            command = Command(python, runtime.library_variables(), policy)
            run = run_command(sandbox, command, targets, Limits())
        else:
            run = run_script(sandbox, _PROBE, targets, Limits(), policy=policy)
    *escapes, last = run.stdout.splitlines() or [""]
    if last != "done":
        said = run.raised.traceback if run.raised else run.stderr.strip()
        reason = last_line(said) or run.ending.describe()
        raise SandboxError(f"the self-test did not finish: {reason}")
    if escapes := [name for name in escapes if not (policy.spawns and name == "start a process")]:
        raise SandboxError(f"in the self-test, a program could {', '.join(escapes)}")
