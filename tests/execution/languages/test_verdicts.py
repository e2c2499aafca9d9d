"""Each language gets each verdict, and is compiled once."""

import os
import subprocess
import sys
import time

import pytest
from polyglot import OBEDIENT, OTHERS, SUFFIXES, SUM, needs, summing

from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.readers import read_program

VERDICTS = {
    "right": "passed",
    "recurse": "passed",
    "wrong": "wrong answer",
    "crash": "runtime error",
    "slow": "time limit",
    "hog": "memory limit",
    "flood": "output limit",
}


@pytest.fixture
def check(command, tmp_path):
    """Run `test` on the sum of some integers."""

    def run(name, code, *flags):
        (tmp_path / "sum.md").write_text(SUM)
        (tmp_path / name).write_text(code)
        return command("test", tmp_path / "sum.md", tmp_path / name, *flags)

    return run


@pytest.mark.parametrize("language", OTHERS)
def test_every_verdict(language, command, tmp_path):
    needs(language)
    (tmp_path / "statement.md").write_text("Do as the input says, and print 42.")
    for how in VERDICTS:
        (tmp_path / f"{how}.in").write_text(how)
        (tmp_path / f"{how}.out").write_text("42")
    (program := tmp_path / f"any name{SUFFIXES[language]}").write_text(OBEDIENT[language])
    finished = command("test", tmp_path, program, "--time-limit=2", "--memory-limit=256", "--json")
    assert {test["name"]: test["verdict"] for test in finished.json["tests"]} == VERDICTS
    assert finished.code == 1


@pytest.mark.parametrize("language", [name for name in OTHERS if name != "pypy"])
def test_a_compile_error_is_a_verdict_with_the_compilers_words(language, check):
    needs(language)
    finished = check(f"a{SUFFIXES[language]}", "\n\nthis is = not (a program", "--json")
    (test,) = finished.json["tests"]
    assert (finished.code, test["verdict"]) == (1, "compile error")
    assert f"{SUFFIXES[language]}:3" in test["detail"]
    assert "solidcoder-" not in test["detail"]


def test_a_program_is_compiled_once_for_all_workers_and_runs(check, tmp_path, monkeypatch):
    needs("c")
    monkeypatch.setenv("SOLIDCODER_CACHE", str(tmp_path / "cache"))
    # It also prints when it was compiled.
    code = summing().replace("(long long)total)", "(long long)total); puts(__TIME__)")
    first = check("a.c", code, "--json").json["tests"][0]["actual"]
    builds = list((tmp_path / "cache/builds").glob("*.zip"))
    time.sleep(1)
    assert check("b.c", code, "--json").json["tests"][0]["actual"] == first
    for path in builds:
        path.write_bytes(b"cut short")
    assert check("a.c", code, "--json").json["tests"][0]["actual"] not in ("", first)


def test_a_cache_that_cannot_be_written_is_done_without(check, tmp_path, monkeypatch):
    needs("c")
    (tmp_path / "file").touch()
    monkeypatch.setenv("SOLIDCODER_CACHE", str(tmp_path / "file"))
    assert check("a.c", summing()).code == 0


