"""The worker's handle on its fork server."""

import contextlib
import json
import math
import os
import resource
import socket
import subprocess
import tempfile
from collections.abc import Sequence

from solidcoder.core.errors import SandboxError
from solidcoder.core.wording import last_line
from solidcoder.execution.sandbox import backends, runtime
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.limits import MB, OUTPUT_BYTES, Limits
from solidcoder.execution.sandbox.policy import Policy

_BOOT = (
    "import sys; del sys.path[0]; sys.path.append(sys.argv.pop(1));"
    "from solidcoder.execution.sandbox.guest.server import main; main()"
)
_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONCOERCECLOCALE": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}
_STACK_BYTES = 512 * MB
# The worker's watch enforces the limits. The kernel's are backstops, with room for memory that is
# reserved and never touched, such as a thread's stack, and for a function's many calls.
_SPARE_DATA_BYTES = 1024 * MB
_SPARE_CPU_SECONDS = 120


class ForkServer:
    def __init__(self, backend: backends.Backend, scratch: str, wanted: Policy) -> None:
        _raise_stack_limit()
        self.policy = wanted
        self._control, theirs = socket.socketpair()
        policy = {
            "control": theirs.fileno(),
            "scratch": scratch,
            "slots": backend.slots,
            "seccomp": [each.hex() for each in backend.filters],
            "packages": [] if wanted.python else runtime.package_folders(),
            "guest": wanted.guest,
            "executes": wanted.executes,
            "spawns": wanted.spawns,
            "native_server": wanted.native_server,
        }
        python = [wanted.python or backends.interpreter(), "-S", "-c", _BOOT]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*backend.launcher, *python, str(backends.PACKAGE_FOLDER.parent), json.dumps(policy)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
            pass_fds=[theirs.fileno(), *backend.descriptors],
            env=_ENVIRONMENT
            | runtime.library_variables()
            | {"PYTHONHASHSEED": str(wanted.hash_seed)},
            cwd="/",
        )
        theirs.close()
        for descriptor in backend.descriptors:
            os.close(descriptor)

    def start(self, slot: int, limits: Limits, descriptors: Sequence[int]) -> int:
        """Fork a child whose descriptors 0 to 3 are the given ones, and return its pid."""
        cpu_seconds = math.ceil(2 * limits.cpu_seconds) + _SPARE_CPU_SECONDS
        data_bytes = (limits.memory_mb + limits.reserved_mb) * MB + _SPARE_DATA_BYTES
        request = wire.REQUEST.pack(wire.START, slot, cpu_seconds, data_bytes, OUTPUT_BYTES + 1)
        return self._ask(request, descriptors)[0]

    def reap(self, pid: int) -> tuple[int, float, int]:
        """End a child, and return its exit code, CPU seconds and peak bytes."""
        return self._ask(wire.REQUEST.pack(wire.REAP, pid, 0, 0, 0), ())

    def _ask(self, request: bytes, descriptors: Sequence[int]) -> tuple[int, float, int]:
        with contextlib.suppress(OSError):
            if descriptors:
                socket.send_fds(self._control, [request], descriptors)
            else:
                self._control.sendall(request)
            if reply := self._control.recv(wire.REPLY.size, socket.MSG_WAITALL):
                return wire.REPLY.unpack(reply)
        self.close()
        self._log.seek(0)
        last_words = last_line(self._log.read().decode(errors="replace"))
        raise SandboxError(last_words or "the fork server was killed")

    def close(self) -> None:
        """Return once the server has ended its children and itself."""
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._process.wait()


def _raise_stack_limit() -> None:
    """Let programs recurse deeply. It must precede the server's exec, which lays out memory."""
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    wanted = _STACK_BYTES if hard == resource.RLIM_INFINITY else min(hard, _STACK_BYTES)
    with contextlib.suppress(ValueError):  # macOS may refuse
        resource.setrlimit(resource.RLIMIT_STACK, (wanted, hard))
