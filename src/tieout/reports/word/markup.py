"""The bits of WordprocessingML for which python-docx has no call."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn


def element(tag: str, /, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def add_field(paragraph: Any, instruction: str, shown: str, style: str | None = None) -> None:
    """`shown` stands until Word works the field out."""
    paragraph._p.append(element("fldSimple", paragraph.add_run(shown, style)._r, instr=instruction))
