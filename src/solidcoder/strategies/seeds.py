"""What the debuggers share: the program that they start from, and the failure that they mend."""

from solidcoder.agents import coding
from solidcoder.core.outcomes import Outcome
from solidcoder.search.candidate import Candidate
from solidcoder.strategies.attempt import Attempt


async def seed(attempt: Attempt) -> Candidate | None:
    """The answer of an earlier pass, or else a program written directly."""
    return attempt.last or await attempt.test(await coding.write(attempt.model, attempt.problem))


def failed_example(program: Candidate) -> Outcome | None:
    """An earlier pass may leave attacks that fail; the debuggers answer only to the examples."""
    return None if program.passes_examples else program.failure
