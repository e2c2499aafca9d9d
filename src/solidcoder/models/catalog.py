"""The models that the embedded engine knows by name."""

from dataclasses import dataclass

WEIGHTS = "model.safetensors"
SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS)


@dataclass(frozen=True)
class KnownModel:
    name: str
    repository: str  # on Hugging Face
    size: int  # bytes, roughly, of the file that the engine loads
    download_size: int
    gguf: str | None = None  # the published file; without one, the safetensors are converted

    @property
    def files(self) -> tuple[str, ...]:
        return (self.gguf,) if self.gguf else SOURCE_FILES


DEFAULT = KnownModel(
    "qwen2.5-coder-1.5b",
    "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
    size=1_120_000_000,
    download_size=1_120_000_000,
    gguf="qwen2.5-coder-1.5b-instruct-q4_k_m.gguf",
)
FALLBACK = KnownModel(
    "smollm2-1.7b",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    size=1_820_000_000,
    download_size=3_420_000_000,
)
CATALOG = {
    model.name: model
    for model in (
        DEFAULT,
        FALLBACK,
        KnownModel("smollm2-360m", "HuggingFaceTB/SmolLM2-360M-Instruct", 386_000_000, 726_000_000),
        KnownModel("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", 145_000_000, 271_000_000),
    )
}


def format_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
