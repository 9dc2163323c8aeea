"""How a debate and a challenge are decided: on the authority of the evidence, never by vote."""

from collections.abc import Mapping, Sequence
from functools import partial

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.underwriting.committee.chair import View
from tieout.underwriting.committee.docket import Dispute, Matter, Raised
from tieout.underwriting.experts.assessment import evaluation_of
from tieout.underwriting.experts.rebuttal import AUTHORITY_TO_CURE, Answer, can_cure
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Concern, Evaluation, Exchange, Position, Severity, Strength
from tieout.underwriting.wording import lower_first

Evaluations = tuple[Evaluation, ...]
Hearing = tuple[Evaluations, Exchange]


def rule_on_debate(
    ledger: Ledger, evaluations: Evaluations, dispute: Dispute, against: Answer, favour: Answer
) -> Hearing:
    opposition, defender, words = dispute.opposition, dispute.opposition.domain, ledger.words
    positions = (
        Position(speaker=dispute.raised.domain, claim=against.claim),
        Position(speaker=defender, claim=favour.claim),
    )
    minute = partial(Exchange, kind="debate", matter=opposition.asked(words), positions=positions)
    if not opposition.exclusive:
        return evaluations, minute(
            outcome="both_stand", ruling=words("Both are true, and the strength does not cancel the concern.")
        )
    if against.authority < favour.authority:
        ruling = words("The strength has the better document, but it does not answer the concern, so both stand.")
        return evaluations, minute(outcome="both_stand", ruling=ruling)
    ruling = words("The concern rests on a document with no less authority, so the strength is struck out.")
    dissent = words("The {expert} counted it in the deal's favour.", expert=words.expert(defender))
    return _revised(ledger, evaluations, defender, dispute.strength, None), minute(
        outcome="upheld", ruling=ruling, dissent=dissent
    )


def rule_on_challenge(ledger: Ledger, evaluations: Evaluations, raised: Raised, answer: Answer | None) -> Hearing:
    """A severity falls only on cited counter-evidence, whatever the expert proposes."""
    concern, domain, words = raised.concern, raised.domain, ledger.words
    claims = [concern, *([answer.claim] if answer else [])]
    matter = words("Has the {topic} finding been cured?", topic=lower_first(words.titled(concern.topic)))
    minute = partial(
        Exchange, kind="challenge", matter=matter, positions=[Position(speaker=domain, claim=c) for c in claims]
    )
    stands = words("The concern stands at {severity}.", severity=words(concern.severity))
    if answer is None:
        return evaluations, minute(
            outcome="unheard", ruling=words.sentences(words("The challenge got no answer."), stands)
        )
    if answer.position == "upholds" or answer.claim.proposed_by == "model":  # That is for the chair to weigh.
        return evaluations, minute(outcome="upheld", ruling=stands)
    if not answer.claim.evidence or (answer.position == "lowers" and concern.cure == "impossible"):
        ruling = words.sentences(words("Only the paper that cures such a fault can lower it."), stands)
        return evaluations, minute(
            outcome="upheld", ruling=ruling, dissent=words("The {expert} would lower it.", expert=words.expert(domain))
        )
    if answer.position == "withdraws":
        cured = Strength(**dict(answer.claim), topic=concern.topic)
        return _revised(ledger, evaluations, domain, concern, cured), minute(
            outcome="withdrawn", ruling=words("The concern is withdrawn.")
        )
    evidence = (*concern.evidence, *answer.claim.evidence)
    lowered = concern.model_copy(update={"severity": concern.severity.lowered(), "evidence": evidence})
    ruling = words(
        "The concern is lowered to {severity}, and stays until the paper itself is seen.",
        severity=words(lowered.severity),
    )
    return _revised(ledger, evaluations, domain, concern, lowered), minute(outcome="lowered", ruling=ruling)


