"""Ask git about a repository whose settings may be a stranger's."""

import os
import subprocess
from pathlib import Path

from solidcoder.execution.sandbox.toolchains import on_path

# A repository's settings can name programs: a monitor, hooks, and ways to fetch a missing object.
_NO_PROGRAMS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_NO_FETCHING = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SECONDS = 60


class GitFailed(Exception):
    """Its message is one line."""


def ask(folder: Path, *words: str, given: bytes = b"") -> bytes:
    """Only for commands that apply no filter, such as `cat-file`; never `status` or `diff`."""
    if not (git := on_path("git")):
        raise GitFailed("git is not on the PATH")
    try:
        done = subprocess.run(
            [git, "-C", str(folder), *_NO_PROGRAMS, *words],
            cwd="/",
            env=os.environ | _NO_FETCHING,
            input=given,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitFailed(str(error)) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise GitFailed(said.partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def paths(folder: Path, *words: str, separator: str = "\0") -> list[Path]:
    """Those that a command names; none if it fails, as outside a repository."""
    try:
        return [folder / name for name in os.fsdecode(ask(folder, *words)).split(separator) if name]
    except GitFailed:
        return []


def tracked(path: Path) -> list[Path]:
    """The files at or below a path that came, or would come, with a clone."""
    return paths(path.parent, "--literal-pathspecs", "ls-files", "-z", "--", path.name)
