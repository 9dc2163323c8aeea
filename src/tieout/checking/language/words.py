"""Text as the words that carry its meaning, each with its kind and the terms by which it is recognised."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from tieout.evidence.numbers import Figure
from tieout.evidence.numerals import narrow
from tieout.evidence.sentences import Span
from tieout.retrieval.terms import METRIC, Phrasebook, Token, metric_names, tokens

Bag = frozenset[str]
"""All that some words offer as support."""

DIRECTIONS = {"up": 1, "down": -1, "better": 1, "worse": -1}
_CONTENT = frozenset(["metric", "name", "qualifier", "absolute", "plain", "han"])
_KNOWN = "="  # Opens the term of a phrase in the lexicon.
_INSIDE = "~"  # Opens a word that stands inside a line item's name: "sales" in "cost of sales".
_HINTED = "?"  # Opens a line item that a word may stand for: "owed" for payables.
_OPPOSED_PREFIXES = (("over", "under"), ("under", "over"), ("up", "down"), ("down", "up"))
_COMMON_ENDING = re.compile(r"(?:s|ing|ly|ed|al|ion|ment|ive|er|ty|ce|ic)$")
_CHINESE_NAME = re.compile(r"[一-鿿]{2}(?=公司|集团|银行|科技|股份|控股|大学|证券|资本)")


class Word(NamedTuple):
    kind: str  # A kind in the lexicon; "metric", "name", "plain" or "han", a Chinese character; or one given later.
    term: str
    start: int
    end: int
    keys: tuple[str, ...]  # Any one of these, in a bag, supports it.
    offers: tuple[str, ...]
    parts: tuple[str, ...] = ()  # So do all of these together.

    @property
    def is_content(self) -> bool:
        """Whether it says what a figure is of, as opposed to how the figure is told."""
        return self.kind in _CONTENT

    @property
    def is_number(self) -> bool:
        return self.kind == "name" and self.term.replace(".", "").isdigit()

    def follows(self, other: "Word") -> bool:
        return 0 <= self.start - other.end <= 1

    def distance_to(self, other: "Word") -> int:
        return max(self.start - other.end, other.start - self.end)

    def is_hinted(self, bag: Bag) -> bool:
        return _HINTED + self.term in bag

    def within(self, bag: Bag) -> bool:
        return not bag.isdisjoint(self.keys) or (bool(self.parts) and bag.issuperset(self.parts))


@dataclass(frozen=True)
class Lexicon:
    phrases: Phrasebook
    kinds: dict[str, str]  # By a word's written form, or a phrase's term: "consumer" shares a stem with "consume".
    meanings: dict[str, str]
    spellings: dict[str, set[str]]  # The stems of all the words with one meaning.
    opposites: dict[str, set[str]]
    implied: dict[str, list[str]]
    hints: dict[str, list[str]]
    signed: frozenset[str]
    headings: frozenset[str]
    ratios: dict[str, list[str]]
    differences: dict[str, list[str]]


@cache
def lexicon() -> Lexicon:
    data: dict[str, Any] = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))

    def listed(text: str) -> list[str]:
        return [phrase.strip() for phrase in text.split("|")]

    def term(phrase: str) -> str:
        return _KNOWN + " ".join(token.term for token in tokens(phrase))

    kinds = [(phrase, kind) for kind, text in data["kinds"].items() for phrase in listed(text)]
    alike = [listed(group) for group in data["meanings"]["alike"]]
    others = [*listed(data["plain"]["words"]), *(phrase for group in alike for phrase in group)]
    meanings = {term(phrase): term(group[0])[1:] for group in alike for phrase in group}
    opposites: dict[str, set[str]] = {}
    for pair in data["meanings"]["opposed"]:
        first, second = (meanings.get(term(phrase), term(phrase)[1:]) for phrase in listed(pair))
        opposites.setdefault(first, set()).add(second)
        opposites.setdefault(second, set()).add(first)
    return Lexicon(
        Phrasebook([*metric_names(), *((phrase, term(phrase)) for phrase in [*dict(kinds), *others])]),
        {form: kind for phrase, kind in reversed(kinds) for form in _forms(phrase) or [term(phrase)]}
        | dict.fromkeys(listed(data["plain"]["words"]), "plain"),
        meanings,
        {term(group[0])[1:]: {token.term for phrase in group for token in tokens(phrase)} for group in alike},
        opposites,
        data["implied"],
        {
            meanings.get(term(word), term(word)[1:]): [METRIC + m for m in metrics]
            for word, metrics in data["hints"].items()
        },
        frozenset(METRIC + metric for metric in listed(data["line_items"]["signed"])),
        frozenset(METRIC + metric for metric in listed(data["line_items"]["headings"])),
        data["ratios"],
        data["differences"],
    )


def _forms(word: str) -> list[str]:
    """The regular inflections of one English word."""
    if not re.fullmatch(r"[a-z]+", word):
        return []
    if len(word) < 3 or word in ("not", "the", "can", "her", "may", "will", "but", "its", "who", "for"):
        return [word]
    stems = (word, word[:-1] if word.endswith("e") else word + word[-1])
    plural = f"{word}es" if word.endswith(("s", "sh", "ch", "o")) else f"{word}s"
    spelt_with_i = [word[:-1] + ending for ending in ("ies", "ied")] if word.endswith("y") else []
    return [word, plural, *(stem + ending for stem in stems for ending in ("ed", "ing")), *spelt_with_i]


def words_in(text: str, skipped: Sequence[Span] = ()) -> list[Word]:
    """The words of `text` outside the `skipped` spans. Function words are left out."""
    text = narrow(text)
    stems = [token for token in tokens(text) if not any(start <= token.start < end for start, end in skipped)]
    merged = lexicon().phrases.merge(stems)
    names = [] if text.isascii() else [found.start() for found in _CHINESE_NAME.finditer(text)]
    words = []
    for index, token in enumerate(merged):
        if _is_han(token):
            words.append(_character(merged, index, is_name=token.start in names or token.start - 1 in names))
        elif word := _word(text[token.start : token.end], token.term, opens=not text[: token.start].strip(" \"“'(•*-")):
            words.append(word._replace(start=token.start, end=token.end, kind=_kind_in_place(text, token, word.kind)))
    return words


def _kind_in_place(text: str, token: Token, kind: str) -> str:
    """Neighbours can show that a word is part of a name, as in "Greater China", or that it is not."""
    after = text[token.end : token.end + 20]
    if not text[token.start].isupper() or kind == "metric":
        return kind
    if (
        kind in (*DIRECTIONS, "absolute", "hedge", "forecast")
        and re.match(r" [A-Z][a-z]", after)
        and not text.istitle()
    ):
        return "name"
    if kind in ("plain", "slight") and token.start == 0 and re.match(r" [A-Z][a-z]|['’]s\b", after):
        return "name"
    if kind == "filler" and re.match(r" (?:segment|division|unit)", after):
        return "name"
    describes_a_noun = (
        token.start == 0
        and text[1 : token.end].islower()
        and re.match(r" [a-z]{4,}(?<![sd])\b(?<!said|sold|paid|took|will|must|have|were|also|does)", after)
    )
    return "plain" if kind == "name" and describes_a_noun else kind


def is_chinese(text: str) -> bool:
    return any("一" <= character <= "鿿" for character in text)


def _is_han(token: Token) -> bool:
    return is_chinese(token.term[0])


def _character(merged: list[Token], index: int, *, is_name: bool) -> Word:
    """Chinese has no spaces, so a character counts as found when it is found beside one of its neighbours."""
    token = merged[index]
    near = merged[max(0, index - 1) : index + 2]
    pairs = tuple(
        left.term + right.term
        for left, right in pairwise(near)
        if left.end == right.start and _is_han(left) and _is_han(right)
    )
    keys = (*pairs, *(_INSIDE + pair for pair in pairs)) or (token.term,)
    return Word("name" if is_name else "han", token.term, token.start, token.end, keys, (*pairs, token.term))


@lru_cache(maxsize=50_000)
def _word(written: str, term: str, *, opens: bool) -> Word | None:
    stems = tuple(token.term for token in tokens(written) if token.term not in ("and", "of", "the", "s", "for", "by"))
    pairs = () if written.isascii() else tuple(left + right for left, right in pairwise(stems))
    if term.startswith(METRIC):
        inside = (_INSIDE + part for part in (*stems, *pairs, *map(_meaning, stems)))
        return Word("metric", term, 0, 0, (term,), (term, *inside), stems if len(stems) > 1 else ())
    kind = lexicon().kinds.get(written.lower()) or lexicon().kinds.get(term, "plain")
    if kind == "function" and written not in ("IT", "WHO"):
        return None
    meaning = lexicon().meanings.get(term, term.removeprefix(_KNOWN))
    if kind in ("plain", "function") and _is_name(written, is_known=term.startswith(_KNOWN), opens=opens):
        kind = "name"
    hints = lexicon().hints.get(meaning, ())
    keys, offers = (meaning, _INSIDE + meaning, *pairs[:1]), (meaning, *stems, *pairs)
    return Word(
        kind,
        meaning,
        0,
        0,
        (*keys, *hints),
        (*offers, *(_HINTED + hint for hint in hints)),
        stems if len(stems) > 1 else (),
    )


def _meaning(stem: str) -> str:
    return lexicon().meanings.get(_KNOWN + stem, stem)


def _is_name(written: str, *, is_known: bool, opens: bool) -> bool:
    """A capital marks a name. On a sentence's first word it does so unless that word is shaped like a common one."""
    if any(map(str.isdigit, written)) or any(map(str.isupper, written[1:])):
        return True
    return written[0].isupper() and not (opens and (is_known or _COMMON_ENDING.search(written)))


