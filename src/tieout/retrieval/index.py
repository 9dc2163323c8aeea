"""Ranking. A block scores by its own words, by those of its page, and by how well its file suits the query."""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from tieout.evidence.document import Document
from tieout.retrieval.bm25 import Bm25
from tieout.retrieval.passages import Page, pages_of, plain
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
_SCOPES_KEPT = 8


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


class Index:
    """A file is split into terms only once a query comes to it, so a narrowed search of a large folder is quick."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._lock = threading.Lock()  # Experts search at once, and must not each build the same shelf.
        self._documents = [document for document in documents if document.blocks]
        self._catalogue = Catalogue(self._documents)
        self._pages = cache(lambda number: pages_of(self._documents[number]))
        self._shelf = lru_cache(_SCOPES_KEPT)(lambda numbers: _Shelf({n: self._pages(n) for n in numbers}))

    def search(self, text: str, *, narrow: bool = True) -> Ranking:
        text, whole = plain(text), Scope(dict.fromkeys(range(len(self._documents)), 1))
        scope = self._catalogue.scope(text) if narrow else whole
        ranking = self._rank(text, scope)
        return ranking if ranking.matches or not scope.named else self._rank(text, whole)

    def _rank(self, text: str, scope: Scope) -> Ranking:
        with self._lock:
            shelf, reports = self._shelf(tuple(scope.fits)), self._catalogue.reports
        query = shelf.completed(read_query(text, scope.spent))
        matches = sorted(shelf.matches(query, scope.fits, reports), key=lambda match: -match.score)
        return Ranking(
            matches, query.weights, tuple(self._documents[n].file for n in scope.fits), scope.named, shelf.rarity
        )


class _Shelf:
    """Some files, indexed together, so that a word is rare or common among just these."""

    def __init__(self, files: Mapping[int, Sequence[Page]]) -> None:
        self._pages = [(file, page) for file, pages in files.items() for page in pages]
        self._blocks = [(number, block) for number, (_, page) in enumerate(self._pages) for block in page.blocks]
        self._by_page = Bm25((page.terms for _, page in self._pages), _LENGTH_WEIGHT)
        self._by_block = Bm25((terms for _, page in self._pages for terms in page.block_terms), _LENGTH_WEIGHT)

    def rarity(self, term: str) -> float:
        return self._by_block.rarity(term)

    def completed(self, query: Query) -> Query:
        """The query, with each word that no file holds, such as "terminat", standing for the terms that open alike."""
        terms = self._by_page.terms
        kin = {
            term: weight
            for word, weight in query.weights.items()
            if word not in terms and word.isalpha() and len(word) >= _SHORTEST_OPENING
            for term in self._opening_alike(word)
        }
        return replace(query, weights=kin | query.weights)

    def _opening_alike(self, word: str) -> list[str]:
        shorter = (word[:-cut] for cut in range(1, 4) if len(word) - cut >= _SHORTEST_OPENING)
        longer = self._words[bisect_left(self._words, word) : bisect_left(self._words, word + "\uffff")]
        return longer or [term for term in shorter if term in self._by_page.terms][:1]

    @cached_property
    def _words(self) -> list[str]:
        return sorted(filter(str.isalpha, self._by_page.terms))

    def matches(self, query: Query, fits: Mapping[int, float], reports: Container[int]) -> Iterator[Match]:
        pages, blocks = _shares(self._by_page.scores(query.weights)), _shares(self._by_block.scores(query.weights))
        for place in sorted(blocks):
            number, block = self._blocks[place]
            file, page = self._pages[number]
            score = _BLOCK_SHARE * blocks[place] + (1 - _BLOCK_SHARE) * pages.get(number, 0)
            wanted = [sure * query.statements.get(name, 0) for name, sure in page.statements.items()]
            score += _STATEMENT_BONUS * max(wanted, default=0)
            if page.is_boilerplate and not query.asks_terms and file in reports:
                score *= _BOILERPLATE
            if query.asks_amount and not _AMOUNT.search(page.document.blocks[block].text):
                score *= _WITHOUT_AMOUNT
            yield Match(page, block, score * fits[file], blocks[place])


def _shares(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=1)
    return {number: score / best for number, score in scores.items()}
