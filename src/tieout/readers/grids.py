"""Where a page's tables of figures begin and end: the rows, and the band of header lines over them."""

import re
from dataclasses import dataclass

from tieout.evidence.figures import is_value
from tieout.evidence.periods import names_period
from tieout.evidence.units import scale_in
from tieout.readers.columns import Column, columns_of
from tieout.readers.lines import Line, lines_in
from tieout.readers.runs import Run

_MOST_LINES_BETWEEN_ROWS = 6
_WIDEST_ROW_GAP = 3.5  # In lines.
_WIDEST_HEADER_GAP = 1.7
_LONGEST_HEADER = 75  # Characters on one line.
_INTRODUCES = re.compile(r"\bfollow(?:s|ing)\b.*:$|^The following\b")
_HEADS_AMOUNTS = re.compile(r"amount|total|value|balance|[$€£%]|金额", re.I)


@dataclass(frozen=True, slots=True)
class Grid:
    band: list[Line]  # The header.
    body: list[Line]
    columns: list[Column]  # Those right of the labels.
    margin: float  # Where the labels start.

    @property
    def top(self) -> float:
        return (self.band or self.body)[0].top

    @property
    def orders(self) -> list[int]:
        return [order for line in (*self.band, *self.body) for order in line.orders]

    def is_label(self, cell: Run) -> bool:
        """Whether a cell stands left of the columns. A header may be wider than the figures under it."""
        edge = self.columns[0].left
        return cell.right <= edge - cell.height or cell.left < self.margin + 0.4 * (edge - self.margin)


def grids_in(runs: list[Run]) -> list[Grid]:
    lines = lines_in(runs)
    grids: list[Grid] = []
    free = at = 0  # The first line that no table has taken, and the next to try.
    while at < len(lines):
        if not _opens_body(lines[at]):
            at += 1
            continue
        end = _end_of_body(lines, at)
        if grid := _grid(lines[free:at], lines[at:end], lines[end : end + 2]):
            grids.append(grid)
            free = at + sum(line.top <= lines[at].top for line in grid.body)
        at = max(end, free)
    return grids


def cells_of(line: Line, edge: float) -> list[Run]:
    """A row's cells after its label. `edge` is where the figures start."""
    first = line.cells[0]
    return line.cells[1:] if first.right <= edge or (first.left < edge and not is_value(first.text)) else line.cells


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
    end, figures = start + 1, list(lines[start].amounts[-len(lines[start].cells) + 1 :])
    for at in range(start + 1, len(lines)):
        line = lines[at]
        height = line.cells[0].height
        if lines[at - 1].bottom - line.top > _WIDEST_ROW_GAP * height or at - end > _MOST_LINES_BETWEEN_ROWS:
            break
        lined_up = [cell for cell in line.amounts if any(abs(cell.right - f.right) < 2 * height for f in figures)]
        if _opens_body(line) or lined_up:
            end, figures = at + 1, [*line.amounts, *figures[:30]]
        elif _is_row_of_words(line, lines[at + 1 : at + 2], lines[end - 1]):
            end = at + 1
        elif line.cells[-1].right > min(f.right for f in figures) - height or _is_prose_or_header(line):
            break
    return end


def _is_prose_or_header(line: Line) -> bool:
    text = line.cells[0].text
    return len(line.cells) > 2 or (len(text) > 60 and text.endswith(".")) or bool(_INTRODUCES.search(text))


def _is_row_of_words(line: Line, following: list[Line], last: Line) -> bool:
    """Such as "Term | 5 years | 6 years" among rows of figures, unlike the header of the next table."""
    if len(line.cells) < 2 or abs(line.cells[0].left - last.cells[0].left) > 25 or is_value(last.cells[0].text):
        return False
    close = last.bottom - line.top < 0.8 * line.cells[0].height
    dated = all(names_period(cell.text) for cell in line.cells[-2:][len(line.cells) < 3 :])
    is_header = (
        dated or scale_in(line.cells[0].text) or (len(line.cells) > 2 and not re.search(r"\d", line.cells[-1].text))
    )
    return close and not is_header and bool(following)


