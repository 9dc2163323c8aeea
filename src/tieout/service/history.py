"""Reading past and present runs."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field, JsonValue
from sqlalchemy import ColumnElement

from tieout.errors import TieoutError
from tieout.policy import audit, resources
from tieout.policy.errors import denied
from tieout.policy.paging import Page, page_of
from tieout.policy.resources import Reached, Standing
from tieout.policy.tenants import Classification
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.runtime.probes import FoundProbe, Probe, ProbeFilter, find_probes
from tieout.runtime.records import AgentUsage, Step, Usage
from tieout.runtime.reflection import Adjustment, adjustments
from tieout.runtime.state import DRIVEN, RunSummary, list_runs
from tieout.runtime.terminator import Stop
from tieout.service.endings import calls_cut_off, fault_of, why_it_is_partial
from tieout.service.origins import staleness
from tieout.service.workspace import Workspace
from tieout.store import tables, team_tables


class Runs(BaseModel, frozen=True):
    runs: tuple[RunSummary, ...]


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
    classification: Classification
    standing: Standing
    taken_over_by: str | None
    seconds: float
    message: str | None = Field(description="Why it has not completed, and what to do.")
    usage: Usage
    calls_cut_off: int = Field(description="By a kill or a cancel. They are not in `usage`, but may have been billed.")
    nodes: tuple[NodeStatus, ...]
    adjustments: tuple[Adjustment, ...]


class Trace(RunSummary, frozen=True):
    plan: Plan
    stops: dict[str, Stop]
    steps: tuple[Step, ...]
    probes: tuple[Probe, ...]
    agents: dict[str, AgentUsage] = Field(description="By the node that took the steps.")


class Probes(BaseModel, frozen=True):
    probes: tuple[FoundProbe, ...]


def runs(workspace: Workspace, *conditions: ColumnElement[bool]) -> Runs:
    """Those that the user may see."""
    store, listed = workspace.store, list_runs(workspace.store, *conditions)
    if not workspace.actor.is_operator:
        ids = {run.id for run in resources.reachable(store, workspace.actor, [run.run_id for run in listed])}
        listed = [run for run in listed if run.run_id in ids]
    return Runs(runs=tuple(listed))


def page_of_runs(workspace: Workspace, limit: int, cursor: str | None) -> Page[RunSummary]:
    are_runs = team_tables.resources.c.kind == "run"
    found, next_cursor = page_of(resources.listed(workspace.store, workspace.actor, cursor, are_runs), limit)
    listed = list_runs(workspace.store, tables.runs.c.id.in_([run.id for run in found]))
    return Page(items=tuple(listed), next_cursor=next_cursor)


def summary_of(workspace: Workspace, run: str) -> RunSummary:
    """`run` is a run's id, or enough of its beginning to tell it from the others."""
    beginning = run.strip().lower()
    id_, is_an_id = tables.runs.c.id, beginning.isalnum() and beginning.isascii()
    matches = runs(workspace, id_ >= beginning, id_ <= beginning.ljust(32, "z")).runs if is_an_id else ()
    if len(matches) != 1:
        cause = "Several runs begin with" if matches else "There is no run"
        raise TieoutError(f"{cause} {run[:40]!r}. List them with: tieout runs", code="not_found")
    return matches[0]


def journal_of(workspace: Workspace, run: str) -> Journal:
    return Journal(workspace.store, summary_of(workspace, run).run_id)


def in_charge_of(workspace: Workspace, run: str) -> Journal:
    """Of a run that the user may steer."""
    journal = journal_of(workspace, run)
    must_be_in_charge(workspace, resources.require(workspace.store, workspace.actor, journal.run_id, "run", "write"))
    return journal


def must_be_in_charge(workspace: Workspace, run: Reached) -> None:
    if run.handler not in (None, workspace.user) and not workspace.actor.is_operator:
        raise denied(f"{run.handler} has taken this run over. Ask them.")


def finished(workspace: Workspace, run: str) -> Journal:
    """Of a run that has a result."""
    summary = summary_of(workspace, run)
    if summary.status == "cancelled":
        raise TieoutError(
            f"Run {summary.run_id} was cancelled, and has no result. List the others with: tieout runs", code="conflict"
        )
    if summary.status == "failed" and (
        fault := fault_of(journal := Journal(workspace.store, summary.run_id), journal.state)
    ):
        raise TieoutError(f"Run {summary.run_id} failed, and has no result. {fault}", code="conflict")
    if summary.status not in ("completed", "stopped"):
        raise TieoutError(
            f"Run {summary.run_id} has not finished. Go on with it first: tieout resume {summary.run_id}",
            code="conflict",
        )
    return Journal(workspace.store, summary.run_id)


def show(workspace: Workspace, run: str) -> RunView:
    summary = summary_of(workspace, run)
    journal = Journal(workspace.store, summary.run_id)
    state, stops, workers, taken = journal.state, journal.stops(), journal.workers(), journal.steps(payloads=False)
    resource = resources.require(workspace.store, workspace.actor, summary.run_id, "run")
    is_driven = summary.status in (*DRIVEN, "queued")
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
    if message and summary.status != "cancelled" and (changes := staleness(workspace.store, state.plan)):
        message += f" --sources stored|current. Since it began, {changes}."
    last = datetime.now(UTC) if is_driven else max((step.started_at for step in taken), default=state.started_at)
    so_far = max(0, (last - (state.shift_started_at or last)).total_seconds())
    return RunView(
        **dict(summary),
        workflow=state.plan.workflow,
        version=state.version,
        classification=resource.classification,
        standing=resource.standing.of(state.version),
        taken_over_by=resource.handler,
        seconds=round(state.seconds + so_far, 3),
        message=message,
        usage=Usage.in_steps(taken),
        calls_cut_off=calls_cut_off(journal) if state.plan.models and not is_driven else 0,
        nodes=tuple(nodes),
        adjustments=adjustments(journal),
    )


def trace(workspace: Workspace, run: str, *, payloads: bool = True) -> Trace:
    """The payloads are the steps' inputs and outputs, the nodes' parameters, and the paths of the user's files."""
    summary = summary_of(workspace, run)
    journal = Journal(workspace.store, summary.run_id)
    plan = journal.state.plan
    if payloads:
        audit.record(workspace.store, workspace.user, "read_payloads", summary.run_id)
    if not (payloads and workspace.actor.is_operator):  # Others have no business with the paths of its machine.
        plan = plan.model_copy(update={"origins": (), "out": None})
    if not payloads:
        bare = tuple(node.model_copy(update={"params": {}}) for node in plan.nodes)
        plan = plan.model_copy(update={"nodes": bare})
    order = {node.id: position for position, node in enumerate(plan.nodes)}
    taken = sorted(journal.steps(payloads=payloads), key=lambda step: order.get(step.node, len(order)))
    return Trace(
        **dict(summary),
        plan=plan,
        stops=journal.stops(),
        steps=tuple(taken),
        probes=tuple(find_probes(workspace.store, ProbeFilter(run=summary.run_id))),
        agents={node: AgentUsage.of([step for step in taken if step.actor == node]) for node in order},
    )


def traces(workspace: Workspace, wanted: ProbeFilter, most: int, cursor: str | None = None) -> Probes:
    among = None
    if wanted.run is not None:
        wanted = wanted.model_copy(update={"run": summary_of(workspace, wanted.run).run_id})
    elif not workspace.actor.is_operator:
        among = [run.run_id for run in runs(workspace).runs]
    return Probes(probes=tuple(find_probes(workspace.store, wanted, most, among, cursor)))
