"""A claim's words laid beside those of one sentence of a source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.checking.language.words import Word, written

_BREAK = re.compile(r"[;:；：，。]|,\s|[()]|\b(?:but|whereas|although|however|while)\b", re.I)
_MARKERS = ("negation", "hedge", "forecast")

Pairs = dict[Word, Word]


@dataclass(frozen=True, slots=True)
class Worded:
    """A sentence, or a clause of one, with its words."""

    text: str
    words: Sequence[Word]

    def of_kind(self, *kinds: str) -> list[Word]:
        return [word for word in self.words if word.kind in kinds]

    def phrase_of(self, word: Word) -> "Worded":
        """The words between the punctuation on either side of one."""
        edges = [found.start() for found in _BREAK.finditer(self.text)]
        start = max((edge for edge in edges if edge <= word.start), default=0)
        end = min((edge for edge in edges if edge > word.start), default=len(self.text))
        return Worded(self.text, [other for other in self.words if start <= other.start < end])

    def quote(self, *words: Word) -> str:
        return written(self.text, words)


@dataclass(frozen=True, slots=True)
class Conflict:
    """A way in which a sentence holds a claim's words and still does not say what the claim says."""

    reason: str
    rules_out: bool = False  # Whether the source says the opposite, and not just something less or else.
    word: Word | None = None  # The claim's word that the source has the opposite of.
    is_a_denial: bool = False  # Whether the source has a "not" that the claim lacks.


def instead(claim: Worded, words: Sequence[Word], source: Worded, others: Sequence[Word]) -> str:
    return f"The source has {source.quote(*others)} where the claim has {claim.quote(*words)}."


def aligned(claim: Worded, source: Worded) -> Pairs:
    """Each claimed word with the source's word that supports it: of several, the one nearest its neighbours'."""
    options = {
        word: [s for s in source.words if _supports(s, word)] for word in claim.words if word.kind not in _MARKERS
    }
    sure = {word: found[0] for word, found in options.items() if len(found) == 1}

    def likeliest(word: Word) -> Word:
        nearest = min(sure, key=lambda other: abs(other.start - word.start), default=None)
        expected = sure[nearest].start + word.start - nearest.start if nearest else 0
        return min(options[word], key=lambda candidate: abs(candidate.start - expected))

    return {word: likeliest(word) for word, found in options.items() if found}


def _supports(stated: Word, word: Word) -> bool:
    is_neighbour = word.kind == stated.kind == "han" and word.term != stated.term  # Both offer the pair they make.
    return not is_neighbour and any(key in stated.offers for key in word.keys)
