"""A source's figure, or a computed one, in words for the reader of a finding."""

import calendar

from tieout.checking.entries import Entry
from tieout.evidence.numbers import Figure

_SCALES = {1e3: " thousand", 1e4: "万", 1e6: " million", 1e8: "亿", 1e9: " billion"}
_SUFFIXES = {"%": "%", "x": "x", "bps": " bps", "points": " points"}
_LONGEST_PHRASE = 160  # Characters.


def described(entry: Entry, *, value: bool = True) -> str:
    """What a figure is of, and, unless `value` is false, what it is."""
    figure = entry.figure
    if not entry.is_cell:
        start = max(entry.passage.start, figure.start - _LONGEST_PHRASE // 2)
        end = min(entry.passage.end, figure.end + _LONGEST_PHRASE // 2)
        words = entry.passage.block.text[start:end].replace("\t", ": ").rstrip(".。")
        words = ("…" + words.partition(" ")[2] if " " in words else words) if start > entry.passage.start else words
        words = (words.rpartition(" ")[0] or words) + "…" if end < entry.passage.end else words
        return f"The source says “{words}”" if value else f"in “{words}”"
    name = f"“{figure.label or entry.passage.block.section}”" + (f" under “{figure.column}”" if figure.column else "")
    has_scale = any(character.isalpha() for character in entry.written)
    return f"{name} is {entry.written}{'' if has_scale else _SCALES.get(figure.scale, '')}" if value else name


def period(entry: Entry) -> str:
    when = entry.when
    if when is None:
        return ""
    if when.back:
        return "for an earlier period"
    if when.day:
        day = f"{when.day.day} " * when.exact + f"{calendar.month_name[when.day.month]} {when.day.year}"
        return f"for the {when.months} months to {day}" if when.months else f"at {day}"
    part = f"{when.months} months to month {when.closes} of " if when.closes else ""
    part = f"Q{when.closes // 3} " if when.closes and when.months == 3 else part
    return f"for {part}{when.year or 'the year'}"


def amount(value: float, like: Figure, scale: float) -> str:
    """A result, in the claim's unit and to one more digit than the claim gives."""
    if suffix := _SUFFIXES.get(like.unit or ""):
        return f"{value:,.{2 if like.precision < 1 else 1}f}{suffix}"
    return f"{value / scale:,.10g}{_SCALES.get(scale, '')}" if scale > 1 else f"{round(value, 4):,.10g}"
