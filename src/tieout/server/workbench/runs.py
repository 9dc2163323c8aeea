"""Pages that list runs, follow and steer one, and show its trace."""

from typing import Literal

from fastapi import APIRouter, Response

from tieout.policy import resources
from tieout.runtime.probes import FIRED
from tieout.runtime.state import UNDER_WAY
from tieout.server.calls import Cursor, PathId
from tieout.server.workbench.visits import Submitted, Visit, Visitor
from tieout.service import controlling, history, resuming, rooms, showing
from tieout.service.origins import staleness
from tieout.service.papers import has_report

router = APIRouter()
_RUNS_A_PAGE = 50
HAS_A_RESULT = ("completed", "stopped")


@router.get("/")
def list_runs(visit: Visitor, cursor: Cursor = None) -> Response:
    page = history.page_of_runs(visit.workspace, _RUNS_A_PAGE, cursor)
    found = resources.reachable(visit.workspace.store, visit.workspace.actor, [run.run_id for run in page.items])
    is_live = any(run.status in UNDER_WAY for run in page.items)
    return visit.page("runs", runs=page, standings={run.id: run.standing for run in found}, is_live=is_live)


@router.get("/runs/{run_id}/plan")
def show_plan(visit: Visitor, run_id: PathId) -> Response:
    return run_page(visit, run_id, "plan")


@router.get("/runs/{run_id}/trace")
def show_trace(visit: Visitor, run_id: PathId) -> Response:
    trace = history.trace(visit.workspace, run_id, payloads=False)
    return run_page(visit, run_id, "trace", trace=trace, fired=[p for p in trace.probes if p.outcome == FIRED])


@router.post("/runs/{run_id}/steering")
def steer(visit: Submitted, run_id: PathId) -> Response:
    deed: str = visit.value("deed", Literal["pause", "resume", "cancel"])
    if deed == "resume":
        resuming.queue_again(visit.workspace, run_id, {}, visit.value("sources", resuming.Sources | None))
    else:
        (controlling.pause if deed == "pause" else controlling.cancel)(visit.workspace, run_id)
    return visit.go(f"/runs/{run_id}")


def run_page(visit: Visit, run_id: str, template: str, /, **context: object) -> Response:
    """Any page with a run's heading and tabs."""
    workspace = visit.workspace
    run, (_, resource) = showing.show(workspace, run_id), history.found(workspace, run_id)
    room = resources.reachable(workspace.store, workspace.actor, [resource.parent] if resource.parent else [])
    is_live, has_a_result = run.status in UNDER_WAY, run.status in HAS_A_RESULT
    journal = history.journal_of(workspace, run_id)
    changed = None if is_live else staleness(workspace.store, journal.state.plan)
    return visit.page(
        template, run=run, resource=resource, room=next(iter(room), None), is_live=is_live, changed=changed,
        has_a_result=has_a_result, has_a_report=has_a_result and (run.workflow != "research" or has_report(journal)),
        unread=rooms.unread_by(workspace, resource) if has_a_result else (), tab=template, **context,
    )  # fmt: skip
