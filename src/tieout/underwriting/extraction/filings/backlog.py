"""Backlog or remaining performance obligations, from a sentence or from the total of their schedule."""

from collections.abc import Iterator
from datetime import date

from tieout.checking.language.cues import folded
from tieout.evidence.periods import Period
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.dating import latest_balance
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.vocabulary import cues
from tieout.underwriting.extraction.ranker import HINTED
from tieout.underwriting.extraction.statements import Statement

_SCHEDULE_BLOCKS = 8  # From the words that introduce it.


def backlog(filing: Filing) -> Iterator[Statement | None]:
    for sentence in filing.sentences("backlog.anchors"):
        sums = (figure for figure in sentence.of_kind("money") if sentence.says("backlog.cues", figure))
        if figure := next((figure for figure in sums if not sentence.says("backlog.unless", figure)), None):
            days = (date.fromordinal(int(day.value)) for day in sentence.of_kind("date"))
            day = next((day for day in days if not filing.issued or day <= filing.issued), None)
            period = Period(day.year, day) if day else None
            if paired := latest_balance(sentence, figure):
                figure, period = paired
            yield filing.figure_statement("backlog", figure, sentence.quote(figure.start), period=period)
    yield from _tabled(filing)


def _tabled(filing: Filing) -> Iterator[Statement | None]:
    for number in filing.blocks_with("backlog.anchors"):
        for mention in filing.by_block.get(number, ()):
            figure = mention.figure
            is_named = any(field_specs()["backlog"].rows.rank(label) is not None for label in mention.labels)
            if is_named and figure.alone and figure.kind in ("money", "number") and figure.period:
                period = Period(figure.period.year, figure.period.end)
                if not filing.issued or (period.end or date(period.year, 1, 1)) <= filing.issued:
                    yield filing.figure_statement("backlog", figure, mention.evidence(), period=period)
        if filing.document.blocks[number].kind == "heading" and cues("backlog.name").search(filing.texts[number]):
            totals = [
                mention
                for row in range(number, number + _SCHEDULE_BLOCKS)
                for mention in filing.by_block.get(row, ())
                if mention.figure.kind == "money"
                and cues("backlog.total").rank(folded(mention.figure.column)) is not None
            ]
            whole = [m for m in totals if len(totals) == 1 or cues("backlog.total").search(folded(m.figure.label))]
            yield from (filing.figure_statement("backlog", m.figure, m.evidence(), score=HINTED) for m in whole[:1])
