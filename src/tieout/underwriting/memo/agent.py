"""The report agent: draft, review, revise. With a model, it then adds an assessment in prose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from pydantic import BaseModel

from tieout.checking.gate import REMOVED, Review
from tieout.evidence.claims import Claim
from tieout.evidence.report import Item, Items, Prose, Report, Section
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.runtime.actions import Action, Done, Follow, Outcome, Reflect, Reflection, ToolCall, call
from tieout.runtime.agent import Context, Task
from tieout.tools.review import CitedClaims, Reviews
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.committee.docket import Risk
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.agent import Opinion
from tieout.underwriting.experts.security_compliance import CERTIFICATES
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.memo.draft import UNKNOWNS, Material, risk_item
from tieout.underwriting.memo.method import fallbacks, method
from tieout.underwriting.memo.parts import grid
from tieout.underwriting.memo.prose import Assessment, Writer
from tieout.underwriting.packet import Gate, PublicCheck
from tieout.underwriting.questions import Agenda
from tieout.underwriting.wording import Words

GATE = 100
Phase = Literal["draft", "review", "reflect", "write", "done"]


class Brief(BaseModel, frozen=True):
    room_name: str
    today: date


class Memo(BaseModel, frozen=True):
    report: Report
    gates: tuple[Gate, ...]
    replacements: dict[str, Claim] = {}  # By the text of each claim that failed the review.
    tally: Tally  # Of the whole run.
    public: tuple[PublicCheck, ...]


@dataclass(frozen=True)
class State:
    material: Material
    room: Extraction
    gates: tuple[Gate, ...]
    tally: Tally
    todo: tuple[Phase, ...] = ("draft", "review", "reflect")
    report: Report | None = None
    reviews: tuple[tuple[Claim, Review], ...] = ()
    mended: Mapping[str, Review] = field(default_factory=dict)  # By the text of each claim that has been replaced.
    prose: Assessment | None = None

    @property
    def words(self) -> Words:
        return self.room.ledger.words

    @property
    def unanswered(self) -> list[Risk]:
        """Risks that the memo leaves out, in whole or in part."""
        texts = " ".join(claim.text for claim in self.report.claims()) if self.report else ""
        texts += " ".join(self.mended)
        return [
            risk for risk in self.material.minutes.risks if any(item.concern.text not in texts for item in risk.raised)
        ]


class ReportAgent:
    def start(self, task: Task) -> State:
        room, minutes = (
            Extraction.model_validate(task.inputs["extraction"]),
            Minutes.model_validate(task.inputs["committee"]),
        )
        agenda = Agenda.model_validate(task.inputs["questions"])
        opinions = {domain: Opinion.model_validate(task.inputs[domain]) for domain in EXPERTS}
        material = Material(
            **dict(Brief.model_validate(task.params)),
            ledger=room.ledger_id,
            minutes=minutes,
            questions=agenda.questions,
            sources=room.sources,
            not_found=room.not_found,
            public=sum([*(opinion.public for opinion in opinions.values()), agenda.public], room.public),
        )
        experts = {domain: opinion.quality for domain, opinion in opinions.items()}
        tally = sum([*(opinion.tally for opinion in opinions.values()), minutes.tally, agenda.tally], room.tally)
        qualities = {"extraction": room.quality, **experts, "committee": minutes.quality, "questions": agenda.quality}
        return State(material, room, tuple(_gate(agent, quality) for agent, quality in qualities.items()), tally)

    def plan(self, context: Context[State]) -> Action:
        state = context.state
        phase = state.todo[0]
        if state.report is None:
            return ToolCall(phase, (call("draft_memo", state.material),))
        if phase == "review":
            claims = CitedClaims(
                collection=state.room.ledger.collection,
                claims=tuple(state.report.claims()),
                evidence=state.report.evidence,
                names="; ".join(state.report.names),
            )
            return ToolCall(phase, (call("citation_check", claims),))
        if phase == "reflect":
            return Reflect(phase)
        if phase == "write":
            assert context.task.models
            material, failed = state.material, frozenset(state.mended)
            writer = Writer(
                state.room,
                state.room.ledger.mandate.role,
                material.minutes,
                state.report.evidence,
                failed,
                context.task.models,
            )
            return Follow(phase, writer.write)
        gates = (*state.gates, _gate("report", context.reflections[-1]))
        replacements = {text: review.replacement for text, review in state.mended.items() if review.replacement}
        report = _with_gates(state, _with_fallbacks(state.words, state.report, state.tally), gates, context.task.models)
        return Done(
            Memo(
                report=report,
                gates=gates,
                replacements=replacements,
                tally=state.tally,
                public=state.material.public.checks,
            )
        )

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]:
        state = replace(context.state, todo=context.state.todo[1:])
        if state.report is None:
            state = replace(state, report=outcomes[0].parsed(Report).model_copy(update={"names": _names(state)}))
        elif action.phase == "review":
            found = (_worded(state.words, review) for review in outcomes[0].parsed(Reviews).reviews)
            reviews = zip(state.report.claims(), found, strict=True)
            state = replace(state, reviews=tuple(reviews))
        elif action.phase == "write":
            assert state.report
            prose = outcomes[0].parsed(Assessment)
            state = replace(
                state,
                prose=prose,
                tally=state.tally + prose.tally,
                report=_with_prose(state.words, state.report, prose),
            )
        else:
            assert state.report
            revised = _revised(state, state.report)
            mended = {**state.mended, **{claim.text: review for claim, review in state.reviews if review.faults}}
            todo: tuple[Phase, ...] = ("review", "reflect")
            if revised == state.report:
                todo = ("write", *todo) if context.task.models and not state.prose else ("done",)
            state = replace(state, report=revised, mended=mended, todo=todo)
        return replace(context, state=state)

    def reflect(self, context: Context[State]) -> Reflection:
        state = context.state
        checked = len(list(state.report.claims() if state.report else ())) + len(state.material.minutes.risks)
        gaps = [
            *(review.faults[0] for _, review in state.reviews if review.faults),
            *(review.faults[0] for review in state.mended.values() if _is_removal(state.words, review)),
            *(f"{risk.lead.topic} is not answered" for risk in state.unanswered),
        ]
        return Reflection(
            score=round(100 * (1 - len(gaps) / max(1, checked)), 1), gate=GATE, gaps=tuple(dict.fromkeys(gaps))
        )


def _revised(state: State, report: Report) -> Report:
    """Repair or remove what failed the review, and add the risks that were left out."""
    replacements = {claim: review.replacement for claim, review in state.reviews if review.replacement}
    known = {item.id for item in report.evidence}
    added = {item.id: item for _, review in state.reviews for item in review.evidence if item.id not in known}
    report = report.rewritten(lambda claim: replacements.get(claim, claim))
    report = report.model_copy(update={"evidence": (*report.evidence, *added.values())})
    if not state.unanswered:
        return report
    further = Section(
        title=state.words("Further risks"),
        parts=(Items(items=tuple(risk_item(state.words, risk) for risk in state.unanswered), style="paragraphs"),),
    )
    return report.model_copy(update={"sections": (*report.sections[:-1], further, report.sections[-1])})


def _with_prose(words: Words, report: Report, prose: Assessment) -> Report:
    if not prose.paragraphs:
        return report
    section = Section(
        title=words("Assessment, written by a model"), parts=(Prose(paragraphs=prose.paragraphs),), first_page=True
    )
    return report.model_copy(update={"sections": (section, *report.sections)})


def _with_fallbacks(words: Words, report: Report, tally: Tally) -> Report:
    """They go on the first page, with whatever else was not established."""
    if not (notices := tuple(fallbacks(words, tally))):
        return report
    sections = [section for section in report.sections if section.title != words(UNKNOWNS)]
    others = (part for section in report.sections if section.title == words(UNKNOWNS) for part in section.parts)
    items = (*notices, *(item for part in others if isinstance(part, Items) for item in part.items))
    unknowns = Section(title=words(UNKNOWNS), parts=(Items(items=items),), first_page=True)
    sections.insert(sum(section.first_page for section in sections), unknowns)
    return report.model_copy(update={"sections": tuple(sections)})


def _names(state: State) -> tuple[str, ...]:
    """What a statement may repeat, digits and all, as a name and not as a figure."""
    facts = state.room.ledger.facts
    names = [
        *(fact.scope for fact in facts),
        *map(state.words.period, state.room.ledger.deal.values()),
        *(fact.value for fact in facts if field_specs()[fact.field].kind == "name"),
    ]
    return tuple(dict.fromkeys([*map(state.words, CERTIFICATES), *(str(name) for name in names if name)]))


def _worded(words: Words, review: Review) -> Review:
    if not review.replacement or review.replacement.text != REMOVED:
        return review
    return review.model_copy(update={"replacement": review.replacement.model_copy(update={"text": words(REMOVED)})})


def _is_removal(words: Words, review: Review) -> bool:
    return bool(review.replacement and review.replacement.text == words(REMOVED))


def _gate(agent: str, quality: Reflection) -> Gate:
    return Gate(agent=agent, score=quality.score, threshold=quality.gate, passed=quality.passed, gaps=quality.gaps)


def _review_summary(state: State) -> str:
    words = state.words
    reviews = {claim.text: review for claim, review in state.reviews if claim.text != words(REMOVED)}
    removed = sum(_is_removal(words, review) for review in state.mended.values())
    said = words(
        "The review found the quotes and traced the figures of {count} statements. It confirmed the meaning of "
        "{confirmed} from their sources' wording; the rest are terms, sums and findings made by rule{or_a_model}. "
        "It repaired {repaired} and removed {removed}.",
        count=len(reviews),
        confirmed=sum(review.meaning_supported for review in reviews.values()),
        or_a_model=words(", or a model's statements") if state.prose else "",
        repaired=len(state.mended) - removed,
        removed=removed,
    )
    if not state.prose:
        return said
    return words.sentences(said, words("It dropped {count} of the assessment's sentences.", count=state.prose.dropped))


def _with_gates(state: State, report: Report, gates: Sequence[Gate], models: ModelChoice | None) -> Report:
    words = state.words
    below = [
        (words.titled(g.agent), f"{g.score:g}", f"{g.threshold:g}", "; ".join(g.gaps[:5]).replace("_", " "))
        for g in gates
        if not g.passed
    ]
    note = (
        "These agents had nothing more to try, and missed their quality gates, in the score or in one of its parts."
        if below
        else "Every agent met its quality gate."
    )
    # The gaps are the agents' working notes, which are kept in English.
    columns = ("Agent", "Score", "Gate", "Main gaps")[: None if words.language == "en" else -1]
    table = [grid(words, columns, (row[: len(columns)] for row in below))] if below else []
    items = (*method(words, models, state.tally), Item(body=_review_summary(state)), Item(body=words(note)))
    section = Section(title=words("Method and quality gates"), parts=(Items(items=items, style="paragraphs"), *table))
    return report.model_copy(update={"sections": (*report.sections, section)})
