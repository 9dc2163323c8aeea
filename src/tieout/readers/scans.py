"""Pictures of pages: in a PDF, or as files of their own."""

import io
from dataclasses import replace

from PIL import Image, ImageOps, ImageSequence

from tieout.readers.layout import Layout
from tieout.readers.margins import mark_margins
from tieout.readers.ocr import lines_in
from tieout.readers.pieces import Piece, Reading, Unreadable, faults_by_page
from tieout.readers.runs import runs_of

MAX_SCANNED_PAGES = 2_000
_PAGE_POINTS = 800  # A picture is taken for a page this long.


def read(data: bytes) -> Reading:
    pages, faults, layout = [], {}, Layout()
    with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "BMP")) as image:
        if getattr(image, "n_frames", 1) > MAX_SCANNED_PAGES:
            raise Unreadable(f"it has over {MAX_SCANNED_PAGES:,} pages; split it")
        for number, frame in enumerate(ImageSequence.Iterator(image), 1):
            upright = ImageOps.exif_transpose(frame).convert("RGBA")
            picture = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
            pieces, faults[number] = scanned_page(picture, max(picture.size) / _PAGE_POINTS, number, layout)
            pages.append(pieces)
    return Reading(mark_margins(pages), faults_by_page(faults))


def scanned_page(
    picture: Image.Image, pixels_per_point: float, number: int, layout: Layout
) -> tuple[list[Piece], str | None]:
    """Its pieces, and what is wrong with it if anything is."""
    lines, is_unclear = lines_in(picture, pixels_per_point)
    pieces = [replace(piece, ocr=True) for piece in layout.page(runs_of(lines), list, number)]
    if not pieces:
        return [], "scanned, and OCR could read no text there; ask for a text copy"
    return pieces, "scanned, with lines too unclear for OCR, which were left out" if is_unclear else None
