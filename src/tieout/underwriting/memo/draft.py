"""The memo's sections, in the order in which a committee reads them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.document import Source
from tieout.evidence.report import Entry, Grid, Item, Items, Part, Report, Section
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.amounts import shown
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.committee.docket import Risk
from tieout.underwriting.experts.assessment import open_case
from tieout.underwriting.experts.case import Case
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.memo.figures import key_figures
from tieout.underwriting.memo.public import public_items, unverified
from tieout.underwriting.packet import Exchange, Fact, Question, Role
from tieout.underwriting.public_record import PublicRecord
from tieout.underwriting.reference import gpus, topics
from tieout.underwriting.wording import expert_title, listed, lower_first, say, titled

UNKNOWNS = "Not established"
_STALE_REFERENCE_DAYS = 183
_RISKS_ON_FIRST_PAGE = 3
_FIRST_PAGE_WEIGHT = 3
_QUOTES_PER_QUESTION = 4


class Material(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    role: Role
    room_name: str
    today: date
    minutes: Minutes
    questions: tuple[Question, ...]
    sources: tuple[Source, ...]
    not_found: tuple[str, ...]
    public: PublicRecord


def draft_memo(library: Library, store: Store, material: Material) -> Report:
    """Write the committee memo from the ledger, the committee's minutes and the questions."""
    case = open_case(library, store, material.ledger, material.role)
    decision, deal = material.minutes.decision, case.ledger.deal
    is_approved = decision.ruling.startswith("APPROVE")
    sections = [
        _listing("Reasons", _reasons(material.minutes), first_page=True, style="numbers"),
        _listing(
            "Conditions before funding" if is_approved else "What would reopen the case",
            (Item(body=_remedy(c, material.minutes.risks)) for c in decision.conditions),
            first_page=True,
            style="numbers",
        ),
        key_figures(case),
        _listing(UNKNOWNS, _unknowns(material, case), first_page=True),
        Section(title="Terms", parts=tuple(_terms(case))),
        _listing(
            "Risks", map(risk_item, material.minutes.risks), empty="No check raised a finding.", style="paragraphs"
        ),
        _listing(
            "Checks that passed",
            (Item(title=topics()[s.topic].matter, body=s) for e in material.minutes.evaluations for s in e.strengths),
        ),
        _listing(
            "Conflicts between documents",
            _conflicts(case),
            empty="None was found among the values that were read.",
            style="paragraphs",
        ),
        _debate(material.minutes),
        _listing("Questions for the operator", (_question(case, q) for q in material.questions), style="numbers"),
        _listing("Public record", public_items(material.public), style="paragraphs"),
        _coverage(material, case),
    ]
    name = deal.get("operator_name") or deal.get("borrower_entity")
    dates = [profile.dated for profile in case.ledger.profiles.values() if profile.dated and profile.form != "deck"]
    subtitle = [
        f"{'Equity' if material.role == 'equity' else 'Senior debt'} committee memo",
        f"written {_day(material.today)}",
    ]
    return Report(
        title=str(name.value) if name else material.room_name,
        subtitle=" · ".join([*subtitle, *([f"latest document {_day(max(dates))}"] if dates else [])]),
        verdict=decision.ruling,
        lead=(_request(case),),
        basis=decision.basis,
        sections=tuple(section for section in sections if section.parts),
        evidence=(*case.ledger.evidence.values(), *material.minutes.evidence, *material.public.evidence),
        titles={source.url: source.title for check in material.public.checks for source in check.sources},
    )


def risk_item(risk: Risk) -> Item:
    notes: list[tuple[str, Entry]] = [("Also", item.concern) for item in risk.raised[1:]]
    notes += (("Disputed", item.concern.disputed_by) for item in risk.raised if item.concern.disputed_by)
    notes += [("Why it matters", item.concern.why) for item in risk.raised if item.concern.why][:1]
    notes += (("Remedy", _remedy(text, [risk])) for text in dict.fromkeys(r.concern.mitigation for r in risk.raised))
    return Item(title=titled(risk.lead.topic), tag=risk.lead.severity, body=risk.lead, notes=tuple(notes))


