"""Rows to tables: which rows are headers, and which header each cell stands under."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.evidence.figures import is_value, is_year
from tieout.evidence.periods import period_in
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece, Slot

_PREFIX = re.compile(r"[A-Z]{0,2}[$€£¥]\s?\(?|\(")
_SUFFIX = re.compile(r"(?:\)?\s?%\)?|\))[⁰¹²³⁴-⁹⁽⁾a-z]{0,4}(?<![a-z])|bps")
_PERIOD_CELL = re.compile(r"(?:19|20)\d\d(?:\s?\(\w+\)|\*)?|(?:Year|Yr|Y|Month|M)\s?\d{1,2}")
_BARE = re.compile(r"[-(]?\s?\d{1,3}(?:\.\d+)?\s?\)?")
_LONGEST_HEADER = 60  # Characters. A longer cell is prose, as in a term sheet's second column.
_MOST_HEADER_ROWS = 4


def mend(slots: Sequence[Slot]) -> tuple[Slot, ...]:
    """Rejoin a number with the "$", ")" or "%" that typesetting put in cells of their own."""
    mended: list[Slot] = []
    for slot in (part for whole in slots for part in _parted(whole)):
        last = mended[-1] if mended else None
        if last and not slot.ref and belong_together(last.text, slot.text):
            mended[-1] = replace(last, text=f"{last.text} {slot.text}", right=slot.right)
        else:
            mended.append(slot)
    return tuple(mended)


def _parted(slot: Slot) -> list[Slot]:
    """A page may set the next column's "$" closer to this number than to its own."""
    if "$" not in slot.text[1:] or slot.ref:
        return [slot]
    texts = re.split(r" (?=\$)", slot.text)
    if not all(is_value(text) or text in ("$", "%") for text in texts):
        return [slot]
    width = (slot.right - slot.left) / len(texts)
    if texts[-1] == "$" and len(texts) == 2:
        return [replace(slot, text=texts[0]), Slot("$", slot.right, slot.right)]
    return [Slot(text, slot.left + n * width, slot.left + (n + 1) * width) for n, text in enumerate(texts)]


def belong_together(first: str, second: str) -> bool:
    if _PREFIX.fullmatch(first):
        return is_value(second) or second == "("
    return bool(_SUFFIX.fullmatch(second)) and is_value(first) and not is_year(first)


def with_headers(rows: Sequence[Piece]) -> Iterator[tuple[Piece, bool]]:
    """Each row with its cells' headers filled in, and whether it is itself a header."""
    if rows[0].role != "row":
        yield from ((row, row.role == "header") for row in rows)
        return
    headers: list[Sequence[Slot]] = []
    in_body = False
    label_edge = min((row.slots[0].right for row in rows if _has_values(row)), default=0)
    for index, row in enumerate(rows):
        heads = _names_periods(row) or _opens(rows, index, in_body, bool(headers), label_edge)
        if heads and (in_body or len(headers) < _MOST_HEADER_ROWS):
            headers = [row.slots] if in_body else [*headers, row.slots]
            in_body = False
            yield row, True
        else:
            in_body = in_body or len(row.slots) > 1
            aligned = _aligned(row.slots, headers, label_edge)
            slots = tuple(
                replace(s, header=s.header or _header_over(at, headers, label_edge))
                for s, at in zip(row.slots, aligned, strict=True)
            )
            yield replace(row, slots=slots), False


def with_percents(rows: Sequence[Piece]) -> list[Piece]:
    """Typeset tables print "%" on a column's first row only, as they do "$". Give it to the bare numbers below."""
    signs: dict[int, str] = {}  # "%" for a column that opened with one, until it holds a sum.
    result = []
    for row in rows:
        slots = list(row.slots)
        for n, slot in enumerate(slots):
            if slot.column is None or not re.search(r"\d|%", slot.text) or not is_value(slot.text):
                continue
            if "%" in slot.text:
                signs.setdefault(slot.column, "%")
            elif signs.setdefault(slot.column, "") and _BARE.fullmatch(slot.text):
                slots[n] = replace(slot, unit="%")
            else:
                signs[slot.column] = ""
        result.append(replace(row, slots=tuple(slots)) if "%" in signs.values() else row)
    return result


