"""Replies that the provider ended, and prompts that it cut."""

import pytest
from model_server import completion, error, stream

from solidcoder.core.errors import BudgetSpent, ProviderError
from solidcoder.core.events import Waiting
from solidcoder.models import Budget, Reply
from solidcoder.models.bodies import Reading
from solidcoder.models.calls import Tokens

COUNTS = {"input_tokens": 500, "output_tokens": 9000}
GOOGLE_COUNTS = {"usageMetadata": {"promptTokenCount": 500, "thoughtsTokenCount": 9000}}
STOPPED, BLOCKED = "reply stopped by the provider", "blocked by the provider"
LONG_PROMPT = "".join(f"Line {n} says that {n} comes before {n + 1}.\n" for n in range(600))


def chat_ending(reason, **fields):
    choice = {"message": {"content": "def"}, "finish_reason": reason, **fields}
    return "openai:m", {"choices": [choice], "usage": COUNTS}


def anthropic_ending(reason):
    return "anthropic:m", {"content": [], "stop_reason": reason, "usage": COUNTS}


def google_ending(reason):
    return "google:m", {"candidates": [{"finishReason": reason}]} | GOOGLE_COUNTS


def counted(prompt_tokens):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 5}
    return 200, {}, completion("ok") | {"usage": usage}


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        (*chat_ending("content_filter"), BLOCKED),
        (*chat_ending("abort"), STOPPED),
        (*chat_ending("insufficient_system_resource"), STOPPED),
        (*chat_ending("stop", native_finish_reason="RECITATION"), STOPPED),
        (*chat_ending("error", error={"code": 502}), "server error"),
        (*anthropic_ending("refusal"), BLOCKED),
        (*anthropic_ending("pause_turn"), STOPPED),
        (*google_ending("SAFETY"), BLOCKED),
        (*google_ending("RECITATION"), STOPPED),
        (*google_ending("MALFORMED_RESPONSE"), STOPPED),
        (*google_ending("A_REASON_YET_TO_BE_INVENTED"), STOPPED),
        ("google:m", {"promptFeedback": {"blockReason": "OTHER"}} | GOOGLE_COUNTS, BLOCKED),
    ],
)
def test_a_stopped_reply_is_billed_and_asked_for_again(serve, name, body, reason, streamed):
    chat = serve(stream([body]) if streamed else (200, {}, body), "ok")
    assert chat.ask(name=name).text == "ok"
    assert [event.reason for event in chat.seen(Waiting)] == [reason]
    assert (chat.usage.calls, chat.usage.tokens) == (2, 9560)


@pytest.mark.parametrize("hosted", ["openai"], indirect=True)
@pytest.mark.parametrize(
    "ending",
    [
        {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}},
        {"status": "failed", "error": {"code": "server_error", "message": "Oops."}},
    ],
)
def test_so_is_a_stopped_response_from_openai_itself(serve, hosted, ending):
    response = ending | {"output": [], "usage": COUNTS}
    chat = serve(stream([{"type": f"response.{ending['status']}", "response": response}]), "ok")
    assert chat.ask(name=hosted).text == "ok"
    assert chat.usage.tokens == 9560


def test_stopped_replies_cannot_overrun_the_cap(serve):
    name, body = google_ending("RECITATION")
    chat = serve((200, {}, body))
    with pytest.raises(BudgetSpent):
        chat.ask(name=name, budget=Budget(max_tokens=19_000))
    assert chat.usage.tokens == 19_000


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, 'm requires moderation. Your input was flagged for "violence".'),
        error(200, "Your input was flagged.", code=403),
        error(400, "The response was filtered.", code="content_filter"),
        error(400, "Output blocked by content filtering policy"),
    ],
)
def test_a_filters_refusal_says_nothing_of_the_key_or_of_other_prompts(serve, hosted, refusal):
    with pytest.raises(ProviderError, match=r"filter at .* blocked") as caught:
        serve(refusal).ask(name=hosted)
    assert (caught.value.affects_one_prompt, caught.value.affects_every_call) == (True, False)


@pytest.mark.parametrize(
    ("name", "body"),
    [anthropic_ending("model_context_window_exceeded"), chat_ending("model_length")],
)
def test_a_reply_that_ran_out_of_context_is_an_error(serve, name, body):
    chat = serve((200, {}, body))
    with pytest.raises(ProviderError, match="context length"):
        chat.ask(name=name)
    assert chat.usage.tokens == 9500


def test_a_reply_to_be_continued_is_cut_off(serve):
    name, body = google_ending("CONTINUATION")
    assert serve((200, {}, body)).ask(name=name) == Reply("", True)


@pytest.mark.parametrize(
    ("api", "usage"),
    [
        ("anthropic", {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 50}),
        (
            "chat",
            {
                "prompt_tokens": 100,
                "prompt_tokens_details": {"cached_tokens": 90},
                "completion_tokens": 5,
                "completion_tokens_details": {"reasoning_tokens": 45},
            },
        ),
        (
            "google",
            {"promptTokenCount": 100, "cachedContentTokenCount": 90, "totalTokenCount": 150},
        ),
    ],
)
def test_cached_input_and_reasoning_are_counted_once(api, usage):
    reading = Reading(api)
    reading.take({"usage": usage, "usageMetadata": usage})
    assert reading.tokens == Tokens(100, 50, cache_read=90)


@pytest.mark.parametrize("tokens", [514, 2050, 4095, 4096])
def test_a_prompt_that_was_cut_to_a_window_is_an_error(serve, tokens):
    chat = serve(counted(tokens))
    with pytest.raises(ProviderError, match="OLLAMA_CONTEXT_LENGTH"):
        chat.ask(LONG_PROMPT)
    assert chat.usage.input_tokens == tokens


@pytest.mark.parametrize(("tokens", "doubts"), [(1700, 1), (4096, 1), (5000, 0), (4094, 0)])
def test_another_low_count_is_only_doubted(serve, tokens, doubts):
    chat = serve(counted(tokens))
    assert chat.ask(*[LONG_PROMPT[:16_000]] * 2).text == "ok"
    assert ["context length" in notice for notice in chat.notices] == [True] * doubts


@pytest.mark.parametrize("prompt", [" " * 50_000, "=" * 50_000, "\n" * 50_000])
def test_text_that_makes_few_tokens_is_not_taken_to_be_cut(serve, prompt):
    chat = serve(counted(1024))
    assert (chat.ask(prompt).text, chat.notices) == ("ok", [])
