"""Judge the subject on a case, by the harness's `reference` and `check`."""

import contextlib
import copy
import random
import re
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from solidcoder.core.problem import Rules
from solidcoder.execution.judge import corruption, results
from solidcoder.execution.sandbox.guest import denials
from solidcoder.execution.sandbox.guest.accepting import accepts
from solidcoder.execution.sandbox.guest.driving import HARNESS_FILE
from solidcoder.execution.sandbox.guest.function import afterwards
from solidcoder.execution.sandbox.guest.harness import is_deliberate
from solidcoder.execution.sandbox.guest.sameness import same
from solidcoder.project.guest.calling import awaited, form_of, settled
from solidcoder.project.guest.cases import Harness, Maker
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.looks import SCALARS, attributes, plain_text, state
from solidcoder.project.guest.messages import Recipe
from solidcoder.project.guest.patience import Overtime, within

NOTHING: Any = object()  # in place of a value that there is not
PATIENCE = 1.0  # CPU seconds for a part of the harness
DICE = random.Random(0).getstate()
CRASH, PROPERTY, REFERENCE, TOO_SLOW, DENIED = (
    "crash",
    "property",
    "reference",
    "too-slow",
    "denied",
)
_NOISE, _MOST_CANCELLED = 1e-13, 1e7
_MOST_PROBES = 16
_COPIED = "Where `reference` calls the code that it judges, a case does not count."
_UNCALLED = "Cases that never entered the code under test do not count."
_DRAINED = "It returns an iterator, and was judged by what that yields."

Consult = Callable[[Recipe, str | None, str], str]  # the user's checker; returns its objection


@dataclass
class Trial:
    recipe: Recipe
    fresh: Maker = lambda: None
    text: str = ""  # which tells the case from others
    part: str = "generate"  # that ran last
    error: BaseException | None = None
    is_invalid: bool = False
    is_ready: bool = False  # for the call
    expected: Any = NOTHING
    raises: type[BaseException] | None = None  # as the reference does
    is_copied: bool = False  # the reference ran the subject
    output: Any = NOTHING
    form: str = "{}"  # as `settled` gives it
    lines: list[int] = field(default_factory=list)
    cause: str = ""  # of a failure
    objection: str = ""  # the checker's, or the promise that is broken
    is_checked: bool = False
    is_broken: bool = False  # the harness could not judge it
    is_pinned: bool | None = None  # None: `check` was shown no near misses
    slip: Any = NOTHING
    seconds: float = 0.0
    rolls_dice: bool = False
    case: Any = None  # as the call left it

    @property
    def has_changed_case(self) -> bool:
        return self.output is NOTHING or state(self.case) != state(self.fresh())


