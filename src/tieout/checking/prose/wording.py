"""Whether the sources say what a statement in prose says: the same things, joined in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tieout.checking.language.words import DIRECTIONS, lexicon, written
from tieout.checking.passages import Passage
from tieout.checking.prose.alignment import Conflict, aligned
from tieout.checking.prose.parties import other_characters, substitution
from tieout.checking.prose.support import Said, Support, best_support, weight
from tieout.checking.sources import Inquiry
from tieout.evidence.fiscal import When
from tieout.evidence.sentences import Span

_ESSENTIAL = ("name", "metric", "absolute", "qualifier", *DIRECTIONS)
_LEAST_WEIGHT = 1.5
_FOUND_IN_EACH_CLAUSE = 0.6
_NUMERALS = "一二三四五六七八九十"


class _Bar(NamedTuple):
    """What a statement must reach, as shares of its words' weight. Chinese is matched by character, so needs more."""

    found: float
    in_main_sentence: float
    joined: float
    longest_gap: float  # A weight, not a share.


_BAR, _CHINESE_BAR = _Bar(0.65, 0.4, 0.3, 1.5), _Bar(0.75, 0.6, 0.5, 3)


@dataclass(frozen=True, slots=True)
class Reading:
    # "open": the words leave it undecided. "doubtful": they show that the source says less, or something else.
    outcome: Literal["supported", "contradicted", "doubtful", "open"]
    reason: str
    passages: tuple[Passage, ...] = ()
    is_on_topic: bool = True  # Whether they hold half of its words.


def read_against(inquiry: Inquiry, clauses: Sequence[Span], read: dict[Passage, Said]) -> Reading:
    """`clauses` are the parts of the sentence that state no figure."""
    text, sentence = inquiry.text, inquiry.sentence
    supports = [best_support(inquiry, sentence.words_between(*clause), read) for clause in clauses]
    words = [word for support in supports for word in support.claim.words]
    lacking = [word for support in supports for word in support.lacking]
    if weight(lacking) >= 0.75 * weight(words):
        return Reading("open", f"No passage was found about {written(text, words)}.", is_on_topic=False)
    for support in supports:
        if support.conflict and weight(support.elsewhere) <= weight(support.claim.words) / 2:
            return _conflicting(support, support.conflict)
    passages = tuple(dict.fromkeys(said.passage for support in supports for said in support.said))
    nearby = [passage for support in supports for passage in support.nearby]
    for when in (when for clause in clauses for when in sentence.whens_between(*clause)):
        if when.is_dated and not is_dated_alike(when, nearby):
            return Reading("doubtful", f"The passage does not give the date “{text[when.start : when.end]}”.", passages)
    if shortfall := _shortfall(text, supports):
        return Reading("open", shortfall, passages, is_on_topic=weight(lacking) <= weight(words) / 2)
    reworded = written(text, [word for word in lacking if word.kind not in ("slight", "filler")])
    return Reading(
        "supported", f"The passage says the same{f', though without {reworded}' * bool(reworded)}.", passages
    )


def _conflicting(support: Support, conflict: Conflict) -> Reading:
    """Only a sentence that is plainly about the same thing can contradict."""
    differing = [w for w in support.elsewhere if w.kind not in ("slight", "filler") and w != conflict.word]
    is_sure = conflict.rules_out and not set(differing) & set(support.lacking) and weight(differing) <= 1
    return Reading("contradicted" if is_sure else "doubtful", conflict.reason, (support.said[0].passage,))


def _shortfall(text: str, supports: Sequence[Support]) -> str | None:
    """Why the words that were found do not amount to support."""
    words = [word for support in supports for word in support.claim.words]
    lacking = [word for support in supports for word in support.lacking]
    bar = _CHINESE_BAR if any(word.kind == "han" for word in words) else _BAR
    if weight(words) < _LEAST_WEIGHT:
        return "It says too little to be checked."
    if (
        any(word.kind in _ESSENTIAL or word.term in lexicon().opposites for word in lacking)
        or weight(lacking) > (1 - bar.found) * weight(words)
        or any(support.longest_gap > bar.longest_gap or _is_thin(support) for support in supports)
    ):
        return f"Nothing in the nearest passage supports {written(text, lacking)}."
    elsewhere = sum(weight(support.elsewhere) for support in supports)
    links = [link for support in supports for link in support.links]
    if elsewhere > (1 - bar.in_main_sentence) * weight(words) or sum(links) < bar.joined * max(1, len(links)):
        return "Its words are in the source, but are not joined there as the claim joins them."
    return next((swap.reason for support in supports if support.said and (swap := _swap(support))), None)


def _is_thin(support: Support) -> bool:
    whole = weight(support.claim.words)
    return whole >= 2 and weight(support.lacking) > (1 - _FOUND_IN_EACH_CLAUSE) * whole


def _swap(support: Support) -> Conflict | None:
    claim, source = support.claim, support.said[0].worded
    # Other characters are mostly a paraphrase. They are another thing if they count, or are found in another sentence.
    telling = [word for word in support.elsewhere if word.term in _NUMERALS or word not in support.lacking]
    return substitution(claim, source, support.lacking) or other_characters(
        claim, source, aligned(claim, source), telling
    )


def is_dated_alike(when: When, passages: Sequence[Passage]) -> bool:
    """Whether the passages give at least as much of a date as the claim does."""
    stated = [found for passage in passages for found in passage.sentence.whens]
    years = {found.day.year if found.day else found.year for found in stated}
    if not when.day:
        return when.year in years and (not when.closes or any(s.closes == when.closes or s.day for s in stated))
    if when.exact:
        days = {(s.day.month, s.day.day) if s.day and s.exact else s.month_day for s in stated}
        return when.day.year in years and (when.day.month, when.day.day) in days
    return any(s.day and (s.day.year, s.day.month) == (when.day.year, when.day.month) for s in stated)
