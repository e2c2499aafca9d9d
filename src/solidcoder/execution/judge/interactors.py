"""Run a program against an interactor, and say whose fault a bad end is."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.resources import files

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.core.wording import brief, last_line
from solidcoder.execution.judge import checker, compare, corruption
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.dialogue import Dialogue, Stall, converse
from solidcoder.execution.sandbox.limits import Limits, Overrun
from solidcoder.execution.sandbox.programs import launcher
from solidcoder.execution.sandbox.scripts import Launch, Run, Setting, fed

INTERACT = "interact"
NEEDED = (
    "An interactive problem needs a judge to talk to: give --interactor PROGRAM, "
    "or a harness that defines interact(case, say, hear)."
)
_OUTPUT = "output"
_CRASH = re.compile(r"(?m)^(?:Exception in thread|panic: |fatal error: |Node\.js v|Traceback \()")
_REFUSAL = "-1"  # what a judge may say at the end of its input, having held nothing back
_TAKES_THREE = re.compile(
    r"argv\[3\]|args\[2\]|(,\s*\w+){2}\s*=\s*sys\.argv\[1:|(,\s*\w+){3}\s*=\s*sys\.argv\b"
)
_FIRST_LINES, _LAST_LINES, _LONGEST_LINE = 6, 16, 70
_FLUSH = "flush=True in Python, endl in C++, fflush(stdout) in C"


def interactor_of(problem: Problem) -> Checker | None:
    """The problem's own, or its harness in that role."""
    if problem.rules.interactor or not (problem.rules.interactive and problem.harness):
        return problem.rules.interactor
    return _playing(problem.harness.source)


@functools.lru_cache(maxsize=4)
def _playing(source: str) -> Checker | None:
    if not any(INTERACT in syntax.names_bound(each) for each in syntax.statements(source)):
        return None
    player = (files("solidcoder.execution.sandbox.guest") / "playing.py").read_text("utf-8")
    return Checker(Program(f"{player}\nplay({source!r})\n"))


