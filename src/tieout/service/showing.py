"""How a run stands, node by node, and its result."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import BaseModel, Field, JsonValue

from tieout.policy import audit
from tieout.policy.resources import DRAFT, Standing
from tieout.policy.tenants import Classification
from tieout.runtime.journal import Journal
from tieout.runtime.records import AgentUsage, Usage
from tieout.runtime.reflection import Adjustment, adjustments
from tieout.runtime.state import UNDER_WAY, RunSummary
from tieout.service import history
from tieout.service.endings import calls_cut_off, fault_of, why_it_is_partial
from tieout.service.origins import staleness
from tieout.service.papers import PATH_KEYS, result_of, standing_of
from tieout.service.remembering import Memory
from tieout.service.workspace import Workspace
from tieout.store.database import Store

_RESULTS = Memory[dict[str, Any]](32)
_COMPLETED = Memory["RunView"](1_000)  # A completed run never changes, and is asked for again and again.


class Result(BaseModel, frozen=True):
    run_id: str
    workflow: str
    standing: Standing
    result: dict[str, Any] = Field(description="What its command prints with --json, less the paths of files.")


class NodeStatus(AgentUsage, frozen=True):
    id: str
    agent: str
    depends_on: tuple[str, ...]
    status: str = Field(description="`waiting`, `running`, or the reason why it stopped.")
    detail: str | None
    worker: str | None
    steps: int
    params: dict[str, JsonValue] = Field(description="Those that may be edited.")


class RunView(RunSummary, frozen=True):
    workflow: str
    version: int
    classification: Classification = "internal"
    standing: Standing = DRAFT
    taken_over_by: str | None = None
    seconds: float
    message: str | None = Field(description="Why it has not completed, and what to do.")
    usage: Usage
    calls_cut_off: int = Field(description="By a kill or a cancel. They are not in `usage`, but may have been billed.")
    nodes: tuple[NodeStatus, ...]
    adjustments: tuple[Adjustment, ...]


def show(workspace: Workspace, run: str) -> RunView:
    summary, resource = history.found(workspace, run)
    look = partial(_view, workspace.store, summary)
    view = _COMPLETED.get((workspace.store, summary), look) if summary.status == "completed" else look()
    policy = {"classification": resource.classification, "taken_over_by": resource.handler}
    return view.model_copy(update=policy | {"standing": resource.standing.of(view.version)})


def result(workspace: Workspace, run: str) -> Result:
    journal = history.finished(workspace, run)
    state = journal.state
    plan = state.plan
    found = _RESULTS.get(
        (workspace.store, journal.run_id, state.version),
        lambda: result_of(workspace, journal, plan).model_dump(mode="json", exclude_none=True, exclude=set(PATH_KEYS)),
    )
    audit.record(workspace.store, workspace.user, "read_result", journal.run_id)
    return Result.model_construct(
        run_id=journal.run_id, workflow=plan.workflow, standing=standing_of(journal), result=found
    )


def _view(store: Store, summary: RunSummary) -> RunView:
    journal = Journal(store, summary.run_id)
    state, stops, workers, taken = journal.state, journal.stops(), journal.workers(), journal.steps(payloads=False)
    is_driven = summary.status in UNDER_WAY
    nodes = []
    for node in state.plan.nodes:
        own, stop = [step for step in taken if step.node == node.id], stops.get(node.id)
        unstopped = "waiting" if node.id not in workers else "running" if is_driven else "interrupted"
        nodes.append(
            NodeStatus(
                **dict(AgentUsage.of(own)), id=node.id, agent=node.agent, depends_on=node.depends_on,
                status=stop.reason if stop else unstopped, detail=(stop and stop.detail) or None,
                worker=workers.get(node.id), steps=sum(not step.void for step in own),
                params={name: node.params.get(name) for name in node.editable},
            )
        )  # fmt: skip
    fault = None if is_driven else fault_of(journal, state.model_copy(update={"status": summary.status}))
    message = why_it_is_partial(journal)[0] if summary.status == "stopped" else str(fault) if fault else None
    if message and summary.status != "cancelled" and (changes := staleness(store, state.plan)):
        message += f" --sources stored|current. Since it began, {changes}."
    last = datetime.now(UTC) if is_driven else max((step.started_at for step in taken), default=state.started_at)
    so_far = max(0, (last - (state.shift_started_at or last)).total_seconds())
    return RunView(
        **dict(summary),
        workflow=state.plan.workflow,
        version=state.version,
        seconds=round(state.seconds + so_far, 3),
        message=message,
        usage=Usage.in_steps(taken),
        calls_cut_off=calls_cut_off(journal) if state.plan.models and not is_driven else 0,
        nodes=tuple(nodes),
        adjustments=adjustments(journal),
    )
