"""The way to a model: each call is kept within the budget, and retried where that can help."""

import asyncio
import time
from dataclasses import replace

from solidcoder.core.errors import ProviderError
from solidcoder.core.events import CallFinished, CallStarted, Listener, Notice, Waiting
from solidcoder.models import refusals, retries
from solidcoder.models.budget import Ledger
from solidcoder.models.calls import Bill, Call, CallFailed, Completion, Fault, Send, Tokens
from solidcoder.models.endpoint import Endpoint
from solidcoder.models.options import ModelOptions
from solidcoder.models.throttle import Throttle

# Output limits, in tokens. Reasoning counts against them, so a large model's are not cut for prose.
OUTPUT_LIMIT = 32_000
HIGH_EFFORT_OUTPUT_LIMIT = 64_000
EMBEDDED_CODE_LIMIT = 640
EMBEDDED_BRIEF_LIMIT = 256

EMBEDDED_TEMPERATURE = 0.3
MOST_RETRIES = 12  # of one call, for all faults together
_FAULTS_OF_EVERY_CALL = (Fault.KEY, Fault.QUOTA, Fault.NOT_FOUND, Fault.UNREACHABLE)
_FAULTS_OF_ONE_PROMPT = (Fault.BLOCKED, Fault.STOPPED, Fault.CONTEXT, Fault.CUT_PROMPT)


class Client:
    def __init__(
        self,
        options: ModelOptions,
        endpoint: Endpoint,
        send: Send,
        ledger: Ledger,
        notify: Listener,
    ) -> None:
        self.name = f"{options.provider}:{endpoint.model}"
        self.small = options.embedded
        self.ledger = ledger
        self._throttle = Throttle(options.calls_at_once)
        self._endpoint = endpoint
        self._send = send
        self._listener = notify
        self._template = _first_template(options, endpoint)  # loses what the server refuses
        self._told: set[str] = set()
        if options.embedded and options.reasoning_effort not in (None, "none"):
            self._tell("reasons only if its chat template takes the reasoning effort.")

    async def call(
        self, stage: str, prompt: str, brief: bool, seed: int, listener: Listener
    ) -> CallFinished:
        call = replace(self._template, prompt=prompt)
        if self.small:
            limit = EMBEDDED_BRIEF_LIMIT if brief else call.output_limit
            call = replace(call, seed=seed, output_limit=limit)

        failures: list[Fault] = []
        began = squeeze = None  # `squeeze` is the refusal that last lowered the limit
        while True:
            async with (
                self._throttle.slot() as ticket,
                self.ledger.reserve(prompt, call.output_limit) as granted,
            ):
                if began is None:
                    began = time.monotonic()
                    listener(CallStarted(stage))
                sent = replace(call, output_limit=granted.output)
                outcome = await self._attempt(sent, granted)
                if squeeze and refusals.crowded_out(squeeze, sent, outcome):
                    outcome = replace(squeeze, bill=outcome.bill, is_final=True)
                usage, seconds = self.ledger.charge(outcome.bill, granted), time.monotonic() - began
                if isinstance(outcome, Completion):
                    self._throttle.succeeded()
                    for caveat in outcome.caveats:
                        self._tell(caveat)
                    starved = outcome.cut_off and granted.output < call.output_limit
                    return CallFinished(
                        stage, prompt, outcome.text, outcome.cut_off, usage, seconds, starved
                    )
                if usage.calls:  # it is paid for, so it is a call, and the retry is another
                    lost = outcome.fault.value
                    listener(CallFinished(stage, prompt, "", False, usage, seconds, lost=lost))
                    began = None
                crowded = outcome.fault is Fault.RATE_LIMIT and self._throttle.back_off(ticket)
            retry = await self._recover(sent, outcome, [] if crowded else failures, listener)
            is_lowered = retry.output_limit < sent.output_limit
            squeeze = outcome if is_lowered else squeeze
            call = retry if is_lowered else replace(retry, output_limit=call.output_limit)
            failures += [] if crowded else [outcome.fault]

    async def _attempt(self, call: Call, granted: Tokens) -> Completion | CallFailed:
        try:
            return await self._send(call)
        except asyncio.CancelledError:
            self.ledger.charge(Bill(open_ended=True), granted)
            raise

    async def _recover(
        self, call: Call, failure: CallFailed, earlier: list[Fault], listener: Listener
    ) -> Call:
        """The call to send next, after any wait that is due."""
        if len(earlier) < MOST_RETRIES and not failure.is_final:
            if adjusted := self._adjust(call, failure):
                return adjusted
            wait = retries.wait_before_retry(failure, earlier.count(failure.fault))
            if wait is not None:
                listener(Waiting(wait, failure.fault.value))
                await asyncio.sleep(wait)
                return call
        error = ProviderError(retries.explain(failure, self._endpoint))
        error.affects_every_call = failure.fault in _FAULTS_OF_EVERY_CALL
        error.affects_one_prompt = failure.fault in _FAULTS_OF_ONE_PROMPT
        raise error

    def _adjust(self, call: Call, failure: CallFailed) -> Call | None:
        """The call without what the server refused, which later calls then leave out too."""
        template = self._template
        if refusals.refuses_strictness(failure, call):
            given = {"temperature": call.temperature, "reasoning effort": call.reasoning_effort}
            names = " and ".join(name for name, value in given.items() if value is not None)
            self._tell(f"has no provider that takes every setting; the {names} may be ignored.")
            self._template = replace(template, strict=False)
            return replace(call, strict=False)
        if refusals.refuses_temperature(failure, call):
            self._tell("refused the temperature; going on without.")
            self._template = replace(template, temperature=None)
            return replace(call, temperature=None)
        if refusals.refuses_effort(failure, call):
            self._tell("refused the reasoning effort; going on without.")
            self._template = replace(template, reasoning_effort=None)
            return replace(call, reasoning_effort=None)
        if refusals.refuses_stream(failure, call):
            self._tell("refused to stream; going on with whole replies.")
            self._template = replace(template, streamed=False)
            return replace(call, streamed=False)
        if self._endpoint.api == "chat" and refusals.refuses_limit_name(failure, call):
            self._template = replace(template, limit_name="max_completion_tokens")
            return replace(call, limit_name="max_completion_tokens")
        if limit := refusals.lower_limit(failure, call):
            self._tell("refused the output limit; going on with what it has room for.")
            if refusals.bounds_every_reply(failure):
                self._template = replace(template, output_limit=min(limit, template.output_limit))
            return replace(call, output_limit=limit)
        return None

    def _tell(self, news: str) -> None:
        if news not in self._told:
            self._told.add(news)
            self._listener(Notice(f"{self.name} {news}"))


def _first_template(options: ModelOptions, endpoint: Endpoint) -> Call:
    temperature, effort = options.temperature, options.reasoning_effort
    if options.embedded:
        temperature = EMBEDDED_TEMPERATURE if temperature is None else temperature
        return Call("", EMBEDDED_CODE_LIMIT, temperature, effort, streamed=False)
    limit = HIGH_EFFORT_OUTPUT_LIMIT if effort in ("high", "xhigh", "max") else OUTPUT_LIMIT
    strict = endpoint.is_router and (temperature, effort) != (None, None)
    return Call("", limit, temperature, effort, strict=strict)
