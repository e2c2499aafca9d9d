import asyncio
import socket
import threading

import httpx2
import pytest
from model_server import HANG_UP, ModelServer, completion, error

from solidcoder.core.errors import BudgetSpent, ProviderError
from solidcoder.core.events import CallStarted, Waiting
from solidcoder.models import Budget, ModelOptions, open_model, transport

OPENAI, ANTHROPIC, GOOGLE = EVERY_API = ("openai:m", "anthropic:m", "google:m")


def google_quota(quota_id):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": quota_id}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7s"},
    ]
    message = "You exceeded your current quota, please check your plan and billing details."
    body = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return 429, {}, {"error": body}


@pytest.mark.parametrize("name", EVERY_API)
@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (error(429, "Slow down."), "rate limit"),
        (error(500, "Oops."), "server error"),
        (error(408, "Too slow."), "server error"),
        (error(529, "Overloaded", type="overloaded_error"), "server error"),
        ((502, {}, "<html>Bad gateway</html>"), "server error"),
        (HANG_UP, "connection dropped"),
        ((200, {"Content-Length": "999"}, '{"choi'), "connection dropped"),
        ((200, {}, '{"choi'), "unreadable reply"),
        ((200, {}, b"\xff\xfe"), "unreadable reply"),
        ((200, {}, []), "unreadable reply"),
        ((200, {}, {"choices": []}), "unreadable reply"),
        (error(200, "Busy upstream.", code=429), "rate limit"),
        ((200, {}, {"error": "Something broke."}), "server error"),
    ],
)
def test_a_passing_failure_is_retried(serve, slept, name, failure, reason):
    chat = serve(failure, "ok")
    assert chat.ask(name=name).text == "ok"
    assert chat.seen(Waiting) == [Waiting(slept[0], reason)]
    assert len(chat.seen(CallStarted)) == chat.usage.calls == 1


@pytest.mark.parametrize(
    ("name", "failure"),
    [(name, error(429, "Slow down.", retry_after=7)) for name in EVERY_API]
    + [(GOOGLE, google_quota("GenerateRequestsPerMinutePerProjectPerModel"))],
)
def test_the_servers_own_wait_is_honoured(serve, slept, name, failure):
    serve(failure, "ok").ask(name=name)
    assert slept == [7]


@pytest.mark.parametrize("header", ["soon", "-5", "nan"])
def test_a_senseless_wait_is_ignored(serve, slept, header):
    serve(error(429, "Slow down.", retry_after=header), "ok").ask()
    assert 0 < slept[0] < 3


@pytest.mark.parametrize("name", EVERY_API)
def test_retries_are_bounded_and_the_sdks_add_none(serve, name):
    chat = serve(error(503, "Down."))
    with pytest.raises(ProviderError, match=r"keeps failing \(server error\).*Down"):
        chat.ask(name=name)
    assert len(chat.server.requests) == 5


@pytest.mark.parametrize(
    ("name", "failure", "words"),
    [
        (OPENAI, error(401, "No."), "set SOLIDCODER_API_KEY"),
        (OPENAI, error(429, "Empty.", code="insufficient_quota"), "quota"),
        (OPENAI, error(402, "Pay up."), "quota"),
        (OPENAI, error(429, "Rate limit exceeded: free-models-per-day."), "quota"),
        (OPENAI, error(200, "Empty.", type="insufficient_quota"), "quota"),
        (OPENAI, error(200, "No.", code=401), "API key"),
        (OPENAI, error(404, "Try pulling it\nfirst."), "'m' was not found"),
        (OPENAI, error(400, "m is not a valid model ID"), "'m' was not found"),
        (OPENAI, error(400, "Long.", code="context_length_exceeded"), "context length"),
        (OPENAI, error(500, "the request exceeds the available context size"), "context length"),
        (OPENAI, error(429, "Tomorrow.", retry_after=86400), "wait of 86400 s"),
        (OPENAI, (400, {}, "\x1b[2J" + "no " * 999), "refused the request"),
        (ANTHROPIC, error(401, "invalid x-api-key", type="authentication_error"), "API key"),
        (ANTHROPIC, error(400, "Your credit balance is too low"), "quota"),
        (ANTHROPIC, error(404, "model: m", type="not_found_error"), "not found"),
        (ANTHROPIC, error(400, "prompt is too long: 9 tokens > 8 maximum"), "context length"),
        (GOOGLE, error(400, "API key not valid. Please pass a valid API key."), "wants an API key"),
        (GOOGLE, google_quota("GenerateRequestsPerDayPerProjectPerModel"), "quota at"),
        (GOOGLE, error(404, "models/m is not found for API version v1beta"), "'m' was not found"),
        (GOOGLE, error(400, "The input token count (9) exceeds the maximum"), "context length"),
    ],
)
def test_a_lasting_failure_ends_at_once_in_one_line(serve, name, failure, words):
    chat = serve(failure)
    with pytest.raises(ProviderError, match=words) as caught:
        chat.ask(name=name)
    assert len(chat.server.requests) == 1
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 500


