"""Finds the file to run: the model that was named, or the default, or else its fallback."""

from pathlib import Path

from solidcoder.core.errors import ProviderError
from solidcoder.core.events import Listener, Notice
from solidcoder.models.catalog import CATALOG, DEFAULT, FALLBACK, KnownModel, format_size
from solidcoder.models.embedded import cache

OTHER_WAYS = (
    "use a local file with --model embedded:FILE.gguf, "
    "or a server with --model openai:NAME --base-url URL"
)


class _Unavailable(Exception):
    def __init__(self, model: KnownModel, reason: object, *, refused: bool = False) -> None:
        super().__init__(f"Cannot get {model.name} ({reason})")
        self.refused = refused


async def obtain(name: str, listener: Listener) -> tuple[str, Path]:
    """The name and file of the model to run. An empty name asks for the default."""
    if name and name.lower() not in CATALOG:
        return name, cache.users_file(name)
    model = CATALOG[name.lower()] if name else cache.default_model()
    try:
        await _fetch(model, listener)
    except _Unavailable as failure:
        if name:  # a model that the user named is never swapped
            raise ProviderError(f"{failure}: try again, or {OTHER_WAYS}.") from None
        await _fall_back(failure, listener)
        model = FALLBACK
    return model.name, cache.cached_path(model)


async def _fall_back(failure: _Unavailable, listener: Listener) -> None:
    listener(Notice(f"{failure}; falling back to {FALLBACK.name}."))
    try:
        await _fetch(FALLBACK, listener)
    except _Unavailable as second:
        raise ProviderError(f"{second}, nor {DEFAULT.name}: try again, or {OTHER_WAYS}.") from None
    if failure.refused:  # a failure of the network is worth another try next time
        cache.refusal_marker().touch()


async def _fetch(model: KnownModel, listener: Listener) -> None:
    path = cache.cached_path(model)
    if path.exists():
        return

    from solidcoder.core.download import DownloadFailed, DownloadRefused
    from solidcoder.models.embedded.install import install

    size = format_size(model.download_size)
    listener(Notice(f"Setting up {model.name} in {path.parent}; its download is {size}."))
    try:
        await install(model, path, listener)
    except DownloadFailed as error:
        raise _Unavailable(model, error, refused=isinstance(error, DownloadRefused)) from error
    except OSError as error:
        raise _Unavailable(model, f"{error}; SOLIDCODER_CACHE names another place") from error
