"""The figures that a claim names as the operands of a calculation."""

from collections.abc import Iterator, Sequence

from tieout.checking.figures.amounts import in_units_of
from tieout.checking.figures.entries import Entry
from tieout.checking.figures.fit import MARGIN, Fit
from tieout.checking.figures.lookup import Lookup, in_period, leading
from tieout.checking.figures.timing import earlier, is_dated, length_of, month_of_entry
from tieout.checking.language.assertions import Assertion
from tieout.checking.language.words import Word
from tieout.evidence.fiscal import When
from tieout.evidence.numbers import Figure

_MOST_CANDIDATES = 5  # For one operand. The more that are tried, the likelier some pair fits by chance.


def operands(lookup: Lookup, words: Sequence[Word], when: When | None, like: Figure | None = None) -> list[Fit]:
    """The figures that the words best name, one of each value. `like` says what kind is wanted, if not an amount."""
    is_per_share = any(word.term in ("per share", "@eps") for word in words)

    def is_wanted(entry: Entry) -> bool:
        is_kind = in_units_of(entry.figure, like) if like else entry.figure.kind in ("money", "number", "power")
        return bool(is_kind) and _is_actual(entry) and (is_per_share or not entry.is_per_share)

    found = leading(in_period((fit for fit in lookup.fits(words) if is_wanted(fit.entry)), when), 2 * MARGIN)
    by_value: dict[tuple[float, int | None], Fit] = {}
    for fit in sorted(found, key=lambda fit: not fit.entry.is_cell):  # A table's figures are the less rounded.
        by_value.setdefault((abs(fit.entry.figure.value), length_of(fit.entry.when)), fit)
    return list(by_value.values())[:_MOST_CANDIDATES]


def _is_actual(entry: Entry) -> bool:
    return entry.role == "level" and entry.told_as == "fact"


def before_and_after(lookup: Lookup, assertion: Assertion, like: Figure | None) -> Iterator[tuple[Fit, Fit]]:
    """One line item in the period that the claim compares with, and in its own."""
    for now in operands(lookup, assertion.words, assertion.when, like):
        series = [fit for fit in lookup.fits(assertion.words) if is_same_item(fit.entry, now.entry)]
        dated = in_period(series, base_period(assertion, now.entry))
        beside = [fit for fit in dated if fit.entry.passage == now.entry.passage]
        if not assertion.since:  # As in "86%, up from 80%".
            beside += (fit for fit in series if fit.entry.is_base and fit.entry.passage == now.entry.passage)
        if found := beside or [fit for fit in leading(dated) if fit.score >= now.score - 2 * MARGIN]:
            yield found[0], now


def base_period(assertion: Assertion, now: Entry) -> When | None:
    """What a change is measured from: a year earlier, unless the claim says otherwise."""
    when, since = assertion.when if is_dated(assertion.when) else now.when, assertion.since
    if since:
        return since if since.is_dated else earlier(when, since.back or 12)
    is_a_balance = length_of(now.when) is None  # One that moved during a quarter is compared with the quarter's start.
    return earlier(when, (is_a_balance and length_of(when)) or 12)


def is_same_item(entry: Entry, other: Entry) -> bool:
    """Whether they are one line item in two periods of the same length."""
    month = month_of_entry(entry)
    return (
        entry is not other
        and entry.passage.source is other.passage.source
        and entry.item == other.item
        and _is_actual(entry)
        and (month is None or month != month_of_entry(other))
        and _are_comparable([entry, other])
    )


def go_together(fits: Sequence[Fit]) -> bool:
    """Whether they are different figures, of one period and currency."""
    entries = [fit.entry for fit in fits]
    are_different = len({e.item for e in entries}) == len({abs(e.figure.value) for e in entries}) == len(entries)
    return are_different and len({month_of_entry(entry) for entry in entries} - {None}) < 2 and _are_comparable(entries)


def _are_comparable(entries: Sequence[Entry]) -> bool:
    lengths = {length_of(entry.when) for entry in entries} - {None}
    return len(lengths) < 2 and all(in_units_of(entry.figure, entries[0].figure) == 1 for entry in entries)
