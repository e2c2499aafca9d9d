import logging
import sys
import traceback

import pytest
from model_server import error

from solidcoder.core.errors import ProviderError
from solidcoder.models import ModelOptions, Readiness, check_model
from solidcoder.models.endpoint import find_endpoint

KEY = "canary-0123456789abcdef"


@pytest.mark.parametrize(
    ("name", "url", "api", "key"),
    [
        ("openai:m", None, "responses", "openai"),
        ("openai:m", "https://api.openai.com/v1/", "responses", "openai"),
        ("openai:m", "http://localhost:8000/v1", "chat", "openai"),
        ("openai:m", "https://models.example/v1", "chat", None),
        ("openai:m", "https://api.openai.com.example/v1", "chat", None),
        ("openai:m", "http://api.openai.com/v1", "chat", None),
        ("openai:a/b", "https://openrouter.ai/api/v1", "chat", "openrouter"),
        ("openrouter:a/b", None, "chat", "openrouter"),
        ("google:m", None, "google", "gemini"),
    ],
)
def test_a_providers_key_goes_only_to_it_and_to_this_machine(monkeypatch, name, url, api, key):
    for owner in ("openai", "openrouter", "gemini"):
        monkeypatch.setenv(f"{owner.upper()}_API_KEY", owner)
    endpoint = find_endpoint(ModelOptions(name, url))
    assert (endpoint.api, endpoint.key) == (api, key)


def test_a_url_in_the_providers_own_variable_gets_its_key(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint = find_endpoint(ModelOptions("openai:m"))
    assert (endpoint.url, endpoint.api, endpoint.key) == ("https://gateway.example/v1", "chat", KEY)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("openai:m", "authorization"),
        ("anthropic:m", "authorization"),
        ("google:m", "x-goog-api-key"),
    ],
)
def test_the_custom_key_comes_first(serve, monkeypatch, name, header):
    monkeypatch.setenv(f"{name[:-2].upper()}_API_KEY", "the-providers")
    monkeypatch.setenv("SOLIDCODER_API_KEY", f"{KEY}\n")
    chat = serve("ok")
    chat.ask(name=name)
    assert chat.server.requests[0].headers[header].removeprefix("Bearer ") == KEY


def test_a_key_that_the_server_echoes_is_hidden(serve, monkeypatch):
    monkeypatch.setenv("SOLIDCODER_API_KEY", KEY)
    chat = serve(f"You sent {KEY}.", error(401, f"{KEY} is wrong"))
    with pytest.raises(ProviderError, match="check SOLIDCODER_API_KEY") as caught:
        chat.ask("one", "two")
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(chat.events)


def test_a_placeholder_key_does_not_corrupt_a_program(serve, monkeypatch):
    monkeypatch.setenv("SOLIDCODER_API_KEY", "x")
    assert serve("print(x)").ask().text == "print(x)"


@pytest.mark.parametrize(
    "shape", ["http://me:{key}@{host}/v1", "http://{host}/v1?key={key}", "http://{host}/{key}/v1"]
)
def test_a_key_in_the_url_is_sent_but_never_shown(serve, caplog, shape):
    caplog.set_level(logging.INFO)
    chat = serve(respond=lambda r: error(401, f"{r.path} {r.headers['authorization']}"))
    url = shape.format(key=KEY, host=chat.server.url.split("/")[2])
    with pytest.raises(ProviderError) as caught:
        chat.ask(base_url=url)
    (request,) = chat.server.requests
    assert "/v1/chat/completions" in request.path
    assert KEY in request.path or request.headers["authorization"].startswith("Basic ")
    options = ModelOptions("openai:m", url)
    shown = f"{caught.value} {chat.events} {caplog.text} {options} {check_model(options)}"
    assert KEY not in shown
    assert "Basic bWU6" not in shown


def test_a_missing_key_is_named():
    assert check_model(ModelOptions("anthropic:m")) == Readiness(
        "anthropic:m", False, "anthropic:m needs an API key: set ANTHROPIC_API_KEY."
    )


def test_a_key_that_cannot_be_a_header_is_refused(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    assert "OPENAI_API_KEY holds a character" in check_model(ModelOptions("openai:m")).detail


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    readiness = check_model(ModelOptions("anthropic:m"))
    assert not readiness.ready
    assert "uv sync --extra anthropic" in readiness.detail


def test_a_proxy_is_bypassed_for_this_machine(serve, monkeypatch):
    proxy = serve("from the proxy")
    monkeypatch.setenv("http_proxy", proxy.server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert serve("direct").ask().text == "direct"