@dataclass(frozen=True)
class Interactor:
    """With one test's input. Its own faults are raised with the verdict BROKEN_TEST."""

    sandbox: Sandbox
    rule: Checker
    rules: Rules
    test: Example

    @staticmethod
    def of(sandbox: Sandbox, problem: Problem, test: Example) -> "Interactor":
        if not (rule := interactor_of(problem)):
            raise InputError(NEEDED)
        return Interactor(sandbox, rule, problem.rules, test)

    def talk_to(self, program: Launch, limits: Limits) -> Dialogue:
        return converse(self.sandbox, program, self._launch(), limits, self._accepts)

    def judge(self, dialogue: Dialogue, check_ending: Callable[[Run], None]) -> None:
        """Raises ProgramFailed, with the dialogue, unless the program passes."""
        try:
            if dialogue.stall:
                self._blame_stall(dialogue, dialogue.stall)
            if dialogue.ended_first:
                check_ending(dialogue.program)
            if objection := self._objection(dialogue):
                raise ProgramFailed(Verdict.WRONG_ANSWER, objection)
            check_ending(dialogue.program)
            if objection := self._objection_to_report(dialogue):
                raise ProgramFailed(Verdict.WRONG_ANSWER, objection)
        except ProgramFailed as failure:
            raise ProgramFailed(failure.verdict, failure.detail, shown(dialogue)) from None

    def report(self, dialogue: Dialogue) -> str:
        """What testlib's interactors leave for a checker."""
        return dialogue.judge.files.get(_OUTPUT, "")

    def objection_to_silence(self) -> str | None:
        run = fed(self._launch(), "")
        return self._objection(Dialogue(run, run, [], ended_first=True, stall=None))

    def would_notice(self, said: str, others: tuple[str, ...] = ()) -> bool:
        """Does it refuse a program that says the same, but for one answer?

        `others` are what programs said on other inputs, whose last answers are tried too.
        """
        return self._passes(said) and not any(map(self._passes, _near_misses(said, others)))

    def check_sight(self, said: str, report: str) -> None:
        """Raises its fault where nothing judged the answers in a dialogue that it accepted."""
        if self.rules.checker or (report.strip() and self.test.output.strip()):
            return
        if report.strip():
            fault = "it leaves the answers to a checker; give one, or the test's .out file"
        elif said.strip() and self._passes(""):
            fault = "it accepts wrong answers, and none; it must reject by its exit status"
        else:
            return
        if all(map(self._passes, _near_misses(said, ()))):
            raise _fault(fault)

    def _passes(self, said: str) -> bool:
        run = fed(self._launch(), said)
        with contextlib.suppress(InputError):
            return self._accepts(run) and not self._complaint(run.files.get(_OUTPUT, ""))
        return False

    def _launch(self) -> Launch:
        assert self.rule.program
        checker.prepare(self.sandbox, self.rule, "interactor")
        if self.rule.convention == "kattis":
            setting = checker.kattis_setting(self.rule, self.test)
        else:
            given = {"input": self.test.input, "answer": self.test.output}
            third = ["answer"] * _reads_answer(self.rule.program.code)
            setting = Setting(["input", _OUTPUT, *third], given, [_OUTPUT])
        limits = Limits(2 * (self.rules.time_limit or Limits.cpu_seconds) + 3)
        return launcher(self.sandbox, self.rule.program, limits, replace(setting, is_secret=True))

    def _accepts(self, run: Run) -> bool:
        status = checker.ACCEPTS[self.rule.convention]
        return not (run.raised or run.ending.overrun) and run.ending.exit_code == status

    def _objection(self, dialogue: Dialogue) -> str | None:
        run, convention = dialogue.judge, self.rule.convention
        if self._accepts(run):
            return None
        status = run.ending.exit_code
        early = (
            "the program had ended, and the interactor was still reading\n" * dialogue.ended_first
        )
        messages = (*(run.files.get(name, "") for name in checker.MESSAGES), run.stderr)
        said = next(filter(None, map(str.strip, messages)), "")
        if run.raised:
            reason = last_line(run.raised.traceback)
            is_objection = "AssertionError" in run.raised.kinds or _trips_over(dialogue, reason)
            if is_objection and dialogue.was_heard:
                return f"{early}the interactor raised {reason}"
            raise _fault(f"it raised {reason}")
        is_rejection = convention == "oj" or status in checker.REJECTS[convention]
        if (
            is_rejection
            and dialogue.was_heard
            and not (run.ending.overrun or _CRASH.search(run.stderr))
        ):
            return f"{early}the interactor says: {said or 'rejected'}"
        advice = "" if run.ending.overrun else checker.advice(convention, status)
        advice += " before it read anything" * (not dialogue.was_heard)
        raise _fault(f"it {run.ending.describe()}{advice}" + f": {brief(said, 200)}" * bool(said))

    def _blame_stall(self, dialogue: Dialogue, stall: Stall) -> None:
        if dialogue.judge.ending.overrun is Overrun.IDLE:
            raise _fault(f"it {Overrun.IDLE.value}")
        if dialogue.program.ending.overrun is Overrun.IDLE:
            raise ProgramFailed(Verdict.TIME_LIMIT, f"the program {Overrun.IDLE.value}")
        by_judge, last = dialogue.turns[-1] if dialogue.turns else (None, "\n")
        if by_judge and not last[-1].isspace():
            raise _fault("both sides waited, and its last line had no line end")
        is_refusal = by_judge is not False and stall.judge.strip() == _REFUSAL
        if stall.judge.strip() and not (is_refusal or (by_judge and stall.program)):
            raise _fault(f"both sides waited, and it had not flushed {brief(stall.judge)!r}")
        if held := stall.program.strip():
            raise ProgramFailed(
                Verdict.MISSING_FLUSH,
                f"both sides waited, and {brief(held)!r} came only once the program's input was "
                f"closed\nflush after each line ({_FLUSH}), and read no further than the reply",
            )
        raise ProgramFailed(
            Verdict.DEADLOCK,
            "the program waits for input, while the interactor waits for a whole line from it\n"
            "it reads too much, or prints too little, or does not flush",
        )

    def _objection_to_report(self, dialogue: Dialogue) -> str | None:
        complaint = self._complaint(self.report(dialogue))
        if complaint and not self.rules.checker:
            # One that judges for itself may write anything there, such as a count of queries.
            bare = Interactor(self.sandbox, self.rule, self.rules, Example("", self.test.input, ""))
            return None if bare.would_notice(dialogue.program.stdout) else complaint
        return complaint

    def _complaint(self, report: str) -> str | None:
        rules, answer = self.rules, self.test.output
        if rules.checker and rules.checker.program:
            test = Example(self.test.name, self.test.input, answer or report)
            return checker.objection(self.sandbox, rules.checker, test, report)
        if report.strip() and answer.strip() and not compare.outputs_match(answer, report, rules):
            difference = compare.first_difference(answer, report, rules)
            wrote = f"the interactor wrote {brief(report)!r} for the answer {brief(answer)!r}"
            return f"{wrote}\n{difference}".strip()
        return None


