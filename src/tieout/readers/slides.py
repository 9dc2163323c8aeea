"""PPTX: text, tables, chart data and speaker notes."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pptx
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from tieout.evidence.figures import is_value
from tieout.readers.pieces import Piece, Reading, Slot, clean, whole

_LONGEST_CAPTION = 70  # Characters.


def read(data: bytes, *, as_draft: bool = False) -> Reading:
    """In a draft, a heading parts each slide from its notes."""
    reading = Reading()
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        pieces = _with_callouts([piece for piece in _pieces(slide.shapes, slide.shapes.title) if piece.slots])
        if not pieces and any(isinstance(shape, Picture) for shape in slide.shapes):
            reading.problems.append(f"slide {number} is a picture, with no text to read")
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            notes = slide.notes_slide.notes_text_frame
            pieces += [Piece(whole("Speaker notes"), "heading")] if as_draft and notes.text.strip() else []
            pieces += (Piece(whole(paragraph.text)) for paragraph in notes.paragraphs)
        hidden = slide.element.get("show") == "0"
        reading.pieces += (replace(piece, slide=number, hidden=hidden) for piece in pieces)
    return reading


def _pieces(shapes: Iterable[Any], title: Any) -> Iterator[Piece]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _pieces(shape.shapes, title)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                yield Piece(whole(paragraph.text), "heading" if shape == title else "text")
        elif getattr(shape, "has_table", False):
            for n, row in enumerate(shape.table.rows):
                yield Piece(tuple(_slots(row)), "row", opens_table=n == 0)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _slots(row: Any) -> Iterator[Slot]:
    for column, cell in enumerate(row.cells):
        if not cell.is_spanned and (text := clean(cell.text)):
            yield Slot(text, column, column + cell.span_width)


def _chart(chart: Any) -> Iterator[Piece]:
    """Each plotted value is a row of its own: the file holds no line of text that joins it to its series."""
    if chart.has_title and chart.chart_title.has_text_frame:
        yield Piece(whole(chart.chart_title.text_frame.text))
    is_first = True
    for series in chart.element.xpath("//c:ser"):
        name = " ".join(series.xpath("c:tx//c:v/text()"))
        categories = {point.get("idx"): "".join(point.itertext()) for point in series.xpath("c:cat//c:pt")}
        for point in series.xpath("c:val//c:pt"):
            header = clean(f"{name} {categories.get(point.get('idx'), '')}")
            yield Piece((Slot(clean("".join(point.itertext())), 0, 1, header=header),), "row", opens_table=is_first)
            is_first = False


def _with_callouts(pieces: list[Piece]) -> list[Piece]:
    """Join a figure set in large type to the caption under it."""
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        stands_alone = (
            last and last.role == "text" and is_value(last.text) and not re.fullmatch(r"\d{1,2}|20\d\d", last.text)
        )
        if (
            last
            and stands_alone
            and piece.role == "text"
            and len(piece.text) <= _LONGEST_CAPTION
            and not is_value(piece.text)
        ):
            joined[-1] = Piece(whole(f"{last.text} {piece.text}"))
        else:
            joined.append(piece)
    return joined
