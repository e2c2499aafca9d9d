"""Make this process the project's: its import paths and variables, with probes in chosen files."""

import ast
import base64
import builtins
import contextlib
import functools
import hashlib
import importlib.util
import inspect
import linecache
import marshal
import os
import site
import sys
import time
import traceback
import zlib
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from solidcoder.execution.sandbox.guest.driving import HARNESS_FILE
from solidcoder.execution.sandbox.guest.watch import PROBE
from solidcoder.project.guest.messages import PROBES_A_FILE
from solidcoder.project.guest.rewriting import rewritten

_FRAMES_SHOWN = 6
_WORTH_KEEPING = 0.1  # seconds of compiling


class Home:
    """Making one takes over the process."""

    def __init__(self, task: dict[str, Any]) -> None:
        self.root: str = task["root"]
        self._base: str = task["imports_from"][0]
        self._packages = tuple(p for p in task["packages"] if not self.root.startswith(p))
        self._top: str = task["module"].partition(".")[0]
        self._sources: dict[str, str] = task["sources"]  # in the place of their files' text
        self._probes = {path: (n, set(lines)) for n, (path, lines) in enumerate(task["probes"])}
        self._names = {os.path.basename(path) for path in (*self._sources, *self._probes)}
        self.rewrites: Callable[[str], bool] = lambda path: False  # for a narrator
        self.reached: set[int] = set()
        self.unset: list[str] = []  # variables that the project's code looked for in vain
        self._shelved = _read_shelf(task["shelf"])
        self._compiled: dict[str, bytes] = {}
        self._compiling = 0.0

        # The project may be another version of ours, and tools such as freezegun read every module.
        for name in [name for name in sys.modules if name.partition(".")[0] == "solidcoder"]:
            del sys.modules[name]
        sys.modules.pop(task["module"], None)
        os.environ.update({"HOME": os.getcwd(), "TMPDIR": os.getcwd(), **task["variables"]})
        sys.dont_write_bytecode = True
        for folder in task["packages"]:
            site.addsitedir(folder)
        sys.path[:] = [*task["imports_from"], *(p for p in sys.path if p not in task["shunned"])]
        sys.meta_path.insert(0, self)
        setattr(builtins, PROBE, self.reached.add)
        self._take_over_loading()
        self._watch_variables()

    def owns(self, file: str) -> bool:
        if self.root.endswith("-packages"):
            return file.startswith((f"{self.root}/{self._top}/", f"{self.root}/{self._top}.py"))
        return file.startswith(f"{self.root}/") and not file.startswith(self._packages)

    def modules(self) -> list[Any]:
        return [m for m in [*sys.modules.values()] if self.owns(_file_of(m))]

    def defines(self, kind: type) -> bool:
        return self.owns(_file_of(sys.modules.get(kind.__module__)))

    def frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        """Those in the project's code and the harness."""
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        return [
            traceback.FrameSummary(code.co_filename, line, code.co_name, lookup_line=False)
            for code, line in places
            if code.co_filename == HARNESS_FILE or self.owns(code.co_filename)
        ]

    def describe(self, error: BaseException) -> str:
        traceback.clear_frames(error.__traceback__)  # after a MemoryError, this makes room
        lines = traceback.format_list(self.frames(error)[-_FRAMES_SHOWN:])
        lines += traceback.format_exception_only(error)
        return "".join(line[:1000] for line in lines).replace(f"{self.root}/", "").rstrip()

    def compiled(self) -> str:
        """For the shelf. A fresh checkout has no bytecode, and no process here can write any."""
        if self._compiling < _WORTH_KEEPING:
            return ""
        packed, self._compiled, self._compiling = marshal.dumps(self._compiled), {}, 0.0
        return base64.b64encode(zlib.compress(packed, 1)).decode()

    def keep_old_names(self, moves: list[list[str]]) -> None:
        """Let a script for the old tree find what was moved or renamed. The project may not."""
        for old_module, old_name, new_module, new_name in moves:
            with contextlib.suppress(Exception):
                *outer, name = new_name.split(".")
                holder = functools.reduce(getattr, outer, importlib.import_module(new_module))
                moved, parts = inspect.getattr_static(holder, name), old_module.split(".")
                places = [holder] if outer else [_module(parts[: n + 1]) for n in range(len(parts))]
                for place in places:
                    if hasattr(place, alias := old_name.rpartition(".")[2]):
                        continue
                    if outer:
                        setattr(place, alias, _OldName(alias, moved, self))
                    else:  # a module's own attributes are no descriptors
                        old = _OldName(alias, staticmethod(moved), self)
                        place.__class__ = type("module", (type(place),), {alias: old})

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """The folder above a project that is itself a package cannot be listed."""
        start = f"{self._base}/{name}/__init__.py"
        if name == self._top and os.path.isfile(start):
            return importlib.util.spec_from_file_location(name, start)
        return None

    def _take_over_loading(self) -> None:
        """By file, since a project may import one file under several names."""
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = os.path.basename(loader.path) in self._names and os.path.realpath(loader.path)
            if self.rewrites(loader.path) and self.owns(loader.path):
                tree = rewritten(ast.parse(loader.get_data(loader.path)), stands_alone=True)
                return compile(tree, loader.path, "exec", dont_inherit=True)
            if path and (path in self._sources or path in self._probes):
                return self._code(path, self._sources.get(path) or loader.get_source(name) or "")
            return usual(loader, name)

        def source_to_code(loader: object, data: Any, path: str, *_: Any, **__: Any) -> Any:
            make = functools.partial(compile, data, path, "exec", dont_inherit=True)
            return self._shelved_or(path, data, make) if isinstance(data, bytes) else make()

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
        setattr(SourceFileLoader, "source_to_code", source_to_code)  # noqa: B010

    def _code(self, path: str, source: str) -> CodeType:
        linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
        number, lines = self._probes.get(path, (0, set()))
        text = f"{number} {sorted(lines)} {source}".encode(errors="replace")
        return self._shelved_or(path, text, lambda: self._probed(path, source, number, lines))

    def _shelved_or(self, path: str, text: bytes, make: Callable[[], CodeType]) -> CodeType:
        key, began = f"{path} {hashlib.sha1(text).hexdigest()}", time.process_time()
        code: CodeType = marshal.loads(self._shelved[key]) if key in self._shelved else make()
        if key not in self._shelved:
            self._compiled[key] = marshal.dumps(code)
            self._compiling += time.process_time() - began
        return code

    def _probed(self, path: str, source: str, number: int, lines: set[int]) -> CodeType:
        tree = ast.parse(source, path)
        for node in list(ast.walk(tree)) if lines else ():
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list):
                    block[:] = [s for old in block for s in _probed(old, lines, number)]
        return compile(tree, path, "exec", dont_inherit=True)

    def _watch_variables(self) -> None:
        kind: Any = type(os.environ)
        usual = kind.__getitem__

        def get(variables: Any, name: str) -> Any:
            try:
                return usual(variables, name)
            except KeyError:
                caller: Any = sys._getframe(1)
                while caller.f_code.co_name in ("get", "getenv", "__contains__") and caller.f_back:
                    caller = caller.f_back
                if self.owns(caller.f_code.co_filename) and name not in self.unset:
                    self.unset.append(name)
                raise

        kind.__getitem__ = get


