"""Reading past and present runs."""

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement

from tieout.errors import TieoutError
from tieout.policy import audit, resources
from tieout.policy.errors import denied
from tieout.policy.paging import Page, page_of
from tieout.policy.resources import Reached
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.runtime.probes import FoundProbe, Probe, ProbeFilter, find_probes
from tieout.runtime.records import AgentUsage, Step
from tieout.runtime.state import RunSummary, list_runs
from tieout.runtime.terminator import Stop
from tieout.service.endings import fault_of
from tieout.service.workspace import Workspace
from tieout.store import tables, team_tables


class Runs(BaseModel, frozen=True):
    runs: tuple[RunSummary, ...]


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
    reached, next_cursor = page_of(resources.listed(workspace.store, workspace.actor, cursor, are_runs), limit)
    listed = list_runs(workspace.store, tables.runs.c.id.in_([run.id for run in reached]))
    return Page(items=tuple(listed), next_cursor=next_cursor)


def summary_of(workspace: Workspace, run: str) -> RunSummary:
    return found(workspace, run)[0]


def found(workspace: Workspace, run: str) -> tuple[RunSummary, Reached]:
    """`run` is a run's id, or enough of its beginning to tell it from the others."""
    beginning = run.strip().lower()
    id_, is_an_id = tables.runs.c.id, beginning.isalnum() and beginning.isascii()
    listed = list_runs(workspace.store, id_ >= beginning, id_ <= beginning.ljust(32, "z")) if is_an_id else []
    matches = resources.reachable(workspace.store, workspace.actor, [run.run_id for run in listed])
    if len(matches) != 1:
        cause = "Several runs begin with" if matches else "There is no run"
        raise TieoutError(f"{cause} {run[:40]!r}. List them with: tieout runs", code="not_found")
    return next(run for run in listed if run.run_id == matches[0].id), matches[0]


def journal_of(workspace: Workspace, run: str) -> Journal:
    return Journal(workspace.store, summary_of(workspace, run).run_id)


def in_charge_of(workspace: Workspace, run: str) -> Journal:
    """Of a run that the user may steer."""
    _, resource = found(workspace, run)
    resources.must_reach(resource, "write")
    must_be_in_charge(workspace, resource)
    return Journal(workspace.store, resource.id)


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
