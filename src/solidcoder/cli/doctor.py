"""`solidcoder doctor`."""

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit

_HOLDS = (
    "A program could not read, write or change a file outside its folder, open a connection, "
    "signal a process or start one."
)


def doctor(
    model: arguments.ModelName = None,
    base_url: arguments.BaseUrl = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Show what isolation holds here, which model, languages and settings would be used."""
    from dataclasses import asdict

    from solidcoder.cli.checkup import check_backends, check_languages
    from solidcoder.cli.settings.files import read_settings
    from solidcoder.models import check_model, chosen_models
    from solidcoder.workflows.views.documents import print_json
    from solidcoder.workflows.views.terminal import Terminal

    readiness = check_model(chosen_models({"model": model, "base_url": base_url})[0])
    backends = check_backends()
    used = next((backend.name for backend in backends if backend.works), None)
    languages, settings = check_languages(used), read_settings()
    files = {
        file.path: [name.replace("_", "-") for name in file.values] if file.read else None
        for file in (settings.project, settings.user)
    }

    if as_json:
        print_json(
            {
                "sandbox": used,
                "backends": [asdict(backend) for backend in backends],
                "model": asdict(readiness),
                "languages": [asdict(language) for language in languages],
                "settings": [
                    {"path": str(path), "read": keys is not None, "keys": keys or []}
                    for path, keys in files.items()
                ],
            }
        )
    else:
        say = Terminal(stderr=False).say
        say(("Sandbox    ", "bold"), (used, "green") if used else ("none: nothing can run", "red"))
        for backend in backends:
            say(f"  {backend.name}: {backend.detail}")
        if used:
            say(f"  {_HOLDS}")
        say(("Model      ", "bold"), (readiness.name, "green" if readiness.ready else "red"))
        say(f"  {'' if readiness.ready else 'Not ready. '}{readiness.detail}")
        ready = ", ".join(language.name for language in languages if language.ready)
        say(("Languages  ", "bold"), (ready or "none", "green" if ready else "red"))
        for language in languages:
            if language.detail:
                say(f"  {language.detail}")
        say(("Settings", "bold"))
        for path, keys in files.items():
            say(f"  {path}: {'none there' if keys is None else ', '.join(keys) or 'empty'}")
    return Exit.OK if used and readiness.ready else Exit.BROKE_DOWN
