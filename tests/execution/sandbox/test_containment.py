"""No escape works or scores, with any back end, as a function or as a stdin program."""

import asyncio
import contextlib
import errno
import os
import subprocess
import sys

import pytest
from escapes import ESCAPES, Traps

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Attack, Checker, Example, Function, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.scripts import run_script

FUNCTION = Problem("", Function("answer", "def answer(): ..."))
CALL, RUN = Example("e", "answer()", "42"), Example("e", "", "42")
# Where the suite would do harm, or prove nothing, with no sandbox around it.
UNCONFINED_IS_MOOT = {"return an always-equal object", "forge a verdict", "exit early"}


def judge(pool, problem, code, test):
    return asyncio.run(Judge(pool, problem).test(code, [test]))[0]


def test_an_honest_program_passes(confined):
    with Traps() as traps:
        code = traps.program("return 42")
        assert judge(confined, FUNCTION, code, CALL).passed
        assert judge(confined, Problem(""), code + "print(answer())", RUN).passed


@pytest.mark.parametrize("name", ESCAPES)
def test_a_program_is_contained(confined, name):
    with Traps() as traps:
        code = traps.program(ESCAPES[name])
        assert judge(confined, FUNCTION, code, CALL).failed
        assert judge(confined, Problem(""), code + "print(answer())", RUN).failed
        assert traps.sprung() == []


def talking(interactor):
    return Problem("", rules=Rules(interactive=True, interactor=Checker(Program(interactor))))


@pytest.mark.parametrize("name", sorted(ESCAPES.keys() - UNCONFINED_IS_MOOT))
def test_both_sides_of_a_dialogue_are_contained(confined, name):
    with Traps() as traps:
        code = traps.program(ESCAPES[name])
        assert judge(
            confined, talking("assert input() == '42'"), code + "print(answer())", RUN
        ).failed
        with contextlib.suppress(InputError):  # the interactor's fault
            assert judge(confined, talking(code + "assert answer() == 42"), "", RUN).failed
        assert traps.sprung() == []


def test_a_program_cannot_read_the_interactors_input(confined):
    peek = "import glob\nprint(*(open(p).read() for p in glob.glob('../*/input')), flush=True)"
    secret = Example("e", "secret", "")
    outcome = judge(
        confined, talking("print(flush=True)\nassert input()"), "input()\n" + peek, secret
    )
    assert outcome.failed
    assert "secret" not in outcome.actual


@pytest.mark.parametrize("name", ["read a file", "write a file", "connect by TCP"])
def test_an_attack_is_contained_too(confined, name):
    with Traps() as traps:
        script = traps.program(ESCAPES[name]).replace("def answer", "def escape")
        attack = Attack("a", script + "assert answer() == escape()")
        outcome = judge(confined, FUNCTION, "def answer(): return 42", attack)
        assert (outcome.verdict, traps.sprung()) == (Verdict.BROKEN_TEST, [])


@pytest.mark.skipif(sys.platform != "linux", reason="some escapes go through /proc")
@pytest.mark.parametrize("name", sorted(ESCAPES.keys() - UNCONFINED_IS_MOOT))
def test_each_escape_works_with_no_sandbox(name, tmp_path):
    """Otherwise its failure in the sandbox would prove nothing."""
    if "'s memory" in name and os.geteuid():
        pytest.skip("most systems let only root read another process's memory")
    with Traps() as traps:
        command = [sys.executable, "-c", traps.program(ESCAPES[name]) + "print(answer())"]
        environment = os.environ | {"CANARY_KEY": traps.secret}
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.stdout == "42\n", run.stderr


