"""A second opinion on the best hits, from models that read for meaning."""

from collections.abc import Callable, Sequence
from statistics import fmean, pstdev

from tieout.retrieval.hits import Hit

Judge = Callable[[str, Sequence[str]], Sequence[float]]
"""Scores passages for a query, higher for better, on any scale."""

CANDIDATES = 20
_LEAST_SPREAD = 0.02  # So that the judges can part hits whose words score the same.


def reranked(query: str, hits: Sequence[Hit], judges: Sequence[Judge]) -> list[Hit]:
    """The judges together count for as much as the words do: alone, they know nothing of periods or statements."""
    candidates = hits[:CANDIDATES]
    if len(candidates) < 2:
        return list(hits)
    passages = [f"{hit.section or ''}\n{hit.text}" for hit in candidates]
    opinions = zip(*(_standardised(judge(query, passages)) for judge in judges), strict=True)
    spread = max(pstdev(hit.score for hit in candidates), _LEAST_SPREAD)
    judged = [
        hit.model_copy(update={"score": round(hit.score + spread * fmean(opinion), 4)})
        for hit, opinion in zip(candidates, opinions, strict=True)
    ]
    return sorted([*judged, *hits[CANDIDATES:]], key=lambda hit: -hit.score)


def _standardised(scores: Sequence[float]) -> list[float]:
    mean, spread = fmean(scores), pstdev(scores) or 1
    return [(score - mean) / spread for score in scores]
