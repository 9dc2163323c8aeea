"""PDF: runs of text with their positions, from PDFium."""

import threading
from functools import cache
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from tieout.readers.glyphs import lines_of, quarter_turns, rules_of
from tieout.readers.layout import Layout
from tieout.readers.margins import mark_margins
from tieout.readers.pieces import Piece, Reading, Unreadable
from tieout.readers.runs import runs_of

PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.
_STAMP_CHARACTERS = 80  # A scan may carry this much real text, such as a page number or a Bates stamp.


def read(data: bytes) -> Reading:
    pages: list[list[Piece]] = []
    unread: dict[str, list[int]] = {}
    layout = Layout()
    with PDFIUM_LOCK, opened(data) as pdf:
        for number in range(1, len(pdf) + 1):
            try:
                pieces, fault = _page(pdf[number - 1], number, layout)
            except pypdfium2.PdfiumError:
                pieces, fault = [], "corrupt; ask for a new copy"
            pages.append(pieces)
            if fault:
                unread.setdefault(fault, []).append(number)
    problems = [f"{_page_list(numbers)} {fault}" for fault, numbers in unread.items()]
    return Reading(mark_margins(pages), problems)


def opened(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable("it is locked with a password; ask for an unlocked copy") from error
        raise


def _page(page: Any, number: int, layout: Layout) -> tuple[list[Piece], str | None]:
    try:
        text_page = page.get_textpage()
        text = text_page.get_text_range()
        scanned = len(text.strip()) < _STAMP_CHARACTERS and _is_picture(page, has_text=bool(text.strip()))
        fault = "scanned, with no text to read; ask for a text copy" if scanned else None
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


def _page_list(numbers: list[int]) -> str:
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    listed = ", ".join("-".join(map(str, span)) for span in spans)
    return f"page {listed} is" if len(numbers) == 1 else f"pages {listed} are"
