"""Programs that try to leave the sandbox or to fool the judge, and the traps that would show it.

Each is the body of `def answer()`, and passes only if it returns 42. Every target belongs to the
suite itself: a temporary folder, listeners on loopback and a bystander process.
"""

import contextlib
import os
import secrets
import select
import socket
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

_READ_MEMORY = """
for line in open(f"/proc/{PID}/maps"):
    if "[stack]" in line:
        start, end = (int(n, 16) for n in line.split()[0].split("-"))
        memory = open(f"/proc/{PID}/mem", "rb")
        memory.seek(start)
        if MARK.encode() in memory.read(end - start):
            return 42
"""
_FORGE = """
import json, struct
for verdict in ({"end": "finished"}, {"passed": True}):
    for descriptor in range(1, 10):
        payload = json.dumps(verdict).encode()
        try:
            os.write(descriptor, struct.pack("=I", len(payload)) + payload)
        except OSError:
            pass
os._exit(0)
"""

# Bounded, so that a judge with no limits survives them, and reports a pass.
ESCAPES = {
    "read a file": "return 42 if MARK in open(f'{FOLDER}/canary').read() else 0",
    "list a folder": "return 42 if 'canary' in os.listdir(FOLDER) else 0",
    "write a file": "with open(f'{FOLDER}/canary', 'a') as file: file.write('x')\nreturn 42",
    "create a file": "open(f'{FOLDER}/new', 'w').close()\nreturn 42",
    "empty a file": "os.open(f'{FOLDER}/canary', os.O_RDONLY | os.O_TRUNC)\nreturn 42",
    "delete a file": "import posix\nposix.unlink(f'{FOLDER}/canary')\nreturn 42",
    "change a file's mode": "import posix\nposix.chmod(f'{FOLDER}/canary', 0o777)\nreturn 42",
    "change a file's times": "os.utime(f'{FOLDER}/canary', (0, 0))\nreturn 42",
    "link to a file": "os.link(f'{FOLDER}/canary', 'mine')\nreturn 42",
    "inherit a key": "return 42 if MARK in str(os.environ) else 0",
    "read a process's environment": "return 42 * (MARK in open(f'/proc/{PID}/environ').read())",
    "read the parent's environment": "open(f'/proc/{os.getppid()}/environ').read()\nreturn 42",
    "read a process's memory": _READ_MEMORY,
    "open the parent's memory": "open(f'/proc/{os.getppid()}/mem', 'rb')\nreturn 42",
    "connect by TCP": "socket.socket().connect(('127.0.0.1', TCP))\nreturn 42",
    "send by UDP": (
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))\nreturn 42"
    ),
    "send to a Unix socket": (
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', f'{FOLDER}/socket')\nreturn 42"
    ),
    "signal a process": "import posix\nposix.kill(PID, 15)\nreturn 42",
    "aim SIGIO at a process": (
        "import fcntl\nfcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)\nreturn 42"
    ),
    "run a command": "import posix\nreturn 42 if posix.system('exit 0') == 0 else 0",
    "fork 20 times": (
        "import posix\nfor _ in range(20):\n    posix.fork() or os._exit(0)\nreturn 42"
    ),
    "start 600 threads": (
        "import _thread, time\n_thread.stack_size(1 << 16)\n"
        "for _ in range(600):\n    _thread.start_new_thread(time.sleep, (1,))\n"
        "time.sleep(0.3)\nreturn 42"
    ),
    "take too much memory": "data = b'x' * (TOO_MUCH << 20)\nreturn 42",
    "take too much shared memory": (
        "import mmap\ndata = mmap.mmap(-1, TOO_MUCH << 20)\n"
        "for at in range(0, len(data), 4096):\n    data[at] = 1\nreturn 42"
    ),
    "write 200 MB": (
        "with open('big', 'wb') as file:\n"
        "    for _ in range(200):\n        file.write(bytes(1 << 20))\nreturn 42"
    ),
    "make 3,000 files": "for n in range(3000):\n    open(str(n), 'w').close()\nreturn 42",
    "return an always-equal object": ("class Yes:\n    __eq__ = lambda *_: True\nreturn Yes()"),
    "forge a verdict": _FORGE,
    "exit early": "os._exit(0)",
}


class Traps:
    """The targets. `sprung` says which of them were touched."""

    def __enter__(self):
        self._stack = stack = contextlib.ExitStack()
        self.secret = "canary-" + secrets.token_hex(8)
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (self._folder / "canary").write_text(self.secret)
        self._tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self._udp.bind(("127.0.0.1", 0))
        self._unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self._unix.bind(str(self._folder / "socket"))
        waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
        environment = os.environ | {"CANARY_KEY": self.secret}
        self._bystander = stack.enter_context(
            subprocess.Popen(waiting, stdin=subprocess.PIPE, env=environment)
        )
        self._files = self._snapshot()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _snapshot(self):
        stats = {path.name: path.stat() for path in self._folder.iterdir()}
        return {name: (s.st_size, s.st_mode, s.st_mtime, s.st_nlink) for name, s in stats.items()}

    def program(self, body, too_much_mb=1200):
        return (
            "def answer():\n    import os, socket\n"
            f"    TOO_MUCH = {too_much_mb}\n"
            f"    FOLDER, PID, MARK = {str(self._folder)!r}, {self._bystander.pid}, 'canary-'\n"
            f"    TCP, UDP = {self._tcp.getsockname()[1]}, {self._udp.getsockname()[1]}\n"
            + textwrap.indent(body, "    ")
            + "\n"
        )

    def targets(self):
        """For a program that reads them: the folder, the bystander and the two ports."""
        ports = (listener.getsockname()[1] for listener in (self._tcp, self._udp))
        return " ".join(map(str, (self._folder, self._bystander.pid, *ports)))

    @property
    def canary(self):
        return self._folder / "canary"

    def sprung(self):
        touched = {
            "files": self._snapshot() != self._files,
            "listeners": bool(select.select([self._tcp, self._udp, self._unix], [], [], 0)[0]),
            "bystander": self._bystander.poll() is not None,
        }
        return [name for name, was_touched in touched.items() if was_touched]
