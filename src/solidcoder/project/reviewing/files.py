"""Which files differ between a revision and the working tree. The repository is only read."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.project import git, history
from solidcoder.project.trees import Revision

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")
_POINTER = b"version https://git-lfs"
_LONGEST_MESSAGES = 6000


@dataclass(frozen=True)
class ChangedFiles:
    earlier: Revision
    paths: tuple[Path, ...]  # changed, added or removed


def changed_files(folder: Path, against: str | None) -> ChangedFiles:
    """By default since HEAD if anything is uncommitted, and else since the default branch."""
    if against is not None:
        return _since(history.revision(folder, against))
    found = _since(history.revision(folder, "HEAD"))
    if found.paths:
        return found
    branch = next(
        (b for b in _DEFAULT_BRANCHES if _said(folder, "rev-parse", "--verify", "-q", b)), None
    )
    if not (branch and (base := _said(folder, "merge-base", "HEAD", branch))):
        is_shallow = _said(folder, "rev-parse", "--is-shallow-repository") == "true"
        advice = (
            "this clone is shallow, so run `git fetch --unshallow`"
            if is_shallow
            else "name a revision with --against"
        )
        raise InputError(
            f"Nothing is uncommitted, and HEAD has no merge base with a default branch; {advice}."
        )
    return _since(history.revision(folder, base[:12])) if base != found.earlier.commit else found


def _since(earlier: Revision) -> ChangedFiles:
    top = Path(earlier.top)
    old = history.entries(earlier, top)
    known = git.paths(top, "ls-files", "-z")
    untracked = git.paths(top, "ls-files", "-z", "--others", "--exclude-standard", "--", "*.py")
    added = {path for path in (*known, *untracked) if path not in old and path.exists()}
    added = {path for path in added if path in known or not _is_another_tools(path, top)}
    changed = [path for path, entry in old.items() if not history.is_unchanged(path, entry)]
    stored = [
        path
        for path in changed
        if path.suffix != ".py" and old[path].mode[:2] == "10" and path.exists()
    ]
    with contextlib.suppress(InputError):  # git would have to run a filter to compare these
        texts = history.contents(earlier, [old[path].blob for path in stored])
        changed = [
            *{*changed}
            - {p for p, text in zip(stored, texts, strict=True) if text.startswith(_POINTER)}
        ]
    return ChangedFiles(earlier, tuple(sorted({*changed, *added})))


def _is_another_tools(path: Path, top: Path) -> bool:
    folders = [folder for folder in path.parents if folder.is_relative_to(top) and folder != top]
    return any(f.name.startswith(".") or (f / "pyvenv.cfg").exists() for f in folders)


def messages(earlier: Revision) -> str:
    """Of the commits since then."""
    words = ("rev-list", "--no-commit-header", "--format=%B", "-n", "50", f"{earlier.commit}..HEAD")
    return _said(Path(earlier.top), *words)[:_LONGEST_MESSAGES]


def _said(folder: Path, *words: str) -> str:
    try:
        return git.ask(folder, *words).decode(errors="replace").strip()
    except git.GitFailed:
        return ""
