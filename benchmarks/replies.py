"""How often the right program is taken from real model replies."""

import argparse
import gzip
import json
from pathlib import Path

from solidcoder.agents.extraction import choose_block
from solidcoder.agents.replies import without_thinking
from solidcoder.core import languages


def lines(code: str | None) -> list[str]:
    return [line.rstrip() for line in (code or "").splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    with gzip.open(parser.parse_args().data / "replies/replies.jsonl.gz") as file:
        rows = [row for row in map(json.loads, file) if languages.find(row["language"])]

    right = 0
    for number, row in enumerate(rows, 1):
        language = languages.named(row["language"]).name
        taken = choose_block(without_thinking(row["reply"]), row["entry_point"], language)
        if lines(taken) == lines(row["code"]):
            right += 1
        else:
            print(f"reply {number} differs: {row['task_id']}, {row['language']}, {row['shape']}")
    print(f"{right} of {len(rows)} replies ({right / len(rows):.1%})")


if __name__ == "__main__":
    main()
