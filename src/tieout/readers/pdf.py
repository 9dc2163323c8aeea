"""PDF: runs of text with their positions, from PDFium."""

import ctypes
import re
import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from tieout.readers.layout import Run, lay_out, mark_margins
from tieout.readers.pieces import Piece, Reading, Unreadable, clean

_PDFIUM = threading.Lock()  # PDFium is not thread-safe.
_COLUMN_GAP_POINTS = 6.5
_STAMP_CHARACTERS = 80  # A scan may carry this much real text, such as a page number or a Bates stamp.


def read(data: bytes) -> Reading:
    pages: list[list[Piece]] = []
    unread: dict[str, list[int]] = {}
    with _PDFIUM, _opened(data) as pdf:
        for number in range(1, len(pdf) + 1):
            try:
                pieces, fault = _page(pdf[number - 1], number)
            except pypdfium2.PdfiumError:
                pieces, fault = [], "corrupt; ask for a new copy"
            pages.append(pieces)
            if fault:
                unread.setdefault(fault, []).append(number)
    problems = [f"{_page_list(numbers)} {fault}" for fault, numbers in unread.items()]
    return Reading(mark_margins(pages), problems)


def _opened(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Unreadable("it is locked with a password; ask for an unlocked copy") from error
        raise


def _page(page: Any, number: int) -> tuple[list[Piece], str | None]:
    try:
        text_page = page.get_textpage()
        text = text_page.get_text_range()
        scanned = len(text.strip()) < _STAMP_CHARACTERS and _is_picture(page, has_text=bool(text.strip()))
        fault = "scanned, with no text to read; ask for a text copy" if scanned else None
        return lay_out(list(_runs(text_page, text)), number), fault
    finally:
        page.close()


def _is_picture(page: Any, *, has_text: bool) -> bool:
    width, height = page.get_size()
    boxes = [image.get_bounds() for image in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > width * height / 4 if has_text else boxes)


def _runs(text_page: Any, text: str) -> Iterator[Run]:
    """Each line, split where a gap is wide enough to part two columns."""
    raw = text_page.raw
    aligned = len(text) == text_page.count_chars()
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]  # PDFium counts these twice.
    left, top, right, bottom = (ctypes.c_double() for _ in range(4))

    def char_index(position: int) -> int:
        if aligned:
            return position
        return int(pdfium.FPDFText_GetCharIndexFromTextIndex(raw, position + sum(at < position for at in wide)))

    def left_edge(position: int) -> float:
        pdfium.FPDFText_GetCharBox(raw, char_index(position), left, right, bottom, top)
        return left.value

    # U+FFFE stands for a hyphen at the end of a line, with no line break after it.
    for line in re.finditer(r"\S(?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?", text):
        first = char_index(line.start())
        boxes = []
        for n in range(pdfium.FPDFText_CountRects(raw, first, char_index(line.end() - 1) - first + 1)):
            pdfium.FPDFText_GetRect(raw, n, left, top, right, bottom)
            boxes.append((left.value, right.value, top.value, bottom.value))
        if not boxes:
            continue
        groups = [[boxes[0]]]
        for before, box in pairwise(boxes):
            if box[0] - before[1] > max(_COLUMN_GAP_POINTS, 0.7 * (box[2] - box[3])):
                groups.append([])
            groups[-1].append(box)
        words: list[list[str]] = [[line[0]]] if len(groups) == 1 else [[] for _ in groups]
        column = 0
        for word in re.finditer(r"\S+", line[0]) if len(groups) > 1 else ():
            edge = left_edge(line.start() + word.start())
            while column + 1 < len(groups) and edge >= groups[column + 1][0][0] - 2:
                column += 1
            words[column].append(word[0])
        for group, held in zip(groups, words, strict=True):
            if written := clean(" ".join(held).replace("\ufffe", "-")):
                lefts, rights, tops, bottoms = zip(*group, strict=True)
                yield Run(written, min(lefts), max(rights), max(tops), min(bottoms))


def _page_list(numbers: list[int]) -> str:
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    listed = ", ".join("-".join(map(str, span)) for span in spans)
    return f"page {listed} is" if len(numbers) == 1 else f"pages {listed} are"