@pytest.mark.parametrize("name", EVERY_API)
def test_a_refused_connection_names_the_url(serve, slept, name):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        with pytest.raises(ProviderError, match=f"Cannot connect to {url}"):
            serve("unused").ask(name=name, base_url=url)
    assert sum(slept) < 3


def test_a_call_that_timed_out_is_retried_but_may_have_been_billed(serve, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT", httpx2.Timeout(5, read=0.05))
    over = threading.Event()
    chat = serve(respond=lambda request: str(over.wait()))
    with pytest.raises(BudgetSpent):
        chat.ask(budget=Budget(max_tokens=40_000))
    over.set()
    assert [event.reason for event in chat.seen(Waiting)] == ["timed out", "timed out"]


def test_a_wait_can_be_cancelled():
    async def cancel_on_wait(url):
        task = asyncio.current_task()

        def listen(event):
            if isinstance(event, Waiting):
                task.cancel()

        async with open_model(ModelOptions(OPENAI, url), Budget(), listen) as model:
            await model.ask("code", "Hi")

    with ModelServer(lambda request: error(429, "Wait.", retry_after=100)) as server:
        with pytest.raises(asyncio.CancelledError):
            asyncio.run(cancel_on_wait(server.url))
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "option", "value", "refusal"),
    [
        (OPENAI, "temperature", 0.5, error(400, "Unsupported value.", param="temperature")),
        (OPENAI, "temperature", 0.5, (422, {}, {"detail": [{"loc": ["body", "temperature"]}]})),
        (ANTHROPIC, "temperature", 0.5, error(400, "`temperature` is deprecated for this model.")),
        (OPENAI, "reasoning_effort", "low", error(400, "Unknown argument: reasoning_effort")),
        (OPENAI, "reasoning_effort", "low", error(400, '"m" does not support thinking')),
    ],
)
def test_a_refused_setting_is_dropped_for_good(serve, name, option, value, refusal):
    chat = serve(refusal, "ok")
    chat.ask("one", "two", name=name, **{option: value})
    assert chat.sent(option) == [value, None, None]
    assert [option.replace("_", " ") in notice for notice in chat.notices] == [True]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("anthropic:claude-sonnet-5-6", {"temperature": 0}),
        ("anthropic:claude-sonnet-4-6", {"temperature": 0, "reasoning_effort": "low"}),
        ("google:gemini-3.8-flash", {"temperature": 0}),
        ("openai:gpt-5", {"temperature": 0, "reasoning_effort": "low"}),
    ],
)
def test_a_temperature_is_sent_or_else_said_to_be_left_out(serve, name, options):
    chat = serve("ok")
    chat.ask("one", "two", name=name, **options)
    is_sent = "'temperature'" in str(chat.server.requests[0].body)
    assert ["temperature" in notice for notice in chat.notices] == ([] if is_sent else [True])


@pytest.mark.parametrize(
    ("name", "effort", "is_told"),
    [
        ("google:gemini-2.0-flash", "high", True),
        ("google:gemini-2.0-flash", "none", False),
        ("google:gemini-2.5-pro", "high", False),
        ("google:gemini-2.5-pro", "none", True),
        ("anthropic:claude-sonnet-4-6", "none", False),
    ],
)
def test_an_effort_that_a_model_cannot_take_is_told(serve, name, effort, is_told):
    chat = serve("ok")
    chat.ask(name=name, reasoning_effort=effort)
    assert ["effort" in notice for notice in chat.notices] == [True] * is_told


