"""The document's body."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Pt

from tieout.evidence.report import Chart, Report
from tieout.policy.resources import Standing
from tieout.reports.typesetting import COLOURS, Heading, Line, Paragraphs, Table, Typeset, typeset
from tieout.reports.word.charts import add_chart
from tieout.reports.word.footnotes import add_footnotes, mark, mark_again
from tieout.reports.word.markup import add_field, element
from tieout.reports.word.styles import TEXT_WIDTH, colour, restarted, set_styles

_LIST_STYLES = {"paragraphs": "Normal", "bullets": "List Bullet", "numbers": "List Number"}
_CHARACTER_STYLES = {"code": "Formula", "raised": "footnote reference", "working": "footnote reference"}
_ROWS_KEPT_TOGETHER = 12
_LONGEST_PROPERTY = 255


def as_docx(report: Report, standing: Standing) -> bytes:
    text, document = typeset(report, standing), docx.Document()
    set_styles(document, text)
    add_footnotes(document, text.footnotes)
    _describe(document, text)
    _open(document, text)
    for block in text.blocks:
        match block:
            case Heading():
                document.add_heading(block.text, block.level)
            case Paragraphs():
                _paragraphs(document, block)
            case Table():
                _table(document, block)
            case Chart():
                add_chart(document, block, TEXT_WIDTH)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _describe(document: Any, text: Typeset) -> None:
    properties, section = document.core_properties, document.sections[0]
    properties.title, properties.comments = text.title[:_LONGEST_PROPERTY], ""
    properties.author = properties.last_modified_by = "Tieout"
    properties.created = properties.modified = datetime.now(UTC)
    footer = section.footer.paragraphs[0]
    footer.add_run(f"{text.stamp}\t")
    for part in text.page_of.replace("{page}", "|PAGE|").replace("{pages}", "|NUMPAGES|").split("|"):
        if part in ("PAGE", "NUMPAGES"):
            add_field(footer, part, "1")
        else:
            footer.add_run(part)


def _open(document: Any, text: Typeset) -> None:
    document.add_paragraph(text.title, "Title")
    subtitle = document.add_paragraph(f"{text.subtitle}\n", "Subtitle")
    stamp = subtitle.add_run(text.stamp)
    stamp.bold, stamp.font.color.rgb = True, colour(text.stamp_tone)
    ruling = document.add_paragraph(style="Ruling")
    verdict = ruling.add_run(f"{text.verdict}\n")
    verdict.bold, verdict.font.size, verdict.font.color.rgb = True, Pt(12.5), colour(text.tone)
    _line(ruling, text.lead)


def _paragraphs(document: Any, block: Paragraphs) -> None:
    numbering = restarted(document) if block.style == "numbers" else None
    for item in block.items:
        paragraph = document.add_paragraph(style=_LIST_STYLES[block.style])
        paragraph.paragraph_format.keep_with_next = bool(item.notes) or None
        if numbering:
            paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
        _line(paragraph, item.line)
        for label, line in item.notes:
            note = document.add_paragraph(style="Note")
            note.add_run(f"{label}\t").font.color.rgb = colour("soft")
            _line(note, line)


def _table(document: Any, block: Table) -> None:
    table = document.add_table(rows=0, cols=len(block.columns), style="Memo Table")
    table.autofit = False
    for column, share in zip(table.columns, block.shares, strict=True):
        column.width = Emu(int(TEXT_WIDTH * share))
    body, head = document.styles["Working" if block.working else "Table Text"], document.styles["Table Head"]
    rows: list[Sequence[Line | str]] = [block.columns, *block.rows]
    for position, lines in enumerate(rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(map(element, ["cantSplit", *["tblHeader"] * (position == 0)]))
        for cell, line, is_right in zip(row.cells, lines, block.to_the_right, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = (body if position else head).style_id  # By name, it is looked up for each cell.
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_right else None
            if position < len(block.rows) <= _ROWS_KEPT_TOGETHER:
                paragraph.paragraph_format.keep_with_next = True
            if isinstance(line, str):
                cell._tc.get_or_add_tcPr().append(element("shd", val="clear", color="auto", fill=COLOURS["wash"]))
                paragraph.add_run(line)
            else:
                _line(paragraph, line)
    document.add_paragraph(style="Gap")  # Or Word would join two tables into one.


def _line(paragraph: Any, line: Line) -> None:
    for run in line:
        if run.style in ("note", "again"):
            (mark if run.style == "note" else mark_again)(paragraph, int(run.text))
            continue
        added = paragraph.add_run(run.text, _CHARACTER_STYLES.get(run.style))
        added.bold, added.italic = run.style in ("bold", "tag") or None, run.style == "italic" or None
        if run.style in ("tag", "soft"):
            added.font.size, added.font.color.rgb = Pt(8), colour(run.tone)
