"""Whether a figure is of the kind that is asked for, and its value as an answer."""

import re

from tieout.checking.figures.entries import Entry
from tieout.checking.language.words import lexicon
from tieout.researching.lookup.wanted import Wanted

DEAREST_SHARE = 1e4
_SPENDING = re.compile(
    r"paid|purchase|payment|repurchase|acqui|addition|expen|cost|spending|dividend|provision(?!.*benefit)|支付|支出|费用",
    re.I,
)


def is_of_the_kind(entry: Entry, wanted: Wanted) -> bool:
    figure, terms = entry.figure, {word.term for word in wanted.words}
    told_as = "forecast" if any(word.kind == "forecast" for word in wanted.words) else "fact"
    if entry.told_as != told_as or figure.kind == "date" or _is_a_note_mark(entry):
        return False
    if (
        entry.role != wanted.role and "@comparable_sales" not in terms
    ):  # Those are a change, however they are asked for.
        return False
    is_money = figure.kind == "money" or (figure.kind == "number" and figure.alone)
    match wanted.kind:
        case "percent":
            return figure.unit == "%"
        case "ratio":
            return figure.kind in ("percent", "multiple") or (figure.kind == "number" and figure.scale == 1)
        case "per share":
            return is_money and abs(figure.value) < DEAREST_SHARE
        case "count":
            is_a_cost_of_staff = "@employees" in terms and figure.alone and figure.scale >= 1e6
            return figure.kind in ("number", "power", "duration") and not is_a_cost_of_staff
        case "money":
            return is_money and not entry.is_per_share
        case "amount":
            return (
                figure.kind != "percent" or (entry.role == "change" and not entry.is_cell)
            ) and not entry.is_per_share
    return not entry.is_per_share


def value_of(entry: Entry) -> float:
    """A loss is negative, however it is written. Spending is not, though a table may show it in brackets."""
    figure, words = entry.figure, lexicon()
    if entry.role == "change":
        return abs(figure.value) * entry.direction if entry.direction else figure.value
    items = (*entry.own, *(word for word in entry.frame if word.term not in words.headings))
    if any(word.term in words.signed for word in items):
        return -abs(figure.value) if entry.sign < 0 else figure.value
    row = [other.value for other in entry.passage.figures if other.alone and other.kind != "percent" and other.value]
    is_spending = figure.kind != "percent" and _SPENDING.search(figure.label) and max(row, default=0) < 0
    return abs(figure.value) if is_spending else figure.value


def _is_a_note_mark(entry: Entry) -> bool:
    around = entry.passage.text[max(0, entry.figure.start - 1) : entry.figure.end + 1]
    return not entry.is_cell and len(entry.written) < 3 and around == f"({entry.written})"
