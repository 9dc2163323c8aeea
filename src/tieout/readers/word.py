"""DOCX: body, tables, text boxes, headers, footers and notes. Text deleted under tracked changes is left out."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from tieout.readers.pieces import Piece, Reading, Slot, clean, raised, whole

_SPACES = (qn("w:tab"), qn("w:br"), qn("w:cr"), qn("w:p"))
_LEFT_OUT = (
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def read(data: bytes) -> Reading:
    document = docx.Document(io.BytesIO(data))
    pieces = list(_pieces(document.element.body))
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2]
        if kind in ("header", "footer"):
            pieces += (Piece(piece.slots, "margin") for piece in _pieces(parse_xml(relation.target_part.blob)))
        elif kind in ("footnotes", "endnotes"):
            pieces += _pieces(parse_xml(relation.target_part.blob))
    return Reading(pieces)


def _pieces(parent: Any) -> Iterator[Piece]:
    for element in parent:
        if element.tag == qn("w:p"):
            yield from _paragraph(element)
        elif element.tag == qn("w:tbl"):
            for n, row in enumerate(element.iterchildren(qn("w:tr"))):
                yield Piece(tuple(_slots(row)), "row", opens_table=n == 0)
        elif element.tag not in _LEFT_OUT:  # Content controls and notes hold paragraphs of their own.
            yield from _pieces(element)


def _paragraph(element: Any) -> Iterator[Piece]:
    style = element.find(f"{qn('w:pPr')}/{qn('w:pStyle')}")
    is_heading = style is not None and style.get(qn("w:val"), "").lower().startswith(("heading", "title"))
    stretches: list[tuple[bool, list[str]]] = []
    for hidden, text in _texts(element):
        if not stretches or stretches[-1][0] != hidden:
            stretches.append((hidden, []))
        stretches[-1][1].append(text)
    for hidden, texts in stretches:
        yield Piece(whole("".join(texts)), "heading" if is_heading else "text", hidden=hidden)


def _texts(element: Any, hidden: bool = False) -> Iterator[tuple[bool, str]]:
    """Each stretch of text, and whether it is hidden or struck through."""
    is_raised = _style(element, "vertAlign") == "superscript"
    for child in element:
        if child.tag == qn("w:t"):
            yield hidden, raised(child.text or "") if is_raised else child.text or ""
        elif child.tag == qn("w:noBreakHyphen"):
            yield hidden, "-"
        elif child.tag not in _LEFT_OUT:
            if child.tag in _SPACES:
                yield hidden, " "
            is_void = any(_style(child, name) not in (None, "0", "false") for name in ("vanish", "strike", "dstrike"))
            yield from _texts(child, hidden or is_void)


def _style(run: Any, name: str) -> str | None:
    setting = run.find(f"{qn('w:rPr')}/{qn(f'w:{name}')}") if run.tag == qn("w:r") else None
    return None if setting is None else str(setting.get(qn("w:val"), "1"))


def _slots(row: Any) -> Iterator[Slot]:
    column = 0
    for cell in row.iterchildren(qn("w:tc"), qn("w:sdt")):
        span = cell.find(f"{qn('w:tcPr')}/{qn('w:gridSpan')}")
        width = 1 if span is None else int(span.get(qn("w:val")))
        if text := clean("".join(f" {text} " if hidden else text for hidden, text in _texts(cell))):
            yield Slot(text, column, column + width)
        column += width
