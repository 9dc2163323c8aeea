"""Days that a deck or a mail gives without their year."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from tieout.checking.mentions import Mention, mentions_of
from tieout.evidence.document import Block, Document
from tieout.evidence.numbers import Figure
from tieout.evidence.periods import dates_in

_LOOKS_BACK = timedelta(90)  # A paper about a plan speaks of the months ahead more than of those behind.


def yearless_days(document: Document, written: date) -> Iterator[Mention]:
    for number, block in enumerate(document.blocks):
        if not block.hidden and block.kind != "margin" and (days := list(_days(block, written))):
            yield from (mention for mention in mentions_of(document, number, block, days) if mention.figure in days)


def _days(block: Block, written: date) -> Iterator[Figure]:
    earliest = written - _LOOKS_BACK
    for found in dates_in(block.text):
        if not found.month_day:
            continue
        year = earliest.year + (found.month_day < (earliest.month, earliest.day))
        alone = any((cell.start, cell.end) == (found.start, found.end) for cell in block.cells)
        label = block.text[: block.cells[0].end] if block.cells and block.cells[0].end < found.start else ""
        with suppress(ValueError):  # No such day.
            day = date(year, *found.month_day)
            yield Figure(found.start, found.end, "date", day.toordinal(), label=label, alone=alone)
