"""A loopback HTTP server that stands in for a model provider.

    with ModelServer(lambda request: "print(42)") as server:
        options = ModelOptions("openai:test", base_url=server.url)

It answers in the format of the API that was called: OpenAI's two, Anthropic's or Google's.
A reply's text is streamed where the request asks for that.
"""

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self

INPUT_TOKENS = 40
OUTPUT_TOKENS = 20


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # names in lower case
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        """The last message, which is the user's."""
        messages = self.body.get("messages") or self.body.get("input") or self.body["contents"]
        content = messages[-1].get("parts") or messages[-1]["content"]
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    @property
    def streamed(self) -> bool:
        return bool(self.body.get("stream")) or ":streamGenerateContent" in self.path


class Response(NamedTuple):
    """A raw response. A body of text or bytes goes out as it is, and any other as JSON."""

    status: int
    headers: Mapping[str, str]
    body: object


HANG_UP = Response(0, {}, b"")  # closes the connection with no answer

Answer = str | tuple[int, Mapping[str, str], object]


def in_order(*answers: Answer) -> Callable[[Request], Answer]:
    """Give each answer in turn, and repeat the last."""
    remaining = iter(answers)
    return lambda request: next(remaining, answers[-1])


def error(status: int, message: str, *, retry_after: object = None, **fields: object) -> Response:
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response(status, headers, {"error": {"message": message, **fields}})


def completion(text: str | None, *, finish_reason: str = "stop") -> dict[str, Any]:
    """The body of a Chat Completions reply."""
    message = {"role": "assistant", "content": text}
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 1,
        "model": "test",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def reply_body(request: Request, text: str) -> dict[str, Any]:
    """The body of a reply, in the format of the API that the request went to."""
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {"id": "reply", "type": "message", "role": "assistant"}
    if "generatecontent" in request.path.lower():
        content = {"role": "model", "parts": [{"text": text}]}
        counts = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        return {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": counts,
        }
    if "/messages" in request.path:
        blocks = [{"type": "text", "text": text}]
        return {**message, "content": blocks, "stop_reason": "end_turn", "usage": usage}
    if "/responses" in request.path:
        output = [{**message, "content": [{"type": "output_text", "text": text}]}]
        return {"id": "1", "model": "test", "status": "completed", "output": output, "usage": usage}
    return completion(text)


def reply_events(request: Request, text: str) -> list[dict[str, Any]]:
    """The same reply as a stream: an opening, the text in two halves, and the ending."""
    body, halves = reply_body(request, text), (text[: len(text) // 2], text[len(text) // 2 :])
    if "candidates" in body:
        counts = {"usageMetadata": {"promptTokenCount": INPUT_TOKENS}}
        parts = [{"text": "hm", "thought": True}, *({"text": half} for half in halves)]
        pieces = [counts | {"candidates": [{"content": {"parts": [part]}}]} for part in parts]
        return [*pieces, body | {"candidates": [{"finishReason": "STOP"}]}]
    if "content" in body:
        counts = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
        opening = body | {"content": [], "stop_reason": None, "usage": counts}
        deltas = [{"type": "text_delta", "text": half} for half in halves]
        ending = {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        return [
            {"type": "message_start", "message": opening},
            *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
            {"type": "message_delta", **ending},
            {"type": "message_stop"},
        ]
    if "output" in body:
        return [
            {"type": "response.created", "response": {"status": "in_progress", "output": []}},
            *({"type": "response.output_text.delta", "delta": half} for half in halves),
            {"type": "response.completed", "response": body},
        ]
    deltas = [{"role": "assistant"}, *({"content": half} for half in halves)]
    is_counted = request.body.get("stream_options", {}).get("include_usage")
    return [
        *({"choices": [{"delta": delta, "finish_reason": None}]} for delta in deltas),
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": body["usage"] if is_counted else None},
    ]


def stream(events: Iterable[object], tail: str = "") -> Response:
    data = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Response(200, {"Content-Type": "text/event-stream"}, data + tail)


class ModelServer:
    """Answers each request with `respond(request)`: a reply's text, or a raw response."""

    def __init__(self, respond: Callable[[Request], Answer]) -> None:
        self.requests: list[Request] = []
        self._respond = respond
        self._failures: list[Exception] = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        if self._failures:
            raise self._failures[0]

    def _answer(self, request: Request) -> Response:
        self.requests.append(request)
        try:
            answer = self._respond(request)
        except Exception as failure:
            # Raised again in the test's thread. A 400 is not retried, so the test ends soon.
            self._failures.append(failure)
            return error(400, "The test's respond function failed.")
        if isinstance(answer, str) and request.streamed:
            return stream(reply_events(request, answer))
        if isinstance(answer, str):
            return Response(200, {}, reply_body(request, answer))
        return Response(*answer)


def _handler(answer: Callable[[Request], Response]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(length := int(headers.get("content-length", 0)))
            if self.command == "POST" and not 0 < len(body) == length:
                return  # the client was killed in mid-request
            response = answer(Request(self.path, headers, json.loads(body or "{}")))
            if response != HANG_UP:
                with suppress(ConnectionError):  # the client may have been cancelled
                    self._send(response)

        def do_GET(self) -> None:
            self.do_POST()

        def _send(self, response: Response) -> None:
            body = response.body
            if not isinstance(body, bytes):
                body = (body if isinstance(body, str) else json.dumps(body)).encode()
            defaults = {"Content-Type": "application/json", "Content-Length": str(len(body))}
            given = {name.title(): value for name, value in response.headers.items()}
            self.send_response(response.status)
            for name, value in (defaults | given).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Handler
