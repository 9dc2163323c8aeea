"""The agents that check a draft, and a file of claims that come with their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pydantic import BaseModel

from tieout.checking.findings import Statement
from tieout.evidence.document import Source
from tieout.evidence.quotes import Evidence
from tieout.models.proposals import Tally
from tieout.reports.checked import CheckedClaim, LeftOut, Passage, Position, SetAside
from tieout.review.drafts import Draft, OneFile
from tieout.review.hearing import Heard, heard
from tieout.review.pairs import PairLines
from tieout.review.sources import Sources, SourcesOfDraft
from tieout.review.splitting import DraftClaim, DraftToSplit, SplitDraft
from tieout.review.verdicts import checked, evidence_of
from tieout.runtime.actions import Action, Done, Follow, Outcome, Reflect, Reflection, ToolCall, call
from tieout.runtime.agent import Context, Task
from tieout.tools.documents import Upload
from tieout.tools.review import ClaimsToCheck, Pair, Pairs

GATE = 100
_GAPS_KEPT = 20


class Brief(BaseModel, frozen=True):
    name: str
    file: str  # The upload of the draft, or of the pairs.
    against: str | None = None  # That of a draft's sources.
    neural: bool


class Verdicts(BaseModel, frozen=True):
    claims: tuple[CheckedClaim, ...]
    evidence: tuple[Evidence, ...]
    tally: Tally | None  # None if the run has no language model.


class Review(Verdicts, frozen=True):
    draft: Source
    sources: tuple[Source, ...]
    set_aside: tuple[SetAside, ...]
    left_out: tuple[LeftOut, ...]
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class DraftState:
    brief: Brief
    draft: Draft | None = None
    sources: Sources | None = None
    split: SplitDraft | None = None
    hearing: Heard | None = None

    @property
    def verdicts(self) -> Verdicts:
        assert self.split and self.hearing
        return _verdicts([(f"c{n}", claim) for n, claim in enumerate(self.split.claims, 1)], self.hearing)


class DraftAgent:
    def start(self, task: Task) -> DraftState:
        return DraftState(Brief.model_validate(task.params))

    def plan(self, context: Context[DraftState]) -> Action:
        state = context.state
        if state.draft is None:  # First, so that a draft which cannot be checked is refused before the long read.
            return ToolCall(
                "read draft", (call("read_draft", OneFile(upload=state.brief.file, name=state.brief.name)),)
            )
        if state.sources is None:
            wanted = SourcesOfDraft(files=Upload(upload=state.brief.against or ""), draft=state.draft)
            return ToolCall("read sources", (call("read_sources", wanted),))
        collection = state.sources.collection
        if state.split is None:
            return ToolCall("split", (call("split_draft", DraftToSplit(draft=state.draft, collection=collection)),))
        if state.hearing is None:
            statements = tuple(claim.statement for claim in state.split.claims)
            claims = ClaimsToCheck(collection=collection, statements=statements, neural=state.brief.neural)
            return Follow("check", partial(heard, "check_claims", claims, context.task.models))
        if not context.reflections:
            return Reflect("reflect")
        return Done(
            Review(
                **dict(state.verdicts),
                draft=state.draft.source,
                sources=state.sources.sources,
                set_aside=state.sources.set_aside,
                left_out=state.split.left_out,
                passages=state.split.passages,
            )
        )

    def handle(self, context: Context[DraftState], action: Action, outcomes: Sequence[Outcome]) -> Context[DraftState]:
        state, outcome = context.state, outcomes[0]
        if action.phase == "read draft":
            state = replace(state, draft=outcome.parsed(Draft))
        elif action.phase == "read sources":
            state = replace(state, sources=outcome.parsed(Sources))
        elif action.phase == "split":
            state = replace(state, split=outcome.parsed(SplitDraft))
        elif action.phase == "check":
            state = replace(state, hearing=outcome.parsed(Heard))
        return replace(context, state=state)

    def reflect(self, context: Context[DraftState]) -> Reflection:
        return _share_settled(context.state.verdicts)


@dataclass(frozen=True)
class PairsState:
    brief: Brief
    lines: PairLines | None = None
    hearing: Heard | None = None

    @property
    def verdicts(self) -> Verdicts:
        assert self.lines and self.hearing
        claims = [
            (pair.id, DraftClaim(text=pair.claim, statement=Statement(text=pair.claim), place=Position(line=line)))
            for line, pair in self.lines.pairs.items()
        ]
        return _verdicts(claims, self.hearing)


class PairsAgent:
    def start(self, task: Task) -> PairsState:
        return PairsState(Brief.model_validate(task.params))

    def plan(self, context: Context[PairsState]) -> Action:
        state = context.state
        if state.lines is None:
            return ToolCall("read", (call("read_pairs", OneFile(upload=state.brief.file, name=state.brief.name)),))
        if state.hearing is None:
            pairs = tuple(Pair(claim=pair.claim, evidence=pair.evidence) for pair in state.lines.pairs.values())
            request = Pairs(pairs=pairs, neural=state.brief.neural)
            return Follow("check", partial(heard, "check_pairs", request, context.task.models))
        return Done(state.verdicts) if context.reflections else Reflect("reflect")

    def handle(self, context: Context[PairsState], action: Action, outcomes: Sequence[Outcome]) -> Context[PairsState]:
        state, outcome = context.state, outcomes[0]
        if state.lines is None:
            state = replace(state, lines=outcome.parsed(PairLines))
        elif action.phase == "check":
            state = replace(state, hearing=outcome.parsed(Heard))
        return replace(context, state=state)

    def reflect(self, context: Context[PairsState]) -> Reflection:
        return _share_settled(context.state.verdicts)


def _verdicts(claims: Sequence[tuple[str | int, DraftClaim]], hearing: Heard) -> Verdicts:
    findings, tally = hearing.findings, hearing.tally
    return Verdicts(
        claims=tuple(checked(*claim, finding) for claim, finding in zip(claims, findings, strict=True)),
        evidence=evidence_of(findings),
        tally=tally,
    )


def _share_settled(verdicts: Verdicts) -> Reflection:
    """The quality of the check, not of the draft: a contradiction settles a claim as well as support does."""
    gaps = [f"{claim.id} is unverified" for claim in verdicts.claims if claim.verdict == "unverified"]
    return Reflection(
        score=round(100 * (1 - len(gaps) / len(verdicts.claims)), 1), gate=GATE, gaps=tuple(gaps[:_GAPS_KEPT])
    )
