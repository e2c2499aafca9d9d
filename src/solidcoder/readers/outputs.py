"""Where an output ends, when no fence says so and an explanation or the page's text may follow.

A program prints numbers, and the words and symbols that its input has or the statement spells
out. Any other line must be plainly prose, which ends the output; otherwise the end is in doubt.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from solidcoder.readers.findings import Doubtful

NO_END = "it is unclear where its output ends"
SENTENCE = re.compile(
    r"[\u3040-\u30ff\u4e00-\u9fff]|\\[a-z]{2}|\$[^$]{1,40}\$|^(?:<image>|\[Image\]|!\[|```)"
    r"|^(?:The|For|In|If|We|There|This|It|When|Here|Since|Note|You|Let|As|By|After) "
    r"|^[A-Z][a-z]++ [a-z]{2,}+ [a-z]{2}"
    r"|\b(?:the|is|are|of|and|to|so|be|can|has|because) \S++ \S"
    r"|[a-z]{2} [^ ]*+(?<=[\w)][.:])$|=[^=]*+(?<=[\w)]\.)$"
)
CASE = re.compile(r"[A-Za-z ]++#?\d++(?::|$)")
_WORD = re.compile(r"[^\W\d_]++|=|->|[^\x00-\x7f]")
_SPELLED_OUT = re.compile(
    r"[\"\u201c\u00ab`]([^\"\u201d\u00bb`\n]{1,100}+)[\"\u201d\u00bb`]|(?<!\w)'([^'\n]{1,100}+)'"
    r"|(?<=[a-z,:] )([A-Z][A-Za-z]++)|\b(?:[Pp]rint|[Oo]utput) (?!the\b)([a-z]{3,}+)"
)
_DESCRIBES_OUTPUT = re.compile(
    r"^\W{0,9}output (?:format|specification)|\b(?:print|output)s? (?:a|an|the|one)\b", re.I | re.M
)
_FORMAT_BY_EXAMPLE = re.compile(
    r"\b(?:format|form|shown|as in|like|see|follow|imitate)\b[^.\n]{0,40}\b(?:sample|example)", re.I
)
_EXPLAINS = re.compile(  # AtCoder and USACO
    r"from Standard Input in the following format|入力例|Time Limit: [\d.]+ sec /"
    r"|^Problem credits:|^INPUT FORMAT \(",
    re.MULTILINE,
)
_CAPITALISED = re.compile(r"[A-Z][a-z]")
_MID_SENTENCE = re.compile(r"\s|[=+*/<>,.)\u00d7\u2212]|[a-z]{2}")
_STRING = re.compile(r"[^A-Za-z]*+(?:[a-z]\S*+|[A-Z][^\sa-z]*+)(?: (?:\w\b|[^A-Za-z\s]++))*+")
_FRAGMENT = re.compile(r"^ ++[a-z]|[a-z]{2}[.,:]$|://")
_MENTIONS_STRINGS = re.compile(r"\b(?:string|word|letter|character|name|text|lexicograph)", re.I)
_SYMBOL = re.compile(r"[!-\"$-,/:-@\[-`{-~]|-{3}|(?<=\d)\.$", re.MULTILINE)
_RULE = re.compile(r"-{3,}|\*{3}|_{3,}")
_NUMBERS = re.compile(r"[-\d.\s]*+")


@dataclass(frozen=True)
class Evidence:
    """What a statement tells of its outputs."""

    spelled_out: frozenset[str]  # the words that it quotes or names
    openings: frozenset[str]  # the words on its outputs' first lines
    symbols: frozenset[str]  # those that it quotes, or that are on those lines
    has_strings: bool  # it speaks of them, so an output may hold any run of letters
    explains: bool  # its outputs are known to be followed by prose, with no heading or gap
    complete: bool  # it describes the output, and leaves nothing to the samples

    @staticmethod
    def of(statement: str, description: str, first_lines: Iterable[str]) -> "Evidence":
        """`description` is the part of the statement above its samples."""
        quoted = " ".join(map("".join, _SPELLED_OUT.findall(description)))
        shown = "\n".join(first_lines)
        by_example = _FORMAT_BY_EXAMPLE.search(description)
        return Evidence(
            frozenset(words(quoted) - {"=", "->"} | {"Yes", "No", "YES", "NO", "e"}),
            frozenset(words(shown)),
            frozenset(_SYMBOL.findall(f"{quoted} {shown}")),
            bool(_MENTIONS_STRINGS.search(description)),
            bool(_EXPLAINS.search(statement)),
            bool(_DESCRIBES_OUTPUT.search(description) and not by_example),
        )


class Ending:
    """The end of one sample's output. `closed`: a heading that belongs to the samples follows."""

    def __init__(self, evidence: Evidence, given: str, *, closed: bool) -> None:
        self._evidence, self._given, self._closed = evidence, words(given), closed
        self._symbols = evidence.symbols | set(_SYMBOL.findall(given))

    def output(self, lines: list[str]) -> list[str]:
        """The lines that are output. Their trailing spaces are evidence, and are then dropped."""
        if not lines:
            return lines
        raw, lines = lines, [line.rstrip() for line in lines]
        if len(lines) > 2 and not lines[-2] and _RULE.fullmatch(lines[-1]):
            lines = lines[:-2]
        unsure = False  # a line so far may be how a sentence begins
        for number, line in enumerate(lines[1:], 1):
            if not line:
                continue
            whole = _unbroken(raw, number)
            if whole == line and (self.is_known(line) or resembles(line, lines[0])):
                self._check_line(lines, number)
            elif SENTENCE.search(whole):
                may_go_on = unsure and not _CAPITALISED.match(whole)
                if may_go_on or not self._opens_prose(lines, number, whole):
                    raise Doubtful(NO_END)
                return "\n".join(lines[:number]).rstrip("\n").split("\n")
            elif line.isascii() and self._is_string(line):
                self._check_line(lines, number)
                unsure = True
            else:
                raise Doubtful(NO_END)
        return lines

    def is_known(self, line: str) -> bool:
        return all(self._is_given(word) or word in self._evidence.openings for word in words(line))

    def is_foreseen(self, line: str) -> bool:
        """Like `is_known`, with no help from the outputs themselves."""
        return all(map(self._is_given, words(line)))

    def _is_given(self, word: str) -> bool:
        return word in self._given or word in self._evidence.spelled_out

    def _is_string(self, line: str) -> bool:
        """Such as `abba 3` or `RRDL`. A page's words are capitalised, or come several at once."""
        if self._closed and len(line.split()) == 1:
            return True
        if "=" in line or _FRAGMENT.search(line):
            return False
        return (self._evidence.has_strings or line.isupper()) and bool(_STRING.fullmatch(line))

    def _check_line(self, lines: list[str], number: int) -> None:
        """A formula, or anything new after a gap, may be the first of an explanation."""
        line = lines[number]
        if self._closed or resembles(line, lines[0]):
            return
        if not lines[number - 1] or not self._symbols.issuperset(_SYMBOL.findall(line)):
            raise Doubtful(NO_END)

    def _opens_prose(self, lines: list[str], number: int, sentence: str) -> bool:
        """Whether a sentence is no output, and what stands before it is no part of it."""
        before, evidence = lines[number - 1], self._evidence
        if before and number > 1 and not _CAPITALISED.match(sentence):
            # A browser breaks the line at a formula, so the sentence may have begun above.
            is_broken = _MID_SENTENCE.match(sentence) or sentence.startswith(before)
            if is_broken or words(before):
                return False
        if evidence.explains:
            return True
        opening = _WORD.search(sentence)
        if SENTENCE.search(lines[0]) or (opening and self.is_known(opening[0])):
            return not before and not self._closed and evidence.complete
        return not before


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def resembles(line: str, first: str) -> bool:
    """Whether a line is of a kind with the output's first line, as `Case 2:` is with `Case 1:`."""
    return _shape(line) == _shape(first) and bool(CASE.match(line) or not CASE.match(first))


def is_numbers(line: str) -> bool:
    return bool(_NUMBERS.fullmatch(line))


def _shape(line: str) -> str:
    if is_numbers(line) and not line.endswith("."):
        return "0"
    word = line.split(maxsplit=1)[0].lower()
    return "yes" if word == "no" else word


def _unbroken(raw: list[str], number: int) -> str:
    """A line, with the next if they are one sentence that a browser broke at a formula."""
    line, following = raw[number], "".join(raw[number + 1 : number + 2])
    is_broken = line.endswith(" ") and not raw[0].endswith(" ") and _CAPITALISED.match(line)
    if is_broken and not _CAPITALISED.match(following) and SENTENCE.search(line + following):
        return (line + following).rstrip() if words(following) else line.rstrip()
    return line.rstrip()
