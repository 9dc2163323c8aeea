"""Raised footnote marks, which must become neither cells nor digits of the number before them."""

import re
from statistics import median

from tieout.readers.pieces import raised
from tieout.readers.words import COLUMN_GAP, NUMBER_GAP, NUMERIC, Word, rise_of

_MARK = re.compile(r"(?!.*\d{3})(?:\(\w{1,2}\)|[\d*†‡,\s])+|[a-z](?:,[a-z])*|st|nd|rd|th|\d/\d|[®™]")


def is_mark(word: Word, before: Word) -> bool:
    """Whether `word` is a footnote's mark on the word before it: smaller, raised and close by."""
    height = before.height
    size = word.height / height if height > 0 else 1
    reach = 3 if size < 0.75 else COLUMN_GAP  # A small one may have a column to itself.
    return (
        size < 0.9
        and 0.08 * height < rise_of(word, before) < 0.7 * height
        and -0.3 * height < word.left - before.right < reach * height
        and bool(_MARK.fullmatch(word.text))
    )


def marked(word: Word, mark: Word) -> Word:
    touches = mark.left - word.right < NUMBER_GAP * word.height
    space = " " if mark.spaced and mark.text[0].isalnum() else ""  # So that a quote has the page's own words.
    return word._replace(text=word.text + space + raised(mark.text), right=mark.right if touches else word.right)


def with_marks_placed(groups: list[list[Word]]) -> list[list[Word]]:
    """Join each mark to its word. One that the file holds elsewhere is dropped: with it, a quote would be broken."""
    usual = median(group[0].height for group in groups) if groups else 0
    kept: list[list[Word]] = []
    dropped: list[Word] = []
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        if group[0].height >= 0.9 * usual or not _is_marks(group):
            kept.append(group)
            continue
        mark = group[0]._replace(text="".join(word.text for word in group), right=group[-1].right)
        if kept and is_mark(mark, kept[-1][-1]):
            kept[-1][-1] = marked(kept[-1][-1], mark)
        elif following and _leads(mark, following):
            following.insert(0, following[0]._replace(text=raised(mark.text), left=mark.left, right=mark.right))
        elif _is_raised(mark, groups):
            dropped.append(mark)
        else:
            kept.append(group)
    return _closed_up(kept, dropped) if dropped else kept


def _closed_up(groups: list[list[Word]], marks: list[Word]) -> list[list[Word]]:
    """A dropped mark leaves a gap in its line of prose, which is not one between columns."""
    closed = groups[:1]
    for group in groups[1:]:
        last, word = closed[-1][-1], group[0]
        goes_on = abs(word.bottom - last.bottom) < 1 and not NUMERIC.fullmatch(word.text)
        if goes_on and any(_fills(mark, last, word) for mark in marks):
            closed[-1] += group
        else:
            closed.append(group)
    return closed


def _fills(mark: Word, last: Word, word: Word) -> bool:
    slack = max(abs(mark.left - last.right), abs(word.left - mark.right))
    return slack < NUMBER_GAP * last.height and last.bottom < mark.bottom < last.top


def _leads(mark: Word, group: list[Word]) -> bool:
    """Whether a mark opens the footnote that comes next in the file."""
    word, size = group[0], mark.height
    beside = 0 < word.left - mark.left < 8 * size and word.bottom < mark.top < word.top + size
    return beside and size < 0.9 * word.height and len(group) > 1 and not _is_marks(group)


def _is_marks(group: list[Word]) -> bool:
    return bool(_MARK.fullmatch(" ".join(word.text for word in group)))


def _is_raised(mark: Word, groups: list[list[Word]]) -> bool:
    """Whether small type stands above the line beside it, or anywhere within one, as part of a fraction does."""
    size = mark.height
    for first, last in ((group[0], group[-1]) for group in groups):
        rise = rise_of(mark, first)
        if abs(rise) < size and size < 0.9 * first.height:
            beside = first.left - 4 * size < mark.right and mark.left < last.right + 2 * size
            if (beside and rise > 0.1 * size) or first.left < mark.left < last.left:
                return True
    return False
