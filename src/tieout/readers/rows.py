"""A grid to pieces: its header, and rows whose labels are whole and whose cells know their columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from tieout.readers.columns import Column, column_at
from tieout.readers.grids import Grid, cells_of
from tieout.readers.lines import Line
from tieout.readers.pieces import Piece, Slot
from tieout.readers.runs import Run, joined, overlap

_UNFINISHED = re.compile(
    r"(?:[,;&/–—-]|\b(?:and|or|of|to|for|from|in|on|at|by|with|the|per|before|after|net of))$", re.I
)
_RESUMES = re.compile(r"[a-z]{2}|\((?![a-z\d]{1,2}\))[a-z$\d]|[$\d][\d,.]* |(?:19|20)\d\d\)")


@dataclass(slots=True)
class _Row:
    label: list[Run]
    cells: list[Run]


def pieces_of(grid: Grid, columns: Sequence[Column], page: int) -> Iterator[Piece]:
    headers = [re.sub(r"(?<=[a-z]-) ", "", " ".join(column.heads)) for column in columns]
    corner = [cell for line in grid.band for cell in line.cells if grid.is_label(cell)]
    over_labels = joined(corner) if corner else ""
    opens = True
    for slots in _header_rows(grid):
        yield Piece(slots, "header", page, opens_table=opens)
        opens = False
    for row in _rows(grid):
        label = (
            [Slot(joined(row.label), row.label[0].left, row.label[0].right, header=over_labels)] if row.label else []
        )
        placed = [(cell, column_at(cell, columns)) for cell in row.cells]
        cells = [Slot(cell.text, cell.left, cell.right, header=headers[n], column=n) for cell, n in placed]
        yield Piece((*label, *cells), "cells", page, opens_table=opens)
        opens = False


def _header_rows(grid: Grid) -> Iterator[tuple[Slot, ...]]:
    """The header in the file's order, in which alone it can be quoted."""
    cells = sorted((cell for line in grid.band for cell in line.cells), key=lambda cell: cell.order)
    rows: list[list[list[Run]]] = []
    for last, cell in zip([None, *cells], cells, strict=False):
        if not last or cell.order > last.order + 1:
            rows.append([[cell]])
        elif cell.middle < last.bottom and overlap(cell, last.left, last.right) > 0:
            rows[-1][-1].append(cell)
        elif cell.left > last.left:
            rows[-1].append([cell])
        else:
            rows.append([[cell]])
    for row in rows:
        yield tuple(Slot(joined(stack), stack[0].left, stack[0].right) for stack in row)


def _split(line: Line, grid: Grid) -> _Row:
    edge = grid.columns[0].left
    if line.amounts:
        cells = cells_of(line, edge)
    else:
        cells = [
            cell for cell in line.cells if cell.left > edge - 2 or (cell is not line.cells[0] and cell.right > edge)
        ]
    return _Row(line.cells[: len(line.cells) - len(cells)], cells)


def _rows(grid: Grid) -> list[_Row]:
    edge = grid.columns[0].left
    lines = [_split(line, grid) for line in grid.body]
    pitches = [a.cells[0].middle - b.cells[0].middle for a, b in pairwise(lines) if a.cells and b.cells]
    pitch = min(pitches, default=0)
    rows: list[_Row] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        last = rows[-1] if rows else None
        if last and not line.label and len(line.cells) == 1 and (wrapped := _wrapped_cell(last, line.cells[0])):
            whole = replace(wrapped, text=joined([wrapped, line.cells[0]]), order=line.cells[0].order)
            last.cells[last.cells.index(wrapped)] = whole
        elif last and last.cells and not line.cells and _ends_label(last, line.label[0], following):
            last.label += line.label
        elif last and not last.cells and _runs_on(last.label, line, edge, pitch):
            rows[-1] = _Row(last.label + line.label, line.cells)
        else:
            rows.append(line)
    return rows


def _wrapped_cell(row: _Row, line: Run) -> Run | None:
    """The cell that a line goes on with, where the file gives that line before the row's next cell."""
    return next((cell for cell, after in pairwise(row.cells) if cell.order + 1 == line.order < after.order), None)


def _ends_label(row: _Row, line: Run, following: _Row | None) -> bool:
    """Whether a line under a row's figures is the rest of its label."""
    first = row.cells[0]
    if row.label and row.label[-1].order + 1 == line.order < first.order:
        return True
    if line.top - first.bottom > 0.35 * line.height:
        return True
    leads_on = following and following.label and following.cells and _RESUMES.match(following.label[0].text)
    return bool(
        row.label
        and _RESUMES.match(line.text)
        and not line.text[0].isdigit()
        and not leads_on
        and not line.text.endswith(":")
    )


def _runs_on(label: list[Run], line: _Row, edge: float, pitch: float) -> bool:
    """Whether words with no figures beside them are the start of the next line's label, and not a sub-heading."""
    last = label[-1]
    if not line.label:
        return last.bottom - line.cells[0].top < 0.3 * last.height
    first = line.label[0]
    if last.text.endswith(":") or last.bottom - first.top > 0.6 * last.height:
        return False
    if first.left < label[0].left - 2:
        return bool(re.match("[a-z]{2}", first.text))
    if _RESUMES.match(first.text) and (first.text[0].islower() or last.right > (label[0].left + edge) / 2):
        return True
    if _UNFINISHED.search(last.text) or last.text.count("(") > last.text.count(")"):
        return True
    next_word = first.words[0].right - first.words[0].left
    is_full = last.right + next_word + 1.5 * last.height > edge
    step = last.middle - first.middle
    is_tight = step < pitch - 1 and last.right + next_word > label[0].left + 0.6 * (edge - label[0].left)
    return is_tight or (is_full and step < (pitch or step) + 0.5)
