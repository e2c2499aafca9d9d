"""Which default values hold: flags, then the environment, then the project, then the user."""

import json
import os
from collections.abc import Callable, Iterator

from solidcoder.cli.settings.files import Settings
from solidcoder.cli.settings.keys import Values
from solidcoder.core.errors import SolidcoderError
from solidcoder.models import ModelOptions, chosen_models
from solidcoder.models.budget import DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS
from solidcoder.models.calls import Tokens
from solidcoder.models.endpoint import find_endpoint
from solidcoder.models.pricing import listed_price

_MODELS = ("model", "harness_model")
_SPENDING = ("max_cost", "max_tokens")
_CAPS = (*_SPENDING, "max_time")


def resolve(
    settings: Settings,
    flags: Values,
    *,
    capped_by_default: bool = True,
    tell: Callable[[str], None] = lambda line: None,
) -> Values:
    """The flags that were given, and the default values that hold beside them."""
    if "model" not in flags and (named := os.environ.get("SOLIDCODER_MODEL")):
        flags = flags | {"model": named}
    user, project = settings.user.values, dict(settings.project.values)
    if unagreed := _unagreed_models(settings, flags):
        tell(_passed_over(settings, [project.pop(key) for key in unagreed]))
    values = user | project | flags
    projects_models = [k for k in _MODELS if k not in flags and values.get(k) != user.get(k)]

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


def _provider(model: str | None) -> str:
    """Of a server's model: with none named, it speaks OpenAI's protocol."""
    return (model or "openai").partition(":")[0]


def _uses_users_server(user: Values, model: str | None) -> bool:
    if _provider(model) == "openai" and os.environ.get("SOLIDCODER_BASE_URL"):
        return False
    return _provider(model) == _provider(user.get("model"))


def _unagreed_models(settings: Settings, flags: Values) -> list[str]:
    """The project's keys that would send code where the user has not said that it may go."""
    if settings.trusts_project:
        return []
    user, project = settings.user.values, settings.project.values
    served = {_provider(user.get("model"))} if "base_url" in user else set()
    served |= {"openai"} if "base_url" in flags or os.environ.get("SOLIDCODER_BASE_URL") else set()
    chosen, unagreed = user | flags, []
    for key in (key for key in _MODELS if key in project and key not in flags):
        name = project[key]
        model = name if key == "model" else chosen.get("model")  # whose server a harness's follows
        stays = ModelOptions(name).embedded or (
            model and _provider(name) in served & {_provider(model)}
        )
        if stays or name in (chosen.get(key), chosen.get("model")):
            chosen[key] = name
        else:
            unagreed.append(key)
    return unagreed


def _passed_over(settings: Settings, names: list[str]) -> str:
    folder = json.dumps(str(settings.project.path.parent), ensure_ascii=False)
    return (
        f"Passing over {' and '.join(dict.fromkeys(name[:80] for name in names))}, which "
        f"{settings.project.path} names. To agree, pass --model or --harness-model, or put "
        f"trusted-projects = [{folder}] in {settings.user.path}."
    )


def _default_caps(values: Values) -> Iterator[tuple[str, float]]:
    for name in {values.get("model"), values.get("harness_model") or values.get("model")}:
        if _costs_money(name, values):
            yield "max_cost", DEFAULT_MAX_COST
        else:
            yield "max_tokens", DEFAULT_MAX_TOKENS


def _costs_money(name: str | None, values: Values) -> bool:
    try:
        options, _ = chosen_models(
            {"model": values.get("model"), "base_url": values.get("base_url")}
        )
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
