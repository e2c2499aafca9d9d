"""Brings a known model into the cache: download, convert if need be, rename into place."""

import asyncio
import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from huggingface_hub import hf_hub_url, try_to_load_from_cache

from solidcoder.core.download import DownloadFailed, Progress, download, fetching_alone, reporter
from solidcoder.core.events import Listener
from solidcoder.models.catalog import WEIGHTS, KnownModel, format_size

_RETRY_WAITS = (1, 2)  # seconds
_HASH_BLOCK = 1 << 24


async def install(model: KnownModel, target: Path, listener: Listener) -> None:
    """Raises DownloadFailed or OSError. A cancelled download is kept, to be resumed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    async with fetching_alone(target.with_suffix(".lock"), model.name, listener):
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
            await _convert(sources, target, reporter(f"Converting {model.name}", listener))
        elif sources[model.gguf].parent == workspace:
            sources[model.gguf].replace(target)
        else:
            target.unlink(missing_ok=True)  # a link whose file has gone
            target.symlink_to(sources[model.gguf].resolve())
        shutil.rmtree(workspace)


async def _gather(model: KnownModel, workspace: Path, listener: Listener) -> dict[str, Path]:
    # A copy that another tool has downloaded is used where it is, and is not ours to delete.
    theirs = {name: try_to_load_from_cache(model.repository, name) for name in model.files}
    sources = {n: Path(p) if isinstance(p, str) else workspace / n for n, p in theirs.items()}
    weights = model.gguf or WEIGHTS
    needed = 0 if model.gguf else model.size
    if not sources[weights].exists():
        needed += model.download_size - _size_of(workspace)
    if needed > (free := shutil.disk_usage(workspace).free):
        raise DownloadFailed(
            f"it needs {format_size(needed)} and {workspace.parent} has {format_size(free)} "
            "free; SOLIDCODER_CACHE names another place"
        )
    progress = reporter(f"Downloading {model.name}", listener)
    for name, path in sources.items():
        if not path.exists():
            url = hf_hub_url(model.repository, name)
            await _fetch(url, path, progress if name == weights else lambda *_: None)
    return sources


async def _fetch(url: str, target: Path, progress: Progress) -> None:
    partial, digest = target.with_name(f"{target.name}.partial"), hashlib.sha256()
    if published := await download(url, partial, progress, _RETRY_WAITS, from_hub=True):
        with partial.open("rb") as file:
            while block := file.read(_HASH_BLOCK):
                digest.update(block)
                await asyncio.sleep(0)  # lets a cancellation in
        if digest.hexdigest() != published:
            partial.unlink()
            raise DownloadFailed(f"{target.name} does not match its checksum")
    partial.replace(target)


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


def _size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
