"""Whether the sources say what a statement in prose says: the same things, joined in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice, pairwise
from typing import Literal, NamedTuple

from tieout.checking.abbreviations import spelt_out
from tieout.checking.assertions import number_word
from tieout.checking.conflicts import Conflict, Worded, conflict_between, substitution
from tieout.checking.entries import label_words, sentence_of
from tieout.checking.lookup import Lookup
from tieout.checking.sources import Passage
from tieout.checking.words import DIRECTIONS, Bag, Word, bag_of, written
from tieout.evidence.fiscal import When
from tieout.evidence.sentences import Span

_ANCHORS = 6
_NEIGHBOURS = 12  # Sentences on each side of the main one, from which the rest of the support may come.
_LINK = 5  # Words that are neighbours in the claim must be this near in the source to count as joined.
_ROOT = 5  # Letters.
_WEIGHTS = {
    "slight": 0.25,
    "metric": 1.5,
    "han": 0.5,
    "filler": 0.5,
    "leaning": 0.5,
    "negation": 0,
    "hedge": 0,
    "forecast": 0,
}
_ESSENTIAL = ("name", "metric", "absolute", "qualifier", *DIRECTIONS)
_LEAST_WEIGHT = 1.5


class _Bar(NamedTuple):
    """What a statement must reach, as shares of its words' weight. Chinese is matched by character, so needs more."""

    found: float
    in_main_sentence: float
    joined: float
    longest_gap: float  # A weight, not a share.
    found_in_each_clause: float = 0.6


_BAR, _CHINESE_BAR = _Bar(0.65, 0.4, 0.3, 1.5), _Bar(0.75, 0.6, 0.5, 3)


@dataclass(frozen=True, slots=True)
class Reading:
    # "open": the words leave it undecided. "doubtful": they show that the source says less, or something else.
    outcome: Literal["supported", "contradicted", "doubtful", "open"]
    reason: str
    passages: tuple[Passage, ...] = ()
    is_on_topic: bool = True  # Whether they hold half of its words.


@dataclass(frozen=True, slots=True)
class _Support:
    """What one sentence, with help from those near it, offers for one clause."""

    words: tuple[Word, ...]
    passages: tuple[Passage, ...]  # The main sentence first.
    nearby: Sequence[Passage]
    elsewhere: tuple[Word, ...]  # Not in the main sentence.
    lacking: tuple[Word, ...]  # Not in any.
    conflict: Conflict | None

    @property
    def rank(self) -> tuple[float, bool]:
        return -_weight(self.elsewhere) - _weight(self.lacking), self.conflict is None


def read_against(lookup: Lookup, clauses: Sequence[Span]) -> Reading:
    """`clauses` are the parts of the sentence that state no figure."""
    parts = [[word for word in lookup.words if start <= word.start < end] for start, end in clauses]
    supports = [
        _best_support(lookup, words) or _Support(tuple(words), (), (), tuple(words), tuple(words), None)
        for words in parts
    ]
    words = [word for support in supports for word in support.words]
    lacking = [word for support in supports for word in support.lacking]
    if _weight(lacking) >= 0.75 * _weight(words):
        return Reading("open", f"No passage was found about {written(lookup.text, words)}.")
    if conflicting := next((s for s in supports if s.conflict and _weight(s.elsewhere) <= _weight(s.words) / 2), None):
        return _conflicting(conflicting)
    passages = tuple(dict.fromkeys(passage for support in supports for passage in support.passages))
    nearby = [passage for support in supports for passage in support.nearby]
    for when in lookup.whens:
        if any(start <= when.start < end for start, end in clauses) and not _is_dated_alike(when, nearby):
            return Reading(
                "doubtful", f"The passage does not give the date “{lookup.text[when.start : when.end]}”.", passages
            )
    if shortfall := _shortfall(lookup.text, supports):
        return Reading("open", shortfall, passages, is_on_topic=_weight(lacking) <= _weight(words) / 2)
    reworded = written(lookup.text, [word for word in lacking if word.kind not in ("slight", "filler")])
    return Reading(
        "supported", f"The passage says the same{f', though without {reworded}' if reworded else ''}.", passages
    )


def _conflicting(support: _Support) -> Reading:
    """Only a sentence that is plainly about the same thing can contradict."""
    assert support.conflict
    differing = [
        word
        for word in support.elsewhere
        if word.kind not in (*DIRECTIONS, "slight", "filler") and word != support.conflict.word
    ]
    is_sure = support.conflict.rules_out and _weight(differing) <= min(1, _weight(support.words) / 4)
    return Reading("contradicted" if is_sure else "doubtful", support.conflict.reason, support.passages[:1])


