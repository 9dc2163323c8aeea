"""The committee agent: aggregate, synthesise, challenge, debate, test the ruling, and pose questions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from tieout.evidence.quotes import Evidence
from tieout.models.proposals import Tally
from tieout.runtime.actions import (
    Action,
    Done,
    Follow,
    Message,
    MessageKind,
    Outcome,
    Reflect,
    Reflection,
    Send,
    ToolCall,
    call,
)
from tieout.runtime.agent import Context, Task
from tieout.underwriting.committee.alternatives import Alternatives
from tieout.underwriting.committee.chair import Chair, Views
from tieout.underwriting.committee.covenants import Structure
from tieout.underwriting.committee.docket import Raised, Risk, disputes, merged
from tieout.underwriting.committee.ruling import Record
from tieout.underwriting.committee.sitting import State, after_challenges, after_debates, after_deliberating
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.agent import Opinion
from tieout.underwriting.experts.case import HIGH
from tieout.underwriting.experts.rebuttal import Answer
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.packet import Concern, Decision, Evaluation, Exchange, Question
from tieout.underwriting.topics import topics

GATE = 90
ROUNDS = 2
_FILES_NAMED = 5


class Evaluations(BaseModel, frozen=True, extra="forbid"):
    evaluations: tuple[Evaluation, ...]


class Risks(BaseModel, frozen=True):
    risks: tuple[Risk, ...]


class Minutes(BaseModel, frozen=True):
    decision: Decision
    evaluations: tuple[Evaluation, ...]
    risks: tuple[Risk, ...]
    debate: tuple[Exchange, ...]
    evidence: tuple[Evidence, ...]
    alternatives: Alternatives
    structure: Structure
    quality: Reflection
    tally: Tally


def merge_concerns(request: Evaluations) -> Risks:
    """Group the experts' findings that are one fact, worst first."""
    return Risks(risks=merged(request.evaluations))


