"""A stored number as its Excel format shows it."""

import re
from functools import lru_cache
from typing import NamedTuple

from tieout.evidence.numbers import tidy
from tieout.readers.pieces import clean

_LITERAL = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥])|\\([%$€£¥A-Za-z])|\\.')
_DIVIDING_COMMAS = re.compile(r"(?<=[0#]),+(?![0#,])")


class Displayed(NamedTuple):
    text: str
    number: float  # What the text stands for, with every stored digit.
    unit: str


def displayed(value: float, number_format: str, *, under_scale_note: bool) -> Displayed:
    """A format may divide by thousands. That holds only under a note that multiplies them back."""
    pattern, unit = _parts(number_format)
    if commas := _DIVIDING_COMMAS.search(pattern):
        if under_scale_note:
            value, pattern = value / 1000 ** len(commas[0]), _DIVIDING_COMMAS.sub("", pattern)
        else:
            pattern, unit = "#,##0", "".join(re.findall(r"[$€£¥]|[A-Z]{3}", unit))
    percent = "%" if "%" in pattern else ""
    number = tidy(value * 100 if percent else value)
    if "0" not in pattern or "E" in pattern:
        return Displayed(f"{number:.6f}".rstrip("0").rstrip(".") + percent, number, unit)
    decimals = len(re.sub(r"[^0#]", "", pattern.partition(".")[2]))
    return Displayed(f"{number:{',' if ',' in pattern else ''}.{decimals}f}{percent}", number, unit)


@lru_cache(maxsize=1024)
def _parts(number_format: str) -> tuple[str, str]:
    """The pattern of a positive number's digits, and the words around them."""
    positive = number_format.split(";")[0]
    return _LITERAL.sub("", positive), clean("".join(map("".join, _LITERAL.findall(positive))))
