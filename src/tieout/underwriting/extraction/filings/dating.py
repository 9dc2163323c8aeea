"""The period that each figure of a list is for, where a sentence gives several "respectively"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period, dates_in, period_in
from tieout.underwriting.extraction.filings.sentence import Sentence

_LISTED = re.compile(r",? ?(?:and )?(?:approximately )?(?:us)?")
_YEAR = re.compile(r"\b20\d\d\b(?! (?:[A-Z]|notes))")  # Not the year in a loan's name.
_SPANS = re.compile(r"\b(three|six|nine)(?=(?:-? and (?:six|nine|twelve))?[- ]months?\b)")
_MONTHS = {"three": 3, "six": 6, "nine": 9}


def listed_from(sentence: Sentence, figures: Sequence[Figure]) -> list[Figure]:
    """The first of the figures, and those that only a comma or "and" parts from it."""
    gaps = (sentence.between(a.end, b.start) for a, b in pairwise(figures))
    apart = (n for n, gap in enumerate(gaps, 1) if not _LISTED.fullmatch(gap))
    return list(figures[: next(apart, len(figures))])


def periods_named(text: str) -> list[Period]:
    """In the order written. In "June 30, 2025 and 2026", the second year takes its day from the first."""
    first = period_in(text)
    if not first:
        return []
    days = {found.end: found.day for found in dates_in(text) if found.day}
    ends: list[Period] = []
    for year in _YEAR.finditer(text):
        number, earlier = int(year[0]), ends[-1].end if ends else first.end
        ends.append(Period(number, days.get(year.end()) or _in_year(earlier, number), first.months))
    ends = list(dict.fromkeys(ends))
    spans = list(dict.fromkeys(_MONTHS[span] for span in _SPANS.findall(folded(text))))
    if len(ends) == 1 and len(spans) > 1:
        return [replace(ends[0], months=months) for months in spans]
    return [replace(period, months=spans[0]) if spans else period for period in ends]


def latest_of(listed: Sequence[Figure], periods: Sequence[Period]) -> tuple[Figure, Period] | None:
    """The figure for the latest period, if there is a period for each figure."""
    if len(periods) != len(listed):
        return None
    pairs = zip(listed, periods, strict=True)
    return max(pairs, key=lambda pair: (pair[1].year, pair[1].end or date.min, -(pair[1].months or 12)))


def latest_balance(sentence: Sentence, member: Figure) -> tuple[Figure, Period] | None:
    """Of a pair of balances at two dates, of which `member` is one, the later and its date."""
    pairs = (pair for pair in pairwise(sentence.of_kind(member.kind)) if member in pair)
    pair = next((pair for pair in pairs if len(listed_from(sentence, pair)) == 2), None)
    return latest_of(pair, [Period(p.year, p.end) for p in periods_named(sentence.text)]) if pair else None


def _in_year(day: date | None, year: int) -> date | None:
    return day and date(year, day.month, min(day.day, 28) if day.month == 2 else day.day)
