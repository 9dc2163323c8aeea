"""Management's guidance for a full year's revenue. Of a range, the middle is taken."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.checking.language.cues import folded
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import period_in
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.statements import Statement

_RANGE = re.compile(r"\s?(?:-|–|—|to|and)\s?(?:us)?")
_HEADING_BLOCKS = 3
_WIDEST_RANGE = 2  # Its top over its bottom.


def guidance(filing: Filing) -> Iterator[Statement]:
    yield from _tabled(filing)
    for sentence in filing.sentences("guidance.anchors"):
        sums = sentence.of_kind("money")
        for low, following in zip(sums, [*sums[1:], None], strict=False):
            if _is_guided(sentence, low):
                yield from _middle(filing, sentence, low, following)
                break


def _tabled(filing: Filing) -> Iterator[Statement]:
    """Under a heading of guidance, a row of revenue with a column for a whole year."""
    for number in filing.blocks_with("guidance.anchors"):
        block, mentions = filing.document.blocks[number], filing.by_block.get(number, [])
        setting = " ; ".join([folded(block.section), *filing.texts[max(0, number - _HEADING_BLOCKS) : number]])
        is_revenue = block.cells and cues("guidance.row").rank(folded(block.text[: block.cells[0].end])) is not None
        if is_revenue and cues("guidance.heading").search(setting):
            sums = [m.figure for m in mentions if m.figure.kind == "money" and _is_a_coming_year(filing, m.figure)]
            row = Sentence(filing.document, number, 0, len(block.text), tuple(sums))
            if sums and len({figure.column for figure in sums}) == 1:
                yield from _middle(filing, row, sums[0], next(iter(sums[1:]), None))


def _is_a_coming_year(filing: Filing, figure: Figure) -> bool:
    column = folded(figure.column)
    period = period_in(figure.column)
    is_ahead = period and filing.issued and period.year >= filing.issued.year and not figure.alone
    return bool(is_ahead) and not cues("guidance.part_year").search(column)


def _middle(filing: Filing, sentence: Sentence, low: Figure, following: Figure | None) -> Iterator[Statement]:
    high = following if following and _is_range(sentence, low, following) else low
    middle = replace(low, value=(low.value + high.value) / 2)
    if statement := filing.figure_statement("forecast_revenue", middle, sentence.quote(low.start)):
        yield statement.changed(status="claimed", parts=() if high is low else (low.value, high.value))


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
