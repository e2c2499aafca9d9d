"""Hold a harness against the doctests, and see whether it makes cases worth running."""

import ast
import contextlib
import statistics
import time
from collections import Counter
from typing import Any

from solidcoder.core.wording import count
from solidcoder.execution.judge import results
from solidcoder.project import scripts
from solidcoder.project.guest.calling import settled
from solidcoder.project.guest.judging import NOTHING, PATIENCE, Judge, Trial
from solidcoder.project.guest.looks import SCALARS, state
from solidcoder.project.guest.messages import Audited
from solidcoder.project.guest.patience import Overtime, within

LARGEST_SIZE = 20
_LEAST_CASES, _MOST_EDGES, _MOST_CALLED = 5, 50, 40
_DRAWS_A_SIZE = (2, 25)  # the second only where the first looks trivial
_SECONDS, _MOST_OVERRUNS = 3.0, 2


def audit(judge: Judge, examples: list[list[str]], promises: dict[str, bool]) -> Audited:
    """`promises` says whether the subject is declared to return "nothing", or "a container"."""
    found = Audited([*judge.parts], len(judge.harness.edges), top_size=LARGEST_SIZE)
    if "generate" not in judge.parts:
        return found
    if not judge.subject.run:
        with contextlib.suppress(Overtime, Exception):
            found.in_place = within(_SECONDS, _in_place, judge, promises["nothing"])
        judge.in_place = found.in_place
        found.wants_container = promises["a container"] and not found.in_place
    for name, script, output in examples:
        with contextlib.suppress(Overtime, Exception):  # a harness may cover a part of the domain
            for part, objection in within(_SECONDS, _contradictions, judge, script, output):
                del judge.parts[part]
                found.contradicted.append(part)
                facts = f"input:\n{script}\nexpected:\n{output}\n{objection}"
                found.flaws.append((f"`{part}` contradicts {name}, so it is dropped", facts))
    found.parts = [*judge.parts]
    for draws in _DRAWS_A_SIZE:
        trials = _sample(judge, draws, found)
        if not (trivial := _triviality(judge, trials)) or found.top_size < LARGEST_SIZE:
            break
    _try_calls(judge, [trial for trial in trials if trial.recipe[0] == "drawn"])
    faults = _faults(judge, trials)
    found.flaws += [*faults, *[(trivial, "")] * bool(trivial)]
    found.blind = (trivial and (faults[0][0] if faults else trivial)) or None
    floats = [[*results.floats_in(trial.expected)] for trial in trials]
    found.scale = statistics.median([*results.magnitudes(floats)] or [0.0])
    return found


def _in_place(judge: Judge, returns_nothing: bool) -> list[int]:
    """Which arguments are the output: by the reference, or else by a `-> None`."""
    changed: set[int] = set()
    mutable: list[int] = []
    for seed in range(20):
        with contextlib.suppress(Exception):
            case = judge.harness.make(["drawn", seed, 4, False])
            items = [*case.values()] if type(case) is dict else case
            mutable = [n for n, it in enumerate(items) if type(it) not in (*SCALARS, tuple)]
            before = [*map(state, items)]
            if (
                "reference" in judge.parts
                and settled(judge.parts["reference"](case))[0] is not None
            ):
                return []
            changed |= {n for n, item in enumerate(items) if state(item) != before[n]}
    return sorted(changed) or mutable[:1] * returns_nothing