class CommitteeAgent:
    def start(self, task: Task) -> State:
        opinions = [Opinion.model_validate(task.inputs[domain]) for domain in EXPERTS]
        evaluations = tuple(opinion.evaluation for opinion in opinions)
        escalated = [
            Raised(domain=message.sender, concern=Concern.model_validate(message.body)) for message in task.inbox
        ]
        # Where a concern and a strength are of one topic, the strength is the answer that a challenge would seek.
        opposed = (d.raised for d in disputes(evaluations) if d.opposition.concern != d.opposition.strength)
        contested = tuple(dict.fromkeys([*escalated, *opposed]))
        room = Extraction.model_validate(task.inputs["extraction"])
        evidence = tuple(quote for opinion in opinions for quote in opinion.evidence)
        return State(evaluations, evidence, room, _about_unread(room), contested, has_model=bool(task.models))

    def plan(self, context: Context[State]) -> Action:
        state = context.state
        record = Record(ledger=state.room.ledger_id, evaluations=state.evaluations, unread=state.unread)
        match phase := state.todo[0]:
            case "aggregate":
                return ToolCall(phase, (call("merge_concerns", Evaluations(evaluations=state.evaluations)),))
            case "synthesise":
                return ToolCall(phase, (call("apply_ruling_rules", record),))
            case "test":
                return ToolCall(phase, (call("weigh_alternatives", record), call("model_credit", record)))
            case "challenge":
                return Send(
                    phase, tuple(_message(MessageKind.CHALLENGE, to, c.concern.topic, c) for to, c in state.challenges)
                )
            case "deliberate":
                assert context.task.models
                return Follow(
                    phase, partial(Chair(state.room, state.evidence, context.task.models).hear, state.for_the_chair)
                )
            case "debate":
                sides = [
                    (d, side)
                    for d in state.to_debate
                    for side in ((d.raised.domain, d.raised.concern), (d.opposition.domain, d.strength))
                ]
                return Send(
                    phase,
                    tuple(
                        _message(MessageKind.REQUEST, domain, d.opposition.concern, claim)
                        for d, (domain, claim) in sides
                    ),
                )
            case "pose questions":
                return Send(phase, tuple(_message(MessageKind.INFO, "questions", q.subject, q) for q in _posed(state)))
            case "reflect":
                return Reflect(phase)
            case "done":
                assert state.decision and state.alternatives and state.structure
                return Done(
                    Minutes(
                        decision=state.decision,
                        evaluations=state.evaluations,
                        risks=state.risks,
                        debate=state.debate,
                        evidence=(*state.evidence, *state.structure.evidence),
                        alternatives=state.alternatives,
                        structure=state.structure,
                        quality=context.reflections[-1],
                        tally=state.tally,
                    )
                )

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]:
        state = replace(context.state, todo=context.state.todo[1:])
        match action.phase:
            case "aggregate":
                state = replace(state, risks=outcomes[0].parsed(Risks).risks)
            case "synthesise":
                state = replace(state, decision=outcomes[0].parsed(Decision))
            case "test":
                state = replace(
                    state, alternatives=outcomes[0].parsed(Alternatives), structure=outcomes[1].parsed(Structure)
                )
            case "challenge":
                state = after_challenges(state, [_answer(outcome) for outcome in outcomes])
            case "debate":
                state = after_debates(state, [_answer(outcome) for outcome in outcomes])
                if state.has_model and state.for_the_chair:
                    state = replace(state, todo=("deliberate", *state.todo))
            case "deliberate":
                state = after_deliberating(state, outcomes[0].parsed(Views))
            case "reflect":
                state = _next_round(state)
        return replace(context, state=state)

    def reflect(self, context: Context[State]) -> Reflection:
        """Half for hearing every contested matter, and half for a decision that is sourced and answers its findings."""
        state = context.state
        assert state.decision
        heard = sum(exchange.outcome != "unheard" for exchange in state.debate)
        waiting = len(state.debate) - heard + len(state.to_challenge) + len(state.to_debate)
        serious = [risk.lead for risk in state.risks if risk.lead.severity.reaches(HIGH)]
        unanswered = [
            concern for concern in serious if not any(concern.mitigation in c for c in state.decision.conditions)
        ]
        unsourced = [reason for reason in state.decision.reasons if not reason.evidence and reason.kind != "inference"]
        faults = {
            "contested matters were not heard": (waiting, heard + waiting, 50),
            "serious findings have no condition": (len(unanswered), len(serious), 25),
            "reasons cite nothing": (len(unsourced), len(state.decision.reasons), 25),
        }
        score = 100 - sum(points * count / total for count, total, points in faults.values() if count)
        return Reflection(
            score=round(score, 1),
            gate=GATE,
            gaps=tuple(f"{count} of {total} {fault}" for fault, (count, total, _) in faults.items() if count),
        )


def _next_round(state: State) -> State:
    """Challenges come before debates, so that no time is spent on a concern which a later paper has cured."""
    if (state.to_challenge or state.to_debate) and state.rounds < ROUNDS:
        return replace(
            state, rounds=state.rounds + 1, todo=("challenge", "debate", "aggregate", "synthesise", "reflect")
        )
    return replace(state, todo=("test", "pose questions", "done"))


def _message(kind: MessageKind, recipient: str, subject: str, body: BaseModel) -> Message:
    return Message(kind=kind, recipient=recipient, subject=subject, body=body.model_dump(mode="json"))


def _answer(outcome: Outcome) -> Answer | None:
    return None if outcome.failure else Answer.model_validate(outcome.parsed(Message).body)


def _about_unread(room: Extraction) -> tuple[Question, ...]:
    """One question for them all. While it is open, a deal gets no plain approval."""
    unread = [source.file for source in room.sources if source.status != "read"]
    if not unread:
        return ()
    words = room.ledger.words
    more = [words("{count} more", count=len(unread) - _FILES_NAMED)] if len(unread) > _FILES_NAMED else []
    text = words("Please provide a readable copy of {files}.", files=words.listed([*unread[:_FILES_NAMED], *more]))
    return (Question(text=text, priority=HIGH, subject="unread", why=words("It was not read in full.")),)


def _posed(state: State) -> list[Question]:
    """What the operator must answer before each serious risk can be closed."""
    serious = [risk.lead for risk in state.risks if risk.lead.severity.reaches(HIGH)]
    about_risks = (
        Question(
            text=state.room.ledger.words(topics()[c.topic].question),
            priority=c.severity,
            subject=c.cause,
            why=c.as_shown().text,
            evidence=c.evidence,
        )
        for c in serious
    )
    return [*about_risks, *state.unread]
