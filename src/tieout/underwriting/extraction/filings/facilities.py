"""The terms of each loan and issue of notes that a filing describes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from tieout.evidence.numbers import Figure
from tieout.evidence.periods import Period
from tieout.underwriting.extraction.companies import companies_in
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.dating import latest_balance
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.instruments import Instrument, Reference, Register, owner_of
from tieout.underwriting.extraction.filings.sentence import Sentence
from tieout.underwriting.extraction.filings.vocabulary import cues, either, listed
from tieout.underwriting.extraction.ranker import NAMED
from tieout.underwriting.extraction.statements import Statement

_TERMS = (
    "facility_amount", "facility_drawn", "interest_rate_pct", "spread_bps", "tenor_months", "maturity_date",
    "balloon_pct",
)  # fmt: skip
FACILITY = (*_TERMS, "borrower_entity")
_SETTLEMENT = timedelta(days=10)  # Notes are announced when priced, and close a few days later.
_ANNIVERSARY = re.compile(rf"\b({either('facilities.ordinals')}) anniversary")
_BORROWER_WITHIN = 45  # Characters from a sentence's start: room for a date, and no more.


def facilities(filing: Filing) -> Iterator[Statement]:
    register = Register()
    found: list[tuple[Instrument, Statement | None]] = []
    for sentence in filing.sentences("facilities.anchors"):
        terms = list(_terms(sentence))
        references = register.references(sentence, [field for field, _ in terms])
        if not references:
            continue
        if sentence.has("facilities.lent") or (terms and sentence.has("facilities.equity")):
            references[0].instrument.is_not_owed |= len({r.instrument for r in references}) == 1
        elif not _is_unagreed(sentence, terms):
            found += _read(filing, sentence, references, terms)
    for instrument, statement in found:
        if statement and statement.disclosure and not instrument.is_not_owed:
            is_news = instrument.is_announced and not filing.is_periodic_report
            update = {"agreed": instrument.raised, "is_news": is_news}
            statement = statement.model_copy(update={"disclosure": statement.disclosure.model_copy(update=update)})
            status = "superseded" if instrument.has_ended else statement.fact.status
            yield statement.changed(scope=instrument.scope, status=status)


def _terms(sentence: Sentence) -> Iterator[tuple[str, Figure]]:
    for written in (*sentence.figures, *_anniversaries(sentence)):
        # On a call, "SOFR plus 400" is in basis points.
        is_bare_spread = written.kind == "number" and "plus" in sentence.between(written.start - 6, written.start)
        figure = replace(written, kind="percent", unit="bps") if is_bare_spread else written
        for field in _TERMS:
            is_apt = field_specs()[field].kind == figure.kind and figure.unit not in ("days", "weeks")
            if (
                is_apt
                and (figure.kind != "date" or figure.precision == 1)
                and not sentence.is_aside(figure)
                and (sentence.says(f"facilities.terms.{field}", figure) or _is_new_size(sentence, field, figure))
                and not sentence.says(f"facilities.unless.{field}", figure)
            ):
                yield field, figure


def _is_new_size(sentence: Sentence, field: str, figure: Figure) -> bool:
    """In "increased from one sum to another", the first sum parts the second from the words that name it."""
    is_second = field == "facility_amount" and sentence.says("facilities.new_size", figure)
    return is_second and sentence.has("facilities.upsized")


def _anniversaries(sentence: Sentence) -> Iterator[Figure]:
    """A loan that falls due on its "fifth anniversary" has a tenor, though no number is written."""
    for found in _ANNIVERSARY.finditer(sentence.words):
        years = listed("facilities.ordinals").index(found[1]) + 1
        yield Figure(sentence.start + found.start(), sentence.start + found.end(1), "duration", float(years), "years")


def _is_unagreed(sentence: Sentence, terms: list[tuple[str, Figure]]) -> bool:
    """Whether the words that lead up to its first term make a plan or a possibility of it."""
    leading = sentence.between(sentence.start, terms[0][1].start if terms else sentence.end)
    return cues("facilities.not_agreed").search(leading) is not None


def _read(
    filing: Filing, sentence: Sentence, references: list[Reference], terms: list[tuple[str, Figure]]
) -> Iterator[tuple[Instrument, Statement | None]]:
    subjects = {references[0].instrument} if len({r.instrument for r in references}) == 1 else set()
    is_a_source = cues("facilities.paid_from").search(sentence.between(sentence.start, references[0].start))
    if subjects and sentence.has("facilities.ended") and not is_a_source:
        references[0].instrument.has_ended = True
    for field, figure in terms:
        instrument = owner_of(sentence, figure, references, is_amount=field == "facility_amount")
        if instrument and not (instrument.is_notes and field == "facility_drawn"):
            subjects.add(instrument)
            yield instrument, _term(filing, sentence, field, figure)
    for reference in references:
        for coupon in (figure for figure in sentence.of_kind("percent") if figure.start == reference.start):
            yield (
                reference.instrument,
                filing.figure_statement("interest_rate_pct", coupon, sentence.quote(coupon.start)),
            )
    is_opening = any(field == "facility_amount" for field, _ in terms) or "“" in sentence.text or '"' in sentence.text
    is_opening = is_opening or sentence.has("facilities.entered")
    if is_opening and sentence.has("facilities.raised") and not sentence.has("facilities.amended"):
        for instrument in subjects:
            instrument.is_announced = True
            instrument.raised = instrument.raised or _raised_on(filing, sentence)
            yield instrument, _borrower(filing, sentence)


def _term(filing: Filing, sentence: Sentence, field: str, figure: Figure) -> Statement | None:
    """A balance and a floating rate move, so each is given the day on which it stood."""
    period = None
    if field == "facility_drawn" or (field == "interest_rate_pct" and sentence.has("facilities.rate_of_the_day")):
        days = [date.fromordinal(int(day.value)) for day in sentence.of_kind("date")]
        day = max((day for day in days if not filing.issued or day <= filing.issued), default=None)
        figure, period = latest_balance(sentence, figure) or (figure, Period(day.year, day) if day else None)
    statement = filing.figure_statement(field, figure, sentence.quote(figure.start), period=period)
    return statement and statement.changed(period=None, months=None)


def _raised_on(filing: Filing, sentence: Sentence) -> date | None:
    dated = [figure for figure in sentence.of_kind("date") if sentence.says("facilities.raised_on", figure)]
    if not dated and filing.texts[sentence.block].startswith(("on ", "in ")):  # The paragraph's opening dates it.
        opening = (mention.figure for mention in filing.by_block.get(sentence.block, ())[:1])
        dated = [figure for figure in opening if figure.kind == "date" and figure.start == len("on ")]
    # A month stands for its last day, which may be after the filing that tells of it.
    days = (date.fromordinal(int(figure.value - figure.precision // 2)) for figure in dated)
    return next((day for day in days if not filing.issued or day <= filing.issued + _SETTLEMENT), None)


def _borrower(filing: Filing, sentence: Sentence) -> Statement | None:
    for name, start in companies_in(sentence.text):
        following = sentence.words[start + len(name) :][:90]
        is_called = following.startswith((",", " (")) and cues("facilities.subsidiary").search(following)
        if (is_called and start < _BORROWER_WITHIN) or cues("facilities.our_subsidiary").search(sentence.words[:start]):
            return filing.statement("borrower_entity", name, sentence.quote(sentence.start + start), NAMED)
    return None
