"""The examples of a problem that reads stdin: where each sample's text begins and ends."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from solidcoder.readers.findings import Doubtful, Finding, Found, LeftOut
from solidcoder.readers.markup import plain_minus
from solidcoder.readers.outputs import (
    CASE,
    NO_END,
    SENTENCE,
    Ending,
    Evidence,
    is_numbers,
    resembles,
)
from solidcoder.readers.sections import Kind, Pair, Section, find_pairs

_SPECIFICATION = re.compile(
    r"\b(?:the|an|of|their|its|integers?|lines?|numbers?|strings?|print|contains?|single|given)\b"
    r"|[\u3040-\u30ff]|\w_[\w{]|\.\.\.",
    re.IGNORECASE,
)
_DESCRIBES_INPUT = re.compile(r"\b(?:lines?|integers?|contains?|given|consists?)\b", re.IGNORECASE)
_DESCRIBES_OUTPUT = re.compile(r"\b(?:print|output|integers?|lines?|the)\b", re.IGNORECASE)
_MENTIONS_BLANK_LINES = re.compile(r"(?:blank|empty) lines?", re.IGNORECASE)
_REMARK = re.compile(r"\s(?:\([^()]*+\)\.?$|(?:#|//|because|since)\s)|\\n|`|^\".*\"$")
_MENTIONS_TEXT = re.compile(r"\b(?:sentence|text|word|phrase|message|punctuation|quot)", re.I)
_ANNOTATED = re.compile(
    r"[-\d. \t]++(?<=\s)(?:(?://|#|<-++|-++>|[(\u2190\u2192]) ?[A-Za-z]++ \S"
    r"|(?:(?<=\s\s)|(?<=\t))[A-Za-z][\w\[\] ]*+= )"
)
_PAGE_TEXT = re.compile(r"\f|^(?:Copy|Page \d++(?: of \d++)?)$", re.MULTILINE)
_MARKUP = re.compile(
    r"</?(?:br|code|samp|kbd|tt|strong|div|span) ?/?>|\A(?:> .*+\n)++\Z|^\*\*\w[\w ]*+\*\*$",
    re.MULTILINE,
)
_MENTIONS_MARKUP = re.compile(r"\b(?:[Tt]ags?|HTML|XML|[Mm]arkdown)\b")
_REMARKS_HEADING = re.compile(r"\s*+STDIN(\s++)Function\s*+", re.IGNORECASE)
_BEFORE_REMARK = re.compile(r"(?:[^\s\u2192]++(?: (?=[^\s\u2192]))?)*+")
_REMARKS = "its quotes or remarks may or may not be part of the data"
_NO_BORDER = "the pasted table does not show where its input ends and its output begins"
_PROSE = re.compile(r"\b(?:[Tt]he(?:re)?|[Tt]his|[Hh]ere|[Ww]e|is|are|of|has|have)\b[ ,]")
_NOTES = re.compile(r"^\W*+note\W*+$|explanation", re.IGNORECASE)
_NUMBERED = re.compile(r"\d")
_TO_FOLDER = "put it in a folder as test/sample-1.in and .out"


def find_samples(statement: str, sections: list[Section]) -> Iterator[Finding]:
    pairs = [pair for pair in find_pairs(sections) if not _is_specification(pair)]
    pairs = [pair for pair in pairs if pair.announced] or pairs
    tables = [section for section in sections if section.kind is Kind.COLUMNS]
    reader = _Reader(statement, sections, pairs, tables)
    read = [(pair, reader.read(pair)) for pair in pairs]
    echoes = [_echoes(pair, finding) for pair, finding in read]
    shared = set.intersection(*echoes) if len(echoes) > 1 else set()
    for (pair, finding), own in zip(read, echoes, strict=True):
        yield _left_out(pair.input, NO_END) if own - shared else finding
    yield from map(reader.read_table, tables)
    yield from _unpaired(sections)


class _Reader:
    def __init__(
        self, statement: str, sections: list[Section], pairs: list[Pair], tables: list[Section]
    ) -> None:
        samples = [*tables, *(part for pair in pairs for part in (pair.input, pair.output))]
        shown = set(map(id, samples))
        above = list(takewhile(lambda section: id(section) not in shown, sections))
        description = "\n".join(f"{section.label}\n{section.text}" for section in above)
        openings = [pair.output.text.strip().partition("\n")[0] for pair in pairs]
        self._evidence = Evidence.of(statement, description, openings)
        self._has_bare_answers = not all(map(SENTENCE.search, openings))
        below = sections[len(above) :]
        labels = [section.label for section in below]
        self._has_notes = any(map(_NOTES.search, labels)) and not any(map(_NUMBERED.search, labels))
        self._reads_markup = bool(_MENTIONS_MARKUP.search(description))
        self._keeps_blanks = bool(_MENTIONS_BLANK_LINES.search(statement))
        self._reads_text = bool(_MENTIONS_TEXT.search(description))

    def read(self, pair: Pair) -> Finding:
        try:
            numbers = [re.findall(r"\d++", part.label) for part in (pair.input, pair.output)]
            if all(numbers) and numbers[0] != numbers[1]:
                raise Doubtful("the output that follows it has another number")
            if not pair.input.has_text and not pair.input.inline:  # two headings over two cells
                return _found(*_two_blocks(pair.output))
            given = self._plain(pair.input, self._input(pair.input))
            return _found(given, self._plain(pair.output, self._output(pair, "\n".join(given))))
        except Doubtful as doubt:
            return _left_out(pair.input if pair.input.has_text else pair.output, doubt)

    def read_table(self, table: Section) -> Finding:
        try:
            given, expected = _split_columns(table) if table.fence is None else _two_blocks(table)
            if table.fence is None:
                ending = Ending(self._evidence, "\n".join(given), closed=False)
                if not ("\t" in table.text or ending.is_foreseen(expected[0])):
                    raise Doubtful(_NO_BORDER)
                expected = ending.output(expected)
            return _found(given, expected)
        except Doubtful as doubt:
            return _left_out(table, doubt)

    def _plain(self, section: Section, lines: list[str]) -> list[str]:
        """The lines, if nothing of the page around them came along."""
        text = "".join(f"{line}\n" for line in lines)
        has_page_number = "\f" in section.text and "" in lines
        has_markup = not self._reads_markup and _MARKUP.search(text)
        if section.fence is None and (has_page_number or has_markup or _PAGE_TEXT.search(text)):
            raise Doubtful("some of it may be the page's own text")
        return lines

    def _input(self, section: Section) -> list[str]:
        if section.fence is not None:
            return _without_remarks(_fenced(section))
        lines = _without_remarks([line.rstrip() for line in _bare_lines(section)])
        if "```" in lines:
            raise Doubtful("its input mixes text and a code block")
        if any(map(_ANNOTATED.match, lines)):
            raise Doubtful(_REMARKS)
        has_prose = any(SENTENCE.search(line) and _PROSE.search(line) for line in lines[1:])
        if has_prose and not self._reads_text:
            raise Doubtful("it is unclear where its input ends")
        double_spaced = len(lines) > 2 and all(lines[::2]) and not any(lines[1::2])
        return lines[::2] if double_spaced and not self._keeps_blanks else lines

    def _output(self, pair: Pair, given: str) -> list[str]:
        if pair.output.fence is not None:
            return _fenced(pair.output)
        lines = _bare_lines(pair.output)
        if not lines:
            raise Doubtful("its output is missing")
        first, *others = _paragraphs(lines)
        if others and others[0][0] == "```" and SENTENCE.search(first[-1]):
            raise Doubtful("its output mixes text and a code block")
        if _ANNOTATED.match(first[0]):
            raise Doubtful(_REMARKS)
        if pair.output.inline:
            return _inline_output([line.rstrip() for line in first])
        closed = pair.closed and not pair.output.sample
        if closed and self._has_notes and not others:  # explanations have a place of their own
            return [line.rstrip() for line in first]
        ending = Ending(self._evidence, given, closed=closed)
        is_odd = self._has_bare_answers and not closed and SENTENCE.search(first[0])
        if is_odd and not ending.is_foreseen(first[0]):
            raise Doubtful("its output may be empty, with an explanation under it")
        return ending.output(lines)


def _left_out(section: Section, doubt: Doubtful | str) -> LeftOut:
    return LeftOut(section.text, f"{doubt}; {_TO_FOLDER}")


def _echoes(pair: Pair, finding: Finding) -> set[str]:
    """The rest of each sentence that opens as a bare answer does: `Ada wins.` under `Ada`."""
    if pair.output.fence is not None or not isinstance(finding, Found):
        return set()
    first, *others = finding.output.split("\n")
    if SENTENCE.search(first) or CASE.match(first):
        return set()
    sentences = [line for line in others if SENTENCE.search(line) and resembles(line, first)]
    return {re.sub(r"^\S+|\d+", "", line) for line in sentences}


def _is_specification(pair: Pair) -> bool:
    """Whether the sections describe the input and output, and do not show them."""
    given, expected = pair.input.text, pair.output.text.strip().partition("\n\n")[0]
    if pair.input.sample:
        return False
    if pair.announced:
        return bool(_DESCRIBES_INPUT.search(given) and _DESCRIBES_OUTPUT.search(expected))
    return not expected or bool(_SPECIFICATION.search(given) or _SPECIFICATION.search(expected))


def _unpaired(sections: list[Section]) -> Iterator[LeftOut]:
    under_examples = False
    for section, following in pairwise(sections):
        if section.kind in (Kind.EXAMPLES, Kind.OTHER, Kind.PAGE):
            under_examples = section.kind is Kind.EXAMPLES
        is_example = section.kind is Kind.INPUT and (section.sample or under_examples)
        if is_example and following.kind is not Kind.OUTPUT:
            yield _left_out(section, "no output follows it")


def _found(given: list[str], expected: list[str]) -> Found:
    return Found(*(plain_minus("".join(f"{line}\n" for line in x)) for x in (given, expected)))


def _fenced(section: Section) -> list[str]:
    return section.fence.split("\n") if section.fence else []


def _two_blocks(section: Section) -> tuple[list[str], list[str]]:
    """The input and the output, where both headings stand above both code blocks."""
    rest = _trimmed(section.lines)
    if section.fence is None or rest[:1] != ["```"]:
        raise Doubtful(_NO_BORDER)
    return _fenced(section), list(takewhile(lambda line: line != "```", rest[1:]))


def _without_remarks(lines: list[str]) -> list[str]:
    """An input under `STDIN  Function`, without the column that describes it."""
    if not (lines and (heading := _REMARKS_HEADING.fullmatch(lines[0]))):
        return lines
    column, data = heading.end(1), []
    for row in filter(lambda row: not re.fullmatch(r"\s*+(?:-++\s++-++\s*+)?", row), lines[1:]):
        left = (_BEFORE_REMARK.match(row) or [""])[0]
        rest = row[len(left) :]
        is_aligned = len(left) < column and not row[len(left) : column].strip(" \u2192")
        if not (is_aligned or rest.lstrip(" ").startswith(("\t", "\u2192"))):
            raise Doubtful(_REMARKS)
        data += [left] if left else []
    return data


def _inline_output(lines: list[str]) -> list[str]:
    """An output that begins on its label's line goes on only with lines of its own kind."""
    first, *others = lines
    more = list(takewhile(lambda line: not SENTENCE.search(line) or resembles(line, first), others))
    if not all(is_numbers(line) or resembles(line, first) for line in more):
        raise Doubtful(NO_END)
    return [first, *more]


