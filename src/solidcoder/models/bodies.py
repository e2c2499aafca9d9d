"""Reduces a reply's JSON to its text, its ending and its token counts.

A reply is the events of a stream, or one whole body, which reads as a stream of one event.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from solidcoder.models.calls import Tokens
from solidcoder.models.providers import Api

Json = dict[str, Any]

_TEXT_PARTS = (None, "text", "output_text", "text_delta")
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "continuation"}
_FINISHED = {"", "stop", "end_turn", "stop_sequence", "completed", "tool_use", "tool_calls"}
# Chat Completions servers have words of their own for a good ending too, such as "eos".
_CHAT_STOPPED = re.compile(
    r"abort|error|cancel|time_?out|insufficient|filter|refus|safety|sensitive|block|guardrail"
    r"|moderat|prohibit|recitation|malformed|spii|language|other|context|model_length"
)


@dataclass
class Reading:
    """What has arrived of one reply."""

    api: Api
    events: int = 0
    is_answer: bool = False  # something in it has the shape of this API's reply
    is_whole: bool = False  # the server said that no more text will come
    ending: str = ""  # the provider's word for it, in lower case
    error: Json | None = None  # sent after status 200
    _reasoning_bytes: int = 0
    _pieces: list[str] = field(default_factory=list)
    _usage: Json = field(default_factory=dict)

    def take(self, event: Json) -> None:
        self.events += 1
        self._note_error(event)
        match self.api:
            case "chat":
                self._take_chat(event)
            case "responses":
                self._take_responses(event)
            case "anthropic":
                self._take_anthropic(event)
            case "google":
                self._take_google(event)

    @property
    def text(self) -> str:
        # JSON spells some characters as two surrogates, which a stream may part or leave single.
        text = "".join(self._pieces).encode("utf-16", "surrogatepass")
        return text.decode("utf-16", "surrogatepass").encode(errors="replace").decode()

    @property
    def bytes_written(self) -> int:
        return len(self.text.encode()) + self._reasoning_bytes

    @property
    def cut_off(self) -> bool:
        return self.ending in _CUT_OFF

    @property
    def stopped(self) -> bool:
        """The provider ended the reply, which then says nothing of the model."""
        if self.cut_off or self.ending in _FINISHED:
            return False
        return self.api != "chat" or not self.text or bool(_CHAT_STOPPED.search(self.ending))

    @property
    def tokens(self) -> Tokens:
        """As reported, with 0 for a count that is missing."""
        usage = self._usage
        if self.api == "google":
            prompt = _count(usage, "promptTokenCount")
            output = _count(usage, "candidatesTokenCount") + _count(usage, "thoughtsTokenCount")
            read, written = _count(usage, "cachedContentTokenCount"), 0
        elif self.api == "anthropic":
            read = _count(usage, "cache_read_input_tokens")
            written = _count(usage, "cache_creation_input_tokens")
            prompt = _count(usage, "input_tokens") + read + written
            output = _count(usage, "output_tokens")
        else:
            prompt = _count(usage, "prompt_tokens", "input_tokens")
            output = _count(usage, "completion_tokens", "output_tokens")
            cache = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
            read, written = _count(cache, "cached_tokens"), _count(cache, "cache_write_tokens")
            # A part that is larger than the whole was counted beside it.
            reasoning = _count(usage.get("completion_tokens_details"), "reasoning_tokens")
            output += reasoning if reasoning > output else 0
            prompt += read if read > prompt else 0
        if prompt:  # some servers count reasoning in the total alone
            output = max(output, _count(usage, "total_tokens", "totalTokenCount") - prompt)
        return Tokens(prompt, output, read, written)

    def _take_chat(self, event: Json) -> None:
        choice = _first(event.get("choices"))
        self._note_error(choice)
        self._note_usage(event.get("usage") or choice.get("usage"))
        message = choice.get("message") or choice.get("delta")
        if isinstance(message, dict):
            self._add(message.get("content"))
            self._add_reasoning(message.get("reasoning_content") or message.get("reasoning"))
            if message.get("refusal"):
                self.ending = "refusal"
        native = str(choice.get("native_finish_reason")).lower()  # a router's provider said this
        self._end(native if _CHAT_STOPPED.search(native) else choice.get("finish_reason"))

    def _take_responses(self, event: Json) -> None:
        kind = str(event.get("type"))
        if kind == "response.output_text.delta":
            self._add(event.get("delta"))
        elif kind.startswith("response.reasoning"):
            self._add_reasoning(event.get("delta"))
        response = _object(event.get("response", event))
        self._note_error(response)
        self._note_usage(response.get("usage"))
        if isinstance(response.get("output"), list):
            items = (item for item in _objects(response["output"]) if item.get("type") == "message")
            parts = [part for item in items for part in _objects(item.get("content"))]
            if parts:  # the last event repeats what the others brought
                self._pieces.clear()
            self._add(parts)
            if any(part.get("type") == "refusal" for part in parts):
                self.ending = "refusal"
        is_last = kind in ("response.completed", "response.incomplete", "response.failed")
        if is_last or "type" not in event:
            reason = _object(response.get("incomplete_details")).get("reason")
            self._end(reason or response.get("status") or kind.partition(".")[2])

    def _take_anthropic(self, event: Json) -> None:
        message, delta = _object(event.get("message", event)), _object(event.get("delta"))
        self._note_usage(message.get("usage"))
        if "content" in message:
            self._add(message["content"])
        if part := event.get("content_block") or delta:
            self._add([part])
        self._end(message.get("stop_reason") or delta.get("stop_reason"))
        self.is_whole |= event.get("type") == "message_stop"

    def _take_google(self, event: Json) -> None:
        self._note_usage(event.get("usageMetadata"))
        if candidate := _first(event.get("candidates")):
            self._add(_object(candidate.get("content")).get("parts"))
            self._end(candidate.get("finishReason"))
        if reason := _object(event.get("promptFeedback")).get("blockReason"):
            self._end(f"prompt blocked: {reason}")

    def _add(self, content: object) -> None:
        """A string, or a list of parts, of which some may be reasoning."""
        self.is_answer = True
        for part in [{"text": content}] if isinstance(content, str) else _objects(content):
            text = part.get("text")
            if part.get("thought") or part.get("type") not in _TEXT_PARTS:
                self._add_reasoning(text or part.get("thinking"))
            elif isinstance(text, str):
                self._pieces.append(text)

    def _add_reasoning(self, text: object) -> None:
        if isinstance(text, str):
            self._reasoning_bytes += len(text.encode(errors="replace"))

    def _end(self, ending: object) -> None:
        if ending and ending != "FINISH_REASON_UNSPECIFIED":
            self.is_whole = True
            if not self.stopped:
                self.ending = str(ending).lower()

    def _note_usage(self, usage: object) -> None:
        """A stream's counts are running totals, and a later event may leave some out."""
        self._usage |= {name: count for name, count in _object(usage).items() if count}

    def _note_error(self, body: Json) -> None:
        if error := body.get("error"):
            self.error = error if isinstance(error, dict) else {"message": str(error)}
        elif "error" in (body.get("object"), body.get("type")):
            self.error = body


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _objects(values: object) -> list[Json]:
    return [*map(_object, values)] if isinstance(values, list) else []


def _first(values: object) -> Json:
    return next(iter(_objects(values)), {})


def _count(usage: object, *names: str) -> int:
    """The first of these counts that is given."""
    for name in names:
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            return max(0, int(_object(usage)[name]))
    return 0
