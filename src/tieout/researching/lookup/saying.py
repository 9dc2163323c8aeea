"""A figure that was looked up, as a card."""

import re
from collections.abc import Sequence
from datetime import date
from textwrap import shorten

from tieout.checking.figures.entries import Entry
from tieout.checking.figures.timing import length_of, month_of_entry
from tieout.checking.language.words import Word, bag_of, written
from tieout.evidence import units
from tieout.evidence.claims import Calculation, Claim, Operand
from tieout.evidence.figures import unmarked
from tieout.evidence.fiscal import whens_in
from tieout.evidence.quotes import Evidence, cut
from tieout.researching.cards import Card, Looking, Quantity, Stance
from tieout.researching.lookup.kinds import value_of
from tieout.researching.lookup.wanted import Asked
from tieout.researching.lookup.working import NAMES, Working
from tieout.researching.quoting import one_line, speaker
from tieout.researching.wording import Wording

_SIGNS = {"/": "÷", "-": "−"}
_ASIDE = re.compile(r" ?\(Notes? \d.*|: \d.*|^\d+\. |^[一二三四五六七八九十]、")
_MEASURE = re.compile(
    r" ?((?:[kcmµn]?m|[kmµ]?g|[kMGTP]i?[Bb](?:ps)?|m?Ah|[kMGT]?Wh?|[kMG]?Hz|[TP]FLOPS"
    r"|lbs?|ft|mph|min(?:utes)?|hours|ms|tonnes|tons)"
    r"(?:/[sh])?(?!\w)|公里|千米|公斤|分钟|小时|吨|米)"
)
_ROUGHLY = re.compile(r"(?:about|approx\w*\.?|around|roughly|约) ?$")  # As against "over" and "under".
_LONGEST_LABEL = 90  # Characters.


def card_of(looking: Looking, asked: Asked, working: Working, stance: Stance = "answers") -> Card:
    say, entries = Wording(looking.language), working.entries
    parts = [_quantity(entry, asked, say) for entry in entries]
    wanted = working.parts or [asked.wanted] * len(entries)
    names = [_label(entry, one.words, asked, say) for entry, one in zip(entries, wanted, strict=True)]
    quotes = [_quote(entry) for entry in entries]
    if len(entries) == 1:
        data, claim = parts[0], _stated(entries[0], parts[0], names[0], say)
    else:
        data, claim = _worked_out(working, parts, names, say)
    summary = claim.text if entries[0].is_cell or len(entries) > 1 else None
    labels = (speaker(entries[0].passage.source), *names, *filter(None, (part.period for part in parts)))
    return Card.of(looking.step, stance, claim, quotes, summary=summary, data=data, labels=labels)


def _quote(entry: Entry) -> Evidence:
    """Words in a table's cell come with their row's label."""
    passage = entry.passage
    if entry.is_cell or not passage.block.cells:
        return entry.evidence
    return cut(passage.source.document, passage.index, 0, passage.end, focus=passage.start + entry.figure.start)


def _stated(entry: Entry, data: Quantity, name: str, say: Wording) -> Claim:
    who, quote = speaker(entry.passage.source), _quote(entry)
    if entry.is_cell:
        text = say("stated_for" if data.period else "stated", who=who, what=name, period=data.period, value=data.shown)
    else:
        text = say(
            "stated_in_prose", value=data.shown[0].upper() + data.shown[1:], who=who, quote=one_line(quote.quote)
        )
    return Claim(text=text, kind="fact", evidence=(quote.id,))


