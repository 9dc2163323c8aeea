"""Company names in text."""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded

_LEGAL_FORM = (
    r"plc|ehf\b\.?|(?=[A-Z])(?i:Inc\b\.?|Incorporated|Corp\b\.?|Corporation|L\.L\.C\.|LLC|LLP"
    r"|L\.P\.|LP|Pt[ey]\.? (?:Ltd\b\.?|Limited)|Ltd\b\.?|Limited"
    r"|plc|PBC|GmbH|B\.V\.|N\.V\.|S\.A\.S?\.?|S\.à r\.l\.|Oyj?|ApS|A/S|DAC|ULC|Co\.|FZ-LLC|FZE|Sdn\.? Bhd\b\.?|K\.K\.)"
    r"|AG|AB|ASA?|BV|NV|SAS?|SE"
)
_CAPITAL = "A-ZÀ-ÞŠŽ"
_WORD = rf"(?:[{_CAPITAL}][\w’'&-]*|\d{{1,4}}|&|No\.|\([A-Z]\w*\))"
_COMPANY = re.compile(rf"(?<![\w.])(?=[{_CAPITAL}])(?:{_WORD} ){{0,6}}?{_WORD},? (?:{_LEGAL_FORM})(?![\w-])")
TITLE = re.compile(rf"(?=[{_CAPITAL}])(?:{_WORD} ){{0,4}}{_WORD}")
_LEAD_IN = re.compile(
    r"(?:.*\b(?:parties|between|and|by|to|for|of|from|with|dear|client|customer|supplier|provider|borrower|lender|whereas)\s)?(?:the\s)?",
    re.I,
)
_NOT_A_NAME = re.compile(r"(?:Delaware|Private|Public|Nevada|Texas) \w+|[A-Z ]+ (?:AS|INCORPORATED)|\S+")


def companies_in(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int]]:
    """Each name that ends in a legal form, with where it starts."""
    for match in _COMPANY.finditer(text, start, len(text) if end is None else end):
        name = _LEAD_IN.sub("", match[0], count=1)
        if not _NOT_A_NAME.fullmatch(name):
            yield name, match.end() - len(name)


def short_name(name: str) -> str:
    """A name without its legal form, folded, as other documents would use it."""
    return folded(re.sub(rf",? (?:{_LEGAL_FORM})$", "", name)).removesuffix(" group").removesuffix(" holdings")


def first_word(name: object) -> str:
    """The word by which people call a company."""
    return next((word for word in re.findall(r"\w[\w-]*", folded(str(name))) if word != "the"), "")


def mentions_name(text: str, name: object) -> bool:
    return bool(re.search(rf"\b{re.escape(first_word(name))}\b", folded(text)))