class Judge:
    def __init__(
        self, task: dict[str, Any], home: Home, harness: Harness, consult: Consult
    ) -> None:
        self.home, self.harness, self.subject, self._task = home, harness, harness.subject, task
        self.parts, self.rules = harness.parts, Rules(**task["rules"])
        self._consult = consult if task["has_checker"] else None
        self.in_place: list[int] = task["in_place"]
        self.wants_container: bool = task["wants_container"]
        self.check_form: str = task["check_form"]  # how a test calls it
        self.patience, self.notes = PATIENCE, set[str]()
        self._notices: bool | None = None
        self._recent: deque[Any] = deque(maxlen=4)
        self._accepted: Counter[str] = Counter()
        self._probes: dict[str, tuple[Maker, Any]] = {}

    def prepare(self, recipe: Recipe, seen: set[str] | None = None) -> Trial:
        """All that needs no call of the subject. A case that has been `seen` gets no further."""
        trial = Trial(recipe)
        try:
            within(self.patience, self._prepare, trial, seen)
        except BaseException as error:
            trial.error = error
        return trial

    def _prepare(self, trial: Trial, seen: set[str] | None) -> None:
        trial.fresh, trial.text = self.harness.open(trial.recipe)
        if seen is not None:
            if trial.text in seen:
                return
            seen.add(trial.text)
        trial.part = "valid"
        trial.is_invalid = not self.is_valid(trial.fresh)
        if "reference" in self.parts and not trial.is_invalid and trial.recipe[0] != "largest":
            trial.part = "reference"
            self.answer(trial)
        trial.is_ready = not trial.is_invalid

    def is_valid(self, fresh: Maker) -> bool:
        try:
            verdict = awaited(self.parts["valid"](fresh())) if "valid" in self.parts else True
        except AssertionError:
            return False
        return bool(verdict or (verdict is None and self._task["valid_asserts"]))

    def answer(self, trial: Trial) -> None:
        case = trial.fresh()
        self.home.reached.clear()
        random.setstate(DICE)
        try:
            result = self.parts["reference"](case)
            result = result if type(result) in SCALARS else settled(result)[0]
            trial.expected = self._output(case, result) if result is None else result
        except Exception as error:
            if not is_deliberate(error):
                raise
            trial.raises = type(error)
        trial.is_copied = bool(self.home.reached)

    def _output(self, case: Any, result: Any) -> Any:
        if not self.in_place:
            return result
        return afterwards([*case.values()] if type(case) is dict else case, self.in_place)

    def judge(self, trial: Trial, seconds: float, *, doubts: bool = True) -> None:
        try:
            spare = within(self.patience, trial.fresh) if "check" in self.parts else None
            case = trial.case = within(self.patience, trial.fresh)
        except BaseException as error:
            trial.error, trial.is_ready = error, False
            return
        self.home.reached.clear()
        random.setstate(DICE)
        trial.part, began = "run", time.perf_counter()
        try:
            within(seconds, self._call, trial, case)
        except BaseException as error:
            trial.error = error
        trial.lines, trial.seconds = [*self.home.reached], time.perf_counter() - began
        trial.rolls_dice = trial.recipe[0] == "written" and random.getstate() != DICE
        try:
            if trial.error:
                self._judge_error(trial, trial.error)
            else:
                within(self.patience, self._judge_output, trial, spare, doubts)
        except BaseException as error:
            trial.error, trial.is_broken, trial.is_checked = error, True, False
        if trial.is_checked and trial.is_copied:
            self.notes.add(_COPIED)
        if is_idle := self._task["has_probes"] and not trial.lines and not trial.cause:
            self.notes.add(_UNCALLED)
        if trial.is_copied or is_idle:
            trial.is_checked = False
        if is_idle:
            trial.is_pinned = None

    def _call(self, trial: Trial, case: Any) -> None:
        result = self.subject.call(case)
        trial.form = "{}" if type(result) in SCALARS else form_of(result)
        result, trial.form = self.subject.settled(result)
        trial.output = self._output(case, result)

    def _judge_error(self, trial: Trial, error: BaseException) -> None:
        frames, kinds = self.home.frames(error), [kind.__name__ for kind in type(error).__mro__]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        if isinstance(error, Overtime):
            trial.cause = TOO_SLOW
        elif "denied" in denials.evidence(error):
            trial.cause = DENIED
        elif {frame.filename for frame in frames} == {HARNESS_FILE}:
            trial.is_broken = not isinstance(error, AssertionError)
            trial.cause = "" if trial.is_broken else f"{PROPERTY} run {place}"
        elif trial.raises:
            trial.is_checked = trial.raises.__name__ in kinds
            trial.cause = (
                "" if trial.is_checked else f"{REFERENCE} {trial.raises.__name__} {kinds[0]}"
            )
        elif trial.expected is not NOTHING or not re.search(
            rf"\b{kinds[0]}\b", self._task["foreseen"]
        ):
            if isinstance(error, TypeError) and not trial.lines:
                self.subject.check_arguments(trial.fresh())
            trial.cause = f"{CRASH} {kinds[0]} {place}"

    def _judge_output(self, trial: Trial, spare: Any, doubts: bool) -> None:
        output, expected = trial.output, trial.expected
        if trial.form.startswith("list(") and not self.in_place and not self.subject.run:
            if self.wants_container:
                trial.cause, trial.form = f"{PROPERTY} promise", "{}"
                trial.objection = "a list or the like, as its annotation or docstring promises"
                return
            self.notes.add(_DRAINED)
        if trial.raises:
            trial.cause = f"{REFERENCE} {trial.raises.__name__} {type(output).__name__}"
        elif expected is not NOTHING and self.agree(trial, expected, output):
            trial.is_checked = self._would_notice(trial)
        elif expected is not NOTHING and not (self.rules.several_answers and "check" in self.parts):
            trial.cause = f"{REFERENCE} {type(expected).__name__} {type(output).__name__}"
        elif self._consult and expected is NOTHING:
            trial.objection = self._consult(trial.recipe, None, self.harness.names.shown(output))
            trial.cause = f"{PROPERTY} checker" * bool(trial.objection)
        if "check" in self.parts and not trial.cause:
            self._check(trial, spare, doubts and not trial.is_checked)

    def noise(self, trial: Trial) -> float:
        """The error that rounding may leave in a result near zero, where large terms cancel."""
        written = re.findall(r"\d+\.\d+(?:e[-+]\d+)?|\b\d{1,30}\b", trial.text[:10_000])
        largest, scale = max(map(float, written), default=0.0), float(self._task["scale"])
        return _NOISE * max(scale, min(largest, _MOST_CANCELLED * scale or 1))

    def agree(self, trial: Trial, expected: Any, actual: Any, noise: float = 0.0) -> bool:
        if type(expected) is type(actual) and type(actual) in SCALARS and expected == actual:
            return True
        with contextlib.suppress(Exception):  # an object's own `==` may refuse
            noise = max(noise, self.noise(trial))
            if results.values_match(expected, actual, self.rules, noise):
                return True
        with contextlib.suppress(Exception):
            if same(actual, expected, *results.allowance(self.rules, noise)):
                return True
        shown = self.harness.names.shown
        return bool(
            self._consult and not self._consult(trial.recipe, shown(expected), shown(actual))
        )

    def _would_notice(self, trial: Trial) -> bool:
        """A checker that accepts anything, or a huge tolerance, leaves the reference blind."""
        if not self._notices:
            wrong = self.near_misses(trial.expected, ()) or [None]
            self._notices = not all(self.agree(trial, trial.expected, each) for each in wrong)
        return self._notices

    def objection(self, case: Any, output: Any) -> BaseException | None:
        try:
            verdict = awaited(self.parts["check"](case, output))
            if not accepts(verdict) or (verdict is None and self.check_form == "assert {}"):
                raise AssertionError(f"check returned {verdict!r:.200}")
        except Exception as error:
            return error
        return None

    def _check(self, trial: Trial, case: Any, doubts: bool) -> None:
        trial.part = "check"
        misses = self.near_misses(trial.output, case) if doubts else []  # before it can change them
        text = plain_text(trial.output) if doubts else None
        self.home.reached.clear()
        if error := self.objection(case, trial.output):
            frames, trial.error = self.home.frames(error), error
            is_own = any(frame.filename != HARNESS_FILE for frame in frames)
            if "denied" in denials.evidence(error):
                trial.cause = DENIED
            elif is_own or isinstance(error, AssertionError) or is_deliberate(error):
                trial.cause = f"{PROPERTY} {frames[-1].lineno if frames else ''}"
            trial.is_broken = not trial.cause and not trial.is_checked
        elif doubts:
            asks_again = bool(self.home.reached)
            passes = [self._lets_pass(trial, miss, asks_again) for miss in misses]
            trial.is_pinned = corruption.is_pinned(passes, self.rules)
            trial.slip = misses[passes.index(True)] if any(passes) else NOTHING
            self._recent.append(trial.output)
            if text and len(text) < 200:
                self._accepted[text] += 1
                if len(self._probes) < _MOST_PROBES or self._accepted[text] > 20:
                    self._probes.setdefault(text, (trial.fresh, trial.output))

    def _lets_pass(self, trial: Trial, miss: Any, asks_again: bool) -> bool:
        if not asks_again:
            return not self.objection(trial.fresh(), miss)
        case, asked = trial.fresh(), trial.fresh()
        with self.subject.answering(asked, miss, self.harness.globals):
            return not self.objection(case, miss)

    def near_misses(self, output: Any, case: Any) -> list[Any]:
        misses: list[Any] = []
        with contextlib.suppress(Exception):
            misses += corruption.near_misses(
                output, case if type(case) is tuple else (), self.rules
            )
        if plain_text(output) is not None:
            return misses
        held = [(k, v) for k, v in attributes(output).items() if k[0] != "_" and plain_text(v)]
        for name, value in held[:4]:
            with contextlib.suppress(Exception):
                wrong = corruption.corrupt(value, corruption.Change.FIRST_UP)
                if (miss := copy.copy(output)) is not output:
                    object.__setattr__(miss, name, wrong)
                    misses += [] if same(miss, output, None, 0) else [miss]
        for other in self._recent:
            with contextlib.suppress(Exception):
                misses += [other] if not same(other, output, None, 0) else []
        return misses

    def laxity(self) -> str:
        """An output, such as "impossible", that `check` takes on trust."""
        for text, _ in self._accepted.most_common(_MOST_PROBES):
            others = [fresh for other, (fresh, _) in self._probes.items() if other != text]
            if text in self._probes:
                with contextlib.suppress(Overtime):
                    output = self._probes[text][1]
                    if all(
                        not within(PATIENCE, self.objection, f(), copy.deepcopy(output))
                        for f in others
                    ):
                        return f"`check` accepts {text} for every case that was tried"
        return ""
