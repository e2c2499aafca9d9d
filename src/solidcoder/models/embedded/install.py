"""Brings a known model into the cache: download, convert if need be, rename into place."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import filelock

from solidcoder.core.events import Listener, Notice, Preparing
from solidcoder.models.catalog import WEIGHTS, KnownModel, format_size
from solidcoder.models.embedded.download import (
    DownloadFailed,
    Progress,
    download,
    find_in_hub_cache,
)

PROGRESS_STEPS = 200  # the most events that one bar sends
LOCK_POLL = 0.2  # seconds


async def install(model: KnownModel, target: Path, listener: Listener) -> None:
    """Raises DownloadFailed or OSError. A cancelled download is kept, to be resumed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    async with _exclusive(target.with_suffix(".lock"), model, listener):
        if target.exists():  # the process that held the lock has done it
            return
        workspace = target.with_suffix(".download")
        workspace.mkdir(exist_ok=True)
        try:
            sources = await _gather(model, workspace, listener)
        except DownloadFailed:
            if not _size_of(workspace):
                shutil.rmtree(workspace)
            raise
        if model.gguf is None:
            await _convert(sources, target, _reporter(f"Converting {model.name}", listener))
        elif sources[model.gguf].parent == workspace:
            sources[model.gguf].replace(target)
        else:
            target.unlink(missing_ok=True)  # a link whose file has gone
            target.symlink_to(sources[model.gguf].resolve())
        shutil.rmtree(workspace)


@asynccontextmanager
async def _exclusive(path: Path, model: KnownModel, listener: Listener) -> AsyncIterator[None]:
    lock = filelock.FileLock(path, blocking=False)
    if not _acquired(lock):
        listener(Notice(f"Waiting for another process that is fetching {model.name}."))
        while not _acquired(lock):
            await asyncio.sleep(LOCK_POLL)
    try:
        yield
    finally:
        lock.release()


def _acquired(lock: filelock.BaseFileLock) -> bool:
    with suppress(filelock.Timeout):
        lock.acquire()
    return lock.is_locked


async def _gather(model: KnownModel, workspace: Path, listener: Listener) -> dict[str, Path]:
    sources = {
        name: find_in_hub_cache(model.repository, name) or workspace / name for name in model.files
    }
    weights = model.gguf or WEIGHTS
    needed = 0 if model.gguf else model.size
    if not sources[weights].exists():
        needed += model.download_size - _size_of(workspace)
    if needed > (free := shutil.disk_usage(workspace).free):
        raise DownloadFailed(
            f"it needs {format_size(needed)} and {workspace.parent} has {format_size(free)} "
            "free; SOLIDCODER_CACHE names another place"
        )
    progress = _reporter(f"Downloading {model.name}", listener)
    for name, path in sources.items():
        if not path.exists():
            await download(model.repository, name, path, progress if name == weights else _ignore)
    return sources


async def _convert(sources: Mapping[str, Path], target: Path, progress: Progress) -> None:
    from solidcoder.models.embedded.convert import convert

    partial = target.with_suffix(".partial")
    try:
        for done, total in convert(sources, partial):
            progress(done, total)
            await asyncio.sleep(0)  # lets a cancellation in, where a thread would run on
        partial.replace(target)
    except (ValueError, KeyError) as error:
        shutil.rmtree(target.with_suffix(".download"))  # so that the next run starts afresh
        raise DownloadFailed(f"its files cannot be converted: {error}") from error
    finally:
        partial.unlink(missing_ok=True)


def _reporter(label: str, listener: Listener) -> Progress:
    last_step = None

    def report(done: int, total: int) -> None:
        nonlocal last_step
        step = done * PROGRESS_STEPS // total
        if step != last_step:
            last_step = step
            listener(Preparing(label, done, total))

    return report


def _ignore(done: int, total: int) -> None:
    pass


def _size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
