"""The result of `review`."""

from dataclasses import dataclass, field
from enum import StrEnum

from solidcoder.core.usage import Usage


class Standing(StrEnum):
    """In the order in which they are listed."""

    DIFFERS = "differs"
    INTENDED = "intended"
    NOT_CHECKED = "not-checked"
    SAME = "same"
    NEW = "new"
    REMOVED = "removed"


class Sort(StrEnum):
    """In the order in which a reviewer wants to hear of them."""

    CRASH = "crash"  # or a hang, where the old code returned
    RESULT = "result"
    EFFECT = "effect"  # on an argument, the instance, or what is printed
    REJECTED = "rejected"  # the old code raised

    @property
    def rank(self) -> int:
        return [*Sort].index(self)


@dataclass(frozen=True)
class Shown:
    """One difference."""

    input: str
    before: str
    after: str
    kind: Sort
    detail: str = ""  # the new traceback
    intended: str | None = None  # why it seems to be


@dataclass(frozen=True)
class Reviewed:
    path: str
    name: str
    line: int  # at the revision, if it was removed
    status: Standing
    reason: str
    cases: int = 0
    differences: tuple[Shown, ...] = ()
    unreached_lines: tuple[int, ...] = ()
    is_caller: bool = field(default=False, repr=False)  # it is itself unchanged


@dataclass(frozen=True)
class Review:
    against: str  # as the user knows it
    commit: str
    definitions: tuple[Reviewed, ...] = ()
    other_files: tuple[str, ...] = ()  # changed, and not run
    pytest_file: str | None = None
    notes: tuple[str, ...] = ()
    seed: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()  # noqa: RUF009
    model: str | None = None
    stopped: str | None = None

    @property
    def findings(self) -> list[tuple[Shown, list[Reviewed]]]:
        """Each difference once, with the definitions that it reaches; the gravest first."""
        found: dict[Shown, list[Reviewed]] = {}
        for definition in sorted(self.definitions, key=lambda each: each.is_caller):
            for difference in definition.differences:
                found.setdefault(difference, []).append(definition)
        return sorted(found.items(), key=lambda it: (bool(it[0].intended), it[0].kind.rank))

    @property
    def is_untested(self) -> bool:
        """There was something to test, and no case ran."""
        wanted = [d for d in self.definitions if d.status not in (Standing.NEW, Standing.REMOVED)]
        return bool(wanted) and not any(each.cases or each.differences for each in wanted)
