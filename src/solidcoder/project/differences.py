"""Where two trees' reports on one script part, as a script whose last line shows it."""

import ast
import re
from dataclasses import dataclass

from solidcoder.core import syntax
from solidcoder.core.problem import Rules
from solidcoder.core.reviews import Sort
from solidcoder.execution.judge import results
from solidcoder.project import scripts
from solidcoder.project.guest.looks import DIES, HANGS, ITEMS, MOST_ITEMS, PLAIN, RAISES, REFUSES
from solidcoder.project.guest.messages import Look, Seen

_ENDINGS = {
    RAISES: "raises {}",
    REFUSES: "raises {}",
    HANGS: "does not end",
    DIES: "ends the process",
}
_MISSING: Look = ("!missing", "", {})
_NOTHING: Look = (f"{PLAIN}NoneType", "None", {})


@dataclass(frozen=True)
class Difference:
    script: str
    before: Look
    after: Look
    sort: Sort
    cause: str  # equal for those that look alike
    detail: str = ""

    @property
    def may_hang(self) -> bool:
        return self.after[0] == HANGS

    @property
    def test(self) -> str:
        """The body of a pytest function, which passes on the old tree."""
        *before, last = scripts.statements(self.script)
        return "\n".join([*before, _claim(last, self.before, self.after)])


def shown(look: Look) -> str:
    kind, text, _ = look
    facts = "".join(f", with {key[1:]} {value}" for key, value in _facts(look).items())
    return _ENDINGS[kind].format(text) + facts if kind in _ENDINGS else text or f"<{kind}>"


def _facts(look: Look) -> dict[str, str]:
    """Of an exception: its attributes."""
    return {key: part[1] for key, part in look[2].items() if key[:1] == "." and is_raised(look)}


def is_raised(look: Look | None) -> bool:
    return bool(look) and look is not None and look[0] in (RAISES, REFUSES)


def has_returned(seen: Seen) -> bool:
    """Or refused on purpose. Code that trips over its input shows little by doing so again."""
    return not any(_outcome(end)[0] in (RAISES, HANGS, DIES) for end in seen.ends if end)


def difference(script: str, old: Seen, new: Seen, rules: Rules, sure: int) -> Difference | None:
    """The first `sure` statements are known to be fair; in the others, garbage is passed over."""
    lines, done = scripts.statements(script), list[str]()
    if new.ends and new.ends[0] and new.ends[0][0] == DIES and has_returned(old):
        return Difference(
            script, old.ends[-1] or _NOTHING, new.ends[0], Sort.CRASH, DIES, new.traceback
        )
    for index, (line, was, now) in enumerate(zip(lines, old.ends, new.ends, strict=False)):
        was, now = was or _NOTHING, now or _NOTHING
        outcomes = _outcome(was)[0], _outcome(now)[0]
        if outcomes[0] in (HANGS, DIES) or _outcome(was)[:2] == (RAISES, "MemoryError"):
            return None
        if index >= sure and outcomes[0] == RAISES and outcomes[1] in (RAISES, REFUSES):
            return None
        value = _value_of(line)
        if found := _first("{}", was, now, rules):
            view, before, after = found
            last = view.format(f"({value})") if value else line
            sort = (
                Sort.REJECTED
                if is_raised(before)
                else Sort.CRASH
                if after[0] in _ENDINGS
                else Sort.RESULT
            )
            return _made([*done, last], before, after, sort, view, new)
        done.append(_performed(line, was))
    for name in sorted(
        old.after.keys() | new.after.keys(), key=lambda name: not name.isidentifier()
    ):
        absent: Look | None = None if name.isidentifier() else (f"{PLAIN}str", "''", {})
        was, now = old.after.get(name, absent), new.after.get(name, absent)
        if was and now and (found := _first("{}", was, now, rules)):
            view, before, after = found
            return _made([*done, view.format(name)], before, after, Sort.EFFECT, view, new)
    return None


def _made(
    lines: list[str], before: Look, after: Look, sort: Sort, view: str, new: Seen
) -> Difference | None:
    if not syntax.parse(script := "\n".join(lines)):  # a process may name any part
        return None
    raised = [look[1] for look in (before, after) if is_raised(look)]
    place = new.traceback.rpartition('File "')[2].partition("\n")[0] if is_raised(after) else ""
    kinds = [look[0].removeprefix(PLAIN) for look in (before, after) if not is_raised(look)]
    types = kinds if len({*kinds}) > 1 else []
    cause = " ".join(
        [sort.name, *types, *raised, place, re.sub(r"\[\d+\]", "", view) * (sort is Sort.EFFECT)]
    )
    detail = new.traceback * is_raised(after)
    return Difference(scripts.normalized(script), before, after, sort, cause, detail)


def _value_of(line: str) -> str | None:
    (statement,) = ast.parse(line).body
    if isinstance(statement, ast.Expr) or (
        isinstance(statement, ast.Assign) and scripts.assigned(statement)
    ):
        return ast.unparse(statement.value)
    return None


