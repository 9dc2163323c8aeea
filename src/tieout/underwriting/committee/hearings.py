"""How a debate and a challenge are decided: on the authority of the evidence, never by vote."""

from collections.abc import Sequence
from functools import partial

from tieout.underwriting.committee.docket import Dispute, Raised
from tieout.underwriting.experts.assessment import evaluation_of
from tieout.underwriting.experts.rebuttal import Answer
from tieout.underwriting.packet import Concern, Evaluation, Exchange, Position, Strength
from tieout.underwriting.wording import expert_title, lower_first, titled

Evaluations = tuple[Evaluation, ...]
Hearing = tuple[Evaluations, Exchange]


def rule_on_debate(evaluations: Evaluations, dispute: Dispute, against: Answer, favour: Answer) -> Hearing:
    opposition, defender = dispute.opposition, dispute.opposition.domain
    positions = (
        Position(speaker=dispute.raised.domain, claim=against.claim),
        Position(speaker=defender, claim=favour.claim),
    )
    minute = partial(Exchange, kind="debate", matter=opposition.matter, positions=positions)
    if not opposition.exclusive:
        return evaluations, minute(
            outcome="both_stand", ruling="Both are true, and the strength does not cancel the concern."
        )
    if against.authority < favour.authority:
        ruling = "The strength has the better document, but it does not answer the concern, so both stand."
        return evaluations, minute(outcome="both_stand", ruling=ruling)
    ruling = "The concern rests on a document with no less authority, so the strength is struck out."
    dissent = f"The {expert_title(defender)} counted it in the deal's favour."
    return _revised(evaluations, defender, dispute.strength, None), minute(
        outcome="upheld", ruling=ruling, dissent=dissent
    )


def rule_on_challenge(evaluations: Evaluations, raised: Raised, answer: Answer | None) -> Hearing:
    """A severity falls only on cited counter-evidence, whatever the expert proposes."""
    concern, domain = raised.concern, raised.domain
    claims = [concern, *([answer.claim] if answer else [])]
    matter = f"Has the {lower_first(titled(concern.topic))} finding been cured?"
    minute = partial(
        Exchange, kind="challenge", matter=matter, positions=[Position(speaker=domain, claim=c) for c in claims]
    )
    stands = f"The concern stands at {concern.severity}."
    if answer is None:
        return evaluations, minute(outcome="unheard", ruling=f"The challenge got no answer. {stands}")
    if answer.position == "upholds":
        return evaluations, minute(outcome="upheld", ruling=stands)
    if not answer.claim.evidence or (answer.position == "lowers" and concern.cure == "impossible"):
        ruling = f"Only the paper that cures such a fault can lower it. {stands}"
        return evaluations, minute(
            outcome="upheld", ruling=ruling, dissent=f"The {expert_title(domain)} would lower it."
        )
    if answer.position == "withdraws":
        cured = Strength(**dict(answer.claim), topic=concern.topic)
        return _revised(evaluations, domain, concern, cured), minute(
            outcome="withdrawn", ruling="The concern is withdrawn."
        )
    evidence = (*concern.evidence, *answer.claim.evidence)
    lowered = concern.model_copy(update={"severity": concern.severity.lowered(), "evidence": evidence})
    ruling = f"The concern is lowered to {lowered.severity}, and stays until the paper itself is seen."
    return _revised(evaluations, domain, concern, lowered), minute(outcome="lowered", ruling=ruling)


def _revised(
    evaluations: Sequence[Evaluation], domain: str, old: Concern | Strength, new: Concern | Strength | None
) -> Evaluations:
    def revise(evaluation: Evaluation) -> Evaluation:
        claims = [new if claim == old else claim for claim in (*evaluation.concerns, *evaluation.strengths)]
        concerns, strengths = (
            [c for c in claims if isinstance(c, Concern)],
            [s for s in claims if isinstance(s, Strength)],
        )
        return evaluation_of(domain, concerns, strengths, evaluation.open_questions, evaluation.confidence)

    return tuple(revise(evaluation) if evaluation.domain == domain else evaluation for evaluation in evaluations)
