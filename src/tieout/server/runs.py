"""Routes that follow, steer and explain runs."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, JsonValue
from starlette.concurrency import run_in_threadpool

from tieout.errors import TieoutError
from tieout.models.choice import Budget
from tieout.policy.paging import Page, cursor_at
from tieout.policy.people import authenticate
from tieout.policy.risk import Risk
from tieout.runtime.probes import Decision, FoundProbe, ProbeFilter
from tieout.runtime.state import UNDER_WAY, RunSummary
from tieout.server.calls import Body, Caller, Cursor, Key, Limit, Number, PathId, written
from tieout.server.door import bearer_in
from tieout.server.work import within
from tieout.service import controlling, feedback, history, resuming, showing
from tieout.service.controlling import Edited
from tieout.service.gateway import Id
from tieout.service.history import Trace
from tieout.service.showing import RunView
from tieout.service.tracing_claims import RatedClaim
from tieout.service.workspace import Workspace

router = APIRouter(prefix="/v1", tags=["runs"])
_POLL_SECONDS, _POLLS_TO_A_KEEPALIVE = 0.5, 30
_Text = Annotated[str | None, Query(pattern=r"^[^\x00]{1,200}$")]


class Resuming(Body, frozen=True):
    budget: Budget = Field(
        default=Budget(), description="New limits. A run that its budget stopped begins a new allowance."
    )
    sources: resuming.Sources | None = Field(default=None, description="Which to go on with, if they have changed.")


class Editing(Body, frozen=True):
    node: str = Field(max_length=100)
    values: dict[str, JsonValue] = Field(max_length=50, description="By parameter, or by a path into one with dots.")


class Rating(Body, frozen=True):
    rating: int | None = Field(default=None, ge=1, le=5, description="With none, a claim is only traced.")
    claim: str | None = Field(default=None, max_length=2_000, description="Its id, or words from it.")
    comment: str | None = Field(default=None, max_length=feedback.MAX_COMMENT_CHARACTERS)


@router.get("/runs")
def list_runs(caller: Caller, limit: Limit = 50, cursor: Cursor = None) -> Page[RunSummary]:
    return history.page_of_runs(caller, limit, cursor)


@router.get("/runs/{run_id}")
def get_run(caller: Caller, run_id: PathId) -> RunView:
    return showing.show(caller, run_id)


@router.get("/runs/{run_id}/events", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
def follow_run(caller: Caller, request: Request, run_id: PathId) -> Response:
    """Server-sent events: `node` as each changes, `run` as the status does, and `end`. Each begins with the present."""
    run_id, secret = history.summary_of(caller, run_id).run_id, bearer_in(request.headers)

    def look() -> RunView:  # As the caller is now: a token may be revoked, or access withdrawn, while it streams.
        return showing.show(caller.as_(authenticate(caller.store, secret)), run_id)

    return StreamingResponse(_events(look), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@router.get("/runs/{run_id}/result")
def get_result(caller: Caller, run_id: PathId) -> showing.Result:
    return showing.result(caller, run_id)


@router.get("/runs/{run_id}/trace")
def get_trace(caller: Caller, run_id: PathId, payloads: bool = False) -> Trace:
    """`payloads` adds each step's input and output, which hold the documents' text."""
    return history.trace(caller, run_id, payloads=payloads)


@router.get("/runs/{run_id}/claims")
def list_claims(caller: Caller, run_id: PathId, limit: Limit = 200, cursor: Number = None) -> Page[RatedClaim]:
    claims, start = feedback.feedback(caller, run_id, None, None, None).claims or (), cursor or 0
    return Page(
        items=claims[start : start + limit], next_cursor=str(start + limit) if claims[start + limit :] else None
    )


@router.post("/runs/{run_id}/feedback")
def give_feedback(caller: Caller, run_id: PathId, body: Rating, key: Key = None) -> feedback.Feedback:
    if body.rating is None and body.claim is None:
        history.summary_of(caller, run_id)
        raise TieoutError("Give a rating, a claim, or both.")

    def work(_: str) -> feedback.Feedback:
        return feedback.feedback(caller, run_id, str(body.rating) if body.rating else None, body.claim, body.comment)

    return written(caller, key, ["feedback", run_id, body], feedback.Feedback, work, _its_run)


@router.post("/runs/{run_id}/pause")
def pause(caller: Caller, run_id: PathId, key: Key = None) -> RunSummary:
    return _steered(caller, key, run_id, controlling.pause)


@router.post("/runs/{run_id}/cancel")
def cancel(caller: Caller, run_id: PathId, key: Key = None) -> RunSummary:
    return _steered(caller, key, run_id, controlling.cancel)


@router.post("/runs/{run_id}/takeover")
def take_over(caller: Caller, run_id: PathId, key: Key = None) -> RunSummary:
    """Pause it if it is going. From then on only you may steer it or pass it on, and nothing of it is automatic."""
    return _steered(caller, key, run_id, controlling.take_over)


@router.delete("/runs/{run_id}/takeover")
def hand_back(caller: Caller, run_id: PathId, key: Key = None) -> RunSummary:
    return _steered(caller, key, run_id, controlling.hand_back)


@router.post("/runs/{run_id}/resume")
def resume(caller: Caller, request: Request, run_id: PathId, body: Resuming, key: Key = None) -> RunSummary:
    def work(_: str) -> RunSummary:
        return resuming.queue_again(caller, run_id, within(body.budget, request), body.sources)

    return written(caller, key, ["resume", run_id, body], RunSummary, work, _its_run)


@router.post("/runs/{run_id}/edits")
def edit(caller: Caller, run_id: PathId, body: Editing, key: Key = None) -> Edited:
    """Change a node's parameters while the run is paused."""
    values = {name: json.dumps(value) for name, value in body.values.items()}
    return written(
        caller,
        key,
        ["edit", run_id, body],
        Edited,
        lambda _: controlling.edit(caller, run_id, body.node, values),
        _its_run,
    )


