"""Each sample's own tests as a training reward, called as TRL and verl would call it."""

import json
from pathlib import Path

from solidcoder.rewards import CodeReward, code_reward, compute_score

REPLIES = [  # as a policy might write them
    "```python\ndef spread(values):\n    return max(values) - min(values)\n```",
    "```python\ndef spread(values):\n    return values[-1] - values[0]\n```",
    "I cannot do this one.",
]

if __name__ == "__main__":
    task = json.loads(Path(__file__).with_name("tasks.jsonl").read_text().splitlines()[1])
    columns = {name: [value] * len(REPLIES) for name, value in task.items()}
    print(code_reward(REPLIES, **columns))
    print(CodeReward(partial_credit=True)(REPLIES, **columns))
    print(compute_score("mine", REPLIES[0], task))
