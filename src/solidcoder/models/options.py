"""Which model to use, and how."""

import math
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from solidcoder.core.errors import InputError
from solidcoder.models.catalog import CATALOG
from solidcoder.models.providers import PROVIDERS

EMBEDDED = "embedded"
REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class ModelOptions:
    name: str | None = None  # PROVIDER:NAME; None is the default embedded model
    base_url: str | None = field(default=None, repr=False)  # it may hold a key
    temperature: float | None = None
    reasoning_effort: str | None = None
    price: tuple[float, float] | None = None  # US dollars per million input and output tokens
    calls_at_once: int = 1024

    def __post_init__(self) -> None:
        self._check_name()
        if self.base_url is not None:
            if self.embedded:
                raise InputError("--base-url needs the server's model: add --model openai:NAME.")
            check_url(self.base_url, "--base-url")
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise InputError(f"--temperature must be from 0 to 2, not {self.temperature}.")
        if self.reasoning_effort not in (None, *REASONING_EFFORTS):
            raise InputError(
                f"--reasoning-effort must be one of {', '.join(REASONING_EFFORTS)}, "
                f"not {self.reasoning_effort!r}."
            )
        if self.price is not None and not _is_price(self.price):
            raise InputError(
                f"--price takes two rates, in US dollars per million tokens, not {self.price}."
            )

    @property
    def provider(self) -> str:
        return EMBEDDED if self.name is None else self.name.partition(":")[0]

    @property
    def model(self) -> str:
        """The name without its provider; empty for the default embedded model."""
        return (self.name or "").partition(":")[2]

    @property
    def embedded(self) -> bool:
        return self.provider == EMBEDDED

    def named(self, name: str) -> "ModelOptions":
        """Another model with these settings, on the same server if it has the same provider."""
        is_sibling = name.partition(":")[0] == self.provider
        return replace(self, name=name, base_url=self.base_url if is_sibling else None)

    def _check_name(self) -> None:
        if self.name is None:
            return
        providers = (*PROVIDERS, EMBEDDED)
        if self.provider not in providers or not self.model.strip():
            raise InputError(
                f"--model takes PROVIDER:NAME, not {self.name!r}. The providers are "
                f"{', '.join(providers)}; for another server use openai:NAME with --base-url."
            )
        known = self.model.lower() in CATALOG or self.model.lower().endswith(".gguf")
        if self.embedded and not known:
            raise InputError(
                f"There is no embedded model {self.model!r}. "
                f"Choose from {', '.join(CATALOG)}, or give the path of a .gguf file."
            )


def check_url(url: str, source: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        # The value is not shown, since a key in a malformed URL cannot be found and hidden.
        raise InputError(f"{source} must be an http or https URL, like http://localhost:11434/v1.")


def _is_price(price: tuple[float, ...]) -> bool:
    return len(price) == 2 and all(0 <= rate < math.inf for rate in price)
