"""Whether two numbers are the same, to the precision at which the claim writes its own."""

import re
from typing import Literal

from tieout.evidence import units
from tieout.evidence.numbers import Figure

Agreement = Literal["same", "differs", "unclear"]

_ABOVE = re.compile(
    r"(?:(?<!no )(?<!not )\b(?:more than|over|above|in excess of|exceed\w*|topp\w+|upwards of)|(?<!不)超过?|逾)"
    r"\s?(?:人民币)?$"
)
_BELOW = re.compile(r"(?:(?<!no )(?<!not )\b(?:less than|fewer than|under|below)|不足|不到)\s?(?:人民币)?$")
_LIMIT = re.compile(
    r"(?:\b(?:up to|at (?:least|most)|not? (?:more|less|fewer) than|m(?:ax|in)imum of)"
    r"|最[多高少低]|至[多少]|不[超低少高][过于])\s?(?:人民币)?$"
)
_ROUGHLY = re.compile(r"(?:\b(?:some|near|close to)|大约|约为|接近)\s?(?:人民币)?$")


def bound_of(text: str, figure: Figure) -> int:
    """1 for "more than", -1 for "less than", and 0 for a figure that is given as it is."""
    before = text[max(0, figure.start - 20) : figure.start]
    is_above = _ABOVE.search(before) or text[figure.end : figure.end + 1] in ("余", "多")
    return 1 if is_above else -bool(_BELOW.search(before))


def bound_start(text: str, figure: Figure) -> int:
    """Where the words that make it a bound begin. Without any, where the figure does."""
    window = (text, max(0, figure.start - 20), figure.start)
    found = _ABOVE.search(*window) or _BELOW.search(*window)
    return found.start() if found else figure.start


def is_a_limit(text: str, figure: Figure) -> bool:
    """As in "up to 500" and "at least 500", which may both be exactly 500."""
    return bool(_LIMIT.search(text, max(0, figure.start - 20), figure.start))


def step_of(text: str, figure: Figure) -> float:
    """The size of the last digit that counts. In "about 9,100" the closing zeros do not, but two digits always do."""
    step, is_bound = figure.precision, bound_of(text, figure)
    if is_bound or figure.approximate or _ROUGHLY.search(text, max(0, figure.start - 12), figure.start):
        is_whole = figure.precision >= figure.scale
        while (
            is_whole
            and abs(figure.value) >= step * (10 if is_bound else 100)
            and round(abs(figure.value) / step) % 10 == 0
        ):
            step *= 10
    return step


def in_units_of(source: Figure, claimed: Figure) -> float | None:
    """The factor that turns the source's value into the claim's units, or None if they measure different things."""
    if "number" in (source.kind, claimed.kind) and source.kind != claimed.kind:
        # A table's column may drop its currency or unit, and a writer may too. Neither drops a percent sign.
        other = claimed if source.kind == "number" else source
        return (
            1
            if other.kind != "percent"
            and (source.alone or source.kind != "number")
            and (other.kind == "money" or source.scale == 1)
            else None
        )
    if source.kind != claimed.kind:
        return None
    if source.kind == "money":
        named = {source.unit, claimed.unit} - {None}
        return 1 if len(named) < 2 or (units.DOLLAR in named and bool(named & {*units.DOLLARS})) else None
    return 1 if source.unit == claimed.unit else units.conversion(source.unit or "", claimed.unit or "")


def compare(value: float, uncertainty: float, text: str, claimed: Figure) -> Agreement:
    """Sizes alone are compared. `uncertainty` is how far the source's own rounding may have moved `value`."""
    gap, step = abs(value) - abs(claimed.value), step_of(text, claimed)
    if bound := bound_of(text, claimed):  # "Over $1 billion" is true of $9 billion, but is no account of it.
        return "differs" if gap * bound < -uncertainty else "same" if 0 <= gap * bound < step else "unclear"
    if abs(gap) <= step * 0.5000001:
        return "same"
    return "unclear" if abs(gap) < uncertainty + step / 2 else "differs"
