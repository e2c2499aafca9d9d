"""New scripts from known ones: other arguments, more calls, fewer."""

import ast
import functools
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from solidcoder.core import syntax
from solidcoder.project import scripts
from solidcoder.project.guest.messages import Member, Parameter
from solidcoder.project.literals import ABSENT, Literals, value_of

_FORMS = {"__call__": "{on}({all})", "__getitem__": "{on}[{last}]", "__len__": "len({on})"}
_FORMS |= {"__setitem__": "{on}[{first}] = {last}", "__delitem__": "del {on}[{last}]"}
_FORMS |= {"__contains__": "{last} in {on}", "__hash__": "{last} in {{{on}}}"}
_FORMS |= {
    "__enter__": "with {on}:\n pass",
    "__exit__": "with contextlib.suppress({last}):\n with {on}:\n  raise {last}\n print('handled')",
}
_FORMS |= {
    f"__{name}__": f"{name}({{on}})" for name in ("reversed", "next", "repr", "str", "bool", "abs")
}
_FORMS |= {"__iter__": "list({on})", "__copy__": "copy.copy({on})"}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "or": "|", "and": "&", "xor": "^"}
_ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_WITH_A_PEER = {
    f"__{name}__": f"{{on}} {sign} {{last}}" for name, sign in (_SIGNS | _ORDERS).items()
}
_FORMS |= _WITH_A_PEER
_FORMS |= {f"__r{name}__": f"{{last}} {sign} {{on}}" for name, sign in _SIGNS.items()}
_MOST_CALLS, _MOST_STATEMENTS, _LONGEST = 6, 25, 3000
_MOST_KEPT = 40
_DEFINES = re.compile(r"@|(def|class|async|import|from) ")


@dataclass(frozen=True)
class Script:
    text: str
    is_wild: bool = False  # some argument's type is a guess


@dataclass
class _Slot:
    """A place in a script where another value could stand."""

    holder: Any
    key: Any
    parameter: Parameter | None = None  # if it is a whole argument
    is_typed: bool = False
    name: tuple[str, object] | None = None  # of what is called, and of the argument

    @property
    def node(self) -> ast.expr:
        found: ast.expr = self.holder[self.key]
        return found

    def put(self, text: str) -> None:
        self.holder[self.key] = syntax.expression(text) or self.node


