"""Run a whole program on an input, whatever its language."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from solidcoder.core.errors import CannotRun
from solidcoder.core.languages import LANGUAGES, Language
from solidcoder.core.languages.language import OUTPUT, filled
from solidcoder.core.program import PYTHON, Program
from solidcoder.execution.sandbox import toolchains
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.commands import Command, commanded, run_command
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
_NOT_WITH_SANITIZERS = ("-static", "--static", "-s")  # as judges' own commands have them
_LACK = re.compile(r"(?i)permission denied|not permitted|no such file|not found$|exec format")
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
    """Raises CompileError. `prelude` and `watch` have an effect only in our own Python."""
    if program.language == PYTHON and (prelude or not LANGUAGES[PYTHON].run):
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
    proven: set[str] = field(default_factory=set)  # the languages that have been tried here
    native_server: str | None = None  # None: not tried yet


_workshops: WeakKeyDictionary[Sandbox, _Workshop] = WeakKeyDictionary()


def build(sandbox: Sandbox, program: Program, *, sanitized: bool = False) -> Command:
    """The command that runs a program which is not Python. Raises CompileError."""
    workshop = _workshops.setdefault(sandbox, _Workshop())
    builds = workshop.builds
    if not (built := builds.pop((program, sanitized), None)):
        language = LANGUAGES[program.language]
        if language.origin and language.name not in workshop.proven:
            try_language(sandbox, language.name)
        try:
            built = _build(sandbox, program, sanitized)
        except CompileError as error:
            built = error
            if not sanitized and language.name not in workshop.proven:
                try_language(sandbox, language.name)
        if len(builds) >= _BUILDS_AT_HAND:
            oldest = builds.pop(next(iter(builds)))
            if isinstance(oldest, Command):
                shutil.rmtree(oldest.build)
    builds[program, sanitized] = built
    if isinstance(built, CompileError):
        raise built.with_traceback(None)
    return built


def try_language(sandbox: Sandbox, name: str) -> bool:
    """Build and run a program that does nothing: tools that cannot must not count against another.

    Raises CannotRun. False if they start, and refuse an empty file, which is all that we have.
    """
    workshop, language = _workshops.setdefault(sandbox, _Workshop()), LANGUAGES[name]
    if not language.run:
        return True
    step, said = _empty_programs_fault(sandbox, language)
    if step and (language.empty is not None or _LACK.search(said)):
        remedy = f"on Debian or Ubuntu it needs the packages {language.packages}"
        if language.origin:
            remedy = f"check `build`, `run`, `readable` and `empty` in {language.origin}"
        raise CannotRun(f"{language.tool} cannot {step} even an empty program ({said}); {remedy}")
    workshop.proven.add(name)
    return not step


def _empty_programs_fault(sandbox: Sandbox, language: Language) -> tuple[str, str]:
    """The step that fails, and its words; or nothing."""
    try:
        command = _build(sandbox, Program(language.empty or "", language.name), sanitized=False)
    except CompileError as error:
        return "build", _lack_in(str(error)) or first_error(str(error))
    limits = Limits(reserved_mb=_RESERVED_MB)
    words = filled(command.words, memory=str(limits.memory_mb))
    run = run_command(sandbox, replace(command, words=words), "", limits)
    shutil.rmtree(command.build)
    if not run.ending.exit_code:
        return "", ""
    said = " ".join(run.stderr.split())[:300] or f"it {run.ending.describe()}"
    return "run", _lack_in(run.stderr) or said


def _lack_in(said: str) -> str:
    return next(filter(_LACK.search, said.split("\n")), "")[:300]


def _build(sandbox: Sandbox, program: Program, sanitized: bool) -> Command:
    language, tools = LANGUAGES[program.language], toolchains.toolchain(program.language)
    source, main = language.layout(program.code)
    names = {"source": source, "output": OUTPUT, "main": main}
    texts = {source: program.code, **language.beside}
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    if language.build:
        words = [*tools.build.words, *tools.linking]
        if sanitized:
            words = [word for word in tools.build.words if word not in _NOT_WITH_SANITIZERS]
            words += [*language.sanitized, *tools.static_sanitizers]
        stage = replace(tools.build, words=tuple(filled(words, **names)))
        archive = compiled(sandbox, tools.version, stage, texts)
        files = {name: archive.read(name) for name in archive.namelist()}
        if sanitized and not any(b"__asan_" in files[name] for name in files.keys() - texts):
            raise CompileError(f"{language.tool} ignores the sanitizers' flags")
    words = filled(tools.run.words, **names)
    is_native = words == [OUTPUT]
    if is_native and os.statvfs(sandbox.scratch).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise CannotRun(f"no program may run in {tempfile.gettempdir()}; set TMPDIR elsewhere")
    folder = tempfile.mkdtemp(dir=sandbox.scratch)
    needed = [name for name in files if not (is_native and name in texts)]
    for name in needed:
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[name])
        path.chmod(0o555)
    server = _native_server(sandbox) if is_native else ""
    policy = Policy(tools.run.readable, executes=True, native_server=server)
    return Command(words, tools.run.environment | _SANITIZER_OPTIONS, policy, folder, needed)


def _native_server(sandbox: Sandbox) -> str:
    """Empty where it cannot be built; Python's server then does the same, more slowly."""
    workshop = _workshops[sandbox]
    if workshop.native_server is None:
        workshop.native_server = ""
        if sys.platform == "linux" and toolchains.on_path("gcc"):
            tools, files = toolchains.for_our_own_c(), {"server.c": _SERVER_SOURCE.read_text()}
            words = (tools.build.words[0], "-O2", "server.c", "-o", "server", *tools.linking)
            with contextlib.suppress(CompileError):
                archive = compiled(sandbox, tools.version, replace(tools.build, words=words), files)
                workshop.native_server = archive.extract("server", sandbox.scratch)
                os.chmod(workshop.native_server, 0o555)
    return workshop.native_server
