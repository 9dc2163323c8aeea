"""Tracked changes and merged cells in Word and PowerPoint."""

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from files import read_one, row_figures, saved


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(text, marks=""):
    return f"<w:tc><w:tcPr>{marks}</w:tcPr><w:p>{text if text.startswith('<') else run(text)}</w:p></w:tc>"


def row(*cells, marks=""):
    return f"<w:tr><w:trPr>{marks}</w:trPr>{''.join(cells)}</w:tr>"


def read(body):
    document = docx.Document()
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>")
    return read_one("a.docx", saved(document))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            f"<w:p><w:moveFrom>{run('Old $1.')}</w:moveFrom>{run('Kept.')}</w:p>"
            f"<w:p><w:moveTo>{run('Moved $1.')}</w:moveTo></w:p>",
            ["Kept.", "Moved $1."],
        ),
        (
            f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('It is $5')}</w:p><w:p>{run(' million.')}</w:p>",
            ["It is $5 million."],
        ),
        (f"<w:tbl>{row(cell('Fee'), cell('$1'), marks='<w:del/>')}{row(cell('Tax'), cell('$2'))}</w:tbl>", ["Tax\t$2"]),
        (f"<w:tbl>{row(cell('Fee'), cell('$1', '<w:cellDel/>'), cell('$2'))}</w:tbl>", ["Fee\t$2"]),
        (f"<w:tbl>{row(cell('Fee'), cell(run('$1', '<w:strike/>') + run('$2')))}</w:tbl>", ["Fee\t$2"]),
        (f"<w:tbl><w:sdt><w:sdtContent>{row(cell('Fee'), cell('$2'))}</w:sdtContent></w:sdt></w:tbl>", ["Fee\t$2"]),
    ],
    ids=["moved", "joined paragraphs", "deleted row", "deleted cell", "struck amount", "row in a content control"],
)
def test_only_what_stands_after_the_changes_is_evidence(body, expected):
    assert [block.text for block in read(body).blocks if not block.hidden] == expected


def test_a_row_that_starts_further_in_keeps_its_columns():
    years = row(cell("2025"), cell("2024"), cell("2023"), marks='<w:gridBefore w:val="1"/>')
    document = read(f"<w:tbl>{years}{row(cell('Fee'), cell('5'), cell(''), cell('7'))}</w:tbl>")
    assert [f.period.year for f in row_figures(document, "Fee")] == [2025, 2023]


def test_a_merged_header_on_a_slide_heads_all_its_columns():
    deck = pptx.Presentation()
    table = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(2, 4, 0, 0, 10**6, 10**6).table
    for cells, texts in zip(table.rows, [["Item", "FY2025", "", "FY2024"], ["Fee", "5", "6", "7"]], strict=True):
        for one, text in zip(cells.cells, texts, strict=True):
            one.text = text
    table.cell(0, 1).merge(table.cell(0, 2))
    assert [f.period.year for f in row_figures(read_one("a.pptx", saved(deck)), "Fee")] == [2025, 2025, 2024]
