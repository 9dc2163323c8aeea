"""A file as it was read: blocks of text, each with its place, and the tables that some of them are rows of."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

BlockKind = Literal["heading", "paragraph", "header", "row", "margin"]
"""`header` and `row` belong to a table. `margin` is a running header or footer, or a mail's envelope."""

CELL_SEPARATOR = "\t"


@dataclass(frozen=True, slots=True)
class Cell:
    """A stretch of a row's text."""

    start: int
    end: int
    header: str = ""
    ref: str | None = None
    number: float | None = None  # A workbook stores more digits than it displays.
    unit: str = ""  # What a number format adds to the digits.


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    kind: BlockKind = "paragraph"
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    cells: tuple[Cell, ...] = ()
    table: int | None = None
    section: str = ""  # The heading that the block stands under.
    scale_note: str = ""  # Such as "in thousands of dollars", where one governs the block.
    hidden: bool = False
    ocr: bool = False  # Read from a picture, so a character may be wrong.

    def cell_range(self, start: int = 0, end: int | None = None) -> str | None:
        """The workbook cells that a stretch of the text comes from."""
        stop = len(self.text) if end is None else end
        refs = [cell.ref for cell in self.cells if cell.ref and cell.start < stop and cell.end > start]
        return ":".join(dict.fromkeys([refs[0], refs[-1]])) if refs else None


@dataclass(frozen=True, slots=True)
class Table:
    caption: str  # The header of its first column, then the lines above it, nearest first.
    scale_note: str
    columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Conventions:
    """How a document writes its figures, as far as its own text shows."""

    currency: str | None = None
    decimal_comma: bool = False
    day_first: bool | None = None


class Source(BaseModel, frozen=True):
    """How much of a file was read, and why not the rest."""

    file: str
    status: Literal["read", "partial", "unreadable"]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Document:
    file: str
    version: str  # SHA-256 of the file's bytes.
    blocks: tuple[Block, ...] = ()
    tables: tuple[Table, ...] = ()
    conventions: Conventions = Conventions()
    problems: tuple[str, ...] = ()
    url: str | None = None  # Where it was fetched from. It is then also its `file`.

    @property
    def source(self) -> Source:
        if not self.problems:
            return Source(file=self.file, status="read")
        status: Literal["partial", "unreadable"] = "partial" if self.blocks else "unreadable"
        return Source(file=self.file, status=status, reason="; ".join(self.problems))
