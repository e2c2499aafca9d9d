"""Go's build cache, which holds its compiled standard library.

Since 1.20, Go ships none, and compiling `fmt` and the runtime takes many seconds. So the cache is
filled once, from a program of ours. Every later build can only read it, and so cannot poison it.
"""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from solidcoder.core.errors import CannotRun
from solidcoder.core.wording import last_line

_USUAL = """
    bufio bytes cmp container/heap container/list container/ring errors fmt io io/ioutil log maps
    math math/big math/bits math/cmplx math/rand os reflect regexp runtime/debug slices sort strconv
    strings sync text/scanner time unicode
"""
_FILLING_SECONDS = 600
_HOUR = 3600


def prepare(
    cache: Path, words: Sequence[str], source: str, environment: Mapping[str, str]
) -> tuple[str, ...]:
    """`words` build the file `source`. They are the user's own, since flags change the library.

    Returns what to read. That changes if the cache is deleted, since old rights go with it.
    """
    cache.mkdir(parents=True, exist_ok=True)
    from filelock import FileLock

    with FileLock(cache / "lock"):
        if not (mark := next(cache.glob("filled-*"), None)):
            _fill(words, source, environment)
            (mark := cache / f"filled-{time.time_ns()}").touch()
        _put_off_trimming(cache / "trim.txt")
    return str(cache), str(mark)


def _fill(words: Sequence[str], source: str, environment: Mapping[str, str]) -> None:
    """Unconfined, as it must write there, and outgrows a scratch folder. No user's code is seen."""
    present = [name for name in _USUAL.split() if Path(environment["GOROOT"], "src", name).is_dir()]
    imports = "".join(f'import _ "{name}"\n' for name in present)
    with tempfile.TemporaryDirectory(prefix="solidcoder-") as folder:
        Path(folder, source).write_text(f"package main\n{imports}func main() {{}}\n")
        try:
            run = subprocess.run(
                words,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_FILLING_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CannotRun(f"{words[0]} is installed but does not work: {error}") from None
    if run.returncode:
        reason = last_line(run.stderr.partition("\nusage")[0])
        raise CannotRun(f"{words[0]} cannot build its own library: {reason}")


def _put_off_trimming(stamp: Path) -> None:
    """A day after the time in this file, Go tries to trim the cache, and fails if it cannot."""
    with contextlib.suppress(OSError, ValueError):
        if abs(time.time() - int(stamp.read_text())) < _HOUR:
            return
    (fresh := stamp.with_suffix(".new")).write_text(str(int(time.time())))
    os.replace(fresh, stamp)
