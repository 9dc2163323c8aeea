"""The questions agent: find gaps and conflicts, drop what is already answered, rank the rest. A model words them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Literal

from pydantic import BaseModel

from tieout.checking.language.cues import folded
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Language
from tieout.models.proposals import Tally
from tieout.runtime.actions import Action, Done, Follow, Outcome, Reflect, Reflection, ToolCall, call
from tieout.runtime.agent import Context, Task
from tieout.tools.documents import Hits, Search
from tieout.underwriting.committee.agent import Minutes
from tieout.underwriting.cues import Cues
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Conflict, Question
from tieout.underwriting.public_record import PublicRecord, answered, is_a_request
from tieout.underwriting.rewording import Reworded, reworded
from tieout.underwriting.wording import Words

GATE = 90
LENGTHS = (20, 40)  # A short list gets answered. It grows only to take in pressing matters.
_SAME_WORDS = 0.75  # Two questions that share this much of their wording ask the same thing.
_DECIDING_WEIGHT = 4  # A conflict over a field that weighs this much could change the ruling.
_TITLE_BLOCKS, _TITLE_CHARACTERS = 6, 120
_PAPERS = {paper: titles for expert in EXPERTS.values() for paper, titles in expert.asks.items()}
Phase = Literal["find", "drop answered", "public record", "rank", "reflect", "reword", "done"]


class Brief(BaseModel, frozen=True):
    web: bool
    today: date


class Questions(BaseModel, frozen=True, extra="forbid"):
    questions: tuple[Question, ...]


class Shortlist(Questions, frozen=True):
    most: int


class Gaps(BaseModel, frozen=True, extra="forbid"):
    raised: tuple[Question, ...]
    conflicts: tuple[Conflict, ...]
    not_found: tuple[str, ...]
    language: Language


class Agenda(Questions, frozen=True):
    quality: Reflection
    tally: Tally
    public: PublicRecord


def find_gaps(gaps: Gaps) -> Questions:
    """Add to the questions already raised one for each conflict, missing field and paper that an expert wants."""
    words = Words(gaps.language)
    wanted = {name: field_specs()[name].ask for name in gaps.not_found} | {paper: paper for paper in _PAPERS}
    requests = (
        Question(text=words("Please provide {paper}.", paper=words(paper)), priority=LOW, subject=subject)
        for subject, paper in wanted.items()
    )
    return Questions(questions=(*gaps.raised, *(_about_conflict(words, c) for c in gaps.conflicts), *requests))


def rank_questions(request: Shortlist) -> Questions:
    """Order questions by their effect on the deal, keeping only the first of any that ask the same thing."""

    def effect(question: Question) -> tuple[int, int]:
        spec = field_specs().get(question.subject)
        return question.priority.weight, spec.weight if spec else _DECIDING_WEIGHT * (question.subject not in _PAPERS)

    kept: list[Question] = []
    for question in sorted(request.questions, key=effect, reverse=True):
        if not any(_ask_the_same(question, other) for other in kept):
            kept.append(question)
    return Questions(questions=tuple(kept[: request.most]))


def _about_conflict(words: Words, conflict: Conflict) -> Question:
    spec = field_specs()[conflict.field]
    adopted, rival = conflict.values[:2]
    text = "{label} is given as {one} and as {other}. Which is right, and why do the documents differ?"
    asked = words.say(text, label=words(spec.label), one=adopted, other=rival)
    priority = HIGH if conflict.changes_ruling or spec.weight >= _DECIDING_WEIGHT else MEDIUM
    return Question(
        text=asked.text,
        priority=priority,
        subject=conflict.field,
        why=words("{one} conflicts with {other}.", one=adopted.file, other=rival.file),
        evidence=asked.evidence,
    )


def _ask_the_same(one: Question, other: Question) -> bool:
    if (
        one.subject == other.subject
        or one.text == other.text
        or (one.evidence and {*one.evidence} == {*other.evidence})
    ):
        return True
    first, second = (
        set(re.findall(r"\w+", question.text.lower())) - {"please", "provide", "the"} for question in (one, other)
    )
    is_request = all(q.subject in field_specs() or q.subject in _PAPERS for q in (one, other)) and not one.evidence
    return is_request and len(first & second) >= _SAME_WORDS * len(first | second)


@dataclass(frozen=True)
class State:
    room: Extraction
    raised: tuple[Question, ...]
    conflicts: tuple[Conflict, ...]
    todo: tuple[Phase, ...]
    public: PublicRecord = field(default_factory=PublicRecord)
    candidates: tuple[Question, ...] = ()
    questions: tuple[Question, ...] = ()
    tally: Tally = field(default_factory=Tally)


class QuestionsAgent:
    def start(self, task: Task) -> State:
        posed = [Question.model_validate(message.body) for message in task.inbox]
        room = Extraction.model_validate(task.inputs["extraction"])
        minutes = Minutes.model_validate(task.inputs["committee"])
        raised = (*posed, *_from_experts(room.ledger.words, minutes), *_unverified(room))
        searching: tuple[Phase, ...] = ("public record",) if Brief.model_validate(task.params).web else ()
        return State(
            room, raised, minutes.alternatives.conflicts, ("find", "drop answered", *searching, "rank", "reflect")
        )

    def plan(self, context: Context[State]) -> Action:
        state = context.state
        match phase := state.todo[0]:
            case "find":
                not_found = () if state.room.ledger.is_company_only else state.room.not_found
                return ToolCall(
                    phase,
                    (
                        call(
                            "find_gaps",
                            Gaps(
                                raised=state.raised,
                                conflicts=state.conflicts,
                                not_found=not_found,
                                language=state.room.ledger.language,
                            ),
                        ),
                    ),
                )
            case "drop answered":
                collection = state.room.ledger.collection
                return ToolCall(
                    phase,
                    tuple(call("search_documents", Search(collection=collection, query=paper)) for paper in _PAPERS),
                )
            case "public record":
                today = Brief.model_validate(context.task.params).today
                return Follow(phase, partial(answered, state.candidates, state.room.ledger, today))
            case "rank":
                return ToolCall(
                    phase,
                    (
                        call(
                            "rank_questions",
                            Shortlist(questions=state.candidates, most=LENGTHS[len(context.reflections)]),
                        ),
                    ),
                )
            case "reflect":
                return Reflect(phase)
            case "reword":
                assert context.task.models
                return Follow(
                    phase, partial(reworded, state.questions, context.task.models, state.room.ledger.language)
                )
            case "done":
                return Done(
                    Agenda(
                        questions=state.questions,
                        quality=context.reflections[-1],
                        tally=state.tally,
                        public=state.public,
                    )
                )

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]:
        state = replace(context.state, todo=context.state.todo[1:])
        match action.phase:
            case "find":
                state = replace(state, candidates=outcomes[0].parsed(Questions).questions)
            case "drop answered":
                searches = zip(_PAPERS, outcomes, strict=True)
                supplied = {
                    paper for paper, found in searches if _is_supplied(paper, state.room, found.parsed(Hits).hits)
                }
                state = replace(state, candidates=tuple(q for q in state.candidates if q.subject not in supplied))
            case "public record":
                public = outcomes[0].parsed(PublicRecord)
                dropped = {check.subject for check in public.checks if check.outcome == "found"}
                kept = tuple(q for q in state.candidates if not (q.subject in dropped and is_a_request(q)))
                state = replace(state, public=public, candidates=kept)
            case "rank":
                state = replace(state, questions=outcomes[0].parsed(Questions).questions)
            case "reflect":
                is_final = context.reflections[-1].passed or len(context.reflections) == len(LENGTHS)
                ending: tuple[Phase, ...] = ("reword", "done") if context.task.models and state.questions else ("done",)
                state = replace(state, todo=ending if is_final else ("rank", "reflect"))
            case "reword":
                worded = outcomes[0].parsed(Reworded)
                state = replace(state, questions=worded.questions, tally=worded.tally)
        return replace(context, state=state)

    def reflect(self, context: Context[State]) -> Reflection:
        """The share of conflicts and pressing gaps that a question covers."""
        state = context.state
        wanted = [
            *(_about_conflict(state.room.ledger.words, conflict) for conflict in state.conflicts),
            *(q for q in state.raised if q.priority.reaches(HIGH)),
        ]
        uncovered = [
            need.subject for need in wanted if not any(_ask_the_same(need, asked) for asked in state.questions)
        ]
        score = 100 * (1 - len(uncovered) / len(wanted)) if wanted else 100
        return Reflection(
            score=round(score, 1), gate=GATE, gaps=tuple(f"nothing asks about {subject}" for subject in uncovered)
        )


def _from_experts(words: Words, minutes: Minutes) -> Iterator[Question]:
    for evaluation in minutes.evaluations:
        for question in evaluation.open_questions:
            is_a_rules = question.proposed_by == "rule"
            why = "The {expert} could not finish a check without it." if is_a_rules else "The {expert} asks it."
            yield question.model_copy(update={"why": words(why, expert=words.expert(evaluation.domain))})


def _unverified(room: Extraction) -> Iterator[Question]:
    asks = {
        "operator_name": "its registration number and certificate of incorporation",
        "gpu_model": "the maker's data sheet",
    }
    for check in (check for check in room.public.checks if check.outcome == "not_found"):
        asked = room.ledger.words.say(
            "No public page was found that names {name}. Please provide {paper}.",
            name=room.ledger.deal[check.subject],
            paper=room.ledger.words(asks[check.subject]),
        )
        yield Question(
            text=asked.text, priority=MEDIUM, subject=f"public record of {check.subject}", evidence=asked.evidence
        )


def _is_supplied(paper: str, room: Extraction, hits: Sequence[Evidence]) -> bool:
    """A paper is in the room if a file's name or opening says so. A contract that merely mentions it does not."""
    titles = [source.file.rpartition("/")[2].replace("_", " ") for source in room.sources]
    titles += (profile.description for profile in room.ledger.profiles.values())
    titles += (hit.quote for hit in hits if hit.block < _TITLE_BLOCKS and len(hit.quote) < _TITLE_CHARACTERS)
    return any(Cues(_PAPERS[paper]).search(folded(title)) for title in titles)
