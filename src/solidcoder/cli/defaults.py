"""Fill in from the settings files the flags that were left out."""

from typing import Any

from typer.core import TyperCommand

from solidcoder.cli.exits import complain


class WithLanguages(TyperCommand):
    """It takes only the user's languages from the files, and says so if a project has some."""

    def invoke(self, ctx: Any) -> Any:
        from solidcoder.cli.settings.files import passed_over_languages

        if line := passed_over_languages():
            complain(line)
        return super().invoke(ctx)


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
        is_verify = self.name in ("verify", "review")
        if is_verify and "model" in flags:  # it asks one model only, and that has been named
            flags.setdefault("harness_model", flags["model"])
        tell = complain if "model" in ctx.params else lambda line: None
        values = resolve(settings, flags, capped_by_default=self.name != "bench", tell=tell)
        if is_verify and values.get("harness_model") not in (None, values.get("model")):
            values.pop("price", None)  # the other model's
        if self.name == "review":
            values.pop("seconds", None)  # a file's is for one program
        if self.name in ("solve", "bench", "grade"):
            # A problem may overrule these; in a benchmark they say what is measured, so flags do.
            ctx.obj = {name: values.pop(name, None) for name in ("strategy", "language")}
        for name in (values.keys() & ctx.params.keys()) - flags.keys():
            ctx.params[name] = values[name]
        return super().invoke(ctx)
