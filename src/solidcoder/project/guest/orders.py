"""What the worker can ask of a project's process. Each public method is an order."""

import ast
import contextlib
import functools
import importlib
import io
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from typing import Any

from solidcoder.core.wording import brief, last_line
from solidcoder.execution.sandbox.guest import denials, loading, state, values, watch, wire
from solidcoder.execution.sandbox.guest.function import evaluate
from solidcoder.project import scripts
from solidcoder.project.guest import auditing, recording, telling
from solidcoder.project.guest.calling import awaited
from solidcoder.project.guest.cases import Harness
from solidcoder.project.guest.chance import Chance
from solidcoder.project.guest.describing import described
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.frameworks import Database
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.inventing import Inventor
from solidcoder.project.guest.judging import NOTHING, PATIENCE, TOO_SLOW, Judge, Trial
from solidcoder.project.guest.messages import (
    Audited,
    Evaluated,
    Judged,
    Member,
    Miss,
    Ran,
    Recipe,
    Recorded,
    Seen,
    Tally,
    Told,
)
from solidcoder.project.guest.observing import Observer
from solidcoder.project.guest.patience import Overtime, within

_BATCH_SECONDS, _ALONE_SECONDS = 0.5, 10.0
_MOST_REMEMBERED = 200_000


class Orders:
    def __init__(self, task: dict[str, Any], home: Home, chance: Chance | None) -> None:
        self._task, self._home, self._chance = task, home, chance
        self._database = Database()
        self._module = importlib.import_module(task["module"]) if task["module"] else None
        home.keep_old_names(task["moves"])
        self._seen: set[str] = set()
        self._has_changed = bool

    @functools.cached_property
    def _harness(self) -> Harness:
        return Harness(self._task, self._module, self._database)

    @functools.cached_property
    def _judge(self) -> Judge:
        return Judge(self._task, self._home, self._harness, self._consult)

    @functools.cached_property
    def _teller(self) -> telling.Teller:
        given = (self._task, self._module, self._database)
        return telling.Teller(self._harness, lambda: Harness(*given, is_narrated=True))

    @functools.cached_property
    def _observer(self) -> Observer:
        assert self._chance
        return Observer(self._home, self._names, self._database, self._chance)

    @functools.cached_property
    def _names(self) -> Names:
        if self._task["harness"]:
            return self._harness.names
        return Names(vars(self._module)) if self._module else Names()

    @functools.cached_property
    def _inventor(self) -> Inventor:
        return Inventor(self._home, self._names)

    def _consult(self, recipe: Recipe, expected: str | None, actual: str) -> str:
        script = scripts.tidied(self._teller.script(recipe, telling.LEAST, is_brief=False))
        wire.send(wire.dump({"consult": [script, expected, actual]}))
        return str(wire.receive()["objection"])

    def load_harness(self) -> None:
        self._harness  # noqa: B018

    def audit(self, examples: list[list[str]], promises: dict[str, bool]) -> Audited:
        return auditing.audit(self._judge, examples, promises)

    def evaluate(self, script: str, seconds: float, traced: str = "") -> Evaluated:
        """As a doctest would show its last line. With `traced`, that file's steps are watched."""
        found = Evaluated()
        self._database.reset()
        names = self._names.for_code(script)
        steps = watch.start("values", traced) if traced else list
        try:
            value = within(seconds, lambda: awaited(evaluate(script, names)))
            with contextlib.suppress(SyntaxError, ValueError):
                value = ast.literal_eval(repr(value))
            found.value = values.encode(value)
        except BaseException as error:
            found.raised = [kind.__name__ for kind in type(error).__mro__]
            found.traceback = self._home.describe(error)
        sys.settrace(None)
        found.steps = steps()
        return found

    def denials_in(self, script: str, seconds: float) -> list[dict[str, str]]:
        """What it is refused on the way, even if it catches that."""
        names = self._names.for_code(script)
        self._database.reset()
        self._home.unset.clear()
        met, raised = watch.start("denials"), {}
        try:
            within(seconds, lambda: awaited(evaluate(script, names)))
        except BaseException as error:
            raised = denials.evidence(error)
            if type(error) is KeyError and error.args[:1] == (*self._home.unset[-1:],):
                raised = {"denied": f"no variable {error}; pass one with --env"}
        sys.settrace(None)
        return [*met(), raised, *({"unset": name} for name in self._home.unset)]

    def watch_state(self) -> None:
        self._has_changed = state.watch(self._home.modules())  # type: ignore[assignment]

    def keeps_state(self) -> bool:
        return self._has_changed()

    def laxity(self) -> str:
        return self._judge.laxity()

    def try_cases(self, recipes: list[Recipe], seconds: float, is_fresh: bool = True) -> Tally:
        """As many as fit in a moment. With `is_fresh`, a case that has run before is skipped."""
        tally, judge, reached, passes = Tally(), self._judge, set[int](), Counter[int]()
        deadline = time.monotonic() + _BATCH_SECONDS
        judge.patience = PATIENCE if recipes[0][0] != "largest" else _ALONE_SECONDS
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        for index, recipe in enumerate(recipes):
            trial = judge.prepare(recipe, self._seen if is_fresh else None)
            if trial.is_ready:
                judge.judge(trial, seconds)
            tally.done += 1
            tally.weights.append(len(trial.text) * trial.is_ready)
            if trial.is_ready:
                self._count(tally, index, trial)
                reached.update(trial.lines)
                passes.update(() if trial.cause else trial.lines)
                tally.seconds = trial.seconds
            elif recipe[0] == "largest":
                why = self._home.describe(trial.error) if trial.error else "it is not valid"
                tally.notes.append(f"The largest case could not be used: {last_line(why)}.")
            if trial.cause == TOO_SLOW or time.monotonic() > deadline:
                break
        tally.reached, tally.passes = [*reached], passes
        tally.notes += judge.notes
        return tally

    def _count(self, tally: Tally, index: int, trial: Trial) -> None:
        tally.ran.append(key := hash(trial.text))
        if trial.cause:
            tally.misses.append(Miss(index, trial.cause, len(trial.text), trial.lines))
        elif trial.is_checked:
            tally.checked.append(key)
        elif trial.is_broken:
            tally.broke.append(key)
            tally.broke_in = tally.broke_in or trial.part
            why = last_line(self._home.describe(trial.error)) if trial.error else ""
            tally.broke_on = tally.broke_on or f"{self._briefly(trial)} ({why})"
        elif trial.is_pinned is not None:
            tally.doubted.append(key)
            tally.pinned += [key] * trial.is_pinned
            if not (trial.is_pinned or tally.slip or trial.slip is NOTHING):
                wrong, right = (brief(self._names.shown(v)) for v in (trial.slip, trial.output))
                tally.slip = f"{wrong} as well as {right} for {self._briefly(trial)}"

    def _briefly(self, trial: Trial) -> str:
        with contextlib.suppress(Exception):
            return brief(
                self._harness.subject.text(trial.fresh(), lambda _, v: self._names.shown(v))
            )
        return "a case"

    def tell(self, recipe: Recipe, level: int, is_brief: bool) -> Told:
        """Only of a case that the harness can make, and calls valid."""
        trial = self._judge.prepare(recipe)
        if not trial.is_ready:
            return Told(trouble=self._home.describe(trial.error) if trial.error else "")
        level = max(level, telling.EVERY_STEP * self._database.is_used)
        with contextlib.suppress(Overtime):
            work = functools.partial(self._teller.script, is_brief=is_brief)
            return Told(within(_ALONE_SECONDS, work, recipe, level))
        return Told()

    def tell_all(self, recipes: list[Recipe]) -> list[str]:
        return [*self._for_a_moment(self.tell(r, telling.LEAST, False).script for r in recipes)]

    def choices(self, recipe: Recipe) -> list[float]:
        """Those that the generator makes for it."""
        with contextlib.suppress(Overtime, Exception):
            within(PATIENCE, lambda: self._harness.make(recipe, is_taped=True))
            return self._harness.choices
        return []

    def describe(self, script: str, seconds: float | None) -> Judged:
        """With no `seconds`, the subject is not called."""
        judge = self._judge
        judge.patience = _ALONE_SECONDS
        trial = judge.prepare(["written", script])
        if not trial.is_ready:
            why = self._home.describe(trial.error) if trial.error else ""
            return Judged(script, detail=why or "the harness does not call it valid")
        if seconds:
            judge.judge(trial, seconds)
        judged = described(judge, trial, script)
        judged.seconds, judged.needs_database = trial.seconds, self._database.is_used
        return judged

    def calls_of_run(self, script: str) -> str:
        with contextlib.suppress(Overtime):
            return str(within(PATIENCE, self._teller.calls_of_run, script))
        return ""

    def observe(
        self, written: list[str], seconds: float, is_quiet: bool, is_brief: bool = False
    ) -> list[Seen]:
        seen = (self._observer.observe(script, seconds, is_quiet, is_brief) for script in written)
        return [*self._for_a_moment(seen)]

    def members(self, script: str) -> list[Member]:
        """What its calls take, and what can be done next with its variables."""
        variables = self._observer.variables(script, PATIENCE)
        names = self._names.for_code(script) | variables
        return [*within(_ALONE_SECONDS, self._inventor.members, script, names, variables)]

    def entry(self, module: str, qualified: str) -> list[Member]:
        return [*self._inventor.entry(importlib.import_module(module), qualified)]

    def imports(self, script: str) -> list[str]:
        """The modules that it names."""
        return self._names.modules_in(script)

    def try_imports(self, modules: list[str]) -> dict[str, str]:
        """Why each that cannot be imported cannot."""
        failures = {}
        for module in modules:
            try:
                importlib.import_module(module)
            except BaseException as error:
                failures[module] = self._home.describe(error)
        return failures

    def record_doctests(self, texts: list[list[Any]], words: list[str], seconds: float) -> Recorded:
        return recording.from_doctests(self._home, texts, words, seconds)

    def run_script(self, source: str, stdin: str, seconds: float) -> Ran:
        ran, out, err = Ran(), io.StringIO(), io.StringIO()
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = loading.compile_source(source, loading.PROGRAM_FILE)
                within(seconds, exec, code, loading.new_module("__main__"))
            except SystemExit as leaving:
                ran.exit_code = (
                    leaving.code if isinstance(leaving.code, int) else int(bool(leaving.code))
                )
            except BaseException as error:
                own = "".join(traceback.format_list(loading.frames_in(error, loading.PROGRAM_FILE)))
                ran.exit_code, ran.traceback = 1, own + self._home.describe(error)
                ran.evidence, ran.is_overtime = (
                    [denials.evidence(error)],
                    isinstance(error, Overtime),
                )
        ran.stdout, ran.stderr = out.getvalue(), err.getvalue()
        return ran

    def _for_a_moment(self, results: Iterator[Any]) -> Iterator[Any]:
        deadline = time.monotonic() + _BATCH_SECONDS
        for result in results:
            yield result
            if time.monotonic() > deadline:
                return
