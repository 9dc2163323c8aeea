"""XLS, as Excel 97 to 2003 saved it."""

import io
from typing import Any

import xlrd
from olefile import OleFileIO
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlrd.biffh import XLRDError

from tieout.readers.cell_limit import check_cells
from tieout.readers.pieces import Reading, Unreadable
from tieout.readers.sheets import Sheet, SheetCell, reading_of

_CONTAINER = b"\xd0\xcf\x11\xe0"
_NO_VALUE = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)


def read(data: bytes) -> Reading:
    sheets, count = [], 0
    with _opened(data) as book:
        for index in range(book.nsheets):
            source = book.sheet_by_index(index)
            kinds = map(source.row_types, range(source.nrows))
            check_cells(count := count + sum(len(row) - sum(map(row.count, _NO_VALUE)) for row in kinds))
            sheets.append(_sheet(book, source))
            book.unload_sheet(index)
    return reading_of(sheets)


def _opened(data: bytes) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=_records(data), formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except XLRDError as error:
        raise Unreadable(_cause(data, str(error))) from error


def _records(data: bytes) -> bytes:
    """xlrd can open the container itself, but a damaged one sends it round a loop until memory runs out."""
    if not data.startswith(_CONTAINER):
        return data
    with OleFileIO(io.BytesIO(data)) as container:
        for name in filter(container.exists, ("Workbook", "Book")):
            if records := container.openstream(name).read():
                return records
    raise Unreadable("it is locked with a password, corrupt, or not a workbook; save an unlocked copy as .xlsx")


def _cause(data: bytes, complaint: str) -> str:
    """Banks and accounting systems give this ending to whatever Excel will open."""
    if "encrypted" in complaint:
        return "it is locked with a password; save an unlocked copy"
    if data.startswith(b"PK"):
        return "it is a newer workbook under the ending .xls; rename it to .xlsx"
    if data.startswith(_CONTAINER):
        return "it is corrupt; ask for a new copy"
    return "it is a web page or text under the ending .xls; open it in Excel and save it as .xlsx"


def _sheet(book: Any, source: Any) -> Sheet:
    sheet = Sheet(source.name, source.visibility != 0)
    sheet.widths = {(top + 1, left + 1): right - left for top, _, left, right in source.merged_cells}
    for row in range(source.nrows):
        for column, kind in enumerate(source.row_types(row)):
            if kind not in _NO_VALUE:
                found = book.format_map.get(book.xf_list[source.cell_xf_index(row, column)].format_key)
                value = _value(kind, source.cell_value(row, column), book.datemode)
                sheet.cells.append(SheetCell(row + 1, column + 1, value, (found and found.format_str) or "General"))
    return sheet


def _value(kind: int, stored: Any, counts_from_1904: int) -> object:
    if kind == xlrd.XL_CELL_DATE:
        try:
            return from_excel(stored, MAC_EPOCH if counts_from_1904 else WINDOWS_EPOCH)
        except (OverflowError, ValueError):
            return "#VALUE!"
    if kind == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(stored, "#N/A")
    return bool(stored) if kind == xlrd.XL_CELL_BOOLEAN else stored
