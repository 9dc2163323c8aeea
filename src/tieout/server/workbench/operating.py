"""Pages for those who review and operate the service."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from tieout.policy.risk import LEAST_RISK
from tieout.server.calls import Amount
from tieout.server.workbench.visits import Submitted, Visitor
from tieout.service import operating, sampling, stats
from tieout.service.registry import contracts

router = APIRouter()
_SAMPLE_SIZE = 8


@router.get("/stats")
def show_stats(
    visit: Visitor,
    days: Annotated[int, Query(ge=1, le=36_500)] = 30,
    baseline_minutes: Amount = None,
    review_minutes: Amount = None,
    hourly_cost: Amount = None,
) -> Response:
    found = stats.stats(visit.workspace, days, stats.baseline_of(baseline_minutes, review_minutes, hourly_cost))
    return visit.page("stats", stats=found, days=days, sample=sampling.sample(visit.workspace, _SAMPLE_SIZE, days))


@router.get("/switches")
def show_switches(visit: Visitor) -> Response:
    off = operating.switches_off(visit.workspace).off
    tools = sorted(tool.name for tool in contracts(visit.workspace.store).tools)
    return visit.page("switches", off=off, intents=LEAST_RISK, tools=tools)


@router.post("/switches")
def turn_switch(visit: Submitted) -> Response:
    operating.turn(
        visit.workspace, visit.text("tool")[:200], off=bool(visit.text("off")), reason=visit.text("reason")[:500]
    )
    return visit.go("/switches")
