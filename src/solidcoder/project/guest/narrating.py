"""Write down what a piece of code does to objects, as the lines that a person would write.

The code has been through `rewriting`. Its own functions are followed into; what it calls
elsewhere becomes a step. Plain values are written as literals where they are used, so no loop or
random choice remains.
"""

import ast
import builtins
import contextlib
import functools
import inspect
import keyword
import operator
import random
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType, GeneratorType, MethodType
from typing import Any

from solidcoder.project import scripts
from solidcoder.project.guest.expressions import Names, rest_of
from solidcoder.project.guest.looks import CONTAINERS, SCALARS, Unwritable, literal

_MARK = re.compile(r"\0(\d+)\0")  # no literal holds this character unescaped
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_OPERATORS |= {"pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^", "lshift": "<<"}
_OPERATORS |= {"rshift": ">>", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_ON_DATA = (len, min, max, abs, sum, round, sorted, int, float, str, list, tuple, dict, set, range)
_MOST_STEPS, _LONGEST_STEP = 3000, 4000


@dataclass
class Step:
    text: str | None  # with a mark for each earlier step that it uses; None: it cannot be written
    uses: set[int]
    result: Any = None
    error: BaseException | None = None
    is_statement: bool = False
    is_read: bool = False  # of an attribute or an item
    name: str = ""  # that its result should have
    remark: str = ""


class Narrator:
    def __init__(self, names: Callable[[], Names], *, stands_alone: bool = False) -> None:
        """A script that `stands_alone` holds the code's own functions and classes."""
        self._names, self._stands_alone = names, stands_alone
        self._sources: dict[CodeType | type, str] = {}  # of what was rewritten
        self.steps: list[Step] = []
        self._made_by: dict[int, int] = {}  # by an object's id
        self._users: dict[int, list[int]] = {}
        self._depth = 1  # above 0 within another's code, and while nothing is wanted
        self._last_step = 0
        self._writing: set[int] = set()
        self.on_step: Callable[[Step], None] = lambda step: None

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        self.steps, self._made_by, self._users = [], {}, {}
        self.resume()
        try:
            yield
        finally:
            self.pause()

    def resume(self) -> None:
        self._depth, self._last_step = 0, len(self.steps) + _MOST_STEPS

    def pause(self) -> None:
        self._depth = 1

    def watched(self, value: Any) -> Any:
        is_data = type(value) in (*CONTAINERS, range) and id(value) not in self._made_by
        is_idle = self._depth or is_data or len(self.steps) > self._last_step
        return value if is_idle or issubclass(type(value), random.Random) else _Stand(self, value)

    def noting(self, source: str) -> Callable[[Any], Any]:
        def note(defined: Any) -> Any:
            self._sources[_key_of(defined)] = source
            return defined

        return note

    def update(self, name: str, target: Any, value: Any) -> Any:
        work = getattr(operator, f"i{name}")
        if self._depth or type(target) in CONTAINERS:
            return work(target, value)
        is_in_place = hasattr(type(target), f"__i{name}__")
        form = (
            f"operator.i{name}({{}}, {{}})" if is_in_place else f"({{}}) {_OPERATORS[name]} ({{}})"
        )
        return self.do(form, work, target, value)

    def call(self, function: Any, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if type(function) in (FunctionType, MethodType) and _key_of(function) in self._sources:
            return function(*given, **named)
        if _expects_an_error(function) and len(given) > 1:
            return function(given[0], _Stand(self, given[1]), *given[2:], **named)
        if function is getattr and len(given) == 2:
            return getattr(_Stand(self, given[0]), given[1])
        owner = getattr(function, "__self__", None) if inspect.isroutine(function) else None
        if (type(owner) in CONTAINERS and id(owner) not in self._made_by) or isinstance(
            owner, random.Random
        ):
            return function(*given, **named)
        is_on_data = all(type(each) in SCALARS or type(each) in CONTAINERS for each in given)
        if is_on_data and any(function is each for each in _ON_DATA):
            return function(*given, **named)
        if owner is not builtins and not any(function is each for each in (enumerate, zip, map)):
            given = tuple(map(self._drained, given))
        form = ", ".join(["{}"] * len(given) + ["**{}"] * bool(named))
        operands = (function, *given, *[named] * bool(named))
        return self.do(f"({{}})({form})", lambda *_: function(*given, **named), *operands)

    def _drained(self, value: Any) -> Any:
        """A generator of the code's own would run within the call, where no step is taken down."""
        is_lazy = type(value) in (GeneratorType, zip, map, enumerate)
        is_lazy &= getattr(value, "__name__", "<genexpr>") == "<genexpr>"
        return iter([*value]) if is_lazy else value

    def do(self, form: str, work: Callable[..., Any], *operands: Any, **kind: bool) -> Any:
        if self._depth or SCALARS.issuperset(map(type, operands)):
            return work(*operands)
        self._depth += 1
        step = self._step(form, operands, kind)
        try:
            step.result = work(*operands)
        except Exception as error:
            step.error = error
            raise
        finally:
            self._depth -= 1
            self._keep(step)
        return step.result

    def _step(self, form: str, operands: Sequence[Any], kind: dict[str, bool]) -> Step:
        """Written before it is done, since it may change its operands."""
        texts = []
        for operand in operands:
            try:
                texts.append(self.written(operand))
            except Exception:  # it cannot be written
                form = ""
        text = form.format(*texts) if form else None
        uses = {int(number) for each in texts for number in _MARK.findall(each)}
        return Step(text if text and len(text) < _LONGEST_STEP else None, uses, **kind)  # type: ignore[arg-type]

    def _keep(self, step: Step) -> None:
        number, result = self._add(step), step.result
        self._depth += 1
        self.on_step(step)
        self._depth -= 1
        is_part = step.uses and (step.is_read or (step.text or "").endswith("]"))
        if is_part and type(result) in (list, dict, set):  # to change it is to change its owner
            self._made_by.setdefault(id(result), number)
        elif type(result) in (list, tuple) and not step.is_read:
            for index, item in enumerate(result[:50]):
                if self._is_new(item):
                    self._keep(Step(f"\0{number}\0[{index}]", {number}, item, is_read=True))
        elif self._is_new(result) and step.text:
            self._made_by[id(result)] = number

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        for used in step.uses:
            self._users.setdefault(used, []).append(len(self.steps) - 1)
        return len(self.steps) - 1

    def _is_new(self, value: Any) -> bool:
        is_data = type(value) in SCALARS or type(value) in CONTAINERS
        return not is_data and id(value) not in self._made_by

    def written(self, value: Any) -> str:
        """Raises Unwritable."""
        if id(value) in self._made_by:
            is_named = inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)
            step = self.steps[self._made_by[id(value)]]
            if (is_named or (step.is_read and not step.uses)) and (
                name := self._names().name_of(value)
            ):
                return name
            if step.is_read and not step.uses and step.text:  # such as `math.pi`
                return step.text
            return f"\0{self._made_by[id(value)]}\0"
        if type(value) in SCALARS or type(value) in CONTAINERS:
            return literal(value, self.written)
        if type(value) is slice:
            return f"slice{self.written((value.start, value.stop, value.step))}"
        if isinstance(value, FunctionType | type) and (source := self._sources.get(_key_of(value))):
            return self._definition(value, source)
        if type(value) is type(iter([])):
            return f"iter({self.written(rest_of(value))})"
        return self._names().expression(value)

    def _definition(self, defined: Any, source: str) -> str:
        """With the values of its defaults, and of the variables around it, written in."""
        node: Any = ast.parse(source).body[0]
        node = node.value if isinstance(node, ast.Expr) else node
        if id(defined) in self._writing or any(type(n) is ast.Nonlocal for n in ast.walk(node)):
            raise Unwritable
        self._writing.add(id(defined))
        try:
            texts = {n: self._shared(n, v) for n, v in self._outer(defined, node).items()}
        finally:
            self._writing.discard(id(defined))
        for each in ast.walk(node):
            if isinstance(each, ast.Name) and each.id in texts:
                each.id = f"({texts[each.id]})"
        if isinstance(defined, FunctionType):
            defaults = map(self.written, defined.__defaults__ or ())
            node.args.defaults = [ast.Name(f"({text})") for text in defaults]
        text = ast.unparse(node)
        if isinstance(node, ast.Lambda):
            return f"({text})"
        step = Step(text, _marks_in(text), defined, is_statement=True, name=node.name)
        self._made_by[id(defined)] = number = self._add(step)
        return f"\0{number}\0"

    def _outer(self, defined: Any, node: ast.AST) -> dict[str, Any]:
        outer: dict[str, Any] = {}
        if self._stands_alone:
            known = getattr(defined, "__globals__", None) or vars(sys.modules[defined.__module__])
            own = {getattr(n, "arg", None) for n in ast.walk(node)}
            own |= {
                n.id
                for n in ast.walk(node)
                if type(getattr(n, "ctx", 0)) is ast.Store and isinstance(n, ast.Name)
            }
            outer = {name: known[name] for name in {*scripts.reads(node)} - own if name in known}
        if isinstance(defined, FunctionType):
            cells = zip(defined.__code__.co_freevars, defined.__closure__ or (), strict=True)
            outer |= {name: cell.cell_contents for name, cell in cells}
        return {name: outer[name] for name in sorted(outer) if name != defined.__name__}

    def _shared(self, name: str, value: Any) -> str:
        """A list that a function may change needs a variable."""
        if type(value) in (list, dict, set) and id(value) not in self._made_by:
            text = self.written(value)
            self._made_by[id(value)] = self._add(Step(text, _marks_in(text), value, name=name))
        return self.written(value)

    def variable(self, name: str, value: Any) -> str:
        """As `written`, but always a variable for what could be changed."""
        text = self._shared(name, value)
        if type(value) in SCALARS or _MARK.fullmatch(text) or callable(value):
            return text
        if type(value) in (tuple, frozenset) or self._names().name_of(value):
            return text
        return f"\0{self._add(Step(text, _marks_in(text), value, name=name))}\0"

    def needed(self, text: str) -> set[int]:
        """The steps that make what the text uses."""
        return self._with_sources(_marks_in(text))

    def _with_sources(self, numbers: set[int]) -> set[int]:
        waiting = [*numbers]
        for number in waiting:
            waiting += self.steps[number].uses - numbers
            numbers |= self.steps[number].uses
        return numbers

    def touching(self, needed: set[int], counts: Callable[[Step], bool] = bool) -> list[int]:
        """The other steps that may have changed those objects, of those that `counts` takes."""
        related, found, waiting = set(needed), set(), [*needed]
        for used in waiting:
            for number in self._users.get(used, ()):
                step = self.steps[number]
                if step.text and number not in related and (step.is_read or counts(step)):
                    waiting += (new := self._with_sources({number}) - related)
                    related |= new
                    found |= set() if step.is_read else {number}
        return sorted(found)

    def script(self, numbers: Collection[int], last: str) -> str:
        """Those steps and all that they use, and then `last`. Raises Unwritable."""
        lines = []
        for line, step in self.lines(numbers, last):
            if step and step.error:
                kind = self._names().name_of(type(step.error)) or "Exception"
                line = f"with contextlib.suppress({kind}):\n    {line}"
            lines.append(line)
        return readable("\n".join(lines))

    def lines(self, numbers: Collection[int], last: str) -> Iterator[tuple[str, Step | None]]:
        chosen = sorted(self._with_sources({*numbers, *self.needed(last)}))
        texts = [self.steps[number].text or "" for number in chosen]
        if not all(texts):
            raise Unwritable
        used = {int(number) for text in (*texts, last) for number in _MARK.findall(text)}
        taken = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", " ".join([*texts, last])))
        taken |= {"case", "output", *vars(builtins)}
        spelled: dict[int, str] = {}

        def filled(text: str) -> str:
            return _MARK.sub(lambda mark: spelled[int(mark[1])], text)

        for number, text in zip(chosen, texts, strict=True):
            step = self.steps[number]
            if step.is_read and inspect.isroutine(step.result):  # a method, which is called later
                spelled[number] = filled(text)
            elif step.is_statement and step.name:
                spelled[number] = step.name
                yield filled(text), None
            elif number in used:
                wish = step.name or type(step.result).__name__
                taken.add(name := scripts.free_name(_WISHES.get(wish, wish), taken))
                spelled[number] = name
                yield f"{name} = {filled(text)}", None
            else:
                yield filled(text), step
        yield filled(last), None


_WISHES = {"list": "items", "tuple": "items", "dict": "table", "set": "members", "str": "text"}
_WISHES |= {"DataFrame": "frame", "ndarray": "array", "datetime": "moment", "date": "day"}


def _key_of(defined: Any) -> Any:
    return defined if isinstance(defined, type) else getattr(defined, "__code__", None)


def _expects_an_error(function: Any) -> bool:
    is_function = type(function) in (FunctionType, MethodType)
    return is_function and function.__name__ in ("raises", "assertRaises")


def _marks_in(text: str) -> set[int]:
    return set(map(int, _MARK.findall(text)))


def readable(script: str) -> str:
    """With `f(a=1)` for `f(**{'a': 1})`, and `x[1:]` for `x[slice(1, None, None)]`."""
    tree = ast.parse(script)
    for node in ast.walk(tree):
        match node:
            case ast.Call(keywords=[*others, ast.keyword(None, ast.Dict(keys, values))]):
                names = [str(getattr(key, "value", "")) for key in keys]
                if all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
                    node.keywords = [*others, *map(ast.keyword, names, values)]
            case ast.Subscript(slice=ast.Call(ast.Name("slice"), [_, _, _] as bounds)):
                kept: list[Any] = [None if getattr(b, "value", 0) is None else b for b in bounds]
                node.slice = ast.Slice(*kept)
    return scripts.joined(tree.body)


class _Stand:
    """Stands for a value during one operation."""

    def __init__(self, narrator: Narrator, value: Any) -> None:
        object.__setattr__(self, "pair", (narrator, value))

    def __getattribute__(self, name: str) -> Any:
        narrator, value = _pair(self)
        if type(value) in SCALARS:
            return getattr(value, name)
        return narrator.do(f"({{}}).{name}", lambda it: getattr(it, name), value, is_read=True)

    def __setattr__(self, name: str, item: Any) -> None:
        _do(self, f"({{}}).{name} = {{}}", lambda it, _: setattr(it, name, item), item)

    def __delattr__(self, name: str) -> None:
        _do(self, f"del ({{}}).{name}", lambda it: delattr(it, name))

    def __call__(self, /, *given: Any, **named: Any) -> Any:
        narrator, function = _pair(self)
        return narrator.call(function, given, named)

    def __contains__(self, item: Any) -> Any:
        return _do(self, "({1}) in ({0})", operator.contains, item)


def _pair(stand: _Stand) -> tuple[Narrator, Any]:
    pair: tuple[Narrator, Any] = object.__getattribute__(stand, "pair")
    return pair


def _do(stand: _Stand, form: str, work: Callable[..., Any], *others: Any) -> Any:
    narrator, value = _pair(stand)
    return narrator.do(form, work, value, *others)


_FORMS = {name: f"({{}}) {sign} ({{}})" for name, sign in _OPERATORS.items()}
_FORMS |= {"getitem": "({})[{}]", "setitem": "({})[{}] = {}", "delitem": "del ({})[{}]"}
_FORMS |= {"neg": "-({})", "pos": "+({})", "invert": "~({})"}
for _name, _form in _FORMS.items():
    _work = getattr(operator, f"__{_name}__")
    setattr(_Stand, f"__{_name}__", functools.partialmethod(_do, _form, _work))
