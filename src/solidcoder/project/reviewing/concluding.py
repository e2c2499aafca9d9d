"""The one place where a reviewed definition's status is decided."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from solidcoder.core.reviews import Reviewed, Shown, Standing
from solidcoder.core.wording import brief, count
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.project import differences
from solidcoder.project.reviewing.changes import Change, Entry, Kind, Place
from solidcoder.project.reviewing.reviewer import Reviewer
from solidcoder.project.reviewing.tasks import Explored, Found

_LINES_LISTED = 10
_NEEDS = {"database": "the database was not compared", "room": "large values were compared in part"}


def findings_of(reviewer: Reviewer) -> dict[Change, list[Found]]:
    """A finding belongs to each change whose lines it ran, or else to the search that made it.

    Of those that look alike and ran the same lines, the shortest stands for all.
    """
    changes = reviewer.scope.changes
    every = [(found, change) for change, it in reviewer.explored.items() for found in it.findings]
    owned: dict[Change, list[Found]] = {change: [] for change in changes}
    for found, finder in sorted(every, key=lambda pair: len(pair[0].confirmed.difference.script)):
        owners = [c for c in changes if (own := found.reach.of(c)).old or own.new] or [finder]
        cause = found.confirmed.difference.cause
        is_known = any(
            other.confirmed.difference.cause == cause
            and bool(other.pinned_by) == bool(found.pinned_by)
            and all(other.reach.of(c).within(found.reach.of(c)) for c in changes)
            for other in owned[finder if finder in owners else owners[0]]
        )
        for owner in () if is_known else owners:
            owned[owner].append(found)
    return {c: [f for f in found if not f.is_guess] or found for c, found in owned.items()}


def shown(found: Found, pinning: set[str], by_model: Mapping[str, str]) -> Shown:
    difference = found.confirmed.difference
    pin = next((f"{test} pins it" for test in found.pinned_by if test in pinning), None)
    sides = (excerpt(differences.shown(look)) for look in (difference.before, difference.after))
    intended = pin or by_model.get(difference.script)
    return Shown(
        difference.script,
        next(sides),
        next(sides),
        difference.sort,
        excerpt(difference.detail),
        intended,
    )


def definitions_of(reviewer: Reviewer, by_model: Mapping[str, str]) -> Iterator[Reviewed]:
    """`by_model` says, by their scripts, why some differences are intended."""
    scope, owned = reviewer.scope, findings_of(reviewer)
    changed = {(change.file, change.name) for change in scope.changes}
    callers: dict[tuple[Path, str], list[tuple[Entry, Change, Reviewed]]] = {}

    def all_shown(findings: Sequence[Found]) -> tuple[Shown, ...]:
        each = (shown(found, reviewer.pinning, by_model) for found in findings)
        return tuple(sorted(each, key=lambda difference: difference.kind.rank))

    for change in scope.changes:
        explored = reviewer.explored.get(change)
        yield (
            reviewed := _of_change(change, explored, all_shown(owned[change]), scope.earlier.name)
        )
        for entry in change.entries if change.kind is Kind.CHANGED else ():
            if entry.now not in changed:
                callers.setdefault(entry.now, []).append((entry, change, reviewed))
    for (file, name), uses in callers.items():
        entry, names = uses[0][0], ", ".join([*{change.name: 0 for _, change, _ in uses}][:3])
        own = [
            f
            for _, c, _ in uses
            for f in owned[c]
            if entry.starts & f.reach.new or not entry.starts
        ]
        counts = [reviewer.explored.get(c, Explored()).by_entry.get(e, 0) for e, c, _ in uses]
        found = all_shown([*{id(f): f for f in own}.values()])
        status, reason = (
            _by_differences(found) if found else (Standing.SAME, count(sum(counts), "case"))
        )
        if not found and not all(counts):
            status, reason = Standing.NOT_CHECKED, "no case reached the change through it"
        elif not found and any(it.status is not Standing.SAME for *_, it in uses):
            status, reason = (
                Standing.NOT_CHECKED,
                f"{reason} agree, but not all of the change was reached through it",
            )
        yield Reviewed(
            path_of(file),
            name,
            entry.line,
            status,
            f"it uses {names}; {reason}",
            sum(counts),
            found,
            is_caller=True,
        )


def path_of(file: Path) -> str:
    return os.path.relpath(file)


def _by_differences(found: Sequence[Shown]) -> tuple[Standing, str]:
    if all(difference.intended for difference in found):
        return Standing.INTENDED, str(found[0].intended)
    return Standing.DIFFERS, count(len(found), "difference")


def unreached(change: Change, explored: Explored) -> tuple[frozenset[Place], frozenset[Place]]:
    """Its changed lines that no compared case ran: in the old tree, and in the new."""
    if explored.cases and not change.needs_every_line:
        return frozenset(), frozenset()
    return change.old.changed - explored.reach.old, change.new.changed - explored.reach.new


def _of_change(
    change: Change, explored: Explored | None, found: tuple[Shown, ...], against: str
) -> Reviewed:
    lines: tuple[int, ...] = ()
    if found:
        status, reason = _by_differences(found)
    elif change.kind is not Kind.CHANGED:
        status = Standing(change.kind.value)
        reason = (
            "there is nothing to compare it with"
            if change.kind is Kind.NEW
            else f"it is gone since {against}"
        )
    elif not explored:
        status = Standing.NOT_CHECKED
        reason = (
            "the review ended before its turn"
            if change.entries
            else "no public function that both trees have is known to use it"
        )
    else:
        status, reason = _by_cases(change, explored, against)
        lines = tuple(
            sorted(line for file, line in unreached(change, explored)[1] if file == change.file)
        )
    if change.moved_from:
        file, name = change.moved_from
        reason = f"it was {name if file == change.file else f'{path_of(file)}::{name}'}; {reason}"
    cases = explored.cases if explored else 0
    return Reviewed(
        path_of(change.file), change.name, change.line, status, reason, cases, found, lines
    )


def _by_cases(change: Change, explored: Explored, against: str) -> tuple[Standing, str]:
    gone, come = unreached(change, explored)
    missed = _listed(come, change.file) or (
        f"{_listed(gone, change.file)} at {against}" if gone else "it"
    )
    doubt = (
        change.unseen or "its value has changed, and none showed how" * explored.is_another_value
    )
    if explored.varies:
        return (
            Standing.NOT_CHECKED,
            f"its answer now varies from run to run, on {brief(explored.varies.script, 80)}",
        )
    if explored.cases and not (gone or come) and doubt:
        return Standing.NOT_CHECKED, f"{count(explored.cases, 'case')} agree, but {doubt}"
    if explored.cases and not (gone or come):
        facts = [f"{count(explored.cases, 'case')} reached the change, and agree"]
        facts += [_NEEDS[need] for need in sorted(explored.needs & _NEEDS.keys())]
        facts += ["on others the old answer varies from run to run"] * bool(explored.unsteady)
        return Standing.SAME, "; ".join(
            facts + ["time cut the search short"] * explored.is_cut_short
        )
    if not explored.tried:
        return Standing.NOT_CHECKED, explored.trouble or (
            "the time ran out before its turn"
            if explored.is_cut_short
            else "no call of it could be made"
        )
    why = explored.trouble or ("the time ran out" if explored.is_cut_short else "")
    why = why or ("the old answer varies from run to run" if explored.unsteady else "")
    tried = f"{count(explored.tried, 'case')} tried, from {count(explored.seeds, 'recorded call')}"
    return (
        Standing.NOT_CHECKED,
        f"no case that could be compared reached {missed} ({tried}{why and f'; {why}'})",
    )


def _listed(places: frozenset[Place], own: Path) -> str:
    names = [str(line) if file == own else f"{file.name}:{line}" for file, line in sorted(places)]
    more = ", ..." * (len(names) > _LINES_LISTED)
    return f"line{'s' * (len(names) > 1)} {', '.join(names[:_LINES_LISTED])}{more}" if names else ""
