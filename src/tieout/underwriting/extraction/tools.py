"""The tools that read facts from the documents."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from tieout.checking.mentions import Mention, mentions_in
from tieout.checking.planted import addresses_a_reviewer
from tieout.evidence.document import Document
from tieout.library.library import Library
from tieout.runtime.actions import Failure
from tieout.tools.documents import open_collection
from tieout.underwriting.extraction.amendments import replacements
from tieout.underwriting.extraction.chinese_orders import bound_orders
from tieout.underwriting.extraction.chinese_pitches import as_pitched
from tieout.underwriting.extraction.coherence import made_coherent
from tieout.underwriting.extraction.crosscheck import cross_checked
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.digesting import filings_in
from tieout.underwriting.extraction.frameworks import as_uncommitted, is_a_framework
from tieout.underwriting.extraction.names import named_statements
from tieout.underwriting.extraction.phases import financed_phase, with_phase_resolved
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.profiling import profile_all
from tieout.underwriting.extraction.ranker import LABELLED, candidates, may_state
from tieout.underwriting.extraction.rates import with_all_in_rates
from tieout.underwriting.extraction.statements import Statement, room_currency, stated, statements_in
from tieout.underwriting.extraction.tiles import with_captions
from tieout.underwriting.extraction.yearless import yearless_days
from tieout.underwriting.terms import Term

UNKNOWN_FIELD = {"unknown_field": "A field is not in the vocabulary."}


class Reading(BaseModel, frozen=True, extra="forbid"):
    collection: str
    fields: tuple[str, ...]
    wide: bool = Field(default=False, description="Also take cues that stand further from the figure.")


class Statements(BaseModel, frozen=True, extra="forbid"):
    collection: str
    statements: tuple[Statement, ...]


class CrossCheck(Statements, frozen=True):
    gpu_count: float | None


def extract_facts(library: Library, request: Reading) -> Statements:
    """Find every value that the documents state for the fields."""
    check_fields(request.fields)
    collection = open_collection(library, request.collection)
    profiles, mentions = collection.view(profile_all), collection.view(mentions_in)
    currency = room_currency(list(profiles.values()))
    phase = financed_phase(collection.documents, profiles)
    found: list[Statement] = []
    readable = [document for document in collection.documents if document.blocks]
    for document in sorted(readable, key=lambda document: profiles[document.file].form == "amendment"):
        if filed := filings_in(collection).get(document.file):
            found += (statement for statement in filed.statements if statement.fact.field in request.fields)
            continue
        profile, own = profiles[document.file], mentions(document.file)
        profile = profile.model_copy(update={"currency": profile.currency or currency})
        own = _in_context(document, profile, own, phase)
        told = list(_order_statements(request, document, profile, own, currency))
        told = told or list(_paper_statements(request, document, profile, own, currency, found))
        found += as_uncommitted(told) if profile.subject == "customer" and is_a_framework(document) else told
    unplanted = (s for s in found if not any(addresses_a_reviewer(quote.quote) for quote in s.quotes))
    return Statements(collection=collection.id, statements=tuple(unplanted))


def _in_context(document: Document, profile: Profile, mentions: Sequence[Mention], phase: str | None) -> list[Mention]:
    """Each figure with what the rest of its paper, or of the room, says about it."""
    if profile.in_chinese:
        own = list(with_captions(mentions))
        return list(with_phase_resolved(as_pitched(own, profile.dated) if profile.is_sales_paper else own, phase))
    days = yearless_days(document, profile.dated) if profile.is_sales_paper and profile.dated else ()
    return list(with_captions([*mentions, *days]))


def _order_statements(
    request: Reading, document: Document, profile: Profile, mentions: Sequence[Mention], currency: str
) -> Iterator[Statement]:
    for order in bound_orders(document, profile):
        own = [mention for mention in mentions if mention.block in order.blocks]
        if "customer_name" in request.fields:
            yield stated("customer_name", order.customer, profile, [order.quote], LABELLED, scope=order.customer)
        for statement in _paper_statements(request, document, profile, own, currency, ()):
            if field_specs()[statement.fact.field].kind != "name":
                yield statement.changed(scope=order.customer)
            elif statement.fact.field != "customer_name":
                yield statement


def _paper_statements(
    request: Reading,
    document: Document,
    profile: Profile,
    mentions: Sequence[Mention],
    currency: str,
    earlier: Sequence[Statement],
) -> Iterator[Statement]:
    yield from (s for s in named_statements(document, profile) if s.fact.field in request.fields)
    specs = [spec for name, spec in field_specs().items() if name in request.fields and spec.kind != "name"]
    for spec in (spec for spec in specs if may_state(spec, profile, wide=request.wide)):
        ranked = candidates(spec, profile, mentions, wide=request.wide)
        if spec.name == "interest_rate_pct":
            ranked = with_all_in_rates(ranked, mentions)
        if profile.form == "amendment":
            signed = [s.fact for s in earlier if s.fact.field == spec.name and s.fact.status == "signed"]
            old_values = [Term.of(fact).value for fact in signed]
            changes = list(replacements(spec, old_values, mentions))
            renewed = {candidate.mention.block for candidate in ranked if candidate.value not in old_values}
            ranked = [c for c in ranked if c.value not in old_values or c.mention.block not in renewed]
            ranked = changes + [candidate for candidate in ranked if not changes or candidate.value not in old_values]
        yield from statements_in(spec, document, profile, ranked, currency)


def cross_check(library: Library, request: CrossCheck) -> Statements:
    """Test the operator, the GPU model and the total capex against the other documents."""
    collection = open_collection(library, request.collection)
    checked = cross_checked(request.statements, collection, request.gpu_count)
    return Statements(collection=collection.id, statements=tuple(made_coherent(checked, collection.view(profile_all))))


def check_fields(fields: tuple[str, ...]) -> None:
    if unknown := sorted(set(fields) - set(field_specs())):
        raise Failure("unknown_field", f"there is no field named {unknown[0]}")
