"""The exchange rates that a room states for itself. They serve where the firm's settings give none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tieout.evidence.units import CURRENCY_SIZES, DOLLAR, currencies_in
from tieout.underwriting.clauses import Passage

_FURTHEST_RATE = 4  # Times the ratio of two currencies' usual sizes.
# People write a pair either way round, so a rate above 1 is taken to count the weaker currency.
_STRONGEST_FIRST = ("GBP", "CHF", "EUR", "USD", "SGD", "CAD", "AUD", "NZD")
_BETWEEN_RATES = re.compile(r"[^;；，]+?(?=[;；，]|,\s| and |$)")


@dataclass(frozen=True)
class StatedRate:
    one: str
    worth: float  # Of `one`, in `other`.
    other: str
    passage: Passage


def stated_rates(passages: Iterable[Passage]) -> Iterator[StatedRate]:
    for passage in passages:
        text, stated = passage.document.blocks[passage.block].text, passage.figures
        for part in _BETWEEN_RATES.finditer(text, *passage.span):
            pair = sorted({"USD" if code == DOLLAR else code for code in currencies_in(part[0])}, key=_weakness)
            figures = [f for f in stated if part.start() <= f.start < part.end() and f.value != 1]
            values = [figure.value for figure in figures if figure.kind in ("number", "money")]
            if len(pair) == 2 and len(values) == 1 and values[0] > 0:
                one, other = pair if values[0] > 1 else reversed(pair)
                if is_plausible(one, values[0], other):
                    yield StatedRate(one, values[0], other, passage)


def is_plausible(one: str, worth: float, other: str) -> bool:
    return 1 / _FURTHEST_RATE < worth * CURRENCY_SIZES[one] / CURRENCY_SIZES[other] < _FURTHEST_RATE


def _weakness(code: str) -> tuple[float, int]:
    return CURRENCY_SIZES[code], (*_STRONGEST_FIRST, code).index(code)
