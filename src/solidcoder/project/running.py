"""Run a script where it can import a project."""

from dataclasses import replace
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.project import layout
from solidcoder.project.guest.messages import Ran
from solidcoder.project.process import Process, Work
from solidcoder.project.reading import ProjectOptions, check_place, open_project
from solidcoder.project.works import conftest_for

_MODULES_ASKED = 200  # for where they are imported from


def work_in(folder: Path, limits: Limits) -> Work:
    check_place(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the project's.")
    project = open_project(folder.resolve() / "_", ProjectOptions())
    modules = project.modules(layout.modules_in(folder.resolve(), _MODULES_ASKED))
    tree = modules[0].tree if modules else project.tree
    conftest = conftest_for(tree.root, str(folder.resolve() / "_"))
    return replace(Work(tree, conftest=conftest), limits=limits)


def run_script(
    sandbox: Sandbox, work: Work, source: str, stdin: str
) -> tuple[Ran | None, ProgramFailed | None, Cost]:
    seconds = work.limits.cpu_seconds
    with Process(sandbox, work) as process:
        try:
            ran = process.ask(Ran, "run_script", source, stdin, seconds, seconds=seconds)
        except ProgramFailed as failure:
            return None, failure, process.cost
    failed = None
    if ran.is_overtime:
        failed = ProgramFailed(Verdict.TIME_LIMIT, f"it took over {seconds:g} s")
    elif denial := process.denial(ran.evidence):
        failed = ProgramFailed(Verdict.DENIED, denial)
    elif ran.exit_code:
        ending = f"the program exited with status {ran.exit_code}"
        failed = ProgramFailed(Verdict.RUNTIME_ERROR, ran.traceback or ending)
    return ran, failed, process.cost
