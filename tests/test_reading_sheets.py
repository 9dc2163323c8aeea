"""The three workbook formats, held to one behaviour."""

import io
import shutil
import subprocess
import time
import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
import xlwt
from files import read_one, row_figures, saved, workbook
from outlook_files import compound_file

from tieout.readers import cell_limit

ROWS = [
    ["Item", "Actual", None, None, "Forecast"],
    [None, 2024, 2025, 2026, 2027],
    ["Fee", 1234.567, -5, None, 9],
    ["Margin", 0.11254],
    ["Signed", date(2026, 3, 4)],
]
FORMATS = {"B3": "[$£-809]#,##0", "C3": "#,##0.00\\ [$€-407]", "B4": "0.0%", "B5": "dd/mm/yyyy"}


def as_xlsx():
    book = openpyxl.load_workbook(io.BytesIO(workbook(ROWS, FORMATS)))
    book.active.merge_cells("B1:C1")
    book.create_sheet("Old").append(["Cash", 7])
    book["Old"].sheet_state = "hidden"
    return saved(book)


def as_xls():
    book = xlwt.Workbook()
    sheet, old = book.add_sheet("Model"), book.add_sheet("Old")
    for row, values in enumerate(ROWS):
        for column, value in ((n, value) for n, value in enumerate(values) if value is not None):
            style = xlwt.easyxf(num_format_str=FORMATS.get(f"{'ABCDE'[column]}{row + 1}", "General"))
            sheet.write(row, column, value, style)
    sheet.merge(0, 0, 1, 2)
    old.write(0, 0, "Cash")
    old.write(0, 1, 7)
    old.visibility = 1
    return saved(book)


def ods(rows, styles="", more=""):
    kinds = {"office": "office", "table": "table", "text": "text", "style": "style", "number": "datastyle"}
    spaces = " ".join(f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for p, kind in kinds.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f'<office:body><office:spreadsheet><table:table table:name="Model">{rows}</table:table>{more}'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


def row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def cell(value=None, kind="float", **attributes):
    more = " ".join(f'table:{name.replace("_", "-")}="{setting}"' for name, setting in attributes.items())
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{value}</text:p></table:table-cell>'
    stored = f'office:value-type="{kind}" office:{"date-" * (kind == "date")}value="{value}"'
    return f"<table:table-cell {stored if value is not None else ''} {more}/>"


def as_ods():
    digits = '<number:number number:decimal-places="{}" number:grouping="true"/>'.format
    sign = "<number:currency-symbol>{}</number:currency-symbol>".format
    styles = "".join(
        f'<number:{kind}-style style:name="N{name}">{parts}</number:{kind}-style>'
        f'<style:style style:name="{name}" style:family="table-cell" style:data-style-name="N{name}"/>'
        for name, kind, parts in (
            ("pounds", "currency", sign("£") + digits(0)),
            ("euros", "currency", digits(2) + sign("€")),
            ("share", "percentage", digits(1) + "<number:text> %</number:text>"),
        )
    )
    styles += '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    merged = cell("Actual", number_columns_spanned=2) + "<table:covered-table-cell/>"
    rows = (
        row(cell("Item"), merged, cell(), cell("Forecast")),
        row(*map(cell, ROWS[1])),
        row(cell("Fee"), cell(1234.567, style_name="pounds"), cell(-5, style_name="euros"), cell(), cell(9)),
        row(cell("Margin"), cell(0.11254, "percentage", style_name="share")),
        row(cell("Signed"), cell(date(2026, 3, 4), "date")),
        row(cell(number_columns_repeated=16384), times=1_048_000),
    )
    old = f'<table:table table:name="Old" table:style-name="h">{row(cell("Cash"), cell(7))}</table:table>'
    return ods("".join(rows), styles, old)


BOOKS = {"a.xlsx": as_xlsx, "a.xls": as_xls, "a.ods": as_ods}


@pytest.mark.parametrize("name", BOOKS)
def test_cells_keep_their_address_format_and_merged_header(name):
    document = read_one(name, BOOKS[name]())
    assert document.source.status == "read"
    assert [(b.sheet, b.cell_range(), b.text, b.hidden) for b in document.blocks[2:]] == [
        ("Model", "A3:E3", "Fee\t1,235\t-5.00\t9", False),
        ("Model", "A4:B4", "Margin\t11.3%", False),
        ("Model", "A5:B5", "Signed\t2026-03-04", False),
        ("Old", "A1:B1", "Cash\t7", True),
    ]
    assert [(f.value, f.unit, f.column) for label in ("Fee", "Margin") for f in row_figures(document, label)] == [
        (1234.567, "GBP", "Actual 2024"),
        (-5, "EUR", "Actual 2025"),
        (9, None, "Forecast 2027"),
        (11.254, "%", "Actual 2024"),
    ]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_a_workbook_reads_the_same_once_libreoffice_has_converted_it(suffix, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(as_xlsx())
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", suffix]
    subprocess.run([*command, "a.xlsx"], cwd=tmp_path, check=True, capture_output=True, timeout=120)
    converted = read_one(f"a.{suffix}", (tmp_path / f"a.{suffix}").read_bytes())
    assert converted.blocks == read_one("a.xlsx", as_xlsx()).blocks


def test_a_merged_header_reaches_no_further_than_its_merge():
    rows = [["Item", "Budget"], [None, 2026, 2027, 2025], ["Fee", 1, 2, 3]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(rows)))
    book.active.merge_cells("B1:C1")
    assert [f.period.forecast for f in row_figures(read_one("a.xlsx", saved(book)), "Fee")] == [True, True, False]


def written_by_a_program(*results):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Model")
        sheet.write(0, 0, "Total")
        for column, result in enumerate(results, 1):
            sheet.write_formula(0, column, "=Z9", None, result)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.xlsx", lambda: workbook([["Total", "=1+1"]])),
        ("a.xlsx", lambda: written_by_a_program(0, 0)),
        ("a.ods", lambda: ods(row(cell("Total"), cell(formula="of:=1+1")))),
    ],
)
def test_a_formula_that_was_never_calculated_is_reported_and_not_zero(name, make):
    document = read_one(name, make())
    assert [block.text for block in document.blocks] == ["Total"]
    assert "no saved value, from B1" in document.source.reason