def _shortfall(text: str, supports: Sequence[_Support]) -> str | None:
    """Why the words that were found do not amount to support."""
    words = [word for support in supports for word in support.words]
    lacking = [word for support in supports for word in support.lacking]
    bar = _CHINESE_BAR if any(word.kind == "han" for word in words) else _BAR
    if _weight(words) < _LEAST_WEIGHT:
        return "It says too little to be checked."
    if (
        any(word.kind in _ESSENTIAL for word in lacking)
        or _weight(lacking) > (1 - bar.found) * _weight(words)
        or any(_longest_gap(support) > bar.longest_gap for support in supports)
        or any(_weight(s.lacking) > (1 - bar.found_in_each_clause) * _weight(s.words) >= 0.8 for s in supports)
    ):
        return f"Nothing in the nearest passage supports {written(text, lacking)}."
    elsewhere = sum(_weight(support.elsewhere) for support in supports)
    if elsewhere > (1 - bar.in_main_sentence) * _weight(words) or _joined(supports) < bar.joined:
        return "Its words are in the source, but are not joined there as the claim joins them."
    swaps = (substitution(Worded(text, s.words), _worded(s.passages[0]), s.lacking) for s in supports if s.passages)
    return next((swap.reason for swap in swaps if swap), None)


def _weight(words: Sequence[Word]) -> float:
    return sum(_WEIGHTS.get(word.kind, 1.0) for word in words)


@lru_cache(maxsize=4096)
def _worded(passage: Passage) -> Worded:
    sentence = sentence_of(passage)
    words = sorted((*sentence.words, *(number_word(a.figure) for a in sentence.assertions)), key=lambda w: w.start)
    return Worded(sentence.text, spelt_out(words, passage.source.abbreviations))


@lru_cache(maxsize=4096)
def _bag(passage: Passage) -> Bag:
    words = _worded(passage).words
    roots = {
        f"{word.term[:length]}-" for word in words for length in range(_ROOT, len(word.term)) if word.term.isalpha()
    }
    return bag_of(words) | roots | {word.kind for word in words if word.kind in DIRECTIONS}


def _is_in(word: Word, bag: Bag) -> bool:
    """Beyond its own terms, "Libyan" is supported by "Libya" and the reverse, and "rose" by "grew"."""
    is_derived = f"{word.term}-" in bag or any(
        word.term[:length] in bag for length in range(max(_ROOT, len(word.term) - 3), len(word.term))
    )
    return word.within(bag) or (word.term.isalpha() and is_derived) or (word.kind in DIRECTIONS and word.kind in bag)


def _best_support(lookup: Lookup, words: Sequence[Word]) -> _Support | None:
    numbers = islice(lookup.sources.about(words, places=lookup.places), _ANCHORS)
    return max((_support(lookup, words, number) for number, _ in numbers), key=lambda found: found.rank, default=None)


def _support(lookup: Lookup, claimed: Sequence[Word], number: int) -> _Support:
    everything = lookup.sources.passages
    anchor = everything[number]
    words = spelt_out(claimed, anchor.source.abbreviations)
    company = {word.start for word in lookup.words_for(anchor.source, claimed) if word.kind == "company"}
    elsewhere = [w for w in words if _WEIGHTS.get(w.kind, 1) and w.start not in company and not _is_in(w, _bag(anchor))]
    heading = bag_of((*label_words(anchor.source, anchor.block.section), *anchor.source.title))
    lacking = [word for word in elsewhere if not word.within(heading)]
    around = everything[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1]
    nearby = [p for p in around if p.source is anchor.source and p.is_at(lookup.places)]
    passages = [anchor]
    while lacking and len(passages) < 3:
        extra = max(nearby, key=lambda passage: _weight([word for word in lacking if _is_in(word, _bag(passage))]))
        left = [word for word in lacking if not _is_in(word, _bag(extra))]
        if left == lacking:
            break
        passages.append(extra)
        lacking = left
    conflict = conflict_between(Worded(lookup.text, words), _worded(anchor))
    return _Support(words, tuple(passages), nearby, tuple(elsewhere), tuple(lacking), conflict)


def _longest_gap(support: _Support) -> float:
    """The weight of the longest stretch of the clause that nothing supports."""
    stretches = groupby(support.words, key=lambda word: word in support.lacking)
    return max((_weight(list(words)) for is_lacking, words in stretches if is_lacking), default=0)


def _joined(supports: Sequence[_Support]) -> float:
    """The share of neighbouring words in the claim that are neighbours in a source sentence too."""
    links = []
    for support in supports:
        for pair in pairwise(word for word in support.words if _WEIGHTS.get(word.kind, 1)):
            links.append(any(_are_near(*pair, _worded(passage).words) for passage in support.passages))
    return sum(links) / len(links) if links else 0


def _are_near(first: Word, second: Word, stated: Sequence[Word]) -> bool:
    here, there = (
        [n for n, s in enumerate(stated) if word.within(frozenset(s.offers)) or s.kind == word.kind in DIRECTIONS]
        for word in (first, second)
    )
    return any(abs(a - b) <= _LINK for a in here for b in there)


def _is_dated_alike(when: When, passages: Sequence[Passage]) -> bool:
    """Whether the passages give at least as much of a date as the claim does."""
    stated = [found for passage in passages for found in sentence_of(passage).whens]
    years = {found.day.year if found.day else found.year for found in stated}
    if not when.day:
        return not when.year or (
            when.year in years and (not when.closes or any(s.closes == when.closes or s.day for s in stated))
        )
    days = {(found.day.month, found.day.day) if found.day and found.exact else found.month_day for found in stated}
    if when.exact:
        return when.day.year in years and (when.day.month, when.day.day) in days
    return any(found.day and (found.day.year, found.day.month) == (when.day.year, when.day.month) for found in stated)
