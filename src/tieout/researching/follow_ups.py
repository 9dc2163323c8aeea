"""A follow-up such as "And in 2020?", made whole by the question before it."""

import re

from tieout.checking.language.words import words_in
from tieout.evidence.fiscal import whens_in
from tieout.researching.phrasing import asks_for_a_figure, comparison_in, names_in, topic_of, topic_words

_GOES_ON = re.compile(
    r"^\W*(?:and|what about|how about|(?:the )?same for)\b(?: (?:in|for|its|their|the))*\s*|^那么?", re.I
)
_REFERS = re.compile(r"\b(?P<owns>its|their|the company['’]s)\b|\b(?:it|they|the company)\b|该公司|它们?", re.I)
_ONLY_ASKS = re.compile(r"(?:when|why|where|who)(?: is that| was that)?|为什么|什么时候", re.I)
_ASKS_ANEW = re.compile(r"(?:what|why|how|who|when|did|does|is|was)\b", re.I)
_YEAR_BEFORE = re.compile(r"(?:a )?year (?:before|earlier)|(?:prior|previous) year|[前上]一?年", re.I)


def made_whole(question: str, before: str) -> str:
    rest, names = _GOES_ON.sub("", question).strip(" ?？呢"), names_in(before)
    if _ONLY_ASKS.fullmatch(rest):
        return f"{rest.capitalize()}: {topic_of(before)}?"
    is_a_fragment = (_GOES_ON.match(question) or question.rstrip("?？").endswith("呢")) and not _ASKS_ANEW.match(rest)
    if is_a_fragment and asks_for_a_figure(before) and (whole := _put_into(before, rest)):
        return whole
    if names and not names_in(question) and (refers := _REFERS.search(question)):
        return question[: refers.start()] + names[0] + "'s" * bool(refers["owns"]) + question[refers.end() :]
    return question


def _put_into(before: str, fragment: str) -> str | None:
    """A period, a company or a measure takes the place of the earlier one."""
    periods, earlier = ([text[w.start : w.end] for w in whens_in(text) if w.is_dated] for text in (fragment, before))
    if len(earlier) > 1:
        return None
    if earlier and _YEAR_BEFORE.fullmatch(fragment):
        return before.replace(earlier[0], re.sub(r"\d{2,4}(?!.*\d)", lambda year: str(int(year[0]) - 1), earlier[0]))
    words, named, names = topic_words(fragment), names_in(f"of {fragment}"), names_in(before)
    measures = [word for word in words_in(before) if word.kind == "metric"]
    if measures and any(word.kind == "metric" for word in words):
        before = before.replace(before[measures[0].start : measures[-1].end], topic_of(fragment))
    elif named and names and not comparison_in(before):
        before = before.replace(names[0], named[0])
    elif words or not periods:
        return None
    if periods:
        return before.replace(earlier[0], periods[0]) if earlier else f"{before} ({periods[0]})"
    return before
