"""Make sure that a project runs in the sandbox at all, so that no program is blamed if not."""

from pathlib import Path

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.project import ProjectFunction
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.project_tests import ALL
from solidcoder.execution.judge.service import Judge


async def check_project(judge: Judge, project: ProjectFunction) -> None:
    python, sources = project.environment.shown, {project.module: project.source}
    if project.earlier:
        sources[f"{project.module} at {project.earlier.name}"] = project.earlier.source
    for name, source in sources.items():
        if failure := await judge.load_failure(source):
            raise InputError(
                f"{name} cannot be imported in the sandbox with {python}: {_why(failure.detail)}. "
                + _advice(project, failure.verdict)
            )
    for outcome in await judge.project_tests(project.source):
        if outcome.test == ALL and outcome.verdict is not Verdict.TIME_LIMIT:
            raise InputError(f"The tests cannot be used with {python}: {_why(outcome.detail)}.")


def _advice(project: ProjectFunction, verdict: Verdict) -> str:
    if reach.is_bounded():  # and so there is no --python
        return f"If it needs what lies outside this server's folders, {reach.WIDEN}."
    if outside := [
        p for p in project.environment.withheld if not Path(p).is_relative_to(project.root)
    ]:
        return (
            f"That environment may have come with the project, so it cannot open {outside[0]}; "
            "to trust it, give it as --python."
        )
    if verdict is Verdict.DENIED:
        return "The sandbox denies the network, processes, and hidden and git-ignored files."
    return "If that is the wrong environment, name the right one with --python."


def _why(detail: str) -> str:
    return last_line(detail).rstrip(".")
