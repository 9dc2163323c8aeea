"""Approvals: a preview, the people who have confirmed just that, and a token for the one who asked."""

import hmac
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue, computed_field
from sqlalchemy import Connection, select, update

from tieout.policy import audit
from tieout.policy.errors import conflict, denied, not_found
from tieout.policy.findings import Finding
from tieout.policy.paging import newest_first
from tieout.policy.people import REVIEWERS, Actor, digest_of, is_alone
from tieout.policy.resources import reachable
from tieout.policy.risk import Intent, Risk
from tieout.policy.tenants import Classification
from tieout.store.database import Store
from tieout.store.tables import Moment
from tieout.store.team_tables import approvals

Status = Literal["not_required", "pending", "approved", "rejected"]
APPROVAL = "apr_"  # How their ids begin.
_TOKEN_REFUSED = "The approval token is not valid: it is unknown, used already, or another person's. Preview again."


class Preview(BaseModel, frozen=True):
    intent: Intent
    resource_id: str | None
    summary: str
    risk: Risk
    why: str
    classification: Classification
    findings: tuple[Finding, ...] = ()
    confirmations_needed: int
    reviewers: tuple[str, ...] = Field(default=(), description="Others who could confirm it, as access stood.")
    hash: str = Field(default="", description="Of the request, this preview, and the exact content that it acts on.")