def _lazy_part(look: Look) -> tuple[str, Look] | None:
    is_lazy = look[0] in ("awaitable", "iterator") and len(look[2]) == 1
    return next(iter(look[2].items())) if is_lazy else None


def _outcome(look: Look) -> Look:
    return _outcome(part[1]) if (part := _lazy_part(look)) else look


def _performed(line: str, look: Look) -> str:
    """With what was done to look at its value, since that may have had effects."""
    if part := _lazy_part(look):
        return _performed(_finite(part[0], part[1]).format(f"({line})"), part[1])
    if is_raised(look):
        return f"with contextlib.suppress({next(iter(look[2]), 'Exception')}):\n    {line}"
    return line


def _finite(view: str, *looks: Look) -> str:
    is_cut = any(look[2].get("len({})", _NOTHING)[1] == str(MOST_ITEMS) for look in looks)
    return "list({})" if view == ITEMS and not is_cut else view


def _first(view: str, was: Look, now: Look, rules: Rules) -> tuple[str, Look, Look] | None:
    (old_kind, old_text, old_parts), (new_kind, new_text, new_parts) = was, now
    if "cut" in (old_kind, new_kind):
        return None
    if is_raised(was) and is_raised(now):
        is_same = old_text == new_text and _facts(was).items() <= _facts(now).items()
        return None if is_same else (view, was, now)
    is_renamed = "" in (old_kind, new_kind) and not {old_kind[:1], new_kind[:1]} & {PLAIN, "!"}
    if old_kind != new_kind and not is_renamed:
        return view, was, now
    if old_kind.startswith(PLAIN):
        return None if old_text == new_text or _is_tolerated(was, now, rules) else (view, was, now)
    for inner, part in old_parts.items():
        other = new_parts.get(inner, _MISSING)
        if found := _first(_finite(inner, part, other).replace("{}", view), part, other, rules):
            return found
    return None


def _is_tolerated(was: Look, now: Look, rules: Rules) -> bool:
    if not rules.has_tolerance:
        return False
    nodes = [syntax.expression(look[1]) for look in (was, now)]
    if not all(node and syntax.is_literal(node) for node in nodes):
        return False
    expected, actual = (ast.literal_eval(look[1]) for look in (was, now))
    return expected != actual and results.values_match(expected, actual, rules)


def differs(was: Look | None, now: Look | None, rules: Rules) -> bool:
    return bool(_first("{}", was or _NOTHING, now or _NOTHING, rules))


def _claim(line: str, was: Look, now: Look) -> str:
    kind, text, parts = was
    if is_raised(was):
        raising = f"with pytest.raises({next(iter(parts), 'Exception')})"
        if not is_raised(now):
            return f"{raising}:\n    {line}"
        facts = "".join(f"\nassert raised.value{k} == {v}" for k, v in _facts(was).items())
        return f"{raising} as raised:\n    {line}\nassert raised.type.__name__ == {text!r}{facts}"
    if now[0] in _ENDINGS and (was == _NOTHING or not kind.startswith(PLAIN)):
        return f"{line}  # it must not raise" if is_raised(now) else f"{line}  # it must end"
    if kind.startswith(PLAIN):
        return scripts.normalized(f"assert {_equality(f'({line})', was, now)}")
    if kind != now[0].removeprefix(PLAIN) or not parts:
        forms = {"iterator": "isinstance({}, Iterator)", "function": "callable({})"}
        forms |= {
            "awaitable": "inspect.iscoroutine({})",
            "": f"type({{}}).__name__ != {now[0].removeprefix(PLAIN)!r}",
        }
        return f"assert {forms.get(kind, f'type({{}}).__name__ == {kind!r}').format(line)}"
    view, part = [*parts.items()][-1]  # of a long value, its digest
    return _claim(view.format(f"({line})"), part, (PLAIN, "", {}))


def _equality(value: str, was: Look, now: Look) -> str:
    text = was[1]
    if text in ("None", "True", "False"):
        return f"{value} is {text}"
    old, new = (syntax.expression(look[1]) for look in (was, now))
    are_equal = bool(old and new and syntax.is_literal(old) and syntax.is_literal(new))
    are_equal = are_equal and ast.literal_eval(text) == ast.literal_eval(now[1])
    is_lookalike = not now[0].startswith(PLAIN) and now[0] not in _ENDINGS  # it may equal anything
    if (are_equal or is_lookalike) and was[0] != now[0]:
        return (
            f"type({value}) is {was[0].removeprefix(PLAIN)}"
            if was[0][1:] != now[0]
            else f"{value} == {text}"
        )
    if are_equal or "float('nan')" in text or not old:
        return f"repr({value}) == {re.sub(r'float..(-?inf|nan)..', lambda m: m[1], text)!r}"
    return f"{value} == {text}"
