"""Pieces to a document's blocks: its sections and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from tieout.evidence.document import CELL_SEPARATOR, Block, BlockKind, Cell, Table
from tieout.evidence.figures import is_value, unmarked
from tieout.readers.captions import LONGEST_CAPTION, corner_of, is_subtitle, lead_in, looks_like_heading
from tieout.readers.pieces import Piece
from tieout.readers.scale_notes import (
    Earlier,
    carries_over,
    is_standing,
    per_share_rows,
    row_note,
    scale_note,
    stated_note,
)
from tieout.readers.sections import dated, is_subheading, subheadings
from tieout.readers.tables import mend, with_headers, with_percents

_LINES_ABOVE = 12
_FILING_ITEM = re.compile(r"item \d{1,2}[a-c]?\W", re.I)


@dataclass
class _Assembly:
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    section: str = ""
    standing_note: str = ""  # Governs what follows until the sheet or slide ends.
    above: list[Piece] = field(default_factory=list)  # The lines since the last table.
    earlier: Earlier | None = None
    lead_in: list[str] = field(default_factory=list)  # Of the earlier table.

    def add_text(self, piece: Piece) -> None:
        text = piece.text
        before = self.blocks[-1] if self.blocks else Block("")
        kind: BlockKind = "margin" if piece.role == "margin" else "paragraph"
        is_bullet = piece.slide and self.section  # A slide has one heading, however short its other lines.
        if piece.role == "heading" or (piece.role != "margin" and not is_bullet and looks_like_heading(text)):
            kind = "heading"
            if not (before.kind == "heading" and is_subtitle(text)):
                self.section = text[:LONGEST_CAPTION]
        note = scale_note(text)
        if note and (piece.sheet or is_standing(note, text, before.text)):
            self.standing_note = note
        elif _FILING_ITEM.match(text) and piece.role != "margin":
            self.standing_note = ""
        if piece.role != "margin":
            self.above = [piece] if len(text) > LONGEST_CAPTION else [*self.above[1 - _LINES_ABOVE :], piece]
        governs_prose = (
            kind == "paragraph" and not piece.sheet and not re.search("tab(le|ular)", self.standing_note, re.I)
        )
        self._add(piece, kind, self.standing_note if governs_prose else "", None)

    def add_table(self, pieces: Sequence[Piece]) -> None:
        marked = list(with_headers(pieces))
        headers = [row for row, is_header in marked if is_header]
        body = [row for row, is_header in marked if not is_header]
        table = self._table(headers, body)
        if headers or not self._goes_on(table, pieces[0]):
            self.tables.append(table)
        section, note, index = self.section, self.tables[-1].scale_note, len(self.tables) - 1
        rows = zip(with_percents(dated(body)), subheadings(body), per_share_rows(body), strict=True)
        opening = [row for row, _ in takewhile(lambda each: each[1], marked)]
        declaring = next((row for row in headers if note and note in row.text), None)
        if declaring and declaring.sheet and declaring not in opening:
            note = self.standing_note  # A sheet's inputs stand above the forecast that the note is for.
        for piece, is_header in marked:
            if is_header:
                note = self.tables[-1].scale_note if piece is declaring else note
                self._add(piece, "header", note, index)
                continue
            row, over, per_share = next(rows)
            if is_subheading(row) and (row.role == "row" or row.text not in over):
                note = scale_note(row.text) or note
            self.section = unmarked(over[-1])[:LONGEST_CAPTION] if over else section
            self._add(row, "row", "" if per_share else row_note(over, note), index)
        self.section, self.above, self.earlier = section, [], Earlier(self.tables[-1], pieces)

    def _table(self, headers: list[Piece], body: list[Piece]) -> Table:
        rows, corner = body or headers, corner_of(headers, body)
        columns = tuple(dict.fromkeys(slot.header for row in body for slot in row.slots if slot.header))
        note = stated_note(corner, headers, body, self.above)
        if not note and self.earlier and carries_over(self.earlier, columns, rows, self.above):
            note = self.earlier.table.scale_note
        if self.above or not rows[0].page:  # Otherwise it is one more table under the same words.
            self.lead_in = lead_in(self.above, rows[0].page, self.section)
        return Table(" ".join([*corner, *self.lead_in]), note or self.standing_note, columns)

    def _goes_on(self, table: Table, first: Piece) -> bool:
        """Whether rows with no header are the rest of the last table, whose headers they were given."""
        if first.role != "cells" or self.above or not self.tables or not table.columns:
            return False
        return set(table.columns) <= set(self.tables[-1].columns)

    def _add(self, piece: Piece, kind: BlockKind, note: str, table: int | None) -> None:
        cells, position = [], 0
        for slot in piece.slots if table is not None or piece.sheet else ():
            cells.append(Cell(position, position + len(slot.text), slot.header, slot.ref, slot.number, slot.unit))
            position += len(slot.text) + len(CELL_SEPARATOR)
        text = CELL_SEPARATOR.join(slot.text for slot in piece.slots)
        section = "" if kind in ("heading", "margin") else self.section
        self.blocks.append(
            Block(
                text,
                kind,
                piece.page,
                piece.slide,
                piece.sheet,
                tuple(cells),
                table,
                section,
                note,
                piece.hidden,
                piece.ocr,
            )
        )


def assemble(pieces: Sequence[Piece]) -> tuple[tuple[Block, ...], tuple[Table, ...]]:
    assembly = _Assembly()
    place = None
    for run, is_table in _runs([replace(p, slots=mend(p.slots)) if _is_split(p) else p for p in pieces if p.slots]):
        if place != (place := (run[0].sheet, run[0].slide)):
            assembly.standing_note, assembly.section, assembly.above = "", "", []
        if is_table:
            assembly.add_table(run)
        else:
            assembly.add_text(run[0])
    return tuple(assembly.blocks), tuple(assembly.tables)


def _is_split(piece: Piece) -> bool:
    return len(piece.slots) > 1 and piece.role not in ("header", "cells")


def _runs(pieces: Sequence[Piece]) -> Iterator[tuple[Sequence[Piece], bool]]:
    """Tables whole, and everything else a piece at a time."""
    start = 0
    while start < len(pieces):
        first, end = pieces[start], start + 1
        is_grid = first.role in ("header", "cells")
        is_row = first.role == "row" and (len(first.slots) > 1 or first.slots[0].left > 0 or is_value(first.text))
        opens = is_grid or is_row
        while opens and end < len(pieces) and _continues(pieces[end - 1], pieces[end]):
            end += 1
        while is_row and end - 1 > start and len(pieces[end - 1].slots) == 1 and not is_value(pieces[end - 1].text):
            end -= 1  # A line after the last row belongs to what follows.
        yield pieces[start:end], opens and (end - start > 1 or len(first.slots) > 1 or is_value(first.text))
        start = end


def _continues(last: Piece, piece: Piece) -> bool:
    same_place = (last.page, last.slide, last.sheet) == (piece.page, piece.slide, piece.sheet)
    same_kind = piece.role == "row" if last.role == "row" else piece.role in ("header", "cells")
    return same_kind and not piece.opens_table and same_place
