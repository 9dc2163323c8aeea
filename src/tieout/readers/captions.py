"""Headings, and the words over a table that say what it holds."""

import re
from collections.abc import Sequence

from tieout.evidence.figures import is_value
from tieout.evidence.periods import dates_in
from tieout.evidence.sentences import sentences
from tieout.readers.pieces import Piece

LONGEST_CAPTION = 200  # Characters.

_CAPTION_LINES = 4
_LEADS_IN = re.compile(r"\btables?\b|follow|below|ended|:$", re.I)
_NUMBERED_TITLE = re.compile(r"(?i:note|item) \d{1,2}[A-C]?\s?[.:—–-]\s?[A-Z][^.:$]{2,130}")
_CHINESE_TITLE = re.compile(
    r"(?:第.{1,3}条|[一二三四五六七八九十壹贰叁肆伍陆柒捌玖]{1,3}、|（[一二三四五六七八九十]{1,3}）)\s?[一-鿿、]{2,16}"
    r"|[一-鿿]{0,4}(?:资产负债表|利润表|现金流量表|报表附注)(?:（[一-鿿]{1,6}）)?"
)
_TITLE_START = re.compile(r"(?:[\d.]+\s+|[A-Z]\. )?[A-Z][A-Za-z]|第.{1,3}[章部]")
_NOT_IN_TITLES = re.compile(r"[$€£%]|\d,\d|: \S|/s/|follow.*:$|[.,;。；]$")
_TWO_SENTENCES = re.compile(r"(?:[a-z]{4}|\d{4})\. [A-Z]")
_BYLINE = re.compile(r"\band subsidiar(?:ies|y companies)$", re.I)


def looks_like_heading(text: str) -> bool:
    if _NUMBERED_TITLE.fullmatch(text) or _CHINESE_TITLE.fullmatch(text):
        return True
    return (
        len(text) <= 80
        and len(text.split()) <= 9
        and bool(_TITLE_START.match(text))
        and not _NOT_IN_TITLES.search(text)
    )


def is_subtitle(text: str) -> bool:
    """Whether a line under a statement's title only says whose it is, or for when."""
    return bool(_BYLINE.search(text) or (re.match(r"(?i)at |as (?:of|at) |for the ", text) and any(dates_in(text))))


def corner_of(headers: Sequence[Piece], body: Sequence[Piece]) -> list[str]:
    """What stands over a table's labels."""
    if (headers or body)[0].role == "row":
        return [row.slots[0].text for row in headers if _has_corner(row)][:2]
    labels = (row.slots[0] for row in body if row.slots[0].column is None and not is_value(row.slots[0].text))
    return [label.header for label in labels if label.header][:1]


def lead_in(above: Sequence[Piece], page: int | None, section: str) -> list[str]:
    """The lines that introduce a table, nearest first. Other prose on a page names dates that are not the table's."""
    near = above[: -1 - _CAPTION_LINES : -1]
    if page is None:
        return [piece.text[-LONGEST_CAPTION:] for piece in near]
    lines: list[str] = []
    for line in [piece.text for piece in near if piece.page == near[0].page and not piece.text.isdecimal()]:
        if len(line) < LONGEST_CAPTION and not line.endswith(".") and not _TWO_SENTENCES.search(line):
            lines.append(line)
        elif not any(map(_LEADS_IN.search, lines)):
            said = [line[start:end] for start, end in sentences(line)]
            lines += [sentence for sentence in said if _LEADS_IN.search(sentence)][-1:]
            break
    return lines if not section or section in lines else [*lines, section]


def _has_corner(header: Piece) -> bool:
    """Whether a header's first cell speaks of the whole table, rather than being the first of several periods."""
    dated = [bool(re.search(r"\d{4}", slot.text)) for slot in header.slots]
    return not dated[0] or not any(dated[1:])
