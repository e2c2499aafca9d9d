"""What the hidden tests made of one program."""

from dataclasses import dataclass, field

from solidcoder.core.outcomes import Verdict


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reason: str = ""  # one line on the first failure
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0
    parts: dict[str, Verdict] = field(default_factory=dict)  # EvalPlus's "base" and "plus"
    shared_process: bool = False  # the tests ran in the program's own process

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED
