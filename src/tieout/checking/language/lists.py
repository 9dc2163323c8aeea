"""Lists that run in step: "$7, $6 and $5 million in 2025, 2024 and 2023, respectively"."""

import re
from dataclasses import replace
from itertools import pairwise

from tieout.checking.language.assertions import LISTED, Assertion, Sentence
from tieout.evidence.fiscal import When, completed
from tieout.evidence.sentences import Span

_RESPECTIVELY = re.compile(r"respectively|分别")
_ENDS_A_SUBJECT = re.compile(r"\b(?:were|was|are|is|totall?ed|of|accounted|represented|amounted)\b|分别")


def with_parts_shared(text: str, listed: list[When]) -> tuple[When, ...]:
    """In "years ended May 31, 2021 and 2020" and "three and six months ended June 30", periods share their parts."""
    whens = listed[:1]
    for when in listed[1:]:
        before = whens[-1]
        if LISTED.fullmatch(text, before.end, when.start) and not when.back:
            day = (before.day.month, before.day.day) if before.day and before.exact else None
            when = completed(when, replace(before.length, month_day=day))
            if not before.is_dated:
                whens[-1] = completed(before, When(year=when.year, day=when.day, exact=when.exact))
        whens.append(when)
    return tuple(whens)


def paired(sentence: Sentence, found: list[Assertion]) -> list[Assertion]:
    """The assertions of a clause whose figures run in step with periods or subjects. Empty if they do not."""
    runs = [[found[0]]]
    for before, assertion in pairwise(found):
        if not LISTED.fullmatch(sentence.text, before.figure.end, assertion.figure.start):
            runs.append([])
        runs[-1].append(assertion)
    whens = [when for when in sentence.whens_between(*found[0].clause) if when.is_dated]
    lists_periods = any(LISTED.fullmatch(sentence.text, first.end, second.start) for first, second in pairwise(whens))
    if len(runs) == len(found) or not (lists_periods or _RESPECTIVELY.search(sentence.text, *found[0].clause)):
        return []
    result: list[Assertion] = []
    for index, run in enumerate(runs):
        shared = replace(run[0], words=run[0].words + (run[-1].words if len(run) > 1 else ()), since=None)
        if result and not shared.subject:
            shared = replace(shared, words=result[0].words + shared.words)
        if len(whens) >= len(run) > 1 and len(whens) % len(run) == 0:
            own = whens[index * len(run) :] if len(whens) >= (index + 1) * len(run) else whens
            result += (replace(shared, figure=a.figure, when=when) for a, when in zip(run, own, strict=False))
        else:
            result += _by_subject(sentence, replace(shared, when=shared.when or next(iter(whens), None)), run)
    return result


def _by_subject(sentence: Sentence, shared: Assertion, run: list[Assertion]) -> list[Assertion]:
    if len(run) == 1:
        return [shared]
    start, end = shared.clause
    subjects = _listed(sentence, run[-1].figure.end, end, len(run)) or _listed(
        sentence, start, shared.figure.start, len(run)
    )
    if not subjects:  # Which figure is whose is not known, so none can support a claim.
        return [replace(shared, figure=assertion.figure, words=()) for assertion in run]
    unlisted = [word for word in shared.words if not subjects[0][0] <= word.start < subjects[-1][1]]
    return [
        replace(shared, figure=assertion.figure, words=(*unlisted, *sentence.words_between(*subject)))
        for assertion, subject in zip(run, subjects, strict=True)
    ]


def _listed(sentence: Sentence, start: int, end: int, count: int) -> list[Span]:
    """The spans of the last `count` things listed in a stretch. The first is taken to be as long as the last."""
    dates = {when.end for when in sentence.whens}
    partings = [found for found in sentence.marks(LISTED, start, end) if found.start() not in dates]
    closing = max((n for n, found in enumerate(partings) if found[0].strip() not in (",", "、")), default=len(partings))
    chosen = partings[: closing + 1][1 - count :]
    if len(chosen) != count - 1:
        return []
    verb = _ENDS_A_SUBJECT.search(sentence.text, chosen[-1].end(), end)
    before = sentence.words_between(start, chosen[0].start())
    after = sentence.words_between(chosen[-1].end(), verb.start() if verb else end)
    if not (width := min(len(before), len(after))):
        return []
    return list(pairwise([before[-width].start, *(found.start() for found in chosen), after[width - 1].end]))
