"""Let the user's own program decide whether an output is right, by testlib's convention."""

from solidcoder.errors import InputError
from solidcoder.problem import Example
from solidcoder.sandbox.box import Sandbox
from solidcoder.sandbox.limits import Limits
from solidcoder.sandbox.scripts import Setting, run_script

_LIMITS = Limits(cpu_seconds=30)
_REJECTS = (1, 2)  # wrong answer, presentation error
# A checker may trip over a malformed output, but these say that it could never have worked.
_OWN_FAULTS = {"ImportError", "NameError", "OSError", "SyntaxError"}


def objection(sandbox: Sandbox, checker: str, example: Example, actual: str) -> str | None:
    """Why the checker rejects the output, or None if it accepts it."""
    files = {"input": example.input, "output": actual, "answer": example.output}
    run = run_script(sandbox, checker, "", _LIMITS, Setting(list(files), files))
    if run.raised:
        reason = run.raised.traceback.rpartition("\n")[2]
        if _OWN_FAULTS.isdisjoint(run.raised.kinds):
            return f"the checker raised {reason}"
    elif run.ending.overrun or run.ending.exit_code not in (0, *_REJECTS):
        reason = f"it {run.ending.describe()}"
    elif run.ending.exit_code == 0:
        return None
    else:
        return f"the checker says: {(run.stderr or run.stdout).strip() or 'rejected'}"
    raise InputError(f"the checker failed on {example.name}: {reason}")
