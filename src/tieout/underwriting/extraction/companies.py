"""Company names in text."""

import re
from collections.abc import Iterator

from tieout.checking.language.cues import folded
from tieout.evidence.chinese import has_chinese
from tieout.underwriting.extraction.chinese_companies import brand, chinese_companies_in, trading_name

_LEGAL_FORM = (
    r"S\.(?:A\.(?:P\.I\.)?| de R\.L\.) de C\.V\.|plc|ehf\b\.?|[Ss]p\. z o\.o\.|s\.r\.o\."
    r"|(?=[A-Z])(?i:Inc\b\.?|Incorporated|Corp\b\.?|Corporation|L\.L\.C\.|LLC|LLP"
    r"|L\.P\.|LP|(?:Pt[ey]|Pvt|Private)\.? (?:Ltd\b\.?|Limited)|Public Limited Company"
    r"|Co\.,? Ltd\b\.?|Ltd\b\.?|Limited"
    r"|FZCO|DMCC|P?JSC|W\.L\.L\.|Berhad|SARL|S\.p\.A\.|S\.r\.l\.|S\.L\.U?\.?|Ltda\b\.?|G\.K\.|OÜ|UAB|SCSp"
    r"|plc|PBC|GmbH(?: & Co\. KG)?|(?:Godo|Kabushiki) Kaisha"
    r"|B\.V\.|N\.V\.|S\.A\.S?\.?|S\.à r\.l\.|Oyj?|ApS|A/S|DAC|ULC|Co\.|FZ-LLC|FZE|Sdn\.? Bhd\b\.?|K\.K\.)"
    r"|(?<![Tt]he )(?<!THE )COMPANY(?=,| \()|AG|AB|ASA?|BV|NV|SAS?|SE"
)
_CAPITAL = "A-ZÀ-ÞŠŽ"
_WORD = rf"(?:[{_CAPITAL}][\w’'&-]*|\d{{1,4}}(?:-[A-Z\d]{{1,2}})?|&|No\.\d*|\([A-Z]\w*(?: [A-Z\d]\w*)?\))"
_COMPANY = re.compile(
    rf"(?<![\w.])(?:\d{{6,8}} )?(?=[{_CAPITAL}])(?:{_WORD} ){{0,6}}?{_WORD},? (?:{_LEGAL_FORM})(?![\w-])"
    rf"|\bPT\.?(?: [A-Z][a-z]+){{2,4}}"  # An Indonesian name opens with its legal form.
)
TITLE = re.compile(rf"(?=[{_CAPITAL}])(?:{_WORD} ){{0,4}}{_WORD}")
_LEAD_IN = re.compile(
    r"(?:.*\b(?:parties|between|and|by|to|for|of|from|with|dear|client|customer|supplier|provider|borrower|lender|whereas)\s)?(?:the\s)?",
    re.I,
)
_NOT_A_NAME = re.compile(r"(?:Delaware|Private|Public|Nevada|Texas) \w+|[A-Z ]+ (?:AS|INCORPORATED)|\S+")
_SAID_CHARACTERS = 4  # Of a Chinese name: its brand and its trade.


def companies_in(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, int]]:
    """Each name that ends in a legal form, with where it starts."""
    end = len(text) if end is None else end
    if has_chinese(text):
        yield from chinese_companies_in(text, start, end)
    for match in _COMPANY.finditer(text, start, end):
        name = _LEAD_IN.sub("", match[0], count=1)
        if not _NOT_A_NAME.fullmatch(name):
            yield name, match.end() - len(name)


def short_name(name: str) -> str:
    """A name without its legal form, folded, as other documents would use it."""
    if has_chinese(name):
        return folded(trading_name(name)[:_SAID_CHARACTERS])
    return folded(re.sub(rf",? (?:{_LEGAL_FORM})$", "", name)).removesuffix(" group").removesuffix(" holdings")


def first_word(name: object) -> str:
    """The word by which people call a company."""
    if has_chinese(str(name)):
        return folded(brand(str(name)))
    return next((word for word in re.findall(r"\w[\w-]*", folded(str(name))) if word != "the"), "")


def mentions_name(text: str, name: object) -> bool:
    word = first_word(name)
    if has_chinese(word):
        return word in folded(text)
    return bool(re.search(rf"(?<![^\W一-鿿]){re.escape(word)}(?![^\W一-鿿])", folded(text)))
