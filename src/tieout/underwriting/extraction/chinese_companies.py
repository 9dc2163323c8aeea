"""Company names in Chinese text, where no space or capital shows that a name begins."""

import re
from collections.abc import Iterator

from tieout.underwriting.cues import data_file

_WORDS = data_file("words")
_PLACE = rf"(?:{_WORDS['zh_place']})(?:省|市|自治区|新区)?|[一-鿿]{{2,3}}[省市县]"
_LEGAL_FORM = r"(?:集团)?(?:股份有限公司|有限责任公司|有限公司)|(?:合伙企业|中心)?[（(]有限合伙[）)]"
_BRACKETED = r"[（(][一-鿿]{2,6}[）)]"
_ENDING = re.compile(rf"{_LEGAL_FORM}|(?:研究院|研究所|实验室|大学)(?![一-鿿])")
_RUN = re.compile(
    rf"(?:[一-鿿A-Za-z]|[（(](?:{_PLACE}|集团|中国)[）)]|(?<=[一-鿿]{{4}}){_BRACKETED}(?=[一-鿿]{{0,6}}$))+$"
)
_LEAD_IN = re.compile(rf".*(?:{_WORDS['zh_before_a_name']}|[和同对在从向给受经](?={_PLACE}))(?=.{{4}})|[和与及]")
_LEADING_PLACES = re.compile(rf"(?:中国|{_PLACE}){{0,2}}(?=..)")
_LONGEST_NAME = 30
_BRAND_CHARACTERS = 2


def chinese_companies_in(text: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    for ending in _ENDING.finditer(text, start, end):
        run = _RUN.search(text, max(start, ending.start() - _LONGEST_NAME), ending.start())
        if run:
            lead_in = _LEAD_IN.match(run[0])
            position = run.start() + (lead_in.end() if lead_in else 0)
            if ending.start() - position >= _BRAND_CHARACTERS:
                yield text[position : ending.end()], position
        start = ending.end()


def is_adviser_or_lender(name: str) -> bool:
    """A letter opens with its addressee and a report with its author, and neither is the company that it is about."""
    return re.search(_WORDS["zh_adviser_or_lender"], name) is not None


def trading_name(name: str) -> str:
    """A name without its place and legal form."""
    bare = re.sub(rf"{_BRACKETED}|(?:{_LEGAL_FORM})$", "", name)
    places = _LEADING_PLACES.match(bare)
    return bare[places.end() :] if places else bare


def brand(name: str) -> str:
    """The part that people say, and that the companies of one group share."""
    return trading_name(name)[:_BRAND_CHARACTERS]
