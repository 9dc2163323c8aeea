import io
import zipfile
from datetime import date

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from files import NEW_PAGE, SCAN, mail, pdf, png, read_one, row_figures, saved, word, workbook
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tieout import readers
from tieout.evidence.figures import figures_of
from tieout.readers import read_file

NOTE = "(in thousands of US dollars)"
ROWS = [
    ["Year ended December 31", "2025", "2024"],
    ["Revenue", "31,442", "19,806"],
    ["Net loss", "(799)", "(1,550)"],
    ["Loss per share", "(0.22)", "(1.82)"],
]


def html_table():
    cell = "<td>&nbsp;</td><td>$</td><td>{}</td><td>{}</td>".format
    body = "".join(
        f"<tr><td>{label}</td>{''.join(cell(v.rstrip(')'), ')' * v.endswith(')')) for v in values)}</tr>"
        for label, *values in ROWS[1:]
    )
    head = "<tr><td></td><td colspan=8>Year ended December 31,</td></tr>"
    years = "<tr><td></td><td colspan=4>2025</td><td colspan=4>2024</td></tr>"
    return f"<html><body><div><p>{NOTE}</p><table>{head}{years}{body}</table></div></body></html>"


def slide_table():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = NOTE
    table = slide.shapes.add_table(len(ROWS), 3, 0, 0, 10**6, 10**6).table
    for row, texts in zip(table.rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(deck)


def delimited(mark):
    return f"{NOTE}\r\n\r\n" + "\r\n".join(mark.join(f'"{cell}"' for cell in row) for row in ROWS)


STATEMENTS = {
    "a.pdf": lambda: pdf(NOTE, ROWS),
    "a.docx": lambda: word(NOTE, ROWS),
    "a.pptx": slide_table,
    "a.XLSX": lambda: workbook([[NOTE], [], *ROWS]),
    "a.html": html_table,
    "edgar.txt": lambda: f"<SEC-DOCUMENT>1\n<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n{html_table()}\n</TEXT>\n</DOCUMENT>",
    "a.csv": lambda: delimited(","),
    "semicolons.csv": lambda: delimited(";").encode("utf-8-sig"),
    "a.tsv": lambda: delimited("\t").encode("utf-16"),
    "a.md": lambda: f"{NOTE}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in [ROWS[0], ["---"] * 3, *ROWS[1:]]),
    "lines.txt": lambda: f"{NOTE}\n" + "\n".join(map(" ".join, ROWS)),
    "cell-per-line.txt": lambda: "\n\n".join([NOTE, *(cell for row in ROWS for cell in row)]),
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_table_keeps_its_rows_headers_and_scale_in_every_format(name):
    document = read_one(name, STATEMENTS[name]())
    assert document.source.status == "read"
    revenue = row_figures(document, "Revenue")
    assert [(f.value, f.unit, f.label) for f in revenue] == [(31442e3, "USD", "Revenue"), (19806e3, "USD", "Revenue")]
    assert [(f.period.end, f.period.months) for f in revenue] == [(date(2025, 12, 31), 12), (date(2024, 12, 31), 12)]
    assert [f.value for f in row_figures(document, "Net loss")] == [-799_000, -1_550_000]
    assert [f.value for f in row_figures(document, "Loss per share")] == [-0.22, -1.82]


def test_wrapped_cells_and_paragraphs_in_a_pdf_stay_whole():
    long = "Sixty level monthly instalments, calculated to leave ten percent of the principal to be paid with the last."
    label = "Repayment of principal and of all accrued interest"
    document = read_one("a.pdf", pdf(long * 2, NEW_PAGE, [[label, long], ["Law", "New York"]]))
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, long * 2),
        (2, f"{label}\t{long}"),
        (2, "Law\tNew York"),
    ]


def test_a_scale_note_reaches_notes_in_prose_but_not_rates_or_scaled_sums():
    text = "Notes (dollars in thousands)\n\nWe owe $24,600, raised $5 million and pay $3 per hour."
    document = read_one("a.md", text)
    assert [f.value for f in figures_of(document, document.blocks[1])] == [24_600_000, 5_000_000, 3]


def test_a_column_of_note_numbers_holds_no_figures():
    document = read_one("a.docx", word([["£'000", "Note", "2025", "2024"], ["Finance costs", "4", "(32)", "(29)"]]))
    assert [(f.value, f.unit) for f in row_figures(document, "Finance costs")] == [(-32_000, "GBP"), (-29_000, "GBP")]


def test_chinese_csv_as_excel_saves_it():
    document = read_one("a.csv", '单位：万元\n项目,2025年,2024年\n营业收入,"12,648",8835\n'.encode("gb18030"))
    assert [(f.value, f.unit, f.period.year) for f in row_figures(document, "营业收入")] == [
        (126_480_000, "CNY", 2025),
        (88_350_000, "CNY", 2024),
    ]


