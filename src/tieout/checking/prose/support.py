"""What the sources offer for one clause: its main sentence, with help from those near it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

from tieout.checking.language.abbreviations import spelt_out
from tieout.checking.language.words import DIRECTIONS, Bag, Word, bag_of, number_word
from tieout.checking.passages import Passage
from tieout.checking.prose.alignment import Conflict, Worded
from tieout.checking.prose.conflicts import conflict_between, withholds
from tieout.checking.sources import Inquiry

_CANDIDATES = 6
_NEIGHBOURS = 12  # Sentences on each side of the main one, from which the rest of the support may come.
_MOST_SENTENCES = 3
_LINK = 5  # Words that are neighbours in the claim must be this near in the source to count as joined.
_JOINED = re.compile(r"\band $")
_ROOT, _ENDING = 5, 3  # Letters.
_WEIGHTS = {
    "metric": 1.5, "han": 0.5, "filler": 0.5, "leaning": 0.5, "slight": 0.25, "negation": 0, "hedge": 0, "forecast": 0,
}  # fmt: skip


def weight(words: Iterable[Word]) -> float:
    return sum(_WEIGHTS.get(word.kind, 1.0) for word in words)


@dataclass(frozen=True, slots=True)
class Said:
    """A passage's words."""

    passage: Passage
    worded: Worded
    bag: Bag

    @classmethod
    def of(cls, passage: Passage) -> "Said":
        sentence = passage.sentence
        numbers = (number_word(assertion.figure) for assertion in sentence.assertions)
        words = spelt_out(sorted((*sentence.words, *numbers), key=lambda w: w.start), passage.source.abbreviations)
        roots = {f"{w.term[:length]}-" for w in words if w.term.isalpha() for length in range(_ROOT, len(w.term))}
        moves = {word.kind for word in words if word.kind in DIRECTIONS}
        return cls(passage, Worded(sentence.text, words), bag_of(words) | roots | moves)

    def has(self, word: Word) -> bool:
        """Beyond its own terms, "Libyan" is supported by "Libya" and the reverse, and "rose" by "grew"."""
        term = word.term
        kin = [f"{term}-", *(term[:length] for length in range(max(_ROOT, len(term) - _ENDING), len(term)))]
        is_move = word.kind in DIRECTIONS and word.kind in self.bag
        return word.within(self.bag) or is_move or (term.isalpha() and not self.bag.isdisjoint(kin))


@dataclass(frozen=True, slots=True)
class Support:
    claim: Worded
    elsewhere: Sequence[Word]  # The words that are not in the main sentence.
    lacking: Sequence[Word]  # Those that are not in any.
    said: Sequence[Said] = ()  # The main sentence first.
    nearby: Sequence[Passage] = ()
    conflict: Conflict | None = None

    @property
    def longest_gap(self) -> float:
        """The weight of the longest stretch of the clause that nothing supports."""
        stretches = groupby(self.claim.words, key=lambda word: word in self.lacking)
        return max((weight(words) for is_lacking, words in stretches if is_lacking), default=0)

    @property
    def links(self) -> list[bool]:
        """For each two words that are neighbours in the claim, whether they are near each other in the source."""
        pairs = pairwise(word for word in self.claim.words if weight([word]))
        return [any(_are_near(*pair, said.worded.words) for said in self.said) for pair in pairs]


def best_support(inquiry: Inquiry, words: Sequence[Word], read: dict[Passage, Said]) -> Support:
    """`read` keeps the passages that have been read, for the next clause."""
    found = [
        _support(inquiry, words, n, read) for n, _ in islice(inquiry.sources.about(words, inquiry.places), _CANDIDATES)
    ]
    nothing = Support(Worded(inquiry.text, words), words, words)
    return min(found, key=lambda s: (weight(s.elsewhere) + weight(s.lacking), bool(s.conflict)), default=nothing)


def _support(inquiry: Inquiry, claimed: Sequence[Word], number: int, read: dict[Passage, Said]) -> Support:
    def said(passage: Passage) -> Said:
        return read.get(passage) or read.setdefault(passage, Said.of(passage))

    everything = inquiry.sources.passages
    main, source = said(everything[number]), everything[number].source
    claim = Worded(inquiry.text, inquiry.words_for(source, claimed))
    elsewhere = [word for word in claim.words if weight([word]) and word.kind != "company" and not main.has(word)]
    headings = bag_of((*source.label(main.passage.block.section), *source.title))
    lacking = [word for word in elsewhere if not word.within(headings)]
    around = everything[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1]
    nearby = [passage for passage in around if passage.source is source and passage.is_at(inquiry.places)]
    chosen = [main]
    while lacking and len(chosen) < _MOST_SENTENCES:
        offers = ((other, _lent(claim, other, lacking)) for other in map(said, nearby))
        ranked = sorted((offer for offer in offers if offer[1]), key=lambda offer: -weight(offer[1]))
        if not (best := next((offer for offer in ranked if not withholds(claim, offer[0].worded, offer[1])), None)):
            break
        chosen.append(best[0])
        lacking = [word for word in lacking if word not in best[1]]
    conflict = conflict_between(claim, main.worded)
    denying = (other.worded for other in map(said, nearby) if lacking and any(map(other.has, lacking)))
    if not conflict and any(withholds(claim, other, lacking) for other in denying):
        conflict = Conflict(f"A sentence nearby denies or doubts {claim.quote(*lacking)}.")
    return Support(claim, elsewhere, lacking, chosen, nearby, conflict)


def _lent(claim: Worded, other: Said, lacking: Sequence[Word]) -> list[Word]:
    """The words that another sentence supplies. A move, or an item of a list, is worth nothing there on its own."""
    found = [word for word in lacking if other.has(word)]
    if sum(word.is_content and other.has(word) for word in claim.words) > 1:
        return found
    return [word for word in found if word.kind not in DIRECTIONS and not _JOINED.search(claim.text, 0, word.start)]


def _are_near(first: Word, second: Word, stated: Sequence[Word]) -> bool:
    def places(word: Word) -> list[int]:
        return [
            n for n, s in enumerate(stated) if word.within(frozenset(s.offers)) or s.kind == word.kind in DIRECTIONS
        ]

    return any(abs(here - there) <= _LINK for here in places(first) for there in places(second))
