"""Fetch a model's or a benchmark's file, going on from wherever an earlier try stopped.

huggingface_hub's own downloader blocks a thread that cannot be cancelled, and prints.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus
from pathlib import Path

import filelock
import httpx2

from solidcoder.core.errors import ProviderError
from solidcoder.core.events import Listener, Notice, Preparing

_REFUSALS = (401, 403, 404, 410, 451)
_PROGRESS_STEPS = 200  # the most events that one bar sends
_LOCK_POLL = 0.2  # seconds

Progress = Callable[[int, int], None]  # (bytes done, bytes in all)


class DownloadFailed(Exception):
    pass


class DownloadRefused(DownloadFailed):
    """The host answered, and will not serve this file."""


async def download(
    url: str, partial: Path, progress: Progress, waits: Sequence[float] = (), *, from_hub: bool
) -> str | None:
    """Complete the partial file, and return the SHA-256 that Hugging Face gives for it.

    A try that gets further is followed by another, and any other after the next of `waits`.
    """
    from huggingface_hub import constants, utils

    if constants.HF_HUB_OFFLINE:
        raise DownloadFailed("HF_HUB_OFFLINE is set")
    headers = {"Accept-Encoding": "identity"}  # so that a range counts the file's own bytes
    if from_hub:  # the user's token goes to no other host
        headers |= utils.build_hf_headers(library_name="solidcoder")  # type: ignore[attr-defined]
    timeout = httpx2.Timeout(max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=10)
    left, furthest = iter(waits), _size(partial)
    with network_settings():
        http = httpx2.AsyncClient(headers=headers, timeout=timeout, follow_redirects=True)
    async with http:
        while True:
            try:
                return await _transfer(http, url, partial, progress)
            except httpx2.HTTPStatusError as error:
                reason = f"HTTP {error.response.status_code}"
                if error.response.status_code in _REFUSALS:
                    raise DownloadRefused(reason) from None
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                reason = str(error) or type(error).__name__
            if _size(partial) > furthest:
                left, furthest = iter(waits), _size(partial)
            elif (wait := next(left, None)) is None:
                raise DownloadFailed(reason)
            else:
                await asyncio.sleep(wait)


async def _transfer(
    http: httpx2.AsyncClient, url: str, partial: Path, progress: Progress
) -> str | None:
    done = _size(partial)
    headers = {"Range": f"bytes={done}-"} if done else {}
    async with http.stream("GET", url, headers=headers) as response:
        if done and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink()
            return await _transfer(http, url, partial, progress)
        response.raise_for_status()
        # Such as a proxy's login page, which a file with no pinned hash would be taken for.
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise DownloadFailed("a web page came in its place")
        done = done if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        total = done + (length := int(response.headers.get("Content-Length", 0)))
        with partial.open("ab" if done else "wb") as file:
            async for chunk in response.aiter_bytes():
                done += file.write(chunk)
                if length:
                    progress(min(done, total), total)
    # The hub gives it as it redirects. The storage's own ETag is a different hash.
    tags = " ".join(hop.headers.get("X-Linked-Etag", "") for hop in (*response.history, response))
    return next(iter(re.findall(r"\b[0-9a-f]{64}\b", tags)), None)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def reporter(label: str, listener: Listener) -> Progress:
    last_step = None

    def report(done: int, total: int) -> None:
        nonlocal last_step
        if (step := done * _PROGRESS_STEPS // total) != last_step:
            last_step = step
            listener(Preparing(label, done, total))

    return report


@asynccontextmanager
async def fetching_alone(lock: Path, name: str, listener: Listener) -> AsyncIterator[None]:
    held = filelock.AsyncFileLock(lock, run_in_executor=False)
    try:
        await held.acquire(blocking=False)
    except filelock.Timeout:
        listener(Notice(f"Waiting for another process that is fetching {name}."))
        await held.acquire(poll_interval=_LOCK_POLL)
    try:
        yield
    finally:
        await held.release()


@contextmanager
def network_settings() -> Iterator[None]:
    """Report what httpx raises when it builds a client from an environment that it cannot use."""
    try:
        yield
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        # Its own message can quote a proxy's password.
        raise ProviderError(
            "The network settings cannot be used: check HTTPS_PROXY, ALL_PROXY, NO_PROXY and "
            "SSL_CERT_FILE. A SOCKS proxy needs `pip install socksio`."
        ) from None
