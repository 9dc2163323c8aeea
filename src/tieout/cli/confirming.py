"""Showing a preview at the terminal, asking for its confirmation, and saying what came of it."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

from tieout.cli import present
from tieout.cli.present import Line
from tieout.errors import RunStopped, TieoutError
from tieout.models.replies import storable
from tieout.policy import approvals, people
from tieout.policy.approvals import Approval, Preview
from tieout.service import acting, exporting, history
from tieout.service.files import prepare, write
from tieout.service.orders import Order, OrderIntent, Outcome
from tieout.service.workspace import Workspace, open_workspace

_FINDINGS_SHOWN = 20
_NO_REVIEWER = "No reviewer has access to it. Share it and its sources with one, who must then confirm it"
_DONE = {
    "submit": "Submitted to the reviewers.",
    "release": "Released as final. To write the final copy: tieout export {id} --out FILE",
    "delete": "Deleted for good.",
}


@dataclass(frozen=True)
class Asking:
    yes: bool
    token: str | None
    hand_off: bool
    key: str | None
    json: bool
    out: Path | None = None

    @property
    def can_ask(self) -> bool:
        return not self.yes and sys.stdin.isatty()

    def key_for(self, step: str) -> str | None:
        return self.key and f"{self.key} {step}"


class Settled(Outcome, frozen=True):
    file: Path | None = None


class Inbox(BaseModel, frozen=True):
    approvals: tuple[Approval, ...]


def see_through(asking: Asking, intent: OrderIntent, resource: str, **details: Any) -> None:
    with open_workspace() as workspace:
        _must_be_writable(asking.out)
        is_a_run = intent != "delete" or "_" not in resource
        resource_id = history.summary_of(workspace, resource).run_id if is_a_run else storable(resource.strip())
        order = Order(intent=intent, resource_id=resource_id, **details)
        if asking.token or asking.hand_off:
            outcome = acting.act(workspace, order, "execute" if asking.token else "handoff", asking.token, asking.key)
        else:
            outcome = _previewed_and_confirmed(workspace, asking, order)
        _conclude(workspace, asking, order.intent, resource_id, outcome)


def decide(asking: Asking, approval_id: str, *, reject: bool, note: str | None) -> None:
    if note and not reject:
        raise TieoutError("--note says why something is rejected. Add --reject.")
    with open_workspace() as workspace:
        if reject:
            rejected = acting.reject(workspace, storable(approval_id), note, asking.key)
            return present.show(rejected, lambda _: [f"Rejected: {rejected.preview.summary}"], json=asking.json)
        _must_be_writable(asking.out)
        approval = approvals.find(workspace.store, workspace.actor, storable(approval_id))
        if (preview := approval.preview).intent == "export" and approval.result_id:
            done = Outcome(status="done", risk=preview.risk, approval_status="approved", export_id=approval.result_id)
            return _conclude(workspace, asking, preview.intent, preview.resource_id, done)
        present.warn(_preview(preview))
        if asking.can_ask and not typer.confirm("Approve it?", err=True):
            raise RunStopped("Nothing was done. It is still pending.")
        outcome = acting.approve(workspace, approval_id, preview.hash, asking.key)
        return _conclude(workspace, asking, preview.intent, preview.resource_id, outcome)


def inbox(result: Inbox) -> Iterator[Line]:
    for one in result.approvals:
        status = "expired" if one.expired else one.status
        confirmed = f"{len(one.confirmed_by)} of {one.preview.confirmations_needed} confirmed"
        asked = f"{'handed off' if one.handed_off else 'asked'} by {one.requested_by}"
        yield f"{one.id}  {status}, {confirmed}, {asked}, until {one.expires_at.astimezone():%Y-%m-%d %H:%M}", "bold"
        yield from (f"  {line if isinstance(line, str) else line[0]}" for line in _preview(one.preview))
    if not result.approvals:
        yield "Nothing is waiting for you."


def _previewed_and_confirmed(workspace: Workspace, asking: Asking, order: Order) -> Outcome:
    outcome = acting.act(workspace, order, "execute", key=asking.key_for("preview"))
    if not (outcome.approval and outcome.approval_token):
        return outcome
    approval, preview = outcome.approval, outcome.approval.preview
    present.warn(_preview(preview))
    if asking.can_ask:
        kinds = tuple(dict.fromkeys(f.kind for f in preview.findings if f.can_redact and f.kind not in order.redact))
        if kinds and order.intent == "export" and typer.confirm("Redact these, and preview again?", err=True):
            acting.reject(workspace, approval.id, "Replaced by a redacted one.")
            redacting = order.model_copy(update={"redact": (*order.redact, *kinds)})
            return _previewed_and_confirmed(workspace, replace(asking, key=asking.key_for("redacted")), redacting)
        if not typer.confirm("Go ahead?", err=True):
            acting.reject(workspace, approval.id, "Declined at the preview.")
            raise RunStopped("Nothing was done.")
    elif not asking.yes:
        return outcome
    outcome = acting.act(workspace, order, "execute", outcome.approval_token, asking.key_for("confirm"))
    is_own_second = outcome.status == "awaiting_approval" and asking.can_ask and people.is_alone(workspace.store)
    if is_own_second and typer.confirm(
        "There is no second person, so it will be self-approved. Confirm again?", err=True
    ):
        return acting.approve(workspace, approval.id, preview.hash)
    return outcome


def _conclude(workspace: Workspace, asking: Asking, intent: str, resource_id: str | None, outcome: Outcome) -> None:
    file = None
    if outcome.export_id:
        name, data = exporting.download(workspace, outcome.export_id)
        file = asking.out or workspace.home / "exports" / f"{outcome.export_id}-{name}"
        write(file, data, "the export")
    said = {
        "done": f"Wrote {file}" if file else _DONE.get(intent, f"Run {outcome.run_id} is queued for the server."),
        "shadowed": "All is in order, but the tenant is in the shadow stage, so nothing was done.",
    }.get(outcome.status, "").replace("{id}", resource_id or "")
    present.show(Settled(**dict(outcome), file=file), lambda _: [said] if said else [], json=asking.json)
    if not said and (approval := outcome.approval):
        if outcome.approval_token:
            raise RunStopped(f"Nothing is done yet. To confirm just this: tieout approve {approval.id}. Or add --yes.")
        who = "Confirm once more" if people.is_alone(workspace.store) else "A reviewer must now confirm it"
        who = who if approval.preview.reviewers or people.is_alone(workspace.store) else _NO_REVIEWER
        fetch = ", and the same command then writes the file" * (intent == "export")
        raise RunStopped(f"It is waiting for approval. {who}{fetch}: tieout approve {approval.id}")


def _preview(preview: Preview) -> Iterator[Line]:
    yield preview.summary, "bold"
    needs = "one confirmation" if preview.confirmations_needed < 2 else "two confirmations"
    yield f"{preview.risk}, {preview.classification}. {preview.why} It needs {needs}."
    if preview.intent == "submit" or preview.reviewers:
        yield f"Reviewers with access: {', '.join(preview.reviewers) or 'none, until its sources are shared with one'}."
    for finding in preview.findings[:_FINDINGS_SHOWN]:
        yield f"  {finding.kind}: {finding.detail}{f' ({finding.times} times)' * (finding.times > 1)}", "yellow"
    if more := preview.findings[_FINDINGS_SHOWN:]:
        yield f"  and {len(more)} more, which --json lists", "yellow"
    if preview.intent == "export" and any(finding.can_redact for finding in preview.findings):
        yield "To take some out, export with --redact KIND, or --redact all."
    elif preview.intent in ("export", "submit", "release") and not preview.findings:
        yield "Nothing was flagged. Personal data and promises are found by pattern, so read it before it leaves."


def _must_be_writable(out: Path | None) -> None:
    """Before a confirmation is spent on it."""
    if out:
        prepare(out.parent, "the export")
        if out.is_dir():
            raise TieoutError(f"{out} is a folder. Name the file to write.")
