"""Keep the files of named benchmarks. None is used, or put in place, until it matches its pin."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from huggingface_hub import hf_hub_url, try_to_load_from_cache

from solidcoder.bench.names import Host, Remote
from solidcoder.core import blocking
from solidcoder.core.caches import cache_folder
from solidcoder.core.download import DownloadFailed, download, fetching_alone, reporter
from solidcoder.core.errors import InputError, ProviderError
from solidcoder.core.events import Listener, Notice

GITHUB_URLS = {
    Host.GITHUB: "https://raw.githubusercontent.com/{repository}/{revision}/{path}",
    Host.GITHUB_RELEASE: "https://github.com/{repository}/releases/download/{revision}/{path}",
}


def url_of(remote: Remote) -> str:
    if remote.host is Host.HUGGING_FACE:
        return hf_hub_url(
            remote.repository, remote.path, repo_type="dataset", revision=remote.revision
        )
    return GITHUB_URLS[remote.host].format_map(vars(remote))


def cached_path(remote: Remote) -> Path:
    folder = f"{PurePosixPath(remote.repository).name}-{remote.revision[:7]}"
    return cache_folder().absolute() / "benchmarks" / folder / PurePosixPath(remote.path).name


def obtain(name: str, remotes: Sequence[Remote], listener: Listener) -> dict[Remote, Path]:
    """Where one cannot be had, the error says how to supply all that are missing."""
    found = {remote: path for remote in remotes if (path := _find(remote))}
    missing = [remote for remote in remotes if remote not in found]
    for index, remote in enumerate(missing):
        try:
            found[remote] = blocking.run(_install(remote, listener))
        except (DownloadFailed, ProviderError, OSError) as error:
            steps = ", and ".join(map(_by_hand, missing[index:]))
            raise InputError(f"{name} cannot be downloaded ({_cause(error)}): {steps}") from None
    return found


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.strerror or error}; SOLIDCODER_CACHE names another place"
    return str(error).rstrip(".")


def _by_hand(remote: Remote) -> str:
    target = cached_path(remote)
    stale = " in place of the file there, whose SHA-256 differs" if os.path.isfile(target) else ""
    return f"fetch {url_of(remote)} and save it as {target}{stale}"


def _find(remote: Remote) -> Path | None:
    places = [cached_path(remote)]
    if remote.host is Host.HUGGING_FACE:  # another tool may have fetched these gigabytes
        theirs = try_to_load_from_cache(
            remote.repository, remote.path, revision=remote.revision, repo_type="dataset"
        )
        places += [Path(theirs)] if isinstance(theirs, str) else []
    return next((path for path in places if _matches(remote, path)), None)


def _matches(remote: Remote, path: Path) -> bool:
    try:
        if remote.sha256 is None:
            return path.is_file() and path.stat().st_size > 0
        with gzip.open(path) if remote.path.endswith(".gz") else path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == remote.sha256
    except (OSError, EOFError, zlib.error):
        return False


async def _install(remote: Remote, listener: Listener) -> Path:
    target, url = cached_path(remote), url_of(remote)
    target.parent.mkdir(parents=True, exist_ok=True)  # even offline, for the user to save into
    async with fetching_alone(Path(f"{target}.lock"), target.name, listener):
        if not _matches(remote, target):  # the process that held the lock may have done it
            listener(Notice(f"Fetching {url} into {target.parent}"))
            partial, progress = Path(f"{target}.partial"), reporter(target.name, listener)
            await download(url, partial, progress, from_hub=remote.host is Host.HUGGING_FACE)
            if not _matches(remote, partial):
                partial.unlink()
                raise DownloadFailed("what came is not the pinned file")
            partial.replace(target)
    return target
