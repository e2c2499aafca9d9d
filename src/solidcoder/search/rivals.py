"""What a search shows only beside those of the other programs that nothing broke."""

from collections.abc import Sequence
from dataclasses import replace

from solidcoder.core.outcomes import Verdict
from solidcoder.core.results import Counterexample, Finding, Kind, Slowness
from solidcoder.search.fuzzing import pacing
from solidcoder.search.fuzzing.openings import MOST_QUESTIONS
from solidcoder.search.fuzzing.search import Searched

_MOST_COMPARED, _LONGEST_ASKED = 10, 300
_UNDECIDED = "another program gives the other answer, and no oracle decides"


def with_pace(found: Finding, own: Searched, others: Sequence[Searched]) -> Finding:
    lag = pacing.lag(own.climbs, [other.climbs for other in others])
    if not (reason := own.slow.reason if own.slow else lag and lag[1]):
        return found
    slow = Slowness(reason, tuple(pacing.growth(own.climbs)))
    return replace(found, slow=slow, is_outpaced=bool(lag))


def with_questions(found: Finding, own: Searched, others: Sequence[Searched]) -> Finding:
    differing = [each for other in others[:_MOST_COMPARED] if (each := difference(own, other))]
    shortest = [each for each in differing if len(each.input) < _LONGEST_ASKED]
    asked = [*sorted(shortest, key=lambda each: len(each.input))[:1], *own.questions]
    room = max(0, MOST_QUESTIONS - len(found.questions))
    return replace(found, questions=(*found.questions, *asked[:room]))


def difference(own: Searched, other: Searched) -> Counterexample | None:
    """The smallest input on which their outputs differ, and nothing judged either."""
    ours, theirs = own.behaviour, other.behaviour
    differing = (text for text, output in ours.items() if theirs.get(text, output) != output)
    if not (text := min(differing, key=lambda text: (len(text), text), default=None)):
        return None
    return Counterexample(Kind.OPEN, Verdict.PASSED, text, theirs[text], ours[text], _UNDECIDED)
