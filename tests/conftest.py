import json
import os
import signal
from dataclasses import dataclass

import pytest
import warm_pools
from huggingface_hub import constants
from hypothesis import settings
from scripted import FUNCTION, STDIN

from solidcoder import cli
from solidcoder.execution import pools
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.search.fuzzing import waves
from solidcoder.workflows import test

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # and likewise under nohup


CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
WARM = ("search/", "strategies/", "readers/", "test_interactive", "test_output_folder")
WARM += ("test_stress", "test_request", "test_walkthroughs")


@pytest.fixture(autouse=True)
def _one_core(request):
    """Where the tests fill the machine. A job's processes take turns, so are quickest on one."""
    if len(CORES) == int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", -1)):
        own = CORES[int(os.environ["PYTEST_XDIST_WORKER"].removeprefix("gw")) % len(CORES)]
        os.sched_setaffinity(0, CORES if request.node.get_closest_marker("all_cores") else [own])


@pytest.fixture(autouse=True, scope="module")
def _warm_pools(request):
    with pytest.MonkeyPatch.context() as patch:
        if any(part in request.node.nodeid for part in WARM):
            patch.setattr(pools, "Pool", warm_pools.Borrowed)
            patch.setattr(test, "Pool", warm_pools.Borrowed)
        yield
    warm_pools.close_all()


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name in ("SOLIDCODER_MODEL", "SOLIDCODER_BASE_URL"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def _no_settings_files(tmp_path_factory):
    """Neither the user's nor the checkout's, in this process or its children."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "pyproject.toml").touch()  # the search for one ends here
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        patch.chdir(folder)
        yield


@pytest.fixture(autouse=True)
def _no_downloads(request, monkeypatch):
    """A test of downloading turns this off once it has a server of its own."""
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for child processes


@pytest.fixture(autouse=True)
def _short_searches(request, monkeypatch):
    """The tests' bugs are shallow, and whole searches would take a third of the suite's time."""
    if not request.node.get_closest_marker("whole_search"):
        monkeypatch.setattr(waves, "RUNS_A_WAVE", 25)
        monkeypatch.setattr(waves, "CALLS_A_WAVE", 200)


@pytest.fixture(scope="session")
def pool():
    with Pool(2) as shared:
        yield shared


@pytest.fixture(params=[FUNCTION, STDIN], ids=["function", "stdin"])
def kit(request):
    return request.param


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        code = cli.run([str(argument) for argument in arguments])
        return Finished(code, *capsys.readouterr())

    return run
