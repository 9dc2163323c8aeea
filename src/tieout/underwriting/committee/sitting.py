"""Where the committee's sitting stands, and how each hearing moves it on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from tieout.evidence.quotes import Evidence
from tieout.models.proposals import Tally
from tieout.underwriting.committee.alternatives import Alternatives
from tieout.underwriting.committee.chair import Views
from tieout.underwriting.committee.covenants import Structure
from tieout.underwriting.committee.docket import Dispute, Matter, Raised, Risk, disputes
from tieout.underwriting.committee.hearings import (
    cites_counter_evidence,
    rule_on_challenge,
    rule_on_debate,
    rule_on_view,
)
from tieout.underwriting.experts.case import CRITICAL
from tieout.underwriting.experts.rebuttal import Answer, Challenge
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.packet import Decision, Evaluation, Exchange, Question

CHALLENGES_PER_ROUND = 6
_ARGUED_CHALLENGES = 3  # In the first round. Each may cost two calls to a model.
Phase = Literal[
    "aggregate", "synthesise", "challenge", "debate", "deliberate", "reflect", "test", "pose questions", "done"
]


@dataclass(frozen=True)
class State:
    evaluations: tuple[Evaluation, ...]
    evidence: tuple[Evidence, ...]
    room: Extraction
    unread: tuple[Question, ...]
    to_challenge: tuple[Raised, ...]
    todo: tuple[Phase, ...] = ("aggregate", "synthesise", "reflect")
    risks: tuple[Risk, ...] = ()
    decision: Decision | None = None
    debate: tuple[Exchange, ...] = ()
    debated: frozenset[str] = frozenset()
    rounds: int = 0
    has_model: bool = False
    for_the_chair: tuple[Matter, ...] = ()
    tally: Tally = field(default_factory=Tally)
    alternatives: Alternatives | None = None
    structure: Structure | None = None

    @property
    def challenges(self) -> list[tuple[str, Challenge]]:
        """This round's, each with the expert who is to answer it."""
        batch = self.to_challenge[:CHALLENGES_PER_ROUND]
        open_to_argument = [r for r in batch if r.concern.severity is CRITICAL and not r.concern.is_hard]
        argued = open_to_argument[:_ARGUED_CHALLENGES] if self.has_model and self.rounds == 1 else []
        return [(r.domain, Challenge(concern=r.concern, may_argue=r in argued)) for r in batch]

    @property
    def to_debate(self) -> list[Dispute]:
        waiting = {raised.concern.topic for raised in self.to_challenge}
        return [
            d
            for d in disputes(self.evaluations)
            if d.opposition.asked(self.room.ledger.words) not in self.debated and d.opposition.concern not in waiting
        ]


def after_challenges(state: State, answers: Sequence[Answer | None]) -> State:
    for raised, answer in zip(state.to_challenge, answers, strict=False):
        evaluations, exchange = rule_on_challenge(state.room.ledger, state.evaluations, raised, answer)
        if answer and answer.claim.proposed_by == "model":
            matter = Matter(exchange=len(state.debate), question=exchange.matter, raised=raised, counter=answer.claim)
            state = replace(state, for_the_chair=(*state.for_the_chair, matter))
        state = replace(state, tally=state.tally + (answer.tally if answer else Tally()))
        evidence = (*state.evidence, *(answer.evidence if answer else ()))
        state = replace(state, evaluations=evaluations, debate=(*state.debate, exchange), evidence=evidence)
    return replace(state, to_challenge=state.to_challenge[len(answers) :])


def after_debates(state: State, answers: Sequence[Answer | None]) -> State:
    for dispute, against, favour in zip(state.to_debate, answers[::2], answers[1::2], strict=True):
        if against and favour:
            evaluations, exchange = rule_on_debate(state.room.ledger, state.evaluations, dispute, against, favour)
            matter = Matter(
                exchange=len(state.debate), question=exchange.matter, raised=dispute.raised, counter=favour.claim,
                defender=dispute.opposition.domain,
            )  # fmt: skip
            state = replace(
                state,
                for_the_chair=(*state.for_the_chair, matter),
                evaluations=evaluations,
                debate=(*state.debate, exchange),
                debated=state.debated | {exchange.matter},
            )
    return state


def after_deliberating(state: State, heard: Views) -> State:
    evaluations, debate, ledger = state.evaluations, list(state.debate), state.room.ledger
    evidence = ledger.evidence | {quote.id: quote for quote in state.evidence}
    for at, view in heard.views.items():
        matter = state.for_the_chair[at]
        is_cited = cites_counter_evidence(matter, evidence, ledger)
        evaluations, debate[matter.exchange] = rule_on_view(
            ledger, evaluations, debate[matter.exchange], matter, view, is_cited
        )
    return replace(
        state, evaluations=evaluations, debate=tuple(debate), for_the_chair=(), tally=state.tally + heard.tally
    )
