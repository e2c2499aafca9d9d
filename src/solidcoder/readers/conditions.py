"""What a statement says about judging: limits, tolerance, order and several right answers."""

import math
import re
from dataclasses import replace
from itertools import chain, islice

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem, Rules
from solidcoder.readers.markup import plain_minus
from solidcoder.readers.rules import stated_where_usable

WANTS_CHECKER = "a right program may differ from an example. Give --checker to decide instead."
SEVERAL_ANSWERS = f"The statement seems to allow several answers, so {WANTS_CHECKER}"

_GAP = r"[\s:*|=$`\uff1a]{0,12}+"
_AMOUNT = r"(\d{1,3}(?:,\d{3}){1,2}|\d{1,9}(?:[.,]\d{1,6})?)[ $]{0,3}"
_TIME = re.compile(
    rf"(?:time limit(?: per test(?: case)?)?(?: is| of)?|実行時間制限){_GAP}{_AMOUNT}"
    r"(ms|msecs?|milliseconds?|s|secs?|seconds?|秒)(?![a-z])",
    re.IGNORECASE,
)
_MEMORY = re.compile(
    rf"(?:memory limit(?: per test(?: case)?)?(?: is| of)?|メモリ制限){_GAP}{_AMOUNT}"
    r"([kmg])(?:i?b|(?:ilo|ega|iga|ebi)bytes?)",
    re.IGNORECASE,
)
_MEGABYTES = {"k": 1 / 1024, "m": 1, "g": 1024}

_SMALL_NUMBER = re.compile(
    r"(?<![\d.])(?:(?:(?P<factor>\d(?:\.\d)?) ?(?:\\cdot|\\times|[*\u00b7\u00d7]) ?)?"
    r"10 ?(?:\^|\*\*|<sup>)?[{(\s]{0,3}- ?(?P<power>\d\d?)(?!\d)"
    r"|(?P<plain>\d(?:\.\d)?e-\d\d?|0\.0{0,15}[1-9])(?!\d))(?P<percent> ?\\?%)?",
    re.IGNORECASE,
)
_ERROR_BEFORE = re.compile(
    r"(?:\b(?:absolute|relative)\b[^.]{0,40}\b(?:error|precision|inaccuracy|difference|tolerance)"
    r"|\b(?:error|tolerance|precision|accuracy) (?:of|is|up to|at most|less than|not? |does ?n)"
    r"|\b(?:answer|result|output|value|accurate|correct)s?\b[^.]{0,30}\b(?:within|up to)"
    r"|\banswer\b[^.]{0,30}\bdiffers? from\b[^.]{0,50}\bby\b|誤差|погрешность)"
    r"[^.]{0,120}$",
    re.IGNORECASE,
)
_ABOUT_THE_ANSWER = re.compile(
    r"(?i)\b(?:answer|accept|allow|accurate|absolute|relative|toleran|jury)"
    r"|\b(?:the|your) (?:result|output)\b|誤差|погрешность"
)
_ABOUT_THE_INPUT = re.compile(r"(?i)\b(?:given|input|measure|reading|noise|each other)")
_PLACES = re.compile(
    r"\b(?:accurate|correct|precise|precision|accuracy)\b[^.]{0,20}?\b(?P<power>\d\d?) "
    r"(?:decimal (?:places|digits)|decimals|digits after)",
    re.IGNORECASE,
)
_MAX_NUMBERS = 1000
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

