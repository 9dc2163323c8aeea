"""Management's guidance for a full year's revenue. Of a range, the middle is taken."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.statements import Statement

_RANGE = re.compile(r"\s?(?:-|–|—|to|and)\s?(?:us)?")
_WIDEST_RANGE = 2  # Its top over its bottom.


def guidance(filing: Filing) -> Iterator[Statement]:
    for sentence in filing.sentences("guidance.anchors"):
        sums = sentence.of_kind("money")
        for low, following in zip(sums, [*sums[1:], None], strict=False):
            if _is_guided(sentence, low):
                high = following if following and _is_range(sentence, low, following) else low
                middle = replace(low, value=(low.value + high.value) / 2)
                if statement := filing.figure_statement("forecast_revenue", middle, sentence.quote(low.start)):
                    yield statement.changed(status="claimed", parts=() if high is low else (low.value, high.value))
                break


def _is_guided(sentence: Sentence, figure: Figure) -> bool:
    leading, heading = sentence.between(sentence.start, figure.start), folded(sentence.heading)
    phrase = sentence.phrase(figure)
    # The span named last before the figure is its own: a sentence may guide for a quarter and then for the year.
    part, whole = (
        max((found.end() for found in cues(path).finditer(leading)), default=0)
        for path in ("guidance.part_year", "guidance.whole_year")
    )
    setting = f"{sentence.words} ; {heading}"
    is_set_in_a_year = cues("guidance.year").search(setting) and not cues("guidance.part_year").search(setting)
    is_yearly = whole > part or (not part and is_set_in_a_year)
    return bool(
        is_yearly
        and cues("guidance.revenue").search(phrase)
        and cues("guidance.of_the_company").search(phrase)
        and cues("guidance.cues").search(f"{heading} ; {leading}")
        and not cues("guidance.unless").search(phrase)
        and not cues("guidance.earlier").search(phrase)
    )


def _is_range(sentence: Sentence, low: Figure, high: Figure) -> bool:
    is_joined = _RANGE.fullmatch(sentence.between(low.end, high.start))
    return bool(is_joined) and low.value < high.value <= _WIDEST_RANGE * low.value
