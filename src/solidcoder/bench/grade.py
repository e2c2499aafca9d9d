"""What the hidden tests made of one program."""

from dataclasses import dataclass, field

from solidcoder.core.outcomes import Verdict


@dataclass(frozen=True)
class FailedTest:
    """Long texts are shortened."""

    number: int  # from 1
    input: str  # the text on stdin, the call, or the script
    expected: str = ""
    actual: str = ""


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reason: str = ""  # one line on the first failure
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0
    parts: dict[str, Verdict] = field(default_factory=dict)  # EvalPlus's "base" and "plus"
    shared_process: bool = False  # the tests ran in the program's own process
    # These are given only where all the tests were asked for.
    tests_passed: int | None = None
    tests_total: int | None = None
    first_failure: FailedTest | None = None

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED


NO_PROGRAM = Grade(Verdict.WRONG_ANSWER, "there is no program")
