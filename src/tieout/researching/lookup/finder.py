"""The figures of one document as a question may mean them. A question's words are looser than a claim's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.lookup import Lookup, entries_of
from tieout.checking.language.assertions import Sentence
from tieout.checking.language.meanings import with_implied_metric
from tieout.checking.language.words import Word, bag_of, metric_word
from tieout.checking.passages import Passage
from tieout.checking.planted import addresses_a_reviewer
from tieout.checking.sources import Inquiry, Sources
from tieout.evidence.document import Document
from tieout.evidence.fiscal import When, whens_in
from tieout.researching.lookup.kinds import DEAREST_SHARE
from tieout.researching.patterns import pattern
from tieout.retrieval.filings import filing_of

_SYMBOL = re.compile(r"symbols?\W{1,4}([A-Z]{1,5})\b")
_ADJECTIVE = re.compile(r"(?:i?an|ese?)$")
_SHORTEST_KIN = 5  # Letters.
_BLOCKS_OF_A_LONG_ONE = 200
_PERIOD_COLUMN = re.compile(r"(?:fiscal[ _])?(?:year|period|quarter|month|date)|FY|年份|年度|期间|日期", re.I)
_ROWS_OF_A_REPORT = 100
_HEADINGS_ABOVE, _PAGES_ABOVE = 2, 1


class Finder:
    def __init__(self, document: Document) -> None:
        self.sources = Sources([document])
        self.source = self.sources.all[0]
        self._entries: dict[Passage, list[Entry]] = {}

    def lookup(self, sentence: Sentence) -> Lookup:
        return Lookup(Inquiry(self.sources, sentence, ()), self._entries, self._read)

    def words(self, lookup: Lookup, words: Sequence[Word]) -> tuple[Word, ...]:
        """Without the company's own name, and with each other name's longer and shorter forms."""
        used = lookup.inquiry.words_for(self.source, words)
        kept = (w for w in used if w.kind != "company" and lookup.text[w.start : w.end] not in self._symbols)
        # In "What did Acme splash on ...", what follows the name is the question's verb.
        companies = [word for word in used if word.kind == "company"]
        is_inverted = companies and re.search(r"\b(?:did|does|has) (?:the )?$", lookup.text[: companies[0].start])
        verbs = {
            b
            for a, b in pairwise(used)
            if is_inverted
            and a.kind == "company"
            and b.kind == "plain"
            and b.follows(a)
            and _takes_no_noun(lookup.text, b)
        }
        return tuple(word._replace(kind="verb") if word in verbs else self._with_kin(word) for word in kept)

    @cached_property
    def is_a_filing(self) -> bool:
        return filing_of(self.source.document) is not None

    @property
    def is_long(self) -> bool:
        return len(self.source.document.blocks) > _BLOCKS_OF_A_LONG_ONE

    @cached_property
    def scales_its_tables(self) -> bool:
        rows = [block for block in self.source.document.blocks if block.kind == "row"]
        return 3 * sum(bool(row.scale_note) for row in rows) > len(rows) > _ROWS_OF_A_REPORT

    @cached_property
    def _symbols(self) -> set[str]:
        return {symbol for block in self.source.document.blocks for symbol in _SYMBOL.findall(block.text)}

    def _with_kin(self, word: Word) -> Word:
        """As "Europe" has in "European", and "pharma" in "pharmaceutical"."""
        opening = word.term[:_SHORTEST_KIN]
        if word.term == "@gross_profit":
            return word._replace(keys=(*word.keys, "@gross_margin"))
        if (
            word.kind not in ("name", "plain")
            or len(opening) < _SHORTEST_KIN
            or (word.kind == "plain" and word.term in self.sources.terms)
        ):
            return word
        kin = tuple(sorted(t for t in self.sources.terms if t.startswith(opening) and _are_kin(word.term, t)))
        return word._replace(keys=(*word.keys, *kin), offers=(*word.offers, *kin))

    def _read(self, passage: Passage) -> list[Entry]:
        if passage.block.kind == "margin" or addresses_a_reviewer(passage.block.text):
            return []
        if not passage.start and (dateline := pattern("sentence.dateline").match(passage.text)):
            passage = replace(passage, start=dateline.end())
        above = bag_of(
            word
            for heading in self._headings_above(passage)
            for word in self.source.label(heading)
            if word.kind == "name"
        )
        entries = (replace(e, bags=(*e.bags[:2], e.bags[2] | above)) for e in entries_of(passage))
        if when := _period_of_the_row(passage):
            entries = (
                replace(e, when=e.when or when) for e in entries if not _PERIOD_COLUMN.fullmatch(e.figure.column)
            )
        return [_as_meant(self._by_its_first_cell(entry)) if entry.is_cell else entry for entry in entries]

    def _headings_above(self, passage: Passage) -> Iterator[str]:
        """A table's own title may stand under that of its segment."""
        blocks, left = self.source.document.blocks, _HEADINGS_ABOVE
        for number in range(passage.index - 1, -1, -1):
            if not left or (blocks[number].page or 0) < (passage.block.page or 0) - _PAGES_ABOVE:
                return
            if blocks[number].kind == "heading":
                left -= 1
                yield blocks[number].text

    def _by_its_first_cell(self, entry: Entry) -> Entry:
        """A row may give a product's name, and then a description of it that no one would repeat."""
        block = entry.passage.block
        name = block.text[: block.cells[0].end]
        is_described = len(entry.figure.label) > 2 * len(name) and entry.figure.label.startswith(name[:4])
        return replace(entry, own=with_implied_metric(self.source.label(name))) if is_described else entry


def _takes_no_noun(text: str, word: Word) -> bool:
    """Whether only a preposition or the end follows it. Before another word, it may be part of a name."""
    return bool(re.match(r"\W*$| (?:on|in|for|to|out|up|over|during|from|at|as|into)\b", text[word.end :]))


def _period_of_the_row(row: Passage) -> When | None:
    """As in a list of records, which has a column for it."""
    cells = (row.block.text[cell.start : cell.end] for cell in row.block.cells if _PERIOD_COLUMN.fullmatch(cell.header))
    return next((when for text in cells for when in whens_in(text) if when.is_dated), None)


def _as_meant(entry: Entry) -> Entry:
    """A "gross margin" in money is gross profit, and "net income" under "Diluted earnings per share" is the latter."""
    terms = {word.term for word in entry.own}
    if any(word.kind == "qualifier" for word in entry.own):  # It says itself which of a heading's kinds it is.
        entry = replace(entry, frame=tuple(word for word in entry.frame if word.kind != "qualifier"))
    if "@gross_margin" in terms and entry.figure.kind != "percent":
        own = tuple(metric_word("gross_profit") if word.term == "@gross_margin" else word for word in entry.own)
    elif "@net_income" in terms and entry.is_per_share and abs(entry.figure.value) < DEAREST_SHARE:
        own = tuple(metric_word("eps") if word.term == "@net_income" else word for word in entry.own)
    else:
        return entry
    return replace(entry, own=own, bags=(bag_of(own), *entry.bags[1:]))


def _are_kin(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    is_its_adjective = bool(_ADJECTIVE.search(longer)) and longer.startswith(shorter.rstrip("aeoy"))
    return longer.isalpha() and (is_its_adjective or (longer.startswith(shorter) and shorter is one))
