"""Text as terms: stems, pairs of Chinese characters, and one name for each financial line item."""

import re
import threading
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import Stemmer

METRIC = "@"  # Opens the term of a line item, as in "@revenue".

_TOKEN = re.compile(
    r"[一-鿿]|(?:[^\W\d_一-鿿]\.){2,}|[^\W_一-鿿]+(?:(?:&|['’](?=[^\W\d_]{2})|(?<=\d)[.,](?=\d))[^\W_一-鿿]+)*"
)
_STEMMER, _STEMMING = Stemmer.Stemmer("english"), threading.Lock()  # A stemmer is not thread-safe.
_SKIPPED_IN_A_NAME = frozenset(["and", "of", "the", "s", "的"])


class Token(NamedTuple):
    term: str
    start: int
    end: int


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    word = word.casefold()
    with _STEMMING:
        return str(_STEMMER.stemWord(word if word[0].isdigit() else word.replace(".", "")))


def tokens(text: str) -> list[Token]:
    """Each word's stem, and each Chinese character."""
    return [Token(stem(match[0]), match.start(), match.end()) for match in _TOKEN.finditer(text)]


def with_metrics(found: list[Token]) -> list[Token]:
    """The tokens, with each name of a line item as one term. The longest wins: "cost of sales" is not "sales"."""
    names, openings = _metric_names()
    merged, at = [], 0
    while at < len(found):
        best, key, end = found[at], (found[at].term,), at + 1
        following = end
        while key in openings:
            if key in names:
                best, following = Token(names[key], found[at].start, found[end - 1].end), end
            while end < len(found) and found[end].term in _SKIPPED_IN_A_NAME:
                end += 1
            if end == len(found) or found[end].start - found[end - 1].end > 3:
                break
            key, end = (*key, found[end].term), end + 1
        merged.append(best)
        at = following
    return merged


@cache
def _metric_names() -> tuple[dict[tuple[str, ...], str], frozenset[tuple[str, ...]]]:
    glossary = tomllib.loads(files("tieout.retrieval").joinpath("metrics.toml").read_text("utf-8"))
    names = {
        tuple(token.term for token in tokens(name) if token.term not in _SKIPPED_IN_A_NAME): METRIC + metric
        for metric, spellings in glossary.items()
        for name in spellings.split("|")
    }
    return names, frozenset(key[:length] for key in names for length in range(1, len(key) + 1))
