"""Running one expert's checks, and the verdict that follows from them."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.runtime.actions import Failure
from tieout.store.database import Store
from tieout.tools.documents import open_collection
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.case import HIGH, MEDIUM, Case, Check, Result
from tieout.underwriting.extraction.adoption import open_ledger
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Concern, Evaluation, Question, Role, Severity, Strength, Verdict
from tieout.underwriting.terms import Incomputable, NoExchangeRate
from tieout.underwriting.topics import gravity
from tieout.underwriting.wording import Words, lower_first

UNKNOWN_DOMAIN = {"unknown_domain": "No expert has that name."}
_LEAST_CONFIDENCE_TO_PASS = 0.4
_LIGHTER_FOR_EQUITY = ("assignment_restricted", "prior_lien", "tenor_mismatch")
_HEAVIER_FOR_EQUITY = ("depreciation_aggressive", "earnings_quality")


class CheckRequest(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    domain: str
    leads: tuple[Evidence, ...] = ()


class Assessment(BaseModel, frozen=True):
    concerns: tuple[Concern, ...]
    strengths: tuple[Strength, ...]
    questions: tuple[Question, ...]
    evidence: tuple[Evidence, ...]
    rules: dict[str, str] = Field(default={}, description="For each text, the check that wrote it.")


def open_case(library: Library, store: Store, ledger_id: str, leads: Sequence[Evidence] = ()) -> Case:
    ledger = open_ledger(store, ledger_id)
    return Case(ledger, open_collection(library, ledger.collection), leads)


def run_checks(library: Library, store: Store, request: CheckRequest) -> Assessment:
    """Run one expert's checks on the ledger, on the documents that they belong to, and on any search hits given."""
    if request.domain not in EXPERTS:
        raise Failure("unknown_domain", f"there is no expert named {request.domain}")
    return assessed(open_case(library, store, request.ledger, request.leads), request.domain)


def assessed(case: Case, domain: str) -> Assessment:
    expert = EXPERTS[domain]
    checks = expert.checks if case.ledger.is_company_only else (*expert.deal_checks, *expert.checks)
    made = [(check, result) for check in checks for result in _results(check, case)]
    results = [result for _, result in made]
    concerns = [for_role(result, case.role) for result in results if isinstance(result, Concern)]
    questions: dict[str, Question] = {}
    for question in sorted((r for r in results if isinstance(r, Question)), key=lambda q: -q.priority.weight):
        questions.setdefault(question.subject, question)
    return Assessment(
        concerns=tuple(sorted(concerns, key=gravity)),
        strengths=tuple(result for result in results if isinstance(result, Strength)),
        questions=tuple(questions.values()),
        evidence=tuple(case.quoted.values()),
        rules={result.text: f"{domain}.{check.__name__.lstrip('_')}" for check, result in made},
    )


def _results(check: Check, case: Case) -> Iterator[Result]:
    try:
        yield from check(case)
    except NoExchangeRate as lack:
        yield case.ask_for_a_rate(lack.currencies, HIGH)
    except Incomputable as cause:
        text = "A check could not be made, because `{divisor}` is zero. Please explain the figures."
        yield case.ask(text, HIGH, check.__name__, divisor=str(cause))


def for_role(concern: Concern, role: Role) -> Concern:
    if role != "equity":
        return concern
    severity = concern.severity
    if concern.topic in _LIGHTER_FOR_EQUITY:
        severity = severity.lowered()
    elif concern.topic in _HEAVIER_FOR_EQUITY and not severity.reaches(HIGH):
        severity = HIGH if severity is MEDIUM else MEDIUM
    return concern.model_copy(update={"severity": severity})


def evaluation_of(
    ledger: Ledger,
    domain: str,
    concerns: Sequence[Concern],
    strengths: Sequence[Strength],
    questions: Sequence[Question],
    confidence: float,
) -> Evaluation:
    """What the analyst has waived is set apart, and counts for nothing."""
    concerns, waived = ledger.mandate.overrides.parted(concerns)
    findings = [concern for concern in concerns if concern.is_finding]
    return Evaluation(
        domain=domain,
        verdict=_verdict(findings, bool(waived), strengths, questions, confidence),
        summary=_summary(ledger.words, findings, waived, strengths, questions),
        confidence=confidence,
        strengths=tuple(strengths),
        concerns=tuple(concerns),
        open_questions=tuple(questions),
        waived=tuple(waived),
    )


def _verdict(
    findings: Sequence[Concern],
    has_waived: bool,
    strengths: Sequence[Strength],
    questions: Sequence[Question],
    confidence: float,
) -> Verdict:
    if any(concern.severity is Severity.CRITICAL for concern in findings):
        return "FAIL"
    # A model's praise alone passes nothing.
    has_run = findings or has_waived or any(strength.proposed_by == "rule" for strength in strengths)
    if not has_run or any(question.priority.reaches(HIGH) for question in questions):
        return "NEEDS_CLARIFICATION"
    if any(concern.severity.reaches(MEDIUM) for concern in findings):
        return "PASS_WITH_CONDITIONS"
    return "PASS" if confidence >= _LEAST_CONFIDENCE_TO_PASS else "NEEDS_CLARIFICATION"


def _summary(
    words: Words,
    findings: Sequence[Concern],
    waived: Sequence[Concern],
    strengths: Sequence[Strength],
    questions: Sequence[Question],
) -> str:
    if not findings and not strengths and not waived:
        return words("None of its checks had the inputs to run.")
    topics = dict.fromkeys(lower_first(words.titled(concern.topic)) for concern in findings)
    counts = {"{count} passed": len(strengths), "{count} waived": len(waived), "{count} open": len(questions)}
    said = words.clauses(
        words("Raises {topics}", topics=words.listed(topics)) if topics else words("No finding"),
        *(words(template, count=count) for template, count in counts.items() if count),
    )
    return words("{said}.", said=said)
