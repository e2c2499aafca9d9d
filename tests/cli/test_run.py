"""`solidcoder run`."""

import io
import sys

import pytest
from polyglot import needs


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    def run(code, *flags, stdin=b"", name="a.py"):
        (tmp_path / name).write_text(code)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return command("run", tmp_path / name, *flags)

    return run


def test_stdout_is_the_programs_alone_and_harmless_on_a_terminal(run, monkeypatch):
    code = "import sys; print(input() + '\\x1b[2J'); print('aside', file=sys.stderr)"
    finished = run(code, stdin=b"\xef\xbb\xbfhello\r\n")
    assert (finished.code, finished.out) == (0, "hello\x1b[2J\n")
    assert finished.err.startswith("aside\nended normally, ")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b" not in run(code, stdin=b"hello").out


@pytest.mark.parametrize(
    ("code", "status", "ending"),
    [
        ("raise SystemExit(7)", 1, "runtime error: the program exited with status 7"),
        ("while True: pass", 1, "time limit: the program used too much CPU time (limit: 0.2 s)"),
        ("import socket; socket.socket()", 3, "denied, "),
    ],
)
def test_how_it_ended(run, code, status, ending):
    finished = run(f"print('so far', flush=True)\n{code}", "--time-limit=0.2")
    assert (finished.code, finished.out, ending in finished.err) == (status, "so far\n", True)


def test_a_compilers_words_are_shown(run):
    needs("c")
    finished = run("#error not yet", name="a.c")
    assert (finished.code, finished.out, "not yet" in finished.err) == (1, "", True)
    assert finished.err.endswith("\ncompile error\n")


def test_a_language_that_shares_the_suffix_as_json(run):
    needs("pypy")
    ran = run("import sys; print(sys.implementation.name)", "--language=pypy3", "--json").json
    assert (ran["ended"], ran["exit_code"], ran["stdout"]) == ("normally", 0, "pypy\n")
    assert run("import os; os.fork()", "--language=pypy").code == 3


@pytest.mark.parametrize(
    ("flags", "stdin", "words"),
    [
        ([], b"\xff", "not UTF-8"),
        (["--language=c"], b"", "is python, not c"),
        (["--memory-limit=0"], b"", "memory"),
    ],
)
def test_bad_input(run, flags, stdin, words):
    finished = run("pass", *flags, stdin=stdin)
    assert (finished.code, finished.err.count("\n"), words in finished.err) == (2, 1, True)
