"""The languages that a stdin program may be written in, and how each is built and run."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from solidcoder.core.errors import InputError
from solidcoder.core.program import PYTHON


@dataclass(frozen=True)
class Language:
    """In a command, `{home}` is the toolchain's folder, `{source}` the program's file, `{main}`
    what `entry` names, and `{memory}` the limit in MB."""

    name: str
    title: str  # as a prompt names it
    suffixes: tuple[str, ...]
    aliases: tuple[str, ...] = ()  # in flags, samples files and code fences
    tool: str = ""  # what must be on the PATH
    packages: str = ""  # Debian's
    ask_home: tuple[str, ...] = ()  # arguments that make the tool name its folder, past any shim
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ("./program",)
    empty: str = ""  # a program that does nothing, to tell a broken compiler from broken code
    beside: dict[str, str] = field(default_factory=dict)  # files of ours that it runs with
    linking: dict[str, tuple[str, ...]] = field(default_factory=dict)  # on Linux: flag, libraries
    sanitized: tuple[str, ...] = ()  # flags for a second build that checks itself as it runs
    entry: Callable[[str], tuple[str, str]] | None = None  # the file and the entry point
    starts_in: float = 0.0  # CPU seconds, roughly
    out_of_memory: str = "std::bad_alloc"  # on stderr

    def layout(self, code: str) -> tuple[str, str]:
        return self.entry(code) if self.entry else (f"solution{self.suffixes[0]}", "")


def _java_entry(code: str) -> tuple[str, str]:
    """The file is named for the public class, and the class that declares `main` is run."""
    quoted = r'"{3}[\s\S]*?(?:"{3}|\Z)|'
    quoted += r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'\\?.'"""
    text = re.sub(quoted, " ", code)
    package = re.search(r"\bpackage\s+([\w.]+)\s*;", text)
    declared = r"(?:(public)\s+(?:\w+\s+){0,3}?)?\b(?:class|enum|interface|record)\s+([\w$]+)"
    depth, outer, public, main = 0, "Main", "", ""
    for found in re.finditer(rf"[{{}}]|{declared}|\bvoid\s+(main)\s*\(", text):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and not depth:
            outer, public = found[2], found[2] if found[1] else public
        elif found[3] and depth == 1 and (not main or outer in (public, "Main")):
            main = outer
    main = main or public or "Main"
    return f"{(public or main)[:200]}.java", f"{package[1]}.{main}" if package else main


def _node_entry(code: str) -> tuple[str, str]:
    is_module = re.search(r"""^[ \t]*(?:import\b[^(\n]*['"{]|export\s)""", code, re.MULTILINE)
    return "solution.mjs" if is_module else "solution.js", ""


_GCC = ("-O2", "-DONLINE_JUDGE", "-pthread", "-w", "-fmax-errors=3", "{source}", "-o", "program")
_SANITIZERS: tuple[str, ...] = (
    "-O1",
    "-g1",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
)
_SANITIZERS += ("-fno-sanitize=vla-bound",)  # `int a[n - 1]` with n = 1 is harmless under GCC
_JVM = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:+DisableAttachMechanism", "-Xlog:disable")
# Contestants read /dev/stdin, which a back end with no /proc lacks.
_NODE_STDIN = """const fs = require("fs"), read = fs.readFileSync;
fs.readFileSync = (path, ...rest) => read(path === "/dev/stdin" ? 0 : path, ...rest);
require("module").syncBuiltinESMExports();
"""

_ALL = (
    Language(PYTHON, "Python 3", (".py",), ("py", "python3", "py3", "pypy", "pypy3")),
    Language(
        "cpp",
        "C++20",
        (".cpp", ".cc", ".cxx", ".c++"),
        ("c++", "cc", "cxx", "g++"),
        tool="g++",
        packages="g++",
        build=("{tool}", "-std=gnu++20", *_GCC),
        empty="#include <iostream>\nint main() {}",
        linking={"-static": ("libc.a", "libstdc++.a")},
        sanitized=(*_SANITIZERS, "-D_GLIBCXX_ASSERTIONS"),
    ),
    Language(
        "c",
        "C17",
        (".c",),
        ("gcc",),
        tool="gcc",
        packages="gcc libc6-dev",
        build=("{tool}", "-std=gnu17", *_GCC, "-lm"),
        empty="#include <stdio.h>\nint main() {}",
        linking={"-static": ("libc.a", "libm.a")},
        sanitized=_SANITIZERS,
    ),
    Language(
        "java",
        "Java 17",
        (".java",),
        tool="javac",
        packages="default-jdk-headless",
        ask_home=("-J-XshowSettings:properties", "-J-version"),
        build=(
            "{home}/bin/javac",
            *(f"-J{flag}" for flag in (*_JVM, "-XX:TieredStopAtLevel=1", "-Xmx1g")),
            *("-proc:none", "-nowarn", "-encoding", "UTF-8", "-Xmaxerrs", "3", "-d", "."),
            "{source}",
        ),
        run=(
            *(
                "{home}/bin/java",
                *_JVM,
                "-Xmx{memory}m",
                "-Xms32m",
                "-Xmn16m",
                "-Xss256m",
                "-DONLINE_JUDGE=true",
            ),
            *("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", ".", "{main}"),
        ),
        empty="class Main {}",
        entry=_java_entry,
        starts_in=0.2,
        out_of_memory="java.lang.OutOfMemoryError",
    ),
    Language(
        "javascript",
        "JavaScript (Node.js)",
        (".js", ".mjs", ".cjs"),
        ("js", "node", "nodejs", "node.js"),
        tool="node",
        packages="nodejs",
        ask_home=("-p", "path.resolve(process.execPath, '../..')"),
        build=("{home}/bin/node", "--check", "{source}"),
        run=(
            *("{home}/bin/node", "--max-old-space-size={memory}", "--stack-size=200000"),
            *("--require", "./stdin.cjs", "{source}"),
        ),
        beside={"stdin.cjs": _NODE_STDIN},
        entry=_node_entry,
        starts_in=0.1,
        out_of_memory="JavaScript heap out of memory",
    ),
    Language(
        "rust",
        "Rust 2021",
        (".rs",),
        ("rs",),
        tool="rustc",
        packages="rustc",
        ask_home=("--print", "sysroot"),
        build=(
            *("{home}/bin/rustc", "--edition=2021", "-O", "-Awarnings", "-Cstrip=symbols"),
            *("{source}", "-o", "program"),
        ),
        empty="fn main() {}",
        linking={"-Clink-arg=-fuse-ld=bfd": ()},  # Rust's own linker needs /proc
        out_of_memory="memory allocation of",
    ),
)
LANGUAGES = {language.name: language for language in _ALL}


def find(label: str) -> Language | None:
    """By any usual name, with or without a version: `C++17`, `GNU C11`, `PyPy 3-64`, `Java 8`."""
    bare = re.sub(r"^(?:gnu|ms) |[ \d.-]*(?:\(.*\))?$", "", label.strip().lower()[:50])
    return next((each for each in _ALL if bare in (each.name, *each.aliases)), None)


def named(label: str) -> Language:
    if language := find(label):
        return language
    raise InputError(f"There is no language {label!r}; choose from {', '.join(LANGUAGES)}.")


def of_suffix(suffix: str) -> Language | None:
    wanted = ".cpp" if suffix == ".C" else suffix.lower()
    return next((language for language in _ALL if wanted in language.suffixes), None)
