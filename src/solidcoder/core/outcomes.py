"""What one test of a program showed."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

from solidcoder.core.problem import Attack, Example, KeptCase, Test

SIDES = ("expected", "actual")  # the names of those two, unless they are two revisions
DIALOGUE_SIDES = ("expected", "dialogue")
_KINDS = {Example: "example", Attack: "attack", KeptCase: "counterexample"}


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong answer"
    COMPILE_ERROR = "compile error"
    RUNTIME_ERROR = "runtime error"
    TIME_LIMIT = "time limit"
    MEMORY_LIMIT = "memory limit"
    OUTPUT_LIMIT = "output limit"
    MISSING_FLUSH = "missing flush"  # the interactor waits for what it has printed and not sent
    DEADLOCK = "deadlock"  # it and the interactor each wait for the other
    DENIED = "denied"  # the sandbox refused it something, so it is neither right nor wrong
    BROKEN_TEST = "broken test"  # the test is at fault, so it says nothing about the program


@dataclass(frozen=True)
class Outcome:
    """One test of one program. Long texts are shortened."""

    test: Test
    verdict: Verdict
    input: str = ""  # for an attack, the last input that it gave the program
    expected: str = ""  # for an attack, the assertion that failed
    actual: str = ""
    detail: str = ""  # the program's traceback, or the limit that it overran
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0
    checked_cases: int = 0  # inputs beyond the examples on which a proven oracle judged it
    _: KW_ONLY
    run: str = ""  # the source of the `run` that the input calls, if it does
    calls: str = ""  # that a harness's `run` made of the input
    sides: tuple[str, str] = SIDES

    @property
    def name(self) -> str:
        return self.test.name

    @property
    def kind(self) -> str:
        return _KINDS[type(self.test)]

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def failed(self) -> bool:
        """A denial too calls for another program, though it makes no status `failed`."""
        return self.verdict not in (Verdict.PASSED, Verdict.BROKEN_TEST)
