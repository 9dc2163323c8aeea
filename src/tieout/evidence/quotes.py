"""Evidence: a span of a stored document, with the quote cut from it."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.document import Document

MAX_QUOTE_CHARACTERS = 600
Classification = Literal["internal", "external"]
"""One of the user's own files, or a page from the web."""


class Evidence(BaseModel, frozen=True):
    """Made by `cut`, never from a string, so that it cannot hold words which its source does not."""

    id: str
    file: str
    quote: str = Field(min_length=1, max_length=MAX_QUOTE_CHARACTERS)
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    cell: str | None = None
    url: str | None = None
    classification: Classification = "internal"
    section: str | None = Field(default=None, description="The heading that the quote stands under.")
    context: str | None = Field(default=None, description="What gives a table figure its meaning.")
    ocr: bool = Field(default=False, description="Read from a picture of the page, so a character may be wrong.")
    version: str = Field(description="SHA-256 of the file that was read.")
    block: int
    start: int
    end: int

    @property
    def place(self) -> str:
        if self.page or self.slide:
            return f"page {self.page}{' (OCR)' * self.ocr}" if self.page else f"slide {self.slide}"
        if self.sheet:
            return f"sheet {self.sheet}, {self.cell}"
        return f"under “{self.section}”" if self.section else f"paragraph {self.block + 1}"


def cut(
    document: Document, index: int, start: int = 0, end: int | None = None, *, focus: int | None = None
) -> Evidence:
    """Quote a stretch of a block. One that is too long is narrowed, at word ends, around `focus`."""
    block = document.blocks[index]
    start, end = _narrowed(
        block.text, start, len(block.text) if end is None else end, start if focus is None else focus
    )
    header = next((c.header for c in block.cells if focus is not None and c.start <= focus < c.end), "")
    context = "; ".join(filter(None, [header and f"column “{header}”", block.scale_note]))
    key = f"{document.file}|{document.version}|{index}|{start}|{end}|{header}"
    return Evidence(
        id=f"e-{hashlib.sha256(key.encode()).hexdigest()[:10]}",
        file=document.file,
        quote=block.text[start:end],
        page=block.page,
        slide=block.slide,
        sheet=block.sheet,
        cell=block.cell_range(start, end),
        url=document.url,
        classification="external" if document.url else "internal",
        section=block.section or None,
        context=context or None,
        ocr=block.ocr,
        version=document.version,
        block=index,
        start=start,
        end=end,
    )


def _narrowed(text: str, start: int, end: int, focus: int) -> tuple[int, int]:
    if end - start <= MAX_QUOTE_CHARACTERS:
        return start, end
    left = max(start, min(focus - MAX_QUOTE_CHARACTERS // 2, end - MAX_QUOTE_CHARACTERS))
    right = left + MAX_QUOTE_CHARACTERS
    if left > start:
        left = max(left, text.find(" ", left, focus) + 1)
    if right < end and (space := text.rfind(" ", focus + 1, right)) > 0:
        right = space
    return left, right
