"""The one parser of dates and reporting periods."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from tieout.evidence.numerals import (
    CHINESE,
    FIRST_HAN,
    FIRST_WORD,
    ORDINAL,
    from_chinese,
    from_english,
    from_ordinal,
    narrow,
)

_MONTHS = {
    "jan": 1, "feb": 2, "mar": 3, "apr": 4, "may": 5, "jun": 6, "jul": 7, "aug": 8, "sep": 9, "oct": 10, "nov": 11,
    "dec": 12, "mär": 3, "mrz": 3, "mai": 5, "okt": 10, "dez": 12,
}  # fmt: skip
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?-i:Januar|Februar|März?|Mrz|Mai|Ju[nl]i|Okt(?:ober)?|Dez(?:ember)?))\b\.?"
)
_YEAR = r"(?:19|20)\d\d(?!\d|[.,]\d)"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_HAN = rf"(?:\d{{1,4}}|{CHINESE})"

# Each spelling names its parts y, m, d or q. In `a/b/y` the order of day and month is not known.
_SPELLINGS = (
    rf"(?P<y>{_YEAR})[-/](?P<m>[01]?\d)[-/](?P<d>[0-3]?\d)(?!\d)",
    r"(?P<y>20[0-6]\d)\.(?P<space> ?)(?P<m>[01]?\d)\.(?P=space)(?P<d>[0-3]?\d)(?!\.?\d)",
    rf"(?P<a>[0-3]?\d)(?P<mark>[-/.])(?P<b>[0-3]?\d)(?P=mark)(?P<y>{_YEAR}|(?<=/)\d\d\b)",
    r"(?<!\.)(?P<a>[0-3]\d)(?P<mark>\.)(?P<b>[01]\d)\.(?P<y>[23]\d)(?![.,]?\d)",
    rf"^(?P<m>0[1-9]|1[0-2])/(?P<y>{_YEAR})$",  # In a sentence, it may number a rule or an invoice.
    rf"(?P<m>{_MONTH})\s?(?P<d>{_DAY})(?:\s?,\s?|\s)(?P<y>{_YEAR})",
    rf"(?P<d>{_DAY}|{ORDINAL})(?:\sday)?(?:\sof)?\.?[\s/-](?P<m>{_MONTH}),?[\s/-](?P<y>{_YEAR}|(?<=[-/])\d\d\b)",
    rf"(?P<y>\d{{4}}|[〇零一二三四五六七八九]{{4}})\s?年\s?(?P<m>{_HAN})\s?月(?:\s?(?P<d>{_HAN})\s?日)?",
    rf"(?P<m>{_MONTH})(?:\sof)?[\s-](?P<y>{_YEAR}|(?<=-)\d\d\b)",
    rf"Q(?P<q>[1-4])[\s-]?(?:of\s)?(?P<y>{_YEAR}|['’]?[2-3]\d\b(?![.,]\d|%))",
    rf"(?P<q>[1-4])Q\s?['’]?(?P<y>{_YEAR}|\d\d\b)",
    rf"(?P<q>first|second|third|fourth)[\s-]quarter\s(?:of\s)?(?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR})(?:[\s-]?Q|年第?)(?P<q>[1-4一二三四])(?:季度|\b)",
    rf"(?P<y>{_YEAR})-(?P<m>0\d|1[0-2])(?![\d-])",
    rf"(?P<m>{_MONTH})\s(?P<d>{_DAY})\b(?![.,]\d)",
    rf"(?P<d>{_DAY})\s(?P<m>{_MONTH})",
)
_DATE = re.compile(
    rf"(?<![A-Za-z\d])(?=[\d{FIRST_HAN}]|q\d|{'|'.join(_MONTHS)}|{FIRST_WORD})(?:"
    + "|".join(re.sub(r"\(\?P([<=])(\w+)", rf"(?P\1\2_{n}", spelling) for n, spelling in enumerate(_SPELLINGS))
    + ")",
    re.I,
)
_MAY_DATE = re.compile(r"[\d年]")  # Far quicker to rule out than every spelling.
_YEAR_ALONE = re.compile(
    rf"(?<![A-Za-z\d$€£¥.,])(?:(?i:[FC]Y)\s?['’]?(?:\d{{2,4}}/)?(?P<short>\d\d)(?!\d)|(?:(?i:[FC]Y)\s?)?(?P<year>{_YEAR}))"
    r"(?P<mark>[AEFBP]\b)?"
)
_SPLIT_YEAR = re.compile(r"(?<![\d/-])(?:FY ?)?20(\d\d)[-–/](?:20)?([1-9]\d)(?![\d/-])")
_YEAR_TO_DATE = re.compile(
    r"(?P<year>20\d\d)\s?年\s?(?:1\s?月?\s?[-—–~～至]\s?(?P<month>1[0-2]|[2-9])\s?月(?!\s?\d)|(?P<half>上半年|半年度)|前三季度)"
)
_FORECAST = re.compile(
    r"\b(?:forecast|budget|project(?:ed|ion)|(?<!pension )(?<!benefit )plan|estimate[ds]?|guidance|outlook|target"
    r"|pro forma)\b(?! (?:fair|useful|benefit|assets))|预测|预计|预算",
    re.I,
)
_CHINESE_YEAR_END = re.compile(r"\s?年年?[末底]")
_CLOSES = re.compile(r"\b(?:ended|ending|end|at|as of|to)\s$", re.I)
_SPAN = re.compile(
    r"\b(\d{1,2}|three|six|nine|twelve)[\s-](month|mo|week)s?\b"
    rf"|(?<![a-z] )\b(\d{{1,2}})M\b(?!['’]s| (?!end|to\b|[FC]Y|{_MONTH})[a-z])",  # "9M 2025", but not a name.
    re.I,
)
_PERIOD_WORD = re.compile(
    r"\b(?:ended|ending|as (?:of|at)|fiscal|quarters?|year[- ]to[- ]date|[YQ]TD|(?:full|half)[- ]year"
    r"|(?:three|six|nine|twelve|\d\d)[- ](?:months|weeks))\b",
    re.I,
)
_PERIOD_FILLER = re.compile(
    r"\([^()]*\)|\b(?:for|the|at|years?|period|first|second|third|fourth|balances?|activity)\b", re.I
)
_UNTIL = re.compile(r"\s?(?:[-–—]|to|through)\s?")
_WITHIN_A_YEAR = re.compile(rf"({_MONTH}) ({_DAY}){_UNTIL.pattern}(?:({_MONTH}) )?({_DAY}), ({_YEAR})", re.I)
_LONGEST_PERIOD = 18  # Months. A longer span is a term, as of a loan.
_DAYS_IN_A_MONTH = 30.44
_NAMED_SPANS = (
    (re.compile(r"(?<!every )(?<!each )\bquarter|\bQ[1-4]\b|\b[1-4]Q|季度", re.I), 3),
    (re.compile(r"\bhalf\b|\bH[12]\b|\b[12]H\b|半年", re.I), 6),
    (re.compile(r"\byears?\b|\b[FC]Y|\bannual|\b[LT]TM\b|年度", re.I), 12),
)


@dataclass(frozen=True, slots=True)
class DateMention:
    """A date in a text. A month or a quarter stands for its last day."""

    start: int
    end: int
    day: date | None  # None where the year is left out, or day and month could be either way round.
    days: int = 1
    ambiguous: bool = False
    month_day: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Period:
    year: int
    end: date | None = None  # None where only a year is named: a fiscal year need not end in December.
    months: int | None = None
    forecast: bool = False

    def __str__(self) -> str:
        span = f"{self.months} months to " if self.months and self.end else ""
        return f"{span}{self.end or self.year}{' (forecast)' if self.forecast else ''}"


def dates_in(text: str, *, day_first: bool | None = None) -> Iterator[DateMention]:
    for match in _DATE.finditer(narrow(text)) if _MAY_DATE.search(text) else ():
        parts = {name.partition("_")[0]: value for name, value in match.groupdict().items() if value}
        try:
            yield _mention(match.start(), match.end(), parts, day_first)
        except ValueError:  # Shaped like a date but not one, as a part number may be.
            continue


def _mention(start: int, end: int, parts: dict[str, str], day_first: bool | None) -> DateMention:
    if "y" not in parts:
        return DateMention(start, end, None, month_day=(_integer(parts["m"]), _integer(parts["d"])))
    year = _integer(parts["y"])
    year += 0 if year >= 100 else 2000 if year < 70 else 1900
    if "a" in parts:
        a, b = int(parts["a"]), int(parts["b"])
        if a > 12 or b > 12 or a == b or (parts["mark"] == "." and day_first is None):
            day_first = b <= 12
        if day_first is None:
            return DateMention(start, end, None, ambiguous=True)
        return DateMention(start, end, date(year, b, a) if day_first else date(year, a, b))
    if "d" in parts:
        return DateMention(start, end, date(year, _integer(parts["m"]), _integer(parts["d"])))
    month = _integer(parts["q"]) * 3 if "q" in parts else _integer(parts["m"])
    last = calendar.monthrange(year, month)[1]
    return DateMention(start, end, date(year, month, last), days=92 if "q" in parts else last)


def _integer(written: str) -> int:
    word = written.lower()
    if digits := re.search(r"\d+", word):
        return int(digits[0])
    if word[:3] in _MONTHS:
        return _MONTHS[word[:3]]
    return from_ordinal(word) if word.isascii() else int(from_chinese(word))


@lru_cache(maxsize=8192)
def period_in(text: str, context: str = "", *, day_first: bool | None = None) -> Period | None:
    """The first period that `text` names. `context`, such as a table's caption, may add its length and last day."""
    text = _SPLIT_YEAR.sub(_closing_year, narrow(text))
    if to_date := _YEAR_TO_DATE.search(text):
        number, last = int(to_date["year"]), int(to_date["month"] or (6 if to_date["half"] else 9))
        return Period(
            number, date(number, last, calendar.monthrange(number, last)[1]), last, bool(_FORECAST.search(text))
        )
    mentions = list(dates_in(text, day_first=day_first))
    months = _months_in(text) or _months_in(context)
    forecast = bool(_FORECAST.search(text))
    year = _YEAR_ALONE.search(text)
    dated = next((mention for mention in mentions if mention.day), None)
    if dated and dated.day and not (year and year.end() <= dated.start):
        return Period(dated.day.year, dated.day, months, forecast)
    if not year:
        return None
    number = int(year["year"]) if year["year"] else 2000 + int(year["short"])
    forecast = forecast or year["mark"] not in (None, "A")
    if _CHINESE_YEAR_END.match(text, year.end()):
        return Period(number, date(number, 12, 31), months, forecast)
    return Period(number, _year_end(number, [*mentions, *_closing_dates(context)]), months, forecast)


