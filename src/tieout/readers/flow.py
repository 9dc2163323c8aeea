"""Runs to paragraphs, and to the rows of tables of words. They keep the file's order, so quotes stay unbroken."""

import re
from dataclasses import replace

from tieout.evidence.figures import is_value, is_year
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece, Slot
from tieout.readers.runs import Run, joined

_MARKER = re.compile(
    r"(?i:item|note) \d{1,2}[A-C]?\.|"
    r"[•·▪●◦■□☐☒*–-]|\(?[a-z]{1,3}\)|\(?\d{1,2}\)|\d{1,2}\.(?:\d{1,2}\.?)*|[\ue000-\uf8ff]"
)
_NEW_CLAUSE = re.compile(r"(?:[•▪●]|\d{1,2}\.(?:\d{1,2}\.?)*\s[A-Z“\"(一-鿿]|\([a-z]\)\s[A-Z])")
_UNFINISHED_CHINESE = re.compile("[一-鿿，、]$")  # It has no lower case to show that a sentence goes on.


Stack = list[Run]  # The lines of one cell or paragraph.
Row = list[Stack]


def flow(runs: list[Run], page: int, left: float, right: float) -> list[tuple[Run, Piece]]:
    """Each piece, with its first run. `left` and `right` are the edges of the column of text."""
    rows: list[Row] = []
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        row = rows[-1] if rows else None
        if row and _beside(row, run):
            _add_cell(rows, run)
        elif row and _wraps(row, run, following, full_line=right - 0.2 * (right - left)):
            row[-1].append(run)
        else:
            rows.append([[run]])
    return [(row[0][0], _piece(rows, index, page, left)) for index, row in enumerate(rows)]


def _beside(row: Row, run: Run) -> bool:
    top, bottom = max(cell[0].top for cell in row), min(cell[-1].bottom for cell in row)
    return run.left > row[-1][-1].right and bottom - run.height / 4 < run.middle < top + run.height / 4


def _add_cell(rows: list[Row], run: Run) -> None:
    row = rows[-1]
    if len(row) == 1 and len(row[0]) == 1 and _MARKER.fullmatch(row[0][0].text) and not is_value(run.text):
        row[0][0] = replace(run, text=f"{row[0][0].text} {run.text}")
        return
    # A cell that starts higher than the line before it shows that the lines above were one wrapped first cell.
    while len(row) == 1 and len(rows) > 1 and len(rows[-2]) == 1:
        above = rows[-2][0]
        if run.top <= above[-1].middle or above[-1].bottom < row[0][0].bottom or any(r.right > run.left for r in above):
            break
        row[0][:0] = above
        del rows[-2]
    row.append([run])


def _wraps(row: Row, run: Run, following: Run | None, full_line: float) -> bool:
    """Whether `run` is the next line of the cell or paragraph before it."""
    last = row[-1][-1]
    height = min(last.height, run.height)
    gap = last.bottom - run.top
    ended = last.text.endswith((".", ":", "。", "："))
    # Where lines are set wide apart, only an unfinished sentence or the paragraph's own spacing shows that it goes on.
    same_spacing = len(row[-1]) > 1 and abs(row[-1][-2].bottom - last.top - gap) < 0.5
    goes_on = run.text[0].islower() or (bool(_UNFINISHED_CHINESE.search(last.text)) and not _NEW_CLAUSE.match(run.text))
    is_spaced = len(row) == 1 and last.right > full_line and (same_spacing or (not ended and goes_on))
    if not -height / 2 < gap < height * (1.5 if is_spaced else 0.7) or run.left > last.right or run.right < last.left:
        return False
    if len(row) > 1:
        return run.left > max(line.right for line in row[-2]) and not (is_value(last.text) and is_value(run.text))
    if run.text[0].islower() or (last.text.endswith(",") and is_year(run.text)):
        return True
    starts_row = following and following.left > run.right and abs(following.bottom - run.bottom) < height / 2
    if starts_row or (ended and (_NEW_CLAUSE.match(run.text) or (gap > height * 0.42 and not same_spacing))):
        return False
    return last.right > full_line or (len(row[0]) > 1 and not ended and last.right > row[0][0].right * 0.85)


def _piece(rows: list[Row], index: int, page: int, margin: float) -> Piece:
    row = rows[index]
    slots = tuple(Slot(joined(cell), min(run.left for run in cell), max(run.right for run in cell)) for cell in row)
    if len(row) > 1:
        return Piece(slots, "row", page)
    # A short line among rows is a sub-heading of their table; one set over its columns is a header.
    short = len(row[0]) <= 3 and len(slots[0].text) < 200 and not slots[0].text.endswith(".")
    below = next((later for later in rows[index + 1 : index + 5] if len(later) > 1), None)
    if short and below and slots[0].left > margin + 150 and slots[0].right > below[1][0].left and not _titled(slots[0]):
        return Piece(slots, "row", page)
    is_corner = short and below and index and len(rows[index - 1]) > 1 and scale_in(slots[0].text)
    if is_corner and not any(is_value(cell[0].text) for cell in rows[index - 1]):  # It parts two rows of headers.
        return Piece((replace(slots[0], left=0),), "row", page)
    among_rows = any(len(earlier) > 1 for earlier in rows[max(0, index - 4) : index])
    if short and below and among_rows and any(is_value(cell[0].text) and not is_year(cell[0].text) for cell in below):
        return Piece((replace(slots[0], left=0),), "row", page)
    return Piece(slots, "text", page)


def _titled(slot: Slot) -> bool:
    return not re.search(r"ended|ending|as (?:of|at)|months|quarter|year|\d", slot.text, re.I)
