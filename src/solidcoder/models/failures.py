"""Sorts what the SDKs raise, and what a reply reports, into the faults that a client acts on."""

import re
from collections.abc import Iterator

import httpx2
from pydantic_ai import exceptions

from solidcoder.models.bodies import Json, Reading
from solidcoder.models.calls import Bill, CallFailed, Fault
from solidcoder.models.redaction import Redactor

_CATEGORIES = (
    (exceptions.ModelQuotaExceededError, Fault.QUOTA),
    (exceptions.ModelRateLimitError, Fault.RATE_LIMIT),
    (exceptions.ModelContextWindowExceededError, Fault.CONTEXT),
    (exceptions.ModelAuthenticationError, Fault.KEY),
    (exceptions.ModelNotFoundError, Fault.NOT_FOUND),
    (exceptions.ModelTimeoutError, Fault.SERVER),  # one that the server itself reports
    (exceptions.ModelConnectionError, Fault.DROPPED),
    (exceptions.ModelUnavailableError, Fault.SERVER),
    (exceptions.ModelServerError, Fault.SERVER),
    (exceptions.ContentFilterError, Fault.BLOCKED),
    (exceptions.UnexpectedModelBehavior, Fault.GARBLED),
)

# An error inside a reply has no status of its own, and names or repeats the one it would have had.
_REPORTED = (
    ("402|insufficient_quota|billing_error", Fault.QUOTA),
    ("401|403|invalid_api_key|authentication_error|permission_error", Fault.KEY),
    ("404|model_not_found|not_found_error", Fault.NOT_FOUND),
    ("429|rate_limit_exceeded|rate_limit_error", Fault.RATE_LIMIT),
    (r"408|5\d\d", Fault.SERVER),
    (r"4\d\d|context_length_exceeded|invalid_request_error|invalid_prompt", Fault.REJECTED),
)
# Endings that judge what was written, and so are likely to come again.
_BLOCKED = re.compile(r"block|refus|safety|sensitive|prohibit|content_filter$|spii|armor|pup_")
_OUT_OF_CONTEXT = ("model_context_window_exceeded", "model_length")
# A filter's refusal of one request. OpenRouter sends it as a 403, as if the key were bad.
_FILTERED = re.compile(
    r"content[_ ](filter|management|policy|exists risk)|was flagged|requires moderation"
    r"|request blocked:|data_inspection_failed",
    re.I,
)
_GATEWAY_GAVE_UP = (504, 524)  # the model behind it may have written on
_MAY_BE_BILLED = (Fault.TIMEOUT, Fault.DROPPED, Fault.GARBLED)

# Compatible servers report these lasting faults under any status, with only words to tell by.
_WORDINGS = (
    (r"stream\w* (is )?not (yet )?(supported|implemented)", Fault.REJECTED),
    (
        r"insufficient[_ ](quota|balance|credit|funds)|credit balance|(no|out of) credit"
        r"|models-per-day",
        Fault.QUOTA,
    ),
    (
        r"context[_ ](length|size|window|limit)|(prompt|input) is too long"
        r"|input token count.*exceeds|`inputs` tokens \+",
        Fault.CONTEXT,
    ),
    (r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api key (not valid|expired)", Fault.KEY),
    (
        r"model\b.{0,80}(not[_ ]found|does not exist)|not a valid model"
        r"|(unknown|invalid|no such) model",
        Fault.NOT_FOUND,
    ),
)


def diagnose(error: Exception, redactor: Redactor) -> CallFailed:
    """Why a request got no reply."""
    failure = _failure(_fault(error), _describe(error), redactor)
    failure.retry_after = getattr(error, "retry_after", None)
    gave_up = getattr(error, "status_code", None) in _GATEWAY_GAVE_UP
    failure.bill = Bill(open_ended=gave_up or failure.fault in _MAY_BE_BILLED)
    return failure


def diagnose_reply(
    reading: Reading, interruption: Exception | None, redactor: Redactor
) -> CallFailed | None:
    """Why a reply with status 200 is not the model's answer, if it is not."""
    if reading.error:
        words = " ".join(_words(reading.error)) or "no reason given"
        return _failure(_reported_fault(reading.error), words, redactor)
    if reading.stopped:
        return _failure(_stopping_fault(reading.ending), reading.ending, redactor)
    if interruption and not reading.is_whole:
        return diagnose(interruption, redactor)
    return None


def _failure(fault: Fault, words: str, redactor: Redactor) -> CallFailed:
    detail = " ".join(
        "".join(c if c.isprintable() else " " for c in redactor.message(words)).split()
    )
    if fault in (Fault.REJECTED, Fault.SERVER, Fault.KEY) and _FILTERED.search(detail):
        fault = Fault.BLOCKED
    elif fault in (Fault.REJECTED, Fault.SERVER, Fault.RATE_LIMIT):
        fault = next((named for words, named in _WORDINGS if re.search(words, detail, re.I)), fault)
    return CallFailed(fault, detail)


def _stopping_fault(ending: str) -> Fault:
    if ending in _OUT_OF_CONTEXT:
        return Fault.CONTEXT
    return Fault.BLOCKED if _BLOCKED.search(ending) else Fault.STOPPED


def _reported_fault(error: Json) -> Fault:
    values = [str(error.get(field)) for field in ("code", "status", "type")]
    named = (fault for value in values for names, fault in _REPORTED if re.fullmatch(names, value))
    return next(named, Fault.SERVER)


def _fault(error: Exception) -> Fault:
    for cause in causes(error):
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Fault.UNREACHABLE
        if isinstance(cause, httpx2.DecodingError):
            return Fault.GARBLED
        if isinstance(cause, httpx2.TimeoutException):
            return Fault.TIMEOUT
    if isinstance(error, httpx2.TransportError):
        return Fault.DROPPED
    for category, fault in _CATEGORIES:
        if isinstance(error, category):
            return fault
    return Fault.SERVER if getattr(error, "status_code", 0) >= 500 else Fault.REJECTED


def _describe(error: Exception) -> str:
    if isinstance(error, exceptions.ModelHTTPError):
        return f"HTTP {error.status_code}: {' '.join(_words(error.body)) or 'no reason given'}"
    transport = (cause for cause in causes(error) if isinstance(cause, httpx2.HTTPError))
    cause = next(transport, error)
    return str(cause) or type(cause).__name__


def _words(body: object) -> Iterator[str]:
    """The explanation in an error's body, without the copy of the request that some hold."""
    if isinstance(body, str):
        yield body
    elif isinstance(body, list):
        for item in body:
            yield from _words(item)
    elif isinstance(body, dict):
        for name in ("error", "message", "detail", "loc", "msg", "metadata", "raw"):
            yield from _words(body.get(name))
        for name in ("param", "code"):
            if isinstance(body.get(name), str):
                yield f"[{body[name]}]"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