def test_a_router_may_neither_cut_a_prompt_nor_ignore_a_setting_in_silence(serve):
    chat = serve(error(404, "No endpoints found that can handle the requested parameters."), "ok")
    chat.ask("one", "two", name="openrouter:a/b", temperature=0)
    assert chat.sent("plugins") == [[{"id": "context-compression", "enabled": False}]] * 3
    assert chat.sent("provider") == [{"require_parameters": True}, None, None]
    assert ["temperature may be ignored" in notice for notice in chat.notices] == [True]


def test_the_limit_changes_its_name_when_refused(serve):
    chat = serve(error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."), "ok")
    chat.ask("one", "two")
    assert chat.sent("max_tokens") == [32_000, None, None]
    assert chat.sent("max_completion_tokens") == [None, 32_000, 32_000]


@pytest.mark.parametrize(
    ("name", "refusal", "limit"),
    [
        (OPENAI, error(400, "max_tokens is too large: 32000. It supports at most 16,384."), 16_383),
        (OPENAI, error(400, "Invalid max_tokens value"), 16_000),
        (ANTHROPIC, error(400, "max_tokens: 32000 > 8192, the most output tokens allowed"), 8191),
    ],
)
def test_a_refused_limit_is_lowered_for_good(serve, name, refusal, limit):
    chat = serve(refusal, "ok")
    chat.ask("one", "two", name=name)
    assert chat.sent("max_tokens") == [32_000, limit, limit]


WINDOW = "This model's maximum context length is 32768 tokens"
LITTLE_CREDIT = error(402, "Use fewer max_tokens: you asked 32000, but can afford 900")


@pytest.mark.parametrize(
    ("refusal", "limit"),
    [
        (error(400, f"{WINDOW} and your request has 1200 input tokens (32000 > 31568)."), 31_568),
        (error(400, f"{WINDOW}: 1,200 of text input, 32,000 in the output."), 31_568),
        (error(400, f"{WINDOW}: 1200 tokens from the input and 32000 for the completion."), 31_568),
        (error(400, "`max_tokens` exceed context limit: 180000 + 32000 > 200000"), 20_000),
        (error(400, f"{WINDOW}. You asked for 32000, with at least 769 input tokens."), 29_668),
        (error(413, "Request too large on tokens per minute: Limit 6000, Requested 33000"), 5000),
        (error(429, "Request too large on tokens per min (TPM): Limit 30000"), 16_000),
        (LITTLE_CREDIT, 899),
    ],
)
def test_a_limit_is_fitted_to_room_that_varies_for_one_call_only(serve, refusal, limit):
    chat = serve(refusal, "ok")
    chat.ask("x" * 3000, "two")
    assert chat.sent("max_tokens") == [32_000, limit, 32_000]
    assert ["output limit" in notice for notice in chat.notices] == [True]


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (LITTLE_CREDIT, "quota"),
        (error(400, f"{WINDOW} (32000 in the messages, 32000 in the completion)."), "context"),
    ],
)
def test_a_reply_that_was_left_too_little_room_is_not_the_models_fault(serve, refusal, words):
    usage = {"prompt_tokens": 32_000, "completion_tokens": 700}
    chat = serve(refusal, (200, {}, completion("de", finish_reason="length") | {"usage": usage}))
    with pytest.raises(ProviderError, match=words):
        chat.ask()
    assert (len(chat.server.requests), chat.usage.tokens) == (2, 32_700)


def crowded_context(request):
    prompt, limit = len(request.prompt), request.body["max_tokens"]
    if prompt + limit <= 4096:
        return "ok"
    return error(
        400,
        f"This model's maximum context length is 4096 tokens. However, you requested "
        f"{prompt + limit} tokens ({prompt} in the messages, {limit} in the completion).",
    )


def test_the_limit_is_fitted_to_the_room_that_each_prompt_leaves(serve):
    chat = serve(respond=crowded_context)
    with pytest.raises(ProviderError, match="context length"):
        chat.ask("x" * 3000, "x" * 96, "x" * 5000)
    assert chat.sent("max_tokens") == [32_000, 1096, 32_000, 4000, 32_000]


def test_a_server_that_refuses_every_limit_is_given_up(serve):
    chat = serve(error(400, "Invalid max_tokens value"))
    with pytest.raises(ProviderError, match="Invalid max_tokens"):
        chat.ask()
    assert chat.sent("max_tokens")[-1] == 250
