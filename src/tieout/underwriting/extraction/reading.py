"""A model's reading of the room: in batches, again for what is missing, and then a second look at what is new."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from tieout.evidence.quotes import Evidence
from tieout.models import ModelRequest, tokens_in
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.runtime.actions import Procedure, called
from tieout.tools.batches import asked_in_batches, batched
from tieout.tools.gate.passages import Cited, Line, Lines
from tieout.underwriting.extraction.batching import Batching, in_batches
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.pointing import ProposedFact
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.proposed import INSTRUCTION, Novelty, Proposed, ProposedKind, Sifted
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.proposals.selection import MOST_SHOWN_TOKENS, InLedger, Wanted

PHASE = "extraction"
_LARGEST_BATCH_TOKENS = 60_000
_FIELD_LIST_TOKENS = 2_000
_LOOKS_IN_A_BATCH = 80


class _Reply(BaseModel, frozen=True):
    facts: Proposals[ProposedFact] = ()
    documents: Proposals[ProposedKind] = ()
    instructions: Proposals[Cited] = ()


class _Label(BaseModel, frozen=True):
    id: str
    labels: tuple[str, ...]


class _Labels(BaseModel, frozen=True):
    items: Proposals[_Label]


class ModelReading(BaseModel, frozen=True):
    statements: tuple[Statement, ...]
    profiles: dict[str, Profile]
    planted: tuple[Evidence, ...]
    batching: Batching
    tally: Tally


class Reread(BaseModel, frozen=True):
    """What an expert asks extraction to look for again."""

    fields: tuple[str, ...]


class Rereading(BaseModel, frozen=True):
    statements: tuple[Statement, ...]
    tally: Tally


@dataclass(frozen=True)
class Reader:
    ledger_id: str
    ledger: Ledger
    models: ModelChoice

    def read(
        self, known: tuple[Statement, ...], expected: Sequence[str], earlier: Batching | None
    ) -> Procedure[ModelReading]:
        """`known` is what the rules read, and `expected` the fields that are worth a second reading."""
        room = yield from called("select", "passages_with_facts", InLedger(ledger=self.ledger_id), Lines)
        batches, batching = in_batches(room.lines, self._capacity, earlier)
        reply, tally = yield from self._propose("model read", batches, tuple(field_specs()))
        sifted = yield from self._sift(known, reply)
        statements = [*sifted.known, *(novelty.statement for novelty in sifted.novelties if novelty.statement)]
        found = {statement.fact.field for statement in statements if statement.fact.status != "implausible"}
        if missing := [name for name in expected if name not in found]:
            more, again = yield from self._look_for(missing)
            reply, tally = _joined([reply, more]), tally + again
            sifted = yield from self._sift(known, reply)
        kept, looked = yield from self._second_look(sifted)
        amended = {novelty.amends.fact for novelty in kept if novelty.amends}
        old = (s.changed(status="superseded") if s.fact in amended else s for s in sifted.known)
        return ModelReading(
            statements=(*old, *(novelty.statement for novelty in kept if novelty.statement)),
            profiles=sifted.profiles,
            planted=tuple(novelty.quote for novelty in kept if novelty.label == INSTRUCTION),
            batching=batching,
            tally=tally + sifted.tally + looked,
        )

    def reread(self, fields: Sequence[str]) -> Procedure[Rereading]:
        """For an expert, who is shown each quote and whose findings are judged. The ledger is not changed."""
        reply, tally = yield from self._look_for(fields)
        sifted = yield from self._sift((), _Reply(facts=reply.facts))
        found = tuple(new.statement for new in sifted.novelties if new.statement and new.label in fields)
        return Rereading(statements=found, tally=tally + sifted.tally + Tally.of(kept=len(found)))

    @property
    def _capacity(self) -> int:
        return min(_LARGEST_BATCH_TOKENS, max(500, self.models.capacity("extraction") - _FIELD_LIST_TOKENS))

    def _look_for(self, fields: Sequence[str]) -> Procedure[tuple[_Reply, Tally]]:
        queries = tuple(f"{field_specs()[name].label} {field_specs()[name].ask}" for name in fields)
        wanted = Wanted(ledger=self.ledger_id, queries=queries, tokens=min(self._capacity, MOST_SHOWN_TOKENS))
        found = yield from called("select", "passages_about", wanted, Lines)
        return (yield from self._propose("model re-read", [found.lines] if found.lines else [], fields))

    def _propose(
        self, phase: str, batches: Sequence[Sequence[Line]], fields: Sequence[str]
    ) -> Procedure[tuple[_Reply, Tally]]:
        is_again = len(fields) < len(field_specs())

        def request(lines: Sequence[Line]) -> ModelRequest:
            return request_from(
                "tieout.underwriting", "extract", "extraction", follow_ups=is_again, is_again=is_again, lines=lines,
                fields=[field_specs()[name] for name in fields], profiles=self.ledger.profiles,
            )  # fmt: skip

        answered, causes = yield from asked_in_batches(phase, batches, request, _Reply)
        reply = _joined([reply for _, reply in answered])
        malformed = [MALFORMED for item in (*reply.facts, *reply.documents, *reply.instructions) if item is None]
        return reply, Tally.of(rejected=malformed) + Tally.without_answers(PHASE, causes)

    def _sift(self, known: tuple[Statement, ...], reply: _Reply) -> Procedure[Sifted]:
        proposed = Proposed(
            ledger=self.ledger_id,
            known=known,
            facts=tuple(dict.fromkeys(filter(None, reply.facts))),
            kinds=tuple(filter(None, reply.documents)),
            instructions=tuple(filter(None, reply.instructions)),
        )
        return called("sift", "sift_proposals", proposed, Sifted)

    def _second_look(self, sifted: Sifted) -> Procedure[tuple[list[Novelty], Tally]]:
        """The judge is not told what was proposed, so a model that agrees with everything confirms nothing."""

        def request(novelties: Sequence[Novelty]) -> ModelRequest:
            items = {_id(novelty): novelty for novelty in novelties}
            return request_from(
                "tieout.underwriting", "label", "judge", items=items, fields=field_specs().values(),
                profiles=sifted.profiles, deal=self.ledger.deal,
            )  # fmt: skip

        capacity = self.models.capacity("judge") - _FIELD_LIST_TOKENS
        batches = batched(
            sifted.novelties, lambda new: tokens_in(new.marked + new.setting) + 30, capacity, _LOOKS_IN_A_BATCH
        )
        answered, causes = yield from asked_in_batches("second look", list(batches), request, _Labels)
        labels = {item.id: item.labels[:2] for _, reply in answered for item in reply.items if item}
        kept = [novelty for novelty in sifted.novelties if novelty.label in labels.get(_id(novelty), ())]
        tally = Tally.of(len(kept), ["not_confirmed"] * (len(sifted.novelties) - len(kept)))
        return kept, tally + Tally.without_answers(PHASE, causes)


def _id(novelty: Novelty) -> str:
    return "k" + hashlib.sha256(f"{novelty.quote.file}{novelty.quote.block}{novelty.marked}".encode()).hexdigest()[:6]


def _joined(replies: Sequence[_Reply]) -> _Reply:
    return _Reply.model_construct(
        facts=tuple(fact for reply in replies for fact in reply.facts),
        documents=tuple(kind for reply in replies for kind in reply.documents),
        instructions=tuple(cited for reply in replies for cited in reply.instructions),
    )
