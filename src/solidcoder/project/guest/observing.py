"""Run a script, and report all that a caller could see, to be held against another tree's."""

import ast
import contextlib
import functools
import inspect
import io
import opcode
import re
import types
from collections.abc import AsyncIterator
from typing import Any

from solidcoder.execution.sandbox.guest import denials
from solidcoder.project import scripts
from solidcoder.project.guest.calling import awaited
from solidcoder.project.guest.chance import Chance
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.frameworks import Database
from solidcoder.project.guest.helpers import collected
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.looks import HANGS, PLAIN, RAISES, REFUSES, Looker, attributes, state
from solidcoder.project.guest.messages import Look, Seen
from solidcoder.project.guest.patience import Overtime, within

PRINTED = "capsys.readouterr().out"
_LONGEST_SHOWN = 2000


class Observer:
    def __init__(self, home: Home, names: Names, database: Database, chance: Chance) -> None:
        self._home, self._names, self._database, self._chance = home, names, database, chance
        self._looker = Looker(home.defines, self._failure, home.root)
        self._variables: dict[str, Any] = {}
        self._seen = Seen()

    def observe(
        self, script: str, seconds: float, is_quiet: bool = False, is_brief: bool = False
    ) -> Seen:
        """If it `is_quiet`, nothing is looked at before the last line, as in a test."""
        seen = self._seen = Seen()
        self._database.reset()
        self._chance.reset()
        self._looker.is_cut, self._looker.is_brief = False, is_brief
        self._home.unset.clear()
        printed = io.StringIO()
        names = self._names.for_code(script)
        names["capsys"] = types.SimpleNamespace(
            readouterr=lambda: types.SimpleNamespace(out=printed.getvalue())
        )
        lines, reached, self._variables = scripts.statements(script), set[int](), {}
        with contextlib.redirect_stdout(printed):
            for index, line in enumerate(lines):
                self._home.reached.clear()
                goes_on = self._carry_out(line, names, seconds, index == len(lines) - 1, is_quiet)
                seen.entered += [index] * bool(self._home.reached)
                reached |= self._home.reached
                if not goes_on:
                    break
            else:
                with contextlib.suppress(Overtime):
                    within(seconds, self._look_back, is_quiet)
        if printed.getvalue():
            seen.after[PRINTED] = self._looker.look(printed.getvalue())
        seen.reached, seen.needs = [*reached], self._chance.used()
        seen.needs += ["database"] * self._database.is_used + ["room"] * self._looker.is_cut
        seen.evidence += [{"unset": name} for name in self._home.unset]
        return seen

    def _carry_out(
        self, line: str, names: dict[str, Any], seconds: float, is_last: bool, is_quiet: bool
    ) -> bool:
        """Whether the lines after it can run."""

        def work() -> Look | None:
            code, name, is_value = _compiled(line)
            value = eval(code, names)
            if name:
                self._variables[name] = names[name]
            if not is_value:
                return None
            if type(value) in (list, dict, set) and is_last and not line.isidentifier():
                self._seen.after |= {
                    f"({line}) is {variable}": self._looker.look(held is value)
                    for variable, held in self._variables.items()
                    if type(held) is type(value)
                }
            form = "{}"
            if isinstance(value, AsyncIterator):
                value, form = collected(value), "collected({})"
            if inspect.iscoroutine(value):
                return "awaitable", "", {f"asyncio.run({form})": self._awaited(value, is_quiet)}
            return self._look(value, is_quiet) if is_last or not is_quiet else None

        try:
            self._seen.ends.append(within(seconds, work))
        except Overtime:
            self._seen.ends.append((HANGS, "", {}))
            return False
        except BaseException as error:
            self._seen.ends.append(self._failure(error))
            return not re.match(r"\w+ = |@|(def|class|import|from) ", line)
        return True

    def _awaited(self, coroutine: Any, is_shown: bool) -> Look:
        try:
            return self._look(awaited(coroutine), is_shown)
        except Exception as error:
            return self._failure(error)

    def _look(self, value: Any, is_shown: bool) -> Look:
        text = self._names.shown(value)[:_LONGEST_SHOWN] if is_shown else ""
        kind, literal, parts = self._looker.look(value)
        return kind, literal or text, parts

    def _look_back(self, is_quiet: bool) -> None:
        self._seen.private = hash(state([*self._variables.values()]))
        for name, value in () if is_quiet else self._variables.items():
            self._seen.after[name] = self._looker.look(value)

    def _failure(self, error: BaseException) -> Look:
        """Its text is the exception's class, and its one part the name that a test can use."""
        place = error.__traceback__
        while place and place.tb_next:
            place = place.tb_next
        code = place.tb_frame.f_code if place else None
        is_raise = place and code and code.co_code[place.tb_lasti] == opcode.opmap["RAISE_VARARGS"]
        is_meant = is_raise and code and self._home.owns(code.co_filename)
        self._seen.evidence += filter(None, [denials.evidence(error)])
        self._seen.traceback = self._home.describe(error)
        kinds = (kind for kind in type(error).__mro__ if kind.__name__[0] != "_")
        kind = next(kinds)
        name = self._names.name_of(kind) or "Exception"
        held = attributes(error) if self._home.defines(type(error)) else {}
        facts: dict[str, Look] = {  # a text is likely to be a message
            f".{key}": (PLAIN, repr(value), {})
            for key, value in held.items()
            if key.isidentifier() and key[0] != "_" and type(value) in (int, bool)
        }
        return REFUSES if is_meant else RAISES, kind.__name__, {name: ("", "", {}), **facts}

    def variables(self, script: str, seconds: float) -> dict[str, Any]:
        """As it leaves them."""
        self.observe(script, seconds, is_quiet=True)
        return self._variables


@functools.lru_cache(maxsize=4096)
def _compiled(line: str) -> tuple[types.CodeType, str | None, bool]:
    """And the variable that it sets, and whether it has a value."""
    (statement,) = (tree := ast.parse(line)).body
    if isinstance(statement, ast.Expr):
        return compile(ast.Expression(statement.value), "example", "eval"), None, True
    name = scripts.assigned(statement) if isinstance(statement, ast.Assign) else None
    return compile(tree, "example", "exec"), name, False
