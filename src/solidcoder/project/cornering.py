"""From the cases that failed to counterexamples: sorted by cause, shrunk, and seen again alone."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import drawing, scripts
from solidcoder.project.examples import denial_in
from solidcoder.project.guest import telling
from solidcoder.project.guest.judging import TOO_SLOW
from solidcoder.project.guest.messages import Judged, Miss, Recipe, Tally, Told
from solidcoder.project.hunting import DIED, Haul
from solidcoder.project.process import Process, Trouble, Unloadable, Work

_QUICK = 0.25  # seconds; a smaller case that is slower than this is no help
_MOST_OF_A_CAUSE, _MOST_TRIED, _MOST_NEARBY = 3, 5, 4
_MOST_PRUNED = 60


@dataclass
class Cornered:
    judged: Judged
    origin: str  # the kind of its recipe
    nearby: list[str] = field(default_factory=list)


def corner(
    sandbox: Sandbox, work: Work, haul: Haul, most: int
) -> tuple[list[Cornered], Cornered | None]:
    """Up to `most` that seem to have different causes; or else one that does not happen again."""
    found: list[Cornered] = []
    unrepeatable, tries = None, Counter[str]()

    def is_explained(cause: str, lines: Sequence[int]) -> bool:
        """A crash in one place is one bug. A wrong answer on another path may be another."""
        alike = [each.judged for each in found if each.judged.cause == cause]
        if cause.startswith(("reference", "property")) and len(alike) < _MOST_OF_A_CAUSE:
            paths = [{*each.lines} for each in alike]
        else:
            paths = [set()] * len(alike)
        guilty = (haul.guilty(each.judged.lines) for each in found)
        return any(path <= {*lines} for path in (*paths, *filter(None, guilty)))

    with Process(sandbox, work) as process, contextlib.suppress(Unloadable):
        for recipe, miss in _in_turn(haul.misses):
            is_spent = len(found) >= most or tries[miss.cause] >= _MOST_TRIED
            if is_spent or is_explained(miss.cause, miss.lines):
                continue
            tries[miss.cause] += 1
            with contextlib.suppress(Trouble):
                cornered, is_confirmed = _corner(sandbox, process, recipe, miss)
                if not (cornered and is_confirmed):
                    unrepeatable = unrepeatable or cornered
                elif not is_explained(cornered.judged.cause, cornered.judged.lines):
                    is_new = all(each.judged.script != cornered.judged.script for each in found)
                    found += [cornered] * is_new
    return found, unrepeatable


def _in_turn(misses: Sequence[tuple[Recipe, Miss]]) -> list[tuple[Recipe, Miss]]:
    """Each cause's smallest before any cause's second. What can be shrunk counts as smaller."""

    def size(pair: tuple[Recipe, Miss]) -> float:
        return pair[1].weight / (1000 if pair[0][0] == "drawn" else 1)

    seen: dict[str, int] = {}
    ranked = []
    for pair in sorted(misses, key=size):
        seen[pair[1].cause] = seen.get(pair[1].cause, -1) + 1
        ranked.append((seen[pair[1].cause], pair))
    return [pair for _, pair in sorted(ranked, key=lambda each: each[0])]


def _corner(
    sandbox: Sandbox, process: Process, recipe: Recipe, miss: Miss
) -> tuple[Cornered | None, bool]:
    passing: list[Recipe] = []

    def weigh(smaller: Recipe) -> int | None:
        tally = process.ask(Tally, "try_cases", [smaller], _QUICK, False)
        passing.extend([smaller] * bool(tally.ran and not tally.misses))
        return next((each.weight for each in tally.misses if each.cause == miss.cause), None)

    is_quick = miss.cause not in (TOO_SLOW, DIED)
    smallest = drawing.shrunk(process, recipe, weigh) if is_quick else recipe
    tried: dict[str, Judged] = {}
    levels = (
        (telling.LEAST, telling.EVERY_STEP, telling.BY_GENERATOR) if is_quick else (telling.LEAST,)
    )
    for each in [smallest, *[recipe] * (smallest != recipe)]:
        for level in levels:
            script = process.ask(Told, "tell", each, level, True, seconds=20).script
            if not script or (script := scripts.tidied(script)) in tried:
                continue
            if level == telling.EVERY_STEP and not _fails(process, script, miss.cause):
                continue
            script = _pruned(process, script, miss.cause, level) if is_quick else script
            tried[script] = judged = alone(sandbox, replace(process.work, hash_seed=1), script)
            if judged.cause:
                return Cornered(judged, recipe[0], _nearby(process, passing)), True
    for script in [*tried][:1]:
        judged = process.ask(Judged, "describe", script, _QUICK) if is_quick else tried[script]
        return Cornered(judged, recipe[0]), False
    return None, False


def _fails(process: Process, script: str, cause: str) -> bool:
    tally = process.ask(Tally, "try_cases", [["written", script]], _QUICK, False)
    return any(miss.cause == cause for miss in tally.misses)


def _pruned(process: Process, script: str, cause: str, level: int) -> str:
    """Of the lines that build the case, it may do without only those that call nothing."""
    lines = scripts.statements(script)
    for index in reversed(range(len(lines) - 1)[-_MOST_PRUNED:]):
        fewer = lines[:index] + lines[index + 1 :]
        may_go = level == telling.EVERY_STEP or not re.search(r"[(=]|^del ", lines[index])
        lines = fewer if may_go and _fails(process, "\n".join(fewer), cause) else lines
    return scripts.tidied("\n".join(lines))


def _nearby(process: Process, passing: list[Recipe]) -> list[str]:
    """The shrinker's last cases that pass differ least from the one that fails."""
    told: dict[str, str] = {}
    for recipe in passing[: -10 * _MOST_NEARBY : -1]:
        with contextlib.suppress(ProgramFailed):
            script = process.ask(Told, "tell", recipe, telling.LEAST, True).script
            if len(told) < _MOST_NEARBY and script and script not in told:
                judged = process.ask(Judged, "describe", scripts.tidied(script), _QUICK)
                told[script] = f"{judged.script}  # {judged.actual or judged.expected or 'raises'}"
    return [text for text in told.values() if len(text) < 400]


def alone(sandbox: Sandbox, work: Work, script: str) -> Judged:
    """In a process that has run no other case."""
    seconds = work.limits.cpu_seconds
    with Process(sandbox, work) as process:
        try:
            judged = process.ask(Judged, "describe", script, seconds, seconds=seconds + 20)
        except Trouble as trouble:
            return Judged(script, detail=trouble.detail)
        except ProgramFailed as failure:
            judged = Judged(script)
            with contextlib.suppress(ProgramFailed):
                judged = process.ask(Judged, "describe", script, None, seconds=20)
            return replace(judged, verdict=failure.verdict, cause=DIED, detail=failure.detail)
        if judged.verdict not in [*Verdict]:
            return Judged(script, detail="the program wrote to the judge's channel")
        if judged.cause and (denial := denial_in(process, judged.script, Verdict(judged.verdict))):
            return replace(judged, verdict=Verdict.DENIED, detail=denial)
        if judged.cause not in ("", TOO_SLOW) and work.more["has_run"]:
            with contextlib.suppress(ProgramFailed):
                judged.calls = process.ask(str, "calls_of_run", script)
        return judged
