"""The worker's handle on one tree's confined process, which may crash, hang or lie."""

import functools
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Checker, Example
from solidcoder.core.wording import last_line
from solidcoder.execution.judge import checker
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.child import Child
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import is_denial, parse_message
from solidcoder.project.guest.messages import Loaded
from solidcoder.project.trees import Tree

T = TypeVar("T")

IMPORT_SECONDS = 60.0
SPARE_SECONDS = 15.0  # beyond its own watch on a call: for a harness, or a database that is made
_GUEST = "solidcoder.project.guest.main"
_MOST_LINKS = 300
_HARNESS_MB = 512


@dataclass(frozen=True)
class Work:
    """What a process is started for."""

    tree: Tree
    module: str = ""
    conftest: str = ""  # from the root
    sources: Mapping[str, str] = field(default_factory=dict)  # in the place of those files' text
    probes: tuple[tuple[str, frozenset[int]], ...] = ()  # lines, by file
    limits: Limits = Limits()  # noqa: RUF009
    checker: Checker | None = None
    clock: float = 0.0  # the time that it is told; 0: the real one
    tests: tuple[str, ...] = ()
    moves: tuple[tuple[str, str, str, str], ...] = ()  # the old module and name, and the new
    hash_seed: int = 0
    more: Mapping[str, Any] = field(default_factory=dict)  # for the harness


class Unloadable(ProgramFailed):
    pass


class Trouble(ProgramFailed):
    """An order raised an exception, and its process lives."""


class Process:
    """It starts when it is first needed, and again after something has ended it."""

    def __init__(self, sandbox: Sandbox, work: Work) -> None:
        self._sandbox, self.work = sandbox, work
        self._life = ExitStack()
        self._child: Child | None = None
        self._is_loading = False
        self.loaded, self.cost = Loaded(), Cost()
        self.on_start: Callable[[], object] = lambda: None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self) -> None:
        if self._child:
            self.cost.add(self._child.end())
        self._life.close()
        self._child = None

    def start(self) -> None:
        """It then loads while others do."""
        if self._child and not self._child.ending:
            return
        self.end()
        work, tree = self.work, self.work.tree
        limits = Limits(work.limits.cpu_seconds + 600, work.limits.memory_mb + _HARNESS_MB)
        self._child = self._life.enter_context(self._sandbox.fork(limits, None, _policy(work)))
        _furnish(self._child.folder, tree.root)
        self._child.send(wire.dump(_task(work)))
        self._is_loading = True

    def load(self) -> None:
        """Raises Unloadable."""
        self.start()
        if not self._is_loading:
            return
        self._is_loading = False
        try:
            self.loaded = self.receive(Loaded, IMPORT_SECONDS)
        except ProgramFailed as failure:
            raise Unloadable(failure.verdict, failure.detail) from None
        if trouble := self.loaded.trouble:
            self.end()
            raise Unloadable(
                Verdict.DENIED if self.loaded.is_denial else Verdict.RUNTIME_ERROR, trouble
            )
        self.on_start()

    def ask(self, kind: type[T], *order: Any, seconds: float = 0.0) -> T:
        """Raises ProgramFailed. `seconds` is what the order itself allows the project's code."""
        self.send(*order)
        return self.receive(kind, seconds + SPARE_SECONDS)

    def send(self, *order: Any) -> None:
        self.load()
        assert self._child
        self._child.send(wire.dump({"order": order}))

    def receive(self, kind: type[T], seconds: float) -> T:
        child = self._child
        assert child
        child.meter.restart(seconds)
        while (payload := child.receive()) is not None:
            match message := parse_message(payload):
                case {"consult": [str(given), str() | None as expected, str(actual)]}:
                    child.send(wire.dump({"objection": self._objection(given, expected, actual)}))
                    continue
                case {"trouble": str(trouble)}:
                    raise Trouble(Verdict.RUNTIME_ERROR, trouble)
            self._shelve(message.get("compiled"))
            with suppress(ValidationError, KeyError, RecursionError):
                checked: T = _adapter(cast("Any", kind)).validate_python(message["value"])
                return checked
            self.end()
            raise ProgramFailed(Verdict.RUNTIME_ERROR, "the program wrote to the judge's channel")
        raise ProgramFailed.by_ending(child.end(), self.work.limits)

    def denial(self, evidence: list[dict[str, str]]) -> str:
        """What the sandbox kept from it, which the user's own call would have had."""
        for each in evidence:
            if each.get("unset") in self.work.tree.set_up.kept_back:
                return f"it read the variable {each['unset']}; pass that with --env {each['unset']}"
            if is_denial(each, self.work.tree.root):
                return f"it met {each.get('denied') or 'the lack of ' + each['missing']}"
        return ""

    def _objection(self, given: str, expected: str | None, actual: str) -> str:
        assert self.work.checker
        example = Example("a case", given, actual if expected is None else expected)
        try:
            return checker.objection(self._sandbox, self.work.checker, example, actual) or ""
        except checker.AnswerRefused as refusal:
            return str(refusal)

    def _shelve(self, compiled: object) -> None:
        """Not from a program under test, which could leave something there for its rivals."""
        if (
            compiled
            and isinstance(compiled, str)
            and self.work.tree.shelf
            and not self.work.sources
        ):
            with tempfile.NamedTemporaryFile("w", dir=self.work.tree.shelf, delete=False) as file:
                file.write(compiled)
            os.rename(file.name, f"{file.name}.code")


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _policy(work: Work) -> Policy:
    tree, environment = work.tree, work.tree.environment
    readable = (*environment.libraries, *environment.packages, tree.shelf, *tree.readable)
    return Policy(
        readable,
        python=environment.python,
        listable=(tree.root, *filter(os.path.isdir, environment.editable)),
        links=tree.links,
        guest=_GUEST,
        hash_seed=work.hash_seed,
    )


