"""Routes for those who review and operate the service."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from tieout.errors import TieoutError
from tieout.policy.audit import Entry
from tieout.policy.paging import Page
from tieout.policy.people import User
from tieout.policy.tenants import Stage
from tieout.server.calls import Amount, Body, Caller, Key, Limit, Number, written
from tieout.service import operating, sampling, stats
from tieout.service.gauges import database_answers
from tieout.service.operating import Switches
from tieout.service.registry import Contracts, contracts

router = APIRouter(tags=["operations"])
_Days = Annotated[int, Query(ge=1, le=36_500)]


class Health(BaseModel, frozen=True):
    status: Literal["ok"] = "ok"


class Me(User, frozen=True):
    tenant: str
    stage: Stage


class Switching(Body, frozen=True):
    tool: str = Field(default="*", max_length=200, description="A tool, an intent, a model, `model`, or * for all.")
    off: bool
    reason: str = Field(default="", max_length=500, description="Shown to whoever is refused.")


@router.get("/health")
def health(request: Request) -> Health:
    if not database_answers(request.app.state.workspace):
        raise TieoutError("The database does not answer.", code="database")
    return Health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(caller: Caller, request: Request) -> Response:
    """The tenant's, for Prometheus. For admins."""
    return Response(request.app.state.traffic.exposition(caller), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/me")
async def me(caller: Caller) -> Me:
    return Me(**dict(caller.actor), stage=caller.actor.settings.stage)


@router.get("/v1/tools")
def list_tools(caller: Caller) -> Contracts:
    return contracts(caller.store)


@router.get("/v1/stats")
def get_stats(
    caller: Caller,
    days: _Days = 30,
    baseline_minutes: Amount = None,
    review_minutes: Amount = None,
    hourly_cost: Amount = None,
) -> stats.Stats:
    """For reviewers and admins. With all three estimates, it gives the net benefit."""
    return stats.stats(caller, days, stats.baseline_of(baseline_minutes, review_minutes, hourly_cost))


@router.get("/v1/sample")
def get_sample(caller: Caller, size: Limit = 10, days: _Days = 30) -> sampling.Sample:
    """Runs to review, weighted to the risky and the failed. For reviewers and admins."""
    return sampling.sample(caller, size, days)


@router.get("/v1/audit")
def read_audit(caller: Caller, limit: Limit = 50, cursor: Number = None) -> Page[Entry]:
    """Oldest first. For admins."""
    return operating.audit_page(caller, limit, cursor or 0)


@router.get("/v1/switches")
def list_switches(caller: Caller) -> Switches:
    """For admins."""
    return operating.switches_off(caller)


@router.put("/v1/switches")
def turn_switch(caller: Caller, body: Switching, key: Key = None) -> Switches:
    """In this tenant. Runs stop before their next call, and can be resumed. For admins."""
    caller.actor.must_be("admin")

    def work(_: str) -> Switches:
        return operating.turn(caller, body.tool, off=body.off, reason=body.reason)

    return written(caller, key, ["turn_switch", body], Switches, work, lambda _: ())