def bag_of(words: Iterable[Word]) -> Bag:
    return frozenset(offer for word in words for offer in word.offers)


def opposites_of(word: Word) -> set[str]:
    """The terms that rule it out: those listed, and those made by a prefix, as "overstate" is from "understate"."""
    term = word.term
    swapped = {new + term[len(old) :] for old, new in _OPPOSED_PREFIXES if term.startswith(old) and term != old}
    return lexicon().opposites.get(term, set()) | swapped


def metric_word(metric: str, at: int = 0) -> Word:
    """A line item that a statement implies without naming it."""
    return Word("metric", METRIC + metric, at, at, (METRIC + metric,), (METRIC + metric,))


def number_word(figure: Figure) -> Word:
    """A number that names a thing, as in "five-year facility", is matched like any name."""
    term = f"{figure.value * 12 if figure.unit == 'years' else figure.value:g}"
    return Word("name", term, figure.start, figure.end, (term,), (term,))


def written(text: str, words: Iterable[Word]) -> str:
    """Some words of `text` as a reader would list them: neighbours joined, the rest parted by commas."""
    spans: list[list[int]] = []
    for word in sorted(words, key=lambda word: word.start):
        if spans and word.start - spans[-1][1] <= 1:
            spans[-1][1] = max(word.end, spans[-1][1])
        elif word.end > word.start:
            spans.append([word.start, word.end])
    return ", ".join(dict.fromkeys(f"“{text[start:end]}”" for start, end in spans[:4]))
