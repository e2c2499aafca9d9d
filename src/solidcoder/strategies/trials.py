"""What Reflexion and LATS share: a program written from memory, and run on self-written tests."""

from collections.abc import Sequence

from solidcoder.agents import coding, reflecting
from solidcoder.agents.reflecting import Lesson, Trial
from solidcoder.core.problem import Example
from solidcoder.core.wording import count
from solidcoder.strategies.attempt import Attempt


async def new_trial(
    attempt: Attempt, memory: Sequence[Lesson], guesses: Sequence[Example]
) -> Trial | None:
    """The guesses stay out of the candidate's record, and so out of its status and its rank."""
    problem, model = attempt.problem, attempt.model
    writing = reflecting.retry(model, problem, memory) if memory else coding.write(model, problem)
    if not (program := await attempt.test(await writing)):
        return None
    guessed = await attempt.judge.test_guesses(program.code, guesses)
    if guessed:
        passes, tests = sum(outcome.passed for outcome in guessed), count(len(guessed), "test")
        attempt.note(f"  {program.name} passes {passes} of {tests} that the model guessed")
    return Trial(program.code, tuple(program.outcomes), guessed)
