"""Whether a source's figure belongs to the period that a claim names."""

from dataclasses import replace

from tieout.checking.entries import Entry
from tieout.evidence.fiscal import Calendar, When, month_of


def last_month(when: When | None, calendar: Calendar) -> int | None:
    """The month in which a period ends. One with no year is taken to be in the year that the document reports."""
    when = when or When()
    if calendar.latest and when.year and when.months and when.months < 12 and not (when.closes or when.day):
        # A quarter that is dated only by its year ends when the document's own does.
        when = replace(when, closes=(month_of(calendar.latest) - calendar.last_month - 1) % 12 + 1)
    month = calendar.last_month_of(when)
    if month is None and calendar.latest:
        month = month_of(calendar.latest)
        if when.closes or when.months == 12:
            month = calendar.last_month_of(replace(when, year=calendar.year_of(month)))
    return None if month is None else month - when.back


def month_of_entry(entry: Entry) -> int | None:
    return last_month(entry.when, entry.passage.source.calendar)


def length_of(when: When | None) -> int | None:
    """Months. A year that is named with nothing else is the whole of it."""
    if when is None or when.months:
        return when.months if when else None
    return 12 if when.year and not when.day and not when.at_close else None


def is_dated(when: When | None) -> bool:
    return bool(when and (when.year or when.day))


def is_in_period(entry: Entry, when: When | None) -> bool:
    """`when` is None for a claim that names no period: any figure will do that is not the older of a comparison."""
    calendar, stated = entry.passage.source.calendar, entry.when
    if when is None or not (is_dated(when) or when.closes or when.back):
        lengths_differ = when and when.months and length_of(stated) not in (None, when.months)
        return not lengths_differ and not (stated and stated.back)
    wanted, month = last_month(when, calendar), month_of_entry(entry)
    if not is_dated(when) and stated and (when.back or stated.back or not is_dated(stated) or wanted is None):
        if when.back == stated.back and when.closes in (None, stated.closes):
            return True
    if wanted is None or month is None:
        return False
    if not entry.is_cell and stated and stated.day and not stated.months and not stated.back:
        return _falls_within(stated, when, wanted)
    if not is_dated(stated) and not (stated and stated.closes):
        if entry.is_cell and entry.figure.column and not (stated and stated.back):
            return False  # A table may set out any year in the same columns.
        return wanted == month and (not stated or stated.months in (None, length_of(when)))
    length = length_of(stated) or (12 if stated and not stated.day and not stated.at_close else None)
    is_an_instant = when.at_close or (when.day is not None and not when.months)
    if (
        not entry.is_cell
        and stated
        and stated.closes
        and not when.at_close
        and length_of(when) == 12
        and _is_event(entry)
    ):
        return wanted - 12 < month <= wanted
    return wanted == month and (is_an_instant or length in (None, length_of(when)))


def _falls_within(dated: When, when: When, wanted: int) -> bool:
    """Whether the day of an event, or of a count, lies in the period."""
    assert dated.day
    if when.day and not when.months and not when.back:
        same_month = (when.day.year, when.day.month) == (dated.day.year, dated.day.month)
        return when.day == dated.day if when.exact and dated.exact else same_month
    month = month_of(dated.day)
    if when.at_close or when.back:
        return month == wanted
    return wanted - (length_of(when) or 12) < month <= wanted


def _is_event(entry: Entry) -> bool:
    """A charge taken in one quarter was taken in that year. A quarter's revenue is not the year's."""
    return not any(word.kind == "metric" for word in entry.own)


def earlier(when: When | None, months: int) -> When:
    when = when or When()
    return replace(when, back=when.back + months)
