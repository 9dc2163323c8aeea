"""The one way by which an order is previewed, confirmed and carried out, whichever door it came by."""

import secrets
from collections.abc import Callable
from typing import Literal

from tieout.errors import TieoutError
from tieout.models.replies import storable
from tieout.policy import approvals, audit, resources, switches
from tieout.policy.approvals import Approval, Preview
from tieout.policy.errors import stale
from tieout.policy.idempotency import once
from tieout.policy.people import REVIEWERS, as_user, operator
from tieout.policy.risk import confirmations_needed, risk_of
from tieout.service import deleting, exporting, starting
from tieout.service.orders import Order, Outcome, Prepared
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of

Step = Literal["preview", "execute", "handoff"]
_STARTS = ("underwrite", "research", "check")
_PREPARE: dict[str, Callable[[Workspace, Order], Prepared]] = {
    **dict.fromkeys(_STARTS, starting.prepare),
    "export": exporting.prepare_export,
    "submit": exporting.prepare_submission,
    "release": exporting.prepare_release,
    "delete": deleting.prepare,
}
_CHANGED = "What was previewed has changed since. Preview it again."


def act(workspace: Workspace, order: Order, step: Step, token: str | None = None, key: str | None = None) -> Outcome:
    """To execute what needs approval, and bring no token, is to ask for a preview."""
    secret = key or secrets.token_hex(32)

    def work(seed: str) -> tuple[Outcome, tuple[str, ...]]:
        prepared, preview = _previewed(workspace, order)
        if token and step == "execute":
            approval = approvals.by_token(workspace.store, workspace.actor, token)
            if approval.order != order.model_dump(mode="json"):
                raise stale("The token is for another request than this. Send what was previewed, or preview this.")
            outcome = _confirmed(workspace, workspace, approval, (prepared, preview), token)
        elif preview.confirmations_needed or step == "handoff":
            outcome = _asked(
                workspace,
                order,
                prepared,
                preview,
                f"{approvals.APPROVAL}{seed[:16]}",
                None if step == "handoff" else secret,
            )
        elif step == "preview":
            outcome = Outcome(status="previewed", risk=preview.risk, approval_status="not_required", preview=preview)
        else:
            outcome = _carried_out(workspace, order, prepared, preview, seed, None)
        return outcome, _spoken_of(outcome, prepared.subjects)

    outcome = once(workspace.store, workspace.actor, key, [step, order.model_dump(mode="json"), token], Outcome, work)
    if outcome.status == "awaiting_approval" and outcome.approval and not (token and step == "execute"):
        return outcome.model_copy(update={"approval_token": approvals.token_for(outcome.approval.id, secret)})
    return outcome


def approve(workspace: Workspace, approval_id: str, seen_hash: str | None = None, key: str | None = None) -> Outcome:
    """The confirmation that is the last one needed carries the order out, with the rights of the one who asked."""

    def work(_: str) -> tuple[Outcome, tuple[str, ...]]:
        approval = approvals.find(workspace.store, workspace.actor, approval_id)
        approvals.may_confirm(workspace.store, workspace.actor, approval)
        if seen_hash not in (None, approval.preview.hash):
            raise stale("That is not the hash of this approval's preview. Read it again.")
        asker = workspace.as_((operator if approval.by_operator else as_user)(workspace.store, approval.requested_by))
        try:
            now = _previewed(asker, Order.model_validate(approval.order))
        except TieoutError as error:
            raise (stale(_CHANGED) if error.code == "not_found" else error) from None
        outcome = _confirmed(workspace, asker, approval, now, None)
        return outcome, _spoken_of(outcome, approval.subjects)

    return once(workspace.store, workspace.actor, key, ["approve", approval_id, seen_hash], Outcome, work)


def reject(workspace: Workspace, approval_id: str, note: str | None, key: str | None = None) -> Approval:
    def work(_: str) -> tuple[Approval, tuple[str, ...]]:
        approval = approvals.find(workspace.store, workspace.actor, approval_id)
        return approvals.reject(workspace.store, workspace.actor, approval, note and storable(note)), approval.subjects

    return once(workspace.store, workspace.actor, key, ["reject", approval_id, note], Approval, work)


