"""Where a chart's lines, ticks and labels go."""

import math
from dataclasses import dataclass

from tieout.evidence.report import Chart

_Y_TICKS, _X_TICKS = 5, 10  # At most about this many.
_DOTTED_POINTS = 15  # A line of more points is drawn without dots.
_KEY_SPACING = 20


@dataclass(frozen=True)
class Line:
    name: str
    style: str
    points: list[tuple[float, float]]
    dots: list[tuple[float, float]]
    key_y: int

    @property
    def path(self) -> str:
        return "M" * bool(self.points) + "L".join(f"{x} {y}" for x, y in self.points)


@dataclass(frozen=True)
class Drawing:
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]
    width: int = 720
    height: int = 250
    left: int = 56
    right: int = 510
    top: int = 10
    bottom: int = 210


def drawn(chart: Chart) -> Drawing:
    values = [value for series in chart.series.values() for value in series if value is not None]
    ticks = _ticks([0, *values, *(chart.threshold[1:] if chart.threshold else ())])

    def across(x: float) -> float:
        share = (x - chart.x[0]) / (chart.x[-1] - chart.x[0]) if len(chart.x) > 1 else 0.5
        return round(Drawing.left + 12 + share * (Drawing.right - Drawing.left - 24), 1)

    def up(y: float) -> float:
        return round(Drawing.bottom - (y - ticks[0]) / (ticks[-1] - ticks[0]) * (Drawing.bottom - Drawing.top), 1)

    lines = []
    for number, (name, series) in enumerate(chart.series.items()):
        points = [(across(x), up(y)) for x, y in zip(chart.x, series, strict=True) if y is not None]
        dots = points if len(points) <= _DOTTED_POINTS else []
        lines.append(Line(name, f"line-{number}", points, dots, Drawing.top + _KEY_SPACING * number + 6))
    if chart.threshold:
        name, level = chart.threshold
        points = [(Drawing.left, up(level)), (Drawing.right, up(level))]
        lines.append(Line(name, "threshold", points, [], Drawing.top + _KEY_SPACING * len(lines) + 6))
    every = next(step for step in (1, 2, 3, 6, 12, 24, len(chart.x)) if len(chart.x) <= step * _X_TICKS + 1)
    return Drawing([(across(x), str(x)) for x in chart.x[::every]], [(up(y), f"{y:,.6g}") for y in ticks], lines)


def _ticks(values: list[float]) -> list[float]:
    """Round steps that take in all the values."""
    low, high = min(values), max(values)
    rough = (high - low) / _Y_TICKS or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * size for size in (1, 2, 2.5, 5, 10) if power * size >= rough)
    return [step * number for number in range(math.floor(low / step), max(1, math.ceil(high / step)) + 1)]
