"""Finding a figure by what it is a figure of, and never by its value alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tieout.checking.figures.cells import cell_entries
from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import MARGIN, Description, Fit, fit_of
from tieout.checking.figures.phrases import phrase_entries
from tieout.checking.figures.timing import is_in_period, month_of_entry
from tieout.checking.language.meanings import with_implied_metric
from tieout.checking.language.words import Word, bag_of
from tieout.checking.passages import Passage, Source
from tieout.checking.sources import Inquiry
from tieout.evidence.fiscal import When

_ROWS, _SENTENCES = 36, 12  # How many of each are read for one look-up.
_MOST_SCANNED = 400
_WEAKEST = 0.35  # Of the best score.
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_HOLDS_A_FIGURE = re.compile(r"\d|[万亿元成年月]|percent|illion|dollar|years|months|days")


def entries_of(passage: Passage) -> list[Entry]:
    return [*cell_entries(passage), *phrase_entries(passage)]


@dataclass
class Lookup:
    inquiry: Inquiry
    entries: dict[Passage, list[Entry]]  # Shared between claims, since most of the time goes to making them.
    read: Callable[[Passage], list[Entry]] = entries_of
    _fits: dict[tuple[Word, ...], list[Fit]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.inquiry.text

    def fits(self, words: Sequence[Word]) -> list[Fit]:
        """Every figure that the words may mean, in any period, best first."""
        if tuple(words) not in self._fits:
            self._fits[tuple(words)] = sorted(self._fitted(words), key=lambda fit: -fit.score)
        return self._fits[tuple(words)]

    def _fitted(self, words: Sequence[Word]) -> Iterator[Fit]:
        described: dict[Source, Description] = {}
        for passage in self._candidates(words):
            if passage.source not in described:
                used = with_implied_metric(self.inquiry.words_for(passage.source, words))
                described[passage.source] = Description(used, bag_of(word for word in used if word.kind != "company"))
            if passage not in self.entries:
                self.entries[passage] = self.read(passage)
            yield from (fit_of(described[passage.source], entry) for entry in self.entries[passage])

    def _candidates(self, words: Sequence[Word]) -> Iterator[Passage]:
        """The rows and the sentences with figures that best match the words. Each kind is ranked against its own."""
        sources = self.inquiry.sources
        used = self.inquiry.words_for(sources.all[0], words) if len(sources.all) == 1 else words
        ranked = sources.about(
            (*words, *used, *with_implied_metric(used)), self.inquiry.places, _DIGITS.findall(self.text)
        )
        room, best = {True: _ROWS, False: _SENTENCES}, dict[bool, float]()
        for number, score in islice(ranked, _MOST_SCANNED):
            passage = sources.passages[number]
            is_row = passage.block.kind == "row"
            if room[is_row] and score >= _WEAKEST * best.get(is_row, 0) and _HOLDS_A_FIGURE.search(passage.text):
                best.setdefault(is_row, score)
                room[is_row] -= 1
                yield passage


def in_period(fits: Iterable[Fit], when: When | None) -> list[Fit]:
    """The fits of the right period. Where none is named, each line item's latest is meant."""
    kept = [fit for fit in fits if is_in_period(fit.entry, when)]
    if when and (when.is_dated or when.back or when.closes):
        return kept
    series = {fit: (fit.entry.passage.source, fit.entry.item[0], fit.entry.told_as) for fit in kept}
    latest = {
        series[fit]: month_of_entry(fit.entry) for fit in sorted(kept, key=lambda f: month_of_entry(f.entry) or 0)
    }
    return [fit for fit in kept if month_of_entry(fit.entry) in (None, latest[series[fit]])]


def leading(fits: Sequence[Fit], margin: float = MARGIN) -> list[Fit]:
    """The fits that hold, and that no other clearly beats."""
    holding = [fit for fit in fits if fit.holds]
    return [fit for fit in holding if fit.score >= holding[0].score - margin]


def is_beaten(fit: Fit, rival: Fit) -> bool:
    """Whether the rival is more clearly the figure meant. Between neighbours, being alike, a small lead is clear."""
    mine, theirs = fit.entry, rival.entry
    if mine.passage == theirs.passage or mine.passage.shares_a_table_with(theirs.passage):
        lead = 0.35
    else:
        lead = 1.0 if mine.is_cell == theirs.is_cell and not fit.is_exact else 1.6
    return rival.holds and rival.score > fit.score + lead
