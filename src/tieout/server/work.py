"""Routes that start runs, pass their reports on, and approve."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi import Body as InBody
from pydantic import BeforeValidator, Field, JsonValue

from tieout.errors import TieoutError
from tieout.evidence.report import Language
from tieout.models.choice import Budget, ModelChoice
from tieout.policy import approvals
from tieout.policy.approvals import Approval
from tieout.policy.findings import Redactable
from tieout.policy.paging import Page, page_of
from tieout.policy.tenants import Name
from tieout.researching.plans import MAX_QUESTION_CHARACTERS
from tieout.review.drafts import MAX_DRAFT_CHARACTERS
from tieout.server.calls import BYTES, Acting, Body, Caller, Cursor, Key, Limit, PathId, attachment, storable_only
from tieout.server.documents import DocumentIds
from tieout.service import acting, exporting, gateway
from tieout.service.gateway import EvidenceIds, Id
from tieout.service.orders import Order, OrderIntent, Outcome
from tieout.service.papers import Format
from tieout.service.workspace import Workspace
from tieout.underwriting.packet import Role

router = APIRouter(prefix="/v1", tags=["work"])


class Start(Acting, frozen=True):
    collection_id: Id | None = Field(
        default=None, description="It stands for those of its documents that you may read."
    )
    document_ids: DocumentIds = ()
    use_model: bool = Field(default=False, description="The server's. Its provider is sent the documents' text.")
    budget: Budget = Field(default=Budget(), description="It can lower the server's limits, and not raise them.")


class Underwrite(Start, frozen=True):
    role: Role = "debt-senior"
    language: Language | None = None
    overrides: dict[str, JsonValue] = Field(default={}, description="The analyst's file of corrections, as JSON.")
    web: bool = False


class Research(Start, frozen=True):
    question: str = Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    run_id: Id | None = Field(default=None, description="In place of a collection: a finished run to follow up.")
    web: bool = False


class Check(Start, frozen=True):
    draft_id: Id | None = Field(default=None, description="The document to check.")
    draft_text: str | None = Field(default=None, max_length=MAX_DRAFT_CHARACTERS, description="Or its Markdown.")


class PassOn(Acting, frozen=True):
    evidence_ids: EvidenceIds = ()


class Export(PassOn, frozen=True):
    format: Format = "html"
    redact: tuple[Redactable, ...] = Field(default=(), description="The kinds of finding to take out.")
    recipient: Name | None = Field(
        default=None, description="The user whom a bundle is for. With none, classified and paid sources stay out."
    )


class Approving(Body, frozen=True):
    preview_hash: str = Field(max_length=64, description="Of the preview that you read.")


class Rejecting(Body, frozen=True):
    note: str | None = Field(default=None, max_length=2_000)


@router.post("/underwrite", openapi_extra={"x-intent": "underwrite"})
def underwrite(caller: Caller, request: Request, body: Underwrite, key: Key = None) -> Outcome:
    """Queue a run that writes a committee memo. Follow it at /v1/runs/{run_id}/events."""
    mandate = body.model_dump(include={"role", "language", "overrides"})
    return _started(caller, request, "underwrite", body, key, mandate=mandate, web=body.web)


@router.post("/research", openapi_extra={"x-intent": "research"})
def research(caller: Caller, request: Request, body: Research, key: Key = None) -> Outcome:
    """Queue a run that answers a question."""
    if body.run_id and body.collection_id:
        raise TieoutError("A follow-up has its run's sources. Give further ones as document_ids.")
    follows = {"resource_id": body.run_id} if body.run_id else {}
    return _started(caller, request, "research", body, key, question=body.question, web=body.web, **follows)


@router.post("/check", openapi_extra={"x-intent": "check"})
def check(caller: Caller, request: Request, body: Check, key: Key = None) -> Outcome:
    """Queue a run that checks each claim of a draft."""
    return _started(caller, request, "check", body, key, draft_id=body.draft_id, draft_text=body.draft_text)


@router.post("/runs/{run_id}/exports", openapi_extra={"x-intent": "export"})
def export(caller: Caller, run_id: PathId, body: Export, key: Key = None) -> Outcome:
    """Once it is confirmed, the file is at /v1/exports/{export_id}."""
    return _acted(
        caller,
        "export",
        body,
        key,
        resource_id=run_id,
        **body.model_dump(include={"format", "redact", "recipient", "evidence_ids"}),
    )


@router.get("/exports/{export_id}", response_class=Response, responses=BYTES)
def download_export(caller: Caller, export_id: PathId) -> Response:
    return attachment(*exporting.download(caller, export_id))


@router.post("/runs/{run_id}/submission", openapi_extra={"x-intent": "submit"})
def submit(caller: Caller, run_id: PathId, body: PassOn, key: Key = None) -> Outcome:
    """Open the run to those reviewers who may read its sources."""
    return _acted(caller, "submit", body, key, resource_id=run_id, evidence_ids=body.evidence_ids)


@router.post("/runs/{run_id}/release", openapi_extra={"x-intent": "release"})
def release(caller: Caller, run_id: PathId, body: PassOn, key: Key = None) -> Outcome:
    """Make the report final. It takes two people."""
    return _acted(caller, "release", body, key, resource_id=run_id, evidence_ids=body.evidence_ids)


@router.post(f"/{gateway.NAME}")
def execute_or_preview(
    caller: Caller, body: Annotated[gateway.Request, BeforeValidator(storable_only), InBody()]
) -> gateway.Reply:
    """Read a resource, or preview, execute or hand off an intent on it."""
    return gateway.execute_or_preview(caller, body)


@router.get("/approvals")
def list_approvals(
    caller: Caller,
    status: Literal["pending", "approved", "rejected"] | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[Approval]:
    """Your own and, for a reviewer or admin, all on resources that you may read."""
    found, next_cursor = page_of(approvals.listed(caller.store, caller.actor, status, cursor), limit)
    return Page(items=tuple(found), next_cursor=next_cursor)


@router.get("/approvals/{approval_id}")
def get_approval(caller: Caller, approval_id: PathId) -> Approval:
    return approvals.find(caller.store, caller.actor, approval_id)


@router.post("/approvals/{approval_id}/approve")
def approve(caller: Caller, approval_id: PathId, body: Approving, key: Key = None) -> Outcome:
    """Add your confirmation. The last one that is needed carries the action out."""
    return acting.approve(caller, approval_id, body.preview_hash, key)


@router.post("/approvals/{approval_id}/reject")
def reject(caller: Caller, approval_id: PathId, body: Rejecting, key: Key = None) -> Approval:
    return acting.reject(caller, approval_id, body.note, key)


def within(budget: Budget, request: Request) -> dict[str, float | None]:
    """The limits that were asked for, each no higher than the server's."""
    models: ModelChoice | None = request.app.state.models
    most = models.budget.model_dump(exclude_none=True) if models else {}
    return {limit: min(asked, most.get(limit, asked)) for limit, asked in budget.model_dump(exclude_none=True).items()}


def _started(
    caller: Workspace, request: Request, intent: OrderIntent, body: Start, key: str | None, **rest: Any
) -> Outcome:
    models: ModelChoice | None = request.app.state.models if body.use_model else None
    if body.use_model and not models:
        raise TieoutError("This server has no language model. Ask without one, or have it started with --model.")
    if models:
        models = models.model_copy(update={"budget": models.budget.model_copy(update=within(body.budget, request))})
    named = {"resource_id": body.collection_id, "document_ids": body.document_ids, "models": models}
    return _acted(caller, intent, body, key, **named | rest)


def _acted(caller: Workspace, intent: OrderIntent, body: Acting, key: str | None, **rest: Any) -> Outcome:
    return acting.act(caller, Order(intent=intent, task_id=body.task_id, **rest), body.action, body.approval_token, key)
