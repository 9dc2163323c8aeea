"""The record of a run. Traces, inboxes, outputs and costs are all readings of it."""

import os
import socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pydantic import JsonValue
from sqlalchemy import Connection, bindparam, delete, select, update

from tieout.models.replies import storable
from tieout.runtime import telemetry
from tieout.runtime.actions import Message, Send
from tieout.runtime.bus import ANSWERED
from tieout.runtime.plan import Plan
from tieout.runtime.probes import Probe, leave, new_id
from tieout.runtime.records import Step
from tieout.runtime.state import RunState, change, decomposition, state_of
from tieout.runtime.terminator import Stop
from tieout.store.database import Store, add_once
from tieout.store.tables import nodes, runs, steps

_PAYLOADS = ("input", "output")
_OPEN = "open"
# Built once, since they are run for every step.
_LEASED = (nodes.c.run == bindparam("run_id"), nodes.c.node == bindparam("name"), nodes.c.lease == bindparam("token"))
_HOLD = update(nodes).where(*_LEASED).values(lease=nodes.c.lease)
_STATUS = select(runs.c.status).join(nodes).where(*_LEASED)


class Superseded(Exception):
    """The node is now another's, or the run has been cancelled. Nothing more may be written for it."""


class Journal:
    def __init__(self, store: Store, run_id: str) -> None:
        self.store, self.run_id = replace(store, holder=run_id), run_id

    @property
    def state(self) -> RunState:
        return state_of(self.store, self.run_id)

    @property
    def _mine(self) -> dict[str, str]:
        return {"run": self.run_id, "principal": self.store.principal}

    def output(self, node: str) -> JsonValue:
        return self.store.unpack(self.store.scalar(select(nodes.c.output).filter_by(node=node, **self._mine)))

    def inbox(self, node: str) -> tuple[Message, ...]:
        """The one-way messages that the bus admitted for `node`."""
        query = select(steps.c.input, steps.c.error).filter_by(action=Send.kind, void=False, **self._mine)
        rows = self.store.rows(query.order_by(steps.c.node, steps.c.thread, steps.c.step, steps.c.slot))
        # Sorted again, since PostgreSQL orders names by its locale.
        sent = sorted(
            (Message.model_validate(self.store.unpack(row.input)) for row in rows if row.error is None),
            key=lambda message: message.sender,
        )
        return tuple(message for message in sent if message.recipient == node and message.kind not in ANSWERED)

    def steps(self, *, payloads: bool = True, **matching: object) -> list[Step]:
        """Void ones too, in the order of each node's turns."""
        columns = (column for column in steps.c if payloads or column.name not in _PAYLOADS)
        rows = (row._asdict() for row in self.store.rows(select(*columns).filter_by(**matching, **self._mine)))
        unpacked = (row | {name: self.store.unpack(row.get(name)) for name in _PAYLOADS} for row in rows)
        return sorted(map(Step.model_validate, unpacked), key=lambda step: (step.place, step.attempt))

    def stops(self) -> dict[str, Stop]:
        """Of the nodes that have ended."""
        query = select(nodes.c.node, nodes.c.stop_reason, nodes.c.stop_detail, nodes.c.stop_code)
        rows = self.store.rows(query.filter_by(lease=None, **self._mine))
        return {node: Stop(reason=reason, detail=detail, code=code) for node, reason, detail, code in rows}

    def workers(self) -> dict[str, str | None]:
        """The host and process that last took up each node."""
        rows = self.store.rows(select(nodes.c.node, nodes.c.worker).filter_by(**self._mine))
        return {row.node: row.worker for row in rows}

    def undo(self, connection: Connection, reopened: Collection[str], stale: Sequence[Step]) -> None:
        """The steps stay in the journal, since some were paid for."""
        connection.execute(delete(nodes).filter_by(**self._mine).where(nodes.c.node.in_(reopened)))
        for step in stale:
            connection.execute(update(steps).filter_by(**step.key, **self._mine).values(void=True))

    def lease(self, run: RunState, node: str, attempt: int = 1) -> "Lease":
        """Take the node from whoever had it, unless that is a later attempt: a frozen worker may wake to an old one.

        Raises `Superseded` then, and if the shift is over or the node has ended.
        """
        rank = f"{attempt:02x}"  # A token begins with it.
        token = rank + new_id()[len(rank) :]
        lease, mine = Lease(self, run, node, token, datetime.now(UTC)), {"node": node, **self._mine}
        row = {"stop_reason": _OPEN, "stop_detail": "", "lease": lease.token, "started_at": lease.started_at}
        row["worker"] = f"{socket.gethostname()[:150]}:{os.getpid()}"

        def work(connection: Connection) -> tuple[str | None, datetime]:
            in_shift = update(runs).filter_by(id=self.run_id, shift=run.shift).values(shift=run.shift)
            if not connection.execute(in_shift).rowcount:
                raise Superseded
            earlier = connection.execute(select(nodes).filter_by(**mine).with_for_update()).first()
            if earlier and earlier.stop_reason not in (_OPEN, "interrupted"):
                raise Superseded
            if earlier and earlier.lease and earlier.lease[: len(rank)] > rank:
                raise Superseded
            connection.execute(delete(nodes).filter_by(**mine))
            add_once(connection, nodes, [mine | row])
            return (earlier.lease, earlier.started_at) if earlier else (None, lease.started_at)

        lost, since = self.store.transact(work)
        if lost:
            telemetry.node_ended(run, node, lost, since, "interrupted", lease.started_at)
        return lease


@dataclass(frozen=True)
class Lease:
    """The right to write one node's steps. Each write raises `Superseded` once it has passed to another."""

    journal: Journal
    run: RunState
    node: str
    token: str
    started_at: datetime

    def is_pausing(self) -> bool:
        if (status := self.journal.store.scalar(_STATUS, **self._key)) is None:
            raise Superseded
        return bool(status == "pausing")

    def record(self, step: Step, left: Sequence[Probe]) -> None:
        store = self.journal.store
        row = step.model_dump(exclude={*_PAYLOADS}) | {name: store.pack(getattr(step, name)) for name in _PAYLOADS}

        def work(connection: Connection) -> None:
            self._hold(connection, left)
            add_once(connection, steps, [row | {"run": self.run.run_id, "principal": store.principal}])

        store.transact(work)

    def close(self, stop: Stop, output: JsonValue, left: Sequence[Probe], continued: Plan | None = None) -> None:
        """A planner's node ends, and the plan goes on, in one transaction."""
        store = self.journal.store
        row = {"stop_reason": stop.reason, "stop_detail": storable(stop.detail), "stop_code": stop.code, "lease": None}
        closing = update(nodes).filter_by(run=self.run.run_id, node=self.node).values(output=store.pack(output), **row)

        def work(connection: Connection) -> None:
            self._hold(connection, [*left, decomposition(continued, "planner", self.node)] if continued else left)
            connection.execute(closing)

        if continued:
            change(store, self.run.run_id, lambda _: {"plan": continued}, work)
        else:
            store.transact(work)
        telemetry.node_ended(self.run, self.node, self.token, self.started_at, stop.reason, datetime.now(UTC))

    @property
    def _key(self) -> dict[str, str]:
        return {"run_id": self.run.run_id, "name": self.node, "token": self.token}

    def _hold(self, connection: Connection, left: Sequence[Probe]) -> None:
        if not connection.execute(_HOLD, self._key).rowcount:
            raise Superseded
        leave(connection, self.journal.store, self.run.run_id, left)
