"""The wording of a reference: which document it names, and which pages."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from tieout.evidence.numerals import CHINESE, from_chinese, narrow
from tieout.retrieval.filings import forms_in
from tieout.review.screening import has_verb

URL = re.compile(r"\b(?:https?://|www\.)[^\s<>，。；）]*[^\s<>，。；）.,;)]", re.I)
FILE_ENDING = re.compile(
    r"\S\.(?:pdf|docx?|xls[xm]?|ods|pptx?|[ct]sv|eml|msg|x?html?|md|markdown|txt)(?![A-Za-z\d])", re.I
)
SAME_AS_BEFORE = re.compile(r"\b(?:ibid|id\.|op\.? cit)|同上", re.I)
# These are never anything but a source.
PUBLICATION = re.compile(
    r"\b(?:term sheet|transcript|prospectus|proxy|press release|filings?|interview|survey|et al"
    r"|(?:audited|management|statutory) accounts|financial statements|bloomberg|reuters|factset|refinitiv|capital iq"
    r"|pitchbook|gartner|wall street journal|wsj|financial times)\b|(?-i:\b(?:IDC|S-1)\b)|《|招股|年报|万得|彭博",
    re.I,
)
KIND_OF_DOCUMENT = re.compile(
    r"\b(?:reports?|agreement|contract|amendment|lease|msa|loi|letter|deck|presentation|model|accounts|financials"
    r"|quot(?:e|ation)|invoice|e-?mail|memo(?:randum)?|minutes|certificate|search|study|release|call|policy|website"
    r"|order form|purchase order|workbook|spreadsheet|appraisal|article)\b"
    r"|报告|合同|协议|报表|意向书|计划书|说明书?|介绍|纪要|邮件|公告|报价单?|清单|模型|测算|批复|函",
    re.I,
)

_MOST_PAGES = 200  # In one range.
_NUMBER = rf"(?:\d{{1,4}}|{CHINESE})"
_TO = r"\s?(?:[-–—~～至到]|to)\s?"
# After a comma, four digits are a year and "10-K" is the next source.
_MORE = rf"(?:\s?(?:,|&|and)\s?\d{{1,3}}(?:{_TO}\d{{1,3}})?(?![\w%]|-[A-Z]|\s[A-Z]))*"
_PAGES = re.compile(
    rf"(?:(?<![A-Za-z])(?:(?:printed |PDF )?(?:pp?\.?|pgs?\.?|pages?)|slides?)\s?|#(?:page|slide)=)"
    rf"(?P<latin>\d{{1,4}}(?:{_TO}\d{{1,4}}(?!-[A-Z]))?{_MORE})(?![A-Za-z\d]|\.\d)"
    rf"|(?:第|幻灯片第?)\s?(?P<han>{_NUMBER}(?:页?(?:{_TO}|[、,，和])第?{_NUMBER})*)\s?(?:页|张(?:幻灯片)?|(?![条章节季\d.一-鿿]))"
    r"(?:幻灯片)?",
    re.I,
)
# These narrow a reference further than the checker can follow, so the whole file or page is taken.
_WITHIN = re.compile(
    r"(?:\b(?:sections?|clauses?|articles?|para(?:graph)?s?|notes?|items?|parts?|schedules?|exhibits?|annex|appendix"
    r"|tables?|figures?|rows?|cells?|lines?|(?:sec|cl|art|para|pp?|s)\.)\s?|§+\s?)"
    r"(?-i:[A-Z]{0,2}-?\d[\w.–-]*|[IVX]+\b|[A-Z]\b)(?:\(\w\))*"
    r"|\bMD&A\b|[\w']+![A-Z]+\d+(?::[A-Z]+\d+)?|\b\w+ (?:tab|worksheet)\b"
    rf"|第[\d.]*{_NUMBER}[条章节款]|附注\s?{_NUMBER}",
    re.I,
)
_YEAR_PUBLISHED = re.compile(r" \(\d{4}[a-z]?\)(?=\. \w)")
_PARTS = re.compile(
    r"(?<![a-z] \d)(?<![a-z] \d\d),|,(?! \d{4})|[，、:：]|(?<![A-Z])\. |。| and | [-–—] |(?<=》)(?=[及和与《])"
)


@dataclass(frozen=True)
class Reference:
    text: str
    name: str = ""  # Empty for "p. 4", which leaves the document to be understood.
    pages: tuple[int, ...] = ()
    remarks: tuple[str, ...] = ()  # What follows the name: a year, a date, the title of a part.


def names_a_document(text: str) -> bool:
    return is_surely_a_source(text) or bool(KIND_OF_DOCUMENT.search(text))


def is_surely_a_source(text: str) -> bool:
    return any(p.search(text) for p in (URL, FILE_ENDING, PUBLICATION, SAME_AS_BEFORE)) or bool(forms_in(text))


def has_pages(text: str) -> bool:
    return bool(_PAGES.search(narrow(text)))


def has_section(text: str) -> bool:
    return bool(_WITHIN.search(text))


@lru_cache(maxsize=1024)  # Every cell of a table may have the same source line.
def references_in(text: str) -> tuple[Reference, ...]:
    """Each one listed: "Acme, Inc., 10-K, 2023, p. 4; deck" is two references, and so is "10-K, p. 4, and deck"."""
    return tuple(one for listed in re.split(r"[;；]", text) if listed.strip() for one in _listed(listed))


def _listed(text: str) -> list[Reference]:
    found = [Reference("")]
    for written, pages in _parts(text):
        last, words = found[-1], " ".join(_WITHIN.sub(" ", written).split()).strip(" .()（）")
        if not pages and words.isascii() and has_verb(words) and not is_surely_a_source(words):
            continue  # A remark, such as "Figures are rounded".
        if last.name and names_a_document(words) and (last.pages or names_a_document(last.name)):
            found.append(Reference("", words))
        elif words and (names_a_document(last.name) or (last.name and last.pages)):
            found[-1] = replace(last, remarks=(*last.remarks, words))
        else:
            found[-1] = replace(last, name=f"{last.name} {words}".strip())
        last = found[-1]
        shown = ", ".join(filter(None, [last.text, written.strip(), pages and pages[0]]))
        found[-1] = replace(last, text=shown, pages=(*last.pages, *(_numbers(pages) if pages else ())))
    return [replace(found[0], text=text.strip(" .。"))] if len(found) == 1 else found


def _parts(text: str) -> list[tuple[str, re.Match[str] | None]]:
    """The words between commas, each with the pages that follow it."""
    parts: list[tuple[str, re.Match[str] | None]] = []
    text, start = _YEAR_PUBLISHED.sub("", narrow(text)), 0
    for pages in [*_PAGES.finditer(text), None]:
        words = text[start : pages.start() if pages else None]
        *before, last = [words] if FILE_ENDING.search(words) and "," not in words.strip(", ") else _PARTS.split(words)
        parts += [*((part, None) for part in before), (last.strip(", "), pages)]
        start = pages.end() if pages else start
    return parts


def _numbers(pages: re.Match[str]) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(rf"({_NUMBER})(?:页?{_TO}第?({_NUMBER}))?", pages["latin"] or pages["han"]):
        if last.isdecimal() and len(last) < len(first):  # "pp. 112-15"
            last = first[: -len(last)] + last
        low, high = (int(n) if n.isdecimal() else int(from_chinese(n)) for n in (first, last or first))
        numbers += range(low, high + 1) if 0 <= high - low <= _MOST_PAGES else (low, high)
    return numbers
