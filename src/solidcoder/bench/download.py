"""Transfer a benchmark's file from its host, going on from wherever an earlier try stopped."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import httpx2
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from solidcoder.bench.names import Host, Remote
from solidcoder.core.errors import ProviderError
from solidcoder.models.transport import network_settings

GITHUB_URLS = {
    Host.GITHUB: "https://raw.githubusercontent.com/{repository}/{revision}/{path}",
    Host.GITHUB_RELEASE: "https://github.com/{repository}/releases/download/{revision}/{path}",
}
_TIMEOUT = httpx2.Timeout(30, connect=10)
_PROGRESS_STEPS = 200  # the most reports for one transfer

Progress = Callable[[int, int], None]  # (bytes done, bytes in all)


class DownloadFailed(Exception):
    pass


def url_of(remote: Remote) -> str:
    if remote.host is Host.HUGGING_FACE:
        return hf_hub_url(
            remote.repository, remote.path, repo_type="dataset", revision=remote.revision
        )
    return GITHUB_URLS[remote.host].format_map(vars(remote))


def check_online() -> None:
    if constants.HF_HUB_OFFLINE:
        raise DownloadFailed("HF_HUB_OFFLINE is set")


def download(remote: Remote, partial: Path, progress: Progress) -> None:
    """Complete the partial file. Raises DownloadFailed or OSError, and keeps what has come."""
    furthest = _size(partial)
    with _client(remote) as http:
        while True:
            try:
                return _transfer(http, url_of(remote), partial, progress)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                if _size(partial) <= furthest:  # a connection that gets further is worth another
                    raise DownloadFailed(str(error) or type(error).__name__) from None
                furthest = _size(partial)


def _client(remote: Remote) -> httpx2.Client:
    headers = {"Accept-Encoding": "identity"}  # so that a range counts the file's own bytes
    if remote.host is Host.HUGGING_FACE:  # the user's token goes to no other host
        headers |= build_hf_headers(library_name="solidcoder")
    try:
        with network_settings():
            return httpx2.Client(headers=headers, timeout=_TIMEOUT, follow_redirects=True)
    except ProviderError as error:
        raise DownloadFailed(str(error).rstrip(".")) from None


def _transfer(http: httpx2.Client, url: str, partial: Path, progress: Progress) -> None:
    done = _size(partial)
    with http.stream("GET", url, headers={"Range": f"bytes={done}-"} if done else {}) as response:
        if done and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink()
            return _transfer(http, url, partial, progress)
        if not response.is_success:
            raise DownloadFailed(f"HTTP {response.status_code}")
        # Such as a proxy's login page, which a file with no pinned hash would be taken for.
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise DownloadFailed("a web page came in its place")
        done = done if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        length, reported = int(response.headers.get("Content-Length", 0)), None
        total = done + length
        with partial.open("ab" if done else "wb") as file:
            for chunk in response.iter_bytes():
                done += file.write(chunk)
                if length and (step := done * _PROGRESS_STEPS // total) != reported:
                    reported = step
                    progress(min(done, total), total)
    return None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