def test_a_formula_that_came_to_zero_is_zero():
    assert [f.value for f in row_figures(read_one("a.xlsx", written_by_a_program(0, 5)), "Total")] == [0, 5]


@pytest.mark.parametrize("title", ["Accounts", "in thousands of dollars"])
@pytest.mark.parametrize("number_format", ["#,##0,", '#,##0.0,"k"'])
def test_a_format_that_shows_thousands_is_not_scaled_twice(title, number_format):
    data = workbook([[title], ["Item", "FY2025"], ["Revenue", 31_442_000]], {"B3": number_format})
    assert row_figures(read_one("a.xlsx", data), "Revenue")[0].value == 31_442_000


@pytest.mark.parametrize("name", [*BOOKS, "a.csv"])
def test_too_many_cells_are_refused(name, monkeypatch):
    monkeypatch.setattr(cell_limit, "MAX_CELLS", 10)
    assert "over 10 cells" in read_one(name, BOOKS[name]() if name in BOOKS else "a,1\n" * 6).source.reason


def test_repeated_rows_are_refused_before_they_are_unrolled():
    data, start = ods(row(cell(1, number_columns_repeated=16384), times=10**9)), time.process_time()
    assert "over 2,000,000 cells" in read_one("a.ods", data).source.reason
    assert time.process_time() - start < 2


def test_repeated_cells_each_have_their_address():
    data = ods(row(cell(), times=3) + row(cell("Rent"), cell(5, number_columns_repeated=2), times=2))
    assert [(b.text, b.cell_range()) for b in read_one("a.ods", data).blocks] == [
        ("Rent\t5\t5", "A4:C4"),
        ("Rent\t5\t5", "A5:C5"),
    ]


def test_formatting_out_to_the_sheets_edge_does_not_count_as_cells():
    formats = {f"XFD{number}": "0.0" for number in (*range(1, 400), 1_048_576)}
    assert [block.text for block in read_one("a.xlsx", workbook([["Fee", 5]], formats)).blocks] == ["Fee\t5"]


def test_an_xls_whose_sectors_run_in_a_circle_is_refused():
    data = compound_file({"Workbook": bytes(100)})
    circle = data.replace(b"\x01\0\0\0\xfe\xff\xff\xff\xff", b"\x01\0\0\0\0\0\0\0\xff")
    assert circle != data
    assert "corrupt" in read_one("a.xls", circle).source.reason


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.xls", as_xlsx, "rename it to .xlsx"),
        ("a.xls", lambda: b"<html><table><tr><td>Fee<td>5</table>", "web page or text"),
        ("a.xls", lambda: as_xls()[:1500], "corrupt"),
        ("a.ods", lambda: as_ods()[:500], "corrupt"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(name, make, reason):
    assert reason in read_one(name, make()).source.reason
