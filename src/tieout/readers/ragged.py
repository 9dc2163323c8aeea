"""Tables converted from web pages, which lose their empty cells and so the line between a header and its numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tieout.evidence.figures import is_value
from tieout.readers.pieces import Slot, in_columns
from tieout.readers.tables import mend

_SPANS_ALL = re.compile(r"\b(?:ended|ending|as of|months|year)\b|^\w+ \d\d?,$", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")


def lined_up(rows: Sequence[list[str]]) -> list[tuple[Slot, ...]]:
    """Each row's cells in their columns. Where rows differ in length, the count of their numbers places them."""
    placed = [in_columns(row) for row in rows]
    if len({len(row) for row in rows}) == 1:
        return placed
    mended = [mend(row) for row in placed]
    counts = Counter(len(row) - 1 for row in mended if _has_amounts(row))
    if not counts:
        return placed
    columns = max(counts, key=lambda count: (counts[count], count))
    return [_body(row, columns) if _has_amounts(row) else _header(row, columns) for row in mended]


def _has_amounts(row: Sequence[Slot]) -> bool:
    return any(is_value(slot.text) and not _YEAR.fullmatch(slot.text) for slot in row[1:])


def _body(row: Sequence[Slot], columns: int) -> tuple[Slot, ...]:
    if is_value(row[0].text) and len(row) == columns:  # A total with no label.
        return _spread(row, 1, 1)
    # A row that has lost a number cannot say which, so its others stand under no header.
    return _spread(row[:1], 0, 1) + _spread(row[1:], 1 if len(row) == columns + 1 else columns + 1, 1)


def _header(row: Sequence[Slot], columns: int) -> tuple[Slot, ...]:
    if len(row) <= 1:
        return _spread(row, 1, columns) if row and _SPANS_ALL.search(row[0].text) else _spread(row, 0, 1)
    opens_with_corner = row[0].text.startswith("(") or columns % len(row)
    heads = row[1:] if opens_with_corner else row
    if columns % len(heads):
        return _spread(row, -len(row), 1)  # Which columns these span is not known, so they head none.
    return _spread(row[: len(row) - len(heads)], 0, 1) + _spread(heads, 1, columns // len(heads))


def _spread(slots: Sequence[Slot], first: int, width: int) -> tuple[Slot, ...]:
    return tuple(replace(s, left=first + n * width, right=first + (n + 1) * width) for n, s in enumerate(slots))
