"""A page's words to runs: stretches of one line with no gap wide enough to part two columns."""

import calendar
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tieout.readers.marks import is_mark, marked, with_marks_placed
from tieout.readers.pieces import clean, join_lines
from tieout.readers.words import COLUMN_GAP, NUMBER_GAP, NUMERIC, Word, rise_of

_PROSE_WORDS = 3
# Some files leave out the space before a tagged date or sum, as in "endedDecember 31".
_UNSPACED = re.compile(
    "|".join([*(rf"{month}(?<=[a-z]{month})(?=\s\d)" for month in calendar.month_name[1:]), r"\$(?<=[a-z]\$)(?=\s?\d)"])
)


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    left: float
    right: float
    top: float
    bottom: float
    order: int  # Its place in the file, which need not be its place on the page.
    words: Sequence[Word] = ()

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def runs_of(lines: Iterable[list[Word]]) -> list[Run]:
    """The runs of a page, in the file's order."""
    groups = with_marks_placed([group for line in lines for group in _groups(line)])
    visible = [group for group in _rejoined(groups) if any(clean(word.text) for word in group)]
    return [run_of(group, order) for order, group in enumerate(visible)]


def run_of(words: Sequence[Word], order: int) -> Run:
    tallest = max(words[0], words[-1], key=lambda word: word.height)
    text = _UNSPACED.sub(r" \g<0>", clean(" ".join([word.text for word in words])))
    return Run(text, words[0].left, words[-1].right, tallest.top, tallest.bottom, order, words)


def joined(runs: Sequence[Run]) -> str:
    """The text of the lines of one cell or paragraph."""
    if len(runs) == 1:
        return runs[0].text
    return join_lines([run.text for run in runs]).replace("-\n", "-").replace("\n", " ")


def overlap(one: Run, left: float, right: float) -> float:
    return min(one.right, right) - max(one.left, left)


def is_next_line(upper: Run, lower: Run) -> bool:
    """Whether both are lines of one cell: they follow each other in the file, and line up."""
    lined_up = min(abs(upper.left - lower.left), abs(upper.right - lower.right), abs(upper.centre - lower.centre))
    return lower.order == upper.order + 1 and lined_up < upper.height and upper.bottom - lower.top < upper.height / 2


def _groups(line: list[Word]) -> Iterator[list[Word]]:
    group = [line[0]]
    spacing: float | None = None
    for word in line[1:]:
        last = group[-1]
        height, gap = last.height, word.left - last.right
        if word.bottom > last.bottom + 0.3 and is_mark(word, last):
            group[-1] = marked(last, word)
            continue
        apart = gap < -height or abs(rise_of(word, last)) > height / 2
        if not apart and gap > NUMBER_GAP * height:
            spacing = _spacing(line) if spacing is None else spacing
            apart = gap > 1.3 * spacing and (gap > COLUMN_GAP * height or _parts_a_number(group, word, line))
        if apart:
            yield group
            group = []
        group.append(word)
    yield group


def _parts_a_number(group: list[Word], word: Word, line: list[Word]) -> bool:
    """Whether a narrow gap lies at the edge of a cell that holds just a number."""
    if not NUMERIC.fullmatch(group[-1].text):
        rest = line[line.index(word) :]
        return len(rest) > 1 and all(NUMERIC.fullmatch(later.text) for later in rest)
    return bool(NUMERIC.fullmatch(word.text)) or (len(group) <= 2 and group[0] is not line[0] and word.text.istitle())


def _spacing(line: list[Word]) -> float:
    """The width of a space on a line. Justified prose and typewriter faces have them as wide as some column gaps."""
    pairs = [(last, word) for last, word in pairwise(line) if last.text[-1].isalpha()]
    in_prose = [word.left - last.right for last, word in pairs if word.text[0].islower()]
    if len(in_prose) >= max(_PROSE_WORDS, len(line) / 4):
        return median(in_prose)
    narrowest = min((word.left - last.right for last, word in pairs), default=0)
    return narrowest if narrowest < 0.6 * line[0].height or _is_typed_in_capitals(line, narrowest) else 0


def _is_typed_in_capitals(line: list[Word], space: float) -> bool:
    """In a typewriter face, every letter is as wide as a space."""
    widths = [(word.right - word.left) / len(word.text) for word in line if word.text.isupper()]
    return len(widths) >= _PROSE_WORDS and all(abs(width - space) < 0.1 * space for width in widths)


def _rejoined(groups: list[list[Word]]) -> list[list[Word]]:
    """PDFium ends a line at a raised mark though it goes on, and on some pages at every character."""
    whole = groups[:1]
    for group in groups[1:]:
        last, word = whole[-1][-1], group[0]
        gap = word.left - last.right
        shift = 0.8 if word.text.startswith(")") else 0.2  # A closing bracket in a cell of its own may sit askew.
        if abs(word.bottom - last.bottom) >= shift * last.height or not -1 < gap < NUMBER_GAP * last.height:
            whole.append(group)
        elif gap < 0.1 * last.height and 1 in (len(last.text), len(word.text)):
            whole[-1][-1:] = [last._replace(text=last.text + word.text, right=word.right), *group[1:]]
        else:
            whole[-1] += group
    return whole