def _grid(above: list[Line], body: list[Line], below: list[Line]) -> Grid | None:
    rows = [line for line in body if line.amounts]
    edge = _edge(rows)
    columns = columns_of([cells_of(row, edge) for row in rows])
    margin = min(line.cells[0].left for line in body)
    if not columns or not _is_figures(rows, body, columns):
        return None
    bare = Grid([], body, columns, margin)
    start = len(above)
    while start and len(above) - start < _MOST_LINES_BETWEEN_ROWS and _adjoins(above, start, body, _WIDEST_ROW_GAP):
        if len(above[start - 1].cells) > 1 or not _stays_left(above[start - 1].cells[0], bare):
            break
        start -= 1
    top = _top_of_band(above, start, bare)
    if top == start:  # With no header, only the lines that may be the first row's own are the table's.
        start = top = len(above) - _opening_labels(above[start:], body[0])
    elif start < len(above) and above[start].cells[0].text[0] == "(" and scale_in(above[start].cells[0].text):
        start += 1  # The corner's last line.
    tail = [line for line in below if _ends_label(line, body[-1], bare)]
    return Grid(above[top:start], [*above[start:], *body, *tail], columns, margin)


def _is_figures(rows: list[Line], body: list[Line], columns: list[Column]) -> bool:
    """A term sheet has a figure here and there in a column of words, and is better read in the file's order."""
    if len(columns) > 1 and any(len(row.amounts) > 1 for row in rows):
        return True
    rights = [row.amounts[-1].right for row in rows]
    flush = max(rights) - min(rights) < rows[0].amounts[-1].height * 1.2
    worded = sum(len(line.cells) > 1 and not line.amounts for line in body)
    return len(rows) > 1 + 2 * worded and flush


def _stays_left(cell: Run, grid: Grid) -> bool:
    return grid.is_label(cell) and cell.right < grid.columns[0].right - cell.height


def _adjoins(above: list[Line], at: int, body: list[Line], lines_apart: float) -> bool:
    under = above[at] if at < len(above) else body[0]
    return above[at - 1].bottom - under.top < lines_apart * under.cells[0].height


def _top_of_band(above: list[Line], start: int, grid: Grid) -> int:
    top = start
    for at in range(start, 0, -1):
        line = above[at - 1]
        heads = [cell for cell in line.cells if not grid.is_label(cell)]
        if not _adjoins(above, at, grid.body, _WIDEST_ROW_GAP if at == start else _WIDEST_HEADER_GAP):
            break
        if not heads and top - at < 2 and top < start and _stays_left(line.cells[-1], grid):
            continue  # The corner's lines may fall between those of the header.
        if not heads or not _is_header(line, heads, grid, is_lowest=top == start):
            break
        top = at - 1
    return top


def _is_header(line: Line, heads: list[Run], grid: Grid, *, is_lowest: bool) -> bool:
    if any(len(head.text) > _LONGEST_HEADER for head in heads) or heads[0].left > grid.columns[-1].right + 60:
        return False
    text, labelled = heads[0].text, len(heads) < len(line.cells)
    if len(grid.columns) == 1 and labelled:  # Or it is a term and its value.
        named = names_period(text) and not line.cells[0].text.lower().endswith("date")
        return is_lowest and bool(named or scale_in(text) or (_HEADS_AMOUNTS.search(text) and len(text) < 30))
    if len(line.cells) > 1 or names_period(text):
        return True
    is_title = abs(heads[0].centre - (grid.margin + grid.columns[-1].right) / 2) < 2 * heads[0].height
    return not is_title and heads[0].right > grid.columns[0].left


def _opening_labels(lines: list[Line], first: Line) -> int:
    if not lines or lines[-1].bottom - first.top > first.cells[0].height:
        return 0
    last = lines[-1].cells[0].text
    return int((last.endswith(":") and len(last) < 50) or first.cells[0].text[0].islower())


def _ends_label(line: Line, last: Line, grid: Grid) -> bool:
    """Whether a line under the last row is the rest of its label."""
    cell = line.cells[0]
    if len(line.cells) > 1 or not _stays_left(cell, grid) or last.bottom - line.top > 1.5 * cell.height:
        return False
    return cell.order < last.amounts[0].order if last.amounts else False
