"""File writers whose output does not depend on the clock."""

import re
from collections.abc import Sequence
from datetime import date
from io import BytesIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib import colors
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Table

from .deal import NOTICE

INK = "27346B"
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=10.5, leading=13.5, spaceAfter=6)
HEADING = ParagraphStyle(
    "heading", BODY, fontName="Helvetica-Bold", fontSize=10, spaceBefore=8, spaceAfter=3, keepWithNext=True
)
TITLE = ParagraphStyle("title", HEADING, fontSize=17, leading=21, spaceAfter=10, textColor=f"#{INK}")


def text(*paragraphs: str) -> list[Flowable]:
    return [Paragraph(escape(paragraph), BODY) for paragraph in paragraphs]


def section(heading: str, *paragraphs: str) -> list[Flowable]:
    return [Paragraph(escape(heading), HEADING), *text(*paragraphs)]


def clauses(*sections: Sequence[str]) -> list[Flowable]:
    """Number each (heading, clause, ...) as 1, 1.1, 1.2 and so on."""
    story: list[Flowable] = []
    for number, (heading, *body) in enumerate(sections, 1):
        story += section(f"{number}. {heading}", *(f"{number}.{n} {clause}" for n, clause in enumerate(body, 1)))
    return story


def table(rows: Sequence[Sequence[str]], widths: Sequence[int], bold: Sequence[int] = ()) -> Table:
    """A header row over right-aligned figures; `bold` lists the rows that are totals."""
    style = [
        ("FONT", (0, 0), (-1, -1), "Helvetica", 9),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("BACKGROUND", (0, 0), (-1, 0), colors.HexColor("#E7EAF4")),
        ("LINEBELOW", (0, 0), (-1, -1), 0.25, colors.lightgrey),
        *(("FONT", (0, row), (-1, row), "Helvetica-Bold", 9) for row in (0, *bold)),
    ]
    return Table(rows, colWidths=widths, style=style, spaceAfter=8)


def signatures(day: str, *signers: tuple[str, str]) -> list[Flowable]:
    return section("Signatures", *(f"Signed for {party} on {day}: /s/ {role}" for party, role in signers))


def pdf(title: str, author: str, story: Sequence[Flowable]) -> bytes:
    def footer(canvas: Canvas, _: SimpleDocTemplate) -> None:
        canvas.setFont("Helvetica", 7.5)
        canvas.setFillColor(colors.grey)
        canvas.drawString(78, 40, NOTICE)
        canvas.drawRightString(534, 40, f"Page {canvas.getPageNumber()}")

    out = BytesIO()
    document = SimpleDocTemplate(out, pagesize=LETTER, title=title, author=author, topMargin=54, invariant=True)
    document.build([Paragraph(escape(title), TITLE), *story], onFirstPage=footer, onLaterPages=footer)
    return out.getvalue()


def scan(title: str, rows: Sequence[tuple[str, str]], day: date) -> bytes:
    """A form as a black-and-white scanner would deliver it: one tilted picture and no text layer."""
    page = Image.new("L", (1700, 2200), 255)
    draw = ImageDraw.Draw(page)
    font = ImageFont.load_default(30)
    draw.text((850, 220), title, font=ImageFont.load_default(54), anchor="mm")
    for index, (label, value) in enumerate(rows):
        top = 320 + 100 * index
        draw.rectangle((150, top, 1550, top + 100), outline=0, width=2)
        draw.text((175, top + 50), label, font=font, anchor="lm")
        draw.text((550, top + 50), value, font=font, anchor="lm")
    draw.text((850, 2020), NOTICE, font=font, anchor="mm")
    page = page.rotate(0.5, Image.Resampling.BICUBIC, fillcolor=255).convert("1", dither=Image.Dither.NONE)
    out = BytesIO()
    page.save(out, "PDF", resolution=200, creationDate=day.timetuple(), modDate=day.timetuple())
    return out.getvalue()


def pin_dates(package: BytesIO, day: date) -> bytes:
    """Repack an Office file with `day` in place of every timestamp."""
    out = BytesIO()
    with ZipFile(package) as source, ZipFile(out, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name == "docProps/core.xml":
                data = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]{8}Z", f"{day}T00:00:00Z".encode(), data)
            entry = ZipInfo(name, (day.year, day.month, day.day, 0, 0, 0))
            entry.create_system = 0  # The default differs between Windows and Unix.
            target.writestr(entry, data, ZIP_DEFLATED)
    return out.getvalue()
