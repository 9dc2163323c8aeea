"""Whether a passage says what a statement in prose says: the same things, in the same relation, told the same way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Literal

from tieout.checking.abbreviations import spelt_out
from tieout.checking.assertions import number_word
from tieout.checking.entries import label_words, sentence_of
from tieout.checking.lookup import Lookup
from tieout.checking.sources import Passage
from tieout.checking.words import DIRECTIONS, Bag, Word, bag_of, lexicon, written
from tieout.evidence.fiscal import When

import os
T = dict(eval(os.environ.get("T", "{}")))
_ANCHORS = 6
_NEIGHBOURS = T.get("nb", 12)  # Sentences on each side of the main one, from which the rest of the support may come.
_COVERED, _COVERED_IN_ONE = T.get("cov", 0.8), T.get("one", 0.5)
_COVERED_HAN, _COVERED_HAN_IN_ONE = T.get("zcov", 0.7), T.get("zone", 0.4)
_WEIGHTS = {"name": 1.0, "metric": 1.5, "han": 0.5, "filler": T.get("fill", 0.5), "leaning": 0.5, "negation": 0, "hedge": 0, "forecast": 0}
_PASSIVE = re.compile(r"\b(?:\w+ed|\w+en|paid|held|sold|bought|led|built|made|won) by\b|被|由(?!于)")
_BREAK = re.compile(r"[;:；，。]|, (?:but|and|while|whereas|although|which)\b|\b(?:but|whereas|although|however)\b", re.I)


@dataclass(frozen=True, slots=True)
class Reading:
    # "open": the words leave it undecided. "doubtful": they show that the source says less, or something else.
    outcome: Literal["supported", "contradicted", "doubtful", "open"]
    reason: str
    passages: tuple[Passage, ...] = ()
    coverage: float = 0


def read_against(lookup: Lookup, words: Sequence[Word], whens: Sequence[When], near: Sequence[Passage] = ()) -> Reading:
    """`near` holds the passages that support the rest of the sentence, which are tried first."""
    sources = lookup.sources
    numbers = list(islice(sources.about(words, places=lookup.places), _ANCHORS))
    numbers += (sources.passages.index(passage) for passage in near)
    readings = [_read(lookup, words, whens, number) for number in dict.fromkeys(numbers)]
    best = max(readings, key=lambda reading: (round(reading.coverage, 2), reading.outcome == "supported"), default=None)
    if best is None or best.coverage < 0.25:
        return Reading("open", "No passage about this was found.")
    return best


def _weight(words: Sequence[Word]) -> float:
    return sum(_WEIGHTS.get(word.kind, 1.0) for word in words)


def _words_of(passage: Passage) -> tuple[Word, ...]:
    sentence = sentence_of(passage)
    numbers = (number_word(assertion.figure) for assertion in sentence.assertions)
    return spelt_out((*sentence.words, *numbers), passage.source.abbreviations)


def _bag(passage: Passage) -> Bag:
    words = _words_of(passage)
    return bag_of(words) | {word.kind for word in words if word.kind in DIRECTIONS}


def _is_in(word: Word, bag: Bag) -> bool:
    return word.within(bag) or (word.kind in DIRECTIONS and word.kind in bag)


def _read(lookup: Lookup, claimed: Sequence[Word], whens: Sequence[When], number: int) -> Reading:
    anchor = lookup.sources.passages[number]
    company = lookup.company_words(anchor.source)
    words = [w for w in spelt_out(claimed, anchor.source.abbreviations) if _WEIGHTS.get(w.kind, 1)]
    chosen, rest = [anchor], [word for word in words if not _is_in(word, _bag(anchor))]
    rest = [word for word in rest if word.start not in company]
    in_one = 1 - _weight(rest) / (_weight(words) or 1)
    heading = bag_of(label_words(anchor.source, anchor.block.section))
    rest = [word for word in rest if not word.within(heading)]
    nearby = [p for p in lookup.sources.passages[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1] if p.source is anchor.source]
    for _ in range(T.get("more", 2)):
        bags = {passage: _bag(passage) for passage in nearby}
        extra = max(nearby, key=lambda passage: _weight([word for word in rest if _is_in(word, bags[passage])]))
        if found := [word for word in rest if _is_in(word, bags[extra])]:
            chosen.append(extra)
            rest = [word for word in rest if word not in found]
    coverage = 1 - _weight(rest) / (_weight(words) or 1)
    is_han = any(word.kind == "han" for word in words)
    needed, needed_in_one = (_COVERED_HAN, _COVERED_HAN_IN_ONE) if is_han else (_COVERED, _COVERED_IN_ONE)
    passages, rank = tuple(chosen), (coverage + in_one) / 2
    if conflict := _conflict(lookup.text, claimed, anchor):
        is_sure = conflict[0] and in_one >= 0.75 and not [w for w in rest if w.kind == "name"]
        return Reading("contradicted" if is_sure else "doubtful" if in_one >= needed_in_one else "open", conflict[1], (anchor,), rank + 0.05 * is_sure)
    lacking = f"Nothing in the nearest passage supports {written(lookup.text, rest)}."
    if any(word.kind in ("name", "metric", "absolute", *DIRECTIONS) for word in rest if not (is_han and T.get("zlax") and word.kind != "name")):
        return Reading("open", lacking, passages, rank)
    if absent := next((when for when in whens if not any(_names(p, when) for p in nearby)), None):
        return Reading("doubtful", f"The passage does not give the date “{lookup.text[absent.start : absent.end]}”.", passages, rank)
    if coverage < needed or _weight(words) < T.get("least", 1.5):
        return Reading("open", lacking if rest else "It says too little to be checked.", passages, rank)
    if in_one < needed_in_one:
        return Reading("open", "Its words are in the source, but no one sentence joins them.", passages, rank)
    if T.get("sub", 1) and (swap := _substitution(words, rest if T.get("sub", 1) == 1 else [w for w in words if not _is_in(w, _bag(anchor)) and w.start not in company and (w.kind == "name" or w in rest)], anchor)):
        return Reading("open", f"Where the claim has {written(lookup.text, [swap[0]])}, the source has {written(anchor.text, [swap[1]])}.", passages, rank)
    return Reading("supported", "The passage says the same.", passages, rank)


def _names(passage: Passage, when: When) -> bool:
    """Whether the passage gives at least as much of a date as the claim does."""
    if not when.year and not when.day:
        return True
    for stated in sentence_of(passage).whens:
        year = stated.day.year if stated.day else stated.year
        if when.day and stated.day:
            if stated.day == when.day or (not when.exact and (year, stated.day.month) == (when.day.year, when.day.month)):
                return True
        elif not when.day and year == when.year and when.closes in (None, stated.closes):
            return True
    return False


def _aligned(claimed: Sequence[Word], anchor: Passage) -> list[tuple[Word, Word]]:
    """Each of the claim's words with the source's word that supports it: of several, the one nearest the others."""
    stated = _words_of(anchor)
    options = [(word, [s for s in stated if word.within(frozenset(s.offers))]) for word in claimed if _WEIGHTS.get(word.kind, 1)]
    sure = sorted(found[0].start for _, found in options if len(found) == 1)
    middle = sure[len(sure) // 2] if sure else 0
    return [(word, min(found, key=lambda s: abs(s.start - middle))) for word, found in options if found]


def _conflict(text: str, claimed: Sequence[Word], anchor: Passage) -> tuple[bool, str] | None:
    """How the sentence differs from the claim in more than its words, and whether that rules the claim out."""
    pairs = _aligned(claimed, anchor)
    if not pairs:
        return None
    stated, source = _words_of(anchor), anchor.text
    first, last = min(s.start for _, s in pairs), max(s.end for _, s in pairs)
    edges = [0, *(found.end() for found in _BREAK.finditer(source)), len(source)]
    clauses = [(a, b) for a, b in zip(edges, edges[1:], strict=False) if any(a <= s.start < b for _, s in pairs)]
    told = [word for word in stated if any(a <= word.start < b for a, b in clauses)]

    def of_kind(words: Sequence[Word], *kinds: str) -> list[Word]:
        return [word for word in words if word.kind in kinds]

    denials = [word for word in of_kind(told, "negation") if word.start < last]
    if bool(denials) != bool(of_kind(claimed, "negation")):
        reason = f"The source denies it: {written(source, denials)}." if denials else "The source affirms what the claim denies."
        return len(denials) < 2, reason
    moves = {DIRECTIONS[word.kind] for word in of_kind(told, *DIRECTIONS)}
    for word in of_kind(claimed, *DIRECTIONS):
        if moves == {-DIRECTIONS[word.kind]}:
            return True, f"The source has {written(source, of_kind(told, *DIRECTIONS))} where the claim has {written(text, [word])}."
    bag, own = bag_of(stated), bag_of(claimed)
    for word in claimed:
        opposite = next((s for s in told if s.term in lexicon().opposites.get(word.term, ()) and not s.within(own)), None)
        if opposite and not word.within(bag):
            return True, f"The source has {written(source, [opposite])} where the claim has {written(text, [word])}."
    doubts = [word for word in of_kind(told, "hedge", "forecast") if word.start < last]
    if doubts and not of_kind(claimed, "hedge", "forecast"):
        return False, f"The source is less sure: it says {written(source, doubts)}."
    if swapped := _swapped(text, pairs, source):
        return False, f"{written(text, swapped).replace(', ', ' and ')} stand the other way round in the source."
    return None if first < last else None


def _swapped(text: str, pairs: list[tuple[Word, Word]], source: str) -> list[Word] | None:
    """Two names on either side of one verb, which the source has on the other sides of it."""
    is_turned = bool(_PASSIVE.search(text)) != bool(_PASSIVE.search(source))
    names = [pair for pair in pairs if pair[0].kind == "name"]
    for (a, at_a), (b, at_b) in combinations(names, 2):
        between = [(w, s) for w, s in pairs if a.start < w.start < b.start and w.kind not in ("name", "filler")]
        low, high = sorted((at_a.start, at_b.start))
        if any(low < s.start < high for _, s in between) and at_a.start > at_b.start and not is_turned:
            return [a, b]
    return None


def _substitution(words: Sequence[Word], lacking: Sequence[Word], anchor: Passage) -> tuple[Word, Word] | None:
    """A word of the claim in whose very place, between the same neighbours, the source has another."""
    stated, own = _words_of(anchor), bag_of(words)
    for index, word in enumerate(words):
        if word not in lacking or word.kind in ("filler", "han"):
            continue
        before, after = words[index - 1] if index else None, words[index + 1] if index + 1 < len(words) else None
        for place, other in enumerate(stated):
            if other.within(own) or other.kind in ("filler", "hedge", "forecast"):
                continue
            left, right = stated[place - 1] if place else None, stated[place + 1] if place + 1 < len(stated) else None
            if all(a is None or (b is not None and a.within(frozenset(b.offers))) for a, b in ((before, left), (after, right))):
                return word, other
    return None
