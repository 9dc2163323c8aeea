"""Results cut to a size that an assistant can take in. Each says how much was left out."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from tieout.checking.findings import Verdict
from tieout.evidence.claims import ClaimKind
from tieout.evidence.document import Source
from tieout.evidence.quotes import Evidence
from tieout.reports.checked import CheckedDraft, Counts
from tieout.researching.result import Answer, Research, Status
from tieout.retrieval.hits import Hit
from tieout.service.reading import Reading
from tieout.service.search import Found
from tieout.underwriting.packet import Packet, Ruling, Severity
from tieout.underwriting.topics import gravity

Item = TypeVar("Item")
MOST_CHARACTERS = 20_000  # Of one list.
_LONGEST_BLOCK, _QUOTES_TO_A_CLAIM = 4_000, 3
_WORST_FIRST = {"contradicted": 0, "unverified": 1, "supported": 2}


class Some(BaseModel, Generic[Item], frozen=True):
    items: tuple[Item, ...]
    left_out: int = Field(description="How many more there are.")


class Quote(BaseModel, frozen=True):
    id: str
    file: str
    place: str
    quote: str


class Text(BaseModel, frozen=True):
    file: str
    text: str
    page: int | None
    slide: int | None
    sheet: str | None
    cell: str | None


class Read(BaseModel, frozen=True):
    blocks: Some[Text]
    next_start: int | None = Field(description="Give it as `start` to read on.")
    unread: Some[Source]


class Searched(BaseModel, frozen=True):
    hits: Some[Hit]
    unread: Some[Source]


class CheckedClaim(BaseModel, frozen=True):
    text: str
    verdict: Verdict
    reason: str
    source_says: str | None
    quotes: tuple[Quote, ...]


class Checked(BaseModel, frozen=True):
    run_id: str
    counts: Counts
    claims: Some[CheckedClaim] = Field(description="The contradicted first. `unverified` may be right or wrong.")
    not_checked: Some[str] = Field(description="Sentences that were taken for opinions, questions and the like.")
    unread: Some[Source]


class Cited(BaseModel, frozen=True):
    text: str
    kind: ClaimKind
    quotes: tuple[Quote, ...]


class Researched(BaseModel, frozen=True):
    run_id: str
    status: Status
    answer: Answer | None
    claims: Some[Cited]
    unknowns: Some[str] = Field(description="What was not established; or what to clarify, or why it was refused.")
    unread: Some[Source]


class Risk(Cited, frozen=True):
    topic: str
    severity: Severity


class Term(BaseModel, frozen=True):
    field: str
    value: int | float | str
    unit: str | None
    file: str


class Underwritten(BaseModel, frozen=True):
    run_id: str
    ruling: Ruling = Field(description="A draft, until people release it.")
    basis: str
    concerns: Some[Risk]
    terms: Some[Term]
    not_found: tuple[str, ...]
    questions: Some[str]
    unread: Some[Source]
    memo: str = Field(description="The path of the whole memo, for the user to open.")


def some(items: Iterable[Item], most_characters: int = MOST_CHARACTERS) -> Some[Item]:
    every, kept, used = list(items), list[Item](), 0
    for item in every:
        used += len(item.model_dump_json() if isinstance(item, BaseModel) else str(item))
        if kept and used > most_characters:
            break
        kept.append(item)
    return Some(items=tuple(kept), left_out=len(every) - len(kept))


def read(reading: Reading, start: int) -> Read:
    """Hidden text is left out, as it is from every prompt."""
    texts = [
        Text(**dict(block) | {"file": source.file, "text": block.text[at : at + _LONGEST_BLOCK]})
        for source in reading.sources
        for block in source.blocks
        if not block.hidden
        for at in range(0, len(block.text), _LONGEST_BLOCK)
    ]
    blocks = some(texts[start:])
    return Read(
        blocks=blocks,
        next_start=start + len(blocks.items) if blocks.left_out else None,
        unread=_unread(reading.sources),
    )


def searched(found: Found) -> Searched:
    return Searched(hits=some(found.hits), unread=_unread(found.sources))


def checked(result: CheckedDraft) -> Checked:
    claims = sorted(result.claims, key=lambda claim: _WORST_FIRST[claim.verdict])
    return Checked(
        run_id=result.run_id,
        counts=result.counts,
        claims=some(CheckedClaim(**dict(claim), quotes=_quotes(claim.evidence, result.evidence)) for claim in claims),
        not_checked=some((item.text[:300] for item in result.left_out), 3_000),
        unread=_unread([result.draft, *result.sources]),
    )


def researched(result: Research) -> Researched:
    asking, refusal = result.intake.clarification, result.intake.refusal
    to_clarify = [asking.question, *(option.question for option in asking.options)] if asking else []
    return Researched(
        run_id=result.run_id,
        status=result.status,
        answer=result.answer,
        claims=some(Cited(**dict(claim), quotes=_quotes(claim.evidence, result.evidence)) for claim in result.claims),
        unknowns=some([*filter(None, [refusal]), *to_clarify, *result.unknowns], 5_000),
        unread=_unread(result.sources),
    )


def underwritten(packet: Packet) -> Underwritten:
    concerns = sorted((concern for one in packet.evaluations for concern in one.concerns), key=gravity)
    return Underwritten(
        run_id=packet.run_id,
        ruling=packet.decision.ruling,
        basis=packet.decision.basis,
        # An instruction that was planted in the room is no more for this model to read than for ours.
        concerns=some(
            Risk(
                **dict(c.as_shown()), quotes=_quotes(c.evidence * (c.topic != "embedded_instruction"), packet.evidence)
            )
            for c in concerns
        ),
        terms=some((Term(**dict(fact)) for fact in packet.deal.values()), 8_000),
        not_found=packet.not_found,
        questions=some((f"{question.priority}: {question.text}" for question in packet.questions), 5_000),
        unread=_unread(packet.sources),
        memo=str(packet.memo.html),
    )


def _quotes(ids: Sequence[str], evidence: Sequence[Evidence]) -> tuple[Quote, ...]:
    known = {quote.id: quote for quote in evidence}
    return tuple(Quote(**dict(known[id_]), place=known[id_].place) for id_ in ids[:_QUOTES_TO_A_CLAIM] if id_ in known)


def _unread(sources: Iterable[Source]) -> Some[Source]:
    return some(
        (Source(**{name: getattr(s, name) for name in Source.model_fields}) for s in sources if s.status != "read"),
        3_000,
    )
