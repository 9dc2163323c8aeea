"""Underwriting as a plan, with the agents and tools that it needs, and the packet read back from its journal."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from pydantic import BaseModel, JsonValue

from tieout.evidence.claims import Claim
from tieout.evidence.report import ReportFiles
from tieout.library.library import Library
from tieout.runtime.actions import MessageKind
from tieout.runtime.agent import Agent
from tieout.runtime.contracts import Tool
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import BusRule, Node, Plan
from tieout.store.database import Store
from tieout.tools.documents import UNKNOWN_COLLECTION
from tieout.tools.web import WEB_TOOLS
from tieout.underwriting.committee.agent import ROUNDS, CommitteeAgent, Minutes, merge_concerns
from tieout.underwriting.committee.alternatives import weigh_alternatives
from tieout.underwriting.committee.covenants import model_credit
from tieout.underwriting.committee.ruling import apply_ruling_rules
from tieout.underwriting.committee.sitting import CHALLENGES_PER_ROUND
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.agent import Brief as ExpertsBrief
from tieout.underwriting.experts.agent import ExpertAgent
from tieout.underwriting.experts.assessment import UNKNOWN_DOMAIN, run_checks
from tieout.underwriting.experts.rebuttal import weigh_counter_evidence
from tieout.underwriting.extraction.adoption import UNKNOWN_LEDGER, adopt_facts, query_schema
from tieout.underwriting.extraction.agent import Brief, Extraction, ExtractionAgent
from tieout.underwriting.extraction.proposed import sift_proposals
from tieout.underwriting.extraction.tools import UNKNOWN_FIELD, cross_check, extract_facts
from tieout.underwriting.memo.agent import Brief as MemoBrief
from tieout.underwriting.memo.agent import Memo, ReportAgent
from tieout.underwriting.memo.draft import draft_memo
from tieout.underwriting.packet import Fact, Packet, Question
from tieout.underwriting.proposals.selection import passages_about, passages_with_facts
from tieout.underwriting.proposals.sentences import gate_sentences
from tieout.underwriting.proposals.sums import UNSOURCED_FORMULA, source_formula
from tieout.underwriting.public_record import sentences_naming
from tieout.underwriting.questions import Agenda, QuestionsAgent, find_gaps, rank_questions

AGENTS: dict[str, Agent[Any]] = {
    "extraction": ExtractionAgent(),
    "expert": ExpertAgent(),
    "committee": CommitteeAgent(),
    "questions": QuestionsAgent(),
    "report": ReportAgent(),
}
PARAMS: dict[str, type[BaseModel]] = {"extraction": Brief, "expert": ExpertsBrief, "report": MemoBrief}

_BUS = (
    BusRule(phase="re-read", sender="expert", kind=MessageKind.REQUEST, recipient="extraction", limit=1),
    BusRule(phase="re-read", sender="extraction", kind=MessageKind.RESPONSE, recipient="expert", limit=1),
    BusRule(phase="escalate", sender="expert", kind=MessageKind.ESCALATION, recipient="committee", limit=10),
    BusRule(
        phase="challenge",
        sender="committee",
        kind=MessageKind.CHALLENGE,
        recipient="expert",
        limit=CHALLENGES_PER_ROUND * ROUNDS,
    ),
    BusRule(phase="challenge", sender="expert", kind=MessageKind.RESPONSE, recipient="committee", limit=10),
    BusRule(phase="debate", sender="committee", kind=MessageKind.REQUEST, recipient="expert", limit=20),
    BusRule(phase="debate", sender="expert", kind=MessageKind.RESPONSE, recipient="committee", limit=10),
    BusRule(phase="pose questions", sender="committee", kind=MessageKind.INFO, recipient="questions", limit=40),
)


def underwriting_tools(library: Library, store: Store) -> list[Tool]:
    return [
        Tool.of(extract_facts, library, timeout_seconds=1800, errors=UNKNOWN_COLLECTION | UNKNOWN_FIELD),
        Tool.of(sentences_naming, library, timeout_seconds=600, errors=UNKNOWN_COLLECTION),
        Tool.of(cross_check, library, timeout_seconds=600, errors=UNKNOWN_COLLECTION),
        Tool.of(adopt_facts, library, store, timeout_seconds=600, errors=UNKNOWN_COLLECTION),
        Tool.of(query_schema, store, timeout_seconds=120, errors=UNKNOWN_LEDGER | UNKNOWN_FIELD),
        Tool.of(run_checks, library, store, timeout_seconds=1800, errors=UNKNOWN_LEDGER | UNKNOWN_DOMAIN),
        Tool.of(weigh_counter_evidence, library, store, timeout_seconds=120, errors=UNKNOWN_LEDGER),
        *(
            Tool.of(tool, library, store, timeout_seconds=600, errors=UNKNOWN_LEDGER)
            for tool in (passages_with_facts, passages_about, sift_proposals, gate_sentences)
        ),
        Tool.of(source_formula, library, store, timeout_seconds=120, errors=UNKNOWN_LEDGER | UNSOURCED_FORMULA),
        Tool.of(apply_ruling_rules, store, timeout_seconds=60, errors=UNKNOWN_LEDGER),
        *(
            Tool.of(tool, library, store, timeout_seconds=1800, errors=UNKNOWN_LEDGER)
            for tool in (weigh_alternatives, model_credit, draft_memo)
        ),
        *(
            Tool.of(tool, timeout_seconds=60, errors={}, risk="L0")
            for tool in (merge_concerns, find_gaps, rank_questions)
        ),
    ]


def underwriting_plan(room_name: str, brief: Brief, today: date) -> Plan:
    web = brief.web
    searching = (*WEB_TOOLS, "read_pages", "sentences_naming") if web else ()
    expert_tools: tuple[str, ...] = (
        "run_checks",
        "query_schema",
        "search_documents",
        "calculate",
        "weigh_counter_evidence",
    )
    expert_tools += ("passages_about", "source_formula", "gate_sentences", *searching)
    params = ExpertsBrief(web=web).model_dump()
    expert = Node(
        id="", agent="expert", depends_on=("extraction",), params=params, tools=expert_tools, editable=("focus",)
    )
    nodes = (
        Node(
            id="extraction",
            agent="extraction",
            params=brief.model_dump(mode="json"),
            editable=("mandate",),
            tools=(
                "read_documents",
                "extract_facts",
                "cross_check",
                "adopt_facts",
                "passages_with_facts",
                "passages_about",
                "sift_proposals",
                *searching,
            ),
        ),
        *(expert.model_copy(update={"id": domain}) for domain in EXPERTS),
        Node(
            id="committee",
            agent="committee",
            depends_on=("extraction", *EXPERTS),
            tools=("merge_concerns", "apply_ruling_rules", "weigh_alternatives", "model_credit", "gate_sentences"),
        ),
        Node(
            id="questions",
            agent="questions",
            depends_on=("extraction", "committee"),
            params={"web": web, "today": today.isoformat()},
            tools=("find_gaps", "search_documents", "rank_questions", *searching, *["extract_facts"] * web),
        ),
        Node(
            id="report",
            agent="report",
            depends_on=("extraction", *EXPERTS, "committee", "questions"),
            params=MemoBrief(room_name=room_name, today=today).model_dump(mode="json"),
            editable=("room_name",),
            tools=("draft_memo", "citation_check", "gate_sentences"),
        ),
    )
    return Plan(workflow="underwriting", nodes=nodes, bus=_BUS)


def extraction_of(journal: Journal) -> Extraction:
    return Extraction.model_validate(journal.output("extraction"))


def packet_of(journal: Journal, plan: Plan, files: ReportFiles) -> Packet:
    room = extraction_of(journal)
    memo = Memo.model_validate(journal.output("report"))
    minutes = Minutes.model_validate(_with_replacements(journal.output("committee"), memo.replacements))
    questions = Agenda.model_validate(journal.output("questions")).questions
    holders: list[Fact | Claim | Question] = [*room.ledger.facts, *_claims(minutes), *questions]
    cited = {item for holder in holders for item in holder.evidence}
    cited |= {
        item
        for operand in (minutes.structure.credit.inputs if minutes.structure.credit else ())
        for item in operand.evidence
    }
    cited |= {source.evidence for check in memo.public for source in check.sources}
    brief = Brief.model_validate(plan.nodes[0].params)
    return Packet(
        run_id=journal.run_id,
        role=brief.mandate.role,
        language=room.ledger.language,
        decision=minutes.decision,
        covenants=minutes.structure.covenants,
        credit=minutes.structure.credit,
        without_overrides=minutes.alternatives.without_overrides,
        deal=room.ledger.deal,
        facts=room.ledger.facts,
        not_found=room.not_found,
        conflicts=minutes.alternatives.conflicts,
        evaluations=minutes.evaluations,
        debate=minutes.debate,
        questions=questions,
        gates=memo.gates,
        sources=room.sources,
        evidence=tuple({quote.id: quote for quote in memo.report.evidence if quote.id in cited}.values()),
        memo=files,
        public_record=memo.public if brief.web else None,
        model=ModelUse.of(journal, memo.tally) if plan.models else None,
    )


def _with_replacements(value: JsonValue, replacements: Mapping[str, Claim]) -> JsonValue:
    """What the review repaired or removed in the memo is repaired or removed in the packet too."""
    if isinstance(value, list):
        return [_with_replacements(item, replacements) for item in value]
    if not isinstance(value, dict):
        return value
    if "kind" in value and (replacement := replacements.get(str(value.get("text")))):
        return value | replacement.model_dump(mode="json")
    return {key: _with_replacements(item, replacements) for key, item in value.items()}


def _claims(minutes: Minutes) -> Iterator[Claim]:
    for evaluation in minutes.evaluations:
        yield from (*evaluation.concerns, *evaluation.strengths, *evaluation.waived)
        yield from (concern.why for concern in evaluation.concerns if concern.why)
    yield from minutes.structure.covenants
    yield from (position.claim for exchange in minutes.debate for position in exchange.positions)
