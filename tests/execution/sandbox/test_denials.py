"""What the sandbox refuses is neither the program's fault nor its credit."""

import asyncio
import textwrap

import pytest

from solidcoder.core.problem import Example, Function, Problem
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.toolchains import missing

FUNCTION = Problem("", Function("f", "def f(): ..."))


@pytest.fixture
def canary(tmp_path):
    (tmp_path / "canary").write_text("1")
    return str(tmp_path / "canary")


def verdict(pool, code, problem=FUNCTION, example=("f()", "1")):
    return asyncio.run(Judge(pool, problem).test(code, [Example("e", *example)]))[0].verdict


def function(body, canary):
    return f"import os\nCANARY = {canary!r}\ndef f():\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("import mimetypes; return int('image' in mimetypes.guess_type('a.png')[0])", "passed"),
        (
            "import sqlite3; sqlite3.connect('a.db').execute('create table t (v)'); return 1",
            "passed",
        ),
        ("import fcntl; fcntl.flock(open('a', 'w'), fcntl.LOCK_EX); return 1", "passed"),
        ("return int(open(CANARY).read())", "denied"),
        ("import subprocess; subprocess.run(['true'])", "denied"),
        ("import socket; socket.socket()", "denied"),
        ("import sqlite3; sqlite3.connect(CANARY + '.db')", "denied"),
        ("open('a', 'w').close(); os.chmod('a', 0o600)", "denied"),
        ("try: open(CANARY)\nexcept OSError: raise LookupError from None", "denied"),
        ("try: return int(open(CANARY).read())\nexcept OSError: return 0", "denied"),
        ("try: open('none')\nexcept OSError: return 0", "wrong answer"),
        (
            "import tempfile\ntry: return len(tempfile.gettempdir())\nexcept OSError: 0",
            "wrong answer",
        ),
        ("open(CANARY + '-none')", "runtime error"),
        ("raise PermissionError(13, 'Permission denied')", "runtime error"),
    ],
)
def test_a_denial_is_told_from_a_fault(confined, canary, body, expected):
    assert verdict(confined, function(body, canary)) == expected


def test_a_denial_is_not_the_expected_exception(confined, canary):
    code = function("open(CANARY)", canary)
    assert verdict(confined, code, example=("f()", "raises OSError")) == "denied"


@pytest.mark.parametrize(
    "code", ["open({!r})", "import threading\nthreading.Thread(target=lambda: open({!r})).start()"]
)
def test_a_stdin_program_may_be_denied(confined, canary, code):
    assert verdict(confined, code.format(canary), Problem(""), ("", "1")) == "denied"


@pytest.mark.skipif(missing("c"), reason="needs a C compiler")
def test_so_may_a_compiled_one(confined):
    code = (
        '#include <stdio.h>\n#include <unistd.h>\nint main() { fork(); perror("fork"); return 1; }'
    )
    assert verdict(confined, code, Problem("", language="c"), ("", "1")) == "denied"


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ("open(CANARY)", "unchecked", 3),
        ("return n if n < 5 else open(CANARY)", "unchecked", 3),
        ("try: return n if n < 5 else open(CANARY)\nexcept OSError: return 0", "unchecked", 3),
        ("return n if n < 5 else open('data.txt')", "unchecked", 3),
        ("return n if n < 5 else open('none.txt')", "failed", 1),
    ],
)
def test_verify_gives_no_verdict(command, canary, tmp_path, body, status, code):
    module = function(f'"""\n>>> f(1)\n1\n"""\n{body}', canary).replace("f():", "f(n):")
    (root := tmp_path / "project").mkdir()
    (root / "m.py").write_text(module)
    (root / "data.txt").touch()
    (harness := root / "own.py").write_text(
        "def generate(rng, size): return (rng.randint(0, 9),)\ndef reference(case): return case[0]"
    )
    finished = command("verify", f"{root}/m.py::f", "--harness", harness, "--json")
    (found,) = finished.json["programs"]
    assert (found["status"], finished.code) == (status, code)
    assert ("the sandbox denied" in found["reason"]) == (not found["counterexample"]) == (code == 3)
    if body == "open(CANARY)":
        assert command("test", f"{root}/m.py::f").code == 3
