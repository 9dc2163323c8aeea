"""DOCX: body, tables, text boxes, headers, footers and notes. Text deleted under tracked changes is left out."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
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
_TABLE_PARTS = (qn("w:tr"), qn("w:tc"))
_DELETED_PART = (f"{qn('w:trPr')}/{qn('w:del')}", f"{qn('w:tcPr')}/{qn('w:cellDel')}")
_DELETED_END = tuple(f"{qn('w:pPr')}/{qn('w:rPr')}/{qn(change)}" for change in ("w:del", "w:moveFrom"))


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
        pieces += (
            Piece(p.slots, "margin", hidden=p.hidden) if kind in ("header", "footer") else p for p in _pieces(root)
        )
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
    joined: list[Any] = []  # A paragraph whose end is deleted runs on into the next.
    for element in parent:
        if element.tag == qn("w:p"):
            joined.append(element)
            if not _is_marked(element, _DELETED_END):
                yield from _paragraph(joined)
                joined = []
        elif element.tag == qn("w:tbl") or (element.find(f".//{qn('w:p')}") is not None and not _is_left_out(element)):
            yield from _paragraph(joined)
            joined = []
            # Content controls and notes hold paragraphs of their own.
            yield from _table(element) if element.tag == qn("w:tbl") else _pieces(element)
    yield from _paragraph(joined)


def _is_marked(element: Any, marks: Iterable[str]) -> bool:
    return any(element.find(mark) is not None for mark in marks)


def _is_left_out(element: Any) -> bool:
    return element.tag in _LEFT_OUT or (element.tag in _TABLE_PARTS and _is_marked(element, _DELETED_PART))


def _table(table: Any) -> Iterator[Piece]:
    """Its rows as they are seen, then whatever is hidden or struck through in them."""
    rows = [row for row in _within(table, qn("w:tr")) if not _is_left_out(row)]
    seen = filter(None, (tuple(_slots(row, hidden=False)) for row in rows))
    yield from (Piece(slots, "row", opens_table=n == 0) for n, slots in enumerate(seen))
    for slots in filter(None, (tuple(_slots(row, hidden=True)) for row in rows)):
        yield Piece(whole(" ".join(slot.text for slot in slots)), hidden=True)


def _within(parent: Any, tag: str) -> Iterator[Any]:
    """A table's rows or a row's cells, which content controls may wrap."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag not in _LEFT_OUT:
            yield from _within(child, tag)


def _paragraph(parts: list[Any]) -> Iterator[Piece]:
    stretches: list[tuple[bool, list[str]]] = []
    for hidden, text in chain.from_iterable(map(_texts, parts)):
        if not stretches or stretches[-1][0] != hidden:
            stretches.append((hidden, []))
        stretches[-1][1].append(text)
    for hidden, texts in stretches:
        yield Piece(whole("".join(texts)), "heading" if _is_heading(parts[-1]) else "text", hidden=hidden)


def _texts(element: Any, hidden: bool = False) -> Iterator[tuple[bool, str]]:
    """Each stretch of text, and whether it is hidden or struck through."""
    is_raised = _style(element, "vertAlign") == "superscript"
    for child in element:
        if child.tag == qn("w:t"):
            yield hidden, raised(child.text or "") if is_raised else child.text or ""
        elif child.tag == qn("w:noBreakHyphen"):
            yield hidden, "-"
        elif not _is_left_out(child):
            if child.tag in _SPACES:
                yield hidden, " "
            yield from _texts(child, hidden or _is_void(child))


def _style(run: Any, name: str) -> str | None:
    setting = run.find(f"{qn('w:rPr')}/{qn(f'w:{name}')}") if run.tag == qn("w:r") else None
    return None if setting is None else str(setting.get(qn("w:val"), "1"))


def _slots(row: Any, *, hidden: bool) -> Iterator[Slot]:
    skipped = row.find(f"{qn('w:trPr')}/{qn('w:gridBefore')}")
    column = 0 if skipped is None else int(skipped.get(qn("w:val")))
    for cell in _within(row, qn("w:tc")):
        span = cell.find(f"{qn('w:tcPr')}/{qn('w:gridSpan')}")
        width = 1 if span is None else int(span.get(qn("w:val")))
        text = clean("".join(text if is_hidden == hidden or text == " " else "" for is_hidden, text in _texts(cell)))
        if text and not _is_left_out(cell):
            yield Slot(text, column, column + width)
        column += width
