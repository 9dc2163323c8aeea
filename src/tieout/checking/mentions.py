"""Each figure in a document, with the words that say what it is a figure of."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from tieout.checking.language.cues import FIGURE, folded
from tieout.evidence.chinese import has_chinese, is_chinese
from tieout.evidence.document import Block, Document
from tieout.evidence.figures import figures_of, is_value
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences, span_at
from tieout.evidence.units import ISO_CODES

_BEFORE, _AFTER = 170, 110  # Characters of a sentence that count as a figure's own phrase.
_AROUND = 500
_CODES = "|".join(ISO_CODES).lower()
_LONGEST_ROW_QUOTE = 260
_CHINESE_NUMBERING = (
    r"第[一二三四五六七八九十\d]{1,3}[条章款]|[一二三四五六七八九十]{1,3}、|[（(][一二三四五六七八九十\d]{1,3}[）)]"
    r"|\d{1,2}(?:\.\d{1,2})*(?:[、．.]|(?=\s))"
)
_CHINESE_YEAR = r"20\d\d\s?(?:年[度末]?|全年)"
_CHINESE_ASIDES = re.compile(
    rf"（[^（）]*）|^\s*(?:{_CHINESE_NUMBERING})?\s?(?:(?:[加减]|其中)[：:])?(?:{_CHINESE_YEAR})?"
)
_TRANSLATION = re.compile(r"(?<=[一-鿿）])\s[A-Za-z][A-Za-z &/-]{3,}$")
_RUN_IN_HEADING = re.compile(
    r"(?:[-*•]\s|\(?[\d.]+\)?\s|\([a-z]\)\s)?(?:[“\"](?P<term>[^”\"]{2,40})[”\"] (?:means|shall mean|is)\b"
    r"|\**(?P<title>[A-Z][A-Za-z /&’'()-]{1,40}?)\**(?::|\.(?= [A-Z])| [–—] ))"
)
# One of several in a paragraph.
_DEFINITION = re.compile(r"[“\"](?P<term>[^”\"]{2,40})[”\"] (?:means|shall mean|has the meaning|includes)\b")
_CHINESE_HEADING = re.compile(
    rf"(?:{_CHINESE_NUMBERING}|[-*•]\s)?\s?(?:“(?P<term>[^”]{{2,12}})”是?系?指"
    r"|\**【?(?P<title>[A-Za-z]{0,5}[一-鿿][一-鿿A-Za-z/（）]{1,15})(?:\**[：:]|】))"
    rf"|(?:{_CHINESE_NUMBERING})\s?(?P<run_in>[一-鿿]{{2,6}})[。\s](?=.)"
)
# A comma ends what Chinese says of a figure, unless the next clause only explains it.
_CHINESE_CLAUSE_END = re.compile(r"[；。]|[，、](?!作为|用作|即?为|系)")
_JOINER = re.compile(
    r"(?: (?:for|in) (?:fy ?)?\d{2,4})?\W*(?:to|or|and|with|by|(?:is|are) (?:deleted and )?replaced (?:with"
    r"|by)|there (?:is|shall be) substituted|becomes?|being|i\.e\."
    r"|整?\W*[大小]写|(?:调[整增减]|变更|修?改|[上下]调|延长|缩短|[增减][加少]?|推迟|顺延)[为至到])?\W*"
)


@dataclass(frozen=True, slots=True)
class Mention:
    document: Document
    block: int
    figure: Figure
    span: tuple[int, int]  # Its sentence, or its cell.
    labels: tuple[str, ...]  # What its row or clause is called, if it is the first figure of its kind there.
    phrase: str  # Its own words, folded, with FIGURE in its place.
    around: str  # Its whole sentence or row, with the heading above.
    section: str
    in_series: bool  # One of a row of figures for successive periods.

    def evidence(self) -> Evidence:
        block = self.document.blocks[self.block]
        start, end = self.span
        if block.cells and len(block.text) <= _LONGEST_ROW_QUOTE:
            start, end = 0, len(block.text)
        elif block.cells and (self.figure.alone or start == block.cells[min(1, len(block.cells) - 1)].start):
            start = 0  # Take in the row's label.
        return cut(self.document, self.block, start, end, focus=self.figure.start)


def mentions_in(documents: Sequence[Document]) -> Callable[[str], list[Mention]]:
    """Those of a file, found when they are first asked for."""
    by_file = {document.file: document for document in documents}
    return cache(lambda file: mentions_in_document(by_file[file]))


def mentions_in_document(document: Document, is_wanted: Callable[[Block], object] | None = None) -> list[Mention]:
    return [
        mention
        for number, block in enumerate(document.blocks)
        if not block.hidden and block.kind != "margin" and (not is_wanted or is_wanted(block))
        for mention in mentions_of(document, number, block)
    ]


@lru_cache(maxsize=8192)
def plain_label(label: str) -> str:
    """A label without its numbering, punctuation, or bracketed units and asides."""
    words = re.sub(
        r"\([^()]*\)|^(?:(?:article|section|clause|part|item) \w+\.?|\(?[\d.]+\)?|(?:[a-zⅰ-ⅻ]|[ivx]{2,4})[.)])\s"
        rf"|\b(?:us|[ac])?\$|\b(?:{_CODES}|rs)\b",
        " ",
        folded(_CHINESE_ASIDES.sub("", label) if has_chinese(label) else label),
    )
    words = " ".join(re.findall(r"[^\W_]+(?:['’]s?)?|&", words))
    if has_chinese(words):
        return re.sub(r"(?: (?:[万亿千]?元|[km]w|个?月|[年台卡张]))+$", "", words).replace(" ", "")
    return re.sub(r"(?: (?:in )?(?:mw|kw|months|years|yrs|bps|m|mm|cr|000s?|pct|note \d+))+$", "", words)


def mentions_of(document: Document, number: int, block: Block, implied: Sequence[Figure] = ()) -> Iterator[Mention]:
    """`implied` are further figures, which the block's own text does not fully state."""
    figures = sorted([*figures_of(document, block), *implied], key=lambda figure: figure.start)
    if not figures:
        return
    text, section = folded(block.text), folded(block.section)
    above = document.blocks[number - 1]
    title = block.section if number and above.kind == "heading" and not block.cells and not block.slide else ""
    is_series = sum(figure.alone and bool(re.search(r"\d", figure.column)) for figure in figures) > 2
    for start, end in [(cell.start, cell.end) for cell in block.cells] or [(0, len(text))]:
        inside = [figure for figure in figures if start <= figure.start < end]
        spans = [(start + a, start + b) for a, b in sentences(block.text[start:end])] if inside else []
        run_in = _CHINESE_HEADING if is_chinese(block.text) else _RUN_IN_HEADING
        heading = run_in.match(block.text, start, end) if inside else None
        for index, figure in enumerate(inside):
            span = span_at(spans, figure.start)
            label = (
                figure.label or (heading and heading.end() <= figure.start and heading[heading.lastgroup or 0]) or ""
            )
            label = label or title or _cell_before(block, start)
            is_first = not any(_alike(other, figure) for other in inside[:index])
            if span[0] > start and (defined := _DEFINITION.match(block.text, span[0], figure.start)):
                label = defined["term"]
                is_first = not any(_alike(other, figure) for other in inside[:index] if other.start >= span[0])
            is_first = is_first or text.endswith("= ", 0, figure.start)  # A label names the result of a sum.
            if figure.alone:
                phrase = folded(f"{label[-_BEFORE:]} {figure.column} {FIGURE} {_note(block, end)}")
            else:
                phrase = _phrase(text, span, figure, inside[max(0, index - 8) : index + 8])
                phrase = f"{folded(label[-60:])}: {phrase}" if is_first and label else phrase
            sentence = text[max(span[0], figure.start - _AROUND) : min(span[1], figure.end + _AROUND)]
            around = f"{section} ; {folded(label)} ; {sentence}"
            labels = _labels(label, figure, block) if is_first else ()
            yield Mention(
                document,
                number,
                figure,
                span,
                labels,
                phrase,
                f"{around} ; {phrase}",
                section,
                is_series and figure.alone,
            )


