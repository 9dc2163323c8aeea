"""Text as terms: stems, Chinese characters, and one name for each financial line item."""

import re
import threading
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import Stemmer

METRIC = "@"  # Opens the term of a line item, as in "@revenue".

_TOKEN = re.compile(
    r"[一-鿿]|(?:[^\W\d_一-鿿]\.){2,}|[^\W_一-鿿]+(?:(?:&|['’](?=[^\W\d_]{2}|t\b)|(?<=\d)[.,](?=\d))[^\W_一-鿿]+)*"
)
_SPLITTING = re.compile(f"({_TOKEN.pattern})")
_WIDEST_GAP = 3  # Characters between two words of a phrase.
_STEMMER, _STEMMING = Stemmer.Stemmer("english"), threading.Lock()  # A stemmer is not thread-safe.
# The stemmer would make these one with "sale", "receive", "secure", "operating", "invest" and "earn".
_OWN_STEMS = {
    word: word.replace("ables", "able")
    for word in ("sales", "receivable", "receivables", "securities", "operational", "investing", "earnings")
}
_SKIPPED_IN_A_PHRASE = frozenset(["and", "of", "the", "s", "的"])


class Token(NamedTuple):
    term: str
    start: int
    end: int


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    word = word.casefold().replace("’", "'")
    with _STEMMING:
        return _OWN_STEMS.get(word) or str(_STEMMER.stemWord(word if word[0].isdigit() else word.replace(".", "")))


def tokens(text: str) -> list[Token]:
    """Each word's stem, and each Chinese character."""
    return [Token(stem(match[0]), *match.span()) for match in _TOKEN.finditer(text)]


def stems(text: str) -> list[str]:
    """The terms of `tokens`, without their places, which take most of its time."""
    return list(map(stem, _TOKEN.findall(text)))


def stems_and_gaps(text: str) -> tuple[list[str], list[int]]:
    """The `stems`, and how many characters stand before each."""
    parts = _SPLITTING.split(text)
    return list(map(stem, parts[1::2])), list(map(len, parts[::2]))


def terms_and_gaps(found: Sequence[Token]) -> tuple[list[str], list[int]]:
    """The same, of tokens that are at hand."""
    return [token.term for token in found], [0, *(later.start - earlier.end for earlier, later in pairwise(found))]


class Phrasebook:
    """Phrases, each with the term that stands for it."""

    def __init__(self, phrases: Iterable[tuple[str, str]]) -> None:
        self._terms: dict[tuple[str, ...], str] = {}
        for phrase, term in phrases:
            first, *rest = (token.term for token in tokens(phrase))
            self._terms.setdefault((first, *(word for word in rest if word not in _SKIPPED_IN_A_PHRASE)), term)
        self._openings = {key[:length] for key in self._terms for length in range(1, len(key) + 1)}
        self._first_words = {key[0] for key in self._terms}

    def held_by(self, terms: list[str]) -> list[str]:
        """The terms of the phrases that stand among some stems, overlapping ones too."""
        terms = [term for term in terms if term not in _SKIPPED_IN_A_PHRASE]
        found = []
        for start in [n for n, term in enumerate(terms) if (term,) in self._openings]:
            end = start + 1
            while end <= len(terms) and (key := tuple(terms[start:end])) in self._openings:
                found += [self._terms[key]] if key in self._terms else []
                end += 1
        return found

    def merge(self, found: list[Token]) -> list[Token]:
        """The tokens, with each phrase as one."""
        merged: list[Token] = []
        at = 0
        for term, start, end in self.phrases_in(*terms_and_gaps(found)):
            merged += [*found[at:start], Token(term, found[start].start, found[end - 1].end)]
            at = end
        return merged + found[at:]

    def phrases_in(self, words: Sequence[str], gaps: Sequence[int]) -> Iterator[tuple[str, int, int]]:
        """Each one's term, and which words it takes. The longest wins: "cost of sales" is not "sales"."""
        taken = 0
        for start in [n for n, word in enumerate(words) if word in self._first_words]:
            key: tuple[str, ...] = (words[start],)
            best, end = None, start + 1
            while start >= taken and key in self._openings:
                best = (self._terms[key], start, end) if key in self._terms else best
                while end < len(words) and words[end] in _SKIPPED_IN_A_PHRASE:
                    end += 1
                if end == len(words) or gaps[end] > _WIDEST_GAP:
                    break
                key, end = (*key, words[end]), end + 1
            if best:
                taken = best[2]
                yield best


def metric_names() -> list[tuple[str, str]]:
    """Each name of a line item, with its term."""
    glossary = tomllib.loads(files("tieout.retrieval").joinpath("metrics.toml").read_text("utf-8"))
    return [(name, METRIC + metric) for metric, names in glossary.items() for name in names.split("|")]


def with_metrics(found: list[Token]) -> list[Token]:
    return _metrics().merge(found)


def metrics_named(words: Sequence[str], gaps: Sequence[int]) -> list[str]:
    return [term for term, _, _ in _metrics().phrases_in(words, gaps)]


def metrics_among(terms: list[str]) -> list[str]:
    return _metrics().held_by(terms)


@cache
def _metrics() -> Phrasebook:
    return Phrasebook(metric_names())
