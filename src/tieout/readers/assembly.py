"""Pieces to a document's blocks: sections, tables and the reach of each scale note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tieout.evidence.document import CELL_SEPARATOR, Block, BlockKind, Cell, Table
from tieout.evidence.figures import is_value, unmarked
from tieout.evidence.scales import is_per_share
from tieout.evidence.sentences import sentences
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece
from tieout.readers.sections import dated, is_subheading, subheadings
from tieout.readers.tables import mend, with_headers, with_percents

_CAPTION_LINES = 12
_ROWS_LOOKED_BACK = 80
_SUM = re.compile(r"[$€£¥]")
_LEADS_IN = re.compile(r"\btables?\b|follow|below|ended|:$", re.I)
_LONGEST_CAPTION = 200  # Characters.
_STANDING = re.compile(
    r"^notes\b|all (?:\w+ )?(?:amounts|figures)|(?:unless|except) (?:as |where )?otherwise|附注", re.I
)
_MAY_DECLARE = re.compile(r"housand|illion|HOUSAND|ILLION|000|[$€£A-Z]\s?(?:[mMkK]|[mMb][mMn])\b|\b[kKTM][A-Z€]|元")
_FILING_ITEM = re.compile(r"item \d{1,2}[a-c]?\W", re.I)
_PART = re.compile(r"(?:[\w ]+ )?notes to .*statements|item \d\W.*discussion and analysis", re.I)
_NUMBERED_TITLE = re.compile(r"(?i:note|item) \d{1,2}[A-C]?\s?[.:—–-]\s?[A-Z][^.:$]{2,130}")
_INTRODUCES = re.compile(r"following|as follows|below|:$", re.I)
_DECLARES = re.compile(r"\b(?:amounts|figures|expressed|presented|stated|rounded)\b", re.I)


@dataclass
class _Assembly:
    blocks: list[Block] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    section: str = ""
    standing_note: str = ""  # Governs what follows until the sheet or slide ends.
    above: list[str] = field(default_factory=list)  # The lines since the last table.
    lead_in: list[str] = field(default_factory=list)  # The lines that introduced it.

    def add_text(self, piece: Piece) -> None:
        text = piece.text
        kind: BlockKind = "margin" if piece.role == "margin" else "paragraph"
        is_bullet = piece.slide and self.section  # A slide has one heading, however short its other lines.
        if piece.role == "heading" or (piece.role != "margin" and not is_bullet and _looks_like_heading(text)):
            kind, self.section = "heading", text[:_LONGEST_CAPTION]
        note = _scale_note(text)
        if note and (piece.sheet or _is_standing(note, text) or self._heads_a_part(text)):
            self.standing_note = note
        elif _FILING_ITEM.match(text):
            self.standing_note = ""
        if piece.role != "margin":
            self.above = [text] if len(text) > _LONGEST_CAPTION else [*self.above[1 - _CAPTION_LINES :], text]
        governs_prose = (
            kind == "paragraph" and not piece.sheet and not re.search("tab(le|ular)", self.standing_note, re.I)
        )
        self._add(piece, kind, self.standing_note if governs_prose else "", None)

    def _heads_a_part(self, text: str) -> bool:
        """Whether a line stands in or right under the title of the notes to the accounts, or of a filing's item."""
        title = self.blocks[-1].text if self.blocks and text.startswith("(") else text
        return len(title) < _LONGEST_CAPTION and bool(_PART.match(title))

    def add_table(self, pieces: Sequence[Piece]) -> None:
        marked = list(with_headers(pieces))
        headers = [row for row, is_header in marked if is_header]
        body = [row for row, is_header in marked if not is_header]
        table = self._table(headers, body)
        if not self._goes_on(table, headers, pieces[0]):
            self.tables.append(table)
        section, note = self.section, self.tables[-1].scale_note
        rows = zip(with_percents(dated(body)), subheadings(body), strict=True)
        for header, is_header in marked:
            if is_header:
                self._add(header, "header", note, len(self.tables) - 1)
                continue
            row, over = next(rows)
            note = (is_subheading(row) and _scale_note(row.text)) or note
            self.section = unmarked(over[-1])[:_LONGEST_CAPTION] if over else section
            per_share = any(map(is_per_share, over[:-1]))
            self._add(row, "row", "" if per_share else note, len(self.tables) - 1)
        self.section, self.above = section, []

    def _table(self, headers: list[Piece], body: list[Piece]) -> Table:
        first = (headers or body)[0]
        if first.role == "row":
            corner = [row.slots[0].text for row in headers if _has_corner(row)][:2]
        else:
            corner = [row.slots[0].header for row in body if row.slots[0].column is None and row.slots[0].header][:1]
        columns = tuple(dict.fromkeys(slot.header for row in body for slot in row.slots if slot.header))
        over_numbers = " ".join({slot.header for row in body for slot in row.slots if is_value(slot.text)})
        over_labels = [row.slots[-1].text for row in headers if row.slots[-1].text not in over_numbers]
        over_all = [
            slot.text for row in headers for slot in row.slots if scale_in(slot.text) and _is_over_all(slot.text, body)
        ]
        notes = filter(None, map(_scale_note, [*corner, *over_labels[:1], *over_all, *reversed(self.above)]))
        note = next(notes, "") or self._carried_note(columns, body or headers) or self.standing_note
        nearest = [line[-_LONGEST_CAPTION:] for line in self.above[:-5:-1]]
        lines = _lead_in(self.above, self.section) if first.page else nearest
        if first.page and not self.above and self.tables and self.blocks[-1].kind in ("row", "margin"):
            lines = self.lead_in  # One more table under the same words.
        self.lead_in = lines
        return Table(" ".join([*corner, *lines]), note, columns)

    def _goes_on(self, table: Table, headers: list[Piece], first: Piece) -> bool:
        """Whether rows at the top of a page are the rest of the last table, whose headers they were given."""
        if first.role != "cells" or headers or self.above or not self.tables or not table.columns:
            return False
        return set(table.columns) <= set(self.tables[-1].columns)

    def _carried_note(self, columns: tuple[str, ...], rows: list[Piece]) -> str:
        """A statement that goes on under the same columns, or under dated ones on the same page, keeps its scale."""
        if not self.tables or any(len(line) > _LONGEST_CAPTION for line in self.above):
            return ""
        last, before = self.tables[-1], next(block for block in reversed(self.blocks) if block.table is not None)
        first = rows[0]
        if (before.sheet, before.slide) != (first.sheet, first.slide):
            return ""
        if first.page and self.above and self._last_had_sums() and not any(_SUM.search(row.text) for row in rows):
            return ""  # A table of counts, under a lead-in of its own.
        if first.page and not self.above:
            return last.scale_note
        if (
            first.page
            and first.page == before.page
            and all(re.search(r"\d{4}", c[-1]) for c in (columns, last.columns) if c)
            and columns
        ):
            return last.scale_note
        return last.scale_note if (columns[-2:] == last.columns[-2:] if columns else len(self.above) <= 1) else ""

    def _last_had_sums(self) -> bool:
        last = len(self.tables) - 1
        return any(block.table == last and _SUM.search(block.text) for block in self.blocks[-_ROWS_LOOKED_BACK:])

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


