"""The model and the budget as a user names them, by flag, by keyword or in the environment."""

import os
from typing import TypedDict

from solidcoder.models.budget import Budget
from solidcoder.models.options import ModelOptions


class ModelKeywords(TypedDict, total=False):
    model: str | None
    base_url: str | None
    harness_model: str | None
    temperature: float | None
    reasoning_effort: str | None
    price: tuple[float, float] | None
    max_cost: float | None
    max_tokens: int | None
    max_time: float | None


def chosen_models(given: ModelKeywords) -> tuple[ModelOptions, ModelOptions | None]:
    """The model, and the one for harnesses if that is another."""
    name, base_url = given.get("model") or os.getenv("SOLIDCODER_MODEL"), given.get("base_url")
    # The variable's server speaks OpenAI's protocol, so another provider's model ignores it.
    if not base_url and (not name or name.startswith("openai:")):
        base_url = os.getenv("SOLIDCODER_BASE_URL") or None
    settings = given.get("temperature"), given.get("reasoning_effort"), given.get("price")
    model, other = ModelOptions(name or None, base_url, *settings), given.get("harness_model")
    return model, model.named(other) if other else None


def chosen_budget(given: ModelKeywords, *, capped_by_default: bool = True) -> Budget:
    caps = given.get("max_cost"), given.get("max_tokens"), given.get("max_time")
    return Budget(*caps, capped_by_default)
