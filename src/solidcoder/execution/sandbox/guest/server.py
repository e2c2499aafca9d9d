"""The fork server: a warm interpreter that starts a confined child for each request."""

import _thread
import contextlib
import gc
import importlib
import json
import os
import random
import signal
import site
import socket
import sys
from collections.abc import Callable
from typing import NoReturn

from solidcoder.execution.sandbox.guest import (
    command,
    function,
    harness,
    scratch,
    script,
    tester,
    together,
    wire,
)
from solidcoder.execution.sandbox.guest.confine import Confinement

_MODES: dict[str, Callable[[wire.Message], int]] = {
    "script": script.run,
    "function": function.run,
    "tester": tester.run,
    "together": together.run,
    "harness": harness.run,
}
_OFTEN_IMPORTED = ("bisect", "copy", "heapq", "math", "re", "string", "typing")
_THREAD_STACK = 16 << 20  # the default would be the main thread's raised limit
_HIGHEST_DESCRIPTOR = 256  # a worker, whose numbering the server inherits, has about ten open
_SLOT_KEYS = ("scratch", "landlock")
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def main() -> None:
    policy = json.loads(sys.argv.pop())
    confinement = Confinement(policy)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # so that endless output ends the program
    if policy["executes"]:
        command.fix_addresses()
    if native := policy["native_server"]:
        slots = [str(slot.get(key, -1)) for slot in policy["slots"] for key in _SLOT_KEYS]
        os.execv(native, [native, str(policy["control"]), *policy["seccomp"], *slots])
    if guest := policy["guest"]:  # only here, because every child of a server pays for its size
        _MODES[guest] = importlib.import_module(guest).run
    _warm_up(policy["packages"])
    control = socket.socket(fileno=policy["control"])
    confinement.restrict_server()
    children: set[int] = set()
    try:
        _serve(control, confinement, children)
    finally:  # the worker has gone
        for pid in children:
            _reap(pid)
        scratch.remove(policy["scratch"])
    os._exit(0)


def _warm_up(packages: list[str]) -> None:
    sys.path[-1:] = packages  # in place of the entry by which this module was found
    site.setquit()
    for name in _OFTEN_IMPORTED:
        importlib.import_module(name)
    _thread.stack_size(_THREAD_STACK)  # not `threading`, whose fork hook every child would pay for
    gc.collect()
    gc.freeze()  # a child's collector then copies none of these pages


def _serve(control: socket.socket, confinement: Confinement, children: set[int]) -> None:
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, wire.REQUEST.size, 4)
        if not request:
            return
        action, target, *limits = wire.REQUEST.unpack(request)
        if action == wire.REAP:
            children.remove(target)
            control.sendall(_reap(target))
            continue
        pid = os.fork()
        if pid == 0:
            _live(confinement, target, descriptors, limits)
        children.add(pid)
        control.sendall(wire.REPLY.pack(pid, 0, 0))
        for descriptor in descriptors:
            os.close(descriptor)


def _reap(pid: int) -> bytes:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(OSError):  # only a compiler has a group of its own
        os.killpg(pid, signal.SIGKILL)
    _, status, used = os.wait4(pid, 0)
    cpu_seconds = used.ru_utime + used.ru_stime
    exit_code = os.waitstatus_to_exitcode(status)
    return wire.REPLY.pack(exit_code, cpu_seconds, used.ru_maxrss * _RSS_UNIT)


def _live(
    confinement: Confinement, slot: int, descriptors: list[int], limits: list[int]
) -> NoReturn:
    """A child's whole life. It must never return into the server's loop."""
    exit_code = 1
    try:
        channel = descriptors[wire.CHANNEL]
        try:
            confinement.restrict_files(slot)  # first: its descriptor may be among those replaced
            for number, descriptor in enumerate(descriptors):
                channel = os.dup2(descriptor, number)
            os.closerange(wire.CHANNEL + 1, _HIGHEST_DESCRIPTOR)
            confinement.restrict_process(*limits)
        except OSError as error:
            os.write(channel, wire.frame(str(error).encode()))
            raise
        wire.send(wire.CONFINED)
        if confinement.executes:
            exit_code = command.run(wire.receive_bytes())
        else:
            random.seed(0)
            task = wire.receive()
            exit_code = _MODES[task["mode"]](task)
    finally:
        os._exit(exit_code)