def _worked_out(
    working: Working, parts: Sequence[Quantity], names: Sequence[str], say: Wording
) -> tuple[Quantity, Claim]:
    latest, who = max(parts, key=lambda part: part.ends or 0), speaker(working.entries[0].passage.source)
    unit = working.unit or ("points" if latest.unit == "%" else latest.unit)
    scale, precision = (1, None) if working.unit else (latest.scale, max(part.precision or 0 for part in parts))
    shown = say.amount(working.value, unit, scale, precision)
    if working.formula.lstrip("(").startswith("b"):
        then, now = (say("term", what=part.shown, value=part.period) if part.period else part.shown for part in parts)
        text = say(
            "compounded" if "**" in working.formula else "changed",
            value=shown,
            who=who,
            what=names[0],
            then=then,
            now=now,
        )
    else:
        terms = {
            key: say("term", what=f"“{name}”", value=part.shown)
            for key, name, part in zip(NAMES, names, parts, strict=False)
        }
        sum_shown = re.sub(
            r"\b[abc]\b|[-/]", lambda found: (terms | _SIGNS)[found[0]], working.formula.removesuffix(" * 100")
        )
        text = say(
            "worked_out",
            value=shown,
            where=say("comma_in_text").join(filter(None, [who, latest.period])),
            sum=sum_shown,
        )
    operands = tuple(
        Operand(name=name, value=part.value, unit=part.unit, basis="stated", evidence=(_quote(entry).id,))
        for name, part, entry in zip(NAMES, parts, working.entries, strict=False)
    )
    claim = Claim(
        text=text,
        kind="calculation",
        evidence=tuple(dict.fromkeys(_quote(entry).id for entry in working.entries)),
        formula=working.formula,
        operands=operands,
        calculations=(Calculation(name="result", formula=working.formula, value=working.value),),
    )
    return Quantity(
        value=working.value, unit=unit, shown=shown, scale=scale, period=latest.period, ends=latest.ends
    ), claim


def _quantity(entry: Entry, asked: Asked, say: Wording) -> Quantity:
    figure, value, unit = entry.figure, value_of(entry), _unit(entry, asked)
    stated = Quantity.stated(value, unit, figure, say)
    is_rough = figure.approximate and _ROUGHLY.search(entry.passage.text, 0, figure.start)
    shown = say("about", value=stated.shown) if is_rough else stated.shown
    return stated.model_copy(update={"shown": shown, "period": _period(entry, say), "ends": month_of_entry(entry)})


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
    if unit is None and (measure := _MEASURE.match(entry.passage.block.text, entry.passage.start + figure.end)):
        return measure[1]
    if unit == units.DOLLAR:
        return document.conventions.currency if document.conventions.currency in units.DOLLARS else "USD"
    return unit


def _period(entry: Entry, say: Wording) -> str | None:
    when, calendar = entry.when, entry.passage.source.calendar
    if not when or not (month := month_of_entry(entry)):
        return None
    months = length_of(when)
    if when.day and when.exact and not months and not when.back:
        return say("at", day=say.day(when.day))
    if calendar.last_month == 12 == (month - 1) % 12 + 1 and months in (12, None):
        return say("year", year=calendar.year_of(month))
    end = say.month(date((month - 1) // 12, (month - 1) % 12 + 1, 1))
    return say("year_to", day=end) if months == 12 else say("months_to", months=months, day=end) if months else end


def _label(entry: Entry, words: Sequence[Word], asked: Asked, say: Wording) -> str:
    """The source's own words for the figure: its row, and whichever of its headings the question drew on."""
    passage, figure = entry.passage, entry.figure
    if not entry.is_cell:
        return written(passage.text, [word for word in entry.own if word.is_content]).replace("“", "").replace("”", "")
    wanted = [
        w for w in passage.source.as_used(words, passage.source.identity.mentions(asked.sentence.text)) if w.is_content
    ]
    said = [figure.label] if figure.label else []
    for heading in (figure.column, passage.block.section, passage.segment, passage.caption):
        offered = bag_of(word for text in said for word in passage.source.label(text))
        its_words = passage.source.label(heading)
        lacking = [word for word in wanted if not word.within(offered) and word.within(bag_of(its_words))]
        if lacking or not said:
            own = [word for word in its_words if word.within(bag_of(lacking))]
            plain = _without_periods(heading)
            said.append(plain if len(plain) < _LONGEST_LABEL / 2 or not own else heading[own[0].start : own[0].end])
    return say("comma_in_text").join(
        shorten(_ASIDE.sub("", unmarked(one_line(text))).rstrip(":： —"), _LONGEST_LABEL, placeholder="…")
        or text[:_LONGEST_LABEL]
        for text in said
        if text
    )


def _without_periods(heading: str) -> str:
    for when in reversed(whens_in(heading)):
        heading = heading[: when.start] + heading[when.end :]
    return heading.strip(" ,")
