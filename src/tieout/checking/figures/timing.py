"""Whether a source's figure belongs to the period that a claim names."""

from dataclasses import replace
from datetime import date

from tieout.checking.figures.entries import Entry
from tieout.evidence.fiscal import Calendar, When, month_of


def last_month(when: When | None, calendar: Calendar) -> int | None:
    """The month in which a period ends. One with no year is taken to be in the year that the document reports."""
    when, latest = when or When(), calendar.latest and month_of(calendar.latest)
    if latest and when.year and (when.months or 12) < 12 and not (when.closes or when.day):
        # A quarter that is dated only by its year ends when the document's own does.
        when = replace(when, closes=(latest - calendar.last_month - 1) % 12 + 1)
    if latest and not when.is_dated and (when.closes or when.months == 12):
        when = replace(when, year=calendar.year_of(latest))
    month = calendar.last_month_of(when) or latest
    return month - when.back if month else None


def month_of_entry(entry: Entry) -> int | None:
    return last_month(entry.when, entry.passage.source.calendar)


def length_of(when: When | None) -> int | None:
    """Months. A year that is named with nothing else is the whole of it."""
    if when is None:
        return None
    return when.months or (12 if when.year and not when.day and not when.at_close else None)


def is_dated(when: When | None) -> bool:
    return when is not None and when.is_dated


def earlier(when: When | None, months: int) -> When:
    return replace(when or When(), back=(when.back if when else 0) + months)


def is_in_period(entry: Entry, when: When | None) -> bool:
    """For a claim that names no period, any figure will do that is not the older of a comparison."""
    stated, when = entry.when or When(), when or When()
    day = (stated.day.month, stated.day.day) if stated.day and stated.exact else stated.month_day
    if not when.is_dated and when.month_day and day and when.month_day != day:
        return False
    if not (when.is_dated or when.closes or when.back):
        return not stated.back and (not when.months or length_of(stated) in (None, when.months))
    wanted, month = last_month(when, entry.passage.source.calendar), month_of_entry(entry)
    is_told_alike = (
        entry.when and not when.is_dated and when.back == stated.back and when.closes in (None, stated.closes)
    )
    if is_told_alike and (when.back or not stated.is_dated or wanted is None):
        return True
    if wanted is None or month is None:
        return False
    if not stated.is_dated and not stated.closes:
        is_any_year = entry.is_cell and entry.figure.column and not stated.back  # Its columns are of something else.
        return not is_any_year and wanted == month and stated.months in (None, length_of(when))
    if not entry.is_cell and stated.day and not stated.months and not stated.back:
        return _falls_within(stated.day, stated.exact, when, wanted)
    if _is_an_event_of_a_quarter(entry, stated) and length_of(when) == 12 and not when.at_close:
        return wanted - 12 < month <= wanted
    is_an_instant = when.at_close or (when.day and not when.months)
    return wanted == month and bool(is_an_instant or length_of(stated) in (None, length_of(when)))


def _falls_within(day: date, is_exact: bool, when: When, wanted: int) -> bool:
    """Whether the day of an event, or of a count, lies in the period."""
    if when.day and not when.months and not when.back:
        return when.day == day if when.exact and is_exact else (when.day.year, when.day.month) == (day.year, day.month)
    return wanted - (1 if when.at_close or when.back else length_of(when) or 12) < month_of(day) <= wanted


def _is_an_event_of_a_quarter(entry: Entry, stated: When) -> bool:
    """A charge taken in one quarter was taken in that year. A quarter's revenue is not the year's."""
    return not entry.is_cell and bool(stated.closes) and not any(word.kind == "metric" for word in entry.own)
