"""The system calls by which a child gives up its rights. The worker prepares the policies."""

import ctypes
import os
import resource
import signal
import sys
from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_PR_CAPBSET_DROP = 24
_SECCOMP_MODE_FILTER = 2
_LANDLOCK_RESTRICT_SELF = 446  # the same on every architecture
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_OPEN_FILES = 64


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Confinement:
    """Made once, in the fork server, so that little is left for each child to do."""

    def __init__(self, policy: dict[str, Any]) -> None:
        self._slots, self._spawns = policy["slots"], policy["spawns"]
        self.executes: bool = policy["executes"]
        self._libc = ctypes.CDLL(None, use_errno=True)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":
            codes = map(bytes.fromhex, policy["seccomp"])
            self._filters = [_Filter(len(code) // 8, code) for code in codes]
            self._servers_filter, self._childs_filter = map(ctypes.addressof, self._filters)
            self._prctl, self._syscall = self._libc.prctl, self._libc.syscall
            self._prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
            self._drop_capabilities()
            _checked(self._prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
            _checked(self._prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0))

    def _drop_capabilities(self) -> None:
        header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
        held = (ctypes.c_uint32 * 6)()
        _checked(self._libc.capget(header, held))
        # Root keeps one, to read a Python in another user's home. What is visible stays limited.
        kept = held[0] & _CAP_DAC_READ_SEARCH
        for capability in range(64):  # so that root's `exec` offers none of them again
            if not kept >> capability & 1:
                self._prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0)  # only root may
        _checked(self._libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))

    def restrict_server(self) -> None:
        if sys.platform == "linux":
            _checked(self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._servers_filter, 0, 0))

    def restrict_files(self, slot: int) -> None:
        place = self._slots[slot]
        os.chdir(place["scratch"])
        if "landlock" in place:
            _checked(self._syscall(_LANDLOCK_RESTRICT_SELF, place["landlock"], 0))
        if "seatbelt" in place:
            reason = ctypes.c_char_p()
            profile = place["seatbelt"].encode()
            if self._libc.sandbox_init(profile, ctypes.c_uint64(0), ctypes.byref(reason)):
                raise OSError(f"Seatbelt refused the profile: {reason.value!r}")

    def restrict_process(self, cpu_seconds: int, data_bytes: int, file_bytes: int) -> None:
        if self._spawns:
            os.setpgid(0, 0)  # which the filter lets none of them leave
        _lower(resource.RLIMIT_CPU, cpu_seconds)
        _lower(resource.RLIMIT_FSIZE, file_bytes)
        _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
        if sys.platform == "linux":
            _lower(resource.RLIMIT_DATA, data_bytes)
            _checked(self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
            _checked(self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._childs_filter, 0, 0))


def _lower(kind: int, limit: int) -> None:
    try:
        resource.setrlimit(kind, (limit, limit))
    except ValueError:  # the user's own hard limit is lower still
        resource.setrlimit(kind, (resource.getrlimit(kind)[1],) * 2)
