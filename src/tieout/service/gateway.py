"""`research.execute_or_preview`: one call by which a program reads, previews, executes or hands off."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tieout.errors import TieoutError
from tieout.evidence.quotes import Evidence
from tieout.policy import resources
from tieout.policy.errors import stale
from tieout.policy.findings import Redactable
from tieout.policy.resources import Reached
from tieout.policy.risk import Subject, risk_of
from tieout.runtime.state import RunSummary
from tieout.service import acting, history, showing
from tieout.service.orders import Order, Outcome
from tieout.service.papers import Format
from tieout.service.workspace import Workspace

NAME = "research.execute_or_preview"
MOST_EVIDENCE = 50
Id = Annotated[str, Field(pattern=r"^[0-9a-z_]{1,32}$")]
Key = Annotated[str, Field(min_length=1, max_length=200, description="Unique to this request. A retry sends the same.")]
TaskId = Annotated[
    str, Field(min_length=1, max_length=200, description="Your own name for the task that this is part of.")
]
Intent = Annotated[
    Literal["read", "underwrite", "research", "export", "submit", "release", "delete"],
    Field(description="What is to be done with the resource."),
]
Action = Annotated[Literal["read", "preview", "execute", "handoff"], Field(description="How far to go with it.")]
EvidenceIds = Annotated[
    tuple[Annotated[str, Field(max_length=40)], ...],
    Field(max_length=MOST_EVIDENCE, description="Quotes to read, or that the report must still cite."),
]
ApprovalToken = Annotated[str | None, Field(max_length=200, description="From the preview of this very request.")]
Question = Annotated[str | None, Field(max_length=2_000, description="For the intent `research`.")]


class Request(BaseModel, frozen=True, extra="forbid"):
    task_id: TaskId
    intent: Intent
    resource_id: Id
    action: Action
    idempotency_key: Key
    evidence_ids: EvidenceIds = ()
    approval_token: ApprovalToken = None
    question: Question = None
    format: Format = "html"
    redact: tuple[Redactable, ...] = ()


class Reply(Outcome, frozen=True):
    task_id: str
    resource: Reached | None = None
    run: RunSummary | None = None
    evidence: tuple[Evidence, ...] | None = Field(
        default=None, description=f"Those asked for, or the first {MOST_EVIDENCE}."
    )


def execute_or_preview(workspace: Workspace, request: Request) -> Reply:
    if request.action == "read" or (request.intent == "read" and request.action != "handoff"):
        return _read(workspace, request)
    if request.intent == "read":
        resources.require(workspace.store, workspace.actor, request.resource_id, None)
        raise TieoutError("Reading cannot be handed off. Name the intent that a person should decide on.")
    asked = request.model_dump(exclude={"action", "idempotency_key", "approval_token"})
    outcome = acting.act(workspace, Order(**asked), request.action, request.approval_token, request.idempotency_key)
    return Reply(**dict(outcome), task_id=request.task_id)


def _read(workspace: Workspace, request: Request) -> Reply:
    resource = resources.require(workspace.store, workspace.actor, request.resource_id, None)
    run = history.summary_of(workspace, resource.id) if resource.kind == "run" else None
    listed = (
        showing.result(workspace, resource.id).result["evidence"]
        if run and run.status in ("completed", "stopped")
        else []
    )
    quotes = {quote.id: quote for quote in map(Evidence.model_validate, listed if isinstance(listed, list) else ())}
    if lacking := set(request.evidence_ids) - quotes.keys():
        raise stale(f"{len(lacking)} of the evidence ids given are not of this resource. Read it again.")
    return Reply(
        task_id=request.task_id,
        status="done",
        risk=risk_of("search", Subject(resource.classification))[0],
        approval_status="not_required",
        resource=resource,
        run=run,
        evidence=tuple(quotes[id_] for id_ in request.evidence_ids or list(quotes)[:MOST_EVIDENCE]) if run else None,
    )
