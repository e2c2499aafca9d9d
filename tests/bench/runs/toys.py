"""A benchmark of tasks that differ only in a number, and replies that solve the even ones."""

import json
import re
import sqlite3
from contextlib import closing

from benchmark_rows import HIDDEN
from scripted import block, stage_of

HARNESS = """
def generate(rng, size):
    return (rng.randint(0, 50 * size),)

def reference(case):
    return case[0] + {}
"""


def task(number):
    stub = f'def add_{number}(x):\n    """Add {number}.\n\n    >>> add_{number}(1)\n'
    return {
        "task_id": f"Toy/{number}",
        "prompt": f'{stub}    {number + 1}\n    """\n',
        "entry_point": f"add_{number}",
        "canonical_solution": f"    return x + {number}\n",
        "test": f"def check(f):\n    assert f({HIDDEN}) == {HIDDEN} + {number}\n",
    }


def number_in(request):
    return int(re.search(r"add_(\d+)", request.prompt)[1])


def program(number, expression):
    return block(f"def add_{number}(x):\n    return {expression} + {number}")


def answer(request):
    """Reasoning solves every task. Otherwise the odd ones fail on the hidden test alone."""
    number = number_in(request)
    is_right = number % 2 == 0 or stage_of(request) == "reason"
    return program(number, "x" if is_right else "x % 10_000")


def harness(request):
    return block(HARNESS.format(number_in(request)))


class Bench:
    def __init__(self, folder, command):
        self.tasks, self.run, self._command = folder / "toys.jsonl", folder / "toys.db", command
        self.write(*map(task, range(4)))

    def write(self, *rows):
        self.tasks.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def arguments(self, model, *flags):
        return [*map(str, ("bench", self.tasks, "--run", self.run, *model.flags, *flags))]

    def __call__(self, model, *flags):
        return self._command(*self.arguments(model, *flags))

    def query(self, sql):
        with closing(sqlite3.connect(self.run)) as database:
            return database.execute(sql).fetchall()

    def back_to_format_1(self):
        with closing(sqlite3.connect(self.run)) as database:
            database.executescript(
                "DROP TABLE statements; DELETE FROM steps WHERE kind = 'last'; "
                "PRAGMA user_version = 1;"
            )


def scores(finished):
    return {row["strategy"]: row["pass@1"] for row in finished.json["strategies"]}


def states(finished):
    (row,) = finished.json["strategies"]
    return {state: number for state, number in row["attempts"].items() if number}
