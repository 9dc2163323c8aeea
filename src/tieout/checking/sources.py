"""All the sources' passages, looked up by a claim's words."""

from collections import Counter
from collections.abc import Collection, Iterator, KeysView, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import itemgetter

from tieout.checking.language.assertions import Sentence
from tieout.checking.language.words import DIRECTIONS, Word, lexicon
from tieout.checking.passages import Passage, Places, Source
from tieout.evidence.document import Document
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span
from tieout.retrieval.bm25 import Bm25
from tieout.retrieval.identity import Identity
from tieout.retrieval.terms import METRIC, metrics_among, stems

_MAIN = "!"  # Marks a term in a row of the main statements.
_MINOR = ("filler", "slight", "leaning", "company", "verb", *DIRECTIONS)


class Sources:
    def __init__(self, documents: Sequence[Document], only: Collection[tuple[str, int]] | None = None) -> None:
        """`only` limits them to some blocks, each given by its file and number."""
        self.all = [Source(document) for document in documents]
        self.passages = [
            passage
            for source in self.all
            for index in range(len(source.document.blocks))
            if only is None or (source.document.file, index) in only
            for passage in source.passages(index)
        ]
        self._index = Bm25(map(_terms_of, self.passages))

    @cached_property
    def main_identity(self) -> Identity:
        """The company that most of the documents are about."""
        named = Counter(source.identity.company for source in self.all if source.identity.company)
        return Identity(named.most_common(1)[0][0] if named else None)

    @property
    def terms(self) -> KeysView[str]:
        return self._index.terms

    @cached_property
    def _abbreviations(self) -> set[tuple[str, frozenset[str]]]:
        defined = (item for source in self.all for item in source.abbreviations.items())
        return {(short, frozenset(word.term for word in full)) for short, full in defined}

    def about(self, words: Sequence[Word], places: Places, digits: Sequence[str] = ()) -> Iterator[tuple[int, float]]:
        """The passages that share terms with the words, as (number, score), best first."""
        weights = dict.fromkeys(digits, 1.0)
        for word in words:
            weight = 0.3 if word.kind in _MINOR else 1.0
            weights |= dict.fromkeys(lexicon().spellings.get(word.term, ()), weight / 2)
            weights |= dict.fromkeys((term.lstrip("~") for term in word.offers[1:]), weight / 3)
            weights |= dict.fromkeys((key for key in word.keys if key.startswith(METRIC)), weight)
            weights |= {word.term: weight * (2 if word.term.startswith(METRIC) else 1), word.term + _MAIN: weight}
        weights |= {short: 2 for short, full in self._abbreviations if len(full & weights.keys()) > len(full) / 2}
        ranked = sorted(self._index.scores(dict(sorted(weights.items()))).items(), key=itemgetter(1), reverse=True)
        return (found for found in ranked if self.passages[found[0]].is_at(places))


@dataclass
class Inquiry:
    """One sentence of a claim, and the sources that it may use."""

    sources: Sources
    sentence: Sentence
    places: Places
    _company: dict[Source, list[Span]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.sentence.text

    def words_for(self, source: Source, words: Sequence[Word]) -> tuple[Word, ...]:
        """The claim's words as they bear on one document."""
        if source not in self._company:
            # A model or a memo in a data room seldom names the company that it is about.
            identity = source.identity if source.identity.company else self.sources.main_identity
            self._company[source] = identity.mentions(self.text)
        return source.as_used(words, self._company[source])


def _terms_of(passage: Passage) -> list[str]:
    block = passage.block
    if block.kind != "row" or not block.cells:
        return [*_terms(passage.text), *_repeated_terms(passage.segment)]
    label = _repeated_terms(block.text[: block.cells[0].end])
    headers = " ".join(dict.fromkeys(cell.header for cell in block.cells))
    around = (headers, block.section, passage.caption[:160], passage.segment)
    main = [term + _MAIN for term in label] if passage.is_in_a_statement else []
    values = stems(narrow(block.text[block.cells[0].end :]))
    return [*label, *label, *main, *values, *{term for text in around for term in _repeated_terms(text)}]


def _terms(text: str) -> list[str]:
    found = stems(narrow(text))
    return found + metrics_among(found)


_repeated_terms = lru_cache(maxsize=4096)(_terms)