def test_chinese_counts_terms_and_unit_prices_do_not_take_the_scale():
    rows = {"服务器（台）": 128, "总卡数": 1024, "折旧年限（年）": 5, "服务月数": 60, "电价（元/度）": 0.36}
    text = "".join(f"{label},{value}\n" for label, value in {**rows, "设备投资": 315}.items())
    document = read_one("a.csv", f"单位：万元\n项目,数值\n{text}".encode())
    assert [row_figures(document, label)[0].value for label in (*rows, "设备投资")] == [*rows.values(), 3_150_000]


def test_german_csv_as_excel_saves_it():
    document = read_one("a.csv", "Posten;Betrag (EUR)\nGebühr;1.234,56\nMiete;12.500\n".encode("cp1252"))
    assert [row_figures(document, label)[0].value for label in ("Gebühr", "Miete")] == [1234.56, 12_500]


def test_a_workbook_cell_is_shown_as_displayed_and_read_as_stored():
    data = workbook([["Rate", 0.11254], ["Fee", 1234.567]], {"B1": "0.0%", "B2": '"£"#,##0'})
    document = read_one("a.xlsx", data)
    assert [(b.text, b.sheet, b.cell_range()) for b in document.blocks] == [
        ("Rate\t11.3%", "Model", "A1:B1"),
        ("Fee\t1,235", "Model", "A2:B2"),
    ]
    assert [(f.value, f.unit) for label in ("Rate", "Fee") for f in row_figures(document, label)] == [
        (11.254, "%"),
        (1234.567, "GBP"),
    ]


def test_tracked_deletions_are_dropped_and_hidden_text_is_marked():
    document = docx.Document()
    paragraph = document.add_paragraph("The fee is ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>$1</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>$2.</w:t></w:r></w:ins>"))
    paragraph.add_run("Unseen.").font.hidden = True
    blocks = read_one("a.docx", saved(document)).blocks
    assert [(block.text, block.hidden) for block in blocks] == [("The fee is $2.", False), ("Unseen.", True)]


def test_html_leaves_out_scripts_and_marks_hidden_text():
    markup = "<p>Seen <b>text</b>.</p><script>x = 1</script><div style='display:none'>Unseen.</div><p>After.</p>"
    blocks = read_one("a.html", markup).blocks
    assert [(b.text, b.hidden) for b in blocks] == [("Seen text.", False), ("Unseen.", True), ("After.", False)]


def test_slides_give_callouts_charts_and_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for text in ("$122.2M", "contracted backlog"):
        slide.shapes.add_textbox(0, 0, 10, 10).text = text
    chart = CategoryChartData()
    chart.categories = ["FY2025"]
    chart.add_series("Revenue ($M)", [38.9])
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 10, 10, chart)
    slide.notes_slide.notes_text_frame.text = "Say this."
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(png(), 0, 0)
    document = read_one("a.pptx", saved(deck))
    assert [(b.slide, b.text) for b in document.blocks] == [
        (1, "$122.2M contracted backlog"),
        (1, "38.9"),
        (1, "Say this."),
    ]
    assert [(f.value, f.period.year) for f in figures_of(document, document.blocks[1])] == [(38_900_000, 2025)]
    assert document.source.reason == "slide 2 is a picture, with no text to read"


def test_attachments_are_files_of_their_own():
    inner = mail("Inner.", ("terms.pdf", pdf("The loan is $5 million.")))
    documents = read_file("a.eml", mail("Outer.", ("old.eml", inner), ("x.pdf", b"junk"), ("x.pdf", pdf("Two."))))
    assert [(d.file, d.source.status) for d in documents] == [
        ("a.eml", "read"),
        ("a.eml/old.eml", "read"),
        ("a.eml/old.eml/terms.pdf", "read"),
        ("a.eml/x.pdf", "unreadable"),
        ("a.eml/x (2).pdf", "read"),
    ]