class _OldName:
    def __init__(self, name: str, moved: Any, home: Home) -> None:
        self._name, self._moved, self._home = name, moved, home

    def __get__(self, instance: object, owner: type) -> Any:
        if self._home.owns(sys._getframe(1).f_code.co_filename):
            raise AttributeError(f"{self._name!r} has been moved or renamed")
        bind = getattr(type(self._moved), "__get__", None)
        return bind(self._moved, instance, owner) if bind else self._moved


def _probed(statement: ast.stmt, lines: set[int], file_number: int) -> list[ast.stmt]:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    if statement.lineno not in lines or is_text:
        return [statement]
    (probe,) = ast.parse(f"{PROBE}({file_number * PROBES_A_FILE + statement.lineno})").body
    return [ast.increment_lineno(probe, statement.lineno - 1), statement]


def _module(parts: list[str]) -> Any:
    """An empty one, if it is gone."""
    name = ".".join(parts)
    with contextlib.suppress(ImportError):
        return importlib.import_module(name)
    sys.modules[name] = module = ModuleType(name)
    if parts[:-1]:
        setattr(sys.modules[".".join(parts[:-1])], parts[-1], module)
    return module


def _file_of(module: object) -> str:
    """A lazy module would load if it were asked."""
    try:
        return str(object.__getattribute__(module, "__dict__").get("__file__"))
    except AttributeError:
        return ""


def _read_shelf(folder: str) -> dict[str, bytes]:
    shelved: dict[str, bytes] = {}
    for path in Path(folder).glob("*.code"):
        with contextlib.suppress(Exception):
            shelved |= marshal.loads(zlib.decompress(base64.b64decode(path.read_bytes())))
    return shelved
