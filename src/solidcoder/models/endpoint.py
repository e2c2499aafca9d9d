"""Where requests go, and which key goes with them."""

import ipaddress
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from urllib.parse import urlsplit

from solidcoder.core.errors import ProviderError, needs_extra
from solidcoder.models.options import ModelOptions, check_url
from solidcoder.models.providers import PROVIDERS, Api, Provider
from solidcoder.models.redaction import Redactor

CUSTOM_KEY_VARIABLE = "SOLIDCODER_API_KEY"


@dataclass(frozen=True)
class Endpoint:
    api: Api
    model: str
    url: str = field(repr=False)
    key: str | None = field(default=None, repr=False)
    key_variable: str = CUSTOM_KEY_VARIABLE  # where the key came from, or should come from
    embedded: bool = False
    is_router: bool = False

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.key, self.url)

    @property
    def address(self) -> str:
        """The URL without its credentials, fit to be shown."""
        parts = urlsplit(self.url)
        host = parts.netloc.rpartition("@")[2]
        return f"{parts.scheme}://{host}{self.redactor.message(parts.path)}"

    @property
    def local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def find_endpoint(options: ModelOptions) -> Endpoint:
    """The endpoint of a model that is not embedded. It reads the environment, not the network."""
    provider = PROVIDERS[options.provider]
    _require_sdk(provider)
    configured_url = _configured_url(provider)
    url = options.base_url or configured_url or provider.url
    owner = next((each for each in PROVIDERS.values() if _same_origin(each.url, url)), None)
    api = "chat" if provider.api == "responses" and owner is not provider else provider.api
    is_router = PROVIDERS["openrouter"] in (provider, owner)
    endpoint = Endpoint(api, options.model, url, is_router=is_router)

    # A provider's key is never sent to somebody else's machine on the strength of a flag alone.
    if owner:
        variables = owner.key_variables
        if options.base_url:
            variables += (CUSTOM_KEY_VARIABLE,)
    elif endpoint.local or url == configured_url:
        variables = (CUSTOM_KEY_VARIABLE, *provider.key_variables)
    else:
        variables = (CUSTOM_KEY_VARIABLE,)

    for variable in variables:
        if key := _read_key(variable):
            return replace(endpoint, key=key, key_variable=variable)
    if owner:
        raise ProviderError(f"{options.name} needs an API key: set {variables[0]}.")
    return endpoint


def _require_sdk(provider: Provider) -> None:
    try:
        installed = find_spec(provider.module) is not None
    except ModuleNotFoundError:  # the parent of a dotted name
        installed = False
    if provider.extra and not installed:
        raise ProviderError(needs_extra("This provider", provider.extra))


def _configured_url(provider: Provider) -> str | None:
    if provider.url_variable and (url := os.environ.get(provider.url_variable)):
        check_url(url, provider.url_variable)
        return url
    return None


def _same_origin(first: str, second: str) -> bool:
    one, other = urlsplit(first), urlsplit(second)
    return (one.scheme, one.hostname) == (other.scheme, other.hostname)


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{variable} holds a character that no API key has: set it again.")
    return key