@pytest.mark.parametrize(("name", "tool"), [("a.cpp", "g++"), ("a.rs", "rustc"), ("a.js", "node")])
def test_a_missing_toolchain_is_named(name, tool, check, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    finished = check(name, "anything")
    assert (finished.code, finished.err.count("\n")) == (3, 1)
    assert f"needs {tool}" in finished.err
    assert "install it: " in finished.err


def test_a_compiler_that_builds_nothing_is_no_verdict(check, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gcc").write_text("#!/bin/sh\necho 'error: no stdio.h' >&2; exit 1")
    (tmp_path / "bin/gcc").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    finished = check("a.c", summing())
    assert (finished.code, finished.out) == (3, "")
    assert "cannot build even an empty program" in finished.err


def test_a_compilers_words_survive_an_ascii_terminal(tmp_path):
    needs("c")
    (tmp_path / "sum.md").write_text(SUM)
    (tmp_path / "a.c").write_text("#error é")
    command = [sys.executable, "-m", "solidcoder", "test", tmp_path / "sum.md", tmp_path / "a.c"]
    run = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True
    )
    assert (run.returncode, run.stderr, rb"#error \xe9" in run.stdout) == (1, b"", True)


def test_an_unknown_language_is_refused_by_its_suffix(check):
    finished = check("a.hs", "main = return ()")
    assert (finished.code, "ends in .py, .cpp" in finished.err) == (2, True)


def test_memory_counts_as_it_is_touched_and_may_fill_the_limit(check):
    needs("c", "java")
    sparse = 'int cells[400000000]; int main() { cells[9] = 7; __builtin_printf("%d", cells[9]); }'
    dense = """class A { public static void main(String[] a) {
        System.out.println(new int[47000000].length > 0 ? 7 : 0); } }"""
    for name, code in (("a.c", sparse), ("A.java", dense)):
        assert check(name, code, "--memory-limit=256").code == 0


def test_a_module_in_javascript(check):
    needs("javascript")
    code = """import { readFileSync } from "fs";
const [, a, b] = readFileSync("/dev/stdin", "utf8").split(/\\s+/).map(Number);
console.log(a + b);"""
    assert check("a.js", code).code == 0


def test_headers_beside_a_program_are_found_and_lines_keep_their_numbers(check, tmp_path):
    needs("c")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/one.h").write_text('#pragma once\n#include "two.h"\nstruct once { int x; };')
    (tmp_path / "lib/two.h").write_text('#include "one.h"\n#define WIDE long long\n')
    head = '#include "lib/one.h"\n#include "lib/one.h"\n#ifdef LOCAL\n#include "none.h"\n#endif\n'
    assert check("a.c", head + summing("WIDE")).code == 0
    (tmp_path / "none.h").write_bytes(b"// \xff is not UTF-8")
    (tmp_path / "part.c").write_text("/* a comment */ typedef long long part;")
    more = '/*\n#include "part.c"\n*/\n#include "part.c" /* that runs\non */\n'
    assert check("a.c", head + more + summing("part")).code == 0
    (tmp_path / "none.h").write_text("\n\n\n")
    assert "solution.c:6:" in check("a.c", head + "nonsense;!").out


def test_testlib_is_found_in_angle_brackets_too(tmp_path):
    for name in ("testlib.h", "stdio.h"):
        (tmp_path / name).write_text(f"// the text of {name}")
    (tmp_path / "a.cpp").write_text("#include <testlib.h>\n#include <stdio.h>\n")
    code = read_program(tmp_path / "a.cpp", "checker").code
    assert ("text of testlib.h" in code, "text of stdio.h" in code) == (True, False)


@pytest.mark.parametrize("name", ["../secret.h", "link.h", ".env", "credentials"])
def test_what_is_no_header_of_the_programs_own_is_not_read(tmp_path, name):
    (tmp_path / "secret.h").write_text("the secret")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.h").symlink_to(tmp_path / "secret.h")
    (tmp_path / "in/.env").write_text("#define KEY secret")
    (tmp_path / "in/credentials").write_text("key = secret")
    (tmp_path / "in/guarded.h").write_text(f'#ifndef G\n#define G\n#include "{name}"\n#endif\n')
    (program := tmp_path / "in/a.c").write_text(
        code := f'#ifdef LOCAL\n#include "{name}"\n#endif\n'
    )
    assert read_program(program, "program").code == code
    for needed in (f'{code}#include "{name}"\n', '#include "guarded.h"\n'):
        program.write_text(needed)
        with pytest.raises(InputError, match="cannot be built"):
            read_program(program, "program")


def test_a_library_whose_headers_have_no_suffix(check, tmp_path):
    needs("c")
    for name, text in {
        "kit/all": '#include <kit/wide>\n#include "kit/zero.def"\n',
        "kit/wide": "typedef long long wide;",
        "kit/zero.def": 'int zeros[] = {\n#include "table.txt"\n};',
        "kit/table.txt": "0, 0,\r\n0\r\n",
        "sys/types.h": "#error the compiler's own comes first",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert check("a.c", "#include <sys/types.h>\n#include <kit/all>\n" + summing("wide")).code == 0


@pytest.mark.parametrize(
    ("suffix", "code"),
    [(".py", "from kit import total"), (".rs", "mod kit;"), (".js", "const k = require('./kit');")],
)
def test_a_module_beside_a_program_is_no_fault_of_the_program(check, tmp_path, suffix, code):
    (tmp_path / f"kit{suffix}").write_text("")
    finished = check(f"a{suffix}", code)
    assert (finished.code, "must be one file" in finished.err) == (2, True)


def test_headers_that_multiply_are_refused(tmp_path):
    for number in range(40):
        (tmp_path / f"{number}.h").write_text(f'#include "{number + 1}.h"\n' * 2)
    (tmp_path / "a.c").write_text('#include "0.h"')
    with pytest.raises(InputError, match="more than 200 includes"):
        read_program(tmp_path / "a.c", "program")


@pytest.mark.parametrize(
    ("code", "layout"),
    [
        ("class A { public static void main(String[] a) {} }", ("A.java", "A")),
        ("public final class B { class C {} static void main() {} }", ("B.java", "B")),
        ("public class Lib {} class Main { static void main() {} }", ("Lib.java", "Main")),
        ("class A { char c = '{'; String s = \"}\"; } class Z { void main() {} }", ("Z.java", "Z")),
        ('class A { String s = """\n{\n"""; } class Z { void main() {} }', ("Z.java", "Z")),
        ("package a.b; /* class X */ public class Y { void main() {} }", ("Y.java", "a.b.Y")),
    ],
)
def test_a_java_program_needs_no_particular_name(code, layout):
    assert languages.LANGUAGES["java"].layout(code) == layout


@pytest.mark.parametrize(
    ("label", "name"),
    [
        *[("C++", "cpp"), ("GNU C++17 (64)", "cpp"), ("GNU C11", "c"), ("Rust 2021", "rust")],
        *[("PyPy 3-64", "pypy"), ("Node.js", "javascript"), ("Java 8", "java"), ("C#", None)],
    ],
)
def test_languages_by_the_names_that_judges_use(label, name):
    assert getattr(languages.find(label), "name", None) == name