def _labels(label: str, figure: Figure, block: Block) -> tuple[str, ...]:
    options = [label]
    if figure.alone:
        cells = [block.text[cell.start : cell.end] for cell in block.cells if cell.end <= figure.start]
        words = [text for text in cells if text in label and not is_value(text)]
        options += [*words[:2], label.replace("(", " ").replace(")", " "), f"{label} {block.section}"]
    if figure.alone and (aside := re.fullmatch(r"[^（）]+（([^（）]+)）", label)):
        options.append(aside[1])
    if has_chinese(label):  # It may have its English after it, or follow a cell that only numbers or groups it.
        options += [_TRANSLATION.sub("", label), label.split()[-1]]
    return tuple(dict.fromkeys(filter(None, map(plain_label, options))))


def _cell_before(block: Block, start: int) -> str:
    """The first line of a form, of names and values in turn, is easily taken for a header."""
    before = [block.text[cell.start : cell.end] for cell in block.cells if cell.end < start]
    is_a_name = before and (has_chinese(before[-1]) or (len(block.cells) == 4 and not re.search(r"\d", before[-1])))
    return before[-1] if block.kind == "header" and len(before) % 2 and is_a_name else ""


def _alike(one: Figure, other: Figure) -> bool:
    return one.kind == other.kind and (one.kind != "money" or (one.value > 5000) == (other.value > 5000))


def _note(block: Block, after: int) -> str:
    """The words in the cells that follow a number, such as its unit or a remark."""
    following = [block.text[cell.start : cell.end] for cell in block.cells if cell.start > after][:2]
    return (
        " ".join(text for text in following if not is_value(text))[:_AFTER]
        if following and not is_value(following[0])
        else ""
    )


def _phrase(text: str, span: tuple[int, int], figure: Figure, neighbours: list[Figure]) -> str:
    """The words around a figure, as far as the next figure of its kind that is not just an alternative to it."""
    start, end = max(span[0], figure.start - _BEFORE), min(span[1], figure.end + _AFTER)
    for other in neighbours:
        if other.kind != figure.kind or other is figure or figure.kind == "number":
            continue
        if other.end <= figure.start and not _JOINER.fullmatch(text, other.end, figure.start):
            start = max(start, other.end)
        elif other.start >= figure.end and not _JOINER.fullmatch(text, figure.end, other.start):
            end = min(end, other.start)
    before, after = text[start : figure.start].rpartition(";")[2], text[figure.end : end].partition(";")[0]
    before, after = before.rpartition("；")[2], _CHINESE_CLAUSE_END.split(after)[0]
    return f"{before.removesuffix('(')}{FIGURE}{after.removeprefix(')')}"
