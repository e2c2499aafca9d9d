"""A checker's file and its flags."""

from dataclasses import replace
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Problem
from solidcoder.core.program import PYTHON, Program
from solidcoder.readers.conditions import notes_once_judged
from solidcoder.readers.programs import read_program

_FLAG_CHARACTERS = 1000


def read_checker(path: Path, role: str = "checker") -> Program:
    return checked(read_program(path, role), path, role)


def checked(program: Program, path: Path, role: str = "checker") -> Program:
    """Other languages are compiled in the sandbox, so their errors show on first use."""
    if program.language == PYTHON:
        try:
            syntax.parse_or_raise(program.code)
        except SyntaxError as error:
            reason = syntax.describe(error)
            raise InputError(f"{path}: the {role} is not valid Python: {reason}") from None
    return program


def with_checker(problem: Problem, checker: Checker) -> Problem:
    notes = notes_once_judged(problem)
    return replace(problem, rules=replace(problem.rules, checker=checker), notes=notes)


def with_interactor(problem: Problem, interactor: Checker) -> Problem:
    if problem.function:
        raise InputError("An interactor is for a program that uses stdin, not for a function.")
    notes = notes_once_judged(problem)
    rules = replace(problem.rules, interactive=True, interactor=interactor)
    return replace(problem, rules=rules, notes=notes)


def check_flags(flags: object) -> tuple[str, ...]:
    if not (isinstance(flags, list) and all(isinstance(f, str) and f.isprintable() for f in flags)):
        raise InputError('flags must be a list of words, such as ["float_tolerance", "1e-6"]')
    if len(" ".join(flags)) > _FLAG_CHARACTERS:
        raise InputError(f"flags may have at most {_FLAG_CHARACTERS} characters")
    return tuple(flags)
