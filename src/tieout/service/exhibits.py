"""A quote in its place: on the PDF's own page, among its sheet's cells, or among the paragraphs around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from tieout.checking.sourcing import is_same_figure
from tieout.evidence.claims import Claim
from tieout.evidence.document import Block, Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import figures_in
from tieout.evidence.quotes import Evidence
from tieout.policy.errors import not_found
from tieout.readers.pdf_pages import MarkedPage, Span, marked, picture
from tieout.service.originals import Original
from tieout.service.table_columns import columns_in, columns_of, texts_of

Medium = Literal["pdf", "sheet", "slide", "mail", "web", "text"]
Emphasis = Literal["none", "quote", "figure"]
_BLOCKS_EACH_SIDE, _CHARACTERS_EACH_SIDE, _MOST_COLUMNS = 14, 2_500, 40
_MAIL = (".eml", ".msg")
_Marked = tuple[Block, Sequence[Span]]


@dataclass(frozen=True)
class Field:
    """A paragraph's text, or a cell's."""

    stretches: tuple[tuple[str, Emphasis], ...] = ()
    is_number: bool = False

    @property
    def emphasis(self) -> Emphasis:
        found = {emphasis for _, emphasis in self.stretches}
        return "figure" if "figure" in found else "quote" if "quote" in found else "none"


@dataclass(frozen=True)
class Row:
    kind: str
    fields: tuple[Field, ...]
    number: str = ""  # In a sheet.
    is_across: bool = False  # Its cells' columns are not known, so it is one line across them all.


@dataclass(frozen=True)
class Group:
    """A table, or paragraphs."""

    rows: tuple[Row, ...]
    is_table: bool
    columns: tuple[str, ...] = ()  # A sheet's letters.

    @property
    def width(self) -> int:
        return max(len(row.fields) for row in self.rows)


@dataclass(frozen=True)
class Exhibit:
    quote: Evidence
    medium: Medium
    is_hidden: bool
    row_label: str  # A narrow screen shows a figure, or the start of its row, and not both.
    page: MarkedPage | None = None  # The quote's boxes come first, and then each figure's.
    groups: tuple[Group, ...] = ()


def exhibit(original: Original, quote: Evidence, claim: Claim, page: int | None = None) -> Exhibit:
    """`page` is another page of the same PDF."""
    document = original.document
    block, spans = document.blocks[quote.block], [(quote.start, quote.end), *_figures_used(document, quote, claim)]
    label = texts_of(block)[0] if block.kind == "row" and len(block.cells) > 1 else ""
    if original.suffix == ".pdf" and quote.page:
        before = " ".join(other.text for other in document.blocks[: quote.block] if other.page == quote.page)
        number = page or quote.page
        try:
            shown = marked(original.data(), number, block.text, spans * (number == quote.page), before)
        except IndexError:
            raise not_found("page") from None
        return Exhibit(quote, "pdf", block.hidden, label, page=shown)
    others: dict[Medium, object] = {"sheet": quote.sheet, "slide": quote.slide, "web": quote.url}
    medium = next((name for name, is_so in others.items() if is_so), "mail" if original.suffix in _MAIL else "text")
    around = [(one, spans * (n == quote.block)) for n in _around(document, quote.block) for one in [document.blocks[n]]]
    return Exhibit(quote, medium, block.hidden, label, groups=(_grid(around),) if quote.sheet else _flow(around))


def picture_of(original: Original, page: int) -> bytes:
    try:
        if original.suffix == ".pdf":
            return picture(original.data(), page)
    except IndexError:
        pass
    raise not_found("page")


def _figures_used(document: Document, quote: Evidence, claim: Claim) -> list[Span]:
    """In a row, the cell under the column that was read. Elsewhere, the figures that the claim repeats or works on."""
    block = document.blocks[quote.block]
    cells = [c for c in block.cells if c.header and (quote.context or "").startswith(f"column “{c.header}”")]
    within = [(c.start, c.end) for c in cells if quote.start <= c.start and c.end <= quote.end]
    if len(within) == 1:
        return within
    said, values = figures_in(claim.text), {abs(o.value) for o in claim.operands if quote.id in o.evidence}
    return [
        (figure.start, figure.end)
        for figure in figures_of(document, block)
        if quote.start <= figure.start and figure.end <= quote.end
        if abs(figure.value) in values or (not values and any(is_same_figure(figure, other) for other in said))
    ]


def _around(document: Document, index: int) -> list[int]:
    """With the headers of its table, and a mail's envelope, however far above they are."""
    blocks, own = document.blocks, document.blocks[index]
    near = range(max(0, index - _BLOCKS_EACH_SIDE), min(len(blocks), index + _BLOCKS_EACH_SIDE + 1))
    above = [
        n
        for n, block in enumerate(blocks[: near.start])
        if (block.kind == "header" and block.table == own.table) or (n < 5 and block.kind == "margin" and not own.page)
    ]
    return [n for n in (*above[:8], *near) if (blocks[n].sheet, blocks[n].slide) == (own.sheet, own.slide)]


