"""A follow-up such as "And in 2020?", made whole by the question before it."""

import re

from tieout.checking.language.words import words_in
from tieout.evidence.fiscal import whens_in
from tieout.researching.phrasing import asks_for_a_figure, comparison_in, names_in, topic_words

_GOES_ON = re.compile(
    r"^\W*(?:and|what about|how about|same for|the same for)\b(?: (?:in|for|its|their|the))*\s*|^那么?", re.I
)
_REFERS = re.compile(r"\b(?P<owns>its|their|the company['’]s)\b|\b(?:it|they|the company)\b|该公司|它们?", re.I)


def made_whole(question: str, before: str) -> str:
    """Where the follow-up names only a period, a company or a measure, it takes the place of the earlier one."""
    rest = _GOES_ON.sub("", question).strip(" ?？呢")
    words, names = topic_words(rest), names_in(before)
    periods, earlier = ([when for when in whens_in(text) if when.is_dated] for text in (rest, before))
    is_a_fragment = (
        bool(_GOES_ON.match(question) or question.rstrip("?？").endswith("呢"))
        and len(earlier) < 2
        and asks_for_a_figure(before)
    )
    measures = [word for word in words_in(before) if word.kind == "metric"]
    if is_a_fragment and not re.match(r"(?:what|why|how|who|when|did|does|is|was)\b", rest, re.I):
        whole, named = before, names_in(f"of {rest}")
        if any(word.kind == "metric" for word in words) and measures:
            whole = whole.replace(before[measures[0].start : measures[-1].end], rest[words[0].start : words[-1].end])
        elif named and names and not comparison_in(before):
            whole = whole.replace(names[0], named[0])
        elif words:
            whole = ""
        if whole and periods:
            period = rest[periods[0].start : periods[0].end]
            whole = (
                whole.replace(before[earlier[0].start : earlier[0].end], period) if earlier else f"{whole} ({period})"
            )
        if whole:
            return whole
    if names and not names_in(question) and (refers := _REFERS.search(question)):
        return question[: refers.start()] + names[0] + "'s" * bool(refers["owns"]) + question[refers.end() :]
    return question
