"""Running again, with other corrections and waivers or in other words, and finding the runs to compare with."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import ValidationError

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

Entry = TypeVar("Entry", Correction, Waiver)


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
    """Corrections and waivers are by what a person calls them. They replace the run's own."""
    brief, run = brief_of(workspace, run_id), resources.require(workspace.store, workspace.actor, run_id, "run")
    if not run.sources:
        raise conflict("This run read files at the command line. Upload them as a room, and underwrite that.")
    given = Overrides(correct=_each(Correction, corrections), waive=_each(Waiver, waivers))
    overrides = _credited(given, brief.mandate.overrides, workspace.user)
    mandate = {
        "role": brief.mandate.role,
        "language": brief.mandate.language,
        "overrides": overrides.model_dump(mode="json"),
    }
    return Order.model_validate(
        {"intent": "underwrite", "mandate": mandate, "web": brief.web, "models": models}
        | ({"resource_id": run.parent} if run.parent else {"document_ids": run.sources})
    )


def asked_in(workspace: Workspace, run_id: str) -> Order:
    """What a research run was asked about: a room, documents, the run that it follows up, or the web."""
    _, run = history.found(workspace, run_id)
    sources = resources.load(workspace.store, run.sources).values()
    return Order(
        intent="research",
        resource_id=run.parent or next((source.id for source in sources if source.kind == "run"), None),
        document_ids=tuple(
            one.id for one in sources if one.kind == "document" and not (run.parent and one.parent == run.parent)
        ),
        web=bool(history.journal_of(workspace, run_id).state.plan.nodes[0].params.get("web")),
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


def _credited(given: Overrides, earlier: Overrides, user: str) -> Overrides:
    """What is carried over stays its author's. `Overrides` names one analyst, so several sign their reasons."""

    def author(entry: Correction | Waiver) -> str | None:
        is_kept = entry in earlier.correct or any(
            isinstance(entry, Waiver) and (old.topic, old.reason) == (entry.topic, entry.reason)
            and old.cause in (None, entry.cause) and old.up_to.reaches(entry.up_to)
            for old in earlier.waive
        )  # fmt: skip
        return earlier.analyst if is_kept else user

    def signed(entry: Entry) -> Entry:
        return entry.model_copy(update={"reason": f"{entry.reason} ({name})"}) if (name := author(entry)) else entry

    authors = {*map(author, given.correct), *map(author, given.waive)} or {user}
    if len(authors) == 1:
        return given.model_copy(update={"analyst": authors.pop()})
    return Overrides(correct=tuple(map(signed, given.correct)), waive=tuple(map(signed, given.waive)))


def _each(shape: type[Entry], given: Mapping[str, Mapping[str, object]]) -> tuple[Entry, ...]:
    entries = []
    for label, values in given.items():
        if not values.get("reason"):
            raise TieoutError(f"{label}: give a reason. It is printed on the memo's first page.")
        if shape is Correction and not (values.get("value") or values.get("remove")):
            raise TieoutError(f"{label}: give the right value. To leave it as it was read, clear the reason.")
        if values.get("value") and values.get("remove"):
            raise TieoutError(f"{label}: give the right value or tick that it is not known, and not both.")
        try:
            entries.append(shape.model_validate(values))
        except ValidationError as error:
            fault = error.errors()[0]["msg"].removeprefix("Value error, ")
            code = re.escape(str(values.get("field")))  # It means nothing to whoever fills in a form.
            fault = re.sub(rf"^{code}(?= )|{code}(?= itself,)", "the value", fault.replace(f" of {code}. ", ". "))
            raise TieoutError(f"{label}: {fault}.") from error
    return tuple(entries)
