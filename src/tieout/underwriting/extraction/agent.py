"""The extraction agent: read, reflect, re-read for what is missing, cross-check, reflect again.

With a model, that is followed by the model's reading. Once finished, it re-reads for an expert who asks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.document import Source
from tieout.models.proposals import Tally
from tieout.runtime.actions import Action, Done, Follow, Outcome, Reflect, Reflection, ToolCall, call
from tieout.runtime.agent import Context, Task
from tieout.tools.documents import Ingested, Upload
from tieout.underwriting.extraction.adoption import Adoption, StoredLedger
from tieout.underwriting.extraction.batching import Batching
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.reading import ModelReading, Reader, Reread, Rereading
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.extraction.tools import CrossCheck, Reading, Statements
from tieout.underwriting.mandate import Mandate
from tieout.underwriting.public_record import PublicRecord, verified

GATE = 80
FIELDS_PER_REREAD = 5
Phase = Literal[
    "read", "extract", "adopt", "reflect", "re-read", "cross-check", "model read", "verify", "answer", "done"
]


class Brief(BaseModel, frozen=True):
    room: str  # The upload of its files.
    mandate: Mandate
    web: bool = False
    batching: Batching | None = None  # That of an earlier reading of the room by a model.


class Extraction(BaseModel, frozen=True):
    ledger_id: str
    ledger: Ledger
    sources: tuple[Source, ...]
    not_found: tuple[str, ...]
    quality: Reflection
    tally: Tally
    public: PublicRecord
    batching: Batching | None


@dataclass(frozen=True)
class State:
    brief: Brief
    todo: tuple[Phase, ...] = ("read", "extract", "adopt", "reflect")
    collection: str = ""
    sources: tuple[Source, ...] = ()
    statements: tuple[Statement, ...] = ()
    stored: StoredLedger | None = None
    reread: frozenset[str] = frozenset()
    checked_with: tuple[float | None, ...] = ()  # The count of GPUs at the last cross-check, if there was one.
    by_model: ModelReading | None = None
    answer: Rereading | None = None
    public: PublicRecord = field(default_factory=PublicRecord)

    @property
    def gpus(self) -> float | None:
        count = self.stored.ledger.deal.get("gpu_count") if self.stored else None
        return float(count.value) if count else None

    @cached_property
    def missing(self) -> list[str]:
        """The expected fields that have no adopted value: those found but implausible first, then by weight."""
        deal = self.stored.ledger.deal if self.stored else {}
        role = self.brief.mandate.role
        specs = [spec for spec in field_specs().values() if spec.is_expected(role) and spec.name not in deal]
        return [spec.name for spec in sorted(specs, key=lambda spec: (spec.name not in self.implausible, -spec.weight))]

    @cached_property
    def implausible(self) -> set[str]:
        return {s.fact.field for s in self.statements if s.fact.status == "implausible"}

    @cached_property
    def to_reread(self) -> tuple[str, ...]:
        untried = [name for name in self.missing if name not in self.reread and field_specs()[name].kind != "name"]
        return tuple(untried[:FIELDS_PER_REREAD])


class ExtractionAgent:
    def start(self, task: Task) -> State:
        brief = Brief.model_validate(task.params)
        if task.message is None:
            return State(brief)
        room = Extraction.model_validate(task.own_output)
        return State(brief, ("answer", "done"), stored=StoredLedger(id=room.ledger_id, ledger=room.ledger))

    def plan(self, context: Context[State]) -> Action:
        state = context.state
        phase = state.todo[0]
        match phase:
            case "read":
                request = call("read_documents", Upload(upload=state.brief.room))
            case "extract":
                request = call("extract_facts", Reading(collection=state.collection, fields=tuple(field_specs())))
            case "re-read":
                request = call("extract_facts", Reading(collection=state.collection, fields=state.to_reread, wide=True))
            case "cross-check":
                checking = CrossCheck(collection=state.collection, statements=state.statements, gpu_count=state.gpus)
                request = call("cross_check", checking)
            case "adopt":
                found = state.by_model.model_dump(include={"profiles", "planted"}) if state.by_model else {}
                adoption = Adoption(
                    collection=state.collection, statements=state.statements, mandate=state.brief.mandate, **found
                )
                request = call("adopt_facts", adoption)
            case "model read":
                return Follow(
                    phase, partial(_reader(context).read, state.statements, state.missing, state.brief.batching)
                )
            case "verify":
                assert state.stored
                return Follow(phase, partial(verified, state.stored.ledger))
            case "answer":
                asked = Reread.model_validate(context.task.message and context.task.message.body)
                return Follow(phase, partial(_reader(context).reread, asked.fields))
            case "reflect":
                return Reflect(phase)
            case "done":
                assert state.stored
                return Done(
                    state.answer
                    or Extraction(
                        ledger_id=state.stored.id,
                        ledger=state.stored.ledger,
                        sources=state.sources,
                        not_found=tuple(state.missing),
                        quality=context.reflections[-1],
                        tally=state.by_model.tally if state.by_model else Tally(),
                        public=state.public,
                        batching=state.by_model.batching if state.by_model else None,
                    )
                )
        return ToolCall(phase, (request,))

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]:
        state = replace(context.state, todo=context.state.todo[1:])
        match action.phase:
            case "read":
                ingested = outcomes[0].parsed(Ingested)
                state = replace(state, collection=ingested.collection, sources=ingested.sources)
            case "extract":
                state = replace(state, statements=outcomes[0].parsed(Statements).statements)
            case "cross-check":
                state = replace(state, statements=outcomes[0].parsed(Statements).statements, checked_with=(state.gpus,))
            case "re-read":
                state = _after_rereading(state, outcomes[0].parsed(Statements).statements)
            case "adopt":
                state = replace(state, stored=outcomes[0].parsed(StoredLedger))
            case "model read":
                reading = outcomes[0].parsed(ModelReading)
                state = replace(state, by_model=reading, statements=reading.statements)
            case "verify":
                state = replace(state, public=outcomes[0].parsed(PublicRecord))
            case "answer":
                state = replace(state, answer=outcomes[0].parsed(Rereading))
            case "reflect":
                state = replace(state, todo=_next_round(state, context.reflections, bool(context.task.models)))
        return replace(context, state=state)

    def reflect(self, context: Context[State]) -> Reflection:
        state = context.state
        specs = field_specs()
        expected = sum(spec.weight for spec in specs.values() if spec.is_expected(state.brief.mandate.role))
        score = 100 * (1 - sum(specs[name].weight for name in state.missing) / expected)
        gaps = tuple(f"{name} is {'implausible' if name in state.implausible else 'missing'}" for name in state.missing)
        return Reflection(score=round(score, 1), gate=GATE, gaps=gaps)


def _after_rereading(state: State, found: tuple[Statement, ...]) -> State:
    fields = state.to_reread
    state = replace(state, reread=state.reread | set(fields))
    is_nothing_new = [s.fact for s in found] == [s.fact for s in state.statements if s.fact.field in fields]
    if is_nothing_new and state.gpus in state.checked_with:  # In a large room, settling it again takes seconds.
        return replace(state, todo=("reflect",))
    return replace(state, statements=(*(s for s in state.statements if s.fact.field not in fields), *found))


def _reader(context: Context[State]) -> Reader:
    assert context.state.stored and context.task.models
    return Reader(context.state.stored.id, context.state.stored.ledger, context.task.models)


def _next_round(state: State, reflections: Sequence[Reflection], has_model: bool) -> tuple[Phase, ...]:
    """The first reflection always leads to a re-read and a cross-check; a later one only if the gate is not met."""
    ending: tuple[Phase, ...] = ("verify", "done") if state.brief.web else ("done",)
    if state.by_model:
        return ending
    again: tuple[Phase, ...] = ("re-read",) if state.to_reread else ()
    if len(reflections) == 1 or (again and not reflections[-1].passed):
        return (*again, "cross-check", "adopt", "reflect")
    return ("model read", "cross-check", "adopt", "reflect") if has_model else ending
