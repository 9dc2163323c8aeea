"""A figure that was looked up, as a card."""

import re
from collections.abc import Sequence
from datetime import date

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.timing import length_of, month_of_entry
from tieout.checking.language.words import Word, bag_of, written
from tieout.evidence import units
from tieout.evidence.claims import Calculation, Claim, Operand
from tieout.evidence.figures import unmarked
from tieout.evidence.fiscal import whens_in
from tieout.researching.cards import Card, Looking, Quantity, Stance
from tieout.researching.lookup.choosing import value_of
from tieout.researching.lookup.wanted import Asked
from tieout.researching.lookup.working import NAMES, Working
from tieout.researching.quoting import one_line, speaker
from tieout.researching.wording import Wording

_SIGNS = {"/": "÷", "*": "×", "-": "−", "**": "^"}
_LONGEST_LABEL = 90  # Characters.


def card_of(looking: Looking, asked: Asked, working: Working, stance: Stance = "answers") -> Card:
    say, entries = Wording(looking.language), working.entries
    parts = [_quantity(entry, asked, say) for entry in entries]
    who, quotes = speaker(entries[0].passage.source), [entry.evidence for entry in entries]
    cited = tuple(dict.fromkeys(quote.id for quote in quotes))
    labels = (*(_label(entry, asked, say) for entry in entries), *filter(None, (part.period for part in parts)))
    if len(entries) == 1:
        [entry], [data] = entries, parts
        where = say("comma_in_text").join(filter(None, [who, data.period]))
        summary = (
            say("stated", what=_label(entry, asked, say), where=where, value=data.shown) if entry.is_cell else None
        )
        text = summary or say("stated_in_prose", value=data.shown, who=who, quote=one_line(quotes[0].quote))
        operand = Operand(name="stated", value=data.value, unit=data.unit, basis="stated", evidence=cited)
        claim = Claim(text=text, kind="fact", evidence=cited, operands=(operand,))
        return Card.of(looking.step, stance, claim, quotes, summary=summary, data=data, labels=labels)
    latest = max(parts, key=lambda part: part.ends or 0)
    unit = working.unit or ("points" if latest.unit == "%" else latest.unit)
    scale, precision = (1, None) if working.unit else (latest.scale, max(part.precision or 0 for part in parts))
    shown = say.amount(working.value, unit, scale, precision)
    data = Quantity(value=working.value, unit=unit, shown=shown, scale=scale, period=latest.period, ends=latest.ends)
    is_over_time = len({part.ends for part in parts}) > 1
    terms = {
        name: say("term", what=part.period if is_over_time else _label(entry, asked, say), value=part.shown)
        for name, entry, part in zip(NAMES, entries, parts, strict=False)
    }
    sum_shown = re.sub(
        r"\b[abc]\b|\*\*|[-/*]", lambda found: (terms | _SIGNS)[found[0]], _for_a_reader(working.formula)
    )
    where = say("comma_in_text").join(
        filter(None, [who, _label(entries[0], asked, say) if is_over_time else data.period])
    )
    operands = tuple(
        Operand(name=name, value=part.value, unit=part.unit, basis="stated", evidence=(quote.id,))
        for name, part, quote in zip(NAMES, parts, quotes, strict=False)
    )
    claim = Claim(
        text=say("worked_out", value=shown, where=where, sum=sum_shown),
        kind="calculation",
        evidence=cited,
        formula=working.formula,
        operands=operands,
        calculations=(Calculation(name="result", formula=working.formula, value=working.value),),
    )
    return Card.of(looking.step, stance, claim, quotes, summary=claim.text, data=data, labels=labels)


def _for_a_reader(formula: str) -> str:
    """The workings have the formula whole. A change reads better as its two ends."""
    return "a → b" if formula.lstrip("(").startswith("b") else formula.removesuffix(" * 100")


def _quantity(entry: Entry, asked: Asked, say: Wording) -> Quantity:
    figure, value, unit = entry.figure, value_of(entry), _unit(entry, asked)
    shown = say.amount(value, unit, figure.scale, figure.precision)
    return Quantity(
        value=value,
        unit=unit,
        shown=say("about", value=shown)
        if figure.approximate and "pprox" in entry.passage.text[max(0, figure.start - 16) : figure.start]
        else shown,
        scale=figure.scale,
        precision=figure.precision,
        period=_period(entry, say),
        ends=month_of_entry(entry),
    )


def _unit(entry: Entry, asked: Asked) -> str | None:
    """A table marks its currency on a few rows, and means it for the rest."""
    figure, document = entry.figure, entry.passage.source.document
    unit = figure.unit
    if figure.kind == "number" and entry.is_cell and asked.wanted.kind != "count":
        rows = (block for block in document.blocks if block.table == entry.passage.block.table)
        marked = next(filter(None, (units.currency_in(row.text) for row in rows if row.kind == "row")), None)
        is_money = (
            any(word.kind == "metric" for word in (*entry.own, *asked.wanted.words))
            and "ratio" not in figure.label.lower()
        )
        unit = marked or (document.conventions.currency if is_money else None) if is_money or figure.scale > 1 else None
    if unit == units.DOLLAR:
        return document.conventions.currency if document.conventions.currency in units.DOLLARS else "USD"
    return unit


def _period(entry: Entry, say: Wording) -> str | None:
    when, calendar = entry.when, entry.passage.source.calendar
    if not when or not (month := month_of_entry(entry)):
        return None
    months = length_of(when)
    if when.day and when.exact and not when.back:
        return (
            say("months_to", months=months, day=say.day(when.day))
            if months and months != 12
            else say("year_to" if months else "at", day=say.day(when.day))
        )
    if months == 12 or (when.year and not when.closes and not when.day and not months):
        return say("year" if calendar.last_month == 12 else "fiscal_year", year=calendar.year_of(month))
    day = say.month(date((month - 1) // 12, (month - 1) % 12 + 1, 1))
    return say("months_to", months=months, day=day) if months else day


def _label(entry: Entry, asked: Asked, say: Wording) -> str:
    """The source's own words for the figure: its row, and whichever of its headings the question drew on."""
    passage, figure = entry.passage, entry.figure
    if not entry.is_cell:
        return written(passage.text, [word for word in entry.own if word.is_content]).replace("“", "").replace("”", "")
    wanted: Sequence[Word] = [word for word in asked.wanted.words if word.is_content]
    said = [figure.label] if figure.label else []
    for heading in (figure.column, passage.block.section, passage.segment, passage.caption):
        offered = bag_of(word for text in said for word in passage.source.label(text))
        words = passage.source.label(heading)
        lacking = [word for word in wanted if not word.within(offered) and word.within(bag_of(words))]
        if lacking or not said:
            own = [word for word in words if word.within(bag_of(lacking))]
            plain = _without_periods(heading)
            said.append(plain if len(plain) < _LONGEST_LABEL / 2 or not own else heading[own[0].start : own[0].end])
    return say("comma_in_text").join(unmarked(one_line(text)).rstrip(":：")[:_LONGEST_LABEL] for text in said if text)


def _without_periods(heading: str) -> str:
    for when in reversed(whens_in(heading)):
        heading = heading[: when.start] + heading[when.end :]
    return heading.strip(" ,")
