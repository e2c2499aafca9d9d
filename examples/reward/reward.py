"""Hidden tests as a training reward: 1 for a reply whose program passes them all, or else 0."""

import re
from pathlib import Path

import solidcoder


def program_in(reply: str) -> str:
    blocks = re.findall(r"^```\w*\n(.*?)^```", reply, re.DOTALL | re.MULTILINE)
    return blocks[-1] if blocks else ""


def rewards(grader: solidcoder.Grader, task_ids: list[str], replies: list[str]) -> list[float]:
    samples = [
        {"task_id": task_id, "solution": program_in(reply)}
        for task_id, reply in zip(task_ids, replies, strict=True)
    ]
    return [float(grade.passed) for grade in grader.grade(samples)]


if __name__ == "__main__":
    # Make one grader for the whole of training. With cluster="HOST:PORT" it runs on Ray.
    with solidcoder.Grader(Path(__file__).with_name("tasks.jsonl")) as grader:
        (task_id,) = grader.task_ids
        # A policy would write these, given grader.statement(task_id).
        replies = [
            "```python\ndef spread(values):\n    return max(values) - min(values)\n```",
            "```python\ndef spread(values):\n    return values[-1] - values[0]\n```",
            "I cannot do this one.",
        ]
        print(rewards(grader, [task_id] * len(replies), replies))
