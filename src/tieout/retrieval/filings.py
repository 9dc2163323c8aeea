"""What kind of company report a document is, and on which period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from tieout.evidence.document import Document
from tieout.evidence.fiscal import Calendar, When, calendar_of, month_of, whens_in
from tieout.evidence.periods import dates_in
from tieout.evidence.sentences import Span
from tieout.retrieval.identity import opening_of

Form = Literal["annual report", "quarterly report", "current report", "earnings release", "earnings call"]

_COVER_CHARACTERS = 2_500
_TITLE_CHARACTERS = 400
_FORMS: dict[Form, str] = {
    "annual report": r"10-K|(?-i:10K)|10k(?= filing| report|\W*$)|[24]0-?F"
    r"|annual (?:report|filing)|(?<!半)年度?报告?(?!表)",
    "quarterly report": r"10-?Q|(?:quarterly|interim|half-year(?:ly)?) (?:report|filing)|(?:季|半年)度?报告?(?!表)",
    "current report": r"8k(?= filing| report| dated|\W*$)|[68]-K|(?-i:8K)",
    "earnings call": r"(?:earnings|conference) call|业绩说明会|电话会",
    "earnings release": r"(?:earnings|results|press) (?:release|announcement|report)|业绩(?:快报|公告)",
}
_FORM_NAMES = {
    form: re.compile(rf"(?<![a-z\d$])(?:{names})s?(?![a-z])|(?=[一-鿿])(?:{names})", re.I)
    for form, names in _FORMS.items()
}
_COVER_FORM = re.compile(r"^.{0,120}?\bFORM\s(?:10-[KQ]|[68]-K|[24]0-F)\b|^Form (?:10-[KQ]|[68]-K|[24]0-F)\b", re.M)
_ANNOUNCES_RESULTS = re.compile(
    r"\b(?:reports|reported|announce[sd])\b[^.\n]{0,90}?\b(?:results|earnings|sales|revenues?|income)\b", re.I
)
_EVENT = re.compile(r"date of report[^\d]{0,80}", re.I)
_FILE_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@dataclass(frozen=True, slots=True)
class Filing:
    form: Form
    calendar: Calendar
    year: int | None = None  # Fiscal.
    quarter: int | None = None  # The last that it reports: 4 for a whole year.
    days: tuple[date, ...] = ()  # The end of its period, or the dates of the event that it reports.


def forms_in(text: str) -> list[tuple[Form, Span]]:
    """The kinds of report that a text names, in order."""
    found = [(form, match.span()) for form, names in _FORM_NAMES.items() for match in names.finditer(text)]
    return sorted(found, key=lambda named: named[1])


def form_of(document: Document) -> Form | None:
    return _form(_name_of(document), opening_of(document, 2 * _COVER_CHARACTERS)[:_COVER_CHARACTERS])


def _name_of(document: Document) -> str:
    return PurePosixPath(document.file).stem.replace("_", " ")


def filing_of(document: Document) -> Filing | None:
    """None for a document that is not a company's report, such as a contract."""
    if not (form := form_of(document)):
        return None
    name, cover = _name_of(document), opening_of(document, 2 * _COVER_CHARACTERS)
    calendar, named_quarter = calendar_of(document), _quarter(whens_in(name))
    if form == "current report" and not named_quarter:
        event = _EVENT.search(cover)
        days = (*_days(cover[event.start() : event.end() + 30] if event else ""), *_days(name))
        return Filing(form, calendar, days[0].year if days else _year_in(name), None, days)
    year: int | None
    if form in ("annual report", "quarterly report") and calendar.latest:
        year, quarter = fiscal_quarter(calendar, month_of(calendar.latest))
        days = (calendar.latest,)
    else:
        year, quarter = _headline_period(cover, calendar)
        days = _days(cover)[:1]
    # Whoever named the file wrote the year as those who search it will. A date in the name is only when it came out.
    if not _days(name):
        year = _year_in(name) or year
    quarter = 4 if form == "annual report" else named_quarter or quarter
    return Filing(form, calendar, year, quarter, days)


def fiscal_quarter(calendar: Calendar, month: int) -> tuple[int, int]:
    """The fiscal year and quarter in which a month, counted as by `month_of`, falls."""
    return calendar.year_of(month), (month - calendar.last_month - 1) % 12 // 3 + 1


def _form(name: str, cover: str) -> Form | None:
    labelled = _COVER_FORM.search(cover)
    # A title is a short line: a sentence that mentions an annual report does not make one of its document.
    title = "\n".join(line for line in cover[:_TITLE_CHARACTERS].splitlines() if len(line) < 80 and "。" not in line)
    for text in (labelled[0] if labelled else "", name, title):
        if named := forms_in(text):
            return named[0][0]
    announces = _ANNOUNCES_RESULTS.search(cover) and any(when.closes for when in whens_in(cover))
    return "earnings release" if announces or "earnings" in name.casefold().split() else None


def _headline_period(cover: str, calendar: Calendar) -> tuple[int | None, int]:
    whens = whens_in(cover)
    year = next((when.year for when in whens if when.year and not when.day), None)
    if not year and calendar.latest:
        return fiscal_quarter(calendar, month_of(calendar.latest))
    return year, _quarter(whens[:4]) or 4


def _quarter(whens: Sequence[When]) -> int | None:
    return next((-(-when.closes // 3) for when in whens if when.closes), None)


def _days(text: str) -> tuple[date, ...]:
    return tuple(mention.day for mention in dates_in(text) if mention.day and mention.days == 1)


def _year_in(name: str) -> int | None:
    return max(map(int, _FILE_YEAR.findall(name)), default=None)
