"""The memo's sections, in the order in which a committee reads them."""

from collections.abc import Iterator, Sequence
from datetime import date

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.document import Source
from tieout.evidence.report import Entry, Item, Report
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.committee.docket import Risk
from tieout.underwriting.experts.assessment import open_case
from tieout.underwriting.experts.case import Case
from tieout.underwriting.memo import deal_terms, disputes
from tieout.underwriting.memo.cash_flow import credit_sections, model_inputs
from tieout.underwriting.memo.coverage import coverage, unknowns
from tieout.underwriting.memo.figures import key_figures
from tieout.underwriting.memo.parts import listing
from tieout.underwriting.memo.public import public_items, unverified
from tieout.underwriting.packet import Question
from tieout.underwriting.public_record import PublicRecord
from tieout.underwriting.topics import topics
from tieout.underwriting.wording import Words

UNKNOWNS = "Not established"
_RISKS_ON_FIRST_PAGE = 3
_QUOTES_PER_QUESTION = 4


class Material(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    room_name: str
    today: date
    minutes: Minutes
    questions: tuple[Question, ...]
    sources: tuple[Source, ...]
    not_found: tuple[str, ...]
    public: PublicRecord


def draft_memo(library: Library, store: Store, material: Material) -> Report:
    """Write the committee memo from the ledger, the committee's minutes and the questions."""
    case, minutes = open_case(library, store, material.ledger), material.minutes
    words, decision = case.words, minutes.decision
    conditions = "Conditions before funding" if decision.ruling.startswith("APPROVE") else "What would reopen the case"
    open_matters = [*unknowns(case, minutes, material.sources, material.not_found), *unverified(words, material.public)]
    covenants = () if decision.ruling == "DECLINE" else minutes.structure.covenants
    strengths = (Item(title=words(topics()[s.topic].matter), body=s) for e in minutes.evaluations for s in e.strengths)
    sections = [
        listing(words("Reasons"), _reasons(words, minutes), first_page=True, style="numbers"),
        key_figures(case),
        listing(
            words(conditions),
            (Item(body=_remedy(text, minutes.risks)) for text in decision.conditions),
            first_page=True,
            style="numbers",
        ),
        disputes.analysts_changes(case, minutes),
        listing(words(UNKNOWNS), open_matters, first_page=True),
        listing(
            words("Risks"),
            (risk_item(words, risk) for risk in minutes.risks),
            empty=words("No check raised a finding."),
            style="paragraphs",
        ),
        deal_terms.terms(case),
        deal_terms.trend(case),
        deal_terms.funding(case),
        *credit_sections(case),
        listing(
            words("Investor's rights") if case.role == "equity" else words("Proposed covenants"),
            (Item(title=covenant.name, body=covenant) for covenant in covenants),
        ),
        listing(words("Checks that passed"), strengths),
        disputes.debate(words, minutes),
        disputes.conflicts(case, minutes),
        listing(words("Questions for the operator"), (_question(case, q) for q in material.questions), style="numbers"),
        listing(words("Public record"), public_items(words, material.public), style="paragraphs"),
        model_inputs(case),
        coverage(case, material.sources, material.not_found, material.today),
    ]
    name = case.fact("operator_name") or case.fact("borrower_entity")
    return Report(
        language=words.language,
        title=str(name.value) if name else material.room_name,
        subtitle=" · ".join(_subtitle(case, material.today)),
        verdict=decision.ruling,
        lead=(_request(case),),
        basis=decision.basis,
        sections=tuple(section for section in sections if section.parts),
        evidence=(*case.ledger.evidence.values(), *minutes.evidence, *material.public.evidence, *case.quoted.values()),
        titles={source.url: source.title for check in material.public.checks for source in check.sources},
    )


def risk_item(words: Words, risk: Risk) -> Item:
    concerns = [item.concern for item in risk.raised]
    notes: list[tuple[str, Entry]] = [(words("Also"), concern) for concern in concerns[1:]]
    notes += ((words("Disputed"), concern.disputed_by) for concern in concerns if concern.disputed_by)
    notes += [(words("Why it matters"), concern.why) for concern in concerns if concern.why][:1]
    notes += ((words("Remedy"), _remedy(text, [risk])) for text in dict.fromkeys(c.mitigation for c in concerns))
    return Item(title=words.titled(risk.lead.topic), tag=risk.lead.severity, body=risk.lead, notes=tuple(notes))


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
    values = [case.say("{fact}", fact=fact) for fact in rivals]
    evidence = question.evidence[: None if any(map(str.isdigit, question.text)) else _QUOTES_PER_QUESTION]
    prompt = Claim(
        text=question.text,
        kind="recommendation",
        evidence=evidence,
        operands=tuple(operand for value in values for operand in value.operands),
        calculations=tuple(step for value in values for step in value.calculations),
        proposed_by=question.proposed_by,
    )
    return Item(body=prompt if question.evidence else question.text, tag=question.priority)


def _subtitle(case: Case, today: date) -> Iterator[str]:
    words = case.words
    if case.ledger.is_company_only:
        yield words("Credit profile")
    else:
        yield words("Equity committee memo") if case.role == "equity" else words("Senior debt committee memo")
    yield words("written {day}", day=words.day(today))
    if dates := [
        profile.dated for profile in case.ledger.profiles.values() if profile.dated and profile.form != "deck"
    ]:
        yield words("latest document {day}", day=words.day(max(dates)))


def _request(case: Case) -> Claim:
    who, amount = case.fact("borrower_entity") or case.fact("operator_name"), case.amount_asked()
    count, model = case.fact("gpu_count"), case.fact("gpu_model")
    if not who or not amount:
        return case.say("No request for a stated amount was found in the room.")
    money = case.words("senior debt") if case.role == "debt-senior" else case.words("equity")
    if count and model:
        text = "{who} asks for {amount} of {money} towards {count} {model} GPUs."
        return case.say(text, who=who, amount=amount, money=money, count=count, model=model)
    return case.say("{who} asks for {amount} of {money}.", who=who, amount=amount, money=money)


def _reasons(words: Words, minutes: Minutes) -> Iterator[Item]:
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
        notes = ((words("Disputed"), concern.disputed_by),) if concern and concern.disputed_by else ()
        yield Item(
            body=reason, tag=concern and concern.severity, title=concern and words.titled(concern.topic), notes=notes
        )
