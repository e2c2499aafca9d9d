"""Sets up pydantic-ai for each API, with the SDKs' own retries and key lookups off."""

import re
from collections.abc import Iterator
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings

from solidcoder.models.bodies import Json
from solidcoder.models.calls import Call
from solidcoder.models.endpoint import Endpoint

NO_KEY = "none"  # given none, an SDK takes a key from the environment, whatever the host
_EFFORT_FIELDS = ("reasoning_effort", "reasoning", "thinking", "effort", "thinkingConfig")
# Otherwise OpenRouter drops the middle of a prompt that a small context cannot hold.
_WHOLE_PROMPT = [{"id": "context-compression", "enabled": False}]

_PROFILE = cast(
    ModelProfile,
    {
        # For these two pydantic-ai would print a warning. The server's refusal is reported instead.
        "deprecation": None,
        "anthropic_disallows_sampling_settings": False,
    },
)


def build_model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    match endpoint.api:
        case "chat" | "responses":
            return _openai(endpoint, http)
        case "anthropic":
            return _anthropic(endpoint, http)
        case "google":
            return _google(endpoint, http)


def build_settings(endpoint: Endpoint, call: Call) -> ModelSettings:
    # Fields in `extra_body` go out as they are, whatever pydantic-ai infers from a model's name.
    effort = call.reasoning_effort
    settings: dict[str, Any]
    match endpoint.api:
        case "chat":
            body = {
                call.limit_name: call.output_limit,
                "temperature": call.temperature,
                "plugins": _WHOLE_PROMPT if endpoint.is_router else None,
                "provider": {"require_parameters": True} if call.strict else None,
            }
            settings = {
                "extra_body": _given(body),
                "seed": call.seed,
                "openai_reasoning_effort": effort,
            }
        case "responses":
            settings = {
                "max_tokens": call.output_limit,
                "extra_body": _given({"temperature": call.temperature}),
                "openai_reasoning_effort": effort,
                "openai_store": False,
            }
        case "anthropic" | "google":
            settings = {
                "max_tokens": call.output_limit,
                "temperature": call.temperature,
                "thinking": False if effort == "none" else effort,
            }
    return cast(ModelSettings, _given(settings))


def left_out(call: Call, sent: Json) -> Iterator[str]:
    """pydantic-ai drops a setting, without a word, where its profile of the model lacks it."""
    fields = sent | sent.get("generationConfig", {}) | sent.get("output_config", {})
    if call.temperature is not None and "temperature" not in fields:
        with_effort = ", at least with this reasoning effort" if call.reasoning_effort else ""
        yield f"takes no temperature{with_effort}; going on without."
    if call.reasoning_effort == "none":
        thinking = fields.get("thinkingConfig")
        if "effort" in fields or (thinking and thinking.get("thinking_budget") != 0):
            yield "is not known to work without reasoning; going on with its lowest effort."
    elif call.reasoning_effort and fields.keys().isdisjoint(_EFFORT_FIELDS):
        yield "is not known to take a reasoning effort; going on without."


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        base_url=_bare_url(endpoint),
        api_key=endpoint.key or NO_KEY,
        http_client=http,
        max_retries=0,
    )
    kind = OpenAIChatModel if endpoint.api == "chat" else OpenAIResponsesModel
    provider = OpenAIProvider(openai_client=client)
    return kind(endpoint.model, provider=provider, profile=_PROFILE)


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        base_url=_unversioned_url(endpoint),
        api_key=endpoint.key or NO_KEY,
        http_client=http,
        timeout=http.timeout,
        # Later versions take no temperature, and compatible servers all speak this one.
        default_headers={"anthropic-version": "2023-06-01"},
        max_retries=0,
    )
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(endpoint.model, provider=provider, profile=_PROFILE)


def _google(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(
        base_url=_unversioned_url(endpoint), api_key=endpoint.key or NO_KEY, http_client=http
    )
    return GoogleModel(endpoint.model, provider=provider, profile=_PROFILE)


def _bare_url(endpoint: Endpoint) -> str:
    parts = urlsplit(endpoint.url)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


def _unversioned_url(endpoint: Endpoint) -> str:
    """For the SDKs that add the API's version themselves."""
    return re.sub(r"/v1(beta)?$", "", _bare_url(endpoint))


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
