"""What a format's reader returns: text and rows in reading order, before tables and scales are worked out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from charset_normalizer import from_bytes


class Unreadable(Exception):
    """A file of which nothing can be read. The message says why, and what to send instead."""


@dataclass(frozen=True, slots=True)
class Slot:
    """A table cell. `left` and `right` are columns in a grid, and points on a page."""

    text: str
    left: float
    right: float
    ref: str | None = None
    number: float | None = None
    unit: str = ""
    header: str = ""  # Set only where the format itself says what the cell is of.
    column: int | None = None  # Set only in a table of figures on a page.


@dataclass(frozen=True, slots=True)
class Piece:
    slots: tuple[Slot, ...]
    role: Literal["text", "heading", "row", "header", "cells", "margin"] = "text"
    """A `row` may yet prove a header. A reader that has told them apart gives `header` and `cells` instead."""
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    opens_table: bool = False
    hidden: bool = False
    ocr: bool = False

    @property
    def text(self) -> str:
        return " ".join(slot.text for slot in self.slots)


@dataclass(slots=True)
class Reading:
    pieces: list[Piece] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    attachments: list[tuple[str, bytes]] = field(default_factory=list)


def faults_by_page(faults: Mapping[int, str | None]) -> list[str]:
    """Each fault once, with the pages that have it."""
    spans: dict[str, list[list[int]]] = {}
    for number, fault in faults.items():
        if fault and (known := spans.setdefault(fault, [])) and known[-1][-1] == number - 1:
            known[-1][1:] = [number]
        elif fault:
            spans[fault].append([number])
    listed = {fault: ", ".join("-".join(map(str, span)) for span in known) for fault, known in spans.items()}
    return [
        f"page {pages} is {fault}" if pages.isdigit() else f"pages {pages} are {fault}"
        for fault, pages in listed.items()
    ]


_SUPERSCRIPTS = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")


def clean(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def raised(text: str) -> str:
    """Superscript digits as such, so that a footnote's mark does not join the number before it."""
    return text.translate(_SUPERSCRIPTS)


def whole(text: str) -> tuple[Slot, ...]:
    """A paragraph as the one slot of its piece; none if it is blank."""
    return (Slot(cleaned, 0, 1),) if (cleaned := clean(text)) else ()


def in_columns(texts: list[str]) -> tuple[Slot, ...]:
    return tuple(Slot(cleaned, n, n + 1) for n, text in enumerate(texts) if (cleaned := clean(text)))


def join_lines(lines: list[str]) -> str:
    """Undo line wrapping. Chinese wraps without spaces."""
    return re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n|\n(?=[\u3000-\u9fff\uff00-\uffef])", "", "\n".join(lines))


def decode(data: bytes) -> str:
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=1)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)  # Valid UTF-8 is no accident.
    if match is None:
        raise Unreadable("it is not text in a known encoding; save it as UTF-8")
    return str(match)
