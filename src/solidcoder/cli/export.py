"""`solidcoder export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit
from solidcoder.core.errors import InputError


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A file that bench wrote.")],
    strategy: Annotated[str | None, option("NAME", "Which one, if the run has several.")] = None,
    output: Annotated[
        Path | None, option("SAMPLES", "A .jsonl file. Default: stdout.", "--output", "-o")
    ] = None,
) -> Exit:
    """Write a run's programs as samples for human-eval, EvalPlus or grade."""
    from solidcoder.bench.runs.database import for_reading
    from solidcoder.bench.runs.export import chosen_strategy, is_export, sample
    from solidcoder.bench.runs.records import State, read_programs, read_run
    from solidcoder.core.wording import count
    from solidcoder.core.writing import write_whole
    from solidcoder.workflows.views.terminal import Terminal

    output = None if output == Path("-") else output
    if output and output.suffix.lower() in (".gz", ".parquet"):
        raise InputError(f"Samples are plain JSON Lines; give -o a .jsonl file, not {output}.")
    with for_reading(run) as database:
        stored = read_run(database, run.name)
        name = chosen_strategy(stored, strategy)
        states = [record.state for record in stored.records if record.strategy == name]
        if not (finished := states.count(State.FINISHED)):
            raise InputError(f"{run} has no finished attempt of {name}; resume it with `bench`.")
        rows = (sample(name, stored.language, *row) for row in read_programs(database, name))
        lines = (json.dumps(row) + "\n" for row in rows)
        if output:
            write_whole(output, lines, "-o", is_export)
        else:
            for line in lines:
                print(line, end="")
    terminal = Terminal(stderr=True)
    terminal.say(f"{count(finished, 'sample')} of {name}{f', in {output}' if output else ''}.")
    if missing := len(states) - finished:
        terminal.notes([f"Left out, as not finished: {count(missing, 'attempt')}."])
    return Exit.OK
