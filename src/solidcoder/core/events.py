"""What happens during an attempt. Progress display and the transcript both read these."""

from collections.abc import Callable
from dataclasses import dataclass, field

from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.core.results import Finding
from solidcoder.core.usage import Usage


@dataclass(frozen=True)
class ProblemRead:
    problem: Problem


@dataclass(frozen=True)
class Notice:
    """One line that the user should see."""

    text: str


@dataclass(frozen=True)
class Preparing:
    """Progress of a download or a conversion, in bytes."""

    label: str
    done: int
    total: int


@dataclass(frozen=True)
class RoundStarted:
    number: int
    total: int


@dataclass(frozen=True)
class CallStarted:
    stage: str


@dataclass(frozen=True)
class Waiting:
    """A call failed in a way that may pass, and will be sent again."""

    seconds: float
    reason: str


@dataclass(frozen=True)
class CallFinished:
    stage: str
    prompt: str
    reply: str
    cut_off: bool
    usage: Usage  # of this call alone
    seconds: float = field(default=0.0, compare=False)
    starved: bool = False  # it was cut off because the budget had little left
    lost: str | None = None  # why a call that was paid for has no reply


@dataclass(frozen=True)
class Entered:
    """A new candidate."""

    program: str
    code: str


@dataclass(frozen=True)
class Tested:
    program: str  # its name
    outcomes: tuple[Outcome, ...]


@dataclass(frozen=True)
class Searching:
    cases: int  # that one program has faced so far


@dataclass(frozen=True)
class Working:
    """What is being done now. It is only of use while it is."""

    text: str


@dataclass(frozen=True)
class Examined:
    program: str
    examination: Finding


Event = (
    ProblemRead
    | Notice
    | Preparing
    | RoundStarted
    | CallStarted
    | Waiting
    | CallFinished
    | Entered
    | Tested
    | Searching
    | Working
    | Examined
)
Listener = Callable[[Event], None]
