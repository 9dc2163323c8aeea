"""Ranking. A block scores by its own words, by those of its page, and by how well its file suits the query."""

import heapq
import re
import threading
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, chain

from tieout.evidence.document import Document
from tieout.retrieval.bm25 import Weighting
from tieout.retrieval.passages import Page, plain
from tieout.retrieval.postings import Postings, postings_of
from tieout.retrieval.query import Query, read_query
from tieout.retrieval.scope import Catalogue, Scope

MAX_QUERY_CHARACTERS = 2_000

_LENGTH_WEIGHT = 0.75
_BLOCK_SHARE = 0.45  # The rest of the score for matching words is the page's.
_STATEMENT_BONUS = 0.8  # Where the best match for words scores 1.
_BOILERPLATE = 0.75  # What is left of the score of a report's risk factors and exhibits.
_WITHOUT_AMOUNT = 0.8  # And of a block with no figure, where the query asks for one.
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d(?: ?%|,\d{3}|\.\d| (?:[mb]illion|percent)|[万亿元])|\t\(?\d{1,3}\b")
_SHORTEST_OPENING = 5  # Letters.
_SCOPES_KEPT, _TERMS_KEPT = 8, 2048


@dataclass(frozen=True, slots=True)
class Match:
    page: Page
    block: int
    score: float
    own_score: float  # For the block's own words, as a share of the best block's.


@dataclass(frozen=True)
class Ranking:
    matches: list[Match]  # Every block that holds a word of the query, best first.
    weights: Mapping[str, float]
    files: tuple[str, ...]  # Those that were searched.
    narrowed_by: tuple[str, ...]
    rarity: Callable[[str], float]  # Of a term, among the blocks that were searched.


def _each_here(documents: Sequence[Document]) -> list[bytes]:
    return list(map(postings_of, documents))


class Index:
    """A file is split into terms only once a query comes to it, so a narrowed search of a large folder is quick."""

    def __init__(
        self, documents: Sequence[Document], postings: Callable[[Sequence[Document]], list[bytes]] = _each_here
    ) -> None:
        self._lock = threading.Lock()  # Experts search at once, and must not each build the same shelf.
        self._documents = [document for document in documents if document.blocks]
        self._catalogue = Catalogue(self._documents)
        self._postings_of = postings
        self._postings: dict[int, Postings] = {}
        self._shelf = lru_cache(_SCOPES_KEPT)(self._new_shelf)

    def search(self, text: str, *, narrow: bool = True, top: int | None = None) -> Ranking:
        """With `top`, only so many of the best matches are made, which is much quicker."""
        text, whole = plain(text), Scope(dict.fromkeys(range(len(self._documents)), 1))
        scope = self._catalogue.scope(text) if narrow else whole
        ranking = self._rank(text, scope, top)
        return ranking if ranking.matches or not scope.named else self._rank(text, whole, top)

    def _rank(self, text: str, scope: Scope, top: int | None) -> Ranking:
        with self._lock:
            shelf, reports = self._shelf(tuple(scope.fits)), self._catalogue.reports
        query = shelf.completed(read_query(text, scope.spent))
        matches = shelf.matches(query, scope.fits, reports, top)
        return Ranking(
            matches, query.weights, tuple(self._documents[n].file for n in scope.fits), scope.named, shelf.rarity
        )

    def _new_shelf(self, numbers: Sequence[int]) -> "_Shelf":
        new = [number for number in numbers if number not in self._postings]
        for number, data in zip(new, self._postings_of([self._documents[number] for number in new]), strict=True):
            self._postings[number] = Postings(self._documents[number], data)
        return _Shelf({number: self._postings[number] for number in numbers})


class _Shelf:
    """Some files, indexed together, so that a word is rare or common among just these."""

    def __init__(self, files: Mapping[int, Postings]) -> None:
        self._files = list(files.values())
        self._pages = [(file, page) for file, postings in files.items() for page in postings.pages]
        self._blocks = [(number, block) for number, (_, page) in enumerate(self._pages) for block in page.blocks]
        self._by_page = self._weighting(
            [[page.length for page in file.pages] for file in self._files], Postings.by_page
        )
        self._by_block = self._weighting([file.lengths for file in self._files], Postings.by_block)
        self.rarity = self._by_block.rarity

    def _weighting(self, lengths: list[list[int]], counted: Callable[[Postings, str], Mapping[int, int]]) -> Weighting:
        files = list(zip(self._files, accumulate(map(len, lengths), initial=0), strict=False))

        @lru_cache(_TERMS_KEPT)
        def counts(term: str) -> dict[int, int]:
            return {first + number: count for file, first in files for number, count in counted(file, term).items()}

        return Weighting(list(chain(*lengths)), counts, _LENGTH_WEIGHT)

    def completed(self, query: Query) -> Query:
        """The query, with each word that no file holds, such as "terminat", standing for the terms that open alike."""
        kin = {
            term: weight
            for word, weight in query.weights.items()
            if word.isalpha() and len(word) >= _SHORTEST_OPENING and not self._by_page.counts(word)
            for term in self._opening_alike(word)
        }
        return replace(query, weights=kin | query.weights)

    def _opening_alike(self, word: str) -> list[str]:
        shorter = (word[:-cut] for cut in range(1, 4) if len(word) - cut >= _SHORTEST_OPENING)
        longer = sorted({term for file in self._files for term in file.opening_with(word) if term.isalpha()})
        return list(filter(self._by_page.counts, longer)) or list(filter(self._by_page.counts, shorter))[:1]

    def matches(self, query: Query, fits: Mapping[int, float], reports: Container[int], top: int | None) -> list[Match]:
        pages, blocks = _shares(self._by_page.scores(query.weights)), _shares(self._by_block.scores(query.weights))

        @cache
        def of_page(number: int) -> tuple[float, float, float, float]:
            file, page = self._pages[number]
            wanted = [sure * query.statements.get(name, 0) for name, sure in page.statements.items()]
            left = _BOILERPLATE if page.is_boilerplate and not query.asks_terms and file in reports else 1
            return (
                (1 - _BLOCK_SHARE) * pages.get(number, 0),
                _STATEMENT_BONUS * max(wanted, default=0),
                left,
                fits[file],
            )

        scored = []
        for place, share in blocks.items():
            number, block = self._blocks[place]
            for_words, bonus, left, fit = of_page(number)
            score = (_BLOCK_SHARE * share + for_words + bonus) * left
            if query.asks_amount and not _AMOUNT.search(self._pages[number][1].document.blocks[block].text):
                score *= _WITHOUT_AMOUNT
            scored.append((-score * fit, place, number, block))
        best = sorted(scored) if top is None else heapq.nsmallest(top, scored)
        return [Match(self._pages[number][1], block, -score, blocks[place]) for score, place, number, block in best]


def _shares(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=1)
    return {number: score / best for number, score in scores.items()}
