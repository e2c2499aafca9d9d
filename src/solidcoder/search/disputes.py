"""Who is right, the program or a model-written harness? The model sees only input and outputs."""

from dataclasses import replace
from enum import Enum

from solidcoder.agents import harnessing
from solidcoder.core.problem import Problem
from solidcoder.core.results import Counterexample, Kind
from solidcoder.models import Model
from solidcoder.search.together import side_by_side

_LONGEST_INPUT = 2000  # nobody works a longer one out by hand


class Ruling(Enum):
    PROGRAM_WRONG = "the program is wrong"
    ORACLE_WRONG = "the program's output is right"
    BOTH_RIGHT = "the problem accepts both outputs"
    BOTH_WRONG = "both outputs are wrong"
    INVALID = "the problem does not allow the input"
    UNSETTLED = "nothing is settled"


async def settle(model: Model, problem: Problem, case: Counterexample) -> Ruling:
    # A small model's verdicts are little better than chance.
    if model.small or len(case.input) > _LONGEST_INPUT:
        return Ruling.UNSETTLED
    if case.run:  # without it, the input means nothing
        case = replace(case, input=f"{case.run}\n\n{case.input}")
    if case.kind is Kind.REFERENCE:
        return await _between_outputs(model, problem, case)
    verdict = await harnessing.review(model, problem, case)
    if verdict == "unfair":  # where there is no output, that can only be the input's fault
        return Ruling.ORACLE_WRONG if case.kind is Kind.PROPERTY else Ruling.INVALID
    rulings = {"fair": Ruling.PROGRAM_WRONG, "invalid": Ruling.INVALID}
    return rulings.get(verdict or "", Ruling.UNSETTLED)


async def _between_outputs(model: Model, problem: Problem, case: Counterexample) -> Ruling:
    """Asked in both orders, because models favour a position."""
    verdicts = await side_by_side(
        harnessing.choose(model, problem, case.input, case.expected, case.actual),
        harnessing.choose(model, problem, case.input, case.actual, case.expected),
    )
    return {
        ("first", "second"): Ruling.PROGRAM_WRONG,
        ("second", "first"): Ruling.ORACLE_WRONG,
        ("both", "both"): Ruling.BOTH_RIGHT,
        ("neither", "neither"): Ruling.BOTH_WRONG,
        ("invalid", "invalid"): Ruling.INVALID,
    }.get((verdicts[0] or "", verdicts[1] or ""), Ruling.UNSETTLED)
