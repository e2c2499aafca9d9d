"""One request to a model, and the two ways in which it can end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True)
class Call:
    prompt: str
    output_limit: int
    temperature: float | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    # Chat Completions has two names for the limit. More servers obey the older one.
    limit_name: str = "max_tokens"
    streamed: bool = True  # a connection that is silent for minutes gets cut
    strict: bool = False  # a router is to use only providers that obey every setting


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int  # reasoning included
    cache_read: int = 0  # these two are parts of `input`
    cache_write: int = 0


@dataclass(frozen=True)
class Bill:
    """What one request is known to have cost, however it ended."""

    tokens: Tokens | None = None  # None: nothing arrived that could be counted
    estimated: bool = False
    open_ended: bool = False  # the provider may bill for more, up to the request's limit


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool
    bill: Bill
    caveats: tuple[str, ...] = ()  # how the call differed from the one asked for


class Fault(Enum):
    RATE_LIMIT = "rate limit"
    SERVER = "server error"
    TIMEOUT = "timed out"
    DROPPED = "connection dropped"
    GARBLED = "unreadable reply"
    STOPPED = "reply stopped by the provider"
    BLOCKED = "blocked by the provider"
    UNREACHABLE = "cannot connect"
    KEY = "key refused"
    QUOTA = "quota spent"
    NOT_FOUND = "unknown model"
    CONTEXT = "prompt too long"
    CUT_PROMPT = "prompt cut short"
    REJECTED = "request refused"


@dataclass
class CallFailed:
    fault: Fault
    detail: str  # the server's words, on one line and without keys
    retry_after: float | None = None
    bill: Bill = field(default_factory=Bill)
    is_final: bool = False  # no change to the request can help


Send = Callable[[Call], Awaitable[Completion | CallFailed]]
