"""BM25 over blocks, each indexed with the heading and column headers that give it meaning."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from tieout.evidence.document import Document

_K1, _B = 1.2, 0.5  # Length counts for less than usual, since the clause that matters is often a long one.
_STEM_LETTERS = 5  # "waive", "waived" and "waiver" meet here.
_WORD = re.compile(r"[a-z]+\d*|\d+(?:\.\d+)*")
_HAN_PAIR = re.compile(r"(?=([一-鿿]{2}))")


def terms(text: str) -> list[str]:
    """Words cut to their stems, and Chinese as overlapping pairs of characters."""
    words = [word[:_STEM_LETTERS].removesuffix("s") for word in _WORD.findall(text.casefold())]
    return words if text.isascii() else words + _HAN_PAIR.findall(text)


class Index:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._places: list[tuple[Document, int]] = []
        self._lengths: list[int] = []
        self._postings: defaultdict[str, list[int]] = defaultdict(list)  # A block appears once per occurrence.
        for document in documents:
            for number, block in enumerate(document.blocks):
                found = terms(" ".join([block.section, block.text, *(cell.header for cell in block.cells)]))
                place = len(self._places)
                for term in found:
                    self._postings[term].append(place)
                self._places.append((document, number))
                self._lengths.append(len(found))
        self._mean_length = sum(self._lengths) / max(1, len(self._lengths))

    def search(self, query: str, top: int) -> list[tuple[Document, int, float]]:
        """The best blocks as (document, block number, score)."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms(query)):
            counts = Counter(self._postings.get(term, ()))
            rarity = math.log(1 + (len(self._places) - len(counts) + 0.5) / (len(counts) + 0.5))
            for place, count in counts.items():
                damping = _K1 * (1 - _B + _B * self._lengths[place] / self._mean_length)
                scores[place] += rarity * count * (_K1 + 1) / (count + damping)
        best = sorted(scores, key=lambda place: (-scores[place], place))[:top]
        return [(*self._places[place], scores[place]) for place in best]
