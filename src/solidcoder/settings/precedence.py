"""Which standing values hold: flags, then the environment, then the project, then the user."""

import os
from collections.abc import Iterator

from solidcoder.errors import InputError, SolidcoderError
from solidcoder.languages import PYTHON
from solidcoder.models import model_options
from solidcoder.models.budget import DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS
from solidcoder.models.calls import Tokens
from solidcoder.models.endpoint import find_endpoint
from solidcoder.models.pricing import listed_price
from solidcoder.problem import Problem
from solidcoder.settings.files import Settings
from solidcoder.settings.keys import Values

_MODELS = ("model", "harness_model")
_SPENDING = ("max_cost", "max_tokens")
_CAPS = (*_SPENDING, "max_time")


def resolve(settings: Settings, flags: Values, *, capped_by_default: bool = True) -> Values:
    """The flags that were given, and the standing values that hold beside them."""
    user, project = settings.user.values, settings.project.values
    if "model" not in flags and (named := os.environ.get("SOLIDCODER_MODEL")):
        flags = flags | {"model": named}
    values = user | project | flags
    projects_models = {
        key: name
        for key in _MODELS
        if key not in flags and (name := project.get(key)) and name != user.get(key)
    }
    _check_destination(settings, projects_models, values.get("model"))

    # The user's server and price describe the model beside them, and not whichever is named.
    if "base_url" not in flags and not _uses_users_server(user, values.get("model")):
        values.pop("base_url", None)
    is_users_model = user.get("model") in (None, values.get("model")) and not projects_models
    if "price" not in flags and not is_users_model:
        values.pop("price", None)

    ceilings = {cap: user[cap] for cap in _CAPS if cap in user}
    uncapped_by_user = (user | flags).keys().isdisjoint(_SPENDING)
    if capped_by_default and uncapped_by_user and not project.keys().isdisjoint(_SPENDING):
        ceilings |= dict(_default_caps(values))  # naming either cap would switch them off
    for cap, ceiling in ceilings.items():
        if cap not in flags:
            values[cap] = min(ceiling, project.get(cap, ceiling))
    return values


def language_for(problem: Problem, standing: str | None) -> str | None:
    """A standing language gives way to a function, and to the one that a problem names."""
    return None if problem.function or problem.language != PYTHON else standing


def _provider(model: str | None) -> str:
    """Of a server's model: with none named, it speaks OpenAI's protocol."""
    return (model or "openai").partition(":")[0]


def _uses_users_server(user: Values, model: str | None) -> bool:
    if _provider(model) == "openai" and os.environ.get("SOLIDCODER_BASE_URL"):
        return False
    return _provider(model) == _provider(user.get("model"))


def _check_destination(settings: Settings, projects_models: Values, model: str | None) -> None:
    """Who keeps their code on a server of their own is not moved off it by a project."""
    user = settings.user.values
    served = {_provider(user.get("model"))} if "base_url" in user else set()
    served |= {"openai"} if os.environ.get("SOLIDCODER_BASE_URL") else set()
    staying = served & {_provider(model)}  # a harness model follows the model
    for key, name in projects_models.items():
        if served and _provider(name) not in staying:
            flag = key.replace("_", "-")
            raise InputError(
                f"{settings.project.path}: {flag}: {name} is not on your own server; "
                f"to use it, or another, pass --{flag}."
            )


def _default_caps(values: Values) -> Iterator[tuple[str, float]]:
    for name in {values.get("model"), values.get("harness_model") or values.get("model")}:
        if _costs_money(name, values):
            yield "max_cost", DEFAULT_MAX_COST
        else:
            yield "max_tokens", DEFAULT_MAX_TOKENS


def _costs_money(name: str | None, values: Values) -> bool:
    try:
        options = model_options(values.get("model"), values.get("base_url"))
        options = options.named(name) if name else options
        if options.embedded:
            return False
        if "price" in values and any(map(float, values["price"].split(","))):
            return True
        is_free = "price" in values and name == values.get("model")
        price = None if is_free else listed_price(find_endpoint(options))
    except (SolidcoderError, ValueError):  # the command says so, if it needs this model
        return False
    return bool(price and price(Tokens(1, 1)))
