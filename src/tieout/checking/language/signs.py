"""Whether a figure is a profit or a loss, an inflow or an outflow: words say so as often as a minus sign does."""

import re
from collections.abc import Sequence

from tieout.checking.language.assertions import Assertion
from tieout.checking.language.words import Word, lexicon
from tieout.evidence.numbers import Figure

_LOSS = re.compile(
    r"\b(?:loss(?:es)?|lost|deficit|outflows?|negative|burn\w*|drain\w*|in the red)\b|亏损|流出|为负|损失", re.I
)
_SPENT = re.compile(r"\b(?:used?|consum(?:ed|ing)|absorb\w+|spent)\b", re.I)
_GAIN = re.compile(
    r"\b(?:profit|(?<!on )income(?! tax)|earn\w+|gains?|benefit|inflows?|generat\w+|provided|positive|surplus)\b"
    r"|盈利|流入|利润|收益",
    re.I,
)
_COST = re.compile(r"\b(?:expense|provision)s?\b", re.I)
_GAIN_IN_BRACKETS = re.compile(r"\((?:benefit|income|gains?|earnings)\b[^()]{0,5}\)", re.I)
_EITHER = re.compile(r"[(/]\s?(?:loss|used|deficit|expense|income|gain|earnings|profit|provided|净?亏损|净?损失)", re.I)


def sign_in(text: str, assertion: Assertion) -> int:
    """The sign that a sentence gives a figure, by the nearest word that has one. 0 if none does."""
    figure, signed = assertion.figure, lexicon().signed
    if figure.value < 0 and assertion.role == "level":
        return -1
    for word in sorted(assertion.words, key=lambda word: abs(word.start - figure.start)):
        is_either = _EITHER.search(text, max(0, word.start - 1), word.end)  # As in "income (loss)".
        if not is_either and _is_loss(text[word.start : word.end], assertion.words):
            return -1
        if word.term not in signed and _COST.search(text, word.start, word.end + len(" expense")):
            return 0 if "benefit" in text else -1
        if word.kind == "gain" or (word.term in signed and _GAIN.search(text, word.start, word.end)):
            return -1 if re.search("negative|为负", text[max(0, figure.start - 14) : figure.end + 4]) else 1
    return int(any(word.term in signed for word in assertion.words))


def cell_sign(figure: Figure, words: Sequence[Word]) -> int:
    """The sign of a table's figure. An expense in brackets has none: tables show costs either way."""
    label, written = f"{figure.label} {figure.column}", -1 if figure.value < 0 else 1
    if _GAIN_IN_BRACKETS.search(label):  # As in "Other (income) expense", where it is a gain that is negative.
        return -written
    if _EITHER.search(label) or _GAIN.search(label):
        return written
    if _is_loss(label, words):
        return -1
    return written if figure.kind == "percent" or any(word.term in lexicon().signed for word in words) else 0


def _is_loss(text: str, words: Sequence[Word]) -> bool:
    return bool(_LOSS.search(text) or (_SPENT.search(text) and any(word.term.endswith("cash_flow") for word in words)))
