"""The entries of a table's row."""

import re
from collections import Counter
from dataclasses import replace

from tieout.checking.figures.entries import Entry
from tieout.checking.language.meanings import with_implied_metric
from tieout.checking.language.signs import cell_sign
from tieout.checking.language.words import Word, bag_of, lexicon, metric_word
from tieout.checking.passages import Passage
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import Figure

_CHANGE = re.compile(
    r"(?<!ex)change|increase|decrease|growth|variance|better|\b(?:yoy|y/y|qoq|inc|dec)\b|\d (?:vs\.?|versus|v\.) "
    r"|同比|环比|增减|变动|增长|增幅",
    re.I,
)
_RATE_OF_CHANGE = re.compile(r"(?:%|percent) change.* \d{4}\b(?!.*\d{4})", re.I)
_CHANGE_IN = re.compile(r"(?:net|total) \(?(?:in|de)crease|(?:net )?change in", re.I)
_CASH_EFFECT = re.compile(r"changes? in .*(?:assets|liabilities|working capital)|(?:in|de)creases?\)? in:?$", re.I)
_OF_REVENUE = re.compile(r"(?:%|percent(?:age)?) (?:of|to) (?:total |net )*(?:revenues?|sales)", re.I)
# What a label says in passing, as in "Receivables, net of allowances (Note 4)".
_ASIDE = re.compile(
    r"\((?!(?i:loss|losses|income|benefit|diluted|basic)\))[^()]*\)|\bnet of .*"
    r"|(?:,| [—–-]) (?:net of|less|including|\$?[\d.]+ par|par value|at cost|authorized).*"
)


def cell_entries(row: Passage) -> list[Entry]:
    """Values under the same header, or under none, cannot be told apart, and give no entry."""

    def place(figure: Figure) -> object:
        return figure.label, figure.column, figure.period, figure.kind == "percent"

    values = [figure for figure in row.figures if figure.alone and figure.kind != "date"]
    places = Counter(map(place, values))
    return [_entry(row, figure) for figure in values if places[place(figure)] == 1]


def _entry(row: Passage, figure: Figure) -> Entry:
    source, section = row.source, row.block.section
    label, column, above = (source.label(_ASIDE.sub(" ", text)) for text in (figure.label, figure.column, section))
    own = _with_margin(with_implied_metric(label), figure, section)
    is_headed = any(word.kind == "metric" for word in column)  # A title may name what the other columns hold too.
    frame = (*column, *(word for word in above if not (is_headed and word.kind == "metric")))
    around = (
        *source.label(row.caption),
        *source.label(row.segment),
        *source.label(row.block.sheet or ""),
        *source.title,
    )
    # In a cash flow statement, a change in an asset is shown with its sign turned, so its direction is not used.
    is_cash_effect = bool(_CASH_EFFECT.search(section)) and not figure.label.lower().startswith(("net cash", "cash"))
    is_change = _is_change(figure, section)
    is_forecast = (figure.period and figure.period.forecast) or any(word.kind == "forecast" for word in (*own, *frame))
    return Entry(
        row,
        figure,
        is_cell=True,
        own=own,
        frame=frame,
        bags=(bag_of((*own, *source.label(figure.label))), bag_of(frame), bag_of(around)),
        role="change" if is_change or is_cash_effect else "level",
        direction=0 if is_cash_effect or not is_change else 1 if figure.value > 0 else -1,
        sign=cell_sign(figure, (*own, *(word for word in frame if word.term not in lexicon().headings))),
        told_as="forecast" if is_forecast else "fact",
        when=_when(row, figure, is_change=is_change),
    )


def _is_change(figure: Figure, section: str) -> bool:
    if figure.scale > 1 and _RATE_OF_CHANGE.search(figure.column):  # A header that has spread from its neighbours.
        return False
    is_rate = figure.kind == "percent" and _CHANGE.search(f"{figure.label} {section}")
    return bool(is_rate or _CHANGE.search(figure.column) or _CHANGE_IN.match(figure.label))


def _with_margin(own: tuple[Word, ...], figure: Figure, section: str) -> tuple[Word, ...]:
    """Gross profit "as a % of revenue" is the gross margin."""
    if figure.kind == "percent" and _OF_REVENUE.search(f"{figure.label} {figure.column} {section}"):
        for name, (profit, base) in lexicon().ratios.items():
            margin, terms = metric_word(name), (metric_word(profit).term, metric_word(base).term)
            if base == "revenue" and any(word.term == terms[0] for word in own):
                either = margin._replace(keys=(margin.term, terms[0]), offers=(margin.term, *terms))
                return (*(word for word in own if word.kind != "metric"), either)
    return own


def _when(row: Passage, figure: Figure, *, is_change: bool) -> When | None:
    when = _column_when(figure)
    if when is None and is_change:  # A column of changes takes the later period of the two columns before it.
        before = (_column_when(f) for f in row.figures if f.start < figure.start and f.alone and f.period)
        when = max(filter(None, list(before)[-2:]), key=lambda found: (found.year, str(found.day)), default=None)
    corner = next((found for found in whens_in(row.block.cells[0].header) if found.closes and not found.is_dated), None)
    if corner and when and when.year and not (when.closes or when.day):  # "Q2" above the labels, and years beside it.
        return completed(corner.length, When(year=when.year))
    if when and (when.is_dated or not when.back):
        return when
    named = [found for found in whens_in(f"{row.block.section} {row.caption}") if found.is_dated]
    if len({(found.year, found.day) for found in named}) != 1:
        return when
    return completed(when, named[0]) if when else named[0]


def _column_when(figure: Figure) -> When | None:
    named = [when for when in whens_in(figure.column) if when.is_dated or when.closes or when.back]
    if len(named) > 1 and _CHANGE.search(figure.column):  # As in "2022 vs. 2021".
        return max(named, key=lambda when: when.year or 0)
    whole = named[0] if named else When()
    for other in named[1:]:
        whole = whole if whole.year and other.year else completed(whole, other)
    period = figure.period
    if period is None or whole.back:
        return whole if named else None
    if whole.closes and not whole.day:  # A quarter that is named, not dated, may be a fiscal one.
        return completed(whole, When(year=period.year))
    return replace(When(year=period.year, months=period.months, day=period.end, exact=True), at_close=whole.at_close)
