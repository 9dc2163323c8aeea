"""Writing a workbook. Only a `Formula` is ever a formula: any other text stays text, whatever it begins with."""

import ast
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from tieout.reports.typesetting import COLOURS

MONEY, TIMES, SHARE, DATE = '#,##0;(#,##0);"–"', '0.00"x"', "0.0%", "yyyy-mm-dd"
_LONGEST_TEXT = 32_000
_LINE_POINTS, _TALLEST_ROW_POINTS = 13.2, 400
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"text_wrap": True},
    "strong": {"text_wrap": True, "bold": True},
    "note": {"font_color": f"#{COLOURS['soft']}"},
    "title": {"bold": True, "font_size": 14, "font_color": f"#{COLOURS['navy']}"},
    "head": {"bold": True, "text_wrap": True, "font_color": "#FFFFFF", "bg_color": f"#{COLOURS['navy']}"},
    "number": {"align": "right", "indent": 1},
    "total": {"align": "right", "indent": 1, "bold": True},
    "input": {"align": "right", "indent": 1, "font_color": "#0000FF", "bg_color": "#FFF9E5"},
}
_STYLES["head_right"] = _STYLES["head"] | {"align": "right", "indent": 1}
_SIGNS: dict[type[ast.AST], tuple[str, int]] = {
    ast.Add: ("+", 0), ast.Sub: ("-", 0), ast.Mult: ("*", 1), ast.Div: ("/", 1), ast.Pow: ("^", 2),
}  # fmt: skip


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "text"


@dataclass(frozen=True)
class Number:
    value: float
    shown: str | None = None
    style: str = "number"


@dataclass(frozen=True)
class Formula:
    text: str
    value: float | str  # For programs that show a workbook without working it out.
    shown: str | None = None
    style: str = "number"


Content = Text | Number | Formula | str | None


class Book:
    def __init__(self, title: str, stamp: str) -> None:
        self._file, self._formats = io.BytesIO(), dict[tuple[str, str | None], Any]()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self._book.set_properties({"title": title[:255], "author": "Tieout"})
        self._stamp = stamp

    def sheet(self, name: str, widths: Sequence[float]) -> "Sheet":
        sheet = self._book.add_worksheet(name)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_footer(f"&L&8 {self._stamp[:180].replace('&', '&&')}&R&8&A, &P")
        return Sheet(self, sheet, widths)

    def table(self, name: str, columns: Mapping[str, float], rows: Sequence[Sequence[Content]]) -> None:
        """A sheet that is one list. `columns` are headings and widths."""
        sheet = self.sheet(name, list(columns.values()))
        sheet.add(*(Text(heading, "head") for heading in columns))
        for row in rows:
            sheet.add(*row)
        sheet.native.freeze_panes(1, 0)
        sheet.native.repeat_rows(0)
        sheet.native.autofilter(0, 0, len(rows), len(columns) - 1)

    def format(self, style: str, shown: str | None) -> Any:
        """With no `shown` it is for text, which then stays text even when its cell is edited."""
        if (style, shown) not in self._formats:
            kind = {"num_format": shown} if shown else {"quote_prefix": True}
            rule = {"bottom": 7, "bottom_color": f"#{COLOURS['rule']}"} if style not in ("note", "title") else {}
            common = {"font_name": "Calibri", "font_size": 10, "valign": "top"}
            self._formats[style, shown] = self._book.add_format(common | rule | kind | _STYLES[style])
        return self._formats[style, shown]

    def close(self) -> bytes:
        self._book.close()
        return self._file.getvalue()


class Sheet:
    def __init__(self, book: Book, native: Any, widths: Sequence[float]) -> None:
        self.native, self.rows, self._book, self._widths = native, 0, book, widths

    def add(self, *cells: Content) -> int:
        """Append a row, and return its index."""
        for column, content in enumerate(cells):
            self.put(self.rows, column, content)
        lines = max((_lines(content, width) for content, width in zip(cells, self._widths, strict=False)), default=1)
        if lines > 1:  # Not every program fits a row to its wrapped text.
            self.native.set_row(self.rows, min(_TALLEST_ROW_POINTS, lines * _LINE_POINTS + 3))
        self.rows += 1
        return self.rows - 1

    def put(self, row: int, column: int, content: Content) -> None:
        match Text(content or "") if isinstance(content, str | None) else content:
            case Text(text, style):
                # XlsxWriter takes a string between these tags for XML of its own.
                safe = text.replace("\t", " · ")[:_LONGEST_TEXT] + " " * text.startswith("<r>")
                write = self.native.write_string if safe else self.native.write_blank
                write(row, column, safe, self._book.format(style, None))
            case Number(value, shown, style):
                self.native.write_number(row, column, value, self._book.format(style, shown or _suiting(value)))
            case Formula(text, value, shown, style):
                format_ = self._book.format(style, shown or _suiting(value))
                self.native.write_formula(row, column, f"={text}", format_, value)

    def cell(self, row: int, column: int) -> str:
        """As another sheet refers to it."""
        return f"{quote_sheetname(self.native.name)}!{fixed(row, column)}"


def fixed(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row, column, row_abs=True, col_abs=True))


def translated(formula: str, cells: Mapping[str, str]) -> str:
    """One of our formulas as a spreadsheet's, with each name's cell in its place."""
    return _written(ast.parse(formula.strip(), mode="eval").body, cells, 0)


def _written(node: ast.expr, cells: Mapping[str, str], binding: int) -> str:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return repr(number).upper()
        case ast.Name(id=name):
            return cells[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return f"(-{_written(operand, cells, 3)})"  # A spreadsheet negates before it raises to a power.
        case ast.BinOp(left=left, op=op, right=right):
            sign, own = _SIGNS[type(op)]
            text = f"{_written(left, cells, own + (sign == '^'))}{sign}{_written(right, cells, own + 1)}"
            return f"({text})" if own < binding else text
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=arguments):
            return f"{name.upper()}({','.join(_written(argument, cells, 0) for argument in arguments)})"
    raise ValueError(f"{ast.unparse(node)} is not arithmetic")


def _suiting(value: float | str) -> str:
    return "#,##0" if isinstance(value, int | float) and abs(value) >= 1000 else "General"


def _lines(content: Content, width: float) -> int:
    wraps = isinstance(content, Text) and _STYLES[content.style].get("text_wrap")
    text = content if isinstance(content, str) else content.text if isinstance(content, Text) and wraps else ""
    return sum(1 + int((len(line) + len(line.encode())) / 2 / (width * 1.15)) for line in text.split("\n"))