def _previewed(workspace: Workspace, order: Order) -> tuple[Prepared, Preview]:
    store, prepared = workspace.store, _PREPARE[order.intent](workspace, order)
    switches.must_be_on(store, order.intent)
    risk, why = risk_of(order.intent, prepared.subject)
    preview = Preview(
        intent=order.intent,
        resource_id=order.resource_id,
        summary=prepared.summary,
        risk=risk,
        why=why,
        classification=prepared.subject.classification,
        findings=prepared.findings,
        confirmations_needed=confirmations_needed(order.intent, risk, prepared.subject, workspace.actor.settings),
    )
    digest = hash_of(order.model_dump(mode="json"), preview.model_dump(mode="json"), prepared.content)
    shown = prepared.subjects if preview.confirmations_needed > 1 else prepared.opens_to_readers_of
    readers = [] if shown is None else resources.readers_of(store, shown, *REVIEWERS)
    others = [name for name in readers if name != workspace.user]
    return prepared, preview.model_copy(update={"hash": digest, "reviewers": tuple(others)})


def _spoken_of(outcome: Outcome, subjects: tuple[str, ...]) -> tuple[str, ...]:
    """A deletion that is done speaks of nothing."""
    made = filter(None, [outcome.run_id, outcome.export_id, outcome.approval and outcome.approval.id])
    return (*subjects, *map(str, made)) if outcome.preview else ()


def _asked(
    workspace: Workspace, order: Order, prepared: Prepared, preview: Preview, id_: str, secret: str | None
) -> Outcome:
    token, written = secret and approvals.token_for(id_, secret), order.model_dump(mode="json")
    approval = approvals.request(workspace.store, workspace.actor, id_, preview, written, prepared.subjects, token)
    return _waiting(approval)


def _confirmed(
    workspace: Workspace, asker: Workspace, approval: Approval, now: tuple[Prepared, Preview], token: str | None
) -> Outcome:
    approvals.may_confirm(workspace.store, workspace.actor, approval)
    prepared, preview = now
    if preview.hash != approval.preview.hash:
        raise stale(_CHANGED)
    approval = approvals.confirm(workspace.store, workspace.actor, approval, token)
    if approval.status != "approved":
        return _waiting(approval).model_copy(update={"status": "awaiting_approval"})
    try:
        order = Order.model_validate(approval.order)
        return _carried_out(asker, order, prepared, preview, hash_of(approval.id), approval)
    except Exception:
        approvals.reopen(workspace.store, approval)
        raise


def _waiting(approval: Approval) -> Outcome:
    status: Literal["handed_off", "awaiting_approval"] = "handed_off" if approval.handed_off else "awaiting_approval"
    preview = approval.preview
    return Outcome(status=status, risk=preview.risk, approval_status="pending", preview=preview, approval=approval)


def _carried_out(
    workspace: Workspace, order: Order, prepared: Prepared, preview: Preview, seed: str, approval: Approval | None
) -> Outcome:
    is_shadowed = workspace.actor.settings.stage == "shadow" and order.intent not in _STARTS
    signed = approval.confirmed_by if approval else (workspace.user,)
    made = None if is_shadowed else prepared.carry_out(seed, signed)
    status: Literal["shadowed", "done"] = "shadowed" if is_shadowed else "done"
    audit.record(
        workspace.store, workspace.user, order.intent, order.resource_id, status, risk=preview.risk, made=made,
        preview=preview.hash, approval=approval.id if approval else None, confirmed_by=list(signed),
        task=order.task_id and hash_of(order.task_id),
    )  # fmt: skip
    is_gone = order.intent == "delete" and not is_shadowed  # Then not even its name is kept.
    return Outcome(
        status=status,
        risk=preview.risk,
        approval_status="approved" if approval else "not_required",
        preview=None if is_gone else preview,
        approval=approvals.note_result(workspace.store, approval, made) if approval and not is_gone else None,
        run_id=made if order.intent in _STARTS else None,
        export_id=made if order.intent == "export" else None,
    )
