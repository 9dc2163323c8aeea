"""Runs to the lines that the eye sees, whatever their order in the file."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from tieout.evidence.figures import is_value, is_year
from tieout.readers.runs import Run, joined, overlap
from tieout.readers.tables import belong_together

_SIGNS = re.compile(r"(.*[\d%)—–]) ?([$€£¥])")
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


def lines_in(runs: list[Run]) -> list[Line]:
    """From the top of the page down."""
    levels: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: -run.middle):
        if levels and levels[-1][0].middle - run.middle < 0.4 * min(run.height, levels[-1][0].height):
            levels[-1].append(run)
        else:
            levels.append([run])
    return _with_wrapped_cells([_line(sorted(level, key=lambda run: run.left)) for level in levels], runs)


def _line(runs: list[Run]) -> Line:
    cells = _mended(runs) if len(runs) > 1 else runs
    listed = (
        len(cells) > 1
        and not is_value(cells[1].text)
        and len(cells[1].text) > 3
        and _LIST_MARK.fullmatch(cells[0].text)
    )
    if listed:
        cells = [replace(cells[1], text=f"{cells[0].text} {cells[1].text}", left=cells[0].left), *cells[2:]]
    values = [cell for cell in cells if is_value(cell.text)]
    years = [int(cell.text[:4]) for cell in values if is_year(cell.text)]
    if years and max(years) - min(years) < len(years) + 8:
        values = [cell for cell in values if not is_year(cell.text)]
    if (
        all(_LIST_MARK.fullmatch(cell.text) and cell.text[0] == "(" for cell in values)
        and len(cells) > 2 * len(values) + 1
    ):
        values = []  # A header's footnote.
    return Line(cells, [run.order for run in runs], values)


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
    if run.text[-1] not in "$€£¥" or not (signs := _SIGNS.fullmatch(run.text)) or run.text[-1] == "€":
        return [run]
    edge = run.right - run.height / 2
    return [replace(run, text=signs[1], right=edge - 1), replace(run, text=signs[2], left=edge)]


def _with_wrapped_cells(lines: list[Line], runs: list[Run]) -> list[Line]:
    """Put a cell of words that wraps, other than the label, whole on the line of its row's figures."""
    if not any(line.amounts for line in lines):
        return lines
    line_of = {order: n for n, line in enumerate(lines) for order in line.orders}
    for before, stack in _stacks(runs):
        beside = [line_of[run.order] for run in (before, *stack) if lines[line_of[run.order]].amounts]
        if len(set(beside)) == 1:
            line_of |= dict.fromkeys((run.order for run in stack), beside[0])
            stack_top, row = stack[0], lines[beside[0]].amounts[0]
            right = max(run.right for run in stack)
            whole = replace(stack_top, text=joined(stack), right=right, top=row.top, bottom=stack[-1].bottom)
            orders = {run.order for run in stack}
            for n, line in enumerate(lines):
                if n == beside[0] or not orders.isdisjoint(line.orders):
                    cells = [cell for cell in line.cells if cell.order not in orders] + [whole] * (n == beside[0])
                    held = [order for order in (*line.orders, *orders) if line_of[order] == n]
                    lines[n] = Line(sorted(cells, key=lambda cell: cell.left), held, line.amounts)
    return [line for line in lines if line.cells]


def _stacks(runs: list[Run]) -> list[tuple[Run, list[Run]]]:
    """Lines of words that follow each other down the page and in the file, with the run to their left."""
    stacks: list[tuple[Run, list[Run]]] = []
    for before, run in pairwise(runs):
        under = abs(before.bottom - run.top) < run.height / 2 and overlap(run, before.left, before.right) > 0
        if stacks and stacks[-1][1][-1] is before and under and run.left > stacks[-1][0].right:
            stacks[-1][1].append(run)
        elif run.left > before.right:
            stacks.append((before, [run]))
    return [
        (before, stack)
        for before, stack in stacks
        if len(stack) > 1 and not any(is_value(run.text) and not is_year(run.text) for run in stack)
    ]