def _remedy(text: str, risks: Sequence[Risk]) -> Entry:
    """A remedy that names a number takes it from its concern, so it is cited and checked as the concern is."""
    concerns = (item.concern for risk in risks for item in risk.raised if text.endswith(item.concern.mitigation))
    concern = next(concerns, None)
    if concern is None or not any(map(str.isdigit, concern.mitigation)):
        return text
    return Claim.model_validate(concern.model_dump() | {"text": text, "kind": "recommendation"})


def _question(case: Case, question: Question) -> Item:
    """A question is followed by the quotes that prompt it."""
    subjects = {asked.subject for asked in (question, *question.replaces)}
    rivals = (fact for conflict in case.ledger.conflicts if conflict.field in subjects for fact in conflict.values)
    operands = tuple(operand for fact in rivals for operand in say("{fact}", fact=fact).operands)
    evidence = question.evidence[: None if any(map(str.isdigit, question.text)) else _QUOTES_PER_QUESTION]
    prompt = Claim(
        text=question.text,
        kind="recommendation",
        evidence=evidence,
        operands=operands,
        proposed_by=question.proposed_by,
    )
    return Item(body=prompt if question.evidence else question.text, tag=question.priority)


def _day(day: date) -> str:
    return shown(day.toordinal(), "date")


def _listing(
    title: str,
    items: Iterable[Item],
    *,
    empty: str | None = None,
    first_page: bool = False,
    style: Literal["paragraphs", "bullets", "numbers"] = "bullets",
) -> Section:
    entries = tuple(items) or ((Item(body=empty),) if empty else ())
    return Section(title=title, parts=(Items(items=entries, style=style),) if entries else (), first_page=first_page)


def _request(case: Case) -> Claim:
    who = case.fact("borrower_entity") or case.fact("operator_name")
    amount = case.amount_asked()
    count, model = case.fact("gpu_count"), case.fact("gpu_model")
    if not who or not amount:
        return say("No request for a stated amount was found in the room.", kind="inference")
    text = f"{{who}} asks for {{amount}} of {'senior debt' if case.role == 'debt-senior' else 'equity'}"
    if count and model:
        return say(f"{text} towards {{count}} {{model}} GPUs.", who=who, amount=amount, count=count, model=model)
    return say(f"{text}.", who=who, amount=amount)


def _reasons(minutes: Minutes) -> Iterator[Item]:
    """The reasons for the ruling, and then any of the worst risks that are not among them."""
    concerns = {concern.text: concern for e in minutes.evaluations for concern in e.concerns}
    given = [reason.text for reason in minutes.decision.reasons]
    worst = [
        risk.lead
        for risk in minutes.risks[:_RISKS_ON_FIRST_PAGE]
        if risk.lead.text not in given and risk.lead.severity != "LOW"
    ]
    for reason in (*minutes.decision.reasons, *worst):
        concern = concerns.get(reason.text)
        notes = (("Disputed", concern.disputed_by),) if concern and concern.disputed_by else ()
        yield Item(body=reason, tag=concern and concern.severity, title=concern and titled(concern.topic), notes=notes)


def _unknowns(material: Material, case: Case) -> Iterator[Item]:
    for source in material.sources:
        if source.status != "read":
            yield Item(
                title="Not read" if source.status == "unreadable" else "Read in part",
                body=f"{source.file}: {source.reason}.",
            )
    yield from unverified(material.public)
    if unable := [expert_title(e.domain) for e in material.minutes.evaluations if e.verdict == "NEEDS_CLARIFICATION"]:
        yield Item(
            title="No final verdict", body=f"The {listed(unable)} need{'s' * (len(unable) == 1)} more information."
        )
    specs = [field_specs()[name] for name in material.not_found]
    if weighty := [lower_first(spec.label) for spec in specs if spec.weight >= _FIRST_PAGE_WEIGHT]:
        yield Item(title="Not found", body=f"No value was found for {listed(weighty)}.")


