"""A project at an earlier revision. It is read from git's objects; nothing is checked out."""

import functools
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.project import git
from solidcoder.project.trees import Revision, Tree

_LINK, _SUBMODULE = "120000", "160000"
_BLOBS_AT_ONCE = 200


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str


def revision(folder: Path, name: str) -> Revision:
    tops = git.paths(folder, "rev-parse", "--show-toplevel", separator="\n")
    if not tops:
        raise InputError(f"{folder} is in no git repository; run `git init` and commit first.")
    for store in git.paths(folder, "rev-parse", "--git-path", "objects", separator="\n"):
        reach.check(reach.real_path(store))
    try:
        said = git.ask(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except git.GitFailed:
        is_shallow = git.ask(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
        advice = (
            "this clone is shallow, so run `git fetch --unshallow`"
            if is_shallow
            else "name a commit, a branch or a tag"
        )
        raise InputError(f"git cannot show {name!r}; {advice}.") from None
    return Revision(name, said.decode().strip(), str(reach.real_path(tops[0])))


@functools.lru_cache(maxsize=8)
def entries(earlier: Revision, folder: Path) -> dict[Path, Entry]:
    """The files that it had in a folder, by where they would be in the working tree."""
    top, found = Path(earlier.top), {}
    words = ("--literal-pathspecs", "ls-tree", "-r", "-z", earlier.commit, "--", str(folder))
    for line in filter(None, _ask(earlier, *words).split(b"\0")):
        facts, _, name = os.fsdecode(line).partition("\t")
        if (path := top / name).is_relative_to(folder) and ".." not in path.parts:
            found[path] = Entry(*facts.split()[::2])
    return found


def contents(earlier: Revision, blobs: Sequence[str]) -> Iterator[bytes]:
    for start in range(0, len(blobs), _BLOBS_AT_ONCE):
        batch = blobs[start : start + _BLOBS_AT_ONCE]
        said, at = _ask(earlier, "cat-file", "--batch", given="\n".join(batch).encode()), 0
        for _ in batch:
            head = said[at : (at := said.index(b"\n", at) + 1)].split()
            if head[1:2] != [b"blob"]:
                raise _cannot_show(earlier, "a file of it is missing")
            yield said[at : at + int(head[2])]
            at += int(head[2]) + 1


def changed_modules(earlier: Revision, folder: Path) -> dict[Path, bytes]:
    """What they held then."""
    modules = {p: e for p, e in entries(earlier, folder).items() if p.suffix == ".py"}
    changed = {
        p: e.blob for p, e in modules.items() if e.mode[:2] == "10" and not is_unchanged(p, e)
    }
    return dict(zip(changed, contents(earlier, [*changed.values()]), strict=True))


def is_unchanged(path: Path, entry: Entry) -> bool:
    if entry.mode == _SUBMODULE:
        return git.paths(path, "rev-parse", "HEAD", separator="\n") in ([], [path / entry.blob])
    try:
        data = os.fsencode(os.readlink(path)) if path.is_symlink() else _regular(path)
    except OSError:
        return False
    kind = "sha1" if len(entry.blob) == 40 else "sha256"
    spellings = (data, data.replace(b"\r\n", b"\n"))  # as a checkout may have changed them
    return any(
        hashlib.new(kind, b"blob %d\0%s" % (len(d), d)).hexdigest() == entry.blob for d in spellings
    )


def _regular(path: Path) -> bytes:
    if not path.is_file():
        raise FileNotFoundError
    return path.read_bytes()


def exported(earlier: Revision, tree: Tree, folder: Path) -> Tree:
    """The whole of it, in `folder`. What was built, and so is in no revision, is shared."""
    top = Path(earlier.top)
    own = [Path(p) for p in (tree.root, *tree.environment.editable) if Path(p).is_relative_to(top)]
    own = [p for p in own if not any(p.parent.is_relative_to(other) for other in own)]

    def moved(path: str | Path) -> Path:
        is_own = any(map(Path(path).is_relative_to, own)) or top.parent == Path(path)
        return folder / Path(path).relative_to(top.parent) if is_own else Path(path)

    files = {p: e for each in own for p, e in entries(earlier, each).items() if _is_seen(p, each)}
    shared = [*map(Path, tree.generated), *(p for p, e in files.items() if e.mode == _SUBMODULE)]
    blobs = {path: entry for path, entry in files.items() if entry.mode != _SUBMODULE}
    links = {path: str(path) for path in shared if moved(path) != path}
    moved(tree.root).mkdir(parents=True, exist_ok=True)
    for path, data in zip(blobs, contents(earlier, [e.blob for e in blobs.values()]), strict=True):
        if blobs[path].mode == _LINK:
            links[path] = os.fsdecode(data)
        else:
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes(data)
    for path, target in links.items():  # last, so that nothing is written through one
        if (place := moved(path)).parent == reach.real_path(place.parent):
            place.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(place):
                place.symlink_to(target)
    kept = [
        p for p in tree.readable if moved(p) == Path(p) or any(map(Path(p).is_relative_to, shared))
    ]
    whole = [str(p) for p in shared if any(map(p.is_relative_to, tree.readable))]
    return replace(
        tree,
        name=earlier.name,
        root=str(moved(tree.root)),
        imports_from=tuple(str(moved(path)) for path in tree.imports_from),
        readable=(str(folder), *dict.fromkeys([*kept, *whole])),
        links=(),
        shunned=tuple(
            p for p in (*tree.imports_from, *tree.environment.editable) if moved(p) != Path(p)
        ),
    )


def _is_seen(path: Path, top: Path) -> bool:
    return not any(p.startswith(".") or p == "node_modules" for p in path.relative_to(top).parts)


def _ask(earlier: Revision, *words: str, given: bytes = b"") -> bytes:
    try:
        return git.ask(Path(earlier.top), *words, given=given)
    except git.GitFailed as reason:
        raise _cannot_show(earlier, str(reason)) from None


def _cannot_show(earlier: Revision, reason: str) -> InputError:
    return InputError(f"git cannot show {earlier.name!r}: {reason}; fetch it whole.")
