"""A page's runs to pieces: tables of figures by where their cells stand, and the rest in the file's order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from tieout.readers.bodies import grids_in
from tieout.readers.columns import Column, Rules
from tieout.readers.flow import flow
from tieout.readers.headers import headed
from tieout.readers.pieces import Piece
from tieout.readers.rows import pieces_of
from tieout.readers.runs import Run

_PROSE_CHARACTERS = 30  # A run this long is more than a cell of a header.
_BREAKS_TABLE = 100  # Characters. A title or a running header between two parts of a table is shorter.


@dataclass
class Layout:
    """Lays out a file's pages in turn, since a table may run on from one to the next."""

    open_columns: tuple[Column, ...] = ()  # Of the last table, until prose follows it.

    def page(self, runs: list[Run], rules: Rules, number: int) -> list[Piece]:
        regions = _regions(runs)
        pieces = [piece for region in regions for piece in self._region(region, rules, number)]
        if not any(piece.role == "cells" for piece in pieces):
            self.open_columns = ()
        return pieces

    def _region(self, runs: list[Run], rules: Rules, page: int) -> Iterator[Piece]:
        left, right = min(run.left for run in runs), max(run.right for run in runs)
        grids = grids_in(runs)
        taken = {order for grid in grids for order in grid.orders}
        stretches = [list(group) for in_grid, group in groupby(runs, lambda run: run.order in taken) if not in_grid]
        text = [placed for stretch in stretches for placed in flow(stretch, page, left, right)]
        for grid in grids:
            above = [piece for first, piece in text if first.middle > grid.top]
            text = [(first, piece) for first, piece in text if first.middle <= grid.top]
            yield from self._text(above)
            self.open_columns = headed(grid, rules, self.open_columns)
            yield from pieces_of(grid, self.open_columns, page)
        yield from self._text([piece for _, piece in text])

    def _text(self, pieces: list[Piece]) -> list[Piece]:
        if any(len(piece.text) > _BREAKS_TABLE or piece.text.endswith(":") for piece in pieces):
            self.open_columns = ()
        return pieces


def _regions(runs: list[Run]) -> list[list[Run]]:
    """The page whole, or in parts where it is set in two columns, so that no row reaches across the gutter."""
    if not runs:
        return []
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    for at in range(1, len(runs)):
        last, gutter = runs[at - 1], left + 0.48 * (right - left)
        if runs[at].top - last.top < 4 * last.height or runs[at].left < gutter:
            continue
        start = next((n + 1 for n in range(at - 1, -1, -1) if runs[n].right > gutter + 0.04 * (right - left)), 0)
        end = next((n for n in range(at, len(runs)) if runs[n].left < gutter), len(runs))
        sides = [runs[start:at], runs[at:end]]
        if all(sum(len(run.text) > _PROSE_CHARACTERS for run in side) >= 3 for side in sides):
            return [*filter(None, [runs[:start], *sides]), *_regions(runs[end:])]
    return [runs]
