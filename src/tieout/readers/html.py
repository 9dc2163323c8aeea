"""HTML as filings use it: paragraphs in nested divs, and tables padded with empty cells."""

import re
from collections.abc import Set
from dataclasses import dataclass, field, replace

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from tieout.readers.pieces import Piece, Reading, Slot, Unreadable, clean, decode, raised, whole

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | {
    "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "td", "th", "caption", "section", "article",
    "header", "footer", "blockquote", "pre", "hr", "body", "center", "figure", "title",
}  # fmt: skip
_NOT_TEXT = frozenset({"script", "style", "ix:header", "template", "svg"})
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*0(?![.\d])", re.I)
_BULLET = re.compile(r"[•·▪●◦o*–-]|\(?\w{1,3}\)|\d{1,2}\.")


def read(data: bytes) -> Reading:
    return Reading(html_pieces(decode(data)))


def html_pieces(markup: str) -> list[Piece]:
    return pieces_of(parse(markup)) if markup.strip() else []


def parse(markup: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    if any("depth" in entry.message.lower() for entry in parser.error_log):
        raise Unreadable("its tags are nested too deeply to read; save it as PDF")
    return root


def pieces_of(root: HtmlElement, margins: Set[HtmlElement] = frozenset()) -> list[Piece]:
    """What lies in one of `margins` is marked as a margin. None of them may hold another."""
    for mark in (inner for sup in root.iter("sup") for inner in sup.iter()):
        mark.text = raised(mark.text or "")
    walk = _Walk(margins)
    walker = lxml.etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            walk.leave(element)
        elif not walk.enter(element):
            walker.skip_subtree()
    walk.flush()
    return walk.pieces


def hides(element: HtmlElement) -> bool:
    return "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style", "")))


@dataclass
class _Walk:
    margins: Set[HtmlElement]
    pieces: list[Piece] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    hidden_by: HtmlElement | None = None
    margin_start: int = 0

    def enter(self, element: HtmlElement) -> bool:
        """Whether the element's children are still to be read."""
        if element in self.margins:
            self.flush()
            self.margin_start = len(self.pieces)
        if element.tag in _NOT_TEXT:
            return False
        if self.hidden_by is None and hides(element):
            self.flush()
            self.hidden_by = element
        if element.tag in _BLOCKS:
            self.flush()
        if element.tag == "table" and element.find(".//table") is None:  # One that holds tables is page layout.
            self.pieces += _table(element, hidden=self.hidden_by is not None)
            return False
        self.words.append(" " if element.tag == "br" else element.text or "")
        return True

    def leave(self, element: HtmlElement) -> None:
        if element.tag in _BLOCKS or element is self.hidden_by:
            self.flush(heading=element.tag in _HEADINGS)
        if element in self.margins:
            self.flush()
            self.pieces[self.margin_start :] = [replace(p, role="margin") for p in self.pieces[self.margin_start :]]
        if element is self.hidden_by:
            self.hidden_by = None
        self.words.append(element.tail or "")

    def flush(self, *, heading: bool = False) -> None:
        if slots := whole("".join(self.words)):
            self.pieces.append(Piece(slots, "heading" if heading else "text", hidden=self.hidden_by is not None))
        self.words = []


def _table(table: HtmlElement, *, hidden: bool) -> list[Piece]:
    pieces = [Piece(whole(_text(caption)), hidden=hidden) for caption in table.iter("caption")]
    from_above: dict[int, tuple[int, int]] = {}  # A cell's last row and its width, by its first column.
    for number, row in enumerate(table.iter("tr")):
        slots, column = [], 0
        for cell in row.iterchildren("td", "th"):
            while column in from_above and from_above[column][0] >= number:
                column += from_above[column][1]
            width = _span(cell, "colspan")
            from_above[column] = number + _span(cell, "rowspan") - 1, width
            if text := _text(cell):
                slots.append(Slot(text, column, column + width))
            column += width
        if len(slots) == 2 and _BULLET.fullmatch(slots[0].text) and len(slots[1].text) > 30:
            pieces.append(Piece(whole(f"{slots[0].text} {slots[1].text}"), hidden=hidden))
        elif slots:
            pieces.append(Piece(tuple(slots), "row", opens_table=not pieces, hidden=hidden))
    return pieces


def _span(cell: HtmlElement, name: str) -> int:
    written = cell.get(name, "")
    return max(1, int(written)) if written.isdecimal() and len(written) <= 3 else 1


def _text(cell: HtmlElement) -> str:
    for inner in cell.iterdescendants("br", "p", "div"):
        inner.tail = f" {inner.tail or ''}"
    return clean(cell.text_content())
