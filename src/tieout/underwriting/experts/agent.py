"""The expert agent: assess, reflect, verify, reflect again. With a model, it then consults that.

Once finished, it answers the committee.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field

from tieout.evidence.claims import Claim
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
from tieout.tools.arithmetic import Results, Sums
from tieout.tools.documents import Hits, Search
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.arguing import argued
from tieout.underwriting.experts.assessment import Assessment, CheckRequest, evaluation_of
from tieout.underwriting.experts.consulting import Consultant, Consultation
from tieout.underwriting.experts.rebuttal import Answer, Challenge, Weighing, counter_query
from tieout.underwriting.extraction.adoption import FieldAnswers, FieldQuery
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Concern, Evaluation, Fact, Severity
from tieout.underwriting.public_record import PublicRecord

BACKED_AIM, CONFIDENCE_AIM = 0.8, 0.7
GATE = 40 * BACKED_AIM + 30 * BACKED_AIM + 20 * CONFIDENCE_AIM + 10
_HITS_BY_ROUND = (12, 40)
_DISPUTED_WEIGHT = 0.75  # An input that another document contradicts counts for this much.
Phase = Literal[
    "assess", "reflect", "search", "reassess", "verify", "consult", "escalate", "seek", "weigh", "argue", "done"
]


class Brief(BaseModel, frozen=True):
    web: bool = False
    focus: str = Field(default="", max_length=400, description="What the analyst wants it to look into.")


class Opinion(BaseModel, frozen=True):
    evaluation: Evaluation
    evidence: tuple[Evidence, ...]
    quality: Reflection
    tally: Tally
    public: PublicRecord = PublicRecord()


@dataclass(frozen=True)
class State:
    room: Extraction
    todo: tuple[Phase, ...]
    assessment: Assessment = field(
        default_factory=lambda: Assessment(concerns=(), strengths=(), questions=(), evidence=())
    )
    leads: tuple[Evidence, ...] = ()
    searches: int = 0
    recomputed: frozenset[Claim] = frozenset()
    inputs: FieldAnswers = field(default_factory=lambda: FieldAnswers(deal={}, disputed=()))
    answer: Answer | None = None
    tally: Tally | None = None  # Set once a model has been consulted.
    public: PublicRecord = field(default_factory=PublicRecord)

    @property
    def sums(self) -> list[Claim]:
        return [claim for claim in (*self.assessment.concerns, *self.assessment.strengths) if claim.calculations]


class ExpertAgent:
    def start(self, task: Task) -> State:
        room = Extraction.model_validate(task.inputs["extraction"])
        if task.message is None:
            return State(room, ("assess", "reflect"))
        if task.message.kind is MessageKind.CHALLENGE:
            return State(room, ("seek", "weigh"))
        claim = Claim.model_validate(task.message.body)
        authority = max((room.ledger.profile_of(quote).authority for quote in _grounds(task, room, claim)), default=0)
        return State(room, ("done",), answer=Answer(position="upholds", claim=claim, authority=authority))

    def plan(self, context: Context[State]) -> Action:
        state, task = context.state, context.task
        brief = Brief.model_validate(task.params)
        expert, ledger, collection = EXPERTS[task.node], state.room.ledger_id, state.room.ledger.collection
        match phase := state.todo[0]:
            case "assess" | "reassess":
                calls = [call("run_checks", CheckRequest(ledger=ledger, domain=expert.domain, leads=state.leads))]
            case "search":
                top = _HITS_BY_ROUND[state.searches]
                queries = filter(None, [*(clause.anchors for clause in expert.clauses), brief.focus])
                calls = [call("search_documents", Search(collection=collection, query=q, top=top)) for q in queries]
            case "verify":
                calls = [call("query_schema", FieldQuery(ledger=ledger, fields=expert.inputs))]
                calls += (call("calculate", _sums(claim)) for claim in state.sums)
            case "seek":
                topic = _challenge(task).concern.topic
                calls = [
                    call(
                        "search_documents",
                        Search(collection=collection, query=counter_query(topic), top=_HITS_BY_ROUND[-1]),
                    )
                ]
            case "weigh":
                concern = _challenge(task).concern
                grounds = _grounds(task, state.room, concern)
                calls = [
                    call(
                        "weigh_counter_evidence",
                        Weighing(ledger=ledger, concern=concern, grounds=grounds, hits=state.leads),
                    )
                ]
            case "consult":
                assert task.models
                role = state.room.ledger.mandate.role
                return Follow(
                    phase,
                    Consultant(
                        task.node, role, state.room, state.assessment, task.models, brief.web, brief.focus
                    ).consult,
                )
            case "argue":
                assert task.models and state.answer
                concern = _challenge(task).concern
                grounds = _grounds(task, state.room, concern)
                return Follow(phase, partial(argued, concern, grounds, state.answer, state.room, task.models))
            case "reflect":
                return Reflect(phase)
            case "escalate":
                return Send(phase, tuple(_escalation(concern) for concern in _critical(state)))
            case "done":
                return Done(state.answer or _opinion(context))
        return ToolCall(phase, tuple(calls))

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]:
        state = replace(context.state, todo=context.state.todo[1:])
        match action.phase:
            case "assess" | "reassess":
                state = replace(state, assessment=outcomes[0].parsed(Assessment))
            case "search" | "seek":
                hits = {hit.id: hit for outcome in outcomes for hit in outcome.parsed(Hits).hits}
                state = replace(state, leads=tuple(hits.values()), searches=state.searches + 1)
            case "verify":
                state = _verified(state, outcomes[0].parsed(FieldAnswers), outcomes[1:])
            case "weigh":
                answer = outcomes[0].parsed(Answer)
                is_open = answer.position == "upholds" and _challenge(context.task).may_argue
                state = replace(state, answer=answer, todo=("argue", "done") if is_open else ("done",))
            case "argue":
                state = replace(state, answer=outcomes[0].parsed(Answer))
            case "consult":
                found = outcomes[0].parsed(Consultation)
                state = replace(state, assessment=found.assessment, tally=found.tally, public=found.public)
                # The gate has recomputed the model's sums.
                state = replace(
                    state, recomputed=state.recomputed | {s for s in state.sums if s.proposed_by == "model"}
                )
            case "reflect":
                state = replace(state, todo=_next_round(state, context))
        return replace(context, state=state)

    def reflect(self, context: Context[State]) -> Reflection:
        state, domain = context.state, context.task.node
        findings = [concern for concern in state.assessment.concerns if concern.is_finding]
        strengths = state.assessment.strengths
        has_run = bool(findings or strengths)
        shares = {"concerns": _backed(state, findings, has_run), "strengths": _backed(state, strengths, has_run)}
        confidence = _confidence(state, domain)
        gaps = [f"{share:.0%} of {name} are backed" for name, share in shares.items() if share < BACKED_AIM]
        if confidence < CONFIDENCE_AIM:
            gaps.append(f"confidence is {confidence:.2f}")
        score = 40 * shares["concerns"] + 30 * shares["strengths"] + 20 * confidence + 10 * has_run
        return Reflection(
            score=round(score, 1),
            gate=GATE,
            aims_met=not gaps,
            gaps=tuple(gaps) if has_run else ("none of its checks could run",),
        )


def _next_round(state: State, context: Context[State]) -> tuple[Phase, ...]:
    """Verify once. After that, search deeper while short of an aim and the last search came back full."""
    ending: tuple[Phase, ...] = ("escalate", "done") if _critical(state) else ("done",)
    if state.tally:
        return ending
    can_search = bool(EXPERTS[context.task.node].clauses) and state.searches < len(_HITS_BY_ROUND)
    if len(context.reflections) == 1:
        return ("search", "reassess", "verify", "reflect") if can_search else ("verify", "reflect")
    if context.reflections[-1].gaps and can_search and len(state.leads) >= _HITS_BY_ROUND[0]:
        return ("search", "reassess", "verify", "reflect")
    return ("consult", "reflect") if context.task.models else ending


def _challenge(task: Task) -> Challenge:
    return Challenge.model_validate(task.message and task.message.body)


def _sums(claim: Claim) -> Sums:
    return Sums(
        values={o.name: o.value for o in claim.operands},
        formulas={step.name: step.formula for step in claim.calculations},
    )


def _verified(state: State, answers: FieldAnswers, outcomes: Sequence[Outcome]) -> State:
    """Keep only the sums that `calculate` reproduces, and note the inputs that another document disputes."""
    recomputed = frozenset(
        claim
        for claim, outcome in zip(state.sums, outcomes, strict=True)
        if not outcome.failure
        and all(
            math.isclose(outcome.parsed(Results).results[step.name], step.value, abs_tol=1e-9)
            for step in claim.calculations
        )
    )
    failed = set(state.sums) - recomputed
    # A concern whose sum fails stays, unbacked, and the memo's review marks it: dropping it would favour the deal.
    strengths = tuple(claim for claim in state.assessment.strengths if claim not in failed)
    return replace(
        state,
        assessment=state.assessment.model_copy(update={"strengths": strengths}),
        recomputed=recomputed,
        inputs=answers,
    )


def _backed(state: State, claims: Sequence[Claim], has_run: bool) -> float:
    backed = [bool(claim.evidence) and (not claim.calculations or claim in state.recomputed) for claim in claims]
    return fmean(backed) if backed else float(has_run)


def _confidence(state: State, domain: str) -> float:
    """The share of its inputs that were found, each weighted by its document's authority."""

    def weight(fact: Fact | None) -> float:
        return (
            min(1, 0.5 + fact.authority / 10) * (_DISPUTED_WEIGHT if fact.field in state.inputs.disputed else 1)
            if fact
            else 0
        )

    inputs = [
        name for name in EXPERTS[domain].inputs if field_specs()[name].role in (None, state.room.ledger.mandate.role)
    ]
    return round(fmean(weight(state.inputs.deal.get(name)) for name in inputs), 2)


def _critical(state: State) -> list[Concern]:
    standing, _ = state.room.ledger.mandate.overrides.parted(state.assessment.concerns)
    return [c for c in standing if c.is_finding and c.severity is Severity.CRITICAL]


def _escalation(concern: Concern) -> Message:
    return Message(
        kind=MessageKind.ESCALATION, recipient="committee", subject=concern.topic, body=concern.model_dump(mode="json")
    )


def _grounds(task: Task, room: Extraction, claim: Claim) -> tuple[Evidence, ...]:
    known: Iterable[Evidence] = (*room.ledger.evidence.values(), *Opinion.model_validate(task.own_output).evidence)
    by_id = {quote.id: quote for quote in known}
    return tuple(by_id[item] for item in claim.evidence if item in by_id)


def _opinion(context: Context[State]) -> Opinion:
    state, domain = context.state, context.task.node
    found = state.assessment
    evaluation = evaluation_of(
        state.room.ledger, domain, found.concerns, found.strengths, found.questions, _confidence(state, domain)
    )
    return Opinion(
        evaluation=evaluation,
        evidence=found.evidence,
        quality=context.reflections[-1],
        tally=state.tally or Tally(),
        public=state.public,
    )
