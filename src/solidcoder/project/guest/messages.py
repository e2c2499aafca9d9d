"""What a project's process reports. Its code shares that process, so the worker checks forms."""

from dataclasses import dataclass, field
from typing import Any

# How to make a case: ["drawn", seed, size, is_skewed], ["taped", choices, size], ["edge", index],
# ["largest", seed] or ["written", script].
Recipe = list[Any]
PROBES_A_FILE = 1_000_000  # a probe's number is its line, plus this for each earlier file


@dataclass
class Loaded:
    trouble: str = ""  # a traceback
    is_denial: bool = False
    notes: list[str] = field(default_factory=list)
    unset: list[str] = field(default_factory=list)  # variables that it looked for in vain


@dataclass
class Audited:
    parts: list[str] = field(default_factory=list)
    edges: int = 0
    in_place: list[int] = field(default_factory=list)
    wants_container: bool = False
    top_size: int = 0
    scale: float = 0.0
    blind: str | None = None
    contradicted: list[str] = field(default_factory=list)  # parts
    flaws: list[tuple[str, str]] = field(default_factory=list)  # a summary and its evidence


@dataclass
class Miss:
    """A case that failed."""

    index: int  # among those that were sent
    cause: str  # its kind, and then what sets it apart from others of that kind
    weight: int
    lines: list[int]


@dataclass
class Tally:
    """Of a batch of cases. Each list has a key for each distinct case."""

    done: int = 0
    seconds: float = 0.0  # of the last call
    ran: list[int] = field(default_factory=list)
    checked: list[int] = field(default_factory=list)
    doubted: list[int] = field(default_factory=list)  # `check` was shown near misses
    pinned: list[int] = field(default_factory=list)  # and refused them
    slip: str = ""  # the first that it accepted
    broke: list[int] = field(default_factory=list)  # the harness could not judge them
    broke_on: str = ""
    broke_in: str = ""  # the part
    misses: list[Miss] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)  # of each that was sent; 0 if it did not run
    reached: list[int] = field(default_factory=list)
    passes: dict[int, int] = field(default_factory=dict)  # how many that passed reached each line
    notes: list[str] = field(default_factory=list)


@dataclass
class Judged:
    """One case, described."""

    script: str = ""
    verdict: str = "broken test"
    cause: str = ""
    expected: str = ""
    actual: str = ""
    detail: str = ""
    is_checked: bool = False
    test: str = ""  # the body of a pytest function
    lines: list[int] = field(default_factory=list)
    seconds: float = 0.0
    needs_database: bool = False
    calls: str = ""  # that `run` made


@dataclass
class Told:
    script: str = ""  # empty: the harness gives no valid case for the recipe
    trouble: str = ""


@dataclass
class Evaluated:
    """An example's last line."""

    value: Any = None  # encoded
    raised: list[str] = field(default_factory=list)
    traceback: str = ""
    steps: list[Any] = field(default_factory=list)


@dataclass
class Tested:
    failure: str = ""
    source: str = ""
    is_claim: bool = False
    reached: list[int] = field(default_factory=list)


@dataclass
class TestRun:
    tests: dict[str, Tested] = field(default_factory=dict)
    trouble: str = ""


Look = tuple[str, str, dict[str, Any]]  # see `looks`


@dataclass
class Parameter:
    name: str
    is_required: bool = True
    by_position: bool = True
    by_name: bool = True
    is_typed: bool = False  # its samples are all that its annotation allows
    samples: list[str] = field(default_factory=list)  # as source


@dataclass
class Member:
    """Something that can be called, or read."""

    owner: str  # as source; empty for a function or a class
    name: str  # or, with no owner, all of its source
    parameters: list[Parameter] = field(default_factory=list)
    is_property: bool = False
    takes_more: bool = False  # by position
    heirs: list[str] = field(default_factory=list)  # of a class: they may stand for it


@dataclass
class Seed:
    script: str
    reached: list[int] = field(default_factory=list)
    test: str = ""  # that made the call


@dataclass
class Recorded:
    seeds: list[Seed] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)  # tests, without their parameters
    failed: list[str] = field(default_factory=list)  # or files that cannot be collected
    trouble: str = ""


@dataclass
class Ran:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    traceback: str = ""
    evidence: list[dict[str, str]] = field(default_factory=list)
    is_overtime: bool = False


@dataclass
class Seen:
    """What a script did."""

    ends: list[Look | None] = field(default_factory=list)  # for each statement that ran
    after: dict[str, Look] = field(default_factory=dict)  # its variables, and what it printed
    private: int = 0  # a digest of all that its variables hold, whatever the names
    reached: list[int] = field(default_factory=list)
    entered: list[int] = field(default_factory=list)  # the statements that reached a probe
    traceback: str = ""  # of the last exception
    evidence: list[dict[str, str]] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)  # "clock", "dice", "database", or "room" to look
