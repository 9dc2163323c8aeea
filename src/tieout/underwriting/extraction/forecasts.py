"""Which column of a forecast is its first full year."""

import re
from collections import defaultdict

from tieout.checking.language.cues import folded
from tieout.underwriting.extraction.ranker import Candidate

_PART_YEAR = re.compile(
    r"\b(?:\d{1,2}|three|six|nine)[\s-]?m(?:o|ths?|onths?)?\b|\bh[12]\b|\b[12]h\b|stub|part|ramp|\bq[1-4]\b"
)
_MONTHLY = re.compile(
    r"\bm(?:onth)? ?\d|\b(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]\d|\d{4}-\d\d|per month|monthly"
)


def first_full_years(found: list[Candidate]) -> list[Candidate]:
    """Of a row of yearly figures, the first that covers a whole year."""
    rows: defaultdict[tuple[int, str], list[Candidate]] = defaultdict(list)
    for candidate in found:
        figure = candidate.mention.figure
        if not _MONTHLY.search(folded(figure.column)) or (figure.period and figure.period.months == 12):
            rows[candidate.mention.block, figure.label if figure.alone else str(figure.start)].append(candidate)
    picked = []
    for row in rows.values():
        whole = [c for c in row if not _PART_YEAR.search(re.sub(r"12[\s-]?m\w*", "", folded(c.mention.figure.column)))]
        named = [c for c in whole if re.search(r"first full|\b(?:year|yr|y) ?1\b", folded(c.mention.figure.column))]
        is_short = len(whole) == len(row) > 1 and whole[0].value < 0.8 * whole[1].value
        picked += (named or whole[is_short:])[:1]
    return picked
