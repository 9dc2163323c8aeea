"""The sources as passages, a table row or a sentence each, that can be looked up by a claim's words."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import itemgetter
from pathlib import PurePosixPath

from tieout.checking.abbreviations import Abbreviations, abbreviations_in, spelt_out
from tieout.checking.findings import Place
from tieout.checking.words import DIRECTIONS, Word, lexicon, words_in
from tieout.evidence.document import Block, Document
from tieout.evidence.fiscal import Calendar, calendar_of
from tieout.evidence.numerals import narrow
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import Span, sentences
from tieout.retrieval.bm25 import Bm25
from tieout.retrieval.identity import Identity, identity_of
from tieout.retrieval.terms import metrics_among, stems

_BY_SEGMENT = re.compile(r"segment|division|geograph|region|revenue|sales|分部|分产品|分地区", re.I)
_ENDS_A_SEGMENT = re.compile(r"(?:note|item) \d|\d+\. |liquidity|consolidated|critical|corporate|total", re.I)
_STATEMENT = re.compile(
    r"balance sheets?|statements? of (?:\w+ )?(?:income|earnings|operations|cash|financial)|(?:income|cash flows?) statements?|负债表|利润表|流量表",
    re.I,
)
_MAIN = "!"  # Marks a term in a row of the main statements, where the company's own figures stand.
_SEGMENT_PAGES = 2  # How far a segment's heading reaches past its own page.


@dataclass(eq=False)
class Source:
    """A document, with what is true of all of it."""

    document: Document

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.document)

    @cached_property
    def calendar(self) -> Calendar:
        return calendar_of(self.document)

    @cached_property
    def title(self) -> list[Word]:
        """The words by which a writer may refer to it: those of its name and first heading, and that heading's initials."""
        heading = next((block.text for block in self.document.blocks[:5] if block.kind == "heading"), "")
        initials = "".join(word[0] for word in heading.split()).upper()
        named = words_in(f"{PurePosixPath(self.document.file).stem.replace('_', ' ')} {heading} {initials}")
        return [word for word in named if word.kind in ("name", "plain", "han")]

    @cached_property
    def abbreviations(self) -> Abbreviations:
        return abbreviations_in(self.document)

    @cached_property
    def segments(self) -> frozenset[frozenset[str]]:
        """The parts of the business, as the rows of its tables of revenue and of segments name them."""
        found = set()
        for block in self.document.blocks:
            if block.kind == "row" and len(block.cells) > 2 and block.table is not None:
                about = f"{block.section} {self.document.tables[block.table].caption[:200]}"
                if _BY_SEGMENT.search(about) and (name := self.segment_name(block.text[: block.cells[0].end])):
                    found.add(name)
        return frozenset(found)

    def as_used(self, words: Sequence[Word], company: Sequence[Span]) -> tuple[Word, ...]:
        """The words with short forms spelt out. Those within `company` name the company, which is taken as read."""
        used: list[Word] = []
        for word in words:
            is_company = word.end > word.start and any(start <= word.start < end for start, end in company)
            used += [word._replace(kind="company")] if is_company else spelt_out([word], self.abbreviations)
        return tuple(used)

    def segment_name(self, text: str) -> frozenset[str]:
        words = words_in(re.sub(r"\(.*?\)", "", text))
        if any(word.kind not in ("name", "plain", "han", "filler") for word in words):
            return frozenset()
        return frozenset(
            [word.term for word in words if word.kind != "filler"] or [w.term for w in words[:1] if w.term == "busi"]
        )

    @cached_property
    def segment_headings(self) -> list[str]:
        """For each block, the heading of the segment that it stands under, or nothing."""
        headings, heading, page = [], "", 0
        for block in self.document.blocks:
            if block.kind == "heading" and self.segment_name(block.text) in self.segments:
                heading, page = block.text, block.page or block.slide or 0
            elif (
                (block.kind == "heading" and _ENDS_A_SEGMENT.match(block.text))
                or (block.page or 0) > page + _SEGMENT_PAGES
                or (block.kind == "heading" and not block.page)
            ):
                heading = ""
            headings.append(heading)
        return headings


