"""A page's words to runs: stretches of one line with no gap wide enough to part two columns."""

import calendar
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from tieout.readers.pieces import clean, join_lines, raised

# Gaps, as shares of the height of the type.
_COLUMN_GAP = 0.7
_NUMBER_GAP = 0.36  # Wider than the space that groups digits, as in "12 450".
_LINE_SHIFT = 0.5

_NUMERIC = re.compile(r"[-–($€£¥]*\d(?:[\d.,]*\d)?[)%]*|[$€£¥%—–]|\)%?")
_MARK = re.compile(r"(?:\(\w{1,2}\)|\d{1,2}|[a-z]|[*†‡,\s])+")
_PROSE_WORDS = 3
# Some files leave out the space before a tagged date or sum, as in "endedDecember 31".
_UNSPACED = re.compile(rf"(?<=[a-z])(?=(?:{'|'.join(calendar.month_name[1:])})\s\d|\$\s?\d)")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float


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
    groups = [group for line in lines for group in _groups(line)]
    return [run_of(group, order) for order, group in enumerate(_without_stray_marks(groups))]


def run_of(words: Sequence[Word], order: int) -> Run:
    tallest = max(words[0], words[-1], key=lambda word: word.top - word.bottom)
    text = _UNSPACED.sub(" ", clean(" ".join([word.text for word in words])))
    return Run(text, words[0].left, words[-1].right, tallest.top, tallest.bottom, order, words)


def joined(runs: Sequence[Run]) -> str:
    """The text of the lines of one cell or paragraph."""
    if len(runs) == 1:
        return runs[0].text
    return join_lines([run.text for run in runs]).replace("-\n", "-").replace("\n", " ")


def overlap(one: Run, left: float, right: float) -> float:
    return min(one.right, right) - max(one.left, left)


def _groups(line: list[Word]) -> Iterator[list[Word]]:
    group = [line[0]]
    spacing: float | None = None
    for word in line[1:]:
        last = group[-1]
        height, gap = last.top - last.bottom, word.left - last.right
        if word.bottom > last.bottom + 0.3 and _is_mark(word, last):
            group[-1] = _marked(last, word.text, word)
            continue
        apart = gap < -height or abs(word.top + word.bottom - last.top - last.bottom) > 2 * _LINE_SHIFT * height
        if not apart and gap > _NUMBER_GAP * height:
            spacing = _spacing(line) if spacing is None else spacing
            apart = gap > 1.3 * spacing and (gap > _COLUMN_GAP * height or _parts_a_number(group, word, line))
        if apart:
            yield group
            group = []
        group.append(word)
    yield group


def _parts_a_number(group: list[Word], word: Word, line: list[Word]) -> bool:
    """Whether a narrow gap lies at the edge of a cell that holds just a number."""
    if not _NUMERIC.fullmatch(group[-1].text):
        rest = line[line.index(word) :]
        return len(rest) > 1 and all(_NUMERIC.fullmatch(later.text) for later in rest)
    return bool(_NUMERIC.fullmatch(word.text)) or (len(group) <= 2 and group[0] is not line[0] and word.text.istitle())


def _is_mark(word: Word, before: Word) -> bool:
    """Whether `word` is a footnote's mark on the word before it: smaller, raised and close by."""
    height = before.top - before.bottom
    size = (word.top - word.bottom) / height if height > 0 else 1
    reach = 3 if size < 0.75 else _COLUMN_GAP  # A small one may have a column to itself.
    return (
        size < 0.9
        and 0.12 * height < word.bottom - before.bottom < 0.8 * height
        and -0.3 * height < word.left - before.right < reach * height
        and bool(_MARK.fullmatch(word.text))
    )


def _marked(word: Word, mark: str, at: Word) -> Word:
    touches = at.left - word.right < _NUMBER_GAP * (word.top - word.bottom)
    return word._replace(text=word.text + raised(mark), right=at.right if touches else word.right)


def _spacing(line: list[Word]) -> float:
    """The width of a space on a line. Justified prose and typewriter faces have them as wide as some column gaps."""
    pairs = [(last, word) for last, word in pairwise(line) if last.text[-1].isalpha()]
    in_prose = [word.left - last.right for last, word in pairs if word.text.islower()]
    if len(in_prose) >= max(_PROSE_WORDS, len(line) / 4):
        return median(in_prose)
    narrowest = min((word.left - last.right for last, word in pairs), default=0)
    return narrowest if narrowest < 0.6 * (line[0].top - line[0].bottom) else 0


def _without_stray_marks(groups: list[list[Word]]) -> list[list[Word]]:
    """Join each mark to its word. One that the file holds elsewhere is dropped: with it, a quote would be broken."""
    usual = median(group[0].top - group[0].bottom for group in groups) if groups else 0
    kept: list[list[Word]] = []
    dropped: list[Word] = []
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        first = group[0]
        if first.top - first.bottom < 0.9 * usual and _is_marks(group):
            mark = "".join(word.text for word in group)
            if kept and _is_mark(first, kept[-1][-1]):
                kept[-1][-1] = _marked(kept[-1][-1], mark, first._replace(right=group[-1].right))
                continue
            if following and _leads(first, following):
                following.insert(0, following[0]._replace(text=raised(mark), left=first.left, right=first.right))
                continue
            if _is_raised(first, groups):
                dropped.append(first._replace(right=group[-1].right))
                continue
        if kept and _resumes(kept[-1][-1], first):
            kept[-1] += group
        elif clean(first.text) or any(clean(word.text) for word in group):
            kept.append(group)
    return _closed_up(kept, dropped) if dropped else kept


def _closed_up(groups: list[list[Word]], marks: list[Word]) -> list[list[Word]]:
    """A dropped mark leaves a gap in its line of prose, which is not one between columns."""
    closed = groups[:1]
    for group in groups[1:]:
        last, word = closed[-1][-1], group[0]
        near = _NUMBER_GAP * (last.top - last.bottom)
        if (
            abs(word.bottom - last.bottom) < 1
            and not _NUMERIC.fullmatch(word.text)
            and any(
                abs(mark.left - last.right) < near
                and abs(word.left - mark.right) < near
                and last.bottom < mark.bottom < last.top
                for mark in marks
            )
        ):
            closed[-1] += group
        else:
            closed.append(group)
    return closed


def _leads(mark: Word, group: list[Word]) -> bool:
    """Whether a mark opens the footnote that comes next in the file."""
    word, size = group[0], mark.top - mark.bottom
    beside = 0 < word.left - mark.left < 8 * size and word.bottom < mark.top < word.top + size
    return beside and size < 0.9 * (word.top - word.bottom) and len(group) > 1 and not _is_marks(group)


def _is_marks(group: list[Word]) -> bool:
    return bool(_MARK.fullmatch(" ".join(word.text for word in group)))


def _is_raised(mark: Word, groups: list[list[Word]]) -> bool:
    size = mark.top - mark.bottom
    return any(
        0.1 * size < mark.bottom - group[0].bottom < 1.3 * size
        and size < 0.9 * (group[0].top - group[0].bottom)
        and group[0].left - 4 * size < mark.right
        and mark.left < group[-1].right + 2 * size
        for group in groups
    )


def _resumes(last: Word, word: Word) -> bool:
    """PDFium ends a line at a raised mark, though the same line goes on after it."""
    height = last.top - last.bottom
    shift = 0.8 if word.text.startswith(")") else 0.2  # A closing bracket in a cell of its own may sit askew.
    return abs(word.bottom - last.bottom) < shift * height and -1 < word.left - last.right < _NUMBER_GAP * height