@pytest.mark.parametrize(
    ("name", "make", "status", "reason"),
    [
        ("a.pdf", lambda: pdf("Secret.", password="x"), "unreadable", "locked with a password"),
        ("a.pdf", lambda: pdf("Text.")[:300], "unreadable", "corrupt"),
        ("a.pdf", lambda: pdf(SCAN), "unreadable", "page 1 is scanned"),
        ("a.pdf", lambda: pdf("Text.", NEW_PAGE, SCAN, NEW_PAGE, SCAN), "partial", "pages 2-3 are scanned"),
        ("a.docx", lambda: b"not a zip", "unreadable", "corrupt"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "unreadable", "locked with a password"),
        ("a.xlsx", lambda: workbook([["Total", "=1+1"]]), "partial", "no saved value, from B1"),
        ("a.csv", lambda: b"Item,Due\nFee,03/04/2026\n", "partial", "03/04/2026 could be day-first or month-first"),
        ("a.csv", lambda: b'a,b\nFee,"100\nCash,5\n', "partial", "row 2 is never closed"),
        ("a.csv", lambda: b"a;b\nFee;12.450\n", "partial", "12.450 was read as a decimal"),
        ("a.html", lambda: b"<div>" * 3000 + b"Text.", "unreadable", "nested too deeply"),
        ("a.txt", lambda: b"", "unreadable", "empty"),
        ("a.txt", lambda: b" \n", "unreadable", "no text"),
        ("a.doc", lambda: b"x", "unreadable", "save it as .docx"),
        ("a.png", lambda: png().read(), "unreadable", "image"),
    ],
)
def test_what_cannot_be_read_says_why(name, make, status, reason):
    source = read_one(name, make()).source
    assert source.status == status
    assert reason in source.reason


def test_limits_on_nesting_and_expansion(monkeypatch):
    data = mail("Deepest.")
    for _ in range(readers.MAX_ATTACHMENT_DEPTH + 1):
        data = mail("Outer.", ("inner.eml", data))
    assert "levels deep" in read_file("a.eml", data)[-1].source.reason

    monkeypatch.setattr(readers, "MAX_UNZIPPED_BYTES", 2**20)
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2**21))
    assert "unpacks to over 1 MB" in read_one("a.docx", bomb.getvalue()).source.reason


@pytest.mark.parametrize(
    ("name", "content", "label", "expected"),
    [
        ("a.csv", "ITEM (USD THOUSANDS),FY2025,fy2024\nEBITDA,2010,1950", "EBITDA", [(2_010e3, 2025), (1_950e3, 2024)]),
        ("a.csv", "Item ($000),1Q25,Q1 24\nGPUs,512,256", "GPUs", [(512, 2025), (256, 2024)]),
        ("a.csv", "Item,2025,2024\nDebt,-,1.25E+07", "Debt", [(0, 2025), (12_500_000, 2024)]),
        ("a.csv", "Item;2025;2024\nFee;12 450,5;1 200(1)", "Fee", [(12_450.5, 2025), (1200, 2024)]),
        ("a.csv", "FY2024,FY2025,Item ($000)\n7,9,Fee", "7", [(7000, 2024), (9000, 2025)]),
        ("a.txt", "Item\t2025\t2024\t2023\nRevenue\t\t900\t800", "Revenue", [(900, 2024), (800, 2023)]),
        ("a.txt", "Item     FY2025     FY2024\nRevenue    1,200      900", "Revenue", [(1200, 2025), (900, 2024)]),
    ],
)
def test_tables_as_people_type_them(name, content, label, expected):
    assert [(f.value, f.period.year) for f in row_figures(read_one(name, content), label)] == expected


def test_a_scale_declared_in_the_opening_governs_every_statement():
    second = [["Balances", "June 30, 2026", "June 30, 2025"], ["Cash", "2,914", "7,730"]]
    data = pdf("Reviewed and issued in August. Dollars in thousands. " * 3, ROWS, NEW_PAGE, "Balance sheet", second)
    assert row_figures(read_one("a.pdf", data), "Cash")[0].value == 2_914_000


def test_a_sum_in_prose_is_not_a_scale_note():
    prose = "We closed the purchase in the spring and, after some adjustments, paid $4.5 (net of fees) million in cash."
    assert row_figures(read_one("a.docx", word(prose, ROWS)), "Revenue")[0].value == 31_442


def test_a_note_that_introduces_a_table_does_not_reach_the_prose_after_it():
    document = read_one(
        "a.docx", word("The amounts presented are as follows (in thousands):", ROWS, "The fee is $500.")
    )
    assert (row_figures(document, "Revenue")[0].value, figures_of(document, document.blocks[-1])[0].value) == (
        31442e3,
        500,
    )


def test_footnote_marks_and_struck_text_do_not_join_a_number():
    document = docx.Document()
    paragraph = document.add_paragraph("The loan is ")
    paragraph.add_run("$20").font.strike = True
    paragraph.add_run("$25")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" million.")
    for read in (read_one("a.docx", saved(document)), read_one("a.html", "<p>$25,000,000<sup>1</sup></p>")):
        assert [f.value for block in read.blocks if not block.hidden for f in figures_of(read, block)] == [25e6]


def test_a_line_of_dashes_before_text_is_text():
    assert read_one("a.md", "-" * 80 + " Page 2").blocks[0].text.endswith("Page 2")
