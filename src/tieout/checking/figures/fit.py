"""How well a source's figure answers to the words that a claim uses of its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tieout.checking.figures.entries import Entry
from tieout.checking.language.words import Bag, Word, lexicon, opposites_of

MARGIN = 0.5  # Fits this close are equally good.

_WEIGHTS = {
    "metric": 3.0, "name": 2.0, "qualifier": 2.0, "plain": 1.5, "han": 0.75, "implied": 1.0, "absolute": 1.0,
    "gain": 0.6, "loss": 0.6, "leaning": 0.6, "verb": 0.6, "slight": 0.3, "filler": 0.15,
}  # fmt: skip
_STRICT = ("metric", "name", "qualifier", "absolute")
_CELL_REACH, _PHRASE_REACH = (1, 0.95, 0.75), (1, 0.6, 0.5)  # The worth of a word in each of an entry's three bags.
_TOTAL = re.compile(r"(?<!of )\b(?:total|consolidated)\b|合计|总计", re.I)
_PARAPHRASE = 0.35  # The share of a claim's weight that a sentence may word differently. A table may word none.


class Description(NamedTuple):
    words: Sequence[Word]
    offered: Bag


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    entry: Entry
    score: float
    missing: tuple[Word, ...]  # The claim's words that the source lacks.
    is_named: bool  # Whether any of the claim's words is in the figure's own label or phrase.
    holds: bool  # Whether it is close enough to support the claim.
    is_exact: bool  # Whether it is so surely the same thing that another value contradicts the claim.


def fit_of(claim: Description, entry: Entry) -> Fit:
    """The claim's words that the entry has count for it, and the entry's words that the claim lacks against it."""
    places = {word: next((n for n, bag in enumerate(entry.bags) if word.within(bag)), None) for word in claim.words}
    reach = _CELL_REACH if entry.is_cell else _PHRASE_REACH
    score = sum(
        _WEIGHTS.get(word.kind, 0) * (reach[place] if word.is_content or place == 0 else 0.3)
        for word, place in places.items()
        if place is not None
    )
    missing = [word for word, place in places.items() if place is None and word.is_content]
    anchored = any(p in (0, 1) and (w.is_content or w.kind in ("implied", "gain", "loss")) for w, p in places.items())
    unnamed = _unnamed(entry.own, claim)
    is_of_a_part = bool(_unnamed(entry.passage.source.label(entry.passage.segment), claim))
    if entry.is_cell:
        framing = [word for word in _unnamed(entry.frame, claim) if word.term not in lexicon().headings]
        score += _standing(entry) - 0.6 * weight(unnamed) - min(1.5, 0.3 * weight(framing)) - is_of_a_part
        holds = not missing and _names_the_cell(claim, entry, unnamed, framing, anchored=anchored)
        is_of_a_part = is_of_a_part or not set(framing).isdisjoint(entry.passage.source.label(entry.figure.column))
    else:
        strict = weight(word for word in unnamed if word.kind in _STRICT)
        score -= 0.2 + min(2.0, 0.3 * strict) + min(1.2, 0.15 * weight(unnamed)) + 0.6 * is_of_a_part
        holds = anchored and _names_the_phrase(claim.words, entry, missing, unnamed)
    holds = holds and not any(_is_opposed(word, entry, claim) for word in claim.words)
    telling = [place for word, place in places.items() if word.is_content or word.term == "per"]
    is_whole = None not in telling if entry.is_cell else set(telling) == {0}
    is_exact = holds and 0 in telling and is_whole and not unnamed and not is_of_a_part
    return Fit(entry, score, tuple(missing), 0 in telling, holds, is_exact)


def _unnamed(words: Iterable[Word], claim: Description) -> list[Word]:
    return [w for w in words if w.is_content and not w.within(claim.offered) and not w.is_hinted(claim.offered)]


def weight(words: Iterable[Word]) -> float:
    return sum(_WEIGHTS.get(kind, 0) for kind, _ in sorted({(word.kind, word.term) for word in words}))


def _metrics(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.kind == "metric"]


def _standing(entry: Entry) -> float:
    """The company's own figure is likelier in a main statement or under "Total", than in "declared and not paid"."""
    is_denied = any(word.kind == "negation" for word in entry.own)
    return 0.4 * entry.passage.is_in_a_statement + 0.6 * bool(_TOTAL.search(entry.figure.column)) - 2 * is_denied


def _is_opposed(word: Word, entry: Entry, claim: Description) -> bool:
    """Whether the source has "per year" where the claim has "per month", or the like."""
    opposites = opposites_of(word)
    return bool(opposites and not word.within(entry.bags[0]) and (opposites & entry.bags[0]) - claim.offered)


def _names_the_cell(
    claim: Description, entry: Entry, unnamed: list[Word], framing: list[Word], *, anchored: bool
) -> bool:
    label = [word for word in entry.own if word.is_content]
    if any(word.kind in ("metric", "qualifier") for word in unnamed) or weight(unnamed) > weight(label) / 2:
        return False
    others = _metrics(framing)
    if not label and not anchored:  # A total is known by its table's title, and a row such as "Land" by its one word.
        is_total = not entry.own or _TOTAL.search(entry.figure.label)
        is_titled = any(word.is_content for word in claim.words) and not others
        return is_titled if is_total else not entry.bags[0].isdisjoint(claim.offered)
    if not anchored or any(word.kind == "qualifier" and word.term != "other" for word in framing):
        return False
    if named := _metrics(claim.words):
        return not others or any(word.within(entry.bags[0] | entry.bags[1]) for word in named)
    # With no line item named, a segment's figure is its revenue. Any other row is known by its label alone.
    is_segment = entry.item[0] in entry.passage.source.segments or all(word.kind != "plain" for word in claim.words)
    return not others or others[0].term == "@revenue" or not is_segment


def _names_the_phrase(words: Sequence[Word], entry: Entry, missing: list[Word], unnamed: list[Word]) -> bool:
    if any(word.kind in _STRICT for word in missing):
        return False
    if weight(missing) > _PARAPHRASE * weight(word for word in words if word.is_content):
        return False
    if any(word.kind == "qualifier" and word.term != "other" for word in set(unnamed) & _modifiers(entry.own)):
        return False
    elsewhere = {word.term for word in _modifiers(entry.frame)}
    for word in _modifiers(words):  # "Cloud revenue" is not "revenue", even where the sentence goes on to give it.
        if word in missing or (word.is_content and word.term in elsewhere and not word.within(entry.bags[0])):
            return False
    named = _metrics(words)
    return not (named and _metrics(unnamed) and not any(word.within(entry.bags[0]) for word in named))


def _modifiers(words: Sequence[Word]) -> set[Word]:
    """The words that stand just before a line item's name."""
    return {word for metric in _metrics(words) for word in words if metric.follows(word)}
