"""Which failures may pass with time, and what to say about the rest."""

import random
import textwrap

from solidcoder.models.calls import CallFailed, Fault
from solidcoder.models.endpoint import Endpoint

WAITS = {  # seconds before each retry
    Fault.RATE_LIMIT: (2, 4, 8, 16, 32),  # outlasts a limit that is counted by the minute
    Fault.SERVER: (1, 2, 4, 8),
    Fault.DROPPED: (1, 2, 4, 8),
    Fault.GARBLED: (1, 2, 4),
    Fault.STOPPED: (1, 2, 4, 8),  # it was one sampled reply that was stopped, not the request
    Fault.BLOCKED: (1,),
    Fault.TIMEOUT: (1, 2),
    Fault.UNREACHABLE: (0.5, 1),
}
LONGEST_WAIT = 120
LONGEST_DETAIL = 300  # characters


def wait_before_retry(failure: CallFailed, retries: int) -> float | None:
    """Seconds to wait after this many retries for the same fault; None to give up."""
    waits = WAITS.get(failure.fault, ())
    if retries >= len(waits):
        return None
    if failure.retry_after is not None:
        return failure.retry_after if failure.retry_after <= LONGEST_WAIT else None
    # Jitter keeps concurrent calls from coming back together.
    return round(waits[retries] * random.uniform(1, 1.25), 1)


def explain(failure: CallFailed, endpoint: Endpoint) -> str:
    """One line on why a call was given up, and what to do."""
    detail = textwrap.shorten(failure.detail, LONGEST_DETAIL, placeholder=" ...")
    return f"{_cause_and_remedy(failure, endpoint)} ({detail})"


def _cause_and_remedy(failure: CallFailed, endpoint: Endpoint) -> str:
    address, model = endpoint.address, endpoint.model
    match failure.fault:
        case Fault.UNREACHABLE | Fault.DROPPED if endpoint.embedded:
            return "The embedded engine stopped: free some memory, or choose another --model."
        case Fault.KEY if endpoint.key:
            return f"{address} refused the API key: check {endpoint.key_variable}."
        case Fault.KEY:
            return f"{address} wants an API key: set {endpoint.key_variable}."
        case Fault.QUOTA:
            return f"The quota at {address} is spent: add credit, or choose another --model."
        case Fault.NOT_FOUND:
            return f"The model {model!r} was not found at {address}: check --model and the URL."
        case Fault.CONTEXT:
            return (
                f"The prompt leaves no room for a reply in the context length of {model}: "
                "shorten the problem, or choose a larger --model."
            )
        case Fault.CUT_PROMPT:
            return (
                f"{address} cut the prompt to fit its context length, so the model saw only part: "
                "raise that on the server (for Ollama, with OLLAMA_CONTEXT_LENGTH)."
            )
        case Fault.BLOCKED:
            return f"A filter at {address} blocked the call: reword the problem, or change --model."
        case Fault.UNREACHABLE:
            return f"Cannot connect to {address}: check the URL, and that the server is running."
        case Fault.REJECTED:
            return f"{address} refused the request."
        case fault if (wait := failure.retry_after or 0) > LONGEST_WAIT:
            return f"{address} asks for a wait of {wait:.0f} s ({fault.value}): try again then."
        case fault:
            return f"{address} keeps failing ({fault.value}): try again later."
