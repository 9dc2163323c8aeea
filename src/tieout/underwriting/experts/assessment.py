"""Running one expert's checks, and the verdict that follows from them."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.runtime.actions import Failure
from tieout.store.database import Store
from tieout.tools.documents import open_collection
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Check, Result, ask
from tieout.underwriting.extraction.adoption import open_ledger
from tieout.underwriting.packet import Concern, Evaluation, Question, Role, Severity, Strength, Verdict
from tieout.underwriting.reference import gravity
from tieout.underwriting.terms import Incomputable
from tieout.underwriting.wording import listed, lower_first, titled

UNKNOWN_DOMAIN = {"unknown_domain": "No expert has that name."}
_LEAST_CONFIDENCE_TO_PASS = 0.4
_LIGHTER_FOR_EQUITY = ("assignment_restricted", "prior_lien", "tenor_mismatch")
_HEAVIER_FOR_EQUITY = ("depreciation_aggressive", "earnings_quality")


class CheckRequest(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    domain: str
    role: Role
    leads: tuple[Evidence, ...] = ()


class Assessment(BaseModel, frozen=True):
    concerns: tuple[Concern, ...]
    strengths: tuple[Strength, ...]
    questions: tuple[Question, ...]
    evidence: tuple[Evidence, ...]


def open_case(library: Library, store: Store, ledger_id: str, role: Role, leads: Sequence[Evidence] = ()) -> Case:
    ledger = open_ledger(store, ledger_id)
    return Case(ledger, open_collection(library, ledger.collection), role, leads)


def run_checks(library: Library, store: Store, request: CheckRequest) -> Assessment:
    """Run one expert's checks on the ledger, on the documents that they belong to, and on any search hits given."""
    if request.domain not in EXPERTS:
        raise Failure("unknown_domain", f"there is no expert named {request.domain}")
    case = open_case(library, store, request.ledger, request.role, request.leads)
    results = [result for check in EXPERTS[request.domain].checks for result in _results(check, case)]
    concerns = [for_role(result, request.role) for result in results if isinstance(result, Concern)]
    questions: dict[str, Question] = {}
    for question in sorted((r for r in results if isinstance(r, Question)), key=lambda q: -q.priority.weight):
        questions.setdefault(question.subject, question)
    return Assessment(
        concerns=tuple(sorted(concerns, key=gravity)),
        strengths=tuple(result for result in results if isinstance(result, Strength)),
        questions=tuple(questions.values()),
        evidence=tuple(case.quoted.values()),
    )


def _results(check: Check, case: Case) -> Iterator[Result]:
    try:
        yield from check(case)
    except Incomputable as cause:
        name = check.__name__.replace("_", " ")
        yield ask(f"The {name} check could not be made, because {cause}. Please explain the figures.", HIGH, name)


def for_role(concern: Concern, role: Role) -> Concern:
    if role != "equity":
        return concern
    severity = concern.severity
    if concern.topic in _LIGHTER_FOR_EQUITY:
        severity = severity.lowered()
    elif concern.topic in _HEAVIER_FOR_EQUITY and not severity.reaches(HIGH):
        severity = HIGH if severity is MEDIUM else MEDIUM
    remedy = concern.mitigation.replace("Lender", "Investor").replace("lender", "investor")
    return concern.model_copy(
        update={"severity": severity, "mitigation": re.sub("the (first )?draw", "closing", remedy)}
    )


def evaluation_of(
    domain: str,
    concerns: Sequence[Concern],
    strengths: Sequence[Strength],
    questions: Sequence[Question],
    confidence: float,
) -> Evaluation:
    findings = [concern for concern in concerns if concern.is_finding]
    return Evaluation(
        domain=domain,
        verdict=_verdict(findings, strengths, questions, confidence),
        summary=_summary(findings, strengths, questions),
        confidence=confidence,
        strengths=tuple(strengths),
        concerns=tuple(concerns),
        open_questions=tuple(questions),
    )


def _verdict(
    findings: Sequence[Concern], strengths: Sequence[Strength], questions: Sequence[Question], confidence: float
) -> Verdict:
    if any(concern.severity is Severity.CRITICAL for concern in findings):
        return "FAIL"
    has_run = findings or any(strength.proposed_by == "rule" for strength in strengths)  # Praise alone passes nothing.
    if not has_run or any(question.priority.reaches(HIGH) for question in questions):
        return "NEEDS_CLARIFICATION"
    if any(concern.severity.reaches(MEDIUM) for concern in findings):
        return "PASS_WITH_CONDITIONS"
    return "PASS" if confidence >= _LEAST_CONFIDENCE_TO_PASS else "NEEDS_CLARIFICATION"


def _summary(findings: Sequence[Concern], strengths: Sequence[Strength], questions: Sequence[Question]) -> str:
    if not findings and not strengths:
        return "None of its checks had the inputs to run."
    topics = dict.fromkeys(lower_first(titled(concern.topic)) for concern in findings)
    parts = [
        f"Raises {listed(topics)}" if topics else "No finding",
        f"{len(strengths)} passed",
        f"{len(questions)} open",
    ]
    return "; ".join(part for part in parts if not part.startswith("0")) + "."
