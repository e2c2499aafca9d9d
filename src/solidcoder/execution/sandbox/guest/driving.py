"""A harness's `run`, in the program's process."""

import builtins
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from solidcoder.execution.sandbox.guest import awaiting, loading, wire

HARNESS_FILE = "harness.py"
RUN = "run"
ORACLES = frozenset({"reference", "check"})
_USES = (
    2000  # of a hollow program, and more for a long case: `while not queue.empty()` would never end
)


class Driver:
    """Calls `run`, which sees the program's names, and `subjects` in place of some.

    With `is_hollow`, the subjects do nothing, and `run` loses its asserts.
    """

    def __init__(
        self, source: str, program: dict[str, Any], subjects: dict[str, Any], is_hollow: bool
    ) -> None:
        self._hollow = _Hollow() if is_hollow else None
        if is_hollow:
            subjects = dict.fromkeys(subjects, self._hollow)
        self._scope = loading.new_module("harness")
        self.module = sys.modules["harness"]
        hidden = ORACLES | vars(builtins).keys()
        self._scope.update({name: program[name] for name in program.keys() - hidden}, **subjects)
        self._error: BaseException | None = None
        try:
            code = loading.compile_source(source, HARNESS_FILE)
            if is_hollow:
                code = compile(source, HARNESS_FILE, "exec", dont_inherit=True, optimize=1)
            exec(code, self._scope)
        except BaseException as error:  # each case reports it, so that the program is not blamed
            self._error = error

    def __call__(self, case: Any) -> Any:
        if self._error:
            raise self._error.with_traceback(None)
        if self._hollow is not None:
            self._hollow._uses, self._hollow._most_uses = 0, _USES + 10 * len(repr(case))
        return awaiting.settled(self._scope[RUN](case))

    def remarks(self) -> wire.Message:
        """What a reply says about the last case, besides its result."""
        return {} if self._hollow is None else {"uses": self._hollow._uses}


def describe(error: BaseException) -> wire.Message:
    """An error is the program's if it arose in the program's code, or in what that called."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [file for file in files if file in (loading.PROGRAM_FILE, HARNESS_FILE)]
    if own[-1:] == [loading.PROGRAM_FILE]:
        return loading.describe(error)
    if isinstance(error, getattr(builtins, "BaseExceptionGroup", ())):  # from a group of tasks
        return describe(error.args[1][0])
    return loading.describe(error, HARNESS_FILE) | {"by_run": True}


class _Hollow:
    """Stands for a program that does nothing, and for all that such a program gives."""

    def __init__(self) -> None:
        self._uses, self._most_uses = 0, _USES

    def _use(self, /, *positional: Any, **named: Any) -> "_Hollow":
        self._uses += 1
        if self._uses > self._most_uses:
            raise RuntimeError("it waits for the program")
        return self

    __call__ = __getattr__ = __getitem__ = _use

    def __len__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __await__(self) -> Any:
        yield from ()
        return self

    def __deepcopy__(self, memo: object) -> "_Hollow":
        return self
