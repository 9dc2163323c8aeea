"""Which of a Chinese contract's two parties, 甲方 and 乙方, is the customer."""

import re
from collections import Counter
from typing import Literal

from tieout.underwriting.cues import Cues, data_file

Side = Literal["甲方", "乙方"]

_OTHER: dict[Side, Side] = {"甲方": "乙方", "乙方": "甲方"}
_SIDE = re.compile("[甲乙]方")
_PREAMBLE_CHARACTERS = 1500
_A_TITLE_COUNTS = 10  # Times as much as one sentence on who pays or provides.
_CUES = {name: Cues(*cues) for name, cues in data_file("documents")["sides"].items()}


def customer_side(text: str) -> Side:
    """By what the preamble calls each party, and by who pays whom. Custom makes the customer 甲方."""
    votes: Counter[Side] = Counter({"甲方": 0})
    for name, stretch, weight, names_customer in (
        ("called_customer", text[:_PREAMBLE_CHARACTERS], _A_TITLE_COUNTS, True),
        ("called_provider", text[:_PREAMBLE_CHARACTERS], _A_TITLE_COUNTS, False),
        ("pays", text, 1, True),
        ("provides", text, 1, False),
    ):
        for found in _CUES[name].finditer(stretch):
            side: Side = "甲方" if _SIDE.findall(found[0])[0] == "甲方" else "乙方"
            votes[side if names_customer else _OTHER[side]] += weight
    return votes.most_common(1)[0][0]


def with_roles(text: str, customer: Side) -> str:
    """The text with 客户 for the customer and 供方 for the provider. Its length is unchanged, so spans hold."""
    return text.replace(customer, "客户").replace(_OTHER[customer], "供方")
