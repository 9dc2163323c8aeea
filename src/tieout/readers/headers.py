"""Which columns each line of a table's header stands over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from math import comb

from tieout.evidence.figures import is_year
from tieout.evidence.periods import names_period, period_in
from tieout.evidence.units import scale_in
from tieout.readers.columns import Column, Rule, Rules, column_at
from tieout.readers.grids import Grid
from tieout.readers.runs import Run, is_next_line, overlap, run_of
from tieout.readers.words import Word

Placed = list[tuple[Run, Sequence[int]]]  # Headers, each with the columns that it stands over.

_JOINS_YEARS = frozenset(
    {"-", "–", "—", "/", "to", "and", "v.", "vs", "vs.", "versus", "over", "from", "compared", "through"}
)
_DRIFT = 12  # Points by which a column may move from one page to the next.
_FAR_END = 0.75
_MOST_SPLITS = 3000  # Ways to share the columns among a line's headers that are worth trying.


def headed(grid: Grid, rules: Rules, earlier: Sequence[Column]) -> tuple[Column, ...]:
    """The grid's columns with their headers. `earlier` are those of a table that this one may continue."""
    columns = list(grid.columns)
    under: Placed = []
    for line in reversed(grid.band):
        heads = [part for cell in line.cells if not grid.is_label(cell) for part in _parts(cell, columns)]
        if len(heads) == 1 and _is_table_note(heads[0], columns, under, is_top=line is grid.band[0]):
            continue
        placed = list(zip(heads, _spans(heads, columns, under, rules), strict=True))
        for head, span in placed:
            for n in span:
                columns[n] = replace(columns[n], heads=(head.text, *columns[n].heads))
        under += placed
    return tuple(_continued(columns, earlier, under))


def _is_table_note(head: Run, columns: list[Column], under: Placed, *, is_top: bool) -> bool:
    """Whether a scale on a line of its own is the whole table's, and not the last line of one column's header."""
    if not (head.text.startswith("(") and scale_in(head.text)):
        return False
    is_central = abs(head.centre - (columns[0].left + columns[-1].right) / 2) < 4 * head.height
    return is_top or is_central or len(_covered(head, columns)) > 1 or (bool(under) and len(columns) < 4)


def _parts(cell: Run, columns: Sequence[Column]) -> Iterator[Run]:
    """The headers of narrow columns may stand hardly further apart than their own words."""
    words, start = cell.words, 0
    years = [n for n, word in enumerate(words) if is_year(word.text)]
    for at, (last, word) in enumerate(pairwise(words), 1):
        is_next_period = at - 1 in years[:-1] and word.text.lower() not in _JOINS_YEARS
        if (word.left - last.right > 0.4 * cell.height or is_next_period) and _at_edge(last, word, columns):
            yield run_of(words[start:at], cell.order)
            start = at
    yield run_of(words[start:], cell.order) if start else cell


def _at_edge(last: Word, word: Word, columns: Sequence[Column]) -> bool:
    """Whether the space between two words is also one between two columns."""
    slack = word.height
    return any(
        max(one.centre, one.right - slack) < word.left < other.right and last.right < other.left + slack
        for one, other in pairwise(columns)
    )


def _spans(heads: list[Run], columns: list[Column], under: Placed, rules: Rules) -> list[Sequence[int]]:
    if len(heads) == len(columns) and all(_is_near(head, n, columns) for n, head in enumerate(heads)):
        return [[n] for n in range(len(heads))]
    spans = [_span(head, heads, columns, under, rules) for head in heads]
    loose = [head for head, span in zip(heads, spans, strict=True) if span is None]
    taken = {n for span in spans for n in span or ()}
    free = [n for n in range(len(columns)) if n not in taken]
    shared = iter(_shared(loose, free, columns) if loose else ())
    return [next(shared) if span is None else span for span in spans]


def _span(head: Run, heads: list[Run], columns: list[Column], under: Placed, rules: Rules) -> Sequence[int] | None:
    """A header's columns, or None if it spans some and nothing shows how many."""
    if ruled := _ruled(head, heads, columns, rules()):
        return ruled
    dates_all = len(heads) == 1 and period_in(head.text)
    for lower, span in under:
        if is_next_line(head, lower) and (not dates_all if len(span) > 1 else len(_covered(head, columns)) < 2):
            return span
    return None if _may_span(head, columns, under) else [_own_column(head, columns)]


def _is_near(head: Run, n: int, columns: Sequence[Column]) -> bool:
    after = n == 0 or head.centre > columns[n - 1].centre
    return after and (n == len(columns) - 1 or head.centre < columns[n + 1].centre)


