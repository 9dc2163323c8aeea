"""What the lines with no figures in a table say of the rows under them: their sub-heading, and their date."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tieout.evidence.figures import is_value, is_year
from tieout.evidence.periods import dates_in, is_period, period_in
from tieout.readers.pieces import Piece

_TOTAL = re.compile(r"(?:sub)?totals?\b|consolidated\b|net cash\b|.*\btotal$|合计|.*[合总]计$", re.I)
_BALANCE = re.compile(r".*\b(?:balances?|outstanding|unvested|non-?vested)\b|(?:as of |at )?\w+ \d\d?, \d{4}$", re.I)
_OPENS_WITH_PERIOD = re.compile(r"(?:for the )?(?:(?:fiscal )?year|quarter|\w+ months) ended \w+ \d\d?, \d{4}", re.I)
_FILLER = frozenset({"total", "net", "and", "of", "the", "from", "for", "in", "by", "cash", "flows", "flow", "loss"})
_INDENT = 1.5  # Points.


@dataclass(slots=True)
class _Heading:
    text: str
    left: float
    rows_left: float | None = None  # Where the first row under it starts.

    @property
    def indents(self) -> bool:
        return self.rows_left is not None and self.rows_left > self.left + _INDENT


def is_subheading(row: Piece) -> bool:
    return len(row.slots) == 1 and row.slots[0].column is None and (is_year(row.text) or not is_value(row.text))


def subheadings(rows: Sequence[Piece]) -> Iterator[tuple[str, ...]]:
    """For each row, the sub-headings that govern it, outermost first. A total or an outdent ends one."""
    open_: list[_Heading] = []
    for row in rows:
        left, text = row.slots[0].left if row.role == "cells" else 0, row.slots[0].text
        if is_subheading(row) and text.startswith("(") and text.endswith(")"):
            yield tuple(heading.text for heading in open_)  # A note, such as "(unaudited)".
            continue
        if is_subheading(row):
            while open_ and open_[-1].rows_left is not None and open_[-1].left >= left - _INDENT:
                closed = open_.pop()
                if text.endswith(":") and closed.text.endswith(":") and open_ and not open_[-1].text.endswith(":"):
                    break  # One of several under a plainer heading at the same indent.
            open_.append(_Heading(text, left))
            yield tuple(heading.text for heading in open_)
            continue
        unlabelled = is_value(text) and not is_year(text)
        is_total = bool(_TOTAL.match(text))
        named = _totalled(text, open_) if is_total or (open_ and open_[-1].rows_left is not None) else None
        if named is not None:
            del open_[named + 1 :]
        while named is None and open_ and open_[-1].indents and left <= open_[-1].left + _INDENT:
            if is_total and not _words(text):
                break
            open_.pop()
        yield tuple(heading.text for heading in open_)
        ends_last = open_ and open_[-1].rows_left is not None and (is_total or unlabelled)
        for heading in open_:
            heading.rows_left = left if heading.rows_left is None and not unlabelled else heading.rows_left
        ends_last = ends_last and (not open_[-1].indents or not _words(text))
        if named is not None or (ends_last and not is_period(open_[-1].text)):
            open_.pop()


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z]{2,}", text.lower()) if word not in _FILLER}


def _totalled(label: str, open_: list[_Heading]) -> int | None:
    """Which open sub-heading a row sums up, as "Total current assets" does "Current assets:"."""
    words = _words(label)
    for n in reversed(range(len(open_))):
        named = _words(open_[n].text)
        if named and (named == words or (named < words and label.lower().startswith("net cash"))):
            return n if _TOTAL.match(label) or open_[n].indents else None
    return None


def dated(rows: Sequence[Piece]) -> list[Piece]:
    """Rows with the date that a line above them gives, as one more level of each undated column's header."""
    result, date = [], ""
    for row, span in zip(rows, _between_balances(rows), strict=True):
        corner = "" if is_value(row.slots[0].text) else row.slots[0].header
        if is_subheading(row):
            date = row.text.rstrip(":") if is_period(row.text) else date
        elif opening := _OPENS_WITH_PERIOD.match(row.slots[0].text):
            date = opening[0]
        elif named := span or date or (corner if is_period(corner) and period_in(corner) else ""):
            cells = (replace(slot, header=_with_date(slot.header, named)) for slot in row.slots[1:])
            first = row.slots[0]
            is_cell = is_value(first.text) and not is_year(first.text)
            row = replace(
                row, slots=(replace(first, header=_with_date(first.header, named)) if is_cell else first, *cells)
            )
        result.append(row)
    return result


def _with_date(header: str, date: str) -> str:
    return header if period_in(header) and period_in(date) else f"{date} {header}".strip()


def _between_balances(rows: Sequence[Piece]) -> list[str]:
    """The movements between two dated balances belong to the time between them."""
    spans = [""] * len(rows)
    opening = None
    for n, row in enumerate(rows):
        label = row.slots[0].text
        mention = next(dates_in(label), None) if len(row.slots) > 1 and _BALANCE.match(label) else None
        if mention and mention.day:
            written = label[mention.start : mention.end]
            if opening and opening[1] < mention.day:
                spans[opening[0] + 1 : n] = [f"{opening[2]} to {written}"] * (n - opening[0] - 1)
            opening = n, mention.day, written
    return spans
