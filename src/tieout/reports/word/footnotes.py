"""Word's own footnotes, so that they stay in order and on their pages when the memo is edited."""

from collections.abc import Sequence
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from tieout.reports.word.markup import add_field, element

_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}
_MARK = "footnote reference"


def add_footnotes(document: Any, texts: Sequence[str]) -> None:
    root = element("footnotes")
    for id_, kind in _SEPARATORS.items():
        root.append(element("footnote", element("p", element("r", element(kind))), id=id_, type=kind))
    for number, text in enumerate(texts, 1):
        paragraph = Paragraph(element("p"), document)
        paragraph.style = "footnote text"
        paragraph.add_run(style=_MARK)._r.append(element("footnoteRef"))
        paragraph.add_run(f" {text}")
        root.append(element("footnote", paragraph._p, id=number))
    part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, root, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    separators = element("footnotePr", *(element("footnote", id=id_) for id_ in _SEPARATORS))
    document.settings.element.find(qn("w:compat")).addprevious(separators)


def mark(paragraph: Any, number: int) -> None:
    paragraph._p.append(element("bookmarkStart", id=number, name=_bookmark(number)))
    paragraph.add_run(style=_MARK)._r.append(element("footnoteReference", id=number))
    paragraph._p.append(element("bookmarkEnd", id=number))


def mark_again(paragraph: Any, number: int) -> None:
    add_field(paragraph, f"NOTEREF {_bookmark(number)} \\f \\h", str(number), _MARK)


def _bookmark(number: int) -> str:
    return f"_Ref{number:09}"
