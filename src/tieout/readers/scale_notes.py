"""Notes such as "in millions": where a document states them, and how far each one reaches."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tieout.evidence.document import Table
from tieout.evidence.figures import is_value
from tieout.evidence.scales import is_per_share
from tieout.evidence.units import scale_in
from tieout.readers.captions import LONGEST_CAPTION
from tieout.readers.pieces import Piece

_MAY_DECLARE = re.compile(
    r"(?i:housand|illion|lakh|lacs|crore|\b(?:cr|mio|mln|mrd|tsd|tausend|milliarden)\b)|000|[$€£¥₹₩A-Z]\s?(?:[mMkK]|[mMb][mMn])\b|\b[kKTM][A-Z€]|元"
)
_DECLARES = re.compile(r"\b(?:amounts|figures|expressed|presented|stated|rounded)\b", re.I)
_STANDING = re.compile(
    r"^notes\b|all (?:\w+ )?(?:amounts|figures)|(?:unless|except) (?:as |where )?otherwise|附注", re.I
)
_INTRODUCES = re.compile(r"following|as follows|below|:$", re.I)
_PART = re.compile(r"(?:[\w ]+ )?notes to .*statements|item \d\W.*discussion and analysis", re.I)
_YEAR = re.compile(r"\d{4}")
_SUM = re.compile(r"[$€£¥₹₩]")
_AMOUNT = re.compile(r"[^%]*\d[^%]*")
_DECIMALS = re.compile(r"\.\d{2,4}\b")
_CENTS = re.compile(rf"(?<!,\d{{3}}){_DECIMALS.pattern}")


class Earlier(NamedTuple):
    """The table before the one being read."""

    table: Table
    rows: Sequence[Piece]


def scale_note(text: str) -> str:
    """The words of `text` that declare a scale, or nothing."""
    if not _MAY_DECLARE.search(text):
        return ""
    if len(text) <= LONGEST_CAPTION // 2:
        return text if scale_in(text) else ""
    parts = re.findall(r"\([^()]*\)|[^.;()]+", text)
    return next(
        (p.strip() for p in parts if (p.startswith("(") or len(p) < 60 or _DECLARES.search(p)) and scale_in(p)), ""
    )


def is_standing(note: str, text: str, before: str) -> bool:
    """Whether a note in `text` speaks for the rest of the document, and not just for the table under it."""
    title = before if text.startswith("(") else text
    if len(title) < LONGEST_CAPTION and _PART.match(title):
        return True
    if _INTRODUCES.search(text) or (len(text) > LONGEST_CAPTION and note.startswith("(")):
        return False
    return f"{note}." in text or bool(
        _STANDING.search(text) or (_DECLARES.search(note.lower().partition("except")[0]) and not text.startswith("("))
    )


def stated_note(corner: list[str], headers: Sequence[Piece], body: Sequence[Piece], above: Sequence[Piece]) -> str:
    """The note in a table's header or in the lines over it. One column's own note is left to that column."""
    over_numbers = {slot.header for row in body for slot in row.slots if is_value(slot.text) and slot.header}
    lasts = [row.slots[-1].text for row in headers if row.role == "row"]
    over_labels = [text for text in lasts if not any(text in header for header in over_numbers)]
    on_page = [slot.text for row in headers if row.role == "header" for slot in row.slots]
    over_all = [text for text in on_page if len({text in header for header in over_numbers}) < 2]
    lines = [*corner, *over_labels[:1], *over_all, *(piece.text for piece in reversed(above))]
    return next(filter(None, map(scale_note, lines)), "")


def carries_over(earlier: Earlier, columns: tuple[str, ...], rows: Sequence[Piece], above: Sequence[Piece]) -> bool:
    """Whether a table with no note of its own is more of the same statement, and keeps its scale."""
    first, last, before = rows[0], earlier.rows[-1], earlier.table.columns
    if (last.sheet, last.slide) != (first.sheet, first.slide):
        return False
    if not (first.page and last.page):
        return not _has_prose(above) and (columns[-2:] == before[-2:] if columns else len(above) <= 1)
    undated = [re.sub(r"\d", "", " ".join(names)).strip() for names in (columns, before)]
    opens_page = not any(piece.page == first.page for piece in above)
    if not above or (opens_page and undated[0] and undated[0] == undated[1]):
        return True
    if _has_sums(earlier.rows) and not _has_sums(rows):
        return False  # A table of counts, under a lead-in of its own.
    both_dated = bool(columns) and all(_YEAR.search(" ".join(names)) for names in (columns, before) if names)
    if _has_prose(above):
        return both_dated and bool(before) and _has_sums(earlier.rows) and first.page - last.page <= 1
    if both_dated and first.page - last.page <= 1:
        return True
    return columns[-2:] == before[-2:] if columns else len(above) <= 1


def row_note(subheadings: Sequence[str], note: str) -> str:
    """The note that governs a row: that of a sub-heading over it, or else its table's."""
    return next(filter(None, map(scale_note, reversed(subheadings))), note)


def per_share_rows(body: Sequence[Piece]) -> list[bool]:
    """Which rows are in cents, among rounder sums or under words that say "per share". No note scales those."""
    values = [[slot.text for slot in row.slots if is_value(slot.text) and _AMOUNT.fullmatch(slot.text)] for row in body]
    in_cents = [bool(texts) and all(map(_CENTS.search, texts)) for texts in values]
    with_decimals = sum(bool(texts) and all(map(_DECIMALS.search, texts)) for texts in values)
    are_few = 2 * with_decimals < sum(map(bool, values))
    first = next((row for row, cents in zip(body, in_cents, strict=True) if cents), None)
    if (
        first
        and first.page
        and (are_few or any(is_per_share(row.slots[0].text) for row in body[: body.index(first) + 1]))
    ):
        return in_cents
    return [False] * len(body)


def _has_prose(above: Sequence[Piece]) -> bool:
    return any(len(piece.text) > LONGEST_CAPTION for piece in above)


def _has_sums(rows: Sequence[Piece]) -> bool:
    return any(_SUM.search(row.text) for row in rows)
