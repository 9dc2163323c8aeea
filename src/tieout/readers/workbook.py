"""XLSX: each cell as it is displayed, with its stored value and address."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import date
from typing import Any

import openpyxl

from tieout.evidence.numbers import tidy
from tieout.readers.pieces import Piece, Reading, Slot, Unreadable, clean

MAX_CELLS = 5_000_000


def read(data: bytes) -> Reading:
    reading = Reading()
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
        values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
        cells = 0
        for sheet in values.worksheets:
            uncached: list[str] = []
            after_gap = True
            for row, formula_row in zip(_rows(sheet), _rows(formulas[sheet.title]), strict=True):
                if (cells := cells + len(row)) > MAX_CELLS:
                    raise Unreadable(f"it has over {MAX_CELLS:,} cells; send only the sheets that matter")
                uncached += (
                    source.coordinate
                    for cell, source in zip(row, formula_row, strict=True)
                    if source.data_type == "f" and cell.value is None and cell.data_type != "str"
                )
                if slots := tuple(slot for cell in row if cell.value is not None and (slot := _slot(cell)).text):
                    is_title = after_gap and len(slots) == 1 and slots[0].number is None
                    hidden = sheet.sheet_state != "visible"
                    reading.pieces.append(
                        Piece(
                            slots,
                            "text" if is_title and not _under_header(reading) else "row",
                            sheet=sheet.title,
                            hidden=hidden,
                        )
                    )
                after_gap = not slots or (after_gap and len(slots) == 1)
            if uncached:
                reading.problems.append(
                    f"sheet {sheet.title} has {len(uncached)} formula(s) with no saved value, from {uncached[0]}; "
                    "open and save the workbook to calculate them"
                )
    return reading


def _under_header(reading: Reading) -> bool:
    """A sub-heading after a blank row does not end a table with several columns of figures."""
    return bool(reading.pieces) and sum(slot.number is not None for slot in reading.pieces[-1].slots) > 1


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some writers record a size that is too small.
    yield from sheet.iter_rows()


def _slot(cell: Any) -> Slot:
    value, number, unit = cell.value, None, ""
    if isinstance(value, date):
        text = value.strftime("%Y-%m-%d")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        text, number, unit = _displayed(value, cell.number_format or "General")
    else:
        text = clean(str(value))
    return Slot(text, cell.column - 1, cell.column, cell.coordinate, number, unit)


def _displayed(value: float, number_format: str) -> tuple[str, float, str]:
    """The digits as the format shows them, the number they stand for, and any unit that the format adds."""
    positive = number_format.split(";")[0]
    literals = re.findall(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|([$€£¥])|\\([%kKmM])', positive)
    pattern = re.sub(r'"[^"]*"|\[[^\]]*\]|[_\\*].', "", positive)
    unit = clean("".join(map("".join, literals)))
    if re.search(r"[0#],+(?![0#,])", pattern):  # Shown in thousands or millions: give the stored number instead.
        pattern, unit = "#,##0", "".join(re.findall(r"[$€£¥]|[A-Z]{3}", unit))
    percent = "%" if "%" in pattern else ""
    number = tidy(value * 100 if percent else value)
    if "0" not in pattern or "E" in pattern:
        return f"{number:.6f}".rstrip("0").rstrip(".") + percent, number, unit
    decimals = len(re.sub(r"[^0#]", "", pattern.partition(".")[2]))
    return f"{number:{',' if ',' in pattern else ''}.{decimals}f}{percent}", number, unit
