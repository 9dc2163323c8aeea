"""How a debate and a challenge are decided: on the authority of the evidence, never by vote."""

from collections.abc import Sequence

from tieout.underwriting.committee.docket import Dispute, Raised
from tieout.underwriting.experts.assessment import evaluation_of
from tieout.underwriting.experts.rebuttal import Answer
from tieout.underwriting.packet import Concern, Evaluation, Exchange, Strength
from tieout.underwriting.wording import expert_title, lower_first, titled

Evaluations = tuple[Evaluation, ...]


def rule_on_debate(
    evaluations: Evaluations, dispute: Dispute, against: Answer, favour: Answer
) -> tuple[Evaluations, Exchange]:
    critic, defender = dispute.raised.domain, dispute.opposition.domain
    positions = ((critic, against.claim), (defender, favour.claim))
    if dispute.opposition.exclusive and against.authority >= favour.authority:
        ruling = "The concern rests on a document with no less authority, so the strength is struck out."
        dissent = f"The {expert_title(defender)} counted it in the deal's favour."
        exchange = Exchange(
            kind="debate",
            matter=dispute.opposition.matter,
            positions=positions,
            outcome="upheld",
            ruling=ruling,
            dissent=dissent,
        )
        return _revised(evaluations, defender, dispute.strength, None), exchange
    ruling = "Both are true, and the strength does not cancel the concern."
    if dispute.opposition.exclusive:
        ruling = "The strength has the better document, but it does not answer the concern, so both stand."
    return evaluations, Exchange(
        kind="debate", matter=dispute.opposition.matter, positions=positions, outcome="both_stand", ruling=ruling
    )


def rule_on_challenge(evaluations: Evaluations, raised: Raised, answer: Answer | None) -> tuple[Evaluations, Exchange]:
    """A severity falls only on cited counter-evidence, whatever the expert proposes."""
    concern, expert = raised.concern, expert_title(raised.domain)
    matter = f"Has the {lower_first(titled(concern.topic))} finding been cured?"
    if answer is None:
        return evaluations, Exchange(
            kind="challenge",
            matter=matter,
            positions=(),
            outcome="unheard",
            ruling="The challenge got no answer, so the concern stands.",
        )
    positions = ((raised.domain, answer.claim),)
    if answer.position == "upholds" or not answer.claim.evidence:
        dissent = None if answer.position == "upholds" else f"The {expert} would give way, but cited nothing."
        return evaluations, Exchange(
            kind="challenge",
            matter=matter,
            positions=positions,
            outcome="upheld",
            ruling=f"The concern stands at {concern.severity}.",
            dissent=dissent,
        )
    if answer.position == "withdraws":
        exchange = Exchange(
            kind="challenge",
            matter=matter,
            positions=((raised.domain, concern), *positions),
            outcome="withdrawn",
            ruling="The concern is withdrawn.",
        )
        return _revised(
            evaluations, raised.domain, concern, Strength(**dict(answer.claim), topic=concern.topic)
        ), exchange
    if concern.cure == "none":
        ruling = f"The concern stands at {concern.severity}: a fault of this kind is not lowered on a report."
        return evaluations, Exchange(
            kind="challenge",
            matter=matter,
            positions=positions,
            outcome="upheld",
            ruling=ruling,
            dissent=f"The {expert} would lower it.",
        )
    lowered = concern.model_copy(
        update={"severity": concern.severity.lowered(), "evidence": (*concern.evidence, *answer.claim.evidence)}
    )
    ruling = f"The concern is lowered to {lowered.severity}, and stays until the paper itself is seen."
    exchange = Exchange(kind="challenge", matter=matter, positions=positions, outcome="lowered", ruling=ruling)
    return _revised(evaluations, raised.domain, concern, lowered), exchange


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