class Varier:
    def __init__(
        self,
        rng: random.Random,
        known: Iterable[str],
        constants: Iterable[Any] = (),
        text: str = "",
    ) -> None:
        """Its material is the `known` scripts, the `constants`, and the literals in `text`."""
        self._rng, self._members = rng, dict[str, Member]()
        self._arguments: dict[tuple[str, object], list[str]] = {}
        self._uses: dict[str, list[str]] = {}  # lines that use one variable, by its name
        self._literals = Literals(rng, constants, text)
        self._is_wild, self._learnt = False, set[str]()
        self.wanted: set[str] = set()  # the members that inserted calls should favour
        for script in known:
            self.learn(script)

    def know(self, members: Iterable[Member]) -> None:
        self._members |= {f"{m.owner}.{m.name}".lstrip("."): m for m in members}

    def learn(self, script: str) -> None:
        variables = {*filter(None, map(scripts.variable_of, scripts.statements(script)))}
        for line in (line for line in scripts.statements(script) if line not in self._learnt):
            self._learnt.add(line)
            used = {*scripts.reads(_parsed(line))} & variables
            if len(used) == 1 and not scripts.variable_of(line):
                uses = self._uses.setdefault(used.pop(), [])
                uses += [line] * (len(uses) < _MOST_KEPT)
            for slot in self._slots(_parsed(line)):
                self._literals.add(value_of(slot.node))
                kept = self._arguments.setdefault(slot.name, []) if slot.name else None
                if kept is not None and len(kept) < _MOST_KEPT:
                    kept += {ast.unparse(slot.node)} - {*kept}

    def with_other_argument(self, script: str) -> str:
        """Only a plain argument of its last call: `valid` may not look inside an object."""
        *before, last = scripts.statements(script)
        call = getattr(statement := _parsed(last), "value", None)
        given = [*getattr(call, "args", ()), *(k.value for k in getattr(call, "keywords", ()))]
        slots = (slot for slot in self._slots(statement) if slot.node in given)
        plain = [slot for slot in slots if value_of(slot.node) is not ABSENT]
        for slot in self._rng.sample(plain, bool(plain)):
            slot.put(self._literals.near(value_of(slot.node)))
        return "\n".join([*before, ast.unparse(statement)])

    def with_fuller_values(self, script: str) -> str:
        """Each of the same type, and none empty or zero."""
        body = ast.parse(script).body
        for slot in [slot for statement in body for slot in self._slots(statement)]:
            value = value_of(slot.node)
            is_due = value not in (ABSENT, None) and (not value or self._rng.random() < 0.3)
            if is_due and value_of(text := self._literals.like(value)):
                slot.put(text)
        return scripts.joined(body)

    def with_more_calls(self, script: str) -> str:
        lines = scripts.statements(script)
        for _ in range(self._rng.randint(1, _MOST_CALLS)):
            self._insert_call(lines, len(lines))
        return "\n".join(lines)

    def first_call(self, member: Member) -> Script:
        self._is_wild = False
        return Script(self._call(member, []) or "None", self._is_wild)

    def mutated(self, script: Script) -> Script:
        lines, self._is_wild = scripts.statements(script.text), script.is_wild
        ways = (self._change_value, self._change_arguments, self._insert_call, self._change_order)
        weights = (10, 3, 6, 3) if any(map(scripts.variable_of, lines)) else (10, 3, 0, 0)
        for way in self._rng.choices(ways, weights, k=self._rng.choice((1, 1, 1, 2, 2, 3, 4))):
            way(lines)
        text = "\n".join(lines)
        return Script(text, self._is_wild) if len(text) < _LONGEST else script

    def _slots(self, statement: ast.stmt) -> Iterator[_Slot]:
        for node in scripts.eager(statement):
            if isinstance(node, ast.Lambda | ast.FunctionDef):
                yield from _numbers_in(node)
            elif isinstance(node, ast.Assign):
                yield from self._within(_Slot(vars(node), "value"), is_whole=False)
            elif isinstance(node, ast.Call) and value_of(node) is ABSENT:
                yield from self._of_call(node)
            elif isinstance(node, ast.Subscript) and not _is_class(node.value):
                yield from self._within(_Slot(vars(node), "slice"))
            elif isinstance(node, ast.BinOp | ast.Compare):
                right = (
                    (vars(node), "right") if isinstance(node, ast.BinOp) else (node.comparators, 0)
                )
                for holder, key in ((vars(node), "left"), right):
                    yield from self._within(_Slot(holder, key), is_whole=False)

    def _of_call(self, call: ast.Call) -> Iterator[_Slot]:
        callee = ast.unparse(call.func)
        if callee.endswith(("import_module", "suppress")):
            return
        member, name = self._members.get(callee), callee.rpartition(".")[2]
        parameters = member.parameters if member else []
        places: list[tuple[Any, Any, object]] = [(call.args, n, n) for n in range(len(call.args))]
        places += [(vars(keyword), "value", keyword.arg) for keyword in call.keywords]
        for holder, key, label in places:
            matching = (
                p
                for n, p in enumerate(parameters)
                if label == p.name or (label == n and p.by_position)
            )
            parameter = next(matching, None)
            is_typed = bool(parameter and parameter.is_typed)
            yield from self._within(_Slot(holder, key, parameter, is_typed, (name, label)))

    def _within(self, slot: _Slot, *, is_whole: bool = True) -> Iterator[_Slot]:
        node = slot.node
        if is_whole or not isinstance(node, ast.Call | ast.Attribute | ast.Subscript | ast.BinOp):
            yield from [slot] * (not isinstance(node, ast.Starred | ast.Slice))
        for items in (getattr(node, field, ()) for field in ("elts", "keys", "values")):
            for index in (n for n, item in enumerate(items[:30]) if item):
                yield from self._within(_Slot(items, index, None, slot.is_typed))

    def _some_line(self, lines: list[str]) -> int:
        """Often the last."""
        plain = [n for n, line in enumerate(lines) if not line.startswith("class ")] or [0]
        return self._rng.choice((plain[-1], self._rng.choice(plain)))

    def _change_value(self, lines: list[str], index: int | None = None) -> None:
        index = self._some_line(lines) if index is None else index
        if not (slots := [*self._slots(statement := _parsed(lines[index]))]):
            return
        slot = self._rng.choice([s for s in slots if s.name] * 2 + slots)
        value, way, rng = value_of(slot.node), self._rng.random(), self._rng
        items = getattr(slot.node, "elts", None)
        if value is not ABSENT and value is not None and way < 0.7:
            slot.put(self._literals.like(value))
        elif items and way < 0.6:  # of objects
            items[:] = rng.choice(
                ([], items[:1], items[1:], items[::-1], [*items, rng.choice(items)])
            )
        elif way < 0.9 or slot.is_typed:
            slot.put(self._argument(slot.parameter, slot.name, lines[:index], slot.node))
        else:
            self._is_wild = True
            slot.put(self._literals.unlike(value))
        lines[index] = ast.unparse(statement)

    def _argument(
        self,
        parameter: Parameter | None,
        name: tuple[str, object] | None,
        before: Sequence[str],
        present: ast.expr | None = None,
    ) -> str:
        """From its annotation, from other calls, or else from what the script has."""
        rng, variables = self._rng, [*filter(None, map(scripts.variable_of, before))]
        seen = [*self._arguments.get(name, ())] if name else []
        seen += self._arguments.get((name[0], parameter.name), ()) if name and parameter else ()
        seen = [
            text
            for text in seen
            if not text.isidentifier() or text in (*variables, "None", "True", "False")
        ]
        known = [*(parameter.samples if parameter else ()), *seen]
        is_typed = bool(parameter and parameter.is_typed)
        if known and rng.random() < (0.75 if is_typed else 0.55):
            return str(rng.choice(known))
        own = [value for line in before for value in _values_in(line)]
        models = [value for text in known if (value := value_of(text)) is not ABSENT]
        if present is not None and value_of(present) not in (ABSENT, None):
            models.append(value_of(present))
        if models and (is_typed or rng.random() < 0.7):
            model = rng.choice(models)
            alike = [value for value in own if type(value) is type(model)]
            return (
                self._literals.written(rng.choice(alike))
                if alike and rng.random() < 0.6
                else self._literals.like(model)
            )
        if is_typed or (present is not None and rng.random() < 0.7):
            return ast.unparse(present) if present else rng.choice(known or ["None"])
        self._is_wild, way = True, rng.random()
        if variables and way < 0.25:
            return rng.choice(variables)
        if own and way < 0.75:
            value = rng.choice(own)
            return self._literals.written(value) if way < 0.6 else self._literals.like(value)
        return self._literals.unlike(ABSENT)

    def _change_arguments(self, lines: list[str]) -> None:
        """Add an optional one, leave one out, or give them to a subclass."""
        statement = _parsed(lines[index := self._some_line(lines)])
        calls = (node for node in scripts.eager(statement) if isinstance(node, ast.Call))
        known = [(call, m) for call in calls if (m := self._members.get(ast.unparse(call.func)))]
        if not known:
            return
        call, member = self._rng.choice([*known, known[0]])
        name, given = member.name.rpartition(".")[2], {keyword.arg for keyword in call.keywords}
        later = [
            p for n, p in enumerate(member.parameters) if n >= len(call.args) or not p.by_position
        ]
        others = {key for callee, key in self._arguments if callee == name and isinstance(key, str)}
        others -= {parameter.name for parameter in member.parameters}
        absent = [
            p
            for p in (*later, *map(Parameter, sorted(others)))
            if p.by_name and p.name not in given
        ]
        if member.heirs and self._rng.random() < 0.4:
            call.func = ast.Name(self._rng.choice(member.heirs))
        elif absent and self._rng.random() < 0.75:
            parameter = self._rng.choice(absent)
            text = self._argument(parameter, (name, parameter.name), lines[:index])
            call.keywords.append(ast.keyword(parameter.name, ast.Name(f"({text})")))
        elif member.takes_more and self._rng.random() < 0.6:
            text = self._argument(None, (name, max(len(call.args) - 1, 0)), lines[:index])
            call.args.append(ast.Name(f"({text})"))
        elif call.keywords:
            del call.keywords[self._rng.randrange(len(call.keywords))]
        elif len(call.args) > sum(parameter.is_required for parameter in member.parameters):
            call.args.pop()
        lines[index] = _one_line(ast.unparse(statement)) or lines[index]

    def _insert_call(self, lines: list[str], at: int | None = None) -> None:
        at = self._rng.choice((len(lines), self._rng.randint(1, len(lines)))) if at is None else at
        variables = {*map(scripts.variable_of, lines[:at])}
        members = [member for member in self._members.values() if member.owner in variables]
        wanted = [member for member in members if member.name in self.wanted]
        known = [
            line for name in sorted(filter(None, variables)) for line in self._uses.get(name, ())
        ]
        if known and len(lines) < _MOST_STATEMENTS and self._rng.random() < 0.35:
            lines.insert(at, self._rng.choice(known))
            if self._rng.random() < 0.5:
                self._change_value(lines, at)
        elif members and len(lines) < _MOST_STATEMENTS:
            member = self._rng.choice(wanted if wanted and self._rng.random() < 0.45 else members)
            lines[at:at] = filter(None, [self._call(member, lines[:at])])

    def _call(self, member: Member, before: Sequence[str]) -> str | None:
        name, given = member.name.rpartition(".")[2], []
        if member.is_property:
            return _one_line(f"{member.owner}.{member.name}".lstrip("."))
        for index, parameter in enumerate(member.parameters):
            may_be_added = parameter.by_name and name not in _FORMS and self._rng.random() < 0.2
            if parameter.is_required or may_be_added:
                text = self._argument(parameter, (name, index), before)
                is_bare = parameter.is_required and parameter.by_position
                given.append(f"({text})" if is_bare else f"{parameter.name}=({text})")
        is_open = member.takes_more and all(text[0] == "(" for text in given)
        for index in range(self._rng.randint(0, 2) * is_open):
            given.append(f"({self._argument(None, (name, index), before)})")
        if name in (*_WITH_A_PEER, "__hash__") and self._rng.random() < 0.5:
            given = [*self._peers(member.owner, before)] or given
        ends = {"first": (given or ["0"])[0], "last": (given or [member.owner])[-1]}
        form = _FORMS.get(member.name, "{on}.{name}({all})" if member.owner else "{name}({all})")
        form = "{on}.{name}{last}" if name.endswith("=") else form
        return _one_line(
            form.format(on=member.owner, name=member.name, all=", ".join(given), **ends)
        )

    def _peers(self, variable: str, before: Sequence[str]) -> Iterator[str]:
        """One that is made as the variable was, or nearly."""
        for line in [line for line in before if line.startswith(f"{variable} = ")][-1:]:
            (self._change_value, self._change_arguments, len)[self._rng.randrange(3)](
                made := [line]
            )
            yield f"({made[0].partition(' = ')[2]})"

    def _change_order(self, lines: list[str]) -> None:
        """Drop a call, or make it again."""
        if not (calls := [n for n, line in enumerate(lines) if not scripts.variable_of(line)]):
            return
        index = self._rng.choice(calls)
        if len(calls) > 1 and self._rng.random() < 0.4:
            del lines[index]
        elif len(lines) < _MOST_STATEMENTS:
            lines.insert(at := self._rng.randint(index, len(lines)), lines[index])
            if self._rng.random() < 0.6:
                self._change_value(lines, at)


def _numbers_in(function: ast.AST) -> Iterator[_Slot]:
    for node in ast.walk(function):
        for field in ("left", "right", "body", "value"):
            if type(getattr(getattr(node, field, None), "value", None)) in (int, float):
                yield _Slot(vars(node), field, is_typed=True)


def _is_class(node: ast.expr) -> bool:
    """By convention. Its subscript is then a type."""
    return str(getattr(node, "attr", ""))[:1].isupper()


def _parsed(line: str) -> ast.stmt:
    return ast.parse(line).body[0]


def _one_line(text: str) -> str | None:
    """None if it is no statement: a process may give any text as a name or a sample."""
    body = syntax.statements(text)
    return ast.unparse(body[0]) if len(body) == 1 else None


@functools.lru_cache(maxsize=4096)
def _values_in(line: str) -> list[Any]:
    nodes = () if _DEFINES.match(line) else scripts.eager(_parsed(line))
    return [value for node in nodes if (value := value_of(node)) is not ABSENT][:30]
