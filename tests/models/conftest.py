import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import pytest
from model_server import Answer, ModelServer, Request, in_order

from solidcoder.core.events import Event, Notice
from solidcoder.core.usage import Usage
from solidcoder.models import Budget, ModelOptions, Reply, open_model
from solidcoder.models.endpoint import CUSTOM_KEY_VARIABLE
from solidcoder.models.providers import PROVIDERS

E = TypeVar("E")


@pytest.fixture(autouse=True)
def _no_keys_and_an_empty_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("SOLIDCODER_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(CUSTOM_KEY_VARIABLE, raising=False)
    for provider in PROVIDERS.values():
        for variable in filter(None, (*provider.key_variables, provider.url_variable)):
            monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def slept(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """Records waits instead of sitting them out."""
    waits: list[float] = []
    sleep = asyncio.sleep

    async def record(seconds: float) -> None:
        if seconds:
            waits.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", record)
    return waits


@pytest.fixture(params=["openai", "openrouter", "anthropic", "google"])
def hosted(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> str:
    """A model of each provider, which the loopback server stands in for."""
    provider = PROVIDERS[request.param]
    monkeypatch.setitem(PROVIDERS, request.param, replace(provider, url="http://127.0.0.1"))
    monkeypatch.setenv(provider.key_variables[0], "a-made-up-key")
    return f"{request.param}:m"


@dataclass
class Chat:
    """A server, and what came of asking it."""

    server: ModelServer
    events: list[Event] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    def ask(
        self, *prompts: str, name: str = "openai:test", budget: Budget | None = None, **options: Any
    ) -> Reply:
        """Ask each prompt of one open model, and return the last reply."""
        chosen = ModelOptions(name, **{"base_url": self.server.url, **options})

        async def ask_all() -> Reply:
            async with open_model(chosen, budget or Budget(), self.events.append) as model:
                try:
                    return [await model.ask("code", prompt) for prompt in prompts or ["Hi"]][-1]
                finally:
                    self.usage = model.usage

        return asyncio.run(ask_all())

    def sent(self, parameter: str) -> list[Any]:
        return [request.body.get(parameter) for request in self.server.requests]

    @property
    def notices(self) -> list[str]:
        """Those after the one that names the model."""
        return [notice.text for notice in self.seen(Notice)[1:]]

    def seen(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture
def serve(slept: list[float]) -> Iterator[Callable[..., Chat]]:
    """Start a server with answers to give in order, or with a function of the request."""
    with ExitStack() as stack:

        def start(*answers: Answer, respond: Callable[[Request], Answer] | None = None) -> Chat:
            return Chat(stack.enter_context(ModelServer(respond or in_order(*answers))))

        yield start