def _closing_year(split: re.Match[str]) -> str:
    """The year "2025-26" is named for the one in which it ends."""
    return f"FY20{split[2]}" if int(split[2]) == int(split[1]) + 1 > 12 else split[0]


@lru_cache(maxsize=4096)
def names_period(text: str) -> bool:
    """Whether `text` holds any part of a period's name: a year, a day or a length."""
    return bool(_YEAR_ALONE.search(text) or _PERIOD_WORD.search(text) or _DATE.search(narrow(text)))


@lru_cache(maxsize=4096)
def is_period(text: str) -> bool:
    """Whether `text` names a period and next to nothing else, unlike "Notes due 2031"."""
    if len(text) > 80 or not (_YEAR_ALONE.search(text) or re.search("ended", text, re.I)):
        return False
    rest = _PERIOD_FILLER.sub("", _PERIOD_WORD.sub("", _YEAR_ALONE.sub("", _DATE.sub("", text))))
    return not re.search(r"\w", rest)


@lru_cache(maxsize=4096)
def span_in(text: str, *, day_first: bool | None = None) -> Period | None:
    """The period from one day to another, as in "April 1, 2023 – June 30, 2023"."""
    text = _WITHIN_A_YEAR.sub(lambda m: f"{m[1]} {m[2]}, {m[5]} to {m[3] or m[1]} {m[4]}, {m[5]}", text)
    days = [mention for mention in dates_in(text, day_first=day_first) if mention.days == 1]
    if len(days) != 2 or not (days[0].day and days[1].day and _UNTIL.fullmatch(text, days[0].end, days[1].start)):
        return None
    months = round((days[1].day - days[0].day).days / _DAYS_IN_A_MONTH)
    return Period(days[1].day.year, days[1].day, months) if 0 < months <= _LONGEST_PERIOD else None


