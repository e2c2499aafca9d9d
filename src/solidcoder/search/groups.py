"""Sort programs into groups that no test tells apart, with the best program first."""

import asyncio
from collections import Counter
from collections.abc import Mapping

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack
from solidcoder.core.program import Program
from solidcoder.core.results import Group
from solidcoder.search.candidate import Candidate
from solidcoder.search.examiner import Examiner
from solidcoder.search.fuzzing.trying import normalized
from solidcoder.search.kept import kept_case

_MOST_PROBES = 20

Probed = Mapping[Program, list[Outcome]]


async def probe(examiner: Examiner, candidates: list[Candidate]) -> Probed:
    """Run all on inputs where searches saw two differ, though no kept case tells them apart."""
    heads: dict[object, dict[str, str]] = {}
    inputs: set[str] = set()
    for candidate in candidates:
        own = examiner.behaviour(candidate.program)
        other = heads.setdefault(_signature(candidate.tests), own)
        differing = (text for text, _ in own.items() ^ other.items())
        inputs.update(sorted(differing, key=lambda text: (len(text), text))[:1])
    tests = [kept_case(text) for text in sorted(inputs, key=lambda t: (len(t), t))[:_MOST_PROBES]]
    replays = (examiner.replay(candidate.program, tests) for candidate in candidates)
    return dict(zip((c.program for c in candidates), await asyncio.gather(*replays), strict=True))


def grouped(programs: Mapping[str, Candidate], probed: Probed) -> tuple[Group, ...]:
    """`programs` are by path. Among equals, the larger group wins, and then the first given."""
    faced = {path: [*c.tests, *probed.get(c.program, ())] for path, c in programs.items()}
    signatures = {path: _signature(outcomes) for path, outcomes in faced.items()}
    sizes = Counter(signatures.values())
    ranked = sorted(
        programs, key=lambda p: (programs[p].merit(), sizes[signatures[p]]), reverse=True
    )
    members: dict[object, list[str]] = {}
    for path in ranked:
        members.setdefault(signatures[path], []).append(path)
    return tuple(_group(paths, faced[paths[0]], faced[ranked[0]]) for paths in members.values())


def _group(paths: list[str], own: list[Outcome], best: list[Outcome]) -> Group:
    theirs = {outcome.test: outcome for outcome in best}
    pairs = [(o, theirs[o.test]) for o in own if o.test in theirs]
    differing = [(ours, other) for ours, other in pairs if _behaviour(ours) != _behaviour(other)]
    if not differing:
        return Group(tuple(paths))
    ours, other = min(differing, key=lambda pair: len(pair[0].input))
    given = ours.input or other.input if isinstance(ours.test, Attack) else ours.test.input
    return Group(tuple(paths), given, _output(ours), _output(other))


def _signature(outcomes: list[Outcome]) -> frozenset[tuple[str, str]]:
    return frozenset((outcome.test.name, _behaviour(outcome)) for outcome in outcomes)


def _behaviour(outcome: Outcome) -> str:
    """Outputs that an example or an oracle accepts count as the same."""
    if outcome.passed and (outcome.checked_cases or outcome.expected):
        return Verdict.PASSED
    return normalized(_output(outcome))


def _output(outcome: Outcome) -> str:
    answered = outcome.verdict in (Verdict.PASSED, Verdict.WRONG_ANSWER)
    return outcome.actual if answered else f"({outcome.verdict})"
