"""Tests as training sets hold them, put into a row of our own format."""

from collections.abc import Iterator, Mapping
from typing import Any

from solidcoder.bench.formats import apps
from solidcoder.bench.packed import unpack
from solidcoder.bench.rows import is_gap, parse_json, plain
from solidcoder.core.errors import InputError
from solidcoder.readers.rules import RULE_KEYS

# Each holds tests, or more such fields. A program faces those of them all.
_HOLDERS = (
    *("tests", "test", "test_list", "test_cases", "unit_tests", "assert_case", "input_output"),
    *("ground_truth", "reward_model", "verification_info", "public_tests", "private_tests"),
    *("generated_tests", "public_test_cases", "private_test_cases"),
)
_PARALLEL = (("inputs", "outputs"), ("input", "output"))
_ABOUT = {
    "function": ("function", "fn_name", "func_name", "entry_point"),
    "starter": ("starter", "starter_code"),
    "language": ("language",),
    "setup": ("test_setup_code", "test_imports"),
}
_TOO_DEEP = 8


def chosen(columns: Mapping[str, Any], column: str | None) -> dict[str, Any]:
    """Those of a data set's columns that `task_row` reads. `column` alone holds tests, if given."""
    holders = [column] if column else [*_HOLDERS, *_PARALLEL[0]]
    if columns.keys().isdisjoint(holders):
        raise InputError(
            f"No column is called {column or 'tests'!r}; give CodeReward the name of the one that "
            f"holds the tests: {', '.join(columns) or 'there are none'}."
        )
    renamed = {column: "ground_truth"} if column not in _HOLDERS else {}
    names = [*holders, "metadata", *RULE_KEYS, *(name for each in _ABOUT.values() for name in each)]
    return {renamed.get(name, name): columns[name] for name in names if name in columns}


def about_function(extra: Any) -> dict[str, Any]:
    """What verl's `extra_info` may say. Its other fields could mean anything."""
    names = (*_ABOUT["function"], *_ABOUT["starter"]) if isinstance(extra, Mapping) else ()
    return {name: extra[name] for name in names if name in extra}


def task_row(given: Mapping[str, Any]) -> dict[str, Any]:
    """All but its id. Raises ValueError."""
    reader = _Reader()
    tests = list(reader.tests_in(dict(given), 0))
    if not tests:
        raise ValueError(
            "there are no tests; give `inputs` and `outputs`, or `tests` as a list of asserts or "
            'of {"input": ..., "output": ...}'
        )
    row = reader.about
    if f"def {row.get('function')}" not in str(row.get("starter")):
        row.pop("starter", None)
    if all(isinstance(test, str) for test in tests):
        setup = "\n".join(reader.setup)
        tests = [f"{setup}\n{test}" for test in tests] if setup.strip() else tests
    elif "function" in row:
        tests = _calls(tests, as_in_apps=reader.has_fn_name)
    else:
        tests = list(map(_pair, tests))
    return row | {"tests": tests}


