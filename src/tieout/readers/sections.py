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
_HEADS_NOTHING = re.compile(r"\([^()]*\)$|commitments and contingen|contingencies and commit", re.I)
_GRAND_TOTAL = re.compile(r"total (?:assets|liabilities(?: and .*)?)$", re.I)
_PROFIT = re.compile(
    r"(?:operating|gross|net) (?:income|profit|margin|earnings|loss)|(?:income|earnings|loss) (?:before|from op)", re.I
)
_COSTS = re.compile(r"(?:expenses|costs?(?: of \w+)?):?$", re.I)
_FILLER = frozenset({"total", "net", "and", "of", "the", "from", "for", "in", "by", "cash", "flows", "flow", "loss"})
_INDENT = 1.5  # Points.
_DEEPEST = 20


@dataclass(slots=True)
class _Heading:
    text: str
    left: float
    rows_left: float | None = None  # Where the first line under it starts, once it has a row.

    @property
    def rank(self) -> int:
        """At one indent, capitals stand over small letters, and a title over a line that ends in a colon."""
        return 2 * self.text.isupper() + (not self.text.endswith(":"))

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
        is_last = False
        if not is_subheading(row):
            is_last = _enter_row(open_, text, left)
        elif not _HEADS_NOTHING.match(text):
            _enter_heading(open_, _Heading(text, left))
        yield tuple(heading.text for heading in open_)
        if is_last:
            open_.pop()


def _enter_heading(open_: list[_Heading], new: _Heading) -> None:
    while open_ and open_[-1].rows_left is not None and open_[-1].left >= new.left - _INDENT:
        if open_[-1].left < new.left + _INDENT and open_[-1].rank > new.rank:
            break
        open_.pop()
    open_[_DEEPEST:] = []  # A long list of single words is no hierarchy.
    open_.append(new)


def _enter_row(open_: list[_Heading], label: str, left: float) -> bool:
    """Close the sub-headings that a row stands outside of, and say whether it is the last under the next."""
    unlabelled = is_value(label) and not is_year(label)
    is_total = unlabelled or bool(_TOTAL.match(label))
    is_plain_total = is_total and not _words(label)
    if (named := _totalled(label, open_)) is not None:
        del open_[named + 1 :]
        return True
    while open_ and not is_plain_total and _is_outside(open_[-1], label, left):
        open_.pop()
    follows_rows = bool(open_) and open_[-1].rows_left is not None and not is_period(open_[-1].text)
    for heading, next_left in zip(open_, [*(inner.left for inner in open_[1:]), left], strict=False):
        if heading.rows_left is None and not unlabelled:
            heading.rows_left = next_left
    return follows_rows and is_total and (is_plain_total or not open_[-1].indents)


def _is_outside(heading: _Heading, label: str, left: float) -> bool:
    if heading.rows_left is None or is_period(heading.text):
        return False
    outdented = heading.indents and left <= heading.left + _INDENT
    return outdented or bool(_GRAND_TOTAL.match(label) or (_PROFIT.match(label) and _COSTS.search(heading.text)))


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
            start = int(not is_value(row.slots[0].text) or is_year(row.slots[0].text))
            cells = (replace(slot, header=_with_date(slot.header, named)) for slot in row.slots[start:])
            row = replace(row, slots=(*row.slots[:start], *cells))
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
