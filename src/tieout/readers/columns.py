"""The columns of a table on a page, found from where its cells stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tieout.readers.runs import Run, overlap


class Rule(NamedTuple):
    """A horizontal line."""

    level: float
    left: float
    right: float


Rules = Callable[[], list[Rule]]  # Reading them is slow, and few headers need them.


@dataclass(frozen=True, slots=True)
class Column:
    left: float
    right: float
    heads: tuple[str, ...] = ()  # Every level of its header, from the top.

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def columns_of(rows: Sequence[Sequence[Run]]) -> list[Column]:
    """The fullest rows set the columns, so that a cell across two of them does not fuse them."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            # In a crowded table a "$" is printed over the end of the column before its own.
            reach = cell.height if cell.text[0] in "$€£¥" and cell.right - cell.left > 3 * cell.height else 0
            under = [n for n, column in enumerate(columns) if overlap(cell, column.left, column.right) > reach]
            if not under:
                columns.append(Column(cell.left, cell.right))
            elif len(under) == 1:
                column = columns[under[0]]
                columns[under[0]] = Column(min(column.left, cell.left), max(column.right, cell.right))
    return _without_strays(sorted(columns, key=lambda column: column.left), rows)


def column_at(cell: Run, columns: Sequence[Column]) -> int:
    """The column that a cell overlaps most, or else the nearest."""
    overlaps = [min(cell.right, column.right) - max(cell.left, column.left) for column in columns]
    return overlaps.index(max(overlaps))


def _without_strays(columns: list[Column], rows: Sequence[Sequence[Run]]) -> list[Column]:
    """A dash may be set beside its column's digits. Close neighbours that never share a row are one column."""
    if len(columns) <= max(map(len, rows)):
        return columns
    filled = [{column_at(cell, columns) for cell in row} for row in rows]
    reach = 1.5 * max(row[0].height for row in rows if row)
    kept = columns[:1]
    for n, column in enumerate(columns[1:], 1):
        if column.left - kept[-1].right < reach and not any({n - 1, n} <= row for row in filled):
            kept[-1] = replace(kept[-1], right=column.right)
        else:
            kept.append(column)
    return kept
