"""Several customers' orders that were scanned into one file."""

import re
from dataclasses import dataclass

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence, cut
from tieout.underwriting.cues import Cues, data_file
from tieout.underwriting.extraction.chinese_companies import brand, chinese_companies_in
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.sides import with_roles

_CUSTOMER = Cues(*data_file("documents")["roles"]["customer"])
_TITLED = re.compile(r"([一-鿿]{2,6})(?:[（(][^（()）]{2,8}[）)])?[：:\t]\s?$")
_TITLE_CHARACTERS = 18


@dataclass(frozen=True)
class BoundOrder:
    customer: str
    quote: Evidence
    blocks: range


def bound_orders(document: Document, profile: Profile) -> list[BoundOrder]:
    """Each runs from the line that names its customer to the next such line. A file with one customer has none."""
    if not profile.in_chinese or (profile.subject, profile.form) != ("customer", "agreement"):
        return []
    first: dict[str, tuple[str, int]] = {}
    for number, block in enumerate(document.blocks):
        text = "" if block.hidden else with_roles(block.text, profile.customer_side)
        for name, at in chinese_companies_in(block.text, 0, len(text)):
            title = _TITLED.search(text, max(0, at - _TITLE_CHARACTERS), at)
            if title and _CUSTOMER.rank(title[1]) is not None:
                first.setdefault(brand(name), (name, number))
    starts = [number for _, number in first.values()]
    if len(set(starts)) < 2:
        return []
    return [
        BoundOrder(name, cut(document, start), range(start, end))
        for (name, start), end in zip(first.values(), [*starts[1:], len(document.blocks)], strict=True)
    ]
