"""Sheets of any workbook format to pieces: each cell as it is displayed, with its stored value and address."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from math import isfinite
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from tieout.evidence.figures import is_year
from tieout.evidence.units import scale_in
from tieout.readers.cell_limit import check_cells
from tieout.readers.number_formats import displayed
from tieout.readers.pieces import Piece, Reading, Slot, clean


class SheetCell(NamedTuple):
    row: int  # From 1, as is `column`.
    column: int
    value: object
    number_format: str = "General"

    @property
    def address(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"


@dataclass(slots=True)
class Sheet:
    name: str
    hidden: bool
    cells: list[SheetCell] = field(default_factory=list)  # Those with a value, row by row.
    widths: dict[tuple[int, int], int] = field(default_factory=dict)  # Of merged cells, by row and column.
    uncalculated: list[SheetCell] = field(default_factory=list)  # Formulas with no saved value.


def reading_of(sheets: Sequence[Sheet]) -> Reading:
    check_cells(sum(len(sheet.cells) for sheet in sheets))
    reading = Reading()
    for sheet in sheets:
        reading.pieces += _pieces(sheet)
        if sheet.uncalculated:
            reading.problems.append(
                f"sheet {sheet.name} has {len(sheet.uncalculated)} formula(s) with no saved value, "
                f"from {sheet.uncalculated[0].address}; recalculate the workbook and save it"
            )
    return reading


def _pieces(sheet: Sheet) -> list[Piece]:
    pieces: list[Piece] = []
    last_row, after_gap, noted_above = 0, True, False
    for row, group in groupby(sheet.cells, lambda cell: cell.row):
        cells = list(group)
        is_noted = noted_above or any(isinstance(cell.value, str) and scale_in(cell.value) for cell in cells)
        slots = tuple(slot for cell in cells if (slot := _slot(cell, sheet, is_noted)).text)
        if not slots:
            continue
        if all(slot.number is None or is_year(slot.text) for slot in slots):  # A row's own note reaches no other.
            noted_above = is_noted
        after_gap = (after_gap or row > last_row + 1) and len(slots) == 1
        is_title = after_gap and slots[0].number is None and not _under_header(pieces)
        pieces.append(Piece(slots, "text" if is_title else "row", sheet=sheet.name, hidden=sheet.hidden))
        last_row = row
    return pieces


def _under_header(pieces: list[Piece]) -> bool:
    """A sub-heading after a blank row does not end a table with several columns of figures."""
    return bool(pieces) and sum(slot.number is not None for slot in pieces[-1].slots) > 1


def _slot(cell: SheetCell, sheet: Sheet, under_scale_note: bool) -> Slot:
    value, number, unit = cell.value, None, ""
    if isinstance(value, date):
        text = value.strftime("%Y-%m-%d")
    elif isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value):
        text, number, unit = displayed(value, cell.number_format, under_scale_note=under_scale_note)
    else:
        text = clean(str(value))
    left = cell.column - 1
    return Slot(text, left, left + sheet.widths.get((cell.row, cell.column), 1), cell.address, number, unit)
