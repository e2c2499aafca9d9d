"""Fill in from the settings files the flags that were left out."""

from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperCommand

from solidcoder.cli.exits import complain

if TYPE_CHECKING:
    from solidcoder.core.problem import Problem

_LANGUAGE = "solidcoder.language"
_STRATEGY = "solidcoder.strategy"


class WithSettings(TyperCommand):
    """It reads them after parsing, so `--help` and completion never do."""

    def invoke(self, ctx: Any) -> Any:
        from solidcoder.cli.settings.files import read_settings
        from solidcoder.cli.settings.precedence import resolve

        settings = read_settings()
        flags = {
            name: value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name).name == "COMMANDLINE"
        }
        is_verify = self.name == "verify"
        if is_verify and "model" in flags:  # it asks one model only, and that has been named
            flags.setdefault("harness_model", flags["model"])
        tell = complain if "model" in ctx.params else lambda line: None
        values = resolve(settings, flags, capped_by_default=self.name != "bench", tell=tell)
        if is_verify and values.get("harness_model") not in (None, values.get("model")):
            values.pop("price", None)  # the other model's
        if flags.keys() & {"start", "without", "attacks"}:  # each has its strategy
            values.pop("strategy", None)
        if self.name in ("bench", "grade"):  # these say what is measured
            values.pop("strategy", None)
            values.pop("language", None)
        if self.name == "solve" and (language := values.pop("language", None)):
            ctx.meta[_LANGUAGE] = None if "start" in flags else language
        if self.name == "solve":
            ctx.meta[_STRATEGY] = values.pop("strategy", None)
        for name in (values.keys() & ctx.params.keys()) - flags.keys():
            ctx.params[name] = values[name]
        return super().invoke(ctx)


def language(context: typer.Context, problem: "Problem") -> str | None:
    """For `solve`, where only the problem can tell whether the default language applies."""
    from solidcoder.cli.settings.precedence import language_for

    return language_for(problem, context.meta.get(_LANGUAGE))


def strategy(context: typer.Context, problem: "Problem") -> str | None:
    """Likewise: a function in a project has one strategy."""
    return None if problem.project else context.meta.get(_STRATEGY)
