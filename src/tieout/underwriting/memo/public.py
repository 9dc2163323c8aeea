"""The memo's account of what was asked of the web, and what came of it."""

from collections.abc import Iterator

from tieout.evidence.report import Entry, Item
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import PublicCheck
from tieout.underwriting.public_record import PublicRecord
from tieout.underwriting.wording import Words
from tieout.web.hosts import host_of

_KINDS = {
    "official": "official",
    "standard": "standards body",
    "paper": "paper",
    "press": "press",
    "other": "unranked site",
}


def public_items(words: Words, record: PublicRecord) -> Iterator[Item]:
    evidence = {quote.id: quote for quote in record.evidence}
    for check in record.checks:
        notes: list[tuple[str, Entry]] = [(words("Searched for"), check.query)]
        for source in check.sources:
            day = words.day(source.published) if source.published else words("undated")
            notes.append(
                (
                    f"{host_of(source.url)} ({words(_KINDS[source.tier])}, {day})",
                    words.say("{quote}", quote=evidence[source.evidence]),
                )
            )
        notes += ((words("Failed"), failure) for failure in check.failures)
        yield Item(title=_title(words, check), body=words(_outcome(check)), notes=tuple(notes))


def unverified(words: Words, record: PublicRecord) -> Iterator[Item]:
    for check in record.checks:
        if check.agent == "extraction" and check.outcome != "found":
            yield Item(title=words("{label} not verified", label=_title(words, check)), body=words(_outcome(check)))


def _title(words: Words, check: PublicCheck) -> str:
    if check.question:
        return check.question.rstrip(".。")
    return words(field_specs()[check.subject].label) if check.agent == "extraction" else words.titled(check.agent)


def _outcome(check: PublicCheck) -> str:
    if check.outcome == "failed":
        return "The search failed, so nothing is known either way."
    if check.question:
        return (
            "Dropped from the questions, since the public record answers it."
            if check.sources
            else "No current, trusted page answers it, so it stays."
        )
    if check.agent == "extraction":
        return "A public page has the same name." if check.sources else "No page that was read has this name."
    return "The expert was shown these sentences." if check.sources else "No page that was read says anything of it."