def _contradictions(judge: Judge, script: str, output: str) -> list[tuple[str, str]]:
    site, trial = judge.subject.site(script), judge.prepare(["written", script])
    if not trial.is_ready or judge.in_place:
        return []
    if output.startswith("raises "):
        kinds = [kind.__name__ for kind in trial.raises.__mro__] if trial.raises else []
        is_met = output.split()[1].rpartition(".")[2] in kinds or "reference" not in judge.parts
        return (
            []
            if is_met or getattr(site.last, "value", None) is not site.call
            else [("reference", "`reference` does not")]
        )
    wanted, found = ast.literal_eval(output), []
    if trial.raises:
        found.append(("reference", f"`reference` raises {trial.raises.__name__}"))
    elif trial.expected is not NOTHING and not judge.rules.several_answers:
        last = scripts.replaced(site.last, site.call, ast.Name("__given__", ast.Load()))
        given = eval(ast.unparse(last), judge.harness.read(site)[1] | {"__given__": trial.expected})
        with contextlib.suppress(SyntaxError, ValueError):  # as a doctest shows it
            given = ast.literal_eval(repr(given))
        if not judge.agree(trial, wanted, given, results.noise_in_example(wanted)):
            found.append(("reference", f"`reference` gives:\n{judge.harness.names.shown(given)}"))
    is_output = ast.unparse(site.last) in (
        ast.unparse(site.call),
        f"list({ast.unparse(site.call)})",
    )
    if "check" in judge.parts and is_output:
        # The real output, since a doctest shows an object or an enum only by its text.
        actual = judge.subject.settled(judge.subject.call(trial.fresh()))[0]
        is_shown = repr(actual) == repr(wanted)
        if error := judge.objection(trial.fresh(), actual if is_shown else wanted):
            is_own = any(judge.home.owns(frame.filename) for frame in judge.home.frames(error))
            found += [] if is_own else [("check", judge.home.describe(error))]
    return found


def _sample(judge: Judge, draws: int, found: Audited) -> list[Trial]:
    deadline, overruns = time.monotonic() + _SECONDS, 0
    trials = [judge.prepare(["edge", index]) for index in range(min(found.edges, _MOST_EDGES))]
    sizes = [size for size in range(1, LARGEST_SIZE + 1) for _ in range(draws)]
    for seed, size in enumerate(sizes):
        trials.append(trial := judge.prepare(["drawn", seed, size, False]))
        overruns += isinstance(trial.error, Overtime)
        if overruns >= _MOST_OVERRUNS or (time.monotonic() > deadline and seed >= 2 * _LEAST_CASES):
            found.top_size = max(1, size - 1)
            break
    return trials


def _try_calls(judge: Judge, trials: list[Trial]) -> None:
    """What `run` or `check` gets wrong shows only then, and its writer can repair that."""
    for trial in [trial for trial in trials if trial.is_ready][:_MOST_CALLED]:
        tried = judge.prepare(trial.recipe)
        judge.judge(tried, PATIENCE / 4, doubts=False)
        if isinstance(tried.error, Overtime) or tried.seconds > PATIENCE / 20:
            return
        if tried.is_broken:
            trial.is_broken, trial.error, trial.part = True, tried.error, tried.part


def _faults(judge: Judge, trials: list[Trial]) -> list[tuple[str, str]]:
    """Those that spoil so many cases that a repair is worth its cost."""
    drawn = [trial for trial in trials if trial.recipe[0] == "drawn"]
    faults, evidence = Counter[str](), dict[str, str]()
    for trial in drawn:
        if trial.is_ready and not trial.is_broken:
            continue
        fault = f"`{trial.part}` crashes on" if trial.error else "`valid` rejects"
        if isinstance(trial.error, Overtime | MemoryError):
            fault = "it takes over a second, or too much memory, on"
        faults[fault] += 1
        case = f"the case: {_shown(judge, trial)}\n" if trial.text else ""
        evidence.setdefault(fault, case + (judge.home.describe(trial.error) if trial.error else ""))
    return [
        (f"{fault} {times} of {count(len(drawn), 'generated case')}", evidence[fault])
        for fault, times in faults.most_common()
        if times > len(drawn) * _share_allowed(fault)
    ]


def _share_allowed(fault: str) -> float:
    return 0.75 if "rejects" in fault else 0 if fault.startswith(("`run`", "`check`")) else 0.25


def _shown(judge: Judge, trial: Trial) -> Any:
    with contextlib.suppress(Exception):
        return judge.harness.names.shown(trial.fresh())[:1000]
    return "?"


def _triviality(judge: Judge, trials: list[Trial]) -> str:
    ready = [trial for trial in trials if trial.is_ready]
    cases = {trial.text for trial in ready if trial.recipe[0] == "drawn"}
    if len(cases) < _LEAST_CASES:
        return f"`generate` makes only {count(len(cases), 'distinct usable case')}"
    answers = {trial.raises or state(trial.expected) for trial in ready}
    if "reference" in judge.parts and len(answers) == 1:
        return "every case that it makes has the same answer"
    if "reference" in judge.parts and all(trial.is_copied for trial in ready):
        return "`reference` must not call the function that it judges"
    return ""
