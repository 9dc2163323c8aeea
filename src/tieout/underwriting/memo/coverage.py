"""What the memo could not establish, and what it rests on besides the room."""

from collections.abc import Iterator, Sequence
from datetime import date

from tieout.evidence.document import Source
from tieout.evidence.report import Item, Items, Section
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.credit.labels import input_label
from tieout.underwriting.experts.case import Case
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.memo.parts import grid

_STALE_DAYS = 183
_FIRST_PAGE_WEIGHT = 3
_NO_RATE = "exchange rate "


def unknowns(case: Case, minutes: Minutes, sources: Sequence[Source], not_found: Sequence[str]) -> Iterator[Item]:
    words = case.words
    for source in (source for source in sources if source.status != "read"):
        title = words("Not read") if source.status == "unreadable" else words("Read in part")
        yield Item(title=title, body=words("{file}: {reason}.", file=source.file, reason=source.reason or ""))
    if deciding := [words.label(c.field) for c in minutes.alternatives.conflicts if c.changes_ruling]:
        text = "The documents disagree on {labels}, and the other figure would change the ruling."
        yield Item(title=words("In dispute"), body=words(text, labels=words.listed(deciding)))
    if case.credit and (decisive := [input_label(words, s.name) for s in case.credit.sensitivities if s.is_decisive]):
        text = "A test passes or fails on what is assumed for {labels}."
        yield Item(title=words("Assumed"), body=words(text, labels=words.listed(decisive)))
    if case.credit and (left_out := [input_label(words, name) for name in case.credit.inputs.unknown]):
        text = "The cash flow has no figure for {labels}, and counts it as zero."
        yield Item(title=words("Left out"), body=words(text, labels=words.listed(left_out)))
    subjects = (question.subject for e in minutes.evaluations for question in e.open_questions)
    if lacking := {code for subject in subjects if subject.startswith(_NO_RATE) for code in subject.split()[2:]} - {
        "USD"
    }:
        text = "Some checks could not be made without one for {currencies}. Add it to the settings, with its date."
        lacking -= set(case.settings.exchange_rates)
        yield Item(title=words("No exchange rate"), body=words(text, currencies=words.listed(sorted(lacking))))
    if unable := [words.expert(e.domain) for e in minutes.evaluations if e.verdict == "NEEDS_CLARIFICATION"]:
        yield Item(
            title=words("No final verdict"),
            body=words("More information is needed by the {experts}.", experts=words.listed(unable)),
        )
    not_found = [name for name in not_found if name != "investment_amount" or not case.amount_asked()]
    weighty = [words.label(name) for name in not_found if field_specs()[name].weight >= _FIRST_PAGE_WEIGHT]
    if weighty and not case.ledger.is_company_only:
        yield Item(
            title=words("Not found"), body=words("No value was found for {labels}.", labels=words.listed(weighty))
        )


def coverage(case: Case, sources: Sequence[Source], not_found: Sequence[str], today: date) -> Section:
    words = case.words
    rows = ((source.file, words.titled(source.status), _described(case, source)) for source in sources)
    notes = list(_references(case, today))
    if not_found:
        text = "No value was found for {labels}. That does not mean that the room has none."
        notes.insert(
            0, Item(title=words("Not found"), body=words(text, labels=words.listed(map(words.label, not_found))))
        )
    parts = (Items(items=tuple(notes)), grid(words, ("File", "Status", "Note"), rows))
    return Section(title=words("What was not read or found"), parts=parts)


def _described(case: Case, source: Source) -> str:
    if not (profile := case.ledger.profiles.get(source.file)):
        return source.reason or ""
    text = "Taken as {paper} by a model" if profile.proposed_by == "model" else "Taken as {paper}"
    return case.words.clauses(case.words(text, paper=case.words(profile.description)), source.reason)


def _references(case: Case, today: date) -> Iterator[Item]:
    words, settings = case.words, case.settings

    def dated(text: str, day: date) -> str:
        return words.sentences(
            text, words("That is over six months ago: refresh it.") if (today - day).days > _STALE_DAYS else None
        )

    if gpu := case.gpu():
        text = "The GPU's cost and price ranges are reference figures as of {month}, from {source}."
        said = words(text, month=words.month(gpu.as_of), source=gpu.source or words("an estimate"))
        yield Item(title=words("Reference figures"), body=dated(said, gpu.as_of))
    operands = {o.name for term in (case.credit.inputs.terms.values() if case.credit else ()) for o in term.operands}
    currencies = {fact.unit for fact in case.ledger.deal.values()} | {gpu.currency if gpu else None}
    rates = {code: rate for code, rate in settings.exchange_rates.items() if code in currencies}
    for name, rate in (rates | {n: rate for n, rate in settings.base_rates.items() if n.lower() in operands}).items():
        said = words("{name}, as of {day}.", name=name, day=words.day(rate.as_of))
        yield Item(title=words("Rate from the settings"), body=dated(said, rate.as_of))
    for stated in case.stated_rates.values():
        text = "The settings give no such rate, so the room's own serves: {quote}"
        yield Item(title=words("Rate from the room"), body=case.quoting(text, [stated.passage]))
    if changes := settings.changes:
        said = words("The firm's settings change these from the defaults: {names}.", names=words.listed(changes))
    else:
        said = words("Thresholds are default credit policy.")
    yield Item(title=words("Policy"), body=said)
