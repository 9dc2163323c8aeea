"""XLSX and XLSM."""

import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from tieout.readers.cell_limit import check_markup
from tieout.readers.pieces import Reading
from tieout.readers.sheets import Sheet, SheetCell, reading_of

_FILLED_CELL = re.compile(rb"</(?:\w+:)?(?:v|is)>")
_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


class _Parser(WorkSheetParser):
    """openpyxl's own rows are padded to their last column, lose merged cells, and hold formulas or values, not both."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        return {**super().parse_cell(element), "is_formula": element.find(FORMULA_TAG) is not None}


def read(data: bytes) -> Reading:
    archive, count = zipfile.ZipFile(io.BytesIO(data)), 0
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        count = check_markup(archive.open(name), _FILLED_CELL, count)
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        parsed = [_sheet(book, source) for source in book.worksheets]
    # A program that cannot calculate saves 0 for every formula, and asks Excel to calculate on opening.
    if _awaits_calculation(archive) and not any(cell.value for _, results in parsed for cell in results):
        for sheet, results in parsed:
            placeholders = set(results)
            sheet.cells = [cell for cell in sheet.cells if cell not in placeholders]
            sheet.uncalculated = sorted([*sheet.uncalculated, *results], key=lambda cell: (cell.row, cell.column))
    return reading_of([sheet for sheet, _ in parsed])


def _awaits_calculation(archive: zipfile.ZipFile) -> bool:
    return any(_AWAITS_CALCULATION.search(archive.read(n)) for n in archive.namelist() if n.endswith("workbook.xml"))


def _sheet(book: Any, source: Any) -> tuple[Sheet, list[SheetCell]]:
    """A sheet, and those of its cells that are the saved results of formulas."""
    sheet, results = Sheet(source.title, source.sheet_state != "visible"), []
    with source._get_source() as part:
        parser = _Parser(part, source._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        for found in (found for _, row in parser.parse() for found in row):
            is_formula = found.pop("is_formula")
            if found["value"] is not None:
                number_format = ReadOnlyCell(source, **found).number_format or "General"
                sheet.cells.append(SheetCell(found["row"], found["column"], found["value"], number_format))
                results += sheet.cells[-1:] if is_formula else []
            elif is_formula and found["data_type"] != "str":  # A formula's text may be empty.
                sheet.uncalculated.append(SheetCell(found["row"], found["column"], None))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.widths[merged.min_row, merged.min_col] = merged.size["columns"]
    return sheet, results