def rule_on_view(
    ledger: Ledger, evaluations: Evaluations, exchange: Exchange, matter: Matter, view: View, is_counter_evidence: bool
) -> Hearing:
    """The chair may strike out a strength. It may lower a concern one level, on counter-evidence, unless it is hard."""
    concern, domain, words = matter.raised.concern, matter.raised.domain, ledger.words
    if view.prevails is None:
        note = words("The chair's view changed with the order of the speakers, and was set aside.")
        return evaluations, exchange.model_copy(update={"ruling": words.sentences(exchange.ruling, note)})
    said = (Position(speaker="chair", claim=view.reasoning),) if view.reasoning else ()
    update: dict[str, object] = {"positions": (*exchange.positions, *said)}
    standing = [claim for e in evaluations for claim in (*e.concerns, *e.strengths)]
    strength = next((s for s in standing if isinstance(s, Strength) and s.text == matter.counter.text), None)
    if view.prevails == "concern" and matter.defender and strength and not _is_computed_by_rule(strength):
        evaluations = _revised(ledger, evaluations, matter.defender, strength, None)
        update |= {
            "outcome": "upheld",
            "ruling": words("The chair finds that the concern undoes the strength, which is struck out."),
        }
    elif view.prevails == "counter" and concern.is_hard:
        update["dissent"] = words("The chair would lower the concern, but no argument answers a failed check.")
    elif view.prevails == "counter" and concern in standing and not concern.disputed_by:
        changes: dict[str, object] = {"disputed_by": Claim.model_validate(matter.counter.model_dump())}
        if is_counter_evidence and (strength or not matter.defender):
            lower = concern.severity.lowered()
            changes |= {"severity": lower, "lowered_from": concern.severity}
            update |= {
                "outcome": "lowered",
                "ruling": words("On the counter-evidence, the chair lowers it to {severity}.", severity=words(lower)),
            }
        else:
            update["dissent"] = words(
                "The chair would lower the concern, but no new passage of enough authority was cited."
            )
        evaluations = _revised(ledger, evaluations, domain, concern, concern.model_copy(update=changes))
    return evaluations, exchange.model_copy(update=update)


def cites_counter_evidence(matter: Matter, evidence: Mapping[str, Evidence], ledger: Ledger) -> bool:
    """A passage in a record or better: of the same paper, a later or a stronger one.

    It must be new, unless the concern is a rule's and below CRITICAL. Rules go by wording, and can take a denial for
    the thing denied.
    """
    concern = matter.raised.concern
    grounds = [evidence[item] for item in concern.evidence]
    fault = max(map(ledger.profile_of, grounds), key=lambda profile: profile.authority, default=None)
    may_be_misread = concern.proposed_by == "rule" and concern.severity is not Severity.CRITICAL
    seen = set() if may_be_misread else {(quote.file, quote.block) for quote in grounds}
    papers = (
        ledger.profile_of(q)
        for q in map(evidence.__getitem__, matter.counter.evidence)
        if (q.file, q.block) not in seen
    )
    return fault is not None and any(
        paper.authority >= AUTHORITY_TO_CURE
        and (paper == fault or paper.authority > fault.authority or can_cure(paper, fault))
        for paper in papers
    )


def _is_computed_by_rule(strength: Strength) -> bool:
    return strength.proposed_by == "rule" and bool(strength.calculations)


def _revised(
    ledger: Ledger,
    evaluations: Sequence[Evaluation],
    domain: str,
    old: Concern | Strength,
    new: Concern | Strength | None,
) -> Evaluations:
    def revise(evaluation: Evaluation) -> Evaluation:
        claims = [new if claim == old else claim for claim in (*evaluation.concerns, *evaluation.strengths)]
        concerns, strengths = (
            [c for c in claims if isinstance(c, Concern)],
            [s for s in claims if isinstance(s, Strength)],
        )
        return evaluation_of(
            ledger, domain, [*concerns, *evaluation.waived], strengths, evaluation.open_questions, evaluation.confidence
        )

    return tuple(revise(evaluation) if evaluation.domain == domain else evaluation for evaluation in evaluations)
