"""Which of the lines over a table's first figures are its header."""

import re

from tieout.evidence.periods import is_period, names_period
from tieout.evidence.units import scale_in
from tieout.readers.grids import MOST_LINES_BETWEEN_ROWS, WIDEST_ROW_GAP, Grid
from tieout.readers.lines import Line
from tieout.readers.runs import Run, is_next_line

_WIDEST_HEADER_GAP = 1.7  # In lines.
_LONGEST_HEADER = 75  # Characters on one line.
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_HEADS_AMOUNTS = re.compile(r"amount|total|value|balance|[$€£%]|金额", re.I)


def band_in(above: list[Line], grid: Grid) -> tuple[int, int]:
    """Where the header starts and ends in `above`. The lines after it are sub-headings or part of the first label."""
    start = len(above)
    while start and len(above) - start < MOST_LINES_BETWEEN_ROWS and _adjoins(above, start, grid.body, WIDEST_ROW_GAP):
        line = above[start - 1]
        is_long = start > 1 and len(above[start - 2].cells) > 1 and line.is_long_label(above[start - 2], grid.margin)
        if len(line.cells) > 1 or not (is_long or grid.stays_left(line.cells[0])):
            break
        start -= 1
    top = _top_of_band(above, start, grid)
    if top == start:  # With no header, only the lines that may be the first row's own are the table's.
        start = top = len(above) - _opening_labels(above[start:], grid.body[0])
    elif start < len(above) and above[start].cells[0].text[0] == "(" and scale_in(above[start].cells[0].text):
        start += 1  # The corner's last line.
    return top, start


def _adjoins(above: list[Line], at: int, body: list[Line], lines_apart: float) -> bool:
    under = above[at] if at < len(above) else body[0]
    return above[at - 1].bottom - under.top < lines_apart * under.cells[0].height


def _top_of_band(above: list[Line], start: int, grid: Grid) -> int:
    top = start
    for at in range(start, 0, -1):
        line = above[at - 1]
        heads = [cell for cell in line.cells if not grid.is_label(cell)]
        is_date = len(heads) == 1 and is_period(heads[0].text)
        if not _adjoins(above, at, grid.body, WIDEST_ROW_GAP if at == start or is_date else _WIDEST_HEADER_GAP):
            break
        if not heads and top - at < 2 and top < start and grid.stays_left(line.cells[-1]):
            continue  # The corner's lines may fall between those of the header.
        if not heads or not _is_header(line, heads, grid, above[at:start]):
            break
        top = at - 1
    return top


def _is_header(line: Line, heads: list[Run], grid: Grid, under: list[Line]) -> bool:
    if any(len(head.text) > _LONGEST_HEADER for head in heads) or heads[0].left > grid.columns[-1].right + 60:
        return False
    text, labelled = heads[0].text, len(heads) < len(line.cells)
    if len(grid.columns) == 1 and labelled:  # Or it is a term and its value.
        named = names_period(text) and not line.cells[0].text.lower().endswith("date")
        return not under and bool(named or scale_in(text) or (_HEADS_AMOUNTS.search(text) and len(text) < 30))
    is_central = abs(heads[0].centre - (grid.margin + grid.columns[-1].right) / 2) < 2 * heads[0].height
    years = len(_YEAR.findall(text))
    dated_below = any(_YEAR.search(cell.text) for lower in under for cell in lower.cells)
    if len(line.cells) == 1 and dated_below and years + is_central > 1:
        return False  # A title that lists the periods of the columns.
    wraps = any(is_next_line(heads[0], cell) for lower in under if len(lower.cells) > 1 for cell in lower.cells)
    if len(line.cells) > 1 or wraps or names_period(text):
        return True
    return not is_central and heads[0].right > grid.columns[0].left


def _opening_labels(lines: list[Line], first: Line) -> int:
    if not lines or lines[-1].bottom - first.top > first.cells[0].height:
        return 0
    last = lines[-1].cells[0].text
    return int((last.endswith(":") and len(last) < 50) or first.cells[0].text[0].islower())
