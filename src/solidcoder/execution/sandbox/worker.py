"""A worker process: it runs the jobs that its pool sends, one at a time."""

import contextlib
import os
import pickle
import sys
import threading
import traceback
from typing import BinaryIO, NoReturn

from solidcoder.core.errors import CannotRun, SandboxError, SolidcoderError
from solidcoder.core.languages import LANGUAGES
from solidcoder.execution.sandbox.selftest import open_sandbox


def main() -> None:
    lifeline = int(sys.argv[1])
    if sys.platform == "linux":
        # Children inherit it, and then answer many calls before their worker is woken to read.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    jobs, results = sys.stdin.buffer, sys.stdout.buffer
    try:
        sandbox = open_sandbox()
    except SandboxError as error:
        _reply(results, error)
        return

    leaving = threading.Lock()

    def leave() -> NoReturn:
        with leaving:  # or one thread could exit while the other is clearing up
            sandbox.close()
            os._exit(0)

    def follow_the_pool() -> None:
        os.read(lifeline, 1)  # returns when the pool closes or its process dies, even mid-job
        leave()

    threading.Thread(target=follow_the_pool, daemon=True).start()
    try:
        _reply(results, sandbox.scratch)
        LANGUAGES.adopt(pickle.load(jobs))
        while True:
            job, arguments = pickle.load(jobs)
            try:
                result = job(sandbox, *arguments)
            except CannotRun as error:
                result = error
            except SandboxError:
                raise  # the pool starts a new worker and tries again
            except SolidcoderError as error:
                result = error
            except Exception as error:
                error.add_note(traceback.format_exc())
                result = error
            _reply(results, result)
    finally:
        leave()


def _reply(results: BinaryIO, result: object) -> None:
    pickle.dump(result, results)
    results.flush()
