"""Make sure that a project runs in the sandbox at all, so that no program is blamed if not."""

from solidcoder.errors import InputError
from solidcoder.judge.project_tests import ALL
from solidcoder.judge.service import Judge
from solidcoder.program import Verdict
from solidcoder.project import Home


async def check_project(judge: Judge, home: Home) -> None:
    python, sources = home.environment.shown, {home.module: home.source}
    if home.earlier:
        sources[f"{home.module} at {home.earlier.name}"] = home.earlier.source
    for name, source in sources.items():
        if failure := await judge.load_failure(source):
            raise InputError(
                f"{name} cannot be imported in the sandbox with {python}: {_gist(failure.detail)}. "
                "If that is the wrong environment, name the right one with --python."
            )
    for outcome in await judge.project_tests(home.source):
        if outcome.test == ALL and outcome.verdict is not Verdict.TIME_LIMIT:
            raise InputError(f"The tests cannot be used with {python}: {_gist(outcome.detail)}.")


def _gist(detail: str) -> str:
    return detail.rpartition("\n")[2].rstrip(".")[:300]
