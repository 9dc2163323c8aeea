"""ODS. The libraries that read it drop number formats, or unroll its repeated rows without limit."""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from lxml import etree

from tieout.readers.cell_limit import check_cells, check_markup
from tieout.readers.open_styles import TABLE, Styles
from tieout.readers.pieces import Reading, Unreadable
from tieout.readers.sheets import Sheet, SheetCell, reading_of

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE_LISTS = (f"{_OFFICE}styles", f"{_OFFICE}automatic-styles")
_SHEET, _COLUMN, _ROW, _CELL = (f"{TABLE}table{part}" for part in ("", "-column", "-row", "-cell"))
_SPACES = (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break")
_FILLED_CELL = re.compile(rb"office:value-type=")


def read(data: bytes) -> Reading:
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable("it is locked with a password; save an unlocked copy")
    check_markup(archive.open("content.xml"), _FILLED_CELL)
    walk = _Walk()
    for name in ("styles.xml", "content.xml") if "styles.xml" in names else ("content.xml",):
        tags = (*_STYLE_LISTS, _SHEET, _COLUMN, _ROW)
        for event, element in etree.iterparse(archive.open(name), ("start", "end"), tag=tags, resolve_entities=False):
            if event == "end":
                walk.leave(element)
            elif element.tag == _SHEET:
                walk.open_sheet(element)
    return reading_of(walk.sheets)


@dataclass
class _Walk:
    styles: Styles = field(default_factory=Styles)
    sheets: list[Sheet] = field(default_factory=list)
    column_styles: list[tuple[int, str]] = field(default_factory=list)  # Each from its first column on.
    next_column: int = 1
    next_row: int = 1
    count: int = 0

    def open_sheet(self, element: Any) -> None:
        hidden = element.get(f"{TABLE}style-name") in self.styles.hiding
        self.sheets.append(Sheet(element.get(f"{TABLE}name", "Sheet"), hidden))
        self.column_styles, self.next_column, self.next_row = [(0, "")], 1, 1

    def leave(self, element: Any) -> None:
        if element.tag in _STYLE_LISTS:
            self.styles.add(element)
        elif element.tag == _COLUMN:
            self.column_styles.append((self.next_column, element.get(f"{TABLE}default-cell-style-name", "")))
            self.next_column += _times(element, "columns-repeated")
        elif element.tag == _ROW:
            self._add_row(element)
        element.clear()

    def _add_row(self, element: Any) -> None:
        sheet, repeats, filled = self.sheets[-1], _times(element, "rows-repeated"), list(_filled(element))
        self.count += repeats * sum(len(columns) for columns, _, _ in filled)
        check_cells(self.count)
        for row in range(self.next_row, self.next_row + repeats) if filled else ():
            for columns, cell, value in filled:
                for column in columns:
                    found = SheetCell(row, column, value, self._number_format(cell, column))
                    (sheet.uncalculated if value is None else sheet.cells).append(found)
                    if (width := _times(cell, "columns-spanned")) > 1:
                        sheet.widths[row, column] = width
        self.next_row += repeats

    def _number_format(self, cell: Any, column: int) -> str:
        _, by_column = self.column_styles[bisect_right(self.column_styles, column, key=lambda each: each[0]) - 1]
        style = cell.get(f"{TABLE}style-name") or cell.getparent().get(f"{TABLE}default-cell-style-name") or by_column
        number_format = self.styles.number_format(style)
        if cell.get(f"{_OFFICE}value-type") == "percentage" and "%" not in number_format:
            return f"{number_format}%"
        if (currency := cell.get(f"{_OFFICE}currency")) and not re.search(r'[^\s"#,.0()-]', number_format):
            return f'{number_format}"{currency}"'
        return number_format


def _times(element: Any, what: str) -> int:
    return max(1, int(element.get(f"{TABLE}number-{what}", 1)))


def _filled(row: Any) -> Iterator[tuple[range, Any, object]]:
    """Each cell with a value or a formula, and the columns that it repeats in. One that a merge covers is not seen."""
    column = 1
    for cell in row.iterchildren(_CELL, f"{TABLE}covered-table-cell"):
        columns = range(column, column := column + _times(cell, "columns-repeated"))
        value = _value(cell)
        if cell.tag == _CELL and (value is not None or cell.get(f"{TABLE}formula")):
            yield columns, cell, value


def _value(cell: Any) -> object:
    kind, lines = cell.get(f"{_OFFICE}value-type"), cell.findall(f"{_TEXT}p")
    text = " ".join(map(_text, lines))
    if kind == "boolean" or (kind == "float" and text in ("TRUE", "FALSE")):
        return cell.get(f"{_OFFICE}boolean-value") == "true" or text == "TRUE"
    if kind in ("float", "percentage", "currency") and (stored := cell.get(f"{_OFFICE}value")):
        return float(stored)
    if kind == "date" and (day := re.match(r"\d{4}-\d\d-\d\d", cell.get(f"{_OFFICE}date-value", ""))):
        return date.fromisoformat(day[0])
    return text if lines else cell.get(f"{_OFFICE}string-value")


def _text(element: Any) -> str:
    inner = "".join((" " if child.tag in _SPACES else _text(child)) + (child.tail or "") for child in element)
    return f"{element.text or ''}{inner}"