def _task(work: Work) -> wire.Message:
    tree, set_up = work.tree, work.tree.set_up

    def if_there(name: str) -> str:
        return name if os.path.isfile(os.path.join(tree.root, name)) else ""

    task = {name: getattr(tree, name) for name in ("root", "imports_from", "shunned", "shelf")}
    task |= {"mode": _GUEST, "packages": tree.environment.packages, "harness": ""}
    task |= {"config": if_there(set_up.config), "options": set_up.options}
    task |= {"variables": dict(set_up.variables), "conftest": if_there(work.conftest)}
    task |= {name: getattr(work, name) for name in ("module", "sources", "clock", "tests", "moves")}
    task |= {"probes": [(path, sorted(lines)) for path, lines in work.probes]}
    return task | {"has_checker": bool(work.checker), **work.more}


def _furnish(folder: str, root: str) -> None:
    """Its working folder is its own to write in, and shows the project's files by their names."""
    with suppress(OSError):
        for name in sorted(name for name in os.listdir(root) if name[0] != ".")[:_MOST_LINKS]:
            os.symlink(os.path.join(root, name), os.path.join(folder, name))


def cannot_import(name: str, tree: Tree, verdict: Verdict, detail: str) -> InputError:
    outside = [p for p in tree.environment.withheld if not Path(p).is_relative_to(tree.root)]
    advice = "If that is the wrong environment, name the right one with --python."
    if reach.is_bounded():  # and so there is no --python
        advice = f"If it needs what lies outside this server's folders, {reach.WIDEN}."
    elif outside:
        advice = (
            f"That environment may have come with the project, so it cannot open {outside[0]}; "
            "to trust it, give it as --python."
        )
    elif verdict is Verdict.DENIED:
        advice = "The sandbox denies the network, processes, and hidden and git-ignored files."
    elif "environ" in detail or "ImproperlyConfigured" in detail:
        advice = "If it needs a variable, pass that with --env NAME."
    python, why = tree.environment.shown, last_line(detail).rstrip(".")
    return InputError(f"{name} cannot be imported in the sandbox with {python}: {why}. {advice}")
