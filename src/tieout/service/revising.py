"""Underwriting a room again, with other corrections and waivers, and finding the runs to compare the new one with."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tieout.errors import TieoutError
from tieout.models.choice import ModelChoice
from tieout.policy import resources
from tieout.policy.errors import conflict
from tieout.runtime.state import RunSummary
from tieout.service import history
from tieout.service.orders import Order
from tieout.service.workspace import Workspace
from tieout.store import tables, team_tables
from tieout.underwriting.extraction.agent import Brief
from tieout.underwriting.overrides import Correction, Overrides, Waiver

Entry = TypeVar("Entry", bound=BaseModel)


def brief_of(workspace: Workspace, run: str) -> Brief:
    plan = history.journal_of(workspace, run).state.plan
    if plan.workflow != "underwriting":
        raise conflict("Only a memo can be revised.")
    return Brief.model_validate(plan.nodes[0].params)


def order_to_repeat(
    workspace: Workspace,
    run_id: str,
    corrections: Mapping[str, Mapping[str, object]],
    waivers: Mapping[str, Mapping[str, object]],
    models: ModelChoice | None,
) -> Order:
    """Corrections and waivers are by what a person calls them. They replace the run's own, and are now the user's."""
    brief, run = brief_of(workspace, run_id), resources.require(workspace.store, workspace.actor, run_id, "run")
    if not run.sources:
        raise conflict("This run read files at the command line. Upload them as a room, and underwrite that.")
    overrides = Overrides(analyst=workspace.user, correct=_each(Correction, corrections), waive=_each(Waiver, waivers))
    mandate = {
        "role": brief.mandate.role,
        "language": brief.mandate.language,
        "overrides": overrides.model_dump(mode="json"),
    }
    return Order.model_validate(
        {"intent": "underwrite", "mandate": mandate, "web": brief.web, "models": models}
        | ({"resource_id": run.parent} if run.parent else {"document_ids": run.sources})
    )


def runs_on(workspace: Workspace, room_id: str) -> Sequence[RunSummary]:
    """Newest first."""
    table = team_tables.resources
    inside = resources.every(workspace.store, table.c.parent == room_id, table.c.kind == "run")
    return history.runs(workspace, tables.runs.c.id.in_([run.id for run in inside])).runs


def earlier_memos(workspace: Workspace, run_id: str) -> list[RunSummary]:
    """Of the same room, newest first."""
    summary, run = history.found(workspace, run_id)
    return [
        other
        for other in (runs_on(workspace, run.parent) if run.parent else ())
        if other.started_at < summary.started_at and other.status in ("completed", "stopped")
        if other.title.startswith("underwrite ")
    ]


def _each(shape: type[Entry], given: Mapping[str, Mapping[str, object]]) -> tuple[Entry, ...]:
    entries = []
    for label, values in given.items():
        if not values.get("reason"):
            raise TieoutError(f"{label}: give a reason. It is printed on the memo's first page.")
        try:
            entries.append(shape.model_validate(values))
        except ValidationError as error:
            raise TieoutError(f"{label}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from error
    return tuple(entries)
