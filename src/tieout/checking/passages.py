"""A source as the checker reads it: what is true of all of it, and its passages, a table row or a sentence each."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from tieout.checking.findings import Place
from tieout.checking.language.abbreviations import Abbreviations, abbreviations_in, spelt_out
from tieout.checking.language.assertions import Sentence
from tieout.checking.language.clauses import read_sentence
from tieout.checking.language.words import Word, words_in
from tieout.evidence.document import Block, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.fiscal import Calendar, calendar_of, whens_in
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import Span, sentences
from tieout.retrieval.identity import Identity, identity_of

Places = Collection[Place | Evidence]

_COMMENTARY_WORDS = 8
_BY_SEGMENT = re.compile(r"segment|division|geograph|region|revenue|sales|分部|分产品|分地区", re.I)
_ENDS_A_SEGMENT = re.compile(r"(?:note|item) \d|\d+\. |liquidity|consolidated|critical|corporate|total", re.I)
_STATEMENT = re.compile(
    r"balance sheets?|statements? of (?:\w+ )?(?:income|earnings|operations|cash|financial)"
    r"|(?:income|cash flows?) statements?|负债表|利润表|流量表",
    re.I,
)
# Taken for a title, it would make every figure of a filing a figure for the United States.
_LETTERHEAD = re.compile(r"UNITED STATES(?:$| SEC)|SECURITIES AND EXCHANGE|Washington, D", re.I)
_SEGMENT_PAGES = 2  # How far a segment's heading reaches past its own page.


@dataclass(eq=False)
class Source:
    document: Document
    _labels: dict[str, tuple[Word, ...]] = field(default_factory=dict)

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.document)

    @cached_property
    def calendar(self) -> Calendar:
        return calendar_of(self.document)

    @cached_property
    def abbreviations(self) -> Abbreviations:
        return abbreviations_in(self.document)

    @cached_property
    def title(self) -> list[Word]:
        """How a writer may refer to it: by its name, its first heading, or that heading's initials."""
        headings = (block.text for block in self.document.blocks[:5] if block.kind == "heading")
        heading = next((text for text in headings if not _LETTERHEAD.match(text)), "")
        initials = "".join(word[0] for word in heading.split()).upper()
        named = words_in(f"{PurePosixPath(self.document.file).stem.replace('_', ' ')} {heading} {initials}")
        return [word for word in named if word.kind in ("name", "plain", "han")]

    @cached_property
    def segments(self) -> frozenset[frozenset[str]]:
        """The parts of the business, as the rows of its tables of revenue and of segments name them."""
        tables = self.document.tables
        by_segment = {number for number, table in enumerate(tables) if _BY_SEGMENT.search(table.caption, 0, 200)}
        rows = (block for block in self.document.blocks if block.kind == "row" and len(block.cells) > 2)
        listed = (row for row in rows if row.table in by_segment or _BY_SEGMENT.search(row.section))
        return frozenset(filter(None, (_segment_name(row.text[: row.cells[0].end]) for row in listed)))

    @cached_property
    def segment_headings(self) -> list[str]:
        """For each block, the heading of the segment that it stands under, or nothing."""
        headings, heading, last_page = [], "", 0
        for block in self.document.blocks:
            is_heading = block.kind == "heading"
            if is_heading and _segment_name(block.text) in self.segments:
                heading, last_page = block.text, (block.page or 0) + _SEGMENT_PAGES
            elif (block.page or 0) > last_page or (
                is_heading and (not block.page or _ENDS_A_SEGMENT.match(block.text))
            ):
                heading = ""
            headings.append(heading)
        return headings

    def label(self, text: str) -> tuple[Word, ...]:
        """The words of a label or heading, without its periods."""
        if text not in self._labels:
            words = words_in(text, [(when.start, when.end) for when in whens_in(text)])
            self._labels[text] = self.as_used(words, self.identity.mentions(text) if words else ())
        return self._labels[text]

    def as_used(self, words: Sequence[Word], company: Sequence[Span]) -> tuple[Word, ...]:
        """The words with short forms spelt out. Those within `company` name the company, which is taken as read."""
        used: list[Word] = []
        for word in words:
            is_company = word.end > word.start and any(start <= word.start < end for start, end in company)
            used += [word._replace(kind="company")] if is_company else spelt_out([word], self.abbreviations)
        return tuple(used)

    def passages(self, index: int) -> Iterator["Passage"]:
        """Those of one block. What a reader of the file cannot see is no evidence."""
        block = self.document.blocks[index]
        spans = [] if block.hidden else [(0, len(block.text))] if block.cells else sentences(block.text)
        return (Passage(self, index, start, end) for start, end in spans if start < end)


@lru_cache(maxsize=4096)
def _segment_name(text: str) -> frozenset[str]:
    words = words_in(re.sub(r"\(.*?\)", "", text))
    if any(word.kind not in ("name", "plain", "han", "filler") for word in words):
        return frozenset()
    return frozenset(word.term for word in words if word.kind != "filler" or (word.start == 0 and word.term == "busi"))


@dataclass(frozen=True)
class Passage:
    source: Source
    index: int
    start: int
    end: int

    @property
    def block(self) -> Block:
        return self.source.document.blocks[self.index]

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @property
    def caption(self) -> str:
        return "" if self.block.table is None else self.source.document.tables[self.block.table].caption

    @property
    def segment(self) -> str:
        return self.source.segment_headings[self.index]

    @property
    def is_in_a_statement(self) -> bool:
        """Whether it is a row of the main statements, where the company's own figures stand."""
        return _is_statement(self.caption)

    @cached_property
    def figures(self) -> list[Figure]:
        """Their spans are within `text`."""
        if self.block.kind != "row":
            return figures_of(self.source.document, replace(self.block, text=self.text))
        found = (f for f in figures_of(self.source.document, self.block) if self.start <= f.start < self.end)
        return [replace(f, start=f.start - self.start, end=f.end - self.start) if self.start else f for f in found]

    @cached_property
    def sentence(self) -> Sentence:
        return read_sentence(self.text, self.figures)

    def shares_a_table_with(self, other: "Passage") -> bool:
        return self.source is other.source and self.block.table is not None and self.block.table == other.block.table

    def quoted(self, focus: int = 0) -> Evidence:
        """`focus` is the place in `text` that a long quote is narrowed around."""
        block, at = self.block, self.start + focus
        own = next((cell for cell in block.cells[1:] if cell.start <= at < cell.end), None)
        lengths = (len(block.text[cell.start : cell.end].split()) for cell in block.cells[1:] if cell is not own)
        if not (block.page and own and max(lengths, default=0) >= _COMMENTARY_WORDS):
            return cut(self.source.document, self.index, self.start, self.end, focus=at)
        # A line of commentary beside a PDF's figures only happens to be level with them: the row is no one stretch.
        quote = cut(self.source.document, self.index, own.start, own.end, focus=at)
        row = f"row “{block.text[: block.cells[0].end]}”"
        return quote.model_copy(update={"context": "; ".join(filter(None, [row, quote.context]))})

    def is_at(self, places: Places) -> bool:
        """Whether it is at any of the places, or there are none to keep to."""
        return not places or any(map(self._is_at, places))

    def _is_at(self, place: Place | Evidence) -> bool:
        file = self.source.document.file
        if isinstance(place, Place):
            return place.holds(file, self.block.page or self.block.slide)
        return (place.file, place.block) == (file, self.index) and place.start < self.end and self.start < place.end


@lru_cache(maxsize=1024)
def _is_statement(caption: str) -> bool:
    return bool(_STATEMENT.search(caption))
