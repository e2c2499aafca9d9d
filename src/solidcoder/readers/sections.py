"""Cutting a statement at its Input and Output labels, into pairs that may be examples."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from solidcoder.readers.markup import fenced_blocks


class Kind(Enum):
    INPUT = auto()
    OUTPUT = auto()
    COLUMNS = auto()  # "Sample Input 1" and "Sample Output 1" side by side
    EXAMPLES = auto()
    EXPLANATION = auto()
    OTHER = auto()
    PAGE = auto()  # what a site puts under a statement: credits, comments, its footer
    END = auto()


@dataclass
class Section:
    kind: Kind
    sample: bool = False  # the label itself says that an example follows
    inline: bool = False  # the first line shares the label's line
    lines: list[str] = field(default_factory=list)
    fence: str | None = None  # the code block that opens the section
    has_text: bool = False
    label: str = ""  # as written, where it has a line to itself

    def add(self, line: str) -> None:
        if self.has_text or not _BUTTON.fullmatch(line.strip()):
            self.lines.append(line)
            self.has_text = self.has_text or bool(line.strip())

    @property
    def text(self) -> str:
        return "\n".join(self.lines) if self.fence is None else self.fence


@dataclass(frozen=True)
class Pair:
    input: Section
    output: Section
    announced: bool  # by its label, or by an Examples heading above
    closed: bool  # a label that belongs to the samples ends the output


_NUMBER = r"(?: ?[#(]?\d{1,3}\)?)?"
_SAMPLE = rf"(?:(?:sample|example|test case|test|public){_NUMBER}:? )"
_COPY = r"(?: \(file [\w.-]++\))?(?: ?copy)?"
_BUTTON = re.compile(r"(?i)(?:content_)?copy(?: code| to clipboard)?|download|\u590d\u5236")
_INPUT = rf"{_SAMPLE}?(?:inputs?|stdin|standard input)(?: example)?|入力例?|输入样例|样例输入"
_OUTPUT = (
    rf"{_SAMPLE}?(?:expected )?(?:outputs?|stdout|standard output)(?: example| for sample input)?"
    r"|expected(?: result)?|出力例?|输出样例|样例输出"
)
_LABELS = {
    Kind.COLUMNS: rf"(?:{_INPUT}){_NUMBER}{_COPY} (?:{_OUTPUT}){_NUMBER}{_COPY}",
    Kind.INPUT: rf"(?:{_INPUT}){_NUMBER}{_COPY}",
    Kind.OUTPUT: rf"(?:{_OUTPUT}){_NUMBER}{_COPY}",
    Kind.EXAMPLES: rf"(?:for )?(?:examples?|samples?|(?:sample |example )?test(?:s| cases?))"
    rf"(?: input ?(?:and|/) ?output)?{_NUMBER}",
    Kind.EXPLANATION: rf"{_SAMPLE}?explanations?(?: (?:for|of)(?: \w++){{1,6}})?{_NUMBER}"
    r"|(?:input|output) details",
    Kind.OTHER: r"notes?|hints?|constraints?|scoring|subtasks?|follow[- ]up|limits|source|制約"
    r"|(?:input|output) (?:format|specification|description)",
    Kind.PAGE: r"problem (?:credits|setters?|tags)|author|added by|(?:hide )?comments|editorial"
    r"|submit(?: solution!?| code)?|contest has ended\b.*",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _LABELS.items()}
_SAYS_SAMPLE = re.compile(r"sample|example|test|copy|例|\d")
_DECORATION = re.compile(r"[*_`]|</?\w{1,8}>")
_INLINE = re.compile(r"([^:\uff1a]{2,50})[:\uff1a](?:\*\*|__|</\w{1,8}>)?(.*)")
_SYMBOLS_AFTER_COLON = re.compile(r":[*_]{0,2}(?: ++[^\w<]|\[)")  # as in `Input: []`
_INLINE_OUTPUT = re.compile(r"(?<=[\s,;])[*_]{0,2}(?:expected )?output[*_]{0,2} ?:", re.IGNORECASE)
_JOINER = re.compile(r"(?:\s(?:/|\||-+>|=+>|\u2192)|[,;])$")
_LIST_MARK = re.compile(r"^(?:\d{1,3}[.)]|[-+>\u2022]) ")
_HEADING = re.compile(r"#{1,6} [^\W\d]{2}|-{5}[^\W\d][\w ]*+-{5}$")
_GLUED_LABEL = re.compile(r"(?<=[a-z)]\.)(?=Sample Input \d++:?$)", re.MULTILINE)
_FOOTER = re.compile(r"(?:\u00a9|\([Cc]\)) ?(?:Copyright|\d{4})|Copyright \S* ?\d{4}|^\u00a9")
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_TABLE_RULE = re.compile(r"[-:| ]++")


def split_sections(statement: str) -> list[Section]:
    sections = [Section(Kind.OTHER)]
    for piece in _pieces(statement):
        if isinstance(piece, Section):
            sections.append(piece)
        elif isinstance(piece, str):
            sections[-1].add(piece)
        elif sections[-1].has_text:
            sections[-1].lines += ["", "```", *piece, "```"]
        else:
            sections[-1].fence, sections[-1].has_text = "\n".join(piece), True
    return [*sections, Section(Kind.END)]


def find_pairs(sections: list[Section]) -> Iterator[Pair]:
    under_examples = False
    for (first, second), (_, third) in zip(
        pairwise(sections), pairwise(sections[1:]), strict=False
    ):
        if first.kind in (Kind.EXAMPLES, Kind.OTHER, Kind.PAGE):
            under_examples = first.kind is Kind.EXAMPLES
        elif first.kind is Kind.INPUT and second.kind is Kind.OUTPUT:
            closed = third.kind not in (Kind.END, Kind.PAGE)
            yield Pair(first, second, under_examples or first.sample, closed)


def heads_samples(cells: list[str]) -> bool:
    """Whether a table with these headings has an input and its output in each row."""
    return [_kind(_bare(cell)) for cell in cells[:2]] == [Kind.INPUT, Kind.OUTPUT]


def _pieces(statement: str) -> Iterator[Section | str | list[str]]:
    """Labels, lines of text, and code blocks as lists of lines."""
    statement = _GLUED_LABEL.sub("\n", statement)
    lines = statement.split("\n")
    done = 0
    for block in fenced_blocks(statement):
        yield from _read_lines(lines[done : block.start])
        done = block.end
        code = block.code.removesuffix("\n").split("\n")
        inside = list(_read_lines(code))
        if {Kind.INPUT, Kind.OUTPUT} <= {p.kind for p in inside if isinstance(p, Section)}:
            yield from inside
            yield Section(Kind.EXPLANATION)
        else:
            yield code
    yield from _read_lines(lines[done:])


def _read_lines(lines: list[str]) -> Iterator[Section | str]:
    in_table = False
    heading = 0  # the width of a label on the line before; dashes of another width are data
    upcoming = iter([*filter(str.strip, lines), ""][1:])
    for line in lines:
        text = line.strip()
        following = next(upcoming) if text else ""
        cells = _cells(text)
        underlines = heading and len(text) == heading and _UNDERLINE.fullmatch(text)
        heading = 0
        if in_table and len(cells) >= 2:
            yield from [] if _TABLE_RULE.fullmatch(text) else _table_row(cells)
            continue
        in_table = heads_samples(cells)
        if in_table or underlines:
            continue
        labels = [] if _is_data(text, following) else _labels(text)
        yield from labels
        if not labels:
            yield line
        heading = len(text) if labels else 0


def _is_data(text: str, following: str) -> bool:
    """Whether a line is no label, though it may read as one: `note`, or `Test case 1: 42`."""
    if text.lower().startswith("test") and "put" not in text.lower():
        return not _bare(following).startswith(("input", "stdin"))
    is_word = text.isalpha() and text.islower()
    if text.isalpha() and text.isupper():  # a command in the input, such as `SUBMIT`
        return _kind(text.lower()) is Kind.PAGE
    return not text or (is_word and _kind(text) in (Kind.OTHER, Kind.EXPLANATION, Kind.PAGE))


def _labels(text: str) -> list[Section]:
    """The sections that a line opens: two for `Input: 1 2 / Output: 3`."""
    has_value = _SYMBOLS_AFTER_COLON.search(text[:80])
    if len(text) <= 80 and not has_value and (kind := _kind(label := _bare(text))):
        return [Section(kind, sample=bool(_SAYS_SAMPLE.search(label)), label=text)]
    if _FOOTER.search(text):
        return [Section(Kind.PAGE)]
    opened = []
    inline = _INLINE.match(text)
    if inline and _kind(_bare(inline[1])) is Kind.EXAMPLES:  # Example 1: Input: ...
        opened.append(Section(Kind.EXAMPLES))
        inline = _INLINE.match(inline[2].strip())
    kind = _kind(label := _bare(inline[1])) if inline else None
    if inline is None or kind is None:
        return opened or ([Section(Kind.OTHER)] if _HEADING.match(text) else [])
    sample, rest = bool(_SAYS_SAMPLE.search(label)), inline[2]
    if kind is Kind.INPUT and (output := _INLINE_OUTPUT.search(rest)):
        given = _JOINER.sub("", rest[: output.start()].rstrip())
        expected = rest[output.end() :].removeprefix("**")
        return [*opened, _inline(kind, sample, given), _inline(Kind.OUTPUT, sample, expected)]
    return [*opened, _inline(kind, sample, rest)]


def _inline(kind: Kind, sample: bool, text: str) -> Section:
    text = text.strip()
    if text.count("`") == 2 and text.startswith("`") and text.rstrip(".").endswith("`"):
        text = text.split("`")[1]
    section = Section(kind, sample, inline=True)
    section.add(text)
    return section


def _cells(text: str) -> list[str]:
    return text.strip("|").split("|") if "|" in text else []


def _table_row(cells: list[str]) -> list[Section]:
    row = [_inline(Kind.INPUT, True, cells[0]), _inline(Kind.OUTPUT, True, cells[1])]
    for section in row:
        section.lines = [part.strip(" `") for part in re.split(r"<br ?/?>", section.text)]
    return [*row, Section(Kind.EXPLANATION)]


def _bare(label: str) -> str:
    """A label without its decoration, so that `### **Input:**` is `input`."""
    words = " ".join(_DECORATION.sub("", label[:100]).lower().split())
    return _LIST_MARK.sub("", words).strip("#=-:.[]\uff1a ")


def _kind(label: str) -> Kind | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(label)), None)
