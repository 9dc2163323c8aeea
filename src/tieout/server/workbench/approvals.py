"""Pages for passing a report on, and the inbox in which that is confirmed."""

from itertools import islice
from typing import Literal, get_args

from fastapi import APIRouter, Response

from tieout.errors import TieoutError
from tieout.policy import approvals, people, resources
from tieout.policy.findings import Redactable
from tieout.policy.tenants import Name
from tieout.server.calls import PathId, attachment
from tieout.server.workbench.runs import run_page
from tieout.server.workbench.visits import Submitted, Visitor
from tieout.service import acting, exporting, history, inbox, rooms, showing
from tieout.service.orders import Order
from tieout.service.papers import Format, has_report
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.mandate import Mandate

router = APIRouter()
_SETTLED_SHOWN = 30
_PASS_ON = ("export", "submit", "release")


@router.get("/runs/{run_id}/send")
def show_sending(visit: Visitor, run_id: PathId) -> Response:
    store, actor, run = visit.workspace.store, visit.workspace.actor, showing.show(visit.workspace, run_id)
    if run.workflow == "research" and not has_report(history.journal_of(visit.workspace, run_id)):
        return visit.go(f"/runs/{run_id}")
    return run_page(
        visit, run_id, "send", exports=exporting.exports_of(visit.workspace, run_id),
        pending=[one for one in approvals.listed(store, actor, "pending") if one.preview.resource_id == run_id],
        colleagues=[user.name for user in people.list_users(store) if user.is_active],
    )  # fmt: skip


@router.post("/runs/{run_id}/exports")
def export(visit: Submitted, run_id: PathId) -> Response:
    format_: Format = visit.value("format", Format)
    recipient: str | None = visit.value("recipient", Name | None) if format_ == "bundle" else None
    return visit.act(Order(intent="export", resource_id=run_id, format=format_, recipient=recipient))


@router.post("/resources/{resource_id}/{intent}")
def ask_for(visit: Submitted, resource_id: PathId, intent: Literal["submit", "release", "delete"]) -> Response:
    return visit.act(Order(intent=intent, resource_id=resource_id))


@router.post("/runs/{run_id}/sign-off")
def sign_off(visit: Submitted, run_id: PathId) -> Response:
    """To the release that was asked for, or else to a new one."""
    if release := inbox.of(visit.workspace).release_of(run_id):
        return visit.go(f"/approvals/{release.id}")
    return visit.act(Order(intent="release", resource_id=run_id))


@router.get("/exports/{export_id}")
def download(visit: Visitor, export_id: PathId) -> Response:
    return attachment(*exporting.download(visit.workspace, export_id))


@router.get("/approvals")
def show_inbox(visit: Visitor) -> Response:
    store, actor = visit.workspace.store, visit.workspace.actor
    settled = (one for one in approvals.listed(store, actor, None) if one.status != "pending" or one.expired)
    waits = inbox.of(visit.workspace)
    submitted = [(history.summary_of(visit.workspace, run.id), run.standing) for run in waits.submitted]
    return visit.page("inbox", pending=waits.pending, submitted=submitted, settled=[*islice(settled, _SETTLED_SHOWN)])


@router.get("/approvals/{approval_id}")
def show_approval(visit: Visitor, approval_id: PathId) -> Response:
    store, actor = visit.workspace.store, visit.workspace.actor
    approval = approvals.find(store, actor, approval_id)
    about = next(iter(resources.reachable(store, actor, [approval.preview.resource_id or ""])), None)
    is_alone, order = people.is_alone(store), Order.model_validate(approval.order)
    return visit.page(
        "approval", approval=approval, order=order, about=about, is_alone=is_alone, fields=field_specs(),
        mandate=Mandate.model_validate(order.mandate) if order.intent == "underwrite" else None,
        unread=rooms.unread_by(visit.workspace, about) if about and order.intent in _PASS_ON else (),
        may_confirm=actor.name not in approval.confirmed_by or is_alone,
        reviewers=resources.readers_of(store, approval.subjects, *people.REVIEWERS),
    )  # fmt: skip


@router.post("/approvals/{approval_id}/confirm")
def confirm(visit: Submitted, approval_id: PathId) -> Response:
    outcome = acting.approve(visit.workspace, approval_id, visit.text("preview_hash"), visit.key)
    return visit.after(outcome, None)


@router.post("/approvals/{approval_id}/reject")
def reject(visit: Submitted, approval_id: PathId) -> Response:
    acting.reject(visit.workspace, approval_id, visit.text("note")[:2_000] or None, visit.key)
    return visit.go(f"/approvals/{approval_id}")


@router.post("/approvals/{approval_id}/redact")
def redact(visit: Submitted, approval_id: PathId) -> Response:
    """It is asked for anew, and the first request is withdrawn."""
    approval = approvals.find(visit.workspace.store, visit.workspace.actor, approval_id)
    order, wanted = Order.model_validate(approval.order), visit.form.getlist("kind")
    kinds: list[Redactable] = [kind for kind in get_args(Redactable) if kind in wanted or kind in order.redact]
    if order.intent != "export" or len(kinds) == len(order.redact):
        raise TieoutError("Tick what is to be taken out.")
    answer = visit.act(order.model_copy(update={"redact": tuple(kinds)}))
    acting.reject(visit.workspace, approval_id, "Replaced by a redacted one.")
    return answer
