"""A judged case in words and as a test. Both begin with the same script."""

import ast
import contextlib
import linecache
import traceback
from typing import Any

from solidcoder.execution.judge import results
from solidcoder.execution.sandbox.guest.driving import HARNESS_FILE
from solidcoder.project import scripts
from solidcoder.project.guest.calling import Site
from solidcoder.project.guest.judging import (
    CRASH,
    DENIED,
    NOTHING,
    PROPERTY,
    REFERENCE,
    TOO_SLOW,
    Judge,
    Trial,
)
from solidcoder.project.guest.looks import CONTAINERS, SCALARS, Unwritable, state
from solidcoder.project.guest.messages import Judged

_LONGEST_EXPECTED, _LONGEST_LOCAL = 2000, 200
_VERDICTS = {CRASH: "runtime error", TOO_SLOW: "time limit", DENIED: "denied"}


def described(judge: Judge, trial: Trial, script: str) -> Judged:
    shown, kind, error = judge.harness.names.shown, trial.cause.partition(" ")[0], trial.error
    writer = _Writer(judge, trial, script)
    judged = Judged(writer.script, "passed", trial.cause, lines=trial.lines, test=writer.test())
    judged.is_checked = trial.is_checked or bool(trial.is_pinned)
    if trial.raises or trial.expected is not NOTHING:
        judged.expected = (
            f"raises {trial.raises.__name__}" if trial.raises else shown(trial.expected)
        )
    judged.actual = "" if trial.output is NOTHING else shown(trial.output)
    if kind:
        judged.verdict = _VERDICTS.get(kind, "wrong answer")
    if trial.is_broken or not trial.is_ready:
        judged.verdict = "broken test"
        judged.detail = (
            judge.home.describe(error) if error else "the harness does not call it valid"
        )
    elif kind == PROPERTY and error:
        judged.expected, judged.detail = _claim(judge, error)
    elif trial.cause == f"{PROPERTY} promise":
        judged.expected, judged.actual = trial.objection, f"<an iterator of {judged.actual}>"
    elif kind == PROPERTY:
        judged.expected, judged.detail = "what the checker accepts", trial.objection
    elif kind == REFERENCE and error:
        judged.actual = f"raises {judge.home.describe(error).splitlines()[-1]}"
    elif kind == REFERENCE and not trial.raises:
        with contextlib.suppress(Exception):
            judged.detail = results.first_difference(trial.expected, trial.output, judge.rules)
    elif kind and error:
        judged.verdict = "memory limit" if isinstance(error, MemoryError) else judged.verdict
        judged.detail = judge.home.describe(error)
        if kind == TOO_SLOW:
            judged.detail = f"{judged.detail.rpartition(chr(10))[0]}\nit was stopped here".strip(
                "\n"
            )
    return judged


def _claim(judge: Judge, error: BaseException) -> tuple[str, str]:
    """The harness's statement that failed, and what is known of why."""
    places = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in places if frame.f_code.co_filename == HARNESS_FILE]
    if not own:
        return "check(...)", str(error)
    frame, line = own[-1]
    nodes = ast.walk(ast.parse("".join(linecache.getlines(HARNESS_FILE))))
    around = [
        n for n in nodes if isinstance(n, ast.stmt) and n.lineno <= line <= (n.end_lineno or 0)
    ]
    statement = max(around, key=lambda node: (node.lineno, node.col_offset))
    names = [name for name in dict.fromkeys(scripts.reads(statement)) if name in frame.f_locals]
    facts = [
        f"{name} = {judge.harness.names.shown(frame.f_locals[name])[:_LONGEST_LOCAL]}"
        for name in names
        if name not in ("case", "output")
    ]
    is_own = judge.home.frames(error)[-1].filename != HARNESS_FILE
    said = judge.home.describe(error) if is_own else str(error)
    return ast.unparse(statement), "\n".join(filter(None, [*facts, said]))


