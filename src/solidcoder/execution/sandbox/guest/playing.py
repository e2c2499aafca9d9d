"""A harness's `interact` as an interactor. This file's text is run, as a program of its own."""

import io
import sys
import traceback


def play(source: str) -> None:
    program, sys.stdout = sys.stdout, io.StringIO()  # what it prints is not for the program

    def say(*words: object) -> None:
        print(*words, file=program, flush=True)

    def hear() -> str:
        for line in iter(sys.stdin.readline, ""):
            if line.strip():
                return line.strip()
        sys.exit("it waited for another line")

    harness = {"__name__": "harness"}
    exec(compile(source, "harness.py", "exec", dont_inherit=True), harness)
    with open(sys.argv[1], encoding="utf-8") as given:
        case = given.read()
    try:
        if harness["interact"](case, say, hear) is False:  # type: ignore[operator]
            sys.exit("`interact` returned False")
    except AssertionError as error:
        frames = traceback.extract_tb(error.__traceback__)
        number = [each.lineno or 1 for each in frames if each.filename == "harness.py"][-1]
        sys.exit(str(error) or source.split("\n")[number - 1].strip())