def _has_values(row: Piece) -> bool:
    """Whether it holds amounts. Numbers such as 2024 and 2025 are years only if they lie close together."""
    numbers = [slot.text for slot in row.slots[1:] if is_value(slot.text)]
    years = [int(text[:4]) for text in numbers if _PERIOD_CELL.fullmatch(text)]
    return len(years) < len(numbers) or (bool(years) and max(years) - min(years) > len(years) + 3)


def _names_periods(row: Piece) -> bool:
    if _has_values(row) or any(len(slot.text) > _LONGEST_HEADER for slot in row.slots[1:]):
        return False
    periods = sum(bool(_PERIOD_CELL.fullmatch(slot.text) or period_in(slot.text)) for slot in row.slots)
    return periods >= 2 and periods >= len(row.slots) - 2 - len(row.slots) // 3


def _opens(rows: Sequence[Piece], index: int, in_body: bool, has_header: bool, label_edge: float) -> bool:
    """Whether a row of short words stands over the columns, as opposed to being the first "term: value" line."""
    row = rows[index]
    if _has_values(row) or any(len(slot.text) > _LONGEST_HEADER for slot in row.slots[1:]):
        return False
    over_columns = not in_body and 0 < label_edge <= row.slots[0].left
    if over_columns or len(row.slots) == 1:
        return over_columns
    numbers_follow = any(
        _has_values(later) and len(later.slots) >= len(row.slots) - 1 for later in rows[index + 1 :][:3]
    )
    if in_body:
        return (
            len(row.slots) > 2 and numbers_follow and not re.search(r"\d", row.text) and len(rows[index - 1].slots) == 1
        )
    if has_header:
        return numbers_follow and (len(row.slots) > len(rows[index - 1].slots) or bool(scale_in(row.slots[-1].text)))
    if len(row.slots) == 2:
        is_plain = not re.search(r"\d", row.text) and len(re.findall(r"\b[A-Z][a-z]", row.slots[1].text)) <= 1
        second = row.slots[1].text
        dates_or_scales = len(second.split()) <= 3 and (_PERIOD_CELL.search(second) or scale_in(second))
        is_dated = period_in(row.slots[0].text) and not re.search(r"\d", second) and len(second.split()) == 1
        return (
            is_plain
            or bool(numbers_follow and is_dated)
            or bool(numbers_follow and dates_or_scales and not row.slots[0].text.lower().endswith("date"))
        )
    return True


def _aligned(slots: Sequence[Slot], headers: list[Sequence[Slot]], label_edge: float) -> Sequence[Slot]:
    """With one number to each header, order settles which is whose, however a page aligns them."""
    heads = [head for head in headers[-1] if head.left >= label_edge] if headers else []
    if len(heads) != len(slots) - 1 or not all(is_value(slot.text) for slot in slots[1:]):
        return slots
    return [
        slots[0],
        *(replace(slot, left=head.left, right=head.right) for slot, head in zip(slots[1:], heads, strict=True)),
    ]


def _header_over(slot: Slot, headers: list[Sequence[Slot]], label_edge: float) -> str:
    middle = (slot.left + slot.right) / 2
    parts = []
    for depth, row in enumerate(headers, 1):
        at = bisect_left(row, slot.left, key=lambda head: head.left)
        best = max(
            row[max(0, at - 2) : at + 3], key=lambda head: min(head.right, slot.right) - max(head.left, slot.left)
        )
        overlaps = min(best.right, slot.right) > max(best.left, slot.left)
        if not overlaps and is_value(slot.text):
            # A spanning header is centred on its columns, and a page's header may be set left of its numbers.
            spanning = [head for head in row if head.left >= label_edge]
            on_a_page = not float(slot.left).is_integer()
            if spanning and slot.left >= label_edge and (depth < len(headers) or on_a_page):
                reach = spanning if on_a_page else [head for head in spanning if head.left <= slot.left] or spanning
                best = min(reach, key=lambda head: abs((head.left + head.right) / 2 - middle))
                overlaps = not (best.ref and best.right - best.left > 1)  # A merged cell says how far it reaches.
        if overlaps:
            parts.append(best.text)
    return " ".join(parts)
