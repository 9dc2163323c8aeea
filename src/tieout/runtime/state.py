"""A run's state. Each change to it is one transaction, and holds only if the version is still the one that was read.

A shift is one stretch of driving, by a process or by a workflow. When it ends, so does every lease on a node, and
whoever still works for it can write nothing more.
"""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, func, select, update

from tieout.models.meter import open_account
from tieout.runtime import telemetry
from tieout.runtime.plan import Plan
from tieout.runtime.probes import Probe, leave
from tieout.store.database import Store, add_once, hash_of
from tieout.store.locks import is_locked
from tieout.store.tables import Moment, nodes, probes, runs, spending, with_zone

RunStatus = Literal[
    "queued", "running", "pausing", "paused", "completed", "stopped", "failed", "interrupted", "cancelled"
]
DRIVEN: tuple[RunStatus, ...] = ("running", "pausing")
UNDER_WAY: tuple[RunStatus, ...] = (*DRIVEN, "queued")
ENDED: tuple[RunStatus, ...] = ("completed", "cancelled")
Changes = dict[str, Any]


class RunSummary(BaseModel, frozen=True):
    run_id: str
    title: str
    status: RunStatus
    user: str
    trace_id: str
    started_at: Moment
    finished_at: Moment | None
    on_workers: bool


class RunState(RunSummary, frozen=True):
    version: int
    plan: Plan
    shift: str | None
    shift_started_at: Moment | None
    seconds: float = Field(description="Of the shifts that have ended. Pauses do not count.")

    @property
    def summary(self) -> RunSummary:
        return RunSummary(**dict(self))


_SUMMARIES = select(
    runs.c.id.label("run_id"), *(runs.c[name] for name in RunSummary.model_fields if name != "run_id")
).order_by(runs.c.started_at.desc())


def new_run_id() -> str:
    return secrets.token_hex(6)


def create(
    store: Store, run_id: str, plan: Plan, title: str, user: str, *, on_workers: bool = False, queued: bool = False
) -> RunState:
    """The run, in its first shift unless it is `queued` for a server to take up."""
    trace_id, now, written = secrets.token_hex(16), datetime.now(UTC), plan.model_dump(mode="json")
    row = {"id": run_id, "principal": store.principal, "title": title, "user": user, "trace_id": trace_id}
    row |= {"status": "queued"} if queued else {"status": "running", "shift": telemetry.root_span_of(trace_id)}
    left = [decomposition(plan, plan.workflow), _transition(None, row["status"])]

    def work(connection: Connection) -> None:
        times = {"started_at": now, "shift_started_at": None if queued else now}
        add_once(connection, runs, [{**row, **times, "plan": written, "on_workers": on_workers}])
        leave(connection, store, run_id, left)
        open_account(connection, store, run_id, "allowance")

    store.transact(work)
    return state_of(store, run_id)


def decomposition(plan: Plan, subject: str, node: str | None = None) -> Probe:
    digest, outcome = hash_of(plan.model_dump(mode="json")), f"{len(plan.nodes)} nodes"
    return Probe(node=node, decision="decompose", subject=subject, input_hash=digest, outcome=outcome)


def state_of(store: Store, run_id: str) -> RunState:
    """Raises `KeyError` if the principal has no such run."""
    for row in store.rows(select(runs).filter_by(id=run_id, principal=store.principal)):
        return RunState.model_validate({**row._asdict(), "run_id": run_id})
    raise KeyError(run_id)


def list_runs(store: Store, *conditions: ColumnElement[bool]) -> list[RunSummary]:
    """The principal's runs, newest first."""
    rows = store.rows(_SUMMARIES.where(runs.c.principal == store.principal, *conditions))
    return [_as_it_is(store, RunSummary(**row._asdict())) for row in rows]


def _as_it_is(store: Store, run: RunSummary) -> RunSummary:
    """A process that is killed cannot say so, but it lets go of its lock."""
    if run.status not in DRIVEN or run.on_workers or is_locked(store, run.run_id):
        return run
    now = state_of(store, run.run_id).summary  # It may have ended in the ordinary way since it was listed.
    return now.model_copy(update={"status": "interrupted"}) if now.status in DRIVEN else now


def change(
    store: Store,
    run_id: str,
    decide: Callable[[RunState], Changes | None],
    also: Callable[[Connection], None] = lambda _: None,
) -> RunState:
    """Make the changes that `decide` gives for the present state, and with them whatever `also` writes."""
    while True:
        before = state_of(store, run_id)
        if not (changes := decide(before)):
            return before
        if after := store.transact(lambda connection: _apply(connection, store, before, changes, also)):  # noqa: B023
            state, report = after
            report()
            return state


def _apply(
    connection: Connection, store: Store, before: RunState, changes: Changes, also: Callable[[Connection], None]
) -> tuple[RunState, Callable[[], None]] | None:
    """None if another has changed the run first."""
    run_id, status, now = before.run_id, changes.get("status", before.status), datetime.now(UTC)
    changes = {**changes, "version": before.version + 1}
    if status != before.status:
        changes |= {"finished_at": None if status in UNDER_WAY else now} | ({} if status in DRIVEN else {"shift": None})
    is_handed_over = changes.get("shift", before.shift) != before.shift
    if is_handed_over:
        changes["shift_started_at"] = now if changes["shift"] else None
    written = changes | ({"plan": changes["plan"].model_dump(mode="json")} if "plan" in changes else {})
    if not connection.execute(update(runs).filter_by(id=run_id, version=before.version).values(written)).rowcount:
        return None
    ended, cut_off = now, list[Any]()
    if is_handed_over and before.shift_started_at:
        ended, cut_off = _end_shift(connection, before)
    if status != before.status or is_handed_over:
        leave(connection, store, run_id, [_transition(before, status)])
    also(connection)

    def report() -> None:
        if is_handed_over and before.shift:
            for row in cut_off:
                telemetry.node_ended(before, row.node, row.lease, row.started_at, "interrupted", ended)
            telemetry.shift_ended(before, "interrupted" if status in DRIVEN else status, ended)

    return before.model_copy(update=changes), report


def _end_shift(connection: Connection, run: RunState) -> tuple[datetime, list[Any]]:
    """When it was last heard from, and the nodes that it leaves open."""
    assert run.shift_started_at
    last = connection.scalar(select(func.max(probes.c.at)).filter_by(run=run.run_id)) or run.shift_started_at
    ended = max(with_zone(last), run.shift_started_at)
    seconds = (ended - run.shift_started_at).total_seconds()
    connection.execute(update(runs).filter_by(id=run.run_id).values(seconds=runs.c.seconds + seconds))
    connection.execute(update(spending).filter_by(run=run.run_id).values(seconds=spending.c.seconds + seconds))
    are_open = (nodes.c.run == run.run_id, nodes.c.lease.is_not(None))
    cut_off = connection.execute(select(nodes.c.node, nodes.c.lease, nodes.c.started_at).where(*are_open)).all()
    connection.execute(update(nodes).where(*are_open).values(lease=None, stop_reason="interrupted"))
    return ended, list(cut_off)


def _transition(before: RunState | None, status: str) -> Probe:
    digest = hash_of(before.status, before.version) if before else hash_of()
    return Probe(decision="state", subject="run", input_hash=digest, outcome=status)