def _bare_lines(section: Section) -> list[str]:
    lines = [line if line.strip() else "" for line in section.lines]
    if section.inline and lines:
        if _REMARK.search(lines[0]):
            raise Doubtful(_REMARKS)
        return _trimmed([lines[0], *_dedented(lines[1:])])
    # A Markdown code block is indented by four; a smaller indent is part of the data.
    paragraphs = _paragraphs(lines)
    indented = paragraphs and all(line.startswith(("    ", "\t")) for line in paragraphs[0])
    if indented:
        return _trimmed(_dedented(list(takewhile(lambda line: not line[:1].strip(), lines))))
    lines = _trimmed(lines)
    if lines and all(re.fullmatch(r"`.+` *", line) for line in lines):
        return [line.rstrip().strip("`") for line in lines]
    return lines


def _split_columns(section: Section) -> tuple[list[str], list[str]]:
    """Part a table that was pasted as text. Browsers often drop the border between its cells."""
    lines = _trimmed([line.rstrip(" ") for line in section.text.split("\n")])
    tabbed = [number for number, line in enumerate(lines) if "\t" in line]
    if len(tabbed) == 1 and lines[tabbed[0]].count("\t") == 1 and tabbed != [0]:
        left, _, right = "\n".join(lines).partition("\t")
        if right.strip():
            return _trimmed(left.split("\n")), _trimmed(right.split("\n"))
    elif lines and all(line.count("\t") == 1 for line in lines):
        rows = [line.split("\t") for line in lines]
        return _trimmed([row[0] for row in rows]), _trimmed([row[1] for row in rows])
    elif lines and not tabbed and ("\t" in section.label or len(lines[0].split()) == 1):
        # A browser copies cell by cell. A PDF gives rows, the first with a word from each cell.
        parts = [[line] for line in lines] if len(lines) == 2 else _paragraphs(lines)
        if len(parts) == 2:
            return parts[0], parts[1]
    raise Doubtful(_NO_BORDER)


def _paragraphs(lines: list[str]) -> list[list[str]]:
    return [list(group) for filled, group in groupby(lines, lambda x: bool(x.strip())) if filled]


def _dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n")


def _trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
