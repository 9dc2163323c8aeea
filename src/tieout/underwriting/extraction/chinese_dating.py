"""When a Chinese document was made, and which period Chinese accounts report on."""

import re
from datetime import date

from tieout.checking.language.cues import folded
from tieout.evidence.document import Document
from tieout.evidence.figures import figures_of
from tieout.evidence.periods import Period, dates_in, period_in
from tieout.underwriting.cues import Cues, data_file

_LABELLED, _SEALED, _MAIN_LINES = (Cues(*data_file("documents")["dating"][key]) for key in ("label", "seal", "lines"))
_AUDITED = re.compile(r"我们审[计阅]了[^。]{0,60}?(20\d\d\s?年度)")
_OPENING_BLOCKS, _CLOSING_BLOCKS = 12, 8
_SHORT_LINE = 50  # Characters.


def day_made(document: Document) -> date | None:
    """The day that is labelled as its date, that is written by its seals, or that has a line to itself."""
    lines = [block.text for block in document.blocks if block.kind != "margin"]
    for text in (*lines[:_OPENING_BLOCKS], *lines[-_CLOSING_BLOCKS:]):
        for mention in dates_in(text):
            if mention.day and _LABELLED.search(text[: mention.start]):
                return mention.day
    sealed = [text for text in lines if _SEALED.search(folded(text))]
    outer = (*lines[: _OPENING_BLOCKS // 2], *reversed(lines[-_CLOSING_BLOCKS:]))
    short = [text for text in outer if len(text) < _SHORT_LINE and not re.search("[。\t]|日期|时间", text)]
    days = (mention.day for text in (*reversed(sealed), *short) for mention in dates_in(text))
    return next(filter(None, days), None)


def period_reported(document: Document, title: str) -> Period | None:
    """The latest that its main lines give or, if their columns have no dates, the one in its title or its audit."""
    rows = (block for block in document.blocks if block.kind == "row" and _MAIN_LINES.search(block.text))
    periods = [f.period for block in rows for f in figures_of(document, block) if f.period and not f.period.forecast]
    audited = next((found[1] for block in document.blocks if (found := _AUDITED.search(block.text))), "")
    if (
        not periods
        and (year := re.search(r"20\d\d\s?年.*|(?<=报[告表])20\d\d", f"{title} ; {audited}"))
        and (named := period_in(year[0]))
    ):
        periods = [named]
    # The law makes every company's year the calendar year.
    ended = (period if period.end else Period(period.year, date(period.year, 12, 31), 12) for period in periods)
    return max(ended, key=lambda period: (period.end, period.months or 0), default=None)