@router.get("/traces")
def search_traces(
    caller: Caller,
    run_id: Annotated[Id | None, Query()] = None,
    user: _Text = None,
    tool: _Text = None,
    risk: Risk | None = None,
    decision: Decision | None = None,
    failed: bool = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Page[FoundProbe]:
    """The decisions of the runs that you may read, newest first."""
    wanted = ProbeFilter(run=run_id, user=user, tool=tool, risk=risk, decision=decision, failed=failed)
    found = history.traces(caller, wanted, limit + 1, cursor).probes[::-1]
    last = found[limit - 1] if len(found) > limit else None
    return Page(items=found[:limit], next_cursor=cursor_at(last.at, last.id) if last else None)


def _steered(
    caller: Workspace, key: str | None, run_id: str, steer: Callable[[Workspace, str], RunSummary]
) -> RunSummary:
    return written(caller, key, [steer.__name__, run_id], RunSummary, lambda _: steer(caller, run_id), _its_run)


def _its_run(result: RunSummary | Edited | feedback.Feedback) -> tuple[str, ...]:
    return (result.run_id,)


async def _events(look: Callable[[], RunView]) -> AsyncIterator[str]:
    def event(name: str, data: BaseModel, **options: set[str]) -> str:
        return f"event: {name}\ndata: {data.model_dump_json(**options)}\n\n"  # type: ignore[arg-type]

    told: dict[str | None, object] = {}
    polls = 0
    while True:
        try:
            view = await run_in_threadpool(look)
        except TieoutError:
            return
        for node in view.nodes:
            if told.get(node.id) != (node.status, node.steps):
                told[node.id] = (node.status, node.steps)
                yield event("node", node, exclude={"params"})
        is_over = view.status not in UNDER_WAY
        if is_over or told.get(None) != view.status:
            told[None] = view.status
            yield event("end" if is_over else "run", view, exclude={"nodes"})
        if is_over:
            return
        if not (polls := polls + 1) % _POLLS_TO_A_KEEPALIVE:
            yield ": waiting\n\n"
        await asyncio.sleep(_POLL_SECONDS)
