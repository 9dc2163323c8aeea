"""Figures in words, for the reader of a finding."""

import calendar

from tieout.checking.figures.derivations import Derivation
from tieout.checking.figures.entries import Entry
from tieout.checking.language.assertions import Assertion
from tieout.checking.language.signs import sign_in
from tieout.evidence.numbers import Figure

_SCALES = {1e3: " thousand", 1e4: "万", 1e6: " million", 1e8: "亿", 1e9: " billion"}
_SUFFIXES = {"%": "%", "x": "x", "bps": " bps", "points": " points"}
_REACH = 80  # Characters of a sentence that are shown on each side of its figure.


def described(entry: Entry) -> str:
    """What a figure is of, and what it is."""
    if not entry.is_cell:
        return f"The source says “{_excerpt(entry)}”"
    has_scale = any(character.isalpha() for character in entry.written)
    return f"{named(entry)} is {entry.written}{'' if has_scale else _SCALES.get(entry.figure.scale, '')}"


def named(entry: Entry) -> str:
    if not entry.is_cell:
        return f"in “{_excerpt(entry)}”"
    column = f" under “{entry.figure.column}”" if entry.figure.column else ""
    return f"“{entry.figure.label or entry.passage.block.section}”{column}"


def _excerpt(entry: Entry) -> str:
    text, figure = entry.passage.text, entry.figure
    start, end = max(0, figure.start - _REACH), figure.end + _REACH
    opening = (
        f"…{text[max(start, text.find(' ', start, figure.start) + 1) : figure.end]}" if start else text[: figure.end]
    )
    if end >= len(text):
        return opening + text[figure.end :].rstrip(".。")
    return f"{opening}{text[figure.end : end].rsplit(' ', 1)[0]}…"


def period(entry: Entry) -> str:
    when = entry.when
    if when is None:
        return ""
    if when.back:
        return "for an earlier period"
    if when.day:
        day = f"{when.day.day} " * when.exact + f"{calendar.month_name[when.day.month]} {when.day.year}"
        return f"for the {when.months} months to {day}" if when.months else f"at {day}"
    if when.closes and when.months == 3:
        return f"for Q{when.closes // 3} {when.year or ''}".rstrip()
    return f"for {f'{when.months} months of ' if when.closes else ''}{when.year or 'the year'}"


def as_claimed(text: str, assertion: Assertion) -> str:
    claimed = text[assertion.figure.start : assertion.figure.end]
    if assertion.role == "change" and assertion.direction:
        return f"a {'rise' if assertion.direction > 0 else 'fall'} of {claimed}"
    is_loss = any(word.kind == "loss" for word in assertion.words) and sign_in(text, assertion) < 0
    return f"a negative {claimed}" if is_loss else claimed


def worked(derivation: Derivation, like: Figure) -> str:
    """The calculation and its result, in the claim's unit and to more digits than the claim gives."""
    value, scale = derivation.value, 1 if "/" in derivation.formula else derivation.scale
    if suffix := _SUFFIXES.get(like.unit or ""):
        return f"{derivation.shown} = {value:,.{2 if like.precision < 1 else 1}f}{suffix}"
    return f"{derivation.shown} = {round(value / scale, 4):,.10g}{_SCALES.get(scale, '')}"
