"""From changed files to changed definitions: through moves, and out to their public callers."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import Enum
from pathlib import Path
from typing import Any

from solidcoder.project import definitions
from solidcoder.project.reviewing import units, unseen
from solidcoder.project.reviewing.sources import Named, Sources
from solidcoder.project.reviewing.units import MODULE, Unit

Place = tuple[Path, int]  # a file, as it would be in the working tree, and a line
_MOST_ENTRIES, _MOST_VISITED, _MOST_CONSTANTS = 5, 60, 80
_MOST_STALE, _ALIKE = 20, 0.75


class Kind(Enum):
    CHANGED = "changed"
    NEW = "new"
    REMOVED = "removed"


@dataclass(frozen=True)
class Lines:
    """On one side."""

    changed: frozenset[Place] = frozenset()
    whole: frozenset[Place] = frozenset()


@dataclass(frozen=True)
class Entry:
    """A public definition that both trees have, by which a change can be reached."""

    now: Named
    was: Named
    starts: frozenset[Place]
    line: int


@dataclass(frozen=True)
class Change:
    file: Path
    name: str
    line: int
    kind: Kind = Kind.CHANGED
    old: Lines = Lines()
    new: Lines = Lines()
    needs_every_line: bool = True  # or else any one shows that it was used
    entries: tuple[Entry, ...] = ()
    constants: tuple[Any, ...] = ()
    moved_from: Named | None = None
    is_value: bool = False
    unseen: str = ""  # why cases that agree cannot show it to be the same

    @property
    def words(self) -> set[str]:
        names = [self.name, *(name for e in self.entries for name in (e.was[1], e.now[1]))]
        return {word for name in names for word in name.split(".") if word.isidentifier()}


class Differ:
    def __init__(self, sources: Sources, files: Sequence[Path]) -> None:
        self.sources, self._files = sources, files
        self._gone: list[Named] = []
        self._come: list[Named] = []
        self._edited: list[Named] = []
        for file in files:
            self._sort(file)
        self.moves = self._moves()  # from the new name to the old

    def _unit(self, named: Named, *, is_old: bool = False) -> Unit:
        return self.sources.units(named[0], is_old=is_old)[named[1]]

    def _sort(self, file: Path) -> None:
        old, new = self.sources.units(file, is_old=True), self.sources.units(file)
        for name in {**new, **old}:
            was, now = old.get(name), new.get(name)
            if name.endswith("__") and "." not in name and not (was or now).is_routine:  # type: ignore[union-attr]
                continue  # such as a version
            if was and not was.is_import and (not now or now.is_import):
                self._gone.append((file, name))
            if now and not now.is_import and (not was or was.is_import):
                self._come.append((file, name))
            if was and now and was.fingerprint != now.fingerprint:
                self._edited.append((file, name))

    def _moves(self) -> dict[Named, Named]:
        """By name, or else by likeness. A class takes its members with it."""
        moves: dict[Named, Named] = {}
        texts = {n: _text(self._unit(n, is_old=True)) for n in self._gone if n[1] != MODULE}
        for now in sorted((n for n in self._come if n[1] != MODULE), key=lambda n: n[1].count(".")):
            owner, _, short = now[1].rpartition(".")
            file, old_owner = moves.get((now[0], owner), (now[0], owner))
            free = [
                was
                for was in texts
                if was[1].rpartition(".")[0] == old_owner and (not owner or was[0] == file)
            ]
            unit, text = self._unit(now), _text(self._unit(now))
            same_name = [
                was
                for was in free
                if was[1].rpartition(".")[2] == short and (texts[was][0] == text[0])
            ]
            is_code = unit.is_routine or unit.is_class or short[0] == "_"
            alike = (
                was
                for was in free
                if is_code and _is_alike(texts[was], text, is_near=was[0] == now[0])
            )
            if was := next(iter(same_name), None) or next(alike, None):
                moves[now] = was
                del texts[was]
        return moves

    def changes(self) -> Iterator[Change]:
        moved, names = {*self.moves.values()}, {name for _, name in self.moves}
        for named in self._edited:
            is_forwarding = self._unit(named).is_import and named[1] in names
            if named not in moved and named not in self.moves and not is_forwarding:
                yield self._changed(named, named)
        for named in self._come:
            if named in self.moves:
                yield replace(self._changed(named, self.moves[named]), moved_from=self.moves[named])
            elif named not in self._edited:
                yield self._alone(named, Kind.NEW)
        for named in self._gone:
            if named not in moved and named not in self._edited:
                yield self._alone(named, Kind.REMOVED)
        yield from self._stale()

    def _lost(self) -> list[Named]:
        """The names that their modules no longer have."""
        return [n for n in self._gone if n[1] not in (MODULE, *self.sources.units(n[0]))]

    def _stale(self) -> Iterator[Change]:
        """Unchanged functions that still seem to use such a name."""
        users = {
            (file, unit.name): lost[1].rpartition(".")[2]
            for lost in self._lost()
            for file, unit in self.sources.users(*lost)
            if unit.is_routine and (file == lost[0] or "." not in lost[1])
        }
        kept = [user for user in users if user not in (*self._edited, *self._come)]
        for user in kept[:_MOST_STALE]:
            lines = (self._reading([(user, users[user])], is_old) for is_old in (True, False))
            old, new = (Lines(each, each) for each in lines)
            line, entries = self._unit(user).nodes[0].lineno, self._entries(user)
            yield Change(*user, line, Kind.CHANGED, old, new, False, entries)

    def stale_importers(self) -> list[Path]:
        """The modules that may still import such a name, or a module that is gone."""
        words = {name for _, name in self._lost()}
        words |= {file.stem for file in self._files if not self.sources.text(file)}
        return self.sources.importing(words)[:_MOST_VISITED]

    def of_subject(self, named: Named) -> Change:
        """For one that the user has named, changed or not."""
        sides = [self._unit(named, is_old=True), self._unit(named)]
        old, new = (Lines(*[_places(named[0], unit.lines)] * 2) for unit in sides)
        entry = Entry(named, named, _places(named[0], sides[1].first_lines), 0)
        change = Change(*named, 0, Kind.CHANGED, old, new, False, (entry,), _constants(*sides))
        return replace(change, unseen=unseen.why(*sides))

    def _changed(self, now: Named, was: Named) -> Change:
        old, new = self._unit(was, is_old=True), self._unit(now)
        change = Change(
            *now, new.nodes[0].lineno, entries=self._entries(now), constants=_constants(old, new)
        )
        if old.is_routine and new.is_routine:
            gone, come = units.changed_lines(old, new)
            added = frozenset().union(*(_places(f, u.lines) for f, u in self._new_helpers(new)))
            sides = (
                Lines(_places(was[0], gone), _places(was[0], old.lines)),
                Lines(_places(now[0], come) | added, _places(now[0], new.lines) | added),
            )
            return replace(change, old=sides[0], new=sides[1], unseen=unseen.why(old, new))
        if new.is_class:
            used = [(now[0], new)], [(was[0], old)]
            lines = [_starts(each) for each in used]
        else:
            readers = [*self._readers(now)]
            lines = [self._reading(readers, is_old) for is_old in (False, True)]
            lines[1] |= _places(was[0], old.lines)
            used_constants = _constants(old, new, *(self._unit(named) for named, _ in readers[:3]))
            is_value = now[1] != MODULE and not (old.is_import or new.is_import or new.is_routine)
            change = replace(
                change, constants=used_constants, is_value=is_value, unseen=unseen.why(old, new)
            )
        return replace(
            change,
            new=Lines(lines[0], lines[0]),
            old=Lines(lines[1], lines[1]),
            needs_every_line=False,
        )

    def _alone(self, named: Named, kind: Kind) -> Change:
        """A method that comes or goes may take the place of an inherited one."""
        is_old = kind is Kind.REMOVED
        unit, (owner, _, short) = self._unit(named, is_old=is_old), named[1].rpartition(".")
        change = Change(*named, unit.nodes[0].lineno, kind, needs_every_line=False)
        classes = [self.sources.units(named[0], is_old=side).get(owner) for side in (True, False)]
        has_bases = any(getattr(node, "bases", None) for c in classes if c for node in c.nodes)
        if named[1] == MODULE:
            return replace(change, entries=self._entries(named))
        if not (all(classes) and unit.is_routine and (has_bases or short.endswith("__"))):
            return change
        lines = Lines(*[_places(named[0], unit.lines)] * 2)
        entries = self._entries((named[0], owner), short)
        side = {"old" if is_old else "new": lines}
        return replace(change, entries=entries, constants=_constants(unit), **side)  # type: ignore[arg-type]

    def _new_helpers(self, unit: Unit) -> list[tuple[Path, Unit]]:
        """What it now leaves to new functions is as much its change."""
        found, reads = [], set(unit.reads)
        for _ in range(2):
            for named in self._come:
                short = named[1].rpartition(".")[2]
                if (
                    named not in self.moves
                    and {short, f".{short}"} & reads
                    and self._unit(named).is_routine
                ):
                    found.append((named[0], self._unit(named)))
                    reads |= self._unit(named).reads
        return found

    def _readers(self, named: Named) -> Iterator[tuple[Named, str]]:
        """The functions that read a value, or one that is made from it; and the name they read."""
        waiting = [named]
        for each in waiting:
            for file, unit in self.sources.users(*each) if len(waiting) < _MOST_VISITED else ():
                if unit.is_routine or unit.is_class:
                    yield (file, unit.name), each[1]
                elif (file, unit.name) not in waiting:
                    waiting.append((file, unit.name))

    def _reading(self, readers: Sequence[tuple[Named, str]], is_old: bool) -> frozenset[Place]:
        places: set[Place] = set()
        for (file, name), word in readers[:_MOST_VISITED]:
            if unit := self.sources.units(file, is_old=is_old).get(name):
                places |= _places(file, unit.lines_reading({word, f".{word}"}) or unit.first_lines)
        return frozenset(places)

    def _entries(self, named: Named, method: str = "") -> tuple[Entry, ...]:
        """The nearest. A public value is its own only if nothing uses it."""
        found: list[Entry] = []
        waiting = [(named, method)]
        for (file, name), member in waiting:
            unit = self.sources.units(file).get(name)
            is_code = unit and (unit.is_routine or unit.is_class)
            if is_code and (entry := self._entry((file, name), member)):
                found.append(entry)
            elif len(waiting) < _MOST_VISITED:
                owner, _, short = name.rpartition(".")
                nearby = [
                    ((f, u.name), member * u.is_class) for f, u in self.sources.users(file, name)
                ]
                if (
                    owner
                    and definitions.is_public(short)
                    and not self.sources.is_public(file, owner)
                ):
                    nearby.append(((file, owner), short))  # its heirs have the method
                waiting += [each for each in nearby if each not in waiting]
            if len(found) == _MOST_ENTRIES:
                break
        own = None if found or named[1] == MODULE else self._entry(named, "")
        return tuple(dict.fromkeys(found or filter(None, [own])))

    def _entry(self, now: Named, member: str) -> Entry | None:
        was = self.moves.get(now, now)
        if was[1] not in self.sources.units(was[0], is_old=True) or not self.sources.is_public(
            *was
        ):
            return None
        unit, suffix = (
            self._unit(now),
            f".{member}" * (bool(member) and definitions.is_public(member)),
        )
        starts = _places(now[0], unit.first_lines)
        return Entry(now, (was[0], was[1] + suffix), starts, unit.nodes[0].lineno)


def _places(file: Path, lines: set[int]) -> frozenset[Place]:
    return frozenset((file, line) for line in lines)


def _starts(used: Sequence[tuple[Path, Unit]]) -> frozenset[Place]:
    return frozenset().union(*(_places(file, unit.first_lines) for file, unit in used))


def _constants(*sides: Unit) -> tuple[Any, ...]:
    """Those that only some of them have, or that lead to another entry, come first, and twice."""
    sets = [dict.fromkeys((type(value), value) for value in unit.constants()) for unit in sides]
    every = [*dict.fromkeys(key for each in sets for key in each)]
    changed = [key for key in every if not all(key in each for each in sets[:2])]
    entries = [unit.entries() for unit in sides[:2]]
    changed += [
        (type(key), key)
        for each in entries
        for text, key in each.items()
        if not all(text in other for other in entries)
    ]
    return tuple(value for _, value in (changed * 2 + every)[:_MOST_CONSTANTS])


def _text(unit: Unit) -> tuple[str, list[str]]:
    """Its sort, and its statements without its own name."""
    sort = "function" if unit.is_routine else "class" if unit.is_class else "value"
    values = [ast.dump(value) for node in unit.nodes if (value := getattr(node, "value", None))]
    return sort, units.keys_of(unit) or values


def _is_alike(was: tuple[str, list[str]], now: tuple[str, list[str]], *, is_near: bool) -> bool:
    if was[0] != now[0] or not was[1]:
        return False
    if was[1] == now[1]:
        return is_near or len("".join(was[1])) > 200
    return (
        min(len(was[1]), len(now[1])) > 2 and SequenceMatcher(None, was[1], now[1]).ratio() > _ALIKE
    )