def _own_column(head: Run, columns: Sequence[Column]) -> int:
    """Figures are set flush right, so a header that falls between two columns is the right-hand one's."""
    n = column_at(head, columns)
    return n + 1 if head.left >= columns[n].right and n + 1 < len(columns) else n


def _covered(head: Run, columns: Sequence[Column]) -> list[int]:
    return [n for n, column in enumerate(columns) if overlap(head, column.left, column.right) > head.height / 2]


def _ruled(head: Run, heads: list[Run], columns: Sequence[Column], rules: list[Rule]) -> list[int]:
    """The columns over which a line is ruled under this header alone."""
    for rule in reversed(rules):
        if head.bottom - 0.6 * head.height < rule.level < head.middle and rule.left < head.centre < rule.right:
            underlines = rule.right - rule.left < head.right - head.left + 2
            # A header at the far end of a long rule is its last column's, and the rule is the table's border.
            is_at_the_end = head.left > rule.left + _FAR_END * (rule.right - rule.left) and not names_period(head.text)
            if (
                not underlines
                and not is_at_the_end
                and sum(rule.left < other.centre < rule.right for other in heads) == 1
            ):
                return [n for n, column in enumerate(columns) if rule.left < column.centre < rule.right]
    return []


def _may_span(head: Run, columns: Sequence[Column], under: Placed) -> bool:
    if not under:
        return names_period(head.text) or len(_covered(head, columns)) > 1
    column = columns[_own_column(head, columns)]
    if not column.heads:
        return False
    dates = names_period(head.text) and not re.fullmatch(r"(?i)fiscal|years?", head.text)
    return bool(dates or scale_in(head.text)) or len(_covered(head, columns)) != 1 or "change" in head.text.lower()


def _shared(heads: list[Run], free: list[int], columns: Sequence[Column]) -> list[Sequence[int]]:
    """Share columns among headers with no rule to show their reach."""
    if len(free) < len(heads) or comb(len(free) - 1, len(heads) - 1) > _MOST_SPLITS:
        return [[_own_column(head, columns)] for head in heads]
    if not any(names_period(head.text) or scale_in(head.text) for head in heads):
        return [_centred(head, heads, free, columns) for head in heads]
    size, rest = divmod(len(free), len(heads))
    lower = [re.sub(r"\d", "", " ".join(columns[n].heads)) for n in free]
    if not rest and any(lower) and lower == lower[:size] * len(heads):
        return [free[start : start + size] for start in range(0, len(free), size)]
    splits = (
        [free[start:end] for start, end in pairwise((0, *cuts, len(free)))]
        for cuts in combinations(range(1, len(free)), len(heads) - 1)
    )
    return list(min(splits, key=lambda split: sum(_offset(h, s, columns) for h, s in zip(heads, split, strict=True))))


def _centred(head: Run, heads: list[Run], free: list[int], columns: Sequence[Column]) -> Sequence[int]:
    """The widest stretch of the columns nearest to a header that it is centred on."""
    near = [n for n in free if min(heads, key=lambda other: abs(other.centre - columns[n].centre)) is head]
    stretches = [near[start:end] for start, end in combinations(range(len(near) + 1), 2)]
    fitting = [span for span in stretches if _offset(head, span, columns) < 2 * head.height]
    alike = [span for span in fitting if len({names_period(" ".join(columns[n].heads)) for n in span}) == 1]
    return max(alike or fitting, key=len, default=_covered(head, columns) or [_own_column(head, columns)])


def _offset(head: Run, span: Sequence[int], columns: Sequence[Column]) -> float:
    first = columns[span[0]]
    left = (first.left + columns[span[0] - 1].right) / 2 if span[0] else first.left
    return abs(head.centre - (left + columns[span[-1]].right) / 2)


def _continued(columns: list[Column], earlier: Sequence[Column], placed: Placed) -> list[Column]:
    """A table with no header, or just a new line across its columns, goes on under the headers before it."""
    if not earlier or len(columns) > len(earlier) or len(placed) > len(columns) / 2:
        return columns
    matches = [min(earlier, key=lambda old: abs(old.right - column.right)) for column in columns]
    if len(columns) == len(earlier) > 1:
        matches = list(earlier)
    elif any(abs(old.right - column.right) > _DRIFT for old, column in zip(matches, columns, strict=True)):
        return columns
    redated = any(period_in(head.text) for head, _ in placed)
    return [
        replace(column, heads=(*column.heads, *(head for head in old.heads if not (redated and period_in(head)))))
        for column, old in zip(columns, matches, strict=True)
    ]
