"""Run a whole program on an input, whatever its language."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from solidcoder.core.errors import CannotRun
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.program import PYTHON, Program
from solidcoder.execution.sandbox import toolchains
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.commands import Command, commanded
from solidcoder.execution.sandbox.compiling import CompileError, compiled, first_error
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import BARE, Launch, Run, Setting, fed, script

_BUILDS_AT_HAND = 32
_RESERVED_MB = 4096  # for heaps, stacks and arrays that are declared large and barely touched
_SHADOW_MB = 1 << 26  # AddressSanitizer maps an eighth of the address space
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:print_legend=0:handle_segv=0:alloc_dealloc_mismatch=0:"
    "new_delete_type_mismatch=0:quarantine_size_mb=32:allocator_may_return_null=1"
}
_SERVER_SOURCE = Path(__file__).parent / "guest" / "server.c"


def run_program(
    sandbox: Sandbox,
    program: Program,
    stdin: str,
    limits: Limits,
    setting: Setting = BARE,
    *,
    sanitized: bool = False,
) -> Run:
    return fed(launcher(sandbox, program, limits, setting, sanitized=sanitized), stdin)


def launcher(
    sandbox: Sandbox,
    program: Program,
    limits: Limits,
    setting: Setting = BARE,
    *,
    sanitized: bool = False,
    prelude: str = "",
    watch: str | None = None,
) -> Launch:
    """Raises CompileError. `prelude` and `watch` have an effect only on Python."""
    if program.language == PYTHON:
        return script(sandbox, program.code, limits, setting, prelude=prelude, watch=watch)
    command = build(sandbox, program, sanitized=sanitized)
    reserved_mb = _SHADOW_MB if sanitized else _RESERVED_MB
    words = [word.replace("{memory}", str(limits.memory_mb)) for word in command.words]
    limits = Limits(limits.cpu_seconds, limits.memory_mb, reserved_mb)
    return commanded(sandbox, replace(command, words=words), limits, setting)


@dataclass
class _Workshop:
    """One sandbox's unpacked builds, the last used last."""

    builds: dict[tuple[Program, bool], Command | CompileError] = field(default_factory=dict)
    native_server: str | None = None  # None: not tried yet


_workshops: WeakKeyDictionary[Sandbox, _Workshop] = WeakKeyDictionary()


def build(sandbox: Sandbox, program: Program, *, sanitized: bool = False) -> Command:
    """The command that runs a program which is not Python. Raises CompileError."""
    builds = _workshops.setdefault(sandbox, _Workshop()).builds
    if not (built := builds.pop((program, sanitized), None)):
        try:
            built = _build(sandbox, program, sanitized)
        except CompileError as error:
            built = error
            if not sanitized:
                _check_compiler(sandbox, program, error)
        if len(builds) >= _BUILDS_AT_HAND:
            oldest = builds.pop(next(iter(builds)))
            if isinstance(oldest, Command):
                shutil.rmtree(oldest.build)
    builds[program, sanitized] = built
    if isinstance(built, CompileError):
        raise built.with_traceback(None)
    return built


def _check_compiler(sandbox: Sandbox, program: Program, error: CompileError) -> None:
    """A compiler that can build nothing must not count against the program."""
    language = LANGUAGES[program.language]
    if program.code == language.empty:
        raise CannotRun(
            f"{language.tool} cannot build even an empty program ({first_error(str(error))}); "
            f"on Debian or Ubuntu it needs the packages {language.packages}"
        )
    build(sandbox, Program(language.empty, language.name))


def _build(sandbox: Sandbox, program: Program, sanitized: bool) -> Command:
    language, tools = LANGUAGES[program.language], toolchains.toolchain(program.language)
    source, main = language.layout(program.code)
    names = {"tool": tools.tool, "home": tools.home, "source": source, "main": main}

    def filled(words: Sequence[str]) -> list[str]:
        return [word.format(memory="{memory}", **names) for word in words]

    flags = (*language.sanitized, *tools.static_sanitizers) if sanitized else tools.linking
    files = {source: program.code, **language.beside}
    archive = compiled(sandbox, tools, filled((*language.build, *flags)), files)
    words = filled(language.run)
    is_native = words == ["./program"]
    if is_native and os.statvfs(sandbox.scratch).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise CannotRun(f"no program may run in {tempfile.gettempdir()}; set TMPDIR elsewhere")
    folder = tempfile.mkdtemp(dir=sandbox.scratch)
    needed = ["program"] if is_native else archive.namelist()
    for name in needed:
        os.chmod(archive.extract(name, folder), 0o555)
    server = _native_server(sandbox) if is_native else ""
    policy = Policy(tools.readable, executes=True, native_server=server)
    return Command(words, tools.environment | _SANITIZER_OPTIONS, policy, folder, needed)


def _native_server(sandbox: Sandbox) -> str:
    """Empty where it cannot be built; Python's server then does the same, more slowly."""
    workshop = _workshops[sandbox]
    if workshop.native_server is None:
        workshop.native_server = ""
        if sys.platform == "linux" and not toolchains.missing("c"):
            tools = toolchains.toolchain("c")
            words = [tools.tool, "-O2", "server.c", "-o", "server", *tools.linking]
            with contextlib.suppress(CompileError):
                archive = compiled(sandbox, tools, words, {"server.c": _SERVER_SOURCE.read_text()})
                workshop.native_server = archive.extract("server", sandbox.scratch)
                os.chmod(workshop.native_server, 0o555)
    return workshop.native_server
