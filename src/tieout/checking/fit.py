"""How well a source's figure answers to the words that a claim uses of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tieout.checking.entries import HEADINGS, Entry, label_words
from tieout.checking.words import Bag, Word, bag_of, lexicon

MARGIN = 0.5  # Fits this close are equally good.

_WEIGHTS = {
    "metric": 3.0, "name": 2.0, "qualifier": 2.0, "plain": 1.5, "han": 0.75, "implied": 1.0, "absolute": 1.0,
    "gain": 0.6, "loss": 0.6, "leaning": 0.6, "verb": 0.6, "filler": 0.15, "slight": 0.3,
}  # fmt: skip
_STRICT = ("metric", "name", "qualifier", "absolute")
_CONTENT = (*_STRICT, "plain", "han")
_CELL_REACH, _PROSE_REACH = (1, 0.95, 0.75), (1, 0.6, 0.5)  # The worth of a word in each of an entry's three bags.
_TOTAL = re.compile(r"(?<!of )\b(?:total|consolidated)\b|合计", re.I)
_PARAPHRASE = 0.35  # The share of a claim's weight that a sentence may word differently. A table may word none.


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    entry: Entry
    score: float
    missing: tuple[Word, ...]  # The claim's words that the source lacks.
    named: float  # The weight of its words that are in the figure's own label or phrase.
    holds: bool  # Whether it is close enough to support the claim.
    is_exact: bool  # Whether it is so surely the same thing that another value contradicts the claim.


class Description(NamedTuple):
    words: Sequence[Word]
    named: Bag  # What they offer.


def fit_of(description: Description, entry: Entry) -> Fit:
    words, named = description
    reach = _CELL_REACH if entry.is_cell else _PROSE_REACH
    score, missing, anchored = 0.0, [], False
    for word in words:
        place = next((n for n, bag in enumerate(entry.bags) if word.within(bag)), None)
        if place is not None:
            score += _WEIGHTS.get(word.kind, 0) * (reach[place] if word.kind in _CONTENT or not place else 0.3)
            anchored = anchored or (place < 2 and word.kind in (*_CONTENT, "implied", "gain", "loss"))
        elif word.kind in _CONTENT:
            missing.append(word)
    unnamed = [
        word for word in entry.own if word.kind in _CONTENT and not (word.within(named) or word.is_hinted(named))
    ]
    outside = [word for word in entry.segment if word.kind in _CONTENT and not word.within(named)]
    if entry.is_cell:
        framing = [w for w in entry.frame if w.kind in _CONTENT and not w.within(named) and not w.is_hinted(named)]
        framing = [word for word in framing if word.term not in HEADINGS]
        score += 0.4 * entry.passage.is_in_a_statement - 2 * any(w.kind == "negation" for w in entry.own)
        score -= _weight(unnamed) * 0.6 + min(1.5, _weight(framing) * 0.3) + bool(outside)
        score += 0.6 * bool(_TOTAL.search(entry.figure.column))
        outside += (word for word in framing if word in label_words(entry.passage.source, entry.figure.column))
        holds = not missing and _names_the_cell(words, entry, unnamed, framing, anchored=anchored)
    else:
        marked = [word for word in unnamed if word.kind in _STRICT]
        score -= min(2.0, _weight(marked) * 0.3) + min(1.2, _weight(unnamed) * 0.15) + 0.2 + bool(outside) * 0.6
        holds = anchored and _names_the_phrase(words, entry, missing, unnamed)
    holds = holds and not any(_is_opposed(word, entry, named) for word in words)
    telling = [word for word in words if word.kind in _CONTENT or word.term == "per"]
    own = _weight([word for word in telling if word.within(entry.bags[0])])
    is_plain = all(any(map(word.within, entry.bags[: 3 if entry.is_cell else 1])) for word in telling)
    return Fit(
        entry,
        score,
        tuple(missing),
        own,
        holds,
        is_exact=holds and own > 0 and is_plain and not unnamed and not outside,
    )


def _is_opposed(word: Word, entry: Entry, named: Bag) -> bool:
    """Whether the source has "per year" where the claim has "per month", or the like."""
    opposites = lexicon().opposites.get(word.term)
    return bool(opposites and not word.within(entry.bags[0]) and (opposites & entry.bags[0]) - named)


def _weight(words: Sequence[Word]) -> float:
    return sum(_WEIGHTS.get(kind, 0) for kind, _ in {(word.kind, word.term) for word in words})


def _metrics(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if word.kind == "metric"]


def _names_the_cell(
    words: Sequence[Word], entry: Entry, unnamed: list[Word], framing: list[Word], *, anchored: bool
) -> bool:
    label = [word for word in entry.own if word.kind in _CONTENT]
    if any(word.kind in ("metric", "qualifier") for word in unnamed) or _weight(unnamed) > _weight(label) / 2:
        return False
    if not label and not anchored:  # A total is known by its table's title, and a row such as "Land" by its one word.
        is_total = all(word.kind == "leaning" or word.term in ("合 计", "consolid") for word in entry.own)
        is_titled = any(word.kind in _CONTENT for word in words) and not _metrics(framing)
        return is_titled if is_total else not entry.bags[0].isdisjoint(bag_of(words))
    if any(word.kind == "qualifier" for word in framing if word.term != "other"):
        return False
    other_metrics = _metrics(framing)
    is_named_nearby = any(word.within(entry.bags[0] | entry.bags[1]) for word in _metrics(words))
    if not other_metrics or is_named_nearby or _metrics(words):
        return anchored and (not other_metrics or is_named_nearby)
    # With no line item named, a segment's figure is its revenue. Any other row is known by its label alone.
    is_segment = frozenset(word.term for word in label) in entry.passage.source.segments or all(
        w.kind != "plain" for w in words
    )
    return anchored and (other_metrics[0].term == "@revenue" or not is_segment)


def _names_the_phrase(words: Sequence[Word], entry: Entry, missing: list[Word], unnamed: list[Word]) -> bool:
    if any(word.kind in _STRICT for word in missing):
        return False
    if _weight(missing) > _PARAPHRASE * _weight([word for word in words if word.kind in _CONTENT]):
        return False
    if any(word.kind == "qualifier" and word.term != "other" and _is_beside(word, entry.own) for word in unnamed):
        return False
    if any(_is_beside(word, words) for word in missing):  # "Cloud revenue" is not "revenue".
        return False
    if any(
        not word.within(entry.bags[0]) and _is_beside(word, entry.frame, by_term=True)
        for word in words
        if word.kind in ("plain", "qualifier") and _is_beside(word, words)
    ):
        return False  # The word describes another figure of the sentence.
    claimed = _metrics(words)
    return not (claimed and _metrics(unnamed) and not any(word.within(entry.bags[0]) for word in claimed))


def _is_beside(word: Word, words: Sequence[Word], *, by_term: bool = False) -> bool:
    """Whether the word stands just before a line item's name."""
    ends = [other.end for other in words if other.term == word.term] if by_term else [word.end]
    return any(0 <= metric.start - end <= 1 for metric in _metrics(words) for end in ends)
