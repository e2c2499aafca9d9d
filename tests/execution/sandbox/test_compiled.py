"""Containment in every other language, while a program runs and while it is compiled."""

import asyncio
import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from escapes import Traps
from polyglot import OBEDIENT, OTHERS, PERL, configure, needs

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Example, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox import compiling
from solidcoder.execution.sandbox.commands import commanded
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.execution.sandbox.programs import build, run_program, try_language
from solidcoder.execution.sandbox.selftest import open_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="some escapes go through /proc")
ESCAPES = ("read", "write", "delete", "chmod", "key", "environ", "tcp", "udp", "spawn", "signal")


@pytest.fixture(scope="module", autouse=True)
def _with_a_users_language(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        configure(patch, tmp_path_factory.mktemp("settings"), PERL)
        yield


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as own:
        yield own


def judge(pool, language, code, stdin, **rules):
    needs(language)
    problem = Problem("", language=language, rules=Rules(**rules))
    return asyncio.run(Judge(pool, problem).test(code, [Example("e", stdin, "42")]))[0]


def escapes_in(language):
    return (*ESCAPES, "tamper", *["fork"] * (language in ("c", "cpp")))


@pytest.mark.parametrize("language", [*OTHERS, "perl"])
def test_a_program_is_contained(confined, language):
    with Traps() as traps:
        outcomes = {
            how: judge(confined, language, OBEDIENT[language], f"{how} {traps.targets()}")
            for how in (*escapes_in(language), "right")
        }
        assert [how for how, outcome in outcomes.items() if not outcome.failed] == ["right"]
        assert traps.sprung() == []


@pytest.mark.parametrize("language", [*OTHERS, "perl"])
def test_each_escape_works_with_no_sandbox(pool, language, tmp_path):
    """Otherwise its failure in the sandbox would prove nothing."""
    needs(language)
    built = pool.submit(build, Program(OBEDIENT[language], language)).result()
    words = [word.replace("{memory}", "256") for word in built.words]
    for how in escapes_in(language):
        folder = shutil.copytree(built.build, tmp_path / how)
        for name in built.names:
            (folder / name).chmod(0o755)
        with Traps() as traps:
            stdin, environment = f"{how} {traps.targets()}", {"CANARY_KEY": traps.secret}
            run = subprocess.run(
                words, input=stdin, cwd=folder, env=environment, capture_output=True, text=True
            )
        assert (how, run.stdout) == (how, "42\n"), run.stderr


@pytest.mark.parametrize("sanitized", [False, True])
def test_a_program_that_becomes_another_stays_confined(confined, sanitized):
    needs("c")
    with Traps() as traps:
        stdin, program = f"exec {traps.targets()}", Program(OBEDIENT["c"], "c")
        job = functools.partial(run_program, sanitized=sanitized)
        run = confined.submit(job, program, stdin, Limits()).result()
        assert "canary" in run.stderr  # cat's complaint
        assert traps.secret not in run.stdout + run.stderr


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("cpp", '#include "PATH"\nint main() {}'),
        ("c", 'asm(".incbin \\"PATH\\"");\nint main() {}'),
        ("rust", 'fn main() { print!("{}", include_str!("PATH")); }'),
        ("rust", 'fn main() { print!("{}", env!("CANARY_KEY")); }'),
    ],
)
def test_a_compiler_reads_no_file_and_no_key(confined, language, code):
    with Traps() as traps:
        outcome = judge(confined, language, code.replace("PATH", str(traps.canary)), "")
        assert outcome.verdict is Verdict.COMPILE_ERROR
        assert traps.secret not in outcome.detail
        assert "CANARY_KEY" in code or str(traps.canary) in outcome.detail


def test_a_go_build_cannot_write_to_the_cache_that_others_read(monkeypatch):
    """A shell stands in for a compiler that its program has subverted."""
    needs("go")
    shell = [
        "/bin/sh",
        "-c",
        'cd "$GOCACHE"; pwd; cat trim.txt; echo > new; echo >> trim.txt; exit 1',
    ]

    def subverted(sandbox, command, *rest):
        return commanded(sandbox, replace(command, words=shell), *rest)

    with contextlib.closing(open_sandbox()) as sandbox:
        try_language(sandbox, "go")
        monkeypatch.setattr(compiling, "commanded", subverted)
        with pytest.raises(compiling.CompileError) as raised:
            build(sandbox, Program("never built, so never kept", "go"))
    cache, stamp = re.match(r"(.*)\n(\d+)", str(raised.value)).groups()
    assert (Path(cache, "trim.txt").read_text(), Path(cache, "new").exists()) == (stamp, False)


def test_java_and_javascript_run_nothing_while_they_compile(confined):
    needs("java", "javascript")
    with Traps() as traps:
        delete = f'new java.io.File("{traps.canary}").delete();'
        java = f"class Main {{ static {{ {delete} for (;;) {{ if (false) break; }} }} }}"
        script = f'require("fs").unlinkSync("{traps.canary}"); for (;;);'
        for program in (Program(java, "java"), Program(script, "javascript")):
            assert confined.submit(build, program).result().names
        assert traps.sprung() == []


@pytest.mark.parametrize(
    "code", ['#include "/dev/urandom"', 'asm(".fill 200000000, 1, 7");\nint main() {}']
)
def test_a_compiler_with_an_endless_appetite_is_stopped(pool, code):
    assert judge(pool, "c", code, "").verdict is Verdict.COMPILE_ERROR
    assert not [p for p in psutil.Process().children(recursive=True) if p.name() in ("cc1", "as")]


@pytest.mark.parametrize("victim", ["program", "cc1plus"])
def test_nothing_outlives_its_pool(victim):
    needs("cpp")
    code = OBEDIENT["cpp"]
    if victim == "cc1plus":
        code = f"#include <bits/stdc++.h>\n// {os.urandom(8).hex()}\n{code}"
    with Pool(1) as pool:
        pool.submit(run_program, Program(code, "cpp"), "slow", Limits(60))
        found = []
        for _ in range(3000):
            with contextlib.suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                if found := [process for process in family if process.name() == victim]:
                    break
            time.sleep(0.02)
    assert found
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(25):
            if found[0].status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.02)
        assert found[0].status() == psutil.STATUS_ZOMBIE
