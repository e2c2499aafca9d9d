"""Reads a server's refusal for a change to the request that would satisfy it.

No two servers word these alike and few give a code, so this goes by the words that they share.
"""

import re

from solidcoder.models.budget import LEAST_USEFUL_OUTPUT, most_tokens
from solidcoder.models.calls import Call, CallFailed, Completion, Fault

_TEMPERATURE = re.compile(r"temperature", re.I)
_EFFORT = re.compile(r"reasoning|thinking|effort|\bthink\b", re.I)
_STREAM = re.compile(r"\bstream(ing|ed|_options)?\b|include_usage", re.I)
_LIMIT = re.compile(
    r"max(imum)?[_ ]?(new|completion|output)?[_ ]?tokens|(output|completion) tokens", re.I
)
_UNKNOWN_NAME = re.compile(
    r"unsupported|not (supported|permitted|allowed)|unknown|unrecogni|unexpected|deprecated", re.I
)
_OVER_ALLOWANCE = re.compile(r"request too large.*per min", re.I)
_ALLOWANCE = re.compile(r"limit:? (\d+), requested:? (\d+)", re.I)
_WINDOW = re.compile(r"(?:context (?:length|window|size)(?: is only| is| of)?|>|<=) \(?(\d+)", re.I)
_PROMPT_SIZE = re.compile(
    r"(at least )?(\d+) (?:\+|in the messages|in your prompt|of text input|`?inputs?`? tokens"
    r"|tokens from the input)",
    re.I,
)


def refuses_temperature(failure: CallFailed, call: Call) -> bool:
    return call.temperature is not None and _rejects(failure, _TEMPERATURE)


def refuses_effort(failure: CallFailed, call: Call) -> bool:
    return call.reasoning_effort is not None and _rejects(failure, _EFFORT)


def refuses_stream(failure: CallFailed, call: Call) -> bool:
    return call.streamed and _rejects(failure, _STREAM)


def refuses_strictness(failure: CallFailed, call: Call) -> bool:
    return call.strict and "requested parameters" in failure.detail


def refuses_limit_name(failure: CallFailed, call: Call) -> bool:
    named = call.limit_name == "max_tokens" and "max_tokens" in failure.detail
    return named and (_rejects(failure, _UNKNOWN_NAME) or "instead" in failure.detail)


def lower_limit(failure: CallFailed, call: Call) -> int | None:
    """An output limit to try next, where the call's own may be what was refused."""
    detail = re.sub(r"(?<=\d),(?=\d{3}\b)", "", failure.detail)
    numbers = [int(digits) for digits in re.findall(r"\b\d{1,9}\b", detail)]
    limit = call.output_limit // 2
    if _OVER_ALLOWANCE.search(detail):
        # The limit counts against an allowance by the minute, so waiting cannot help.
        if (sizes := _ALLOWANCE.search(detail)) and (excess := int(sizes[2]) - int(sizes[1])) > 0:
            limit = call.output_limit - excess
    elif failure.fault is Fault.CONTEXT:
        if call.output_limit not in numbers and not _LIMIT.search(detail):
            return None
        if window := _WINDOW.search(detail):
            limit = _room(int(window[1]), detail, call)
    elif failure.fault in (Fault.REJECTED, Fault.QUOTA) and _LIMIT.search(detail):
        # Smaller numbers than these are as likely to be an HTTP status as a bound.
        stated = [number for number in numbers if 512 <= number < call.output_limit]
        if stated:
            limit = max(stated) - 1  # some bounds are exclusive
        elif failure.fault is Fault.QUOTA:
            return None
    else:
        return None
    return limit if limit >= LEAST_USEFUL_OUTPUT else None


def bounds_every_reply(failure: CallFailed) -> bool:
    """Whether a refused limit is over the model's own. Other room varies from call to call."""
    return failure.fault is Fault.REJECTED and not _OVER_ALLOWANCE.search(failure.detail)


def crowded_out(refusal: CallFailed, call: Call, reply: Completion | CallFailed) -> bool:
    """Whether a reply was cut off since credit was short, or the prompt took most of the room."""
    if isinstance(reply, CallFailed) or not reply.cut_off or bounds_every_reply(refusal):
        return False
    tokens = reply.bill.tokens
    return refusal.fault is Fault.QUOTA or bool(tokens and tokens.input > call.output_limit)


def _room(window: int, detail: str, call: Call) -> int:
    """What the prompt leaves of the context, in fewer tokens than the call asked for."""
    if stated := _PROMPT_SIZE.search(detail):
        room = window - int(stated[2])
        # vLLM stops counting at the first token too many, so such a size is only a lower bound.
        if not stated[1] and room < call.output_limit - 1:
            return room
        if room == call.output_limit:  # the bound is exclusive
            return room - 1
    certain = window - most_tokens(call.prompt)
    halved = min(call.output_limit, window) // 2
    return certain if halved < certain < call.output_limit else halved


def _rejects(failure: CallFailed, words: re.Pattern[str]) -> bool:
    return failure.fault is Fault.REJECTED and words.search(failure.detail) is not None
