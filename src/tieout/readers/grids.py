"""A table of figures as it stands on a page."""

from dataclasses import dataclass

from tieout.evidence.figures import is_value
from tieout.readers.columns import Column
from tieout.readers.lines import Line
from tieout.readers.runs import Run

MOST_LINES_BETWEEN_ROWS = 6
WIDEST_ROW_GAP = 3.5  # In lines.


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
        first = self.columns[0]
        width = self.columns[1].right - first.right if len(self.columns) > 1 else 8 * cell.height
        lane = min(first.left - cell.height, first.right - 0.75 * width)
        return cell.right <= lane or cell.left < self.margin + 0.4 * (first.left - self.margin)

    def stays_left(self, cell: Run) -> bool:
        return self.is_label(cell) and cell.right < self.columns[0].right - cell.height


def cells_of(line: Line, edge: float) -> list[Run]:
    """A row's cells after its label. `edge` is where the figures start."""
    first = line.cells[0]
    return line.cells[1:] if first.right <= edge or (first.left < edge and not is_value(first.text)) else line.cells
