"""Text as terms: stems, Chinese characters, and one name for each financial line item."""

import re
import threading
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import Stemmer

METRIC = "@"  # Opens the term of a line item, as in "@revenue".

_TOKEN = re.compile(
    r"[一-鿿]|(?:[^\W\d_一-鿿]\.){2,}|[^\W_一-鿿]+(?:(?:&|['’](?=[^\W\d_]{2}|t\b)|(?<=\d)[.,](?=\d))[^\W_一-鿿]+)*"
)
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


class Phrasebook:
    """Phrases, each with the term that stands for it."""

    def __init__(self, phrases: Iterable[tuple[str, str]]) -> None:
        self._terms: dict[tuple[str, ...], str] = {}
        for phrase, term in phrases:
            first, *rest = (token.term for token in tokens(phrase))
            self._terms.setdefault((first, *(word for word in rest if word not in _SKIPPED_IN_A_PHRASE)), term)
        self._openings = {key[:length] for key in self._terms for length in range(1, len(key) + 1)}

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
        """The tokens, with each phrase as one. The longest wins: "cost of sales" is not "sales"."""
        merged, at = [], 0
        while at < len(found):
            best, end = found[at], at + 1
            key: tuple[str, ...] = (best.term,)
            at = end
            while key in self._openings:
                if key in self._terms:
                    best, at = Token(self._terms[key], best.start, found[end - 1].end), end
                while end < len(found) and found[end].term in _SKIPPED_IN_A_PHRASE:
                    end += 1
                if end == len(found) or found[end].start - found[end - 1].end > 3:
                    break
                key, end = (*key, found[end].term), end + 1
            merged.append(best)
        return merged


def metric_names() -> list[tuple[str, str]]:
    """Each name of a line item, with its term."""
    glossary = tomllib.loads(files("tieout.retrieval").joinpath("metrics.toml").read_text("utf-8"))
    return [(name, METRIC + metric) for metric, names in glossary.items() for name in names.split("|")]


def with_metrics(found: list[Token]) -> list[Token]:
    return _metrics().merge(found)


def metrics_among(terms: list[str]) -> list[str]:
    return _metrics().held_by(terms)


@cache
def _metrics() -> Phrasebook:
    return Phrasebook(metric_names())
