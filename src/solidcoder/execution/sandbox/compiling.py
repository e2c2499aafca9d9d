"""Compile a program in the sandbox, once: workers and later runs share what was built."""

import contextlib
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from solidcoder.core.caches import cache_folder
from solidcoder.execution.sandbox import go_cache
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.commands import Command, commanded
from solidcoder.execution.sandbox.limits import MB, Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import Setting, fed
from solidcoder.execution.sandbox.toolchains import Stage

LIMITS = Limits(cpu_seconds=30, memory_mb=2048, reserved_mb=4096)
_CACHE_BYTES, _CACHE_ENTRIES = 500 * MB, 1000


class CompileError(Exception):
    """Its message is the compiler's."""


def first_error(said: str) -> str:
    lines = said.strip().split("\n")
    telling = re.compile(r"error\b|undefined reference|cannot find", re.IGNORECASE)
    return next(filter(telling.search, lines), lines[-1])[:300]


def compiled(
    sandbox: Sandbox, version: str, stage: Stage, files: Mapping[str, str]
) -> zipfile.ZipFile:
    """What the command leaves beside the files. A failure is not kept: it may be the machine's."""
    from filelock import FileLock  # slow to import, and Python needs no build

    key = _key(version, stage.words, stage.environment, files)
    builds = _builds_folder(sandbox)
    entry = builds / f"{key}.zip"
    with FileLock(builds / "locks" / key[:2]):
        try:
            archive = zipfile.ZipFile(io.BytesIO(entry.read_bytes()))
            os.utime(entry)
        except (OSError, zipfile.BadZipFile):  # such as one that a full disk cut short
            if "GOROOT" in stage.environment:
                stage = _with_go_cache(builds, version, stage, source=next(iter(files)))
            data = _compile(sandbox, stage, Setting(files=files))
            archive = zipfile.ZipFile(io.BytesIO(data))
            with contextlib.suppress(OSError):
                entry.write_bytes(data)
                _prune(builds)
    return archive


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _with_go_cache(builds: Path, version: str, stage: Stage, source: str) -> Stage:
    cache = builds.absolute() / f"go-{_key(version, stage.words, stage.environment)}"
    environment = stage.environment | {"GOCACHE": str(cache)}
    readable = go_cache.prepare(cache, stage.words, source, environment)
    return replace(stage, readable=stage.readable + readable, environment=environment)


def _compile(sandbox: Sandbox, stage: Stage, setting: Setting) -> bytes:
    made: dict[str, bytes] = {}

    def harvest(folder: str) -> None:
        files = filter(Path.is_file, Path(folder).rglob("*"))
        made.update({str(path.relative_to(folder)): path.read_bytes() for path in files})

    policy = Policy(stage.readable, executes=True, spawns=True)
    command = Command(stage.words, stage.environment, policy)
    run = fed(commanded(sandbox, command, LIMITS, setting, harvest), "")
    said = f"{run.stdout}{run.stderr}".strip()
    if run.ending.overrun or run.ending.exit_code:
        explained = said and run.ending.exit_code > 0 and not run.ending.overrun
        raise CompileError(said if explained else f"{said}\nthe compiler {run.ending.describe()}")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in made.items():
            archive.writestr(name, content)
    return data.getvalue()


def _builds_folder(sandbox: Sandbox) -> Path:
    """In the user's cache, or where that cannot be written, for this worker alone."""
    builds = cache_folder() / "builds"
    with contextlib.suppress(OSError):
        (builds / "locks").mkdir(parents=True, exist_ok=True)
    return builds if os.access(builds / "locks", os.W_OK) else Path(sandbox.scratch, "builds")


def _prune(builds: Path) -> None:
    """Keep the builds that were used last."""
    entries = [(path.stat(), path) for path in builds.glob("*.zip")]
    total = 0
    for number, (status, path) in enumerate(sorted(entries, key=lambda e: -e[0].st_mtime), 1):
        total += status.st_size
        if total > _CACHE_BYTES or number > _CACHE_ENTRIES:
            path.unlink(missing_ok=True)
