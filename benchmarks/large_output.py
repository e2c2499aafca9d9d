"""How much memory does judging a large output take, beside a script that only reads it twice?"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = {
    "the same": "{i}.500",
    "within the tolerance": "{i}.5",
    "with other spacing": "{i}.500 ",
    "wrong on the last line": "{i + (i == n - 1) * 1000}.500",
}
READ_TWICE = "import sys; print(open(sys.argv[1]).read() == open(sys.argv[1]).read())"
FIRST = 10**7


def peak(*command: object) -> tuple[int, int]:
    """The exit status, and the MB of the largest process."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=20)
    end = FIRST + parser.parse_args().megabytes * 10**6 // len(f"{FIRST}.500\n")
    with tempfile.TemporaryDirectory() as scratch:
        tests, program = Path(scratch, "problem", "test"), Path(scratch, "count.py")
        tests.mkdir(parents=True)
        (tests / "1.in").write_text(f"{end}\n")
        with (tests / "1.out").open("w") as out:
            out.writelines(f"{i}.500\n" for i in range(FIRST, end))
        least = peak(sys.executable, "-c", READ_TWICE, tests / "1.out")[1]
        print(f"reading it twice: {least} MB")
        for name, line in PROGRAMS.items():
            program.write_text(f"n = int(input())\nfor i in range({FIRST}, n): print(f'{line}')\n")
            test = ("-m", "solidcoder", "test", tests.parent, program, "--time-limit", 60)
            status, megabytes = peak(sys.executable, *test)
            print(f"{name}: exit {status}, {megabytes} MB, {megabytes / least:.1f} times that")


if __name__ == "__main__":
    main()
