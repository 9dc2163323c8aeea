"""The columns of a table whose empty cells were not kept. A cell is placed by the header that it was read under."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tieout.evidence.document import Block


class Column(NamedTuple):
    header: str
    after: str = ""  # The nearest header to its left, if it has none of its own.
    repeat: int = 0  # One header may span several columns.


def columns_in(row: Block) -> list[Column]:
    """One for each of its cells."""
    columns, seen, last = [], Counter[tuple[str, str]](), ""
    for cell in row.cells:
        name, last = (cell.header, "" if cell.header else last), cell.header or last
        columns.append(Column(*name, repeat=seen[name]))
        seen[name] += 1
    return columns


def columns_of(rows: Sequence[Block], headers: Sequence[Block]) -> list[Column]:
    """Left to right. Where no row shows which of two comes first, the header rows do."""
    written = [texts_of(block) for block in headers]

    def place(column: Column) -> list[int]:
        name = f" {column.header or column.after} "
        return [max(((len(t), n) for n, t in enumerate(ts) if f" {t} " in name), default=(0, -1))[1] for ts in written]

    order: list[Column] = []
    for own in sorted(map(columns_in, rows), key=len, reverse=True):
        at = 0
        for n, column in enumerate(own):
            if column not in order:
                limit = next((order.index(later) for later in own[n + 1 :] if later in order), len(order))
                while at < limit and place(order[at]) <= place(column):
                    at += 1
                order.insert(at, column)
            at = order.index(column) + 1
    return order


def texts_of(row: Block) -> list[str]:
    return [row.text[cell.start : cell.end] for cell in row.cells]
