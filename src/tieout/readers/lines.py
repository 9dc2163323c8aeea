"""Runs to the lines that the eye sees, whatever their order in the file."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from tieout.evidence.figures import is_value, is_year
from tieout.readers.runs import Run, joined, overlap, run_of
from tieout.readers.tables import belong_together

_FUSED_SIGN = re.compile(r"([-($\d,. ]*[\d%)—–]) ?([$£¥])")
_INTRODUCES = re.compile(r"\bfollow(?:s|ing)\b.*:$|^The following\b")
_RANGE = re.compile(r"(?=.*[%$])\$? ?[\d.,]+ ?%? ?(?:[-–—]|to) ?\$? ?[\d.,]+ ?%?")
_LIST_MARK = re.compile(r"[•·▪●◦■*–-]|\(?[a-z\d]\)|\(\d\d\)|\d{1,2}\.|[\ue000-\uf8ff]")


@dataclass(frozen=True, slots=True)
class Line:
    cells: list[Run]  # From left to right.
    orders: list[int]  # Of every run in them.
    amounts: list[Run]  # The cells that hold a figure which is not a year or a list's number.

    @property
    def top(self) -> float:
        return max(cell.top for cell in self.cells)

    @property
    def bottom(self) -> float:
        return min(cell.bottom for cell in self.cells)

    @property
    def is_prose_or_header(self) -> bool:
        text = self.cells[0].text
        return len(self.cells) > 2 or (len(text) > 60 and text.endswith(".")) or bool(_INTRODUCES.search(text))

    def is_long_label(self, above: "Line", margin: float) -> bool:
        """Whether a line that reaches into a table's columns is a label or sub-heading all the same."""
        first = self.cells[0]
        adjoins = above.bottom - self.top < first.height
        return len(self.cells) == 1 and first.left < margin + 10 and adjoins and not self.is_prose_or_header


def lines_in(runs: list[Run]) -> list[Line]:
    """From the top of the page down."""
    levels: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: -run.middle):
        if levels and levels[-1][0].middle - run.middle < 0.4 * min(run.height, levels[-1][0].height):
            levels[-1].append(run)
        else:
            levels.append([run])
    rows = levels[:1]
    for level in levels[1:]:
        if _is_askew(rows[-1], level):
            rows[-1] += level
        else:
            rows.append(level)
    return _with_wrapped_cells([_line(sorted(row, key=lambda run: run.left)) for row in rows], runs)


def _is_askew(upper: list[Run], lower: list[Run]) -> bool:
    """Whether two levels are one row, some of whose figures are set a little higher than the rest."""
    if min(run.bottom for run in upper) > lower[0].top or len(upper) + len(lower) < 3:
        return False
    across = sorted([*upper, *lower], key=lambda run: run.left)
    in_turn = all(a.right <= b.left and a.order + 1 == b.order for a, b in pairwise(across))
    return in_turn and any(all(is_value(run.text) or len(run.text) == 1 for run in part) for part in (upper, lower))


def _line(runs: list[Run]) -> Line:
    cells = _mended(runs) if len(runs) > 1 else runs
    if (
        len(cells) > 1
        and _LIST_MARK.fullmatch(cells[0].text)
        and len(cells[1].text) > 3
        and not is_value(cells[1].text)
    ):
        cells = [replace(cells[1], text=f"{cells[0].text} {cells[1].text}", left=cells[0].left), *cells[2:]]
    return Line(cells, [run.order for run in runs], _amounts(cells))


def _amounts(cells: list[Run]) -> list[Run]:
    """Numbers such as 2024 and 2025 are years only if they lie close together, and "(1)" among words is a footnote."""
    values = [cell for cell in cells if is_value(cell.text) or _RANGE.fullmatch(cell.text)]
    years = [int(cell.text[:4]) for cell in values if is_year(cell.text)]
    if years and max(years) - min(years) < len(years) + 8:
        values = [cell for cell in values if not is_year(cell.text)]
    are_marks = len(cells) > 2 * len(values) + 1 and all(re.fullmatch(r"\(\d\)", cell.text) for cell in values)
    return [] if are_marks else values


def _mended(runs: list[Run]) -> list[Run]:
    """Each number with its "$", ")" and "%", though they stand apart from it or against the next."""
    cells: list[Run] = []
    for run in (part for whole in runs for part in _parted(whole)):
        if cells and belong_together(cells[-1].text, run.text):
            cells[-1] = replace(cells[-1], text=f"{cells[-1].text} {run.text}", right=run.right)
        else:
            cells.append(run)
    return cells


def _parted(run: Run) -> list[Run]:
    """A page may set the next column's "$" as close to a number as a space would."""
    words = run.words
    cuts = [n for n in range(1, len(words)) if words[n].text[0] in "$£¥"]
    if not cuts or not all(is_value(word.text) or word.text in "$£¥%)" for word in words):
        fused = _FUSED_SIGN.fullmatch(run.text)
        edge = run.right - run.height / 2
        return [replace(run, text=fused[1], right=edge - 1), replace(run, text=fused[2], left=edge)] if fused else [run]
    return [run_of(words[start:end], run.order) for start, end in pairwise([0, *cuts, len(words)])]


def _with_wrapped_cells(lines: list[Line], runs: list[Run]) -> list[Line]:
    """Put a cell of words that wraps, other than the label, whole on the line of its row's figures."""
    if not any(line.amounts for line in lines):
        return lines
    line_of = {order: n for n, line in enumerate(lines) for order in line.orders}
    for before, stack in _stacks(runs):
        beside = {line_of[run.order] for run in (before, *stack) if lines[line_of[run.order]].amounts}
        if len(beside) == 1 and all(run in lines[line_of[run.order]].cells for run in stack):
            row, orders = beside.pop(), [run.order for run in stack]
            for n in {line_of[order] for order in orders}:
                lines[n] = _without(lines[n], orders)
            right, top = max(run.right for run in stack), lines[row].amounts[0].top
            whole = replace(stack[0], text=joined(stack), right=right, top=top, bottom=stack[-1].bottom)
            cells = sorted([*lines[row].cells, whole], key=lambda cell: cell.left)
            lines[row] = Line(cells, [*lines[row].orders, *orders], lines[row].amounts)
            line_of |= dict.fromkeys(orders, row)
    return [line for line in lines if line.cells]


def _without(line: Line, orders: list[int]) -> Line:
    cells = [cell for cell in line.cells if cell.order not in orders]
    return Line(cells, [order for order in line.orders if order not in orders], line.amounts)


def _is_words(run: Run) -> bool:
    return is_year(run.text) or (bool(re.search(r"\w{2}", run.text)) and not is_value(run.text))


def _stacks(runs: list[Run]) -> list[tuple[Run, list[Run]]]:
    """Lines of words that follow each other down the page and in the file, with the run to their left."""
    stacks: list[tuple[Run, list[Run]]] = []
    for before, run in pairwise(runs):
        under = abs(before.bottom - run.top) < run.height / 2 and overlap(run, before.left, before.right) > 0
        if stacks and stacks[-1][1][-1] is before and under and run.left > stacks[-1][0].right:
            stacks[-1][1].append(run)
        elif run.left > before.right:
            stacks.append((before, [run]))
    return [(before, stack) for before, stack in stacks if len(stack) > 1 and all(map(_is_words, stack))]