@lru_cache(maxsize=1024)
def _closing_dates(context: str) -> tuple[DateMention, ...]:
    """The dates in a caption that end a period, unlike the date of a signature above it."""
    return tuple(m for m in dates_in(context) if m.start == 0 or _CLOSES.search(context, max(0, m.start - 12), m.start))


def _year_end(year: int, mentions: list[DateMention]) -> date | None:
    for mention in sorted(mentions, key=lambda mention: not (mention.day and mention.day.year == year)):
        exact = mention.day if mention.days == 1 else None
        if exact and exact.year != year and (exact + timedelta(1)).day != 1:
            continue  # A year of 52 or 53 weeks ends on another day each time.
        if month_day := mention.month_day or (exact and (exact.month, exact.day)):
            month, day = month_day
            return date(year, month, max(1, min(day, calendar.monthrange(year, month)[1])))
    return None


@lru_cache(maxsize=4096)
def _months_in(text: str) -> int | None:
    """The length of the first span named. A quarter or half of a fiscal year is not a year."""
    named = [(found.start(), months) for pattern, months in _NAMED_SPANS if (found := pattern.search(text))]
    first = min((start for start, _ in named), default=len(text))
    span = _SPAN.search(text)
    if span and span.start() <= first + 12:
        written = span[1] or span[3]
        count = int(written) if written.isdigit() else int(from_english(narrow(written)))
        return round(count * 12 / 52) if (span[2] or "").lower() == "week" else count
    return min((other for start, other in named if start <= first + 12), default=None)