_ANY_ORDER = re.compile(
    r"\b(?:return|print|output|answer|result)[^.]{0,100}?\bin (?:\*\*)?(?:any|arbitrary) order"
    r"|\border of (?:the |your )?(?:output|answer|result)[^.]{0,60}?(?:does not|doesn't) matter",
    re.IGNORECASE,
)
_ASKS_FOR_SETS = re.compile(
    r"\b(?:return|find|list|generate)s?\b[^.]{0,80}?"
    r"\b(?:groups|triplets|quadruplets|subsets|combinations|power set)\b"
    r"|(?:^|[.,\"] ?)\s{0,8}group (?:the|all|them|\W{0,2}anagrams)\b",
    re.IGNORECASE | re.MULTILINE,
)
_SEVERAL = re.compile(
    r"\b(?:print|output|return|find)s?\b[^.]{0,12}?\bany(?:\*\*)?(?:\.|\s*+$)"
    r"|\b(?:print|output|return)s? (?:an? arbitrary|whichever)\b"
    r"|\b(?:multiple|several|many|more than one) (?:\w++ ){0,2}(?:answer|solution)s?\b"
    r"[^.]{0,100}?\bany\b"
    r"|(?<!not )(?<!n't )(?<!never )(?<!unable to )"
    r"\b(?:print|output|return|find|restore)s? (?:(?:the )?(?:index|indices|position) of )?"
    r"(?:\*\*)?any(?:\*\*)? (?!(?:extra|additional|other|spaces?|leading|trailing|case)\b)\w"
    r"(?![^.]{0,30}\bcase\b)"
    r"|\b(?:answer|solution|output|result)s? (?:is|are|may|need) not (?:be |necessarily )?unique"
    r"|\b(?:any|either) (?:of them|one|(?:\w++ )?(?:answer|solution)|(?:valid|correct|such) \w++)\b"
    r"(?![^.]{0,60}\b(?:error|within)\b)[^.]{0,50}?\b(?:will be|is) (?:accept|considered|fine)"
    r"|\bany(?: one| of them)? will do\b|\ball are accepted"
    r"|\b(?:also|another|other) (?:be )?(?:an? )?(?:valid|correct|accepted|acceptable|possible) "
    r"(?:answer|solution|output|result)s?\b"
    r"|\balso (?:be )?(?:accepted|acceptable|considered correct)\b|\baccepted (?:as well|too)\b"
    r"|どれを出力しても|выведите люб|输出任意",
    re.IGNORECASE,
)
_EMPHASIS = r"(?:\\\w{1,9}\{|[*_]{1,3})?"
_THIS_IS = (
    rf"(?<![a-z])this\s+(?:is\s+an?\s+{_EMPHASIS}(?:KIND)[\W_]{{1,6}}(?:problem|task)"
    rf"|(?:problem|task)\s+is\s+(?:an?\s+)?{_EMPHASIS}(?:KIND))"
)
_KINDS = {
    "interactive": _THIS_IS.replace("KIND", "interactive")
    + r"|^[-#* ]{0,9}interaction(?: protocol)?[-:* ]{0,9}$|\\(?:section\*?|begin)\{interaction\}"
    + "|インタラクティブな問題|это интерактивная задача|这是一道交互题",
    "multi-pass": _THIS_IS.replace("KIND", "multi-?pass|run[- ]twice"),
}
_DIALOGUE = re.compile(r"\A\s*[?!]|\S[^\S\n]*+\n\s*+\S")  # a query, or several lines
_DIALOGUES = "The samples are dialogues, so they are not run. A test is the interactor's input."
UNSUPPORTED = {
    "multi-pass": "a program runs once for each test",
    "submit-answer": "they take answers, not a program",
}


def is_interactive(statement: str) -> bool:
    """Raises InputError for a kind of problem that cannot be run."""
    kinds = {k for k, sign in _KINDS.items() if re.search(sign, statement, re.I | re.MULTILINE)}
    for kind in kinds & UNSUPPORTED.keys():
        raise unsupported(kind)
    return bool(kinds)


def as_interactive(problem: Problem) -> Problem:
    """A statement's samples show what each side says, and not the input of the interactor."""
    inputs = tuple(each for each in problem.examples if not _DIALOGUE.search(each.output))
    notes = notes_once_judged(problem) + (_DIALOGUES,) * (inputs != problem.examples)
    rules = replace(problem.rules, interactive=True)
    return replace(problem, examples=inputs, rules=rules, notes=notes)


