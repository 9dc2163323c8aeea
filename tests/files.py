"""Small real files of each format."""

import io
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Image as Picture
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from tieout.evidence.figures import figures_of
from tieout.library import helpers
from tieout.readers import read_file

NEW_PAGE, SCAN = object(), object()


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def png():
    buffer = io.BytesIO()
    Image.new("L", (200, 260), 230).save(buffer, "PNG")
    buffer.seek(0)
    return buffer


def pdf(*parts, password=None):
    """A string is a paragraph, and a list of lists a table whose long cells wrap."""
    style = getSampleStyleSheet()["BodyText"]

    def flowable(part):
        if part is NEW_PAGE:
            return PageBreak()
        if part is SCAN:
            return Picture(png(), 400, 520)
        if isinstance(part, str):
            return Paragraph(part, style)
        rows = [[Paragraph(cell, style) if len(cell) > 25 else cell for cell in row] for row in part]
        widths = [150, *[300 / (len(part[0]) - 1)] * (len(part[0]) - 1)]
        return Table(rows, widths, style=[("ALIGN", (1, 0), (-1, -1), "RIGHT"), ("VALIGN", (0, 0), (-1, -1), "TOP")])

    buffer = io.BytesIO()
    SimpleDocTemplate(buffer, encrypt=password).build(list(map(flowable, parts)))
    return buffer.getvalue()


def word(*parts):
    document = docx.Document()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
            continue
        table = document.add_table(len(part), len(part[0]))
        for row, texts in zip(table.rows, part, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    return saved(document)


def workbook(rows, formats=()):
    book = openpyxl.Workbook()
    book.active.title = "Model"
    for row in rows:
        book.active.append(row)
    for address, number_format in dict(formats).items():
        book.active[address].number_format = number_format
    return saved(book)


def slide(title, body):
    deck = pptx.Presentation()
    added = deck.slides.add_slide(deck.slide_layouts[1])
    added.shapes.title.text, added.placeholders[1].text = title, body
    return saved(deck)


def mail(body, *attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "finance@borrower.example", "Papers"
    message["Date"] = "Tue, 20 Oct 2026 09:00:00 +0000"
    message.set_content(body)
    for name, data in attachments:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def files_parsed(monkeypatch):
    """A list that gains the bytes of each file as it is handed to a parser."""
    parsed, apart = [], helpers.apart

    def noting(function, suffix, data, *rest, seconds):
        parsed.append(data)
        return apart(function, suffix, data, *rest, seconds=seconds)

    monkeypatch.setattr(helpers, "apart", noting)
    return parsed


def read_one(name, data):
    return read_file(name, data.encode() if isinstance(data, str) else data)[0]


def row_figures(document, label):
    """The figures of the row that starts with `label`."""
    return figures_of(document, next(block for block in document.blocks if block.text.startswith(f"{label}\t")))


class Page:
    """A PDF page drawn cell by cell, in whatever order a test calls for. `y` runs down from the top."""

    def __init__(self, font="Helvetica"):
        self.font, self.drawn = font, []

    def text(self, x, y, text, *, size=9, align="left"):
        draw = {"left": Canvas.drawString, "right": Canvas.drawRightString, "centre": Canvas.drawCentredString}[align]
        self.drawn.append(lambda canvas: (canvas.setFont(self.font, size), draw(canvas, x, 780 - y, text)))
        return self

    def row(self, y, label, *cells, left=50, rights=(330, 400, 470, 540)):
        if label:
            self.text(left, y, label)
        for right, cell in zip(rights, cells, strict=False):
            if cell:
                self.text(right, y, cell, align="right")
        return self

    def rows(self, y, *rows, **layout):
        """Rows one under the other. Spaces before a label indent it."""
        left = layout.pop("left", 50)
        for n, (label, *cells) in enumerate(rows):
            indent = 4 * (len(label) - len(label.lstrip()))
            self.row(y + 13 * n, label.strip(), *cells, left=left + indent, **layout)
        return self

    def rule(self, left, right, y):
        self.drawn.append(lambda canvas: canvas.rect(left, 780 - y, right - left, 0.5, stroke=0, fill=1))
        return self


def drawn(*pages, sideways=False):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(792, 792))
    for page in pages:
        if sideways:
            canvas.translate(792, 0)
            canvas.rotate(90)
        for draw in page.drawn:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()
