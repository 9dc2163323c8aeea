"""What a figure's words mean together, beyond what each means alone."""

from collections.abc import Sequence
from functools import cache

from tieout.checking.language.words import Word, lexicon, metric_word, words_in
from tieout.retrieval.terms import METRIC

_KINDS_OF_THING = ("drug", "famili", "franchis", "brand", "lineup", "portfolio", "oper", "product")


def with_implied_metric(words: Sequence[Word]) -> tuple[Word, ...]:
    """The words, with "operations used cash" and the like replaced by the line item that they mean."""
    terms = {word.term for word in words}
    for metric, needs in _implications():
        if all(need & terms for need in needs):
            found = [next(word for word in words if word.term in need) for need in needs]
            if all(word.kind != "metric" or word in found for word in words):
                kept = (word for word in words if word not in found or word.kind in ("loss", "gain"))
                return (*kept, metric_word(metric, min(word.start for word in found)))
    if any(word.is_content or word.kind in ("gain", "loss", "verb") for word in words):
        return tuple(words)
    return tuple(metric_word("cash", word.start) if word.term == "cash" else word for word in words)


@cache
def _implications() -> list[tuple[str, list[set[str]]]]:
    def term(written: str) -> str:
        return written if written.startswith(METRIC) else words_in(written.replace("_", " "))[0].term

    ways = ((metric, way) for metric, ways in lexicon().implied.items() for way in ways)
    return [(metric, [set(map(term, choice.split("|"))) for choice in way.split()]) for metric, way in ways]


def with_verbs_marked(text: str, words: Sequence[Word]) -> tuple[Word, ...]:
    """A writer's verb, as in "sales swelled", or the noun after a name says nothing of which figure is meant."""
    marked = []
    for before, word, after in zip((None, *words), words, (*words[1:], None), strict=False):
        is_past = word.kind == "plain" and text[word.start : word.end].endswith("ed")
        describes = after and after.follows(word) and after.kind in ("metric", "plain", "gain", "loss", "filler")
        is_padding = before and before.kind == "name" and word.follows(before) and word.term in _KINDS_OF_THING
        marked.append(word._replace(kind="verb") if (is_past and not describes) or is_padding else word)
    return tuple(marked)