def _flow(blocks: Sequence[_Marked]) -> tuple[Group, ...]:
    groups = []
    for table, run in groupby(blocks, lambda pair: pair[0].table):
        if table is None:
            groups.append(Group(tuple(Row(b.kind, tuple(_fields(b, spans))) for b, spans in run), is_table=False))
        else:
            groups += map(_table, _under_each_header(list(run)))
    return tuple(groups)


def _under_each_header(rows: Sequence[_Marked]) -> list[Sequence[_Marked]]:
    starts = [n for n in range(1, len(rows)) if rows[n][0].kind == "header" != rows[n - 1][0].kind]
    return [rows[start:end] for start, end in pairwise([0, *starts, len(rows)])]


def _table(rows: Sequence[_Marked]) -> Group:
    """Where a header stood is not kept, so each column is headed by all that was read over it."""
    headers, body = [row for row in rows if row[0].kind == "header"], [row for row in rows if row[0].kind != "header"]
    columns = columns_of([block for block, _ in body], [block for block, _ in headers])
    if not any(column.header for column in columns):
        width = max(len(block.cells) for block, _ in rows)
        plain = (Row(b.kind, tuple(_fields(b, spans)), is_across=len(b.cells) < width) for b, spans in rows)
        return Group(tuple(plain), is_table=True)
    laid_out = [
        Row(block.kind, tuple(_fields(block, spans)), is_across=True)
        for block, spans in headers
        if spans or not all(any(text in column.header for column in columns) for text in texts_of(block))
    ]
    laid_out.append(Row("header", tuple(Field(((column.header, "none"),)) for column in columns)))
    for block, spans in body:
        fields = dict(zip(columns_in(block), _fields(block, spans), strict=False))
        laid_out.append(Row(block.kind, tuple(fields.get(column, Field()) for column in columns)))
    return Group(tuple(laid_out), is_table=True)


def _grid(blocks: Sequence[_Marked]) -> Group:
    rows, wanted = [], set[str]()
    for block, spans in blocks:
        refs = [re.split(r"(?=\d)", cell.ref or "A", maxsplit=1) for cell in block.cells]
        fields = dict(zip((ref[0] for ref in refs), _fields(block, spans), strict=False))
        rows.append((block.kind, refs[0][-1] if refs else "", fields))
        wanted |= {letters for letters, field in fields.items() if field.emphasis == "figure"}
    every = sorted({letters for *_, fields in rows for letters in fields}, key=lambda letters: (len(letters), letters))
    columns = tuple(letters for n, letters in enumerate(every) if n < _MOST_COLUMNS or letters in wanted)
    laid_out = (Row(kind, tuple(fields.get(c, Field()) for c in columns), number) for kind, number, fields in rows)
    return Group(tuple(laid_out), is_table=True, columns=columns)


def _fields(block: Block, spans: Sequence[Span]) -> list[Field]:
    if block.cells:
        return [Field(_stretches(block.text, (c.start, c.end), spans), c.number is not None) for c in block.cells]
    start, end = spans[0] if spans else (0, 0)
    shown = max(0, start - _CHARACTERS_EACH_SIDE), min(len(block.text), end + _CHARACTERS_EACH_SIDE)
    return [Field(_stretches(block.text, shown, spans))]


def _stretches(text: str, shown: Span, spans: Sequence[Span]) -> tuple[tuple[str, Emphasis], ...]:
    def emphasis(at: int) -> Emphasis:
        holding = [number for number, (start, end) in enumerate(spans) if start <= at < end]
        return "figure" if any(holding) else "quote" if holding else "none"

    cuts = sorted({*shown, *(edge for span in spans for edge in span if shown[0] < edge < shown[1])})
    return tuple((text[start:end], emphasis(start)) for start, end in pairwise(cuts))