class _Writer:
    def __init__(self, judge: Judge, trial: Trial, script: str) -> None:
        self._judge, self._trial, self._names = judge, trial, judge.harness.names
        site = self._with_variables(judge.subject.site(script))
        self._nodes = [*site.given, *site.named.values()]
        self._set_up = [*map(ast.unparse, site.before)]
        is_seeded = self._set_up[-1:] == ["random.seed(0)"]
        self._before = self._set_up + ["random.seed(0)"] * (trial.rolls_dice and not is_seeded)
        self._call = trial.form.format(ast.unparse(site.call))
        self.script = "\n".join([*self._before, self._call])

    def _with_variables(self, site: Site) -> Site:
        """For the arguments that are the output."""
        for index in self._judge.in_place:
            node = [*site.given, *site.named.values()][index : index + 1]
            if node and not isinstance(node[0], ast.Name):
                whole = ast.Module([*site.before, site.last], [])
                taken = {*scripts.reads(whole), *filter(None, map(scripts.assigned, site.before))}
                name = scripts.free_name(self._judge.subject.name_at(index), taken)
                last = scripts.replaced(site.last, node[0], ast.Name(name, ast.Load()))
                lines = [*map(ast.unparse, site.before), f"{name} = {ast.unparse(node[0])}"]
                site = self._judge.subject.site("\n".join([*lines, ast.unparse(last)]))
        return site

    def test(self) -> str:
        trial, parts = self._trial, self._judge.parts
        lines, output = [*self._before], self._call
        if trial.cause == f"{PROPERTY} promise":
            return "\n".join([*lines, f"assert not isinstance({output}, Iterator | MappingView)"])
        if trial.raises:
            return "\n".join([*lines, *self._raising(trial.raises)])
        if self._judge.in_place:
            lines.append(self._call)
            output = self._afterwards(lambda index: ast.unparse(self._nodes[index]))
        is_law = trial.cause.startswith(PROPERTY) or self._judge.rules.several_answers
        if trial.expected is not NOTHING and not (is_law and "check" in parts):
            lines += self._comparing(output)
        elif "check" in parts:
            verdict = f"check({self._case()}, output)"
            lines += [f"output = {output}", *self._again(), self._judge.check_form.format(verdict)]
        elif not self._judge.in_place:
            lines.append(f"{output}  # it must not raise")
        return "\n".join(lines)

    def _afterwards(self, write: Any) -> str:
        texts = [*map(write, self._judge.in_place)]
        return str(texts[0]) if len(texts) == 1 else f"({', '.join(texts)})"

    def _case(self) -> str:
        texts, case = [*map(ast.unparse, self._nodes)], self._trial.fresh()
        if self._judge.subject.run:
            return texts[0]
        if type(case) is dict:
            return f"{{{', '.join(f'{k!r}: {v}' for k, v in zip(case, texts, strict=False))}}}"
        return f"({', '.join(texts)}{',' * (len(texts) == 1)})"

    def _again(self) -> list[str]:
        """The harness is given the arguments as they were before the call."""
        return self._set_up if self._trial.has_changed_case else []

    def _raising(self, kind: type[BaseException]) -> list[str]:
        if kind.__module__ != "harness" and (name := self._names.name_of(kind)):
            return [f"with pytest.raises({name}):", f"    {self._call}"]
        by_name = f"assert {kind.__name__!r} in [kind.__name__ for kind in raised.type.__mro__]"
        return ["with pytest.raises(Exception) as raised:", f"    {self._call}", by_name]

    def _comparing(self, output: str) -> list[str]:
        judge, expected = self._judge, self._trial.expected
        relative, absolute = results.allowance(judge.rules, judge.noise(self._trial))
        allowed, lines = f"{relative}, {absolute:.3g}", list[str]()
        try:
            if len(wanted := self._names.expression(expected)) > _LONGEST_EXPECTED:
                raise Unwritable
        except Unwritable:
            lines, output = [f"output = {output}", *self._again()], "output"
            wanted = f"reference({self._case()})"
            wanted = f"list({wanted})" if type(expected) is list else wanted
            if judge.in_place:
                lines += [f"reference(case := {self._case()})"]
                wanted = self._afterwards(lambda index: f"case[{index}]")
        if judge.rules.any_order and type(expected) is list:
            form = (
                "sorted(map(sorted, {}))" if judge.rules.any_inner_order else "sorted({}, key=repr)"
            )
            output, wanted = form.format(output), form.format(wanted)
        if expected is None or type(expected) is bool:
            return [f"assert {output} {'is' if expected is None else '=='} {wanted}"]
        if _has_plain_equality(expected):
            return [*lines, f"assert {output} == {wanted}"]
        return [*lines, f"assert same({output}, {wanted}, {allowed})"]


def _has_plain_equality(value: Any) -> bool:
    """Would `==` say what the search's comparison does?"""
    kind = type(value)
    if kind in CONTAINERS:
        return all(map(_has_plain_equality, value.values() if kind is dict else value))
    if kind in SCALARS:
        return kind not in (float, complex)
    is_compared = kind.__eq__ is not object.__eq__ or hasattr(kind, "__members__")  # type: ignore[comparison-overlap]
    is_exact = not hasattr(kind, "shape") and not any(c in state(value) for c in (".", "nan"))
    return is_compared and is_exact
