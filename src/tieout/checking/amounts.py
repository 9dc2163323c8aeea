"""Whether two numbers are the same, to the precision at which the claim writes its own."""

import re
from typing import Literal

from tieout.evidence import units
from tieout.evidence.numbers import Figure

Agreement = Literal["same", "differs", "too coarse"]

_ABOVE = re.compile(r"(?:(?<!no )(?<!not )\b(?:more than|over|above|in excess of|exceed\w*|topp\w+|at least|upwards of)|(?<!不)超过?|逾|至少|不低于|不少于)\s?(?:人民币)?$")
_BELOW = re.compile(r"(?:(?<!no )(?<!not )\b(?:less than|fewer than|under|below|up to|at most|no more than|not more than|not exceed)|不足|不到|不超过|最高)\s?(?:人民币)?$")
_ROUGHLY = re.compile(r"(?:\b(?:some|close to)|大约|约为|接近)\s?(?:人民币)?$")
_LOOSEST_BOUND = 0.25  # "Over $1 billion" is no fair account of $9 billion.


def bound_of(text: str, figure: Figure) -> int:
    """1 for "more than", -1 for "less than", and 0 for a figure that is given as it is."""
    before = text[max(0, figure.start - 20) : figure.start]
    return 1 if _ABOVE.search(before) or text[figure.end : figure.end + 1] in ("余", "多") else -bool(_BELOW.search(before))


def tolerance_of(text: str, figure: Figure) -> float:
    """Half of the last written digit. The closing zeros of "about 9,100" are not digits, but two always count."""
    step = figure.precision
    if figure.approximate or _ROUGHLY.search(text, max(0, figure.start - 12), figure.start):
        has_decimals = figure.precision < figure.scale
        while not has_decimals and abs(figure.value) >= step * 100 and round(abs(figure.value) / step) % 10 == 0:
            step *= 10
    return step * 0.5000001


def in_units_of(source: Figure, claimed: Figure) -> float | None:
    """The factor that turns the source's value into the claim's units, or None if they measure different things."""
    if "number" in (source.kind, claimed.kind) and source.kind != claimed.kind:
        # A table's column may drop its currency or unit, and a writer may too. Neither drops a percent sign.
        other = claimed if source.kind == "number" else source
        return 1 if other.kind != "percent" and (source.alone or source.kind != "number") and (other.kind == "money" or source.scale == 1) else None
    if source.kind != claimed.kind:
        return None
    if source.kind == "money":
        named = {source.unit, claimed.unit} - {None}
        return 1 if len(named) < 2 or (units.DOLLAR in named and bool(named & {*units.DOLLARS})) else None
    return 1 if source.unit == claimed.unit else units.conversion(source.unit or "", claimed.unit or "")


def compare(value: float, precision: float, claimed: Figure, tolerance: float, bound: int = 0) -> Agreement:
    """Sizes alone are compared. `precision` is the size of the source's last digit."""
    gap = abs(value) - abs(claimed.value)
    if bound:
        holds = gap * bound >= 0
        return "differs" if not holds else "same" if abs(gap) <= max(tolerance, _LOOSEST_BOUND * abs(claimed.value)) else "too coarse"
    if abs(gap) <= tolerance:
        return "same"
    return "too coarse" if abs(gap) <= precision / 2 + tolerance and precision > claimed.precision else "differs"