class Approval(BaseModel, frozen=True):
    id: str
    status: Status = "pending"
    preview: Preview
    requested_by: str
    confirmed_by: tuple[str, ...] = ()
    rejected_by: str | None = None
    note: str | None = None
    handed_off: bool = Field(default=False, description="The asker has no token, and leaves it to the reviewers.")
    result_id: str | None = Field(default=None, description="The run or export that came of it.")
    created_at: Moment
    expires_at: Moment
    order: JsonValue = Field(default=None, exclude=True)
    subjects: tuple[str, ...] = Field(default=(), exclude=True)  # Whoever sees it must be able to read these.
    by_operator: bool = Field(default=False, exclude=True)
    token_hash: str | None = Field(default=None, exclude=True)
    version: int = Field(default=1, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def expired(self) -> bool:
        return self.status == "pending" and self.expires_at <= datetime.now(UTC)


def token_for(approval_id: str, secret: str) -> str:
    """A retry that brings the same secret gets the same token, though none is stored."""
    return f"{approval_id}.{hmac.digest(secret.encode(), approval_id.encode(), 'sha256').hex()}"


def request(
    store: Store,
    actor: Actor,
    id_: str,
    preview: Preview,
    order: JsonValue,
    subjects: tuple[str, ...],
    token: str | None,
) -> Approval:
    """With no `token`, it is handed off."""
    now = datetime.now(UTC)
    approval = Approval(
        id=id_, preview=preview, requested_by=actor.name, handed_off=token is None, created_at=now,
        expires_at=now + timedelta(hours=actor.settings.approval_hours), order=order, subjects=subjects,
        by_operator=actor.is_operator, token_hash=token and digest_of(token),
    )  # fmt: skip
    store.add_once(approvals, **{**vars(approval), "preview": preview.model_dump(mode="json")})
    outcome = "handed_off" if approval.handed_off else "previewed"
    audit.record(store, actor.name, preview.intent, preview.resource_id, outcome, **_details(approval))
    return approval


def find(store: Store, actor: Actor, approval_id: str) -> Approval:
    rows = store.rows(select(approvals).filter_by(principal=store.principal, id=approval_id))
    if not (found := [one for row in rows if _is_visible(store, actor, one := Approval(**row._asdict()))]):
        raise not_found("approval")
    return found[0]


def listed(store: Store, actor: Actor, status: Status | None, cursor: str | None = None) -> Iterator[Approval]:
    """Newest first. One that has expired is no longer waiting for anyone, so is not among the pending."""
    conditions = [approvals.c.status == status] if status else []
    conditions += [approvals.c.expires_at > datetime.now(UTC)] * (status == "pending")
    for rows in newest_first(store, approvals, select(approvals).where(*conditions), cursor):
        yield from (one for row in rows if _is_visible(store, actor, one := Approval(**row._asdict())))


def given_for(store: Store, resource_id: str) -> list[Approval]:
    """Those that were approved, oldest first, whoever may see them."""
    about = approvals.c.preview["resource_id"].as_string() == resource_id
    query = select(approvals).filter_by(principal=store.principal, status="approved").where(about)
    return [Approval(**row._asdict()) for row in store.rows(query.order_by(approvals.c.created_at))]


def by_token(store: Store, actor: Actor, token: str) -> Approval:
    query = select(approvals).filter_by(principal=store.principal, token_hash=digest_of(token), requested_by=actor.name)
    for row in store.rows(query):
        return Approval(**row._asdict())
    raise denied(_TOKEN_REFUSED)


def confirm(store: Store, actor: Actor, approval: Approval, token: str | None = None) -> Approval:
    """If what comes back is approved, this call made it so, and its caller is to carry the action out."""

    def confirmed(now: Approval) -> dict[str, Any]:
        if token and now.token_hash != digest_of(token):
            raise denied(_TOKEN_REFUSED)
        may_confirm(store, actor, now)
        people = [*now.confirmed_by, actor.name]
        spent = {"token_hash": None} if actor.name == now.requested_by and token else {}
        is_enough = len(people) >= now.preview.confirmations_needed
        return {"confirmed_by": people, **spent, **({"status": "approved", "token_hash": None} if is_enough else {})}

    return _change(store, actor, approval.id, "confirmed", confirmed)


def may_confirm(store: Store, actor: Actor, approval: Approval) -> None:
    _must_be_open(approval)
    if actor.name != approval.requested_by:
        actor.must_be(*REVIEWERS)
    if approval.preview.risk != "L4" or is_alone(store):
        return
    if actor.is_operator or approval.by_operator:  # A name that is only a login or a variable proves no second person.
        raise denied("In a tenant with several users, each who asks for or confirms this must set TIEOUT_TOKEN.")
    if actor.name in approval.confirmed_by:
        raise denied(f"You have confirmed it. Now a reviewer must: tieout approve {approval.id}")


def reject(store: Store, actor: Actor, approval: Approval, note: str | None) -> Approval:
    """The one who asked may withdraw it."""

    def rejected(now: Approval) -> dict[str, Any]:
        _must_be_open(now)
        if actor.name != now.requested_by:
            actor.must_be(*REVIEWERS)
        return {"status": "rejected", "rejected_by": actor.name, "note": note}

    return _change(store, actor, approval.id, "rejected", rejected)


def reopen(store: Store, approval: Approval) -> None:
    """If what was approved could not be carried out, so that its last confirmation can be given again."""
    undone = {"status": "pending", "confirmed_by": approval.confirmed_by[:-1], "version": approval.version + 1}
    store.write(update(approvals).filter_by(principal=store.principal, id=approval.id).values(undone))


def note_result(store: Store, approval: Approval, result_id: str | None) -> Approval:
    store.write(update(approvals).filter_by(principal=store.principal, id=approval.id).values(result_id=result_id))
    return approval.model_copy(update={"result_id": result_id})


def _must_be_open(approval: Approval) -> None:
    if approval.status == "rejected":
        raise denied(f"It was rejected by {approval.rejected_by}. To ask again, preview again.")
    if approval.status != "pending":
        raise conflict("It has been approved already.")
    if approval.expired:
        raise denied("The approval has expired. Preview again.")


def _change(
    store: Store, actor: Actor, id_: str, outcome: str, decide: Callable[[Approval], dict[str, Any]]
) -> Approval:
    def apply(connection: Connection, before: Approval, changes: dict[str, Any]) -> bool:
        same = update(approvals).filter_by(principal=store.principal, id=id_, version=before.version)
        if not connection.execute(same.values(changes)).rowcount:
            return False
        preview = before.preview
        audit.append(connection, store, actor.name, preview.intent, preview.resource_id, outcome, **_details(before))
        return True

    while True:
        before = find(store, actor, id_)
        changes = decide(before) | {"version": before.version + 1}
        if store.transact(lambda connection: apply(connection, before, changes)):  # noqa: B023
            return Approval(**vars(before) | changes)


def _is_visible(store: Store, actor: Actor, approval: Approval) -> bool:
    is_concerned = actor.name == approval.requested_by or (
        actor.role in REVIEWERS and bool(approval.subjects or approval.handed_off)
    )
    return is_concerned and len(reachable(store, actor, approval.subjects)) == len(approval.subjects)


def _details(approval: Approval) -> dict[str, JsonValue]:
    return {"approval": approval.id, "risk": approval.preview.risk, "preview": approval.preview.hash}
