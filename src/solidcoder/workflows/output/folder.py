"""The folder that `-o` writes. It is itself a problem, and it is the user's to edit."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES, of_suffix
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Attack, Example, Harness, KeptCase, Problem
from solidcoder.core.results import Result, Verification
from solidcoder.core.writing import replacing
from solidcoder.readers import read_problem
from solidcoder.readers.folder import INCOMPLETE
from solidcoder.readers.harnesses import harness_text
from solidcoder.readers.saved_tests import SECRET
from solidcoder.workflows.output.problem_files import pair_files, problem_files
from solidcoder.workflows.output.replay_tests import pytest_file, pytest_name

FORMAT = 1
TRANSCRIPT = "transcript.md"
HARNESS = "harness.py"
_HELPERS = {"generator", "reference"}
_MANIFEST = ".solidcoder.json"  # the hash of each file as we wrote it
_JOURNAL = ".solidcoder.journal"  # the same, noted before each write, until the manifest has it
_SAVED_CASE = re.compile(r"test/case-[0-9a-f]{8}\.(?:in|out)")
_COUNTEREXAMPLE = "counterexample"


def program_name(language: str, stem: str = "solution") -> str:
    return stem + LANGUAGES[language].suffixes[0]


class OutputFolder:
    """Replaces or removes a file only if we wrote it and nobody has changed it since."""

    def __init__(
        self, path: Path, problem: Problem, source: Path | None, programs: Sequence[Path] = ()
    ) -> None:
        """`programs` are those that the pytest file runs, if they are not the folder's own."""
        self.path, self._problem, self._source = path, problem, source
        self._programs = programs
        self._program = program_name(problem.language)
        self._previous = program_name(problem.language, "solution.previous")
        self._is_source = False
        self._already_there: tuple[KeptCase, ...] = ()
        self._pytest_file = pytest_name(path.resolve().name, problem)

    def reserve(self, *, program: bool, harness: bool) -> None:
        """Raises InputError for a folder that cannot be used, before any token is spent."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            # The problem's own folder already holds the problem, perhaps in the user's own form.
            self._is_source = self._source is not None and self.path.samefile(self._source)
            self._already_there = self._problem.kept_cases if self._is_source else ()
            self._check_room([self._program] * program + [HARNESS] * harness)
        except OSError as error:
            raise self._unusable(error) from error

    def with_earlier_cases(self, *, renews_suite: bool) -> Problem:
        """The problem, with the counterexamples that an earlier run on it left here."""
        problem, is_whole = self._problem, not (self.path / INCOMPLETE).exists()
        if not (renews_suite if self._is_source else is_whole and self._is_same_problem()):
            return problem
        earlier = problem if self._is_source else self._read_back()
        suite = self._suite(self._ours())
        saved = [test for test in earlier.examples if f"test/{test.name}.out" in suite]
        broke = [KeptCase(t.name, t.input) for t in saved if t.name.startswith(_COUNTEREXAMPLE)]
        self._already_there = (*earlier.kept_cases, *broke)
        cases = {case.input: case for case in (*problem.kept_cases, *self._already_there)}
        # A reference's own earlier outputs are no audit of it.
        examples = tuple(test for test in problem.examples if test not in saved)
        return replace(problem, examples=examples, kept_cases=tuple(cases.values()))

    def _suite(self, ours: dict[str, str]) -> list[str]:
        """The files that `--save-tests` added, but for any pair that the user has edited."""
        given = self._problem_files()
        outputs = [name for name in ours if name.endswith(".out") and name not in given]
        files = [name for name in outputs if name.startswith(f"test/{_COUNTEREXAMPLE}")]
        for output in filter(_SAVED_CASE.fullmatch, outputs):
            if (partner := output.removesuffix("out") + "in") in ours:
                files += [partner, output]
        return files

    def _suite_files(self, tests: Sequence[Example], ours: dict[str, str]) -> dict[str, str]:
        """Where the user has edited one of these tests, theirs stands."""
        files: dict[str, str] = {}
        for test in tests:
            pair = pair_files(replace(self._problem, examples=(test,), secret=()))
            if all(self._may_write(name, text, ours) for name, text in pair.items()):
                files |= pair
        return files

    def _read_back(self) -> Problem:
        return read_problem(self.path)

    def _is_same_problem(self) -> bool:
        if self._is_source:
            return True
        if self._problem.statement:
            return self._holds("statement.md", self._problem_files()["statement.md"])
        marks = pair_files(self._problem) or self._judge_files()
        return bool(marks) and all(self._holds(name, text) for name, text in marks.items())

    def _judge_files(self) -> dict[str, str]:
        """With no statement and no example, a problem is whatever judges it."""
        files = self._problem_files() | self._test_files(self._problem.harness, ())
        for role in ("reference.", "checker.", HARNESS, "generator."):
            found = {name: text for name, text in files.items() if name.startswith(role)}
            if found and (self.path / _MANIFEST).exists():
                return found
        return {}

    def _check_room(self, unknown: list[str]) -> None:
        if not os.access(self.path, os.W_OK):
            raise InputError(f"Cannot write to {self.path}: permission denied.")
        tests = self.path / "test"
        known = self._problem_files() | self._test_files(self._problem.harness, ())
        for inner in {tests, *(self.path / Path(name).parent for name in known if "/" in name)}:
            if inner.is_symlink() or (inner.exists() and not inner.is_dir()):
                raise self._in_the_way(inner.name)
        ours = self._ours()
        attacks = [] if self._is_source else [f"test/{p.name}" for p in tests.glob("attack-*.py")]
        for name in (*unknown, TRANSCRIPT, *known, *attacks):
            if not self._may_write(name, known.get(name), ours):
                raise self._in_the_way(name)

    def write(self, result: Result | Verification, transcript: str) -> bool:
        """False where a run that gave nothing would have cost the user an earlier program."""
        try:
            ours = self._ours()
            files = self._test_files(result.harness or self._problem.harness, result.kept_cases)
            if HARNESS in ours and self._is_same_problem() and not _had_an_oracle(result):
                files.pop(HARNESS, None)  # the earlier one may be what judges the counterexamples
            if isinstance(result, Result):
                if result.code is None and self._program in ours:
                    return False
                files = self._previous_program(result, ours) | self._result_files(result) | files
            elif not self._is_source:
                files |= {f"test/{attack.name}.py": attack.code for attack in self._problem.attacks}
            suite = result.suite if isinstance(result, Verification) else ()
            files |= self._suite_files(suite, ours)
            # What was paid for comes first, and last what can be copied again.
            files |= {TRANSCRIPT: transcript} | self._problem_files()
            # Checked again, because the user may have edited a file during the run.
            blocked = [name for name in files if not self._may_write(name, files[name], ours)]
            outdated = {*self._outdated(files, ours, isinstance(result, Result))}
            outdated |= {*self._suite(ours)} - files.keys() if suite else set()
            self._update(files, sorted(outdated), ours)
        except OSError as error:
            raise self._unusable(error) from error
        if blocked:
            raise self._in_the_way(blocked[0])
        return True

    def _update(self, files: dict[str, str], outdated: list[str], ours: dict[str, str]) -> None:
        """Wherever it is cut short, our files stay ours, and no part passes for the whole."""
        hashes = {name: _hash(_encode(text)) for name, text in files.items()}
        free = [name for name in files if name in ours or not os.path.lexists(self.path / name)]
        changed = [name for name in free if ours.get(name) != hashes[name]]
        loses_pairs = any(name.endswith(".out") for name in outdated)
        if loses_pairs or self._problem_files().keys() & changed:
            self._note(INCOMPLETE, "")
        for name in outdated:
            (self.path / name).unlink()
            del ours[name]
        for name in changed:
            self._note(_JOURNAL, f"\n{hashes[name]} {name}")
            self._replace(name, files[name])
            ours[name] = hashes[name]
        (self.path / INCOMPLETE).unlink(missing_ok=True)
        self._replace(_MANIFEST, json.dumps({"format": FORMAT, "files": ours}, indent=1))
        (self.path / _JOURNAL).unlink(missing_ok=True)

    def _note(self, name: str, text: str) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
        with open(os.open(self.path / name, flags, 0o666), "ab") as file:
            file.write(_encode(text))

    def _outdated(self, files: dict[str, str], ours: dict[str, str], solved: bool) -> list[str]:
        """Counterexamples and saved tests outlive their run, while the problem stays the same."""
        renewed = {name.partition(".")[0] for name in files}  # perhaps in another language
        if self._is_source:
            replaced = ("test_", *(f"{role}." for role in _HELPERS & renewed))
            return [name for name in ours if name.startswith(replaced) and name not in files]
        lasting: tuple[str, ...] = ("solution.",)
        if self._is_same_problem():
            lasting += (HARNESS, "test/counterexample-") + (() if solved else ("test/attack-",))
            lasting += tuple(f"{role}." for role in _HELPERS - renewed)
            lasting += tuple(filter(_SAVED_CASE.fullmatch, ours))
        return [name for name in ours if name not in files and not name.startswith(lasting)]

    def _test_files(self, harness: Harness | None, kept: Sequence[KeptCase]) -> dict[str, str]:
        paths = [os.path.relpath(path.resolve(), self.path.resolve()) for path in self._programs]
        paths = [self._program] * (not paths or (self.path / self._program).is_file()) + paths
        files = {self._pytest_file: pytest_file(list(dict.fromkeys(paths)))}
        if harness:
            files[HARNESS] = harness_text(harness)
        helpers = {"generator": self._problem.generator, "reference": self._problem.reference}
        for role, helper in helpers.items():
            if helper and not (self._is_source and self._has_own(role)):
                files[program_name(helper.language, role)] = helper.code
        if harness or self._problem.generator:
            for case in (case for case in kept if case not in self._already_there):
                files[f"test/{case.name}.in"] = case.input.removesuffix("\n") + "\n"
        return files

    def _has_own(self, role: str) -> bool:
        ours = self._ours()
        sources = (path for path in self.path.iterdir() if of_suffix(path.suffix))
        return any(path.stem.lower() == role and path.name not in ours for path in sources)

    def _previous_program(self, result: Result, ours: dict[str, str]) -> dict[str, str]:
        """A later run may do worse, so the program that it replaces is kept."""
        changes = self._program in ours and ours[self._program] != _hash(_encode(result.code or ""))
        source = self._program if changes else self._previous
        if source not in ours or not self._may_write(self._previous, None, ours):
            return {}
        return {self._previous: (self.path / source).read_text(encoding="utf-8")}

    def _problem_files(self) -> dict[str, str]:
        return {} if self._is_source else problem_files(self._problem, {"format": FORMAT})

    def _result_files(self, result: Result) -> dict[str, str]:
        files = {} if result.code is None else {self._program: result.code}
        already_there = self._problem.attacks if self._is_source else ()
        for outcome in result.tests:
            test, usable = outcome.test, outcome.verdict is not Verdict.BROKEN_TEST
            if isinstance(test, Attack) and usable and test not in already_there:
                files[f"test/{test.name}.py"] = test.code
        return files

    def _ours(self) -> dict[str, str]:
        """The files that we wrote and that are still as we wrote them, with their hashes."""
        for name in (_MANIFEST, _JOURNAL):
            reach.check(self.path / name)
        try:
            written = dict(json.loads((self.path / _MANIFEST).read_bytes())["files"])
        except FileNotFoundError:
            written = {}
        except (ValueError, LookupError, TypeError):
            raise self._in_the_way(_MANIFEST) from None
        known = {(str(digest), name) for name, digest in written.items()}
        if (journal := self.path / _JOURNAL).is_file():
            lines = journal.read_text("utf-8", "replace").split("\n")
            known |= {line.partition(" ")[::2] for line in lines}
        # The manifest may come from a stranger, so it cannot name a file elsewhere.
        here = [*self.path.glob("*"), *self.path.glob("test/*")]
        if not (self.path / SECRET).is_symlink():
            here += self.path.glob(f"{SECRET}/*")
        names = {name for _, name in known} & {p.relative_to(self.path).as_posix() for p in here}
        hashes = {name: digest for name in names if (digest := self._hash_of(name))}
        return {name: digest for name, digest in hashes.items() if (digest, name) in known}

    def _may_write(self, name: str, text: str | None, ours: dict[str, str]) -> bool:
        if name in ours or not os.path.lexists(self.path / name):
            return True
        return text is not None and self._holds(name, text)

    def _holds(self, name: str, text: str) -> bool:
        """Whether the file reads as this text, whatever its line endings."""
        path = self.path / name
        if not path.is_file() or path.is_symlink():
            return False
        return path.read_text("utf-8-sig", "replace") == text or path.read_bytes() == _encode(text)

    def _hash_of(self, name: str) -> str | None:
        path = self.path / name
        return _hash(path.read_bytes()) if path.is_file() and not path.is_symlink() else None

    def _replace(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(exist_ok=True)
        with replacing(self.path / name) as file:
            file.write(_encode(text))

    def _in_the_way(self, name: str) -> InputError:
        return InputError(
            f"{self.path / name} is your own or has your changes, so it is not overwritten: "
            "move it, or choose another folder with -o."
        )

    def _unusable(self, error: OSError) -> InputError:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        return InputError(f"Cannot use {self.path} as the output folder: {reason}.")


def _had_an_oracle(result: Result | Verification) -> bool:
    if isinstance(result, Result):
        return bool(result.search and result.search.oracles)
    return bool(result.suite) or any(p.search and p.search.oracles for p in result.programs)


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