def _terms(case: Case) -> Iterator[Part]:
    rows = tuple(
        (spec.label, say("{fact}", fact=fact), _basis(case, fact))
        for name, spec in field_specs().items()
        if (fact := case.fact(name))
        and (
            spec.weight
            or name in ("spread_bps", "contract_gpu_count", "active_power_mw", "facility_drawn", "service_start_date")
        )
    )
    if rows:
        yield Grid(columns=("Term", "Adopted value", "Basis"), rows=rows)


def _basis(case: Case, fact: Fact) -> str:
    disputed = "disputed" if case.rivals(fact.field) else None
    description = (
        case.ledger.profiles[fact.file].description.removeprefix("an ").removeprefix("a ").removeprefix("the ")
    )
    return "; ".join(
        filter(
            None,
            [
                description[0].upper() + description[1:],
                fact.period,
                disputed,
                "read by a model" * (fact.proposed_by == "model"),
            ],
        )
    )


def _conflicts(case: Case) -> Iterator[Item]:
    for conflict in case.ledger.conflicts:
        notes = tuple(
            (
                "Against" if place else "Adopted",
                say("{fact}, in {where}", fact=fact, where=case.ledger.profiles[fact.file].description),
            )
            for place, fact in enumerate(conflict.values)
        )
        yield Item(title=field_specs()[conflict.field].label, body=conflict.resolution, notes=notes)


def _debate(minutes: Minutes) -> Section:
    verdicts = Grid(
        columns=("Expert", "Verdict", "Summary", "Confidence"),
        rows=tuple(
            (titled(e.domain), titled(e.verdict.lower()), e.summary, f"{e.confidence:.2f}") for e in minutes.evaluations
        ),
    )
    exchanges = tuple(map(_exchange, minutes.debate))
    quiet = (Item(body="No concern was critical and no two experts disagreed, so there was no debate."),)
    return Section(title="Verdicts and debate", parts=(verdicts, Items(items=exchanges or quiet, style="paragraphs")))


def _exchange(exchange: Exchange) -> Item:
    notes: list[tuple[str, Entry]] = [(titled(said.speaker), said.claim) for said in exchange.positions]
    notes += [("Ruling", exchange.ruling), *([("Dissent", exchange.dissent)] if exchange.dissent else [])]
    return Item(title=titled(exchange.kind), body=exchange.matter, notes=tuple(notes))


def _coverage(material: Material, case: Case) -> Section:
    def described(source: Source) -> str:
        profile = case.ledger.profiles.get(source.file)
        taken = f"Taken as {profile.description}" if profile else ""
        taken += " by a model" if profile and profile.proposed_by == "model" else ""
        return "; ".join(filter(None, [taken, source.reason]))

    files = Grid(
        columns=("File", "Status", "Note"),
        rows=tuple((s.file, s.status.capitalize(), described(s)) for s in material.sources),
    )
    notes = []
    if material.not_found:
        labels = listed(lower_first(field_specs()[name].label) for name in material.not_found)
        notes.append(
            Item(title="Not found", body=f"No value was found for {labels}. That does not mean that the room has none.")
        )
    age = (
        "They are over six months old: refresh them. "
        if (material.today - gpus().as_of).days > _STALE_REFERENCE_DAYS
        else ""
    )
    notes.append(
        Item(
            title="Reference figures",
            body=(
                "GPU cost and price ranges are estimates as "
                f"of {gpus().as_of:%B %Y}. {age}Thresholds are default credit policy."
            ),
        )
    )
    return Section(title="What was not read or found", parts=(Items(items=tuple(notes)), files))
