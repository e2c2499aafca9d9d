"""Enter a project, and then carry out the worker's orders. Each gets one reply."""

import json
import sys
import warnings
from typing import Any, NoReturn

from solidcoder.execution.sandbox.guest import denials, wire
from solidcoder.project.guest import frameworks, patience, recording, testing
from solidcoder.project.guest.chance import Chance
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.messages import Loaded
from solidcoder.project.guest.orders import Orders


def run(task: wire.Message) -> int:
    home = Home(task)
    chance = Chance(task["clock"], home.owns) if task["clock"] else None
    try:
        if task["tests"]:
            _send({"value": Loaded()})
            name, *arguments = wire.receive()["order"]
            work: Any = recording.from_tests if name == "record" else testing.run_tests
            _send({"value": work(task, home, *arguments), "compiled": home.compiled()})
            return 0
        notes = []
        if task["conftest"]:
            reason = frameworks.inside_pytest(task, lambda: _serve(task, home, chance, []))
            notes.append(f"It runs without {task['conftest']}: {reason.splitlines()[0][:200]}.")
        _serve(task, home, chance, notes)
    except BaseException as error:
        _send({"trouble": home.describe(error)})
    return 0


def _serve(task: wire.Message, home: Home, chance: Chance | None, notes: list[str]) -> NoReturn:
    warnings.simplefilter("ignore")
    sys.breakpointhook = lambda *_, **__: None
    try:
        orders = Orders(task, home, chance)
        _send({"value": Loaded(notes=notes, unset=home.unset), "compiled": home.compiled()})
    except BaseException as error:
        evidence = denials.evidence(error)
        _send({"value": Loaded(home.describe(error), "denied" in evidence, notes, home.unset)})
    patience.start()
    while True:
        name, *arguments = wire.receive()["order"]
        try:
            value = getattr(orders, name)(*arguments)
            _send({"value": value, "compiled": home.compiled() if name == "try_imports" else ""})
        except BaseException as error:
            _send({"trouble": home.describe(error)})


def _send(message: dict[str, Any]) -> None:
    text = json.dumps(message, default=vars, ensure_ascii=False, allow_nan=True)
    wire.send(text.encode(errors="replace"))
