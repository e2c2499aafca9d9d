"""Where embedded models are kept, and which one the options stand for."""

from pathlib import Path

from solidcoder.core.caches import cache_folder
from solidcoder.core.errors import InputError
from solidcoder.models.catalog import DEFAULT, FALLBACK, KnownModel


def models_folder() -> Path:
    return cache_folder() / "models"


def cached_path(model: KnownModel) -> Path:
    return models_folder() / f"{model.name}.gguf"


def refusal_marker() -> Path:
    """Exists once the default model was refused and the fallback took its place."""
    return models_folder() / f"{DEFAULT.name}.refused"


def default_model() -> KnownModel:
    replaced = refusal_marker().exists() and cached_path(FALLBACK).exists()
    return FALLBACK if replaced and not cached_path(DEFAULT).exists() else DEFAULT


def users_file(name: str) -> Path:
    path = Path(name).expanduser()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    if magic != b"GGUF":
        raise InputError(f"{path} is not a GGUF model: download it again.")
    return path
