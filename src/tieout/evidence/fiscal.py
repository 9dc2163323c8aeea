"""Reporting periods as writers name them ("Q2 FY24", "a year earlier"), and the fiscal calendar that places them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from tieout.evidence.document import Document
from tieout.evidence.numerals import from_english, narrow
from tieout.evidence.periods import dates_in

_SAMPLE_CHARACTERS = 150_000
_OPENING_CHARACTERS = 600
_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "final": 4, "一": 1, "二": 2, "三": 3, "四": 4}
_COUNT = r"\d{1,2}|three|six|nine|twelve|thirteen|twenty-six|thirty-nine|fifty-two|fifty-three"

# A period is written as a run of these parts, such as [first half] of [fiscal 2024] or [quarter ended] [July 29, 2023].
_SPANS = r"half|quarter|period"
_NUMBERED = r"fiscal|FY|calendar|Q\d|\d{4}|\w+[- ](?:quarter|half)"
_PARTS = {
    "earlier": r"(?:(?:a|one|the) year|(?:twelve|12) months) (?:earlier|before|ago|prior)|year[- ](?:over|on)[- ]year"
    rf"|(?:year[- ](?:earlier|ago)|(?:prior|previous|preceding|last)[- ](?:fiscal )?year(?:['’]s)?)(?: (?:{_SPANS}))?"
    r"|yoy|y/y|同比|[上去]年(?:同期|度|末|底)?|上一财年|年初|[上前]期|期初",
    "sequential": r"(?:prior|previous|preceding|last)[- ]quarter|quarter[- ](?:over|on)[- ]quarter|qoq|sequentially"
    r"|环比|上一?季度?",
    "to_date": rf"first (?:{_COUNT}) months|前三季度|前[三六九369]个月|1\s?[-—–~至]\s?\d\d?\s?月",
    "month": r"(?:1[0-2]|[1-9])月(?:份|单月)",
    "quarter": r"(?:first|second|third|fourth|final|[1-4](?:st|nd|rd|th))[- ](?:fiscal )?quarter|Q[1-4](?=\D|20\d\d|$)"
    r"|[1-4]Q(?![a-z])|第?[一二三四1-4]季度",
    "half": r"(?:first|second)[- ]half|H[12](?!\d)|[12]H(?![a-z])|[上下]半年|半年度",
    "span": rf"(?:{_COUNT})[- ](?:months?|weeks?)(?: periods?)?(?= end| to | through|$| \d)|quarters?(?= end| to )"
    r"|half[- ]year|(?:fiscal )?years?(?= end(?:ed|ing)| to )|full[- ]year|全年|止的?(?:财年|年度)",
    "close": rf"(?:year|quarter|period)[- ]ends?|(?:end|close) of(?= (?:the |its )?(?:year|{_NUMBERED}))"
    rf"|(?:ended|finished|closed(?: out)?|exited)(?= (?:the )?(?:{_NUMBERED}))|年?[末底](?!端)",
    "opening": r"(?:(?:start|beginning) of|entered|began|started)(?= (?:fiscal |FY ?|calendar )?\d{4})",
    "year": r"(?:(?:fiscal|financial|calendar)(?: years?)? |[FC]YE?\s?['’]?)(?:\d{2,4}/)?(?:\d{4}|\d\d)[AEF]?"
    r"(?![\d%]|[.,]\d)|(?<![$€£¥.])(?<!\d,)(?:1[5-9]|20)\d\d(?![\d%]|[.,]\d| ?(?:million|billion|万|亿|元))"
    r"(?:[AEF]\b|\s?(?:财年|自然年|日历年|年度|年(?![末底初])))?"
    r"|(?<=Q\d)['’ ]?[23]\d(?![\d%]|[.,]\d)|(?<=\d[QH])[23]\d\b",
}
_PART = re.compile(
    r"(?:\b(?=\w)|(?=[一-鿿Q])|(?<=[一-鿿])|(?<=Q\d)|(?<=\d[QH]))(?:"
    + "|".join(f"(?P<{name}>{part})" for name, part in _PARTS.items())
    + ")",
    re.I,
)
_MAY_NAME = re.compile(r"\d|year|quarter|half|months|weeks|[yq]o[yq]|y/y|sequent|[年季比期]", re.I)
_JOINS = re.compile(r"(?:[\s,'’-]|\b(?:of|the|its|for|in|fiscal|ended|ending|on|at|as)\b|的)*", re.I)
_TO_DATE = re.compile(r"\byear[- ]to[- ]date\b|\bytd\b", re.I)
_RUNS_TO = re.compile(r" (?:to|through) ")
_YEAR_ENDED = re.compile(
    r"(?:\byears?|twelve months|5[23] weeks|(?:fiscal |FY)\d+) end(?:ed|ing|s)?:?(?: on| in)?\s+", re.I
)
_YEAR_ENDS_IN = re.compile(
    r"(?:财年|财政年度|会计年度)[^。；]{0,24}?(\d\d?)月[23]\d日|(\d\d?)月[23]\d日止?的?\d*(?:财年|财政年度)"
)
_REPORTED = re.compile(r"(?:period|year|quarter|months|weeks|fiscal \d+) ended:?\s+", re.I)
_CHINESE_YEAR = re.compile(r"(20\d\d)\s?年(?:年?度|12月31日)")
_FISCAL_YEAR = re.compile(r"\b(?:fiscal(?: year)? |FY ?)(20\d\d)", re.I)


@dataclass(frozen=True, slots=True)
class When:
    """A period as it is written. What the words leave out is None."""

    start: int = 0
    end: int = 0
    year: int | None = None
    months: int | None = None
    closes: int | None = None  # Months into the year at which it ends: 6 for Q2 and for the first half.
    day: date | None = None  # Its last day, where a date or a month is named.
    exact: bool = False  # Whether `day` is written, and is not just the end of a month.
    month_day: tuple[int, int] | None = None  # A date whose year stands elsewhere.
    calendar_year: bool = False
    at_close: bool = False  # "At the end of 2022", as against "in 2022".
    back: int = 0  # Months before the period under discussion: 12 for "a year earlier".

    @property
    def is_dated(self) -> bool:
        return bool(self.year or self.day)

    @property
    def length(self) -> "When":
        """Which part of a year it is, with no year."""
        return When(months=self.months, closes=self.closes)


@dataclass(frozen=True, slots=True)
class Calendar:
    """When a company's year ends, and what it calls that year."""

    last_month: int = 12
    named_by_start: bool = False  # Some call the year to January 2024 "fiscal 2023".
    latest: date | None = None  # The end of the period that the document reports.

    def year_of(self, month: int) -> int:
        """The fiscal year in which a month, counted as by `month_of`, falls."""
        return -((self.last_month - month) // 12) - self.named_by_start

    def last_month_of(self, when: When) -> int | None:
        """The month in which a period ends, counted as by `month_of`."""
        if when.day:
            return month_of(when.day) if when.exact else when.day.year * 12 + when.day.month
        if when.year is None:
            return None
        closing = 12 * when.year + (12 if when.calendar_year else self.last_month + 12 * self.named_by_start)
        return closing - 12 + (when.closes or 12)


def month_of(day: date) -> int:
    """Months since the year 0. A period of whole weeks may run a few days into the next month."""
    return day.year * 12 + day.month - (day.day <= 7)


@lru_cache(maxsize=4096)  # The same headers stand over every row.
def whens_in(text: str) -> tuple[When, ...]:
    """Each period that `text` names, in order."""
    if not _MAY_NAME.search(text):
        return ()
    text = narrow(text)
    parts = [_part(match) for match in _PART.finditer(text)]
    for mention in dates_in(text):
        if mention.days == 92 or mention.ambiguous:  # A quarter may be a fiscal one, so it stays in parts.
            continue
        parts = [part for part in parts if part.end <= mention.start or part.start >= mention.end]
        parts.append(
            When(mention.start, mention.end, day=mention.day, exact=mention.days == 1, month_day=mention.month_day)
        )
    whens: list[When] = []
    for part in sorted(parts, key=lambda part: part.start):
        if whens and _continues(whens[-1], part, text[whens[-1].end : part.start]):
            whens[-1] = completed(replace(whens[-1], end=part.end), part)
        else:
            whens.append(part)
    if len(whens) == 1 and whens[0].closes and _TO_DATE.search(text):  # "Year to date through Q2" is a half.
        return (replace(whens[0], months=whens[0].closes),)
    return tuple(whens)


def completed(when: When, other: When) -> When:
    """`when`, with what it leaves out taken from `other`."""
    merged = replace(
        when,
        year=when.year or other.year,
        months=when.months or other.months,
        closes=when.closes or other.closes,
        day=when.day or other.day,
        exact=when.exact or other.exact,
        month_day=when.month_day or other.month_day,
        calendar_year=when.calendar_year or other.calendar_year,
        at_close=when.at_close or other.at_close,
        back=when.back or other.back,
    )
    if merged.month_day and merged.year and not merged.day:
        month, day = merged.month_day
        try:
            return replace(merged, day=date(merged.year, month, day), exact=True)
        except ValueError:
            return merged
    return merged


def _continues(when: When, part: When, between: str) -> bool:
    repeats = any(getattr(when, name) and getattr(part, name) for name in ("year", "months", "day", "back"))
    compares = ((when.year or when.day) and part.back) or (when.back and part.year and not when.at_close)
    if repeats or compares or (when.day and part.year):
        return False
    if when.back and not when.at_close and between.strip(" -'’的"):  # "Year over year in the second quarter".
        return False
    if part.day and (when.year or when.back) and "end" not in between:
        return False
    return bool(_JOINS.fullmatch(between) or (part.day and when.months and _RUNS_TO.fullmatch(between)))


def _part(match: re.Match[str]) -> When:
    word, when = match[0].lower(), When(match.start(), match.end())
    match match.lastgroup:
        case "earlier":
            return replace(when, back=12)
        case "sequential":
            return replace(when, back=3)
        case "to_date":
            months = _count(word.removeprefix("first ").removeprefix("1")) if "季度" not in word else 9
            return replace(when, months=months, closes=months, calendar_year=word.startswith("1"))
        case "month":
            return replace(when, months=1, closes=_count(word), calendar_year=True)
        case "quarter":
            return replace(
                when, months=3, closes=3 * (_QUARTERS.get(re.split(r"\W|季", word.lstrip("第"))[0]) or _count(word))
            )
        case "half":
            return replace(when, months=6, closes=12 if re.search("second|2|下", word) else 6)
        case "span":
            named = 3 if "quarter" in word else 6 if "half" in word else 12 if re.search("year|年", word) else 0
            return replace(when, months=named or (round(_count(word) * 12 / 52) if "week" in word else _count(word)))
        case "close":
            return replace(when, at_close=True)
        case "opening":
            return replace(when, at_close=True, back=12)
    year = int(re.findall(r"\d+", word)[-1])
    return replace(
        when, year=year if year > 99 else 2000 + year, calendar_year=bool(re.search("calendar|cy|自然|日历", word))
    )


def _count(word: str) -> int:
    if digits := re.search(r"\d+", word):
        return int(digits[0])
    return next((n for han, n in zip("三六九", (3, 6, 9), strict=True) if han in word), int(from_english(word)))


def calendar_of(document: Document) -> Calendar:
    """The fiscal calendar that the document's own words show. Where they show none, years end in December."""
    text = ""
    for block in document.blocks:
        text += f"{block.text} "
        if len(text) > _SAMPLE_CHARACTERS:
            break
    closings = Counter(month for found in _YEAR_ENDED.finditer(text) if (month := _month_at(text, found.end())))
    closings.update(month for found in _YEAR_ENDS_IN.finditer(text) if 0 < (month := int(found[1] or found[2])) < 13)
    reported = (next(dates_in(text[found.end() : found.end() + 20]), None) for found in _REPORTED.finditer(text))
    days = [mention.day for mention in reported if mention and mention.day and mention.start == 0]
    calendar = Calendar(closings.most_common(1)[0][0] if closings else 12, latest=max(days[:12], default=None))
    if not calendar.latest and (annual := _CHINESE_YEAR.search(text, 0, _OPENING_CHARACTERS)):
        calendar = replace(calendar, latest=date(int(annual[1]), 12, 31))
    announced = next((when for when in whens_in(text[:_OPENING_CHARACTERS]) if when.closes and when.year), None)
    month = calendar.last_month_of(announced) if announced else None
    if month and (not calendar.latest or month > month_of(calendar.latest)):  # A release names its quarter.
        return replace(calendar, latest=date(month // 12, month % 12 + 1, 1) - timedelta(days=1))
    years = Counter(_FISCAL_YEAR.findall(text))
    if calendar.latest and calendar.last_month <= 3:
        year = calendar.year_of(month_of(calendar.latest))
        return replace(calendar, named_by_start=2 * years[str(year)] < years[str(year - 1)])
    return calendar


def _month_at(text: str, position: int) -> int | None:
    mention = next(dates_in(text[position : position + 20]), None)
    if not mention or mention.start:
        return None
    month, day = (mention.day.month, mention.day.day) if mention.day else mention.month_day or (0, 0)
    return (month - (day <= 7) - 1) % 12 + 1 if month else None
