"""Reward functions for verl and TRL: does the program in a reply pass its sample's tests?

Tests that are malformed or empty raise InputError, and a broken sandbox raises SandboxError.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from solidcoder.bench import columns as _columns
from solidcoder.bench.rewarding import Options, rewards
from solidcoder.core.errors import InputError

__all__ = ["CodeReward", "code_reward", "compute_score", "compute_scores"]


def compute_score(
    data_source: Any, solution_str: str, ground_truth: Any, extra_info: Any = None, **options: Any
) -> float:
    """For verl. `ground_truth` holds the tests. The options are `CodeReward`'s, but `column`."""
    return compute_scores([data_source], [solution_str], [ground_truth], [extra_info], **options)[0]


def compute_scores(
    data_sources: Any,
    solution_strs: Sequence[str],
    ground_truths: Sequence[Any],
    extra_infos: Sequence[Any] | None = None,
    **options: Any,
) -> list[float]:
    """For verl's `batch` manager. Keywords that verl adds for other rewards are ignored."""
    extras = [None] * len(solution_strs) if extra_infos is None else extra_infos
    _check_lengths(solution_strs, {"ground_truths": ground_truths, "extra_infos": extras})
    fields = [
        {**_columns.about_function(extra), "ground_truth": tests}
        for tests, extra in zip(ground_truths, extras, strict=True)
    ]
    ours = Options(**{name: options[name] for name in Options._fields if name in options})
    return rewards(zip(solution_strs, fields, strict=True), ours)


class CodeReward:
    """A reward function for TRL, with options. It holds nothing else, so it can be pickled.

    `column` holds the tests, where the data set's name for it is not a usual one. With
    `partial_credit`, the reward is the share of tests passed. `jobs` is for each process.
    """

    def __init__(
        self,
        column: str | None = None,
        *,
        partial_credit: bool = False,
        language: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
    ) -> None:
        self.__name__ = "code_reward"  # TRL names its metrics so
        self._column = column
        self._options = Options(partial_credit, language, time_limit, jobs)

    def __call__(self, completions: Sequence[Any], **columns: Any) -> list[float]:
        wanted = _columns.chosen(columns, self._column)
        _check_lengths(completions, wanted)
        rows = (dict(zip(wanted, row, strict=True)) for row in zip(*wanted.values(), strict=True))
        return rewards(zip(map(_text, completions), rows, strict=True), self._options)


def code_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """For TRL. A completion is text or a list of messages, and a column has an item for each."""
    return CodeReward()(completions, **columns)


def _check_lengths(replies: Sequence[Any], columns: Mapping[str, Any]) -> None:
    for name, items in {"the replies": replies, **columns}.items():
        is_list = hasattr(items, "__len__") and not isinstance(items, str | bytes | Mapping)
        if not is_list or len(items) != len(replies):
            raise InputError(f"{name} must be a list with an item for each reply.")


def _text(completion: Any) -> Any:
    """Of a conversation, the assistant's last message. What is no reply is refused later."""
    if not isinstance(completion, list) or not all(isinstance(m, Mapping) for m in completion):
        return completion
    said = [m for m in completion if m.get("role", "assistant") == "assistant"]
    content = (said[-1].get("content") if said else None) or ""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if isinstance(part, Mapping))
    return content
