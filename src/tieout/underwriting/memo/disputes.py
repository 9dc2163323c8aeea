"""The memo's account of what was in dispute: between documents, between experts, and with the analyst."""

from collections.abc import Iterator

from tieout.evidence.report import Entry, Item, Items, Section
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.experts.case import Case
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.memo.parts import grid, listing
from tieout.underwriting.packet import AnalystsNote, Exchange, Fact, Ruling, WhatIf
from tieout.underwriting.wording import Words, lower_first

_UNIT_SLIP = 7.5  # Servers typed for GPUs are out by eight times, and any other slip by more.
_MODELLED_BY = {"spread_bps": "interest_rate_pct", "maturity_date": "tenor_months"}


def conflicts(case: Case, minutes: Minutes) -> Section:
    words, items = case.words, []
    for conflict in minutes.alternatives.conflicts:
        notes: list[tuple[str, Entry]] = [(words("Adopted"), _where(case, conflict.values[0]))]
        for rival, otherwise in zip(conflict.values[1:], conflict.otherwise, strict=True):
            notes.append((words("Against"), _where(case, rival)))
            notes.append((words("If that is right"), _effect(words, otherwise, minutes.decision.ruling)))
        label, period = words(field_specs()[conflict.field].label), words.period(conflict.values[0])
        title = words("{label} ({period})", label=label, period=period) if period else label
        items.append(Item(title=title, body=conflict.resolution, notes=tuple(notes)))
    empty = words("None was found among the values that were read.")
    return listing(words("Conflicts between documents"), items, empty=empty, style="paragraphs")


def debate(words: Words, minutes: Minutes) -> Section:
    rows = (
        (words.titled(e.domain), words.titled(e.verdict.lower()), e.summary, f"{e.confidence:.2f}")
        for e in minutes.evaluations
    )
    exchanges = tuple(_exchange(words, exchange) for exchange in minutes.debate)
    quiet = (Item(body=words("No concern was critical and no two experts disagreed, so there was no debate.")),)
    verdicts = grid(words, ("Expert", "Verdict", "Summary", "Confidence"), rows)
    return Section(
        title=words("Verdicts and debate"), parts=(verdicts, Items(items=exchanges or quiet, style="paragraphs"))
    )


def analysts_changes(case: Case, minutes: Minutes) -> Section:
    """On the first page, since whoever signs the memo signs for these."""
    words, items = case.words, [*_corrections(case), *_waivers(case, minutes)]
    if otherwise := minutes.alternatives.without_overrides:
        items.append(Item(title=words("Without these"), body=_effect(words, otherwise, minutes.decision.ruling)))
    return listing(words("The analyst's corrections and waivers"), items, first_page=True)


def _corrections(case: Case) -> Iterator[Item]:
    words, overrides = case.words, case.ledger.mandate.overrides
    for correction in overrides.correct:
        new, old = case.fact(correction.field), case.ledger.as_read[correction.field]
        notes: list[tuple[str, Entry]] = [(words("As read"), _where(case, old) if old else words("Not found"))]
        yield Item(
            title=words(field_specs()[correction.field].label),
            body=case.say("Corrected to {fact}.", fact=new) if new else words("Removed."),
            notes=(*notes, *_cautions(case, new, old), _reason(words, overrides.note(correction.reason))),
        )


def _cautions(case: Case, new: Fact | None, old: Fact | None) -> Iterator[tuple[str, Entry]]:
    words = case.words
    sizes = sorted(abs(fact.value) for fact in (new, old) if fact and not isinstance(fact.value, str) and fact.value)
    if len(sizes) == 2 and sizes[1] >= _UNIT_SLIP * sizes[0]:
        yield words("Check"), words("It is many times larger or smaller than what was read. Is it in the right unit?")
    if new and (used := case.fact(_MODELLED_BY.get(new.field, ""))) and not used.correction:
        text = "The cash flow uses the {label}, which is unchanged. Correct that too if it follows."
        yield words("Check"), words(text, label=words.label(used.field))


def _waivers(case: Case, minutes: Minutes) -> Iterator[Item]:
    words, overrides = case.words, case.ledger.mandate.overrides
    waived = [concern for evaluation in minutes.evaluations for concern in evaluation.waived]
    for concern in waived:
        assert concern.waiver
        title = words("Waived: {topic}", topic=lower_first(words.titled(concern.topic)))
        yield Item(title=title, tag=concern.severity, body=concern, notes=(_reason(words, concern.waiver),))
    for waiver in overrides.waive:
        title = words("Not waived: {topic}", topic=lower_first(words.titled(waiver.topic)))
        if any(waiver.is_about(concern) for e in minutes.evaluations for concern in e.concerns):
            text = "The waiver reaches only to {severity}, and the concern is graver. Raise its `up_to` to waive it."
            yield Item(title=title, body=words(text, severity=words(waiver.up_to)))
        elif not any(map(waiver.is_about, waived)):
            causes = {c.cause for e in minutes.evaluations for c in e.concerns if c.topic == waiver.topic}
            others = words("The topic's causes are {causes}.", causes=words.listed(sorted(causes))) if causes else None
            yield Item(title=title, body=words.sentences(words("No such concern was raised."), others))


def _reason(words: Words, note: AnalystsNote) -> tuple[str, Entry]:
    return words("Reason"), words(
        "{reason} ({analyst})", reason=note.reason, analyst=note.analyst
    ) if note.analyst else note.reason


def _where(case: Case, fact: Fact) -> Entry:
    return case.say("{fact}, in {where}", fact=fact, where=case.words(case.ledger.paper_of(fact)))


def _effect(words: Words, otherwise: WhatIf, ruling: Ruling) -> str:
    text = (
        "The ruling would still be {ruling}." if otherwise.ruling == ruling else "The ruling would change to {ruling}."
    )
    changes = [
        words(
            "{topic} would go from {now} to {then}",
            topic=lower_first(words.titled(topic)),
            now=words(now) if now else words("no finding"),
            then=words(then) if then else words("no finding"),
        )
        for topic, (now, then) in otherwise.changes.items()
    ]
    return words.sentences(
        words(text, ruling=words(otherwise.ruling.replace("_", " "))),
        words.say("{said}.", said=words.clauses(*changes)).text if changes else words("No finding would change."),
    )


def _exchange(words: Words, exchange: Exchange) -> Item:
    notes: list[tuple[str, Entry]] = [(words.titled(said.speaker), said.claim) for said in exchange.positions]
    notes += [(words("Ruling"), exchange.ruling), *([(words("Dissent"), exchange.dissent)] if exchange.dissent else [])]
    return Item(title=words.titled(exchange.kind), body=exchange.matter, notes=tuple(notes))
