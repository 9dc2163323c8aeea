"""Pieces to a document's blocks: sections, tables and the reach of each scale note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tieout.evidence.document import CELL_SEPARATOR, Block, BlockKind, Cell, Table
from tieout.evidence.figures import is_value
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece
from tieout.readers.tables import mend, with_headers

_CAPTION_LINES = 12
_LONGEST_CAPTION = 200  # Characters.
_STANDING = re.compile(
    r"^notes\b|all (?:\w+ )?(?:amounts|figures)|(?:unless|except) (?:as |where )?otherwise|附注", re.I
)
_MAY_DECLARE = re.compile(r"housand|illion|HOUSAND|ILLION|000|[$€£A-Z]\s?(?:[mMkK]|[mMb][mMn])\b|\b[kKTM][A-Z€]|元")
_FILING_ITEM = re.compile(r"item \d{1,2}[a-c]?\W", re.I)
_INTRODUCES = re.compile(r"following|as follows|below|:$", re.I)
_DECLARES = re.compile(r"\b(?:amounts|figures|expressed|presented|stated|rounded)\b", re.I)


@dataclass
class _Assembly:
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    section: str = ""
    standing_note: str = ""  # Governs what follows until the sheet or slide ends.
    above: list[str] = field(default_factory=list)  # The lines since the last table.

    def add_text(self, piece: Piece) -> None:
        text = piece.text
        kind: BlockKind = "margin" if piece.role == "margin" else "paragraph"
        is_bullet = piece.slide and self.section  # A slide has one heading, however short its other lines.
        if piece.role == "heading" or (piece.role != "margin" and not is_bullet and _looks_like_heading(text)):
            kind, self.section = "heading", text[:_LONGEST_CAPTION]
        note = _scale_note(text)
        if note and (piece.sheet or _is_standing(note, text)):
            self.standing_note = note
        elif _FILING_ITEM.match(text):
            self.standing_note = ""
        if piece.role != "margin":
            self.above = [text] if len(text) > _LONGEST_CAPTION else [*self.above[1 - _CAPTION_LINES :], text]
        governs_prose = (
            kind == "paragraph" and not piece.sheet and not re.search("tab(le|ular)", self.standing_note, re.I)
        )
        self._add(piece, kind, self.standing_note if governs_prose else "", None)

    def add_table(self, pieces: Sequence[Piece]) -> None:
        rows = list(with_headers(pieces))
        corner = [row.slots[0].text for row, is_header in rows if is_header and _has_corner(row)]
        caption = " ".join([*corner[:2], *(line[-_LONGEST_CAPTION:] for line in self.above[:-5:-1])])
        columns = tuple(dict.fromkeys(slot.header for row, _ in rows for slot in row.slots if slot.header))
        over_numbers = " ".join({slot.header for row, _ in rows for slot in row.slots if is_value(slot.text)})
        over_labels = [
            row.slots[-1].text for row, is_header in rows if is_header and row.slots[-1].text not in over_numbers
        ]
        notes = [*filter(None, map(_scale_note, [*corner[:2], *over_labels[:1], *reversed(self.above)]))]
        note = notes[0] if notes else self._carried_note(columns, pieces[0]) or self.standing_note
        self.tables.append(Table(caption, note, columns))
        section = self.section
        for row, is_header in rows:
            if len(row.slots) == 1 and not is_header and not is_value(row.text):
                note = _scale_note(row.text) or note
                self.section = row.text[:_LONGEST_CAPTION]
            self._add(row, "header" if is_header else "row", note, len(self.tables) - 1)
        self.section, self.above = section, []

    def _carried_note(self, columns: tuple[str, ...], first: Piece) -> str:
        """A statement that goes on under the same columns, or under dated ones on the same page, keeps its scale."""
        if not self.tables or any(len(line) > _LONGEST_CAPTION for line in self.above):
            return ""
        last, before = self.tables[-1], next(block for block in reversed(self.blocks) if block.table is not None)
        if (before.sheet, before.slide) != (first.sheet, first.slide):
            return ""
        if (
            first.page
            and first.page == before.page
            and all(re.search(r"\d{4}", c[-1]) for c in (columns, last.columns) if c)
            and columns
        ):
            return last.scale_note
        return last.scale_note if (columns[-2:] == last.columns[-2:] if columns else len(self.above) <= 1) else ""

    def _add(self, piece: Piece, kind: BlockKind, note: str, table: int | None) -> None:
        cells, position = [], 0
        for slot in piece.slots if table is not None or piece.sheet else ():
            cells.append(Cell(position, position + len(slot.text), slot.header, slot.ref, slot.number, slot.unit))
            position += len(slot.text) + len(CELL_SEPARATOR)
        text = CELL_SEPARATOR.join(slot.text for slot in piece.slots)
        section = "" if kind in ("heading", "margin") else self.section
        self.blocks.append(
            Block(text, kind, piece.page, piece.slide, piece.sheet, tuple(cells), table, section, note, piece.hidden)
        )


def assemble(pieces: Sequence[Piece]) -> tuple[tuple[Block, ...], tuple[Table, ...]]:
    assembly = _Assembly()
    place = None
    for run, is_table in _runs([replace(p, slots=mend(p.slots)) if len(p.slots) > 1 else p for p in pieces if p.slots]):
        if place != (place := (run[0].sheet, run[0].slide)):
            assembly.standing_note, assembly.section, assembly.above = "", "", []
        if is_table:
            assembly.add_table(run)
        else:
            assembly.add_text(run[0])
    return tuple(assembly.blocks), tuple(assembly.tables)


def _runs(pieces: Sequence[Piece]) -> Iterator[tuple[Sequence[Piece], bool]]:
    """Tables whole, and everything else a piece at a time."""
    start = 0
    while start < len(pieces):
        first, end = pieces[start], start + 1
        opens = first.role == "row" and (len(first.slots) > 1 or first.slots[0].left > 0 or is_value(first.text))
        while opens and end < len(pieces) and _continues(pieces[end - 1], pieces[end]):
            end += 1
        while end - 1 > start and len(pieces[end - 1].slots) == 1 and not is_value(pieces[end - 1].text):
            end -= 1  # A line after the last row belongs to what follows.
        yield pieces[start:end], opens and (end - start > 1 or len(first.slots) > 1 or is_value(first.text))
        start = end


def _continues(last: Piece, piece: Piece) -> bool:
    same_place = (last.page, last.slide, last.sheet) == (piece.page, piece.slide, piece.sheet)
    return piece.role == "row" and not piece.opens_table and same_place


def _is_standing(note: str, text: str) -> bool:
    """Whether a scale note speaks for the rest of the document, and not just for the table under it."""
    if _INTRODUCES.search(text) or (len(text) > _LONGEST_CAPTION and note.startswith("(")):
        return False
    return f"{note}." in text or bool(_STANDING.search(text) or (_DECLARES.search(note) and not text.startswith("(")))


def _has_corner(header: Piece) -> bool:
    """Whether a header's first cell speaks of the whole table, rather than being the first of several periods."""
    dated = [bool(re.search(r"\d{4}", slot.text)) for slot in header.slots]
    return not dated[0] or not any(dated[1:])


def _scale_note(text: str) -> str:
    """The words of `text` that declare a scale, or nothing."""
    if not _MAY_DECLARE.search(text):
        return ""
    if len(text) <= _LONGEST_CAPTION // 2:
        return text if scale_in(text) else ""
    parts = re.findall(r"\([^()]*\)|[^.;()]+", text)
    return next(
        (p.strip() for p in parts if scale_in(p) and (p.startswith("(") or _DECLARES.search(p) or len(p) < 60)), ""
    )


def _looks_like_heading(text: str) -> bool:
    if len(text) > 80 or text.endswith((".", ",", ";", "。", "；")) or re.search(r"[$€£%]|\d,\d|: \S|/s/", text):
        return False
    return bool(re.match(r"(?:[\d.]+\s+)?[A-Z][A-Za-z]|第.{1,3}[章部]", text)) and len(text.split()) <= 9