class _Reader:
    """Walks through the nesting, and notes what it learns of the task on the way."""

    def __init__(self) -> None:
        self.about: dict[str, Any] = {}
        self.setup: list[str] = []
        self.has_fn_name = False

    def tests_in(self, value: Any, depth: int) -> Iterator[Any]:
        if depth > _TOO_DEEP:
            raise ValueError("the tests are nested too deeply")
        value = _decoded(value)
        if isinstance(value, dict):
            yield from self._tests_among(value, depth)
        elif isinstance(value, list | tuple):
            for test in value if any(map(_is_given, value)) else ():
                if isinstance(test, dict):
                    self._note(test)
                yield test
        elif isinstance(value, str):
            yield from [value] if value.strip() else []
        elif not is_gap(value):
            raise ValueError(f"a {type(value).__name__} is no test")

    def _tests_among(self, fields: dict[str, Any], depth: int) -> Iterator[Any]:
        self._note(fields)
        if _is_given(fields.get("tests")):  # as our own rows have them, beside their rules
            self.about |= {key: fields[key] for key in RULE_KEYS if _is_given(fields.get(key))}
        if (metadata := fields.get("metadata")) is not None and "public_test_cases" in fields:
            self._note(found if isinstance(found := _decoded(metadata), dict) else {})
        is_asserted = False
        for name in _HOLDERS:
            value = fields.get(name)
            if name == "private_test_cases" and isinstance(value, str):
                value = unpack(value)
            found = list(self.tests_in(value, depth + 1))
            is_asserted |= bool(found) and name == "assert_case"
            yield from found
        for sides in _PARALLEL:
            given, wanted = (_decoded(fields.get(side)) for side in sides)
            if is_gap(given) and is_gap(wanted):
                continue
            if not (isinstance(given, list) and isinstance(wanted, list)):
                raise ValueError("`{}` and `{}` must both be lists".format(*sides))
            if len(given) != len(wanted):
                raise ValueError(f"there are {len(given)} inputs and {len(wanted)} outputs")
            if not is_asserted or any(map(_is_given, given + wanted)):  # verl pads them
                yield from ({"input": a, "output": b} for a, b in zip(given, wanted, strict=True))

    def _note(self, fields: dict[str, Any]) -> None:
        for meaning, names in _ABOUT.items():
            for name in names:
                if not _is_given(value := plain(fields.get(name))):
                    continue
                self.has_fn_name |= name == "fn_name"
                if meaning == "setup":
                    self.setup += map(str, value) if isinstance(value, list) else [str(value)]
                elif self.about.setdefault(meaning, value) != value and meaning == "function":
                    raise ValueError(f"the tests name both {self.about[meaning]} and {value}")


def _is_given(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else not is_gap(value)


def _decoded(value: Any) -> Any:
    """Text is JSON where it looks like it, and otherwise a script."""
    if isinstance(value, bytes):
        value = value.decode()
    if not isinstance(value, str):
        return value if isinstance(value, dict) else plain(value)
    text = value.lstrip("\ufeff \t\r\n")
    if not text.startswith(("{", "[", '"')) or text.startswith('"""'):
        return value
    try:
        parsed = parse_json(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the tests are not valid JSON: {error}") from None
    return _decoded(parsed) if isinstance(parsed, str) else parsed


def _pair(test: Any) -> Any:
    """APPS may give a text as the list of its lines."""
    if not isinstance(test, dict):
        return test
    if (test.get("testtype") or test.get("type")) in ("functional", "function_call"):
        raise ValueError("the tests are calls, but name no function; give `fn_name`")

    def text(value: Any) -> Any:
        is_lines = isinstance(value, list) and all(isinstance(line, str) for line in value)
        return "\n".join(value) if is_lines else value

    return {side: text(test[side]) for side in ("input", "output") if side in test}


def _calls(tests: list[Any], as_in_apps: bool) -> list[Any]:
    calls = list(map(_call, tests))
    as_in_apps &= calls == tests  # where they were text, they are as LiveCodeBench has them
    if not (as_in_apps and all(isinstance(c, dict) and {"input", "output"} <= {*c} for c in calls)):
        return calls
    # APPS wraps most tasks' results in a list, and nothing tells which.
    wrapped = all(isinstance(call["output"], list) and len(call["output"]) == 1 for call in calls)
    return [
        {
            "input": apps.arguments_in(call["input"]),
            "output": call["output"][0] if wrapped else call["output"],
            "alternatives": [call["output"]] if wrapped else [],
        }
        for call in calls
    ]


def _call(test: Any) -> Any:
    """Where the input is text, it has a line of JSON for each argument, and the output is JSON."""
    if not (isinstance(test, dict) and isinstance(test.get("input"), str) and "output" in test):
        return test
    try:
        lines = filter(str.strip, test["input"].split("\n"))
        output = parse_json(test["output"]) if isinstance(test["output"], str) else test["output"]
        return {"input": list(map(parse_json, lines)), "output": output}
    except (ValueError, RecursionError):
        raise ValueError("a call as text needs JSON for each argument and its output") from None
