import asyncio

import pytest
from model_server import completion

from solidcoder.core.events import CallFinished, CallStarted
from solidcoder.core.usage import Usage
from solidcoder.models import Reply
from solidcoder.models.calls import Bill, Call, Completion, Tokens
from solidcoder.models.connection import connect
from solidcoder.models.endpoint import Endpoint

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a warning is a library printing


@pytest.mark.parametrize(
    "name",
    [
        "openai:org/coder:7b",
        "openai:gpt-5",
        "anthropic:claude-opus-4-7",
        "anthropic:claude-3-5-haiku-latest",
        "google:gemini-2.5-pro",
        "google:gemini-2.0-flash",
    ],
)
def test_each_provider_answers(serve, caplog, name):
    chat = serve(respond=lambda request: request.prompt.upper())
    assert chat.ask("hello", name=name, price=(1, 3), temperature=0.5) == Reply("HELLO", False)
    assert chat.usage == Usage(1, 40, 20, 0.0001)
    assert chat.events[1:] == [
        CallStarted("code"),
        CallFinished("code", "hello", "HELLO", False, chat.usage),
    ]
    assert not caplog.records


def test_openai_itself_is_asked_through_responses(serve):
    cut_off = {
        "output": [{"type": "reasoning", "content": [{"text": "hm"}]}],
        "incomplete_details": {"reason": "max_output_tokens"},
        "usage": {
            "input_tokens": 9,
            "output_tokens": 500,
            "input_tokens_details": {"cached_tokens": 4},
        },
    }
    server = serve("ok", (200, {}, cut_off)).server

    async def send_one():
        async with connect(Endpoint("responses", "gpt-5", server.url)) as send:
            return await send(Call("Hi", 500, temperature=0.5, reasoning_effort="low"))

    assert asyncio.run(send_one()) == Completion("ok", False, Bill(Tokens(40, 20)))
    assert asyncio.run(send_one()) == Completion("", True, Bill(Tokens(9, 500, cache_read=4)))
    body = server.requests[0].body
    assert (body["max_output_tokens"], body["temperature"], body["store"]) == (500, 0.5, False)
    assert body["reasoning"]["effort"] == "low"


@pytest.mark.parametrize(
    "oddity",
    [
        {"id": None, "model": None, "object": "text", "created": "today"},
        {"service_tier": 7, "system_fingerprint": {}, "error": None},
        {"usage": {"prompt_tokens": "40", "completion_tokens": 20.0, "prompt_tokens_details": 1}},
        {"usage": {"prompt_tokens": 40, "completion_tokens": 5, "total_tokens": 60}},
        {"choices": [{"message": {"content": "ok"}}]},
        {"choices": [{"message": {"content": "ok", "role": "bot"}, "finish_reason": "eos"}]},
        {"choices": [{"message": {"content": "ok", "reasoning": "hm", "tool_calls": {}}}]},
        {
            "choices": [
                {"message": {"content": [{"type": "thinking", "text": "hm"}, {"text": "ok"}]}}
            ]
        },
    ],
)
def test_odd_metadata_does_not_lose_an_answer(serve, oddity):
    chat = serve((200, {"Content-Type": "text/plain"}, completion("ok") | oddity))
    assert chat.ask() == Reply("ok", False)
    assert chat.usage == Usage(1, 40, 20, None)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("openai:m", {"choices": [{"message": {"content": "ok"}}], "usage": None}),
        ("anthropic:m", {"content": [{"type": "novel"}, {"type": "text", "text": "ok"}]}),
        ("google:m", {"candidates": [{"content": {"parts": [{"text": "ok"}]}}], "createTime": 0.5}),
    ],
)
def test_without_usage_tokens_are_estimated_and_cost_is_unknown(serve, name, body):
    chat = serve((200, {}, body))
    assert chat.ask("x" * 30, name=name, price=(1, 1)).text == "ok"
    assert chat.usage == Usage(1, 10, 1, None, estimated=True)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("openai:m", completion(None, finish_reason="length")),
        (
            "anthropic:m",
            {
                "content": [{"type": "thinking", "thinking": "hm"}],
                "stop_reason": "max_tokens",
                "usage": {"input_tokens": 40, "output_tokens": 20},
            },
        ),
        (
            "google:m",
            {
                "candidates": [
                    {
                        "content": {"parts": [{"text": "hm", "thought": True}]},
                        "finishReason": "MAX_TOKENS",
                    }
                ],
                "usageMetadata": {"promptTokenCount": 40, "thoughtsTokenCount": 20},
            },
        ),
    ],
)
def test_a_reply_spent_on_reasoning_is_empty_and_cut_off(serve, name, body):
    chat = serve((200, {}, body))
    assert chat.ask(name=name) == Reply("", True)
    assert chat.usage == Usage(1, 40, 20, None)


def test_inline_text_is_passed_on_untouched(serve):
    text = "```python\nprint('<think>', '</think>')\n```"
    assert serve(text).ask().text == text


def test_lone_surrogates_are_replaced_both_ways(serve):
    chat = serve(respond=lambda request: request.prompt + "\ud800")
    assert chat.ask("a\udcff").text == "a??"
