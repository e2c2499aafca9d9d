"""The system calls that a program may make. All others fail with EPERM.

Missing on purpose: new processes, sockets, signals to others, other processes' memory, and changes
to a file's mode, owner or times, which Landlock does not govern.

The kernel takes as long to install a list of this size as to run a small program. So a fork server
installs it once, with the few calls that it needs besides, and each child then gives those up.
"""

import contextlib
import errno
import fcntl
import functools
import mmap
import os
import socket
import tempfile
import termios
from types import ModuleType
from typing import Any, NamedTuple

from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox.policy import Policy

_ALLOWED = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close close_range dup dup2 dup3
    pipe pipe2 recvfrom sendto shutdown getsockname fsync fdatasync ftruncate flock
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk munmap mremap mprotect madvise futex set_robust_list set_tid_address rseq membarrier
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep sched_yield
    clock_gettime clock_getres gettimeofday time times getrusage getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid getcpu sched_getaffinity
    getrlimit setrlimit exit exit_group
"""
_TO_EXECUTE = """
    execve arch_prctl eventfd2 epoll_pwait2 sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getpriority statfs fstatfs capget getpgrp getpgid
"""
_TO_SPAWN = "vfork fork wait4 waitid fallocate copy_file_range"
_TO_SERVE = "vfork fork wait4 kill setpgid recvmsg chmod fchmodat"
_LANDLOCK_RESTRICT_SELF = 446  # by number, since an older libseccomp lacks its name
_SERVERS_PRCTL_OPTIONS = (1, 22)  # the signal on the parent's death; a further filter
_PRCTL_OPTIONS = (15, 16)  # a thread's name; never the signal that its server's death sends it
_CLONE_NAMESPACES = 0x7E020080
_CLONE_THREAD = 0x10000
_MAP_GROWSDOWN = 0x100
_SOCKET_TYPE = 0xF
_FCNTL_COMMANDS = (  # not F_SETOWN, which would aim SIGIO at any process
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_GETLK,
    fcntl.F_SETLK,
    fcntl.F_SETLKW,
)
_IOCTL_REQUESTS = (termios.FIONBIO, termios.FIONREAD, termios.FIOCLEX, termios.FIONCLEX)


class Filters(NamedTuple):
    """BPF programs for this machine's architecture. A call must pass both."""

    server: bytes = b""
    child: bytes = b""


def compile_filters(policy: Policy) -> Filters:
    try:
        import pyseccomp as lib
    except (RuntimeError, OSError) as error:
        raise SandboxError(
            "libseccomp is missing: install libseccomp2 (Debian, Ubuntu) or libseccomp"
        ) from error
    return _compiled(lib, Policy(executes=policy.executes, spawns=policy.spawns))


@functools.cache
def _compiled(lib: ModuleType, policy: Policy) -> Filters:
    refuse = lib.ERRNO(errno.EPERM)
    server, child = _allowing(lib, policy), _filter(lib, lib.ALLOW)
    calls: list[tuple[object, ...]] = [
        (name,)
        for name in _TO_SERVE.split()
        if lib.resolve_syscall(lib.Arch.NATIVE, name) >= 0
        if not (policy.spawns and name in _TO_SPAWN.split())
    ]
    calls += [("prctl", lib.Arg(0, lib.EQ, option)) for option in _SERVERS_PRCTL_OPTIONS]
    for call in (*calls, (_LANDLOCK_RESTRICT_SELF,)):
        server.add_rule(lib.ALLOW, *call)
        child.add_rule(refuse, *call)
    if not policy.spawns:
        server.add_rule(lib.ALLOW, "clone", lib.Arg(0, lib.MASKED_EQ, _CLONE_NAMESPACES, 0))
        child.add_rule(refuse, "clone", lib.Arg(0, lib.MASKED_EQ, _CLONE_THREAD, 0))
    return Filters(_exported(server), _exported(child))


def _filter(lib: ModuleType, default: int) -> Any:
    rules = lib.SyscallFilter(default)
    with contextlib.suppress(OSError):  # gVisor refuses; the default ends the calling thread
        rules.set_attr(lib.Attr.ACT_BADARCH, lib.KILL_PROCESS)
    with contextlib.suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(lib.Attr.CTL_OPTIMIZE, 2)  # a search tree, which the kernel installs faster
    return rules


def _allowing(lib: ModuleType, policy: Policy) -> Any:
    """What a child may do."""
    rules = _filter(lib, lib.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        if lib.resolve_syscall(lib.Arch.NATIVE, name) >= 0:
            rules.add_rule(lib.ALLOW, name, *conditions)

    def bits(argument: int, mask: int, value: int) -> object:
        return lib.Arg(argument, lib.MASKED_EQ, mask, value)

    for name in _ALLOWED.split() + _TO_EXECUTE.split() * policy.executes:
        allow(name)
    for option in _PRCTL_OPTIONS * policy.executes:
        allow("prctl", lib.Arg(0, lib.EQ, option))
    if policy.spawns:
        for name in _TO_SPAWN.split():
            allow(name)
        allow("clone", bits(0, _CLONE_NAMESPACES, 0))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file that is only readable.
        allow(name, bits(flags, os.O_TRUNC, 0))
        allow(name, bits(flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, bits(flags, os.O_ACCMODE, os.O_RDWR))
    # Shared anonymous memory and growing stacks do not count towards RLIMIT_DATA.
    allow("mmap", bits(3, mmap.MAP_SHARED | _MAP_GROWSDOWN, 0))
    allow("mmap", bits(3, mmap.MAP_ANONYMOUS | _MAP_GROWSDOWN, 0))
    allow("clone", bits(0, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(lib.ERRNO(errno.ENOSYS), "clone3")  # its flags are hidden; libc then uses clone
    allow("prlimit64", lib.Arg(0, lib.EQ, 0))
    # asyncio needs a pair. A datagram pair could be sent to any named socket.
    for kind in (socket.SOCK_STREAM, *[socket.SOCK_SEQPACKET] * policy.spawns):
        allow("socketpair", lib.Arg(0, lib.EQ, socket.AF_UNIX), bits(1, _SOCKET_TYPE, kind))
    for command in _FCNTL_COMMANDS:
        allow("fcntl", lib.Arg(1, lib.EQ, command))
    for request in _IOCTL_REQUESTS:
        allow("ioctl", lib.Arg(1, lib.EQ, request))
    return rules


def _exported(rules: Any) -> bytes:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
