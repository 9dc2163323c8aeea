"""Finding a figure by what it is a figure of, and never by its value alone."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tieout.checking.assertions import Sentence
from tieout.checking.entries import Entry, entries_of, with_implied_metric
from tieout.checking.findings import Place
from tieout.checking.fit import MARGIN, Description, Fit, fit_of
from tieout.checking.sources import Passage, Source, Sources
from tieout.checking.timing import is_dated, is_in_period, month_of_entry
from tieout.checking.words import Word, bag_of
from tieout.evidence.fiscal import When
from tieout.evidence.quotes import Evidence
from tieout.evidence.sentences import Span

_ROWS, _SENTENCES = 36, 12  # How many of each are read for one look-up.
_MOST_SCANNED = 400
_WEAKEST = 0.35  # Of the best score.
_KINDS_OF_THING = ("drug", "famili", "franchis", "brand", "lineup", "portfolio", "oper", "product")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_HOLDS_A_FIGURE = re.compile(r"\d|[万亿元成]|percent|illion|dollar")


class Lookup:
    """The sources as one sentence may use them."""

    def __init__(
        self, sources: Sources, sentence: Sentence, places: Sequence[Place | Evidence], read: dict[Passage, list[Entry]]
    ) -> None:
        self.sources, self.places, self.read = sources, places, read
        self.text, self.words, self.whens = sentence.text, sentence.words, sentence.whens
        self._company: dict[Source, list[Span]] = {}
        self._fits: dict[tuple[Word, ...], list[Fit]] = {}

    def fits(self, words: Sequence[Word]) -> list[Fit]:
        """Every figure that the words may mean, in any period, best first."""
        if tuple(words) not in self._fits:
            self._fits[tuple(words)] = sorted(self._fitted(words), key=lambda fit: -fit.score)
        return self._fits[tuple(words)]

    def _fitted(self, words: Sequence[Word]) -> Iterator[Fit]:
        asked: dict[Source, Description] = {}
        for passage in self._candidates(words):
            source = passage.source
            if source not in asked:
                own = with_implied_metric(self.words_for(source, words))
                asked[source] = Description(own, bag_of(word for word in own if word.kind != "company"))
            if passage not in self.read:
                self.read[passage] = entries_of(passage)
            yield from (fit_of(asked[source], entry) for entry in self.read[passage])

    def _candidates(self, words: Sequence[Word]) -> Iterator[Passage]:
        """The rows and the sentences with figures that best match the words. Each kind is ranked against its own."""
        ours = self.words_for(self.sources.all[0], words) if len(self.sources.all) == 1 else words
        ranked = self.sources.about(
            (*words, *ours, *with_implied_metric(ours)), _DIGITS.findall(self.text), self.places
        )
        room, best = {True: _ROWS, False: _SENTENCES}, dict[bool, float]()
        for number, score in islice(ranked, _MOST_SCANNED):
            passage = self.sources.passages[number]
            is_row = passage.block.kind == "row"
            if room[is_row] and score >= _WEAKEST * best.get(is_row, 0) and _HOLDS_A_FIGURE.search(passage.text):
                best.setdefault(is_row, score)
                room[is_row] -= 1
                yield passage

    def words_for(self, source: Source, words: Sequence[Word]) -> tuple[Word, ...]:
        """The claim's words as they bear on one document."""
        if source not in self._company:
            # A model or a memo in a data room seldom names the company that it is about.
            identity = source.identity if source.identity.company else self.sources.main_identity
            self._company[source] = identity.mentions(self.text)
        return source.as_used(words, self._company[source])


def in_period(fits: Sequence[Fit], when: When | None, wanted: Callable[[Entry], bool]) -> list[Fit]:
    """The fits of the right period and kind. With no period named, a table's latest column is meant."""
    kept = [fit for fit in fits if wanted(fit.entry) and is_in_period(fit.entry, when)]
    if is_dated(when) or (when and (when.back or when.closes)):
        return kept
    latest: dict[object, int] = {}
    for fit in kept:
        latest[_series(fit)] = max(latest.get(_series(fit), 0), month_of_entry(fit.entry) or 0)
    return [fit for fit in kept if (month_of_entry(fit.entry) or latest[_series(fit)]) == latest[_series(fit)]]


def _series(fit: Fit) -> object:
    """The same line item in different periods."""
    entry = fit.entry
    content = frozenset(word.term for word in entry.own if word.kind in ("metric", "name", "plain", "han", "qualifier"))
    return entry.passage.source, content, entry.is_forecast


def leading(fits: Sequence[Fit], margin: float = MARGIN) -> list[Fit]:
    """The fits that hold, and that no other clearly beats."""
    holding = [fit for fit in fits if fit.holds]
    return [fit for fit in holding if fit.score >= holding[0].score - margin]


def unbeaten(fit: Fit, fits: Sequence[Fit]) -> bool:
    """Whether no other figure is more clearly the one meant. Neighbours are alike, so between them less is clear."""

    def lead_needed(other: Fit) -> float:
        mine, theirs = fit.entry.passage, other.entry.passage
        is_neighbour = mine == theirs or (
            mine.source is theirs.source and mine.block.table == theirs.block.table is not None
        )
        return 0.35 if is_neighbour else 1.0 if other.entry.is_cell == fit.entry.is_cell and not fit.is_exact else 1.6

    return fit.holds and not any(other.holds and other.score > fit.score + lead_needed(other) for other in fits)


def with_verbs_marked(text: str, words: Sequence[Word]) -> tuple[Word, ...]:
    """How a writer's verb is chosen, as in "sales swelled", says nothing of which figure is meant."""
    marked = list(words)
    for index, word in enumerate(words):
        is_past = word.kind == "plain" and text[word.start : word.end].endswith("ed")
        describes_next = any(
            0 <= other.start - word.end <= 1 and other.kind in ("metric", "plain", "gain", "loss", "filler")
            for other in words[index + 1 : index + 2]
        )
        follows_a_name = index and words[index - 1].kind == "name" and word.start - words[index - 1].end == 1
        if (is_past and not describes_next) or (follows_a_name and word.term in _KINDS_OF_THING):
            marked[index] = word._replace(kind="verb")
    return tuple(marked)
