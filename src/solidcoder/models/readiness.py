"""Whether a model could be used, found out with no download and no network call."""

from dataclasses import dataclass

from solidcoder.core.errors import SolidcoderError
from solidcoder.models.catalog import CATALOG, format_size
from solidcoder.models.embedded import cache
from solidcoder.models.embedded.machine import engine_obstacle
from solidcoder.models.endpoint import find_endpoint
from solidcoder.models.options import EMBEDDED, ModelOptions


@dataclass(frozen=True)
class Readiness:
    name: str  # of the model that would be used
    ready: bool  # nothing is left for the user to do; a download may still be due
    detail: str  # one line: where the model is, or what is wrong and how to mend it
    download_size: int = 0  # bytes that the first run would fetch, at most


def check_model(options: ModelOptions) -> Readiness:
    name = options.name or f"{EMBEDDED}:{cache.default_model().name}"
    try:
        return _check_embedded(name) if options.embedded else _check_endpoint(name, options)
    except SolidcoderError as error:
        return Readiness(name, False, str(error))


def _check_endpoint(name: str, options: ModelOptions) -> Readiness:
    endpoint = find_endpoint(options)
    key = f"the key in {endpoint.key_variable}" if endpoint.key else "no key"
    return Readiness(name, True, f"Requests go to {endpoint.address}, with {key}.")


def _check_embedded(name: str) -> Readiness:
    if obstacle := engine_obstacle():
        return Readiness(name, False, obstacle)
    model_name = name.partition(":")[2]
    known = CATALOG.get(model_name.lower())
    path = cache.cached_path(known) if known else cache.users_file(model_name)
    if known and not path.exists():
        detail = f"The first run downloads {format_size(known.download_size)} into {path.parent}."
        return Readiness(name, True, detail, known.download_size)
    return Readiness(name, True, f"It is at {path} ({format_size(path.stat().st_size)}).")
