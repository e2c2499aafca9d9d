"""The languages that need no setting up."""

import re

from solidcoder.core.languages.language import Language
from solidcoder.core.program import PYTHON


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


_GCC = ("-O2", "-DONLINE_JUDGE", "-pthread", "-w", "-fmax-errors=3", "{source}", "-o", "{output}")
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
    Language(PYTHON, "Python 3", (".py",), ("py", "python3", "py3"), run=()),
    Language(
        "cpp",
        "C++20",
        (".cpp", ".cc", ".cxx", ".c++"),
        ("c++", "cc", "cxx", "g++"),
        packages="g++",
        build=("g++", "-std=gnu++20", *_GCC),
        empty="#include <iostream>\nint main() {}",
        linking={"-static": ("libc.a", "libstdc++.a")},
        sanitized=(*_SANITIZERS, "-D_GLIBCXX_ASSERTIONS"),
    ),
    Language(
        "c",
        "C17",
        (".c",),
        ("gcc",),
        packages="gcc libc6-dev",
        build=("gcc", "-std=gnu17", *_GCC, "-lm"),
        empty="#include <stdio.h>\nint main() {}",
        linking={"-static": ("libc.a", "libm.a")},
        sanitized=_SANITIZERS,
    ),
    Language(
        "java",
        "Java 17",
        (".java",),
        packages="default-jdk-headless",
        ask_home=("-J-XshowSettings:properties", "-J-version"),
        build=(
            "javac",
            *(f"-J{flag}" for flag in (*_JVM, "-XX:TieredStopAtLevel=1", "-Xmx1g")),
            *("-proc:none", "-nowarn", "-encoding", "UTF-8", "-Xmaxerrs", "3", "-d", "."),
            "{source}",
        ),
        run=(
            *(
                "java",
                *_JVM,
                "-Xmx{memory}m",
                "-Xms32m",
                "-Xmn16m",
                "-Xss256m",
                "-DONLINE_JUDGE=true",
            ),
            *("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", ".", "{main}"),
        ),
        empty="class Main { public static void main(String[] arguments) {} }",
        entry=_java_entry,
        starts_in=0.2,
        out_of_memory="java.lang.OutOfMemoryError",
    ),
    Language(
        "javascript",
        "JavaScript (Node.js)",
        (".js", ".mjs", ".cjs"),
        ("js", "node", "nodejs", "node.js"),
        packages="nodejs",
        ask_home=("-p", "path.resolve(process.execPath, '../..')"),
        build=("node", "--check", "{source}"),
        run=(
            *("node", "--max-old-space-size={memory}", "--stack-size=200000"),
            *("--require", "./stdin.cjs", "{source}"),
        ),
        beside={"stdin.cjs": _NODE_STDIN},
        entry=_node_entry,
        empty="",
        starts_in=0.1,
        out_of_memory="JavaScript heap out of memory",
    ),
    Language(
        "rust",
        "Rust 2021",
        (".rs",),
        ("rs",),
        packages="rustc",
        ask_home=("--print", "sysroot"),
        build=(
            *("rustc", "--edition=2021", "-O", "-Awarnings", "-Cstrip=symbols"),
            *("{source}", "-o", "{output}"),
        ),
        empty="fn main() {}",
        linking={"-Clink-arg=-fuse-ld=bfd": ()},  # Rust's own linker needs /proc
        out_of_memory="memory allocation of",
    ),
    Language(
        "go",
        "Go",
        (".go",),
        ("golang",),
        packages="golang-go",
        ask_home=("env", "GOROOT"),
        build=("go", "build", "-ldflags=-s -w", "-o", "{output}", "{source}"),
        empty="package main\nfunc main() {}",
        environment={
            "GOROOT": "{home}",
            "GOENV": "off",
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
            "CGO_ENABLED": "0",
            "GODEBUG": "goindex=0",  # a package whose index it cannot write is "not in std"
            "GOMAXPROCS": "2",  # the CPU time of a thread for each core would count against it
        },
        out_of_memory="runtime: out of memory",
    ),
    Language(
        "pypy",
        "Python 3 (PyPy)",
        (".pypy", ".py"),
        ("pypy3", "python", "python3", "py"),
        packages="pypy3",
        ask_home=("-I", "-S", "-c", "import sys; print(sys.base_prefix)"),
        run=("pypy3", "{source}"),
        empty="",
        # PyPy would size its nursery by the processor's cache, which it cannot look up here.
        environment={"PYPY_GC_NURSERY": "4MB", "PYTHONHASHSEED": "0"},
        starts_in=0.1,
        out_of_memory="MemoryError",
    ),
)
BUILT_IN = {language.name: language for language in _ALL}
