import asyncio
import json

import httpx2
import pytest
from model_server import HANG_UP, error, reply_body, reply_events, stream

from solidcoder.core.errors import BudgetSpent
from solidcoder.core.events import CallFinished, Waiting
from solidcoder.core.usage import Usage
from solidcoder.models import Budget, Reply, transport
from solidcoder.models.bodies import Reading

TEXT = "x" * 600
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


def once(spoil):
    """The first reply's events go through `spoil`, and the next reply is whole."""
    spoilers = [spoil]
    return lambda request: spoilers.pop()(reply_events(request, TEXT)) if spoilers else "ok"


def test_every_provider_is_asked_to_stream(serve, hosted):
    chat = serve("a\u2028b\n\ndata: é😀")
    assert chat.ask(name=hosted, price=(1, 3)) == Reply("a\u2028b\n\ndata: é😀", False)
    assert chat.server.requests[0].streamed
    assert chat.usage == Usage(1, 40, 20, 0.0001)


def test_a_whole_body_is_taken_in_place_of_a_stream(serve, hosted):
    chat = serve(respond=lambda request: (200, {}, f"\n \n{json.dumps(reply_body(request, 'ok'))}"))
    assert chat.ask(name=hosted).text == "ok"
    assert chat.usage.tokens == 60


def test_a_list_of_events_is_taken_too(serve):
    chat = serve(respond=lambda request: (200, {}, reply_events(request, "ok")))
    assert chat.ask(name="google:m").text == "ok"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_stream_may_arrive_a_byte_at_a_time(newline):
    pieces = ["é", "\ud83d", "\ude00"]
    events = [json.dumps({"choices": [{"delta": {"content": piece}}]}) for piece in pieces]
    lines = [": waiting", "", *(f"data:{event}{newline}" for event in events), "data: [DONE]"]

    async def trickle():
        for byte in newline.join(lines).replace("\\u00e9", "é").encode():
            yield bytes([byte])

    request, reading = httpx2.Request("POST", "http://127.0.0.1"), Reading("chat")
    asyncio.run(transport._read(httpx2.Response(200, content=trickle(), request=request), reading))
    assert (reading.text, reading.is_whole) == ("é😀", True)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda events: stream(events[:3]), "connection dropped"),
        (lambda events: (200, {"Content-Length": "9999"}, stream(events[:3]).body), "dropped"),
        (lambda events: stream(events[:3], 'data: {"cho'), "unreadable reply"),
        (lambda events: stream([*events[:3], OVERLOADED]), "server error"),
        (lambda events: stream([*events[:3], {"error": {"code": 429}}]), "rate limit"),
    ],
)
def test_a_stream_that_breaks_is_billed_and_sent_again(serve, hosted, spoil, reason):
    chat = serve(respond=once(spoil))
    assert chat.ask(name=hosted).text == "ok"
    lost, whole = chat.seen(CallFinished)
    assert reason in lost.lost
    assert lost.usage.output_tokens >= len(TEXT) // 3
    assert chat.usage == lost.usage + whole.usage


def test_a_bare_error_spoils_a_stream_that_had_seemed_to_end(serve):
    failure = json.dumps({"error": {"code": 503, "message": "Overloaded."}}, indent=2)
    chat = serve(respond=once(lambda events: stream(events, failure)))
    assert chat.ask(name="google:m").text == "ok"
    assert chat.usage.tokens == 120


def test_a_whole_text_is_kept_when_only_its_counts_are_lost(serve):
    chat = serve(respond=once(lambda events: stream(events[:-1], 'data: {"usa')))
    assert chat.ask().text == TEXT
    assert chat.usage.estimated


@pytest.mark.parametrize(
    "respond",
    [
        lambda request: stream(reply_events(request, "ok")[:2]),
        lambda request: error(504, "The gateway gave up."),
        lambda request: HANG_UP,
    ],
)
def test_what_a_broken_call_may_have_used_counts_against_the_cap(serve, hosted, respond):
    chat = serve(respond=respond)
    with pytest.raises(BudgetSpent, match="broke off"):
        chat.ask(name=hosted, budget=Budget(max_tokens=64_000))
    assert len(chat.server.requests) == 2


def test_a_stream_that_is_refused_before_it_begins_costs_nothing(serve):
    refusal = stream([{"choices": []}, {"error": {"code": 429}}])
    chat = serve(refusal._replace(headers={"Retry-After": "7"}), "ok")
    chat.ask(budget=Budget(max_tokens=400))
    assert (chat.usage.calls, chat.seen(Waiting)) == (1, [Waiting(7, "rate limit")])


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Your organization must be verified to stream this model.", param="stream"),
        error(400, "Unknown field: stream_options"),
        error(501, "Streaming is not implemented."),
    ],
)
def test_a_server_that_will_not_stream_is_asked_for_whole_replies(serve, hosted, refusal):
    chat = serve(refusal, "ok")
    assert chat.ask("one", "two", name=hosted).text == "ok"
    assert [request.streamed for request in chat.server.requests] == [True, False, False]
    assert len(chat.notices) == 1
