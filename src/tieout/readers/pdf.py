"""PDF: runs of text with their positions, from PDFium."""

import threading
from functools import cache
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from tieout.readers.glyphs import lines_of, quarter_turns, rules_of
from tieout.readers.junk import is_junk
from tieout.readers.layout import Layout
from tieout.readers.margins import mark_margins
from tieout.readers.ocr import LONGEST_SIDE
from tieout.readers.pieces import Piece, Reading, Unreadable, faults_by_page
from tieout.readers.runs import runs_of
from tieout.readers.scans import scanned_page

PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.
MAX_PAGES = 10_000
_STAMP_CHARACTERS = 80  # A scan may carry this much real text, such as a page number or a Bates stamp.
_WITHOUT_OCR = "ask for a text copy, or install the OCR extra"


def read(data: bytes, *, ocr: bool = False) -> Reading:
    pages: list[list[Piece]] = []
    faults: dict[int, str | None] = {}
    layout = Layout()
    with PDFIUM_LOCK, opened(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"it has over {MAX_PAGES:,} pages; split it")
        for number in range(1, len(pdf) + 1):
            try:
                pieces, faults[number] = _page(pdf[number - 1], number, layout, ocr=ocr)
            except pypdfium2.PdfiumError:
                pieces, faults[number] = [], "corrupt; ask for a new copy"
            pages.append(pieces)
    return Reading(mark_margins(pages), faults_by_page(faults))


def opened(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable(
                "it is locked with a password; give that with --password, or ask for an unlocked copy"
            ) from error
        raise


def _page(page: Any, number: int, layout: Layout, *, ocr: bool) -> tuple[list[Piece], str | None]:
    try:
        text_page = page.get_textpage()
        text = text_page.get_text_range()
        scanned = len(text.strip()) < _STAMP_CHARACTERS and _is_picture(page, has_text=bool(text.strip()))
        garbled = is_junk(text)
        if ocr and (scanned or garbled):
            scale = LONGEST_SIDE / max(page.get_size())
            return scanned_page(page.render(scale=scale).to_pil(), scale, number, layout)
        if garbled:
            return [], f"garbled, with a text layer that is not words; {_WITHOUT_OCR}"
        fault = f"scanned, with no text to read; {_WITHOUT_OCR}" if scanned else None
        turns = quarter_turns(text_page)
        runs = runs_of(lines_of(text_page, text, turns))
        return layout.page(runs, cache(lambda: rules_of(page, turns)), number), fault
    finally:
        page.close()


def _is_picture(page: Any, *, has_text: bool) -> bool:
    width, height = page.get_size()
    boxes = [image.get_bounds() for image in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > width * height / 4 if has_text else boxes)
