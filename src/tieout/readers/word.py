"""DOCX: body, tables, text boxes, headers, footers and notes. Text deleted under tracked changes is left out."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn

from tieout.readers.pieces import Piece, Reading, Slot, clean, raised, whole

_SPACES = (qn("w:tab"), qn("w:br"), qn("w:cr"), qn("w:p"))
_LEFT_OUT = (
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:pPr"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def read(data: bytes, *, as_draft: bool = False) -> Reading:
    """In a draft, what is not text is spelt out as Markdown would: notes, links, bullets and pictures."""
    document = docx.Document(io.BytesIO(data))
    parts = [("body", document.part, document.element.body)]
    for relation in document.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in ("header", "footer", "footnotes", "endnotes"):
            parts.append((kind, relation.target_part, parse_xml(relation.target_part.blob)))
    pieces: list[Piece] = []
    for kind, part, root in parts:
        if as_draft:
            _spell_out(root, part.rels)
        pieces += (Piece(p.slots, "margin") if kind in ("header", "footer") else p for p in _pieces(root))
    return Reading(pieces)


def _spell_out(root: Any, relations: Any) -> None:
    for run in [run for run in root.iter(qn("w:r")) if _is_void(run)]:  # Else it would break its sentence in three.
        run.getparent().remove(run)
    for paragraph in root.iter(qn("w:p")):
        is_numbered = paragraph.find(f"{qn('w:pPr')}/{qn('w:numPr')}") is not None
        is_item = _style_name(paragraph).startswith(("listbullet", "listnumber")) or is_numbered
        if is_item and not _is_heading(paragraph) and any(text.strip() for _, text in _texts(paragraph)):
            paragraph.insert(0, _text("• "))
    for kind, prefix in (("footnote", "^"), ("endnote", "^e")):
        for mark in root.iter(qn(f"w:{kind}Reference")):
            mark.getparent().addnext(_text(f"[{prefix}{mark.get(qn('w:id'))}]"))
        for note in (note for note in root.iter(qn(f"w:{kind}")) if note.find(f".//{qn('w:t')}") is not None):
            next(note.iter(qn("w:p"))).insert(0, _text(f"[{prefix}{note.get(qn('w:id'))}]: "))
    for link in root.iter(qn("w:hyperlink")):
        if relation := relations.get(link.get(qn("r:id"))):
            target = "#".join(filter(None, [relation.target_ref, link.get(qn("w:anchor"))]))
            link.insert(0, _text("["))
            link.append(_text(f"](<{target}>)"))
    for drawing in root.iter(qn("w:drawing")):
        if drawing.find(f".//{qn('w:t')}") is None:
            drawing.addnext(_text("![picture]()"))


def _text(words: str) -> Any:
    element = OxmlElement("w:t")
    element.text = words
    return element


def _style_name(paragraph: Any) -> str:
    style = paragraph.find(f"{qn('w:pPr')}/{qn('w:pStyle')}")
    return "" if style is None else str(style.get(qn("w:val"), "")).lower()


def _is_heading(paragraph: Any) -> bool:
    return _style_name(paragraph).startswith(("heading", "title"))


def _is_void(run: Any) -> bool:
    return any(_style(run, name) not in (None, "0", "false") for name in ("vanish", "strike", "dstrike"))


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
    stretches: list[tuple[bool, list[str]]] = []
    for hidden, text in _texts(element):
        if not stretches or stretches[-1][0] != hidden:
            stretches.append((hidden, []))
        stretches[-1][1].append(text)
    for hidden, texts in stretches:
        yield Piece(whole("".join(texts)), "heading" if _is_heading(element) else "text", hidden=hidden)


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
            yield from _texts(child, hidden or _is_void(child))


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