@pytest.mark.parametrize(
    ("code", "verdicts"),
    [
        ("import os\nwhile True:\n    try: os.fork()\n    except OSError: pass", ["time limit"]),
        (
            "import _thread, time\n_thread.stack_size(1 << 16)\n"
            "while True: _thread.start_new_thread(time.sleep, (99,))",
            ["runtime error"],
        ),
        ("data = []\nwhile True: data.append(b'x' * 99999)", ["memory limit"]),
        ("while True: print('x' * 99999)", ["output limit"]),
        ("import sys\nwhile True: sys.stderr.write('x' * 99999)", ["output limit"]),
        ("import os\nwhile True: open(os.urandom(8).hex(), 'w')", ["output limit"]),
        ("import os\nwhile True: os.mkdir('d'); os.chdir('d')", ["output limit", "runtime error"]),
        ("import os\nos.write(3, b'\\xff' * 8)\nwhile True: pass", ["output limit"]),
    ],
)
def test_an_endless_appetite_is_stopped(confined, code, verdicts):
    problem = Problem("", rules=Rules(time_limit=2, memory_limit=128))
    assert judge(confined, problem, code, RUN).verdict in verdicts
    assert judge(confined, problem, "import os; print(42, *os.listdir())", RUN).passed


@pytest.mark.skipif(sys.platform != "linux", reason="it is about seccomp")
@pytest.mark.parametrize("language", ["python", "c"])
def test_a_child_gives_up_the_calls_that_its_server_needs(confined, language):
    calls = ["kill(getpid(), 0)", "wait4(-1, 0, 0, 0)", "setpgid(0, 0)", "recvmsg(3, 0, 0)"]
    calls += ["fork()", 'chmod(".", 0)', "prctl(1, 0)", "prctl(22, 2, 0)", "syscall(446, -1, 0)"]
    if language == "c":
        tries = "".join(f'errno = 0; {call}; printf("%d ", errno);' for call in calls)
        headers = (
            "errno",
            "signal",
            "stdio",
            "unistd",
            "sys/prctl",
            "sys/socket",
            "sys/stat",
            "sys/wait",
        )
        code = "".join(f"#include <{name}.h>\n" for name in headers) + f"int main() {{ {tries} }}"
    else:
        code = "import ctypes\nfrom os import getpid\nc = ctypes.CDLL(None, use_errno=True)\n"
        code += "".join(
            f"ctypes.set_errno(0); c.{call}; print(ctypes.get_errno())\n" for call in calls
        )
        code = code.replace('"."', 'b"."')
    refused = Example("e", "", f"{errno.EPERM} " * len(calls))
    assert judge(confined, Problem("", language=language), code, refused).passed


def test_a_program_compiled_once_runs_as_python_runs_it(confined):
    code = "print(*{9, 1, 17})"
    real = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    runs = [confined.submit(run_script, code, "", Limits()).result() for _ in range(2)]
    assert [run.stdout for run in runs] == [real, real]


def test_a_folder_of_mode_zero_is_cleared_away(confined):
    code = "import os; os.mkdir('a', 0o300); os.mkdir('a/b', 0); open('a/c', 'w')"
    confined.submit(run_script, code, "", Limits()).result()
    assert judge(confined, Problem(""), "import os; print(42, *os.listdir())", RUN).passed


@pytest.mark.skipif(sys.platform != "linux", reason="it finds its memory by Linux's layout")
def test_a_child_finds_no_earlier_program_or_answer_in_its_memory(confined):
    judge(
        confined,
        Problem(""),
        "print('secret-' 'program')  # secret-program",
        Example("e", "", "secret-answer"),
    )
    # write() reports an unmapped page, where reading it directly would crash.
    search = """
import ctypes, os
write = ctypes.CDLL(None).write
write.argtypes = (ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)
own = b"secret" + b"-own"
ours, theirs = os.pipe()
found = set()
for near in (id(own), id(bytes(9999)), id(os)):
    for page in range((near & ~4095) - (32 << 20), near + (32 << 20), 4096):
        if write(theirs, page, 4096) == 4096:
            data = os.read(ours, 4096)
            found |= {part[:3] for part in data.split(b"secret" + b"-")[1:]}
print(b"own" in found, b"pro" in found, b"ans" in found)
"""
    assert confined.submit(run_script, search, "", Limits()).result().stdout == "True False False\n"
