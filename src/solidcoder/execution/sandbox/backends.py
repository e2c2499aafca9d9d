"""The ways to confine a program, and the choice among them."""

import contextlib
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox import runtime, seccomp, toolchains
from solidcoder.execution.sandbox.policy import Policy

PACKAGE_FOLDER = Path(__file__).parents[2]
_MOST_MOUNTS, _MOST_LINKS = 2500, 400  # bubblewrap takes 9,000 arguments


@dataclass(frozen=True)
class Backend:
    """How to start a fork server so that its children can confine themselves."""

    slots: list[dict[str, Any]]  # for each scratch folder, what a child there applies
    filters: seccomp.Filters = seccomp.Filters()  # noqa: RUF009
    launcher: list[str] = field(default_factory=list)  # the command that the server runs under
    descriptors: list[int] = field(default_factory=list)  # for the server to inherit


Preparation = Callable[[list[str], Policy], Backend]


def _readable(policy: Policy) -> list[str]:
    probe = [interpreter()] if policy.executes else []  # the self-test is a Python program
    there = list(filter(os.path.exists, policy.readable))  # a project's file may have gone since
    return [*runtime.readable_paths(), *probe, *there]


def _landlock(folders: list[str], policy: Policy) -> Backend:
    from py_landlock import AccessFs, LandlockError, abi, landlock_sys

    def ruleset(scratch: str) -> int:
        governed = abi.get_supported_fs(landlock_sys.get_abi_version())
        rules = landlock_sys.create_ruleset(landlock_sys.RulesetAttr(governed))
        writing = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        making = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REFER
        removing = AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
        grants = dict.fromkeys(_readable(policy), AccessFs.READ_FILE)
        grants = dict.fromkeys(policy.listable, AccessFs.READ_DIR) | grants
        grants |= {os.devnull: writing, scratch: writing | making | removing}
        for path, access in grants.items():
            if os.path.isdir(path):
                access |= AccessFs.READ_DIR
            if policy.executes:
                access |= AccessFs.EXECUTE
            place = os.open(path, os.O_PATH)
            landlock_sys.add_rule(rules, landlock_sys.PathBeneathAttr(access & governed, place))
            os.close(place)
        return rules

    try:
        rulesets = [ruleset(folder) for folder in folders]
    except LandlockError as error:
        raise SandboxError(
            f"{error} (it needs Linux 5.13 or later, with landlock in the lsm= boot list)"
        ) from error
    slots = [{"scratch": f, "landlock": r} for f, r in zip(folders, rulesets, strict=True)]
    return Backend(slots, seccomp.compile_filters(policy), descriptors=rulesets)


def _bubblewrap(folders: list[str], policy: Policy) -> Backend:
    if not (bwrap := toolchains.on_path("bwrap")):
        raise SandboxError("it is not installed: install the package bubblewrap")
    # Process ids stay shared so that the worker can watch a child; seccomp keeps it from using any.
    launcher = [bwrap, "--unshare-user-try", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    server_files = [policy.python or interpreter(), str(PACKAGE_FOLDER), policy.native_server]
    for link in policy.links[:_MOST_LINKS]:
        with contextlib.suppress(OSError):
            launcher += ["--symlink", os.readlink(link), link]
    for path in dict.fromkeys(filter(None, _readable(policy)[:_MOST_MOUNTS] + server_files)):
        launcher += ["--dev-bind" if path.startswith("/dev/") else "--ro-bind", path, path]
    launcher += ["--dev-bind", os.devnull, os.devnull]
    for folder in folders:
        launcher += ["--bind", folder, folder]
    launcher += ["--remount-ro", "/", "--"]
    slots = [{"scratch": folder} for folder in folders]
    return Backend(slots, seccomp.compile_filters(policy), launcher)


def _seatbelt(folders: list[str], policy: Policy) -> Backend:
    def quoted(path: str) -> str:
        return json.dumps(os.path.realpath(path), ensure_ascii=False)

    def under(path: str) -> str:
        return f"(subpath {quoted(path)})"

    def listing(path: str) -> str:
        return f"(allow file-read-data (require-all {under(path)} (vnode-type DIRECTORY)))"

    common = f"""(version 1)
        (deny default)
        (allow signal (target self))
        (allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
                           (sysctl-name "kern.hostname" "kern.version" "kern.usrstack64"))
        (allow file-read-metadata)
        {"".join(map(listing, policy.listable))}
        (allow file-read* file-map-executable {" ".join(map(under, _readable(policy)))})
        (allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
        {"(allow process-exec file-map-executable)" if policy.executes else ""}
        {"(allow process-fork)" if policy.spawns else ""}
    """
    own = "(allow file-read* file-write-data file-write-create file-write-unlink {})"
    return Backend([{"scratch": f, "seatbelt": common + own.format(under(f))} for f in folders])


def interpreter() -> str:
    """Python itself, without the virtual environment that may stand in front of it."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


def candidates() -> dict[str, Preparation]:
    """The back ends to try here, best first. SOLIDCODER_SANDBOX narrows them to one."""
    offered: dict[str, Preparation]
    if sys.platform == "darwin":
        offered = {"seatbelt": _seatbelt}
    else:
        offered = {"landlock": _landlock, "bubblewrap": _bubblewrap}
    if not (wanted := os.environ.get("SOLIDCODER_SANDBOX", "").lower()):
        return offered
    if wanted not in offered:
        raise SandboxError(f"SOLIDCODER_SANDBOX is {wanted!r}; set it to {' or '.join(offered)}")
    return {wanted: offered[wanted]}
