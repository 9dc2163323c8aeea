"""Deleting for good, on request or when a tenant's retention has run out."""

from collections.abc import Collection
from contextlib import suppress
from itertools import product

from pydantic import BaseModel

from tieout.errors import TieoutError
from tieout.policy import audit, erasure, resources, switches
from tieout.policy.risk import Subject
from tieout.policy.tenants import strictest
from tieout.runtime import control
from tieout.runtime.journal import Journal
from tieout.service import remembering
from tieout.service.orders import Order, Prepared
from tieout.service.papers import FOLDERS
from tieout.service.workspace import Workspace

_WHAT_GOES = {
    "document": "the document {name}, with all its versions and every run and export that was made from it",
    "collection": "the collection {name}, with {count} documents and every run and export that was made from them",
    "run": "the run {id}, with its journal, its exports and any follow-ups",
    "export": "the export {name}",
}


class Purged(BaseModel, frozen=True):
    tenant: str
    deleted: int


def prepare(workspace: Workspace, order: Order) -> Prepared:
    """Of a collection's documents, those that are not the asker's to delete are left, and keep its classification."""
    store, actor = workspace.store, workspace.actor
    named = resources.require(store, actor, order.resource_id or "", None, "own")
    inside = resources.inside(store, actor, named.id)
    chosen = [named, *(document for document in inside if document.level == "own")]
    gone = erasure.with_all_made_from(store, [resource.id for resource in chosen])
    runs = {resource.id: resource for resource in gone if resource.kind == "run"}
    others, final = (
        sum(r.owner != actor.name for r in runs.values()),
        sum(r.standing.state == "final" for r in runs.values()),
    )
    counted = f". Runs that go: {len(runs)}, of which {others} are other people's and {final} are final" * bool(runs)

    def carry_out(*_: object) -> None:
        _erase(workspace, [resource.id for resource in chosen])

    return Prepared(
        summary=f"Delete for good {_WHAT_GOES[named.kind].format(**dict(named), count=len(chosen) - 1)}{counted}",
        subject=Subject(strictest(resource.classification for resource in chosen)),
        content={resource.id: [resource.version, resource.standing.state] for resource in (*chosen, *runs.values())},
        subjects=(named.id,),
        carry_out=carry_out,
    )


def purge(workspace: Workspace) -> Purged:
    store, days = workspace.store, workspace.actor.settings.retention_days
    is_held = workspace.actor.settings.stage == "shadow" or any(
        s.tool == switches.ALL for s in switches.in_force(store)
    )
    if is_held or not (erasure.forget_leftovers(store) or days):
        return Purged(tenant=store.principal, deleted=0)
    return Purged(tenant=store.principal, deleted=_erase(workspace, erasure.past_keeping(store, days) if days else ()))


def _erase(workspace: Workspace, ids: Collection[str]) -> int:
    store, doomed = workspace.store, erasure.with_all_made_from(workspace.store, ids)
    for run in (resource for resource in doomed if resource.kind == "run"):
        with suppress(TieoutError, KeyError):  # It has completed, or never began.
            control.cancel(Journal(store, run.id))
    for resource, folder in product((one for one in doomed if one.kind in ("run", "export")), FOLDERS):
        for path in (workspace.home / folder).glob(f"*{resource.id}*"):
            path.unlink(missing_ok=True)
    erasure.erase(store, doomed)
    remembering.forget()
    resources.forget()
    for resource in doomed:
        audit.record(store, workspace.user, "erase", resource.id, kind=resource.kind)
    return len(doomed)
