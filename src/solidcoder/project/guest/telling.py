"""Turn a harness's case into a script, by listening to how the harness builds it."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from solidcoder.project import scripts
from solidcoder.project.guest.calling import awaited
from solidcoder.project.guest.cases import Harness
from solidcoder.project.guest.looks import CONTAINERS, SCALARS, Unwritable, state
from solidcoder.project.guest.messages import Recipe
from solidcoder.project.guest.narrating import Step, readable

LEAST, EVERY_STEP, BY_GENERATOR = range(3)  # each is longer, or less plain, and more surely right
_MOST_PRUNED, _MOST_CALLS_SHOWN, _LONGEST_REMARK = 80, 30, 60


class Teller:
    def __init__(self, harness: Harness, narrated: Callable[[], Harness]) -> None:
        self._harness, self._load = harness, narrated

    @functools.cached_property
    def _narrated(self) -> Harness:
        return self._load()

    def script(self, recipe: Recipe, level: int, *, is_brief: bool) -> str:
        """Each argument that a call could change is a variable. `is_brief` takes longer."""
        if recipe[0] == "written":
            return scripts.normalized(recipe[1])
        self._harness.know_forms()
        if level < BY_GENERATOR:
            with contextlib.suppress(Exception):
                return self._narration(recipe, level, is_brief)
        return self._by_generator(recipe)

    def _narration(self, recipe: Recipe, level: int, is_brief: bool) -> str:
        narrated, wanted = self._narrated, state(self._harness.make(recipe))
        narrator = narrated.narrator
        narrated.forget_edges()
        with narrator.listening():
            case = narrated.make(recipe)
        last = narrated.subject.text(case, narrator.variable)
        if level == EVERY_STEP:
            steps = enumerate(narrator.steps)
            return narrator.script([n for n, s in steps if s.text and not s.is_read], last)

        def builds_it(numbers: list[int]) -> bool:
            with contextlib.suppress(Exception):
                return (
                    state(self._harness.make(["written", narrator.script(numbers, last)])) == wanted
                )
            return False

        others = narrator.touching(narrator.needed(last))
        if (is_brief or not others) and builds_it([]):
            return narrator.script([], last)
        if not (others and builds_it(others)):
            if state(self._harness.make(recipe)) == wanted:
                raise Unwritable
            return narrator.script(others, last)  # no two are the same, so none can be compared
        for number in reversed(others[-_MOST_PRUNED:] * is_brief):
            fewer = [other for other in others if other != number]
            others = fewer if builds_it(fewer) else others
        return narrator.script(others, last)

    def _by_generator(self, recipe: Recipe) -> str:
        harness, (kind, *how) = self._harness, recipe
        case = harness.make(recipe, is_taped=kind == "drawn" and how[2])
        if kind == "edge":
            made = f"EDGE_CASES[{how[0]}]"
        elif kind == "largest":
            made = f"largest(random.Random({how[0]}))"
        elif kind == "drawn" and not how[2]:
            made = f"generate(random.Random({how[0]}), {how[1]})"
        else:
            made = f"generate(replaying({harness.choices}), {how[1]})"
        items: Any = (
            [] if harness.subject.run else case.items() if type(case) is dict else enumerate(case)
        )
        places = iter([f"case[{key!r}]" for key, _ in items] or ["case"])
        return readable(f"case = {made}\n{harness.subject.text(case, lambda *_: next(places))}")

    def calls_of_run(self, script: str) -> str:
        """What `run` does with the script's case, a line for each call, with its result."""
        narrated = self._narrated
        narrator = narrated.narrator

        def remark(step: Step) -> None:
            if step.error:
                step.remark = f"raises {type(step.error).__name__}"
            elif step.result is not None:
                step.remark = " ".join(narrated.names.shown(step.result).split())[:_LONGEST_REMARK]

        narrator.on_step = remark
        with narrator.listening(), contextlib.suppress(Exception):
            awaited(narrated.subject.call(narrated.make(["written", script])))
        narrator.on_step = lambda step: None
        with contextlib.suppress(Exception):
            numbers = [n for n, step in enumerate(narrator.steps) if _is_telling(step)]
            *told, _ = narrator.lines(numbers, "")
            remarks = [f"  # {step.remark}" if step and step.remark else "" for _, step in told]
            lines = [readable(text) + end for (text, _), end in zip(told, remarks, strict=True)]
            return "\n".join(
                ["..."] * (len(lines) > _MOST_CALLS_SHOWN) + lines[-_MOST_CALLS_SHOWN:]
            )
        return ""


def _is_telling(step: Step) -> bool:
    kind: Any = type(step.result)
    if not step.text or step.text.startswith(("(isinstance)", "(type)", "(enumerate)", "(zip)")):
        return False
    if step.is_read:
        return (
            bool(step.uses)
            and not step.error
            and (kind in SCALARS or kind in CONTAINERS)
            and "__" not in step.text
        )
    return True
