"""Load a harness, and make its cases. Each part that needs one gets it freshly built."""

import ast
import contextlib
import copy
import functools
import io
import pickle
import random
from collections.abc import Callable
from typing import Any

from solidcoder.execution.sandbox.guest import loading, tape
from solidcoder.execution.sandbox.guest.driving import HARNESS_FILE
from solidcoder.project.guest.calling import RUN, Site, Subject, awaited
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.frameworks import Database
from solidcoder.project.guest.looks import state
from solidcoder.project.guest.messages import Recipe
from solidcoder.project.guest.narrating import Narrator
from solidcoder.project.guest.rewriting import HOOK, rewritten

PARTS = ("generate", "valid", "reference", "check", "largest")
Maker = Callable[[], Any]
_DEFINING = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom


class _NotPlain(Exception):
    pass


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        raise _NotPlain


class Harness:
    def __init__(
        self, task: dict[str, Any], module: Any, database: Database, *, is_narrated: bool = False
    ) -> None:
        source, self._database = task["harness"], database
        loading.compile_source(source, HARNESS_FILE)  # for the lines of tracebacks
        self.narrator = Narrator(lambda: self.names)
        tree = rewritten(ast.parse(source)) if is_narrated else ast.parse(source)
        self.globals = {"__name__": "harness"} if is_narrated else loading.new_module("harness")
        self.globals[HOOK] = self.narrator  # type: ignore[assignment]
        exec(compile(tree, HARNESS_FILE, "exec", dont_inherit=True), self.globals)
        data = ast.Module([s for s in tree.body if not isinstance(s, _DEFINING)], [])
        self._data = compile(data, HARNESS_FILE, "exec", dont_inherit=True)
        found: dict[str, Any] = self.globals
        wanted = [part for part in PARTS if part not in task["dropped"]]
        self.parts = {part: found[part] for part in wanted if callable(found.get(part))}
        self.edges = [*(found.get("EDGE_CASES") or ())]
        self._unused_edges = set() if is_narrated else set(range(len(self.edges)))
        self.subject = Subject(task["shape"], module, found.get(RUN) if task["has_run"] else None)
        run = {RUN: found[RUN]} if self.subject.run else {}
        self.names = Names(vars(module), found, self.subject.top, run)
        self._rng = random.Random()
        self.choices: list[float] = []  # of the last case, if it was made from a tape

    def make(self, recipe: Recipe, *, is_taped: bool = False) -> Any:
        kind, *how = recipe
        self._database.reset()
        random.seed(how[0] if kind == "drawn" else 0)  # for a harness that ignores its `rng`
        if kind == "written":
            return self.read(self.subject.site(how[0]))[0]
        if kind == "edge":
            return self._edge(how[0])
        if kind == "largest":
            return awaited(self.parts["largest"](random.Random(how[0])))
        rng: random.Random = self._rng
        if kind == "taped":
            rng = tape.replaying(how[0])
        elif how[2] or is_taped:
            rng = tape.skewed(how[0]) if how[2] else tape.Tape(how[0])
        else:
            rng.seed(how[0])
        case = awaited(self.parts["generate"](rng, how[1]))
        self.choices = getattr(rng, "made", [])
        return case

    def _edge(self, index: int) -> Any:
        if index not in self._unused_edges:
            exec(self._data, self.globals)
            self.edges = [*self.globals["EDGE_CASES"]]
            self._unused_edges = set(range(len(self.edges)))
        self._unused_edges.discard(index)
        return self.edges[index]

    def forget_edges(self) -> None:
        self._unused_edges = set()

    def read(self, site: Site) -> tuple[Any, dict[str, Any]]:
        """The case that it gives the subject, and its variables."""
        script = ast.Module([*site.before, site.last], [])
        names = self.names.for_code(ast.unparse(script))
        exec(compile(ast.Module(site.before, []), "example", "exec"), names)
        keywords = [ast.keyword(name or None, node) for name, node in site.named.items()]
        call = ast.Expression(ast.Call(ast.Name("__taken__", ast.Load()), site.given, keywords))
        names["__taken__"] = lambda *given, **named: ([*given], named)
        given, named = eval(compile(ast.fix_missing_locations(call), "example", "eval"), names)
        return self.subject.case_of(given, named, self._models), names

    @functools.cached_property
    def _models(self) -> list[Any]:
        """Only their forms are wanted."""
        models = [*self.edges]
        for seed in range(20 * (not self.subject.run)):
            with contextlib.suppress(Exception):
                models.append(self.parts["generate"](random.Random(seed), 2))
        return models

    def know_forms(self) -> None:
        """Before a case is read, since learning them would disturb it."""
        self._models  # noqa: B018

    def open(self, recipe: Recipe) -> tuple[Maker, str]:
        """What makes a copy of the case, and a text that tells it from other cases."""
        if recipe[0] == "written":
            self.know_forms()
        first = self.make(recipe)
        self.subject.arguments(first)
        if self._database.is_used:  # its rows are part of the case
            return functools.partial(self.make, recipe), state(first)
        with contextlib.suppress(_NotPlain, RecursionError, ValueError):
            _PlainPickler(frozen := io.BytesIO()).dump(first)
            if recipe[0] == "edge":  # nothing will touch it
                self._unused_edges.add(recipe[1])
            return functools.partial(pickle.loads, frozen.getvalue()), repr(first)
        text, second = state(first), self.make(recipe)
        if state(second) != text:  # it holds the time, say
            return functools.partial(copy.deepcopy, first), text
        spare = [first, second] if first is not second else []
        return (lambda: spare.pop() if spare else self.make(recipe)), text