@functools.lru_cache(maxsize=4)
def _reads_answer(source: str) -> bool:
    """As testlib.h does. Another may want exactly two arguments."""
    return bool(_TAKES_THREE.search(source))


def _trips_over(dialogue: Dialogue, reason: str) -> bool:
    """Did an interactor in Python raise for want of input, or over something that was said?"""
    if dialogue.ended_first:
        return bool(re.match(r"EOFError|StopIteration|ValueError.*(''|got 0\))$", reason))
    last = next((said for is_judge, said in reversed(dialogue.turns) if not is_judge), None)
    if last is None or not reason.startswith("ValueError"):
        return False
    quoted = re.search(r": b?'(.*?)(?:\\n)?'$", reason)
    return quoted[1] in last if quoted else "values to unpack" in reason


def _fault(reason: str) -> ProgramFailed:
    return ProgramFailed(Verdict.BROKEN_TEST, reason)


def _near_misses(said: str, others: tuple[str, ...]) -> Iterator[str]:
    lines, places = _answers_in(said)
    lasts = {theirs[found[-1]] for theirs, found in map(_answers_in, others)}
    for place in dict.fromkeys((places[-1], places[0], places[len(places) // 2])):
        changes = (corruption.Change.LAST_DOWN, corruption.Change.LONGER)
        wrong = {corruption.corrupt(lines[place], change) for change in changes}
        for each in sorted((wrong | lasts if place == places[-1] else wrong) - {lines[place]}):
            yield "".join([*lines[:place], each, *lines[place + 1 :]])


def _answers_in(said: str) -> tuple[list[str], list[int]]:
    """Its lines, and which are answers: the last, and those with a mark that sets it apart."""
    lines = said.splitlines(keepends=True) or [""]
    filled = [n for n, line in enumerate(lines) if line.strip()] or [0]
    if len(filled) > 1 and re.fullmatch(r"(?i)\W*(done|end|bye)\W*", lines[filled[-1]]):
        filled.pop()
    mark = re.match(r"\s*(!|[^\W\d]+ )", lines[filled[-1]])
    marked = [n for n in filled if mark and lines[n].startswith(mark[0])]
    is_telling = marked and (marked != filled or "!" in lines[marked[0]])
    return lines, marked if is_telling else filled[-1:]


def shown(dialogue: Dialogue) -> str:
    lines = [
        f"{'judge:  ' if is_judge else 'program:'} {line[:_LONGEST_LINE]}"
        + "..." * (len(line) > _LONGEST_LINE)
        for is_judge, said in dialogue.turns
        for line in said.splitlines()
    ]
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [f"[... {left_out:,} lines ...]"]
    return "\n".join(lines) or "(nothing was said)"