def notes_once_judged(problem: Problem) -> tuple[str, ...]:
    """Without those that ask for a checker."""
    return tuple(note for note in problem.notes if not note.endswith(WANTS_CHECKER))


def unsupported(kind: str) -> InputError:
    return InputError(f"{kind} problems are not supported: {UNSUPPORTED[kind]}")


def with_file_note(problem: Problem) -> Problem:
    rules = problem.rules
    wants = [f"read {rules.input_file}"] if rules.input_file else []
    wants += [f"write {rules.output_file}"] if rules.output_file else []
    if not wants:
        return problem
    note = f"The real judge wants a program to {' and '.join(wants)}; here stdin and stdout do too."
    return replace(problem, notes=(*problem.notes, note))


def stated_rules(statement: str, base: Rules, *, function: bool) -> tuple[Rules, tuple[str, ...]]:
    """`base` with what the statement says, and notes on what cannot be honoured."""
    any_order = bool(_ANY_ORDER.search(statement))
    several = bool(_SEVERAL.search(statement)) or (any_order and not function)
    stated = {
        "time_limit": _time_limit(statement),
        "memory_limit": _memory_limit(statement),
        **_tolerance(statement, is_literal=function and not base.has_tolerance),
        "several_answers": several or None,
        "any_order": (function and any_order) or None,
        "any_inner_order": (function and any_order and bool(_ASKS_FOR_SETS.search(statement)))
        or None,
    }
    rules, notes = stated_where_usable(base, **stated)
    if several:
        notes.append(SEVERAL_ANSWERS)
    return rules, tuple(notes)


def stated_comparison(statement: str, *, function: bool) -> Rules:
    """Only its tolerance, and whether it allows several answers."""
    rules = stated_rules(statement, Rules(), function=function)[0]
    return replace(
        rules, time_limit=None, memory_limit=None, any_order=False, any_inner_order=False
    )


def _time_limit(statement: str) -> float | None:
    if not (stated := _TIME.search(statement)):
        return None
    return _amount(stated[1]) / (1000 if stated[2].lower().startswith("m") else 1)


def _memory_limit(statement: str) -> int | None:
    if not (stated := _MEMORY.search(statement)):
        return None
    return math.ceil(_amount(stated[1]) * _MEGABYTES[stated[2].casefold()])


def _amount(text: str) -> float:
    """Read `2,000` as thousands and `0,5` as a fraction."""
    return float(re.sub(r",(?=\d{3}\b)", "", text).replace(",", "."))


def _tolerance(statement: str, *, is_literal: bool) -> dict[str, float]:
    """Contest judges allow either kind of error, whichever their statements name."""
    text = plain_minus(statement.translate(_SUPERSCRIPTS))
    numbers = islice(_SMALL_NUMBER.finditer(text), _MAX_NUMBERS)
    for found in chain(numbers, islice(_PLACES.finditer(text), _MAX_NUMBERS)):
        before = text[max(0, found.start() - 200) : found.start()]
        after = text[found.end() : found.end() + 80]
        sentence = before.rpartition(".")[2] + found[0] + after.partition(".")[0]
        parts = {"plain": None, "factor": None, "percent": None} | found.groupdict()
        amount = float(parts["plain"] or f"{parts['factor'] or 1}e-{parts['power']}")
        # The task has its own numbers, so a large one must plainly be about the answer.
        is_likely = (amount <= 1e-3 or found.re is _PLACES) and not _ABOUT_THE_INPUT.search(
            sentence
        )
        is_an_error = found.re is _PLACES or _ERROR_BEFORE.search(before)
        if is_an_error and (is_likely or _ABOUT_THE_ANSWER.search(sentence)):
            break
    else:
        return {}
    if parts["percent"]:
        return {"relative_tolerance": amount / 100, "absolute_tolerance": 0}
    kinds = [kind for kind in ("absolute", "relative") if kind in sentence.lower()] or ["absolute"]
    return {f"{kinds[0]}_tolerance" if is_literal and len(kinds) == 1 else "tolerance": amount}
