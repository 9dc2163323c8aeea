"""Where a page's tables of figures begin and end."""

import re
from itertools import takewhile

from tieout.evidence.figures import is_value
from tieout.evidence.periods import names_period
from tieout.evidence.units import scale_in
from tieout.readers.bands import band_in
from tieout.readers.columns import Column, column_at, columns_of
from tieout.readers.grids import MOST_LINES_BETWEEN_ROWS, WIDEST_ROW_GAP, Grid, cells_of
from tieout.readers.lines import Line, lines_in
from tieout.readers.runs import Run


def grids_in(runs: list[Run]) -> list[Grid]:
    lines = lines_in(runs)
    if len(lines[-1].cells) == 1 and lines[-1].cells[0].text.isdecimal():
        lines.pop()  # The page's number.
    grids: list[Grid] = []
    free = at = 0  # The first line that no table has taken, and the next to try.
    while at < len(lines):
        if not _opens_body(lines[at]):
            at += 1
            continue
        end = _end_of_body(lines, at)
        if grid := _grid(lines[free:at], lines[at:end], lines[end : end + 2]):
            grids.append(grid)
            free = lines.index(grid.body[-1], at) + 1
        at = max(end, free)
    return grids


def _opens_body(line: Line) -> bool:
    return len(line.cells) > 1 and any(cell is not line.cells[0] for cell in line.amounts)


def _edge(rows: list[Line]) -> float:
    return min(row.cells[1 if _has_label(row, rows) else 0].left for row in rows)


def _has_label(row: Line, rows: list[Line]) -> bool:
    first = row.cells[0]
    if len(row.cells) == 1 or not row.amounts or row.amounts[0] is not first:
        return len(row.cells) > 1
    return any(other.cells[0].right > first.left > other.cells[0].left - 20 and _is_worded(other) for other in rows)


def _is_worded(row: Line) -> bool:
    return bool(row.amounts) and row.amounts[0] is not row.cells[0]


def _end_of_body(lines: list[Line], start: int) -> int:
    """Rows go on past labels and sub-headings, and stop at prose, a new header or a wide gap."""
    end, figures = start + 1, [cell for cell in lines[start].amounts if cell is not lines[start].cells[0]]
    margin = lines[start].cells[0].left
    for at in range(start + 1, len(lines)):
        line = lines[at]
        height = line.cells[0].height
        if lines[at - 1].bottom - line.top > WIDEST_ROW_GAP * height or at - end > MOST_LINES_BETWEEN_ROWS:
            break
        lined_up = [cell for cell in line.amounts if any(abs(cell.right - f.right) < 2 * height for f in figures)]
        if _opens_body(line) or lined_up:
            end, figures = at + 1, [*line.amounts, *figures[:30]]
        elif at + 1 < len(lines) and _is_row_of_words(line, lines[end - 1]):
            end = at + 1
        elif line.cells[-1].right > min(f.right for f in figures) - height:
            if not line.is_long_label(lines[at - 1], margin):
                break
        elif line.is_prose_or_header:
            break
    return end


def _is_row_of_words(line: Line, last: Line) -> bool:
    """Such as "Term | 5 years | 6 years" among rows of figures, unlike the header of the next table."""
    if len(line.cells) < 2 or abs(line.cells[0].left - last.cells[0].left) > 25 or is_value(last.cells[0].text):
        return False
    close = last.bottom - line.top < 0.8 * line.cells[0].height
    dated = all(names_period(cell.text) for cell in line.cells[1:][-2:])
    worded = len(line.cells) > 2 and not re.search(r"\d", line.cells[-1].text)
    return close and not (dated or worded or scale_in(line.cells[0].text))


def _grid(above: list[Line], body: list[Line], below: list[Line]) -> Grid | None:
    rows = [line for line in body if line.amounts]
    edge = _edge(rows)
    columns = columns_of([cells_of(row, edge) for row in rows])
    margin = min(line.cells[0].left for line in body)
    if not columns or not _is_figures(rows, body, columns):
        return None
    bare = Grid([], body, columns, margin)
    top, start = band_in(above, bare)
    tail = takewhile(lambda line: _ends_label(line, body[-1], bare), below)
    return Grid(above[top:start], [*above[start:], *body, *tail], columns, margin)


def _is_figures(rows: list[Line], body: list[Line], columns: list[Column]) -> bool:
    """A term sheet has a figure here and there in a column of words, and is better read in the file's order."""
    if len(columns) > 1 and any(len(row.amounts) > 1 for row in rows):
        return True
    lasts = [row.amounts[-1] for row in rows]
    flush = all(columns[column_at(cell, columns)].right - cell.right < 1.2 * cell.height for cell in lasts)
    worded = sum(len(line.cells) > 1 and not line.amounts for line in body)
    return len(rows) > 1 + 2 * worded and flush


def _ends_label(line: Line, last: Line, grid: Grid) -> bool:
    """Whether a line under the last row is the rest of its label."""
    cell = line.cells[0]
    if len(line.cells) > 1 or not grid.stays_left(cell) or last.bottom - line.top > 1.5 * cell.height:
        return False
    return cell.order < last.amounts[0].order if last.amounts else False
