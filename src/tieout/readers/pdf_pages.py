"""A PDF's page as a picture, and where on it some of a block's text stands."""

import ctypes
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import pypdfium2.raw as pdfium

from tieout.readers.pdf import PDFIUM_LOCK, opened

Span = tuple[int, int]
_WIDTH, _TALLEST = 1_500, 4_000  # Pixels.
_SHORTEST_MATCH = 4
_ENOUGH_FOUND = 0.8  # Of a quote's letters and digits.


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class MarkedPage:
    """In the picture's pixels. A span that could not be placed has no boxes."""

    pages: int
    width: int
    height: int
    boxes: tuple[tuple[Box, ...], ...]


def picture(data: bytes, number: int) -> bytes:
    """A PNG. Raises `IndexError` if there is no such page."""
    with _page(data, number) as (_, page):
        image = page.render(scale=_scale(page), rev_byteorder=True).to_pil().copy()
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def marked(data: bytes, number: int, text: str, spans: Sequence[Span], before: str) -> MarkedPage:
    """`spans` are of `text`, which is a block. `before` is the page's earlier blocks, which tell repeats apart."""
    with _page(data, number) as (pages, page):
        size = (round(page.get_width() * _scale(page)), round(page.get_height() * _scale(page)))
        text_page = page.get_textpage()
        codes = (pdfium.FPDFText_GetUnicode(text_page.raw, n) for n in range(text_page.count_chars()))
        places = _aligned(text, "".join(chr(min(code, 0x10FFFF)) for code in codes), _key(before)[0])
        boxes = (_boxes(page, text_page, _characters(text, span, places), size) for span in spans)
        return MarkedPage(pages, *size, tuple(boxes))


@contextmanager
def _page(data: bytes, number: int) -> Iterator[tuple[int, Any]]:
    with PDFIUM_LOCK, opened(data) as pdf:
        if not 0 < number <= len(pdf):
            raise IndexError(number)
        yield len(pdf), pdf[number - 1]


def _scale(page: Any) -> float:
    return float(min(_WIDTH / max(1, page.get_width()), _TALLEST / max(1, page.get_height())))


def _key(text: str) -> tuple[str, list[int]]:
    """Its letters and digits, and where each came from. Spaces, hyphens and ligatures differ between the two sides."""
    kept = [(c, n) for n, one in enumerate(text) for c in unicodedata.normalize("NFKC", one).casefold() if c.isalnum()]
    return "".join(c for c, _ in kept), [n for _, n in kept]


def _aligned(block: str, page: str, before: str) -> dict[int, int]:
    """From places in the block to places on the page."""
    (wanted, in_block), (whole, on_page) = _key(block), _key(page)

    def starts_of(part: str) -> list[int]:
        return [found.start() for found in re.finditer(re.escape(part), whole)]

    places, cells, offset = dict[int, int](), [], 0
    for cell in block.split("\t"):
        cells.append((offset, _key(cell)[0]))
        offset += len(cells[-1][1])
    for drawn in (cells, cells[::-1]):  # On a page that is upside down, a row's last cell comes first.
        if wanted and (starts := starts_of("".join(cell for _, cell in drawn))):
            first = starts[min(before.count(wanted), len(starts) - 1)]
            order = (in_block[offset + n] for offset, cell in drawn for n in range(len(cell)))
            return {at: on_page[first + n] for n, at in enumerate(order)}
    # The cells of a row may be drawn in any order, and each in several lines.
    anchor = None
    for offset, cell in sorted((cell for cell in cells if cell[1]), key=lambda cell: -len(cell[1])):
        expected = (len(before) if anchor is None else anchor) + offset
        start = min(starts_of(cell), key=lambda start: abs(start - expected), default=None)
        matches = [(0, start, len(cell))] if start is not None else _pieces(cell, whole)
        for own, theirs, size in matches:
            places |= {in_block[offset + own + n]: on_page[theirs + n] for n in range(size)}
            anchor = theirs - offset - own if anchor is None else anchor
    return places


def _pieces(part: str, whole: str) -> list[tuple[int, int, int]]:
    matches = SequenceMatcher(None, part, whole, autojunk=False).get_matching_blocks()
    return [(match.a, match.b, match.size) for match in matches if match.size >= _SHORTEST_MATCH]


def _characters(text: str, span: Span, places: dict[int, int]) -> list[int]:
    wanted = [span[0] + n for n in _key(text[span[0] : span[1]])[1]]
    found = [places[n] for n in wanted if n in places]
    return found if len(found) >= _ENOUGH_FOUND * len(wanted) else []


def _boxes(page: Any, text_page: Any, characters: Sequence[int], size: tuple[int, int]) -> tuple[Box, ...]:
    """One for each line."""
    x, y, rect, lines = ctypes.c_int(), ctypes.c_int(), pdfium.FS_RECTF(), list[Box]()
    for index in characters:
        pdfium.FPDFText_GetLooseCharBox(text_page.raw, index, rect)
        corners = []
        for across, up in ((rect.left, rect.top), (rect.right, rect.bottom)):
            pdfium.FPDF_PageToDevice(page.raw, 0, 0, *size, 0, across, up, x, y)
            corners.append((x.value, y.value))
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        if lines and _is_in_line(last := lines[-1], Box(left, top, right, bottom)):
            lines[-1] = Box(min(left, last.left), min(top, last.top), max(right, last.right), max(bottom, last.bottom))
        else:
            lines.append(Box(left, top, right, bottom))
    return tuple(lines)


def _is_in_line(line: Box, box: Box) -> bool:
    """Across the page, or up it where the text is set sideways."""
    is_level = line.top <= (box.top + box.bottom) / 2 <= line.bottom
    is_stacked = abs(line.left - box.left) <= 1 and abs(line.right - box.right) <= 1
    return is_level or (is_stacked and box.right - box.left > box.bottom - box.top)
