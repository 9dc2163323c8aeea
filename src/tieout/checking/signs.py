"""Whether a figure is a profit or a loss, an inflow or an outflow: words say so as often as a minus sign does."""

import re
from collections.abc import Sequence

from tieout.checking.assertions import Assertion
from tieout.checking.words import Word
from tieout.evidence.numbers import Figure

# These can be negative, so one that is stated with no sign is positive.
SIGNED = frozenset(
    f"@{metric}"
    for metric in [
        "gross_profit",
        "gross_margin",
        "operating_income",
        "operating_margin",
        "ebit",
        "ebitda",
        "pretax_income",
        "net_income",
        "net_margin",
        "eps",
        "comprehensive_income",
        "operating_cash_flow",
        "investing_cash_flow",
        "financing_cash_flow",
        "free_cash_flow",
        "working_capital",
        "equity",
    ]
)
_LOSS = re.compile(
    r"\b(?:loss(?:es)?|lost|deficit|outflows?|negative|burn\w*|drain\w*|in the red)\b|亏损|流出|为负|损失", re.I
)
_SPENT = re.compile(r"\b(?:used?|consum(?:ed|ing)|absorb\w+|spent)\b", re.I)
_GAIN = re.compile(
    r"\b(?:profit|(?<!on )income(?! tax)|earn\w+|gains?|benefit|inflows?|generat\w+|provided|positive|surplus)\b|盈利|流入|利润|收益",
    re.I,
)
_COST = re.compile(r"\b(?:expense|provision)s?\b", re.I)
_GAIN_IN_BRACKETS = re.compile(r"\((?:benefit|income|gains?|earnings)\b[^()]{0,5}\)", re.I)
_BOTH = re.compile(
    r"[(/]\s?(?:loss|used|deficit|expense|income|gain|earnings|profit|provided)|[（(/]净?(?:亏损|损失)", re.I
)


def sign_in(text: str, assertion: Assertion) -> int:
    """The sign that a sentence gives a figure."""
    if assertion.figure.value < 0 and assertion.role == "level":
        return -1
    start = assertion.figure.start
    for word in sorted(assertion.words, key=lambda word: abs(word.start - start)):
        if _is_loss(text[word.start : word.end], assertion.words):
            return -1
        if _COST.search(text, word.start, word.end + 8) and word.term not in SIGNED:
            return 0 if re.search(r"\bbenefit", text) else -1
        if word.kind == "gain" or (word.term in SIGNED and _GAIN.search(text, word.start, word.end)):
            return -1 if re.search(r"negative|为负", text[max(0, start - 14) : assertion.figure.end + 4]) else 1
    return int(any(word.term in SIGNED for word in assertion.words))


def cell_sign(figure: Figure, label: str, above: str, words: Sequence[Word]) -> int:
    """The sign of a table's figure. An expense in brackets has none: tables show costs either way."""
    written = -1 if figure.value < 0 else 1
    if _GAIN_IN_BRACKETS.search(label):  # As in "Other (income) expense", where it is a gain that is negative.
        return -written
    for text in (label, above):
        if _BOTH.search(text) or (_GAIN.search(text) and _is_loss(text, words)):
            return written if text is label or any(word.term in SIGNED for word in words) else 0
        if text is label and _is_loss(text, words):
            return -1
        if text is label and _GAIN.search(text):
            return written
    return written if figure.kind == "percent" or any(word.term in SIGNED for word in words) else 0


def _is_loss(text: str, words: Sequence[Word]) -> bool:
    return bool(_LOSS.search(text) or (_SPENT.search(text) and any(word.term.endswith("cash_flow") for word in words)))
