"""What PDFium knows of a page's geometry: where each word stands, and where lines are ruled."""

import ctypes
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from tieout.readers.columns import Rule
from tieout.readers.words import Word

Box = tuple[float, float, float, float]  # Left, right, top, bottom.

# U+FFFE stands for a hyphen at the end of a line, with no line break after it.
_WORD_OR_BREAK = re.compile(r"[^\s\ufffe]+\ufffe?|\n")
_THICKEST_RULE = 2.5  # Points.


def quarter_turns(text_page: Any) -> int:
    """How far most of the text is turned, as it is where a wide table is set sideways."""
    count = text_page.count_chars()
    angles = [pdfium.FPDFText_GetCharAngle(text_page.raw, count * n // 10) for n in range(1, 10)]
    turns = [round(max(0, angle) / (math.pi / 2)) % 4 for angle in angles]
    return int(max(turns, key=turns.count))


def lines_of(text_page: Any, text: str, turns: int) -> Iterator[list[Word]]:
    """The words of each line, in the file's order."""
    box_at = _boxes(text_page, text, turns)
    line: list[Word] = []
    for match in _WORD_OR_BREAK.finditer(text):
        written = match[0]
        ends_line = written[-1] in "\n\ufffe"
        if written != "\n":
            start, end = match.span()
            left, _, top, bottom = box_at(start)
            _, right, last_top, last_bottom = box_at(end - 1)
            written = written.replace("\ufffe", "-") if ends_line else written
            is_level = abs(last_top - top) + abs(last_bottom - bottom) < 1
            if is_level and 0 < right - left < len(written) * (top - bottom):
                line.append(Word(written, left, right, top, bottom))
            else:
                line += _parts(written, [box_at(position) for position in range(start, end)])
        if ends_line and line:
            yield line
            line = []
    if line:
        yield line


def rules_of(page: Any, turns: int) -> list[Rule]:
    """The page's horizontal lines, with those that touch end to end as one."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw, segments = page.raw, []
    for n in range(pdfium.FPDFPage_CountObjects(raw)):
        drawn = pdfium.FPDFPage_GetObject(raw, n)
        if pdfium.FPDFPageObj_GetType(drawn) == pdfium.FPDF_PAGEOBJ_PATH:
            pdfium.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
            start, end, high, low = _upright((left.value, right.value, top.value, bottom.value), turns)
            if high - low < _THICKEST_RULE:
                segments.append(Rule(round(high), start, end))
    rules: list[Rule] = []
    for segment in sorted(segments):
        if rules and rules[-1].level == segment.level and segment.left < rules[-1].right + 0.5:
            rules[-1] = rules[-1]._replace(right=max(rules[-1].right, segment.right))
        else:
            rules.append(segment)
    return rules


def _boxes(text_page: Any, text: str, turns: int) -> Callable[[int], Box]:
    """The box of the character at a place in `text`. It is as high as the type, so a dash lines up with a digit."""
    raw, rect, fill = text_page.raw, pdfium.FS_RECTF(), pdfium.FPDFText_GetLooseCharBox
    aligned = len(text) == text_page.count_chars()
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]  # PDFium counts these twice.

    def box_at(position: int) -> Box:
        if not aligned:
            position = pdfium.FPDFText_GetCharIndexFromTextIndex(raw, position + sum(at < position for at in wide))
        fill(raw, position, rect)
        box = rect.left, rect.right, rect.top, rect.bottom
        return _upright(box, turns) if turns else box

    return box_at


def _upright(box: Box, turns: int) -> Box:
    left, right, top, bottom = box
    for _ in range(turns):
        left, right, top, bottom = -top, -bottom, right, left
    return left, right, top, bottom


def _parts(written: str, boxes: list[Box]) -> list[Word]:
    """Characters with no space between them may still be a word and its raised mark, or two cells."""
    parts: list[Word] = []
    for character, (left, right, top, bottom) in zip(written, boxes, strict=True):
        if parts:
            last = parts[-1]
            height = max(last.height, top - bottom)
            is_raised = bottom - last.bottom > 0.12 * height and top - bottom < 0.9 * height
            is_level = abs(top + bottom - last.top - last.bottom) < height
            touches = -height < left - last.right < height / 2
            if is_level and touches and not (is_raised and character in "(123456789"):
                high, low = max(top, last.top), min(bottom, last.bottom)
                parts[-1] = last._replace(text=last.text + character, right=right, top=high, bottom=low)
                continue
        parts.append(Word(character, left, right, top, bottom, spaced=not parts))
    return parts
