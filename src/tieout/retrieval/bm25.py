"""BM25 over passages that are already split into terms."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, KeysView, Mapping, Sequence

_SATURATION = 1.2


class Weighting:
    """`counts` gives, for a term, how often each passage that holds it does."""

    def __init__(
        self, lengths: Sequence[int], counts: Callable[[str], Mapping[int, int]], length_weight: float
    ) -> None:
        mean = sum(lengths) / len(lengths) if any(lengths) else 1
        self._damping = [_SATURATION * (1 - length_weight + length_weight * length / mean) for length in lengths]
        self.counts = counts

    def rarity(self, term: str) -> float:
        """Inverse document frequency. It is highest for a term that no passage holds."""
        return self._rarity(len(self.counts(term)))

    def scores(self, weights: Mapping[str, float]) -> dict[int, float]:
        """The score of each passage that holds any of the terms."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            counts = self.counts(term)
            worth = weight * self._rarity(len(counts)) * (_SATURATION + 1)
            for number, count in counts.items():
                scores[number] += worth * count / (count + self._damping[number])
        return dict(scores)

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (len(self._damping) - holders + 0.5) / (holders + 0.5))


class Bm25(Weighting):
    def __init__(self, passages: Iterable[Sequence[str]], length_weight: float = 0.5) -> None:
        """By default length counts for less than the usual 0.75, since the clause that matters is often long."""
        # A passage is listed once per occurrence: counting can wait for the few terms that are asked for.
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        lengths = []
        for number, terms in enumerate(passages):
            lengths.append(len(terms))
            for term in terms:
                self._postings[term].append(number)
        super().__init__(lengths, lambda term: Counter(self._postings.get(term, ())), length_weight)

    @property
    def terms(self) -> KeysView[str]:
        return self._postings.keys()

    def top(self, weights: Mapping[str, float], count: int) -> list[tuple[int, float]]:
        """The best passages that hold any of the terms, as (number, score). Among equals the earlier is first."""
        return heapq.nsmallest(count, self.scores(weights).items(), key=lambda found: (-found[1], found[0]))
