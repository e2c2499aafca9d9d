"""Who is right, the program or a model-written harness? The model sees only input and outputs."""

from dataclasses import dataclass, replace
from enum import Enum

from solidcoder.agents import harnessing
from solidcoder.agents.harnessing import Grounds
from solidcoder.core.problem import Problem
from solidcoder.core.results import Counterexample, Kind
from solidcoder.models import Model
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.together import side_by_side

_LONGEST_INPUT = 2000  # nobody works a longer one out by hand


class Ruling(Enum):
    PROGRAM_WRONG = "the program is wrong"
    ORACLE_WRONG = "the program's output is right"
    BOTH_RIGHT = "the problem accepts both outputs"
    BOTH_WRONG = "both outputs are wrong"
    INVALID = "the problem does not allow the input"
    UNSETTLED = "nothing is settled"


@dataclass(frozen=True)
class Settlement:
    ruling: Ruling
    grounds: Grounds = Grounds()  # for PROGRAM_WRONG and BOTH_WRONG  # noqa: RUF009

    def upon(self, shown: Counterexample) -> Counterexample:
        return replace(shown, **vars(self.grounds))


async def settle(model: Model, problem: Problem, failure: Failure) -> Settlement:
    case = failure.shown
    # A small model's verdicts are little better than chance.
    if model.small or len(case.input) > _LONGEST_INPUT:
        return Settlement(Ruling.UNSETTLED)
    if case.run:  # without it, the input means nothing
        case = replace(case, input=f"{case.run}\n\n{case.input}")
    if case.kind is Kind.REFERENCE:
        return await _between_outputs(model, problem, case, failure.nearby)
    verdict, grounds = await harnessing.review(model, problem, case, failure.nearby)
    if verdict == "unfair":  # where there is no output, that can only be the input's fault
        plays_judge = problem.rules.interactive and not problem.rules.interactor
        is_oracles = case.kind is Kind.PROPERTY or plays_judge
        return Settlement(Ruling.ORACLE_WRONG if is_oracles else Ruling.INVALID)
    rulings = {"fair": Ruling.PROGRAM_WRONG, "invalid": Ruling.INVALID, "open": Ruling.BOTH_RIGHT}
    return Settlement(rulings.get(verdict or "", Ruling.UNSETTLED), grounds)


async def _between_outputs(
    model: Model, problem: Problem, case: Counterexample, nearby: str
) -> Settlement:
    """Asked in both orders, because models favour a position."""
    (one, grounds), (other, more) = await side_by_side(
        harnessing.choose(model, problem, case.input, case.expected, case.actual, nearby),
        harnessing.choose(model, problem, case.input, case.actual, case.expected, nearby),
    )
    ruling = {
        ("first", "second"): Ruling.PROGRAM_WRONG,
        ("second", "first"): Ruling.ORACLE_WRONG,
        ("both", "both"): Ruling.BOTH_RIGHT,
        ("neither", "neither"): Ruling.BOTH_WRONG,
        ("invalid", "invalid"): Ruling.INVALID,
    }.get((one or "", other or ""), Ruling.UNSETTLED)
    stated = [each.likelihood for each in (grounds, more) if each.likelihood is not None]
    return Settlement(
        ruling, Grounds(grounds.contradicts or more.contradicts, min(stated, default=None))
    )
