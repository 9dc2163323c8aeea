"""An OpenDocument spreadsheet's styles: which hide a sheet, and each number style as the Excel format it matches."""

from dataclasses import dataclass, field
from typing import Any

STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_MOST_PARENTS, _MOST_DECIMALS = 20, 30


@dataclass
class Styles:
    hiding: set[str] = field(default_factory=set)
    _cell_styles: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each one's number style and parent.
    _formats: dict[str, str] = field(default_factory=dict)
    _for_positives: dict[str, str] = field(default_factory=dict)

    def add(self, styles: Any) -> None:
        for style in styles.iterchildren(f"{_NUMBER}*"):
            name = style.get(f"{STYLE}name")
            self._formats[name] = "".join(_code(part, style.tag) for part in style)
            for case in style.iterchildren(f"{STYLE}map"):
                if case.get(f"{STYLE}condition") in ("value()>=0", "value()>0"):
                    self._for_positives[name] = case.get(f"{STYLE}apply-style-name")
        for style in styles.iterchildren(f"{STYLE}style"):
            name = style.get(f"{STYLE}name")
            if style.get(f"{STYLE}family") == "table-cell":
                self._cell_styles[name] = style.get(f"{STYLE}data-style-name"), style.get(f"{STYLE}parent-style-name")
            elif any(part.get(f"{TABLE}display") == "false" for part in style):
                self.hiding.add(name)

    def number_format(self, cell_style: str) -> str:
        for _ in range(_MOST_PARENTS):
            name, cell_style = self._cell_styles.get(cell_style, ("", ""))
            if name or not cell_style:
                break
        return self._formats.get(self._for_positives.get(name, name), "")


def _code(part: Any, kind: str) -> str:
    if part.tag in (f"{_NUMBER}text", f"{_NUMBER}currency-symbol"):
        words = (part.text or "").replace('"', "").replace(";", "")
        return "%" if "%" in words and kind == f"{_NUMBER}percentage-style" else f'"{words}"'
    places = part.get(f"{_NUMBER}decimal-places")
    if part.tag != f"{_NUMBER}number" or places is None:
        return ""
    digits = "#,##0" if part.get(f"{_NUMBER}grouping") == "true" else "0"
    thousands = str(part.get(f"{_NUMBER}display-factor", "")).count("000")
    return f"{digits}.{'0' * min(int(places), _MOST_DECIMALS)}".rstrip(".") + "," * thousands
