"""Sends single calls to an endpoint. Importing this loads pydantic-ai, which takes a second."""

import logging
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx2
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models import Model

from solidcoder.models import sdks, truncation
from solidcoder.models.bodies import Reading
from solidcoder.models.calls import Bill, Call, CallFailed, Completion, Fault, Send, Tokens
from solidcoder.models.endpoint import Endpoint
from solidcoder.models.failures import causes, diagnose, diagnose_reply
from solidcoder.models.redaction import Redactor
from solidcoder.models.transport import Replied, TolerantClient

BYTES_PER_TOKEN = 3  # for estimates; a little low for English and code, so they err high


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Send]:
    redactor = endpoint.redactor
    async with TolerantClient(endpoint) as http:
        model = sdks.build_model(endpoint, http)

        async def send(call: Call) -> Completion | CallFailed:
            try:
                await _request(model, endpoint, call)
            except Exception as error:
                for cause in causes(error):
                    if isinstance(cause, Replied):
                        return _outcome(call, cause, redactor)
                if isinstance(error, AgentRunError | UserError | httpx2.HTTPError):
                    return diagnose(error, redactor)
                raise
            raise AssertionError("The SDK did not use the client that it was given.")

        with redactor.guarding(logging.getLogger("httpx2")):  # it logs each URL
            yield send


async def _request(model: Model, endpoint: Endpoint, call: Call) -> None:
    messages = [ModelRequest.user_text_prompt(call.prompt)]
    settings = sdks.build_settings(endpoint, call)
    if call.streamed:
        async with model_request_stream(model, messages, model_settings=settings) as stream:
            await anext(aiter(stream))
    else:
        await model_request(model, messages, model_settings=settings)


def _outcome(call: Call, replied: Replied, redactor: Redactor) -> Completion | CallFailed:
    reading = replied.reading
    failure = diagnose_reply(reading, replied.interruption, redactor)
    failure = failure or truncation.cut_prompt(call.prompt, reading.tokens)
    if failure:
        failure.bill = _bill_of_failure(call, reading, failure)
        failure.retry_after = replied.retry_after
        return failure
    # The counts come last, so a whole text can arrive without them.
    lost_counts = replied.interruption is not None and not reading.tokens.output
    caveats = (*sdks.left_out(call, replied.sent), *truncation.doubts(call.prompt, reading.tokens))
    bill = _bill(call, reading, open_ended=lost_counts)
    return Completion(redactor.reply(reading.text), reading.cut_off, bill, caveats)


def _bill_of_failure(call: Call, reading: Reading, failure: CallFailed) -> Bill:
    """A stream that fails under way hides its last counts, and its reasoning may be unseen."""
    is_settled = reading.is_whole and reading.tokens.input > 0
    was_under_way = reading.events > 1 and (reading.bytes_written or failure.fault is Fault.SERVER)
    open_ended = failure.bill.open_ended or bool(reading.error and was_under_way and not is_settled)
    if reading.tokens == Tokens(0, 0) and not reading.bytes_written and not reading.stopped:
        return Bill(open_ended=open_ended)
    return _bill(call, reading, open_ended=open_ended)


def _bill(call: Call, reading: Reading, *, open_ended: bool) -> Bill:
    reported = reading.tokens
    seen = _estimate(reading.bytes_written)
    guess = call.output_limit if reading.cut_off else min(seen, call.output_limit)
    tokens = replace(
        reported,
        input=reported.input or _estimate(len(call.prompt.encode())),
        output=max(reported.output, guess) if open_ended else reported.output or guess,
    )
    return Bill(tokens, open_ended or tokens != reported, open_ended)


def _estimate(size: int) -> int:
    return math.ceil(size / BYTES_PER_TOKEN)
