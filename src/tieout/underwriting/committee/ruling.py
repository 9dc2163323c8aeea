"""The ruling that follows from the findings. The first rule that matches applies."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.store.database import Store
from tieout.underwriting.committee.docket import Risk, merged
from tieout.underwriting.experts.case import CRITICAL, HIGH, MEDIUM
from tieout.underwriting.experts.cover import UNCOMPUTED
from tieout.underwriting.extraction.adoption import open_ledger
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Concern, Conflict, Decision, Evaluation, Question, Ruling
from tieout.underwriting.topics import gravity, topics
from tieout.underwriting.wording import Words, lower_first

_REASONS = 3
# One customer is how most of these deals are built, so it sizes conditions and never stops one.
_USUAL = "customer_concentration"
_LEADING_STRENGTHS = ("unsigned_revenue", "weak_debt_cover", "tenor_mismatch", "high_leverage", "funding_gap")


class Record(BaseModel, frozen=True, extra="forbid"):
    """What is before the committee."""

    ledger: str
    evaluations: tuple[Evaluation, ...]
    unread: tuple[Question, ...]


def apply_ruling_rules(store: Store, record: Record) -> Decision:
    """Give the ruling, reasons and conditions that follow from the findings and open questions."""
    return decide(open_ledger(store, record.ledger), record.evaluations, record.unread)


def decide(ledger: Ledger, evaluations: Sequence[Evaluation], unread: Sequence[Question]) -> Decision:
    risks, words, limits = merged(evaluations), ledger.words, ledger.mandate.settings.limits
    questions = [*unread, *(question for e in evaluations for question in e.open_questions)]
    missing = [concern for e in evaluations for concern in e.concerns if not concern.is_finding]
    pressing = [question for question in questions if question.priority.reaches(HIGH)]
    ruling, basis = _ruling([risk.lead for risk in risks], missing, pressing, limits)
    if ruling.startswith("APPROVE") and (doubt := _doubt(risks, evaluations, ledger)):
        ruling, basis = "DEFER", doubt
    serious = [risk.lead for risk in risks if risk.lead.severity.reaches(MEDIUM)]
    strengths = sorted(
        (s for e in evaluations for s in e.strengths),
        key=lambda s: (s.proposed_by == "model", (*_LEADING_STRENGTHS, s.topic).index(s.topic)),
    )
    reasons: Sequence[Claim]
    if ruling in ("DEFER", "DECLINE"):
        reasons = sorted([*serious, *(missing[:1] if serious else missing)], key=gravity)
        reasons = sorted(reasons, key=lambda concern: not _is_past_cure(concern))
    else:
        reasons = [*strengths[: _REASONS - bool(serious)], *serious]
    is_conditional = ruling == "APPROVE_WITH_CONDITIONS"
    findings = [item.concern for risk in risks for item in risk.raised]
    to_cure = [concern for concern in findings if concern.severity.reaches(MEDIUM if is_conditional else HIGH)]
    conditions = [
        *(concern.mitigation for concern in missing),
        *_remedies(words, to_cure),
        *(
            words("Open question: {question}", question=question.text)
            for question in pressing
            if is_conditional or (ruling == "DEFER" and not missing)
        ),
        *(_reconciling(ledger, c) for c in _unexplained(risks, evaluations, ledger) if ruling == "DEFER"),
    ]
    plain = tuple(Claim.model_validate(reason.model_dump()) for reason in reasons[:_REASONS])
    return Decision(ruling=ruling, basis=words(basis), reasons=plain, conditions=tuple(dict.fromkeys(conditions)))


def _remedies(words: Words, concerns: Sequence[Concern]) -> Iterator[str]:
    """Each once, under all the matters that it cures."""
    for remedy in dict.fromkeys(concern.mitigation for concern in concerns):
        first, *others = dict.fromkeys(words(topics()[c.topic].matter) for c in concerns if c.mitigation == remedy)
        yield words("{matter}: {remedy}", matter=words.listed([first, *map(lower_first, others)]), remedy=remedy)


def _reconciling(ledger: Ledger, conflict: Conflict) -> str:
    words = ledger.words
    adopted, rival = (words(ledger.paper_of(fact)) for fact in conflict.values[:2])
    label = words(field_specs()[conflict.field].label)
    if adopted == rival:
        return words("{label}: Operator to reconcile the conflicting figures.", label=label)
    return words("{label}: Operator to reconcile {rival} with {adopted}.", label=label, rival=rival, adopted=adopted)


def _ruling(
    findings: Sequence[Concern], missing: Sequence[Concern], pressing: Sequence[Question], limits: Mapping[str, float]
) -> tuple[Ruling, str]:
    critical = [concern for concern in findings if concern.severity is CRITICAL]
    if any(map(_is_past_cure, critical)):
        return "DECLINE", "A critical finding cannot be cured before funding."
    if sum(concern.proposed_by == "rule" for concern in critical) >= limits["critical_causes_to_decline"]:
        return "DECLINE", "There are critical findings from several separate causes."
    grave = [c for c in findings if c.severity.reaches(HIGH) and c.proposed_by == "rule" and c.topic != _USUAL]
    if any(concern in grave for concern in critical) and len(grave) >= limits["faults_to_decline"]:
        return (
            "DECLINE",
            "A critical finding stands among so many high risks that curing them would make a different deal.",
        )
    if any(concern.cure == "reopens" for concern in critical):
        return "DEFER", "A critical finding leaves the numbers unknown until it is cured."
    if missing:
        return "DEFER", "An input that a decision needs was not found."
    if pressing or any(concern.severity.reaches(MEDIUM) for concern in findings):
        return "APPROVE_WITH_CONDITIONS", "Each finding and open question can be met by a condition before funding."
    return "APPROVE", "No finding is above low, and no pressing question is open."


def _is_past_cure(claim: Claim) -> bool:
    return isinstance(claim, Concern) and claim.severity is CRITICAL and claim.cure == "impossible"


def _doubt(risks: Sequence[Risk], evaluations: Sequence[Evaluation], ledger: Ledger) -> str | None:
    """Why not to approve a deal that no rule has stopped. Rules miss things, and a troubled room hides more."""
    limits, subjects = ledger.mandate.settings.limits, {q.subject for e in evaluations for q in e.open_questions}
    if UNCOMPUTED in subjects and ledger.mandate.role == "debt-senior":
        return "Debt cover could not be computed, and no loan is approved without it."
    if any(r.concern.capped and r.concern.cure != "condition" for risk in risks for r in risk.raised):
        return "A finding is critical unless the assumptions behind it are wrong."
    lowered = [r.concern for risk in risks for r in risk.raised if r.concern.lowered_from is CRITICAL]
    if any(concern.cure == "reopens" and concern.proposed_by == "rule" for concern in lowered):
        return "A critical finding was lowered on a model's reading, which a person must confirm."
    high = [r for r in risks if r.lead.severity.reaches(HIGH) and r.lead.topic != _USUAL]
    if len(high) >= limits["faults_to_defer"]:
        return "Too many separate high risks are open to leave them to conditions."
    if sum(e.verdict == "NEEDS_CLARIFICATION" for e in evaluations) >= limits["unable_experts_to_defer"]:
        return "Too many experts lacked their inputs for an approval to mean anything."
    return None


def _unexplained(risks: Sequence[Risk], evaluations: Sequence[Evaluation], ledger: Ledger) -> list[Conflict]:
    """The conflicts that are not already the ground of one of the risks, or of a concern that was waived."""
    concerns = [*(r.concern for risk in risks for r in risk.raised), *(c for e in evaluations for c in e.waived)]
    cited = {item for concern in concerns for item in concern.evidence}
    return [conflict for conflict in ledger.conflicts if not cited & set(conflict.values[1].evidence)]
