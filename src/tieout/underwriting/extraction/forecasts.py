"""Which column of a forecast is its first full year."""

import re
from collections import defaultdict

from tieout.checking.language.cues import folded
from tieout.evidence.chinese import has_chinese
from tieout.underwriting.cues import phrase
from tieout.underwriting.extraction.ranker import Candidate

_LOOKS_AHEAD = phrase("looks_ahead")
_PART_YEAR = re.compile(
    r"\b(?:\d{1,2}|three|six|nine)[\s-]?m(?:o|ths?|onths?)?\b|\bh[12]\b|\b[12]h\b|stub|part|ramp|\bq[1-4]\b"
    r"|半年|季度|(?<!\d)\d{1,2}个月|\d[-—–至~]\d{1,2}月|建设期|爬坡|不完整|非完整"
)
_MONTHLY = re.compile(
    r"\bm(?:onth)? ?\d|\b(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d|\d{4}-\d\d|per month|monthly"
    r"|\d年\d{1,2}月$|^第?\d{1,2}个?[月期]|每月|月度"
)


def first_full_years(found: list[Candidate]) -> list[Candidate]:
    """Of a row of yearly figures, the first that covers a whole year."""
    rows: defaultdict[tuple[int, str], list[Candidate]] = defaultdict(list)
    for candidate in found:
        figure = candidate.mention.figure
        if _is_an_achievement(candidate):
            continue
        if not _MONTHLY.search(folded(figure.column)) or (figure.period and figure.period.months == 12):
            rows[candidate.mention.block, figure.label if figure.alone else str(figure.start)].append(candidate)
    picked = []
    for row in rows.values():
        whole = [
            c
            for c in row
            if not _PART_YEAR.search(
                re.sub(r"12[\s-]?m\w*|12个月|(?<!\d)1[-—–至~]12月", "", folded(c.mention.figure.column))
            )
        ]
        named = [
            c
            for c in whole
            if re.search(
                r"first full|\b(?:year|yr|y) ?1\b|(?<![不非])完整|第[1一](?:运营|经营)?年",
                folded(c.mention.figure.column),
            )
        ]
        is_short = len(whole) == len(row) > 1 and whole[0].value < 0.8 * whole[1].value
        picked += (named or whole[is_short:])[:1]
    return picked


def _is_an_achievement(candidate: Candidate) -> bool:
    """Outside a table, Chinese has no tense to tell a forecast from a result, so its words must."""
    mention = candidate.mention
    return not mention.figure.alone and has_chinese(mention.phrase) and not _LOOKS_AHEAD.search(mention.around)