def _is_standing(note: str, text: str) -> bool:
    """Whether a scale note speaks for the rest of the document, and not just for the table under it."""
    if _INTRODUCES.search(text) or (len(text) > _LONGEST_CAPTION and note.startswith("(")):
        return False
    return f"{note}." in text or bool(_STANDING.search(text) or (_DECLARES.search(note) and not text.startswith("(")))


def _has_corner(header: Piece) -> bool:
    """Whether a header's first cell speaks of the whole table, rather than being the first of several periods."""
    dated = [bool(re.search(r"\d{4}", slot.text)) for slot in header.slots]
    return not dated[0] or not any(dated[1:])


def _is_over_all(text: str, body: list[Piece]) -> bool:
    """Whether a header on a page speaks of the whole table: it stands over every column, or is no column's own."""
    return len({text in slot.header for row in body for slot in row.slots if slot.column is not None}) == 1


def _lead_in(above: list[str], section: str) -> list[str]:
    """The lines that introduce a table, nearest first. Other prose names dates that are not the table's."""
    lines: list[str] = []
    for line in reversed(above[-4:]):
        if len(line) < _LONGEST_CAPTION // 2 and not line.endswith("."):
            lines.append(line)
        elif not any(map(_LEADS_IN.search, lines)):
            said = [line[start:end] for start, end in sentences(line)]
            lines += [sentence for sentence in said if _LEADS_IN.search(sentence)][-1:]
            break
    return lines if not section or section in lines else [*lines, section]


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
    if _NUMBERED_TITLE.fullmatch(text):
        return True
    if (
        len(text) > 80
        or text.endswith((".", ",", ";", "。", "；"))
        or re.search(r"[$€£%]|\d,\d|: \S|/s/|follow.*:$", text)
    ):
        return False
    return bool(re.match(r"(?:[\d.]+\s+|[A-Z]\. )?[A-Z][A-Za-z]|第.{1,3}[章部]", text)) and len(text.split()) <= 9