@dataclass(frozen=True, slots=True)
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
    def is_in_a_statement(self) -> bool:
        return _is_statement(self.caption)

    def quoted(self, focus: int | None = None) -> Evidence:
        return cut(self.source.document, self.index, self.start, self.end, focus=focus)

    def is_at(self, places: Collection[Place | Evidence]) -> bool:
        """Whether it is at any of the places, or there are none to keep to."""
        page = self.block.page or self.block.slide
        return not places or any(
            (place.block == self.index and place.start < self.end and self.start < place.end)
            if isinstance(place, Evidence)
            else not place.pages or page in place.pages
            for place in places
            if place.file == self.source.document.file
        )


class Sources:
    def __init__(self, documents: Sequence[Document], only: Collection[tuple[str, int]] | None = None) -> None:
        """`only` limits them to some blocks, each given by its file and number."""
        self.all = [Source(document) for document in documents]
        self.passages = [passage for source in self.all for passage in _passages(source, only)]
        self._index = Bm25(map(_terms_of, self.passages))

    @cached_property
    def _abbreviations(self) -> set[tuple[str, frozenset[str]]]:
        defined = (item for source in self.all for item in source.abbreviations.items())
        return {(short, frozenset(word.term for word in full)) for short, full in defined}

    @cached_property
    def main_identity(self) -> Identity:
        """The company that most of the documents are about."""
        named = Counter(source.identity.company for source in self.all if source.identity.company)
        return Identity(named.most_common(1)[0][0] if named else None)

    def about(
        self, words: Sequence[Word], digits: Sequence[str] = (), places: Collection[Place | Evidence] = ()
    ) -> Iterator[tuple[int, float]]:
        """The passages that share terms with the words, as (number, score), best first."""
        weights = dict.fromkeys(digits, 1.0)
        for word in words:
            weight = 0.3 if word.kind in ("filler", "slight", "leaning", "company", "verb", *DIRECTIONS) else 1.0
            weights |= dict.fromkeys(lexicon().spellings.get(word.term, ()), weight / 2)
            weights |= dict.fromkeys((term.lstrip("~") for term in word.offers[1:]), weight / 3)
            weights |= dict.fromkeys((key for key in word.keys if key[0] == "@"), weight)
            weights[word.term + _MAIN] = weight
            weights[word.term] = weight * (2 if word.term.startswith("@") else 1)
        for short, full in self._abbreviations:
            if len(full & weights.keys()) > len(full) / 2:
                weights[short] = 2
        ranked = sorted(self._index.scores(weights).items(), key=itemgetter(1), reverse=True)
        return (found for found in ranked if self.passages[found[0]].is_at(places))


@lru_cache(maxsize=1024)
def _is_statement(caption: str) -> bool:
    return bool(_STATEMENT.search(caption))


def _passages(source: Source, only: Collection[tuple[str, int]] | None) -> Iterator[Passage]:
    for index, block in enumerate(source.document.blocks):
        # What a reader of the file cannot see is no evidence.
        if block.hidden or (only is not None and (source.document.file, index) not in only):
            continue
        spans = [(0, len(block.text))] if block.cells else sentences(block.text)
        yield from (Passage(source, index, start, end) for start, end in spans if start < end)


def _terms_of(passage: Passage) -> list[str]:
    block, segment = passage.block, passage.source.segment_headings[passage.index]
    if block.kind != "row" or not block.cells:
        return [*_terms(passage.text), *_repeated_terms(segment)]
    label = _repeated_terms(block.text[: block.cells[0].end])
    headers = " ".join(dict.fromkeys(cell.header for cell in block.cells))
    context = {
        term for text in (headers, block.section, passage.caption[:160], segment) for term in _repeated_terms(text)
    }
    main = [term + _MAIN for term in label if passage.is_in_a_statement]
    return [*label, *label, *main, *stems(narrow(block.text[block.cells[0].end :])), *context]


def _terms(text: str) -> list[str]:
    found = stems(narrow(text))
    return found + metrics_among(found)


_repeated_terms = lru_cache(maxsize=4096)(_terms)
