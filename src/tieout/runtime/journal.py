"""The record of a run. Traces, inboxes, outputs and costs are all readings of it."""

import hashlib
import json
import secrets
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, JsonValue
from sqlalchemy import delete, insert, select, update

from tieout.runtime.actions import LlmCall, Message, Send
from tieout.runtime.bus import ANSWERED
from tieout.runtime.plan import Plan
from tieout.runtime.terminator import Stop
from tieout.store.database import Store
from tieout.store.tables import nodes, runs, steps

RunStatus = Literal["running", "completed", "stopped", "failed", "interrupted"]
Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]  # SQLite drops it.


class StepError(BaseModel, frozen=True):
    code: str
    message: str


class Step(BaseModel, frozen=True):
    """One attempt at one call. It is keyed by its place in the plan, not by when it happened."""

    node: str
    thread: str = Field(description="Empty for a node's own steps; for a reply, the step and slot that it answers.")
    step: int
    slot: int = Field(description="Its index within a batch of calls that ran side by side.")
    attempt: int = 1
    actor: str = Field(description="The node whose agent took the step: in a reply, the recipient.")
    phase: str
    action: str
    name: str
    input: JsonValue = None
    output: JsonValue = None
    error: StepError | None = None
    started_at: Moment
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0
    sent: bool = Field(default=False, description="Whether a request went to a model's server.")

    @property
    def place(self) -> tuple[int, ...]:
        """Turn and slot, after those of each message that it helps to answer."""
        return (*map(int, self.thread.split(".")[:-1]), self.step, self.slot)


class Usage(BaseModel, frozen=True):
    """What was asked of language models."""

    models: tuple[str, ...] = ()
    calls: int = Field(default=0, description="Requests sent: failed ones and repairs too.")
    cached: int = Field(default=0, description="Answers taken from the cache, at no cost.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(default=0, description="None where a price is not known.")
    model_seconds: float = Field(default=0, description="The sum over calls, which may have run side by side.")

    @classmethod
    def in_steps(cls, taken: Sequence[Step]) -> "Usage":
        asked = [step for step in taken if step.action == LlmCall.kind and (step.sent or not step.error)]
        costs = [step.cost_usd for step in asked]
        return cls(
            models=tuple(sorted({step.name for step in asked})),
            calls=sum(step.sent for step in asked),
            cached=sum(not step.sent for step in asked),
            input_tokens=sum(step.input_tokens for step in asked),
            output_tokens=sum(step.output_tokens for step in asked),
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 6),
            model_seconds=round(sum(step.seconds for step in asked), 3),
        )


class AgentUsage(Usage, frozen=True):
    seconds: float = Field(description="The time that its turns took, with waits for other agents' replies.")


class RunSummary(BaseModel, frozen=True):
    run_id: str
    title: str
    status: RunStatus
    started_at: Moment
    finished_at: Moment | None


class Trace(RunSummary, frozen=True):
    plan: Plan
    stops: dict[str, Stop]
    steps: tuple[Step, ...]
    agents: dict[str, AgentUsage] = Field(description="By the node that took the steps.")


def list_runs(store: Store) -> list[RunSummary]:
    """The principal's runs, newest first."""
    query = select(runs.c.id.label("run_id"), runs.c.title, runs.c.status, runs.c.started_at, runs.c.finished_at)
    with store.engine.connect() as connection:
        rows = connection.execute(query.where(runs.c.principal == store.principal).order_by(runs.c.started_at.desc()))
        return [RunSummary(**row) for row in rows.mappings()]


class Journal:
    def __init__(self, store: Store, run_id: str) -> None:
        self._store, self.run_id = store, run_id
        self._mine = {"run": run_id, "principal": store.principal}

    @classmethod
    def begin(cls, store: Store, plan: Plan, title: str) -> "Journal":
        run_id = secrets.token_hex(6)
        row = {"id": run_id, "title": title, "plan": plan.model_dump(mode="json"), "started_at": datetime.now(UTC)}
        with store.engine.begin() as connection:
            connection.execute(insert(runs), {**row, "principal": store.principal, "status": "running"})
        return cls(store, run_id)

    def reopen(self, plan: Plan) -> bool:
        """False if the run is being driven already."""
        query = update(runs).filter_by(id=self.run_id).where(runs.c.status != "running")
        with self._store.engine.begin() as connection:
            changes = {"status": "running", "finished_at": None, "plan": plan.model_dump(mode="json")}
            return connection.execute(query.values(changes)).rowcount == 1

    def replan(self, plan: Plan) -> None:
        with self._store.engine.begin() as connection:
            connection.execute(update(runs).filter_by(id=self.run_id).values(plan=plan.model_dump(mode="json")))

    def forget(self, reopened: Collection[str], stale: Sequence[Step]) -> None:
        with self._store.engine.begin() as connection:
            connection.execute(delete(nodes).filter_by(**self._mine).where(nodes.c.node.in_(reopened)))
            for step in stale:
                key = step.model_dump(include={"node", "thread", "step", "slot", "attempt"})
                connection.execute(delete(steps).filter_by(**key, **self._mine))

    def end(self, status: RunStatus) -> None:
        with self._store.engine.begin() as connection:
            connection.execute(
                update(runs).filter_by(id=self.run_id).values(status=status, finished_at=datetime.now(UTC))
            )

    def record(self, step: Step) -> None:
        row = step.model_dump(exclude={"input", "output"}) | {
            "request_hash": hashlib.sha256(json.dumps([step.name, step.input], sort_keys=True).encode()).hexdigest(),
            "input": self._store.pack(step.input),
            "output": self._store.pack(step.output),
        }
        with self._store.engine.begin() as connection:
            connection.execute(insert(steps), row | self._mine)

    def close_node(self, node: str, stop: Stop, output: JsonValue) -> None:
        row = {"node": node, "stop_reason": stop.reason, "stop_detail": stop.detail, "output": self._store.pack(output)}
        with self._store.engine.begin() as connection:
            connection.execute(insert(nodes), row | self._mine)

    def output(self, node: str) -> JsonValue:
        with self._store.engine.connect() as connection:
            packed = connection.execute(select(nodes.c.output).filter_by(node=node, **self._mine)).scalar_one()
        return self._store.unpack(packed)

    def inbox(self, node: str) -> tuple[Message, ...]:
        """The one-way messages that the bus admitted for `node`."""
        query = select(steps.c.input, steps.c.error).filter_by(action=Send.kind, **self._mine)
        with self._store.engine.connect() as connection:
            rows = connection.execute(query.order_by(steps.c.node, steps.c.thread, steps.c.step, steps.c.slot)).all()
        sent = (Message.model_validate(self._store.unpack(row.input)) for row in rows if row.error is None)
        return tuple(message for message in sent if message.recipient == node and message.kind not in ANSWERED)

    def steps(self, **matching: str) -> list[Step]:
        """In the order of each node's turns."""
        with self._store.engine.connect() as connection:
            rows = connection.execute(select(steps).filter_by(**matching, **self._mine)).mappings().all()
        unpack = self._store.unpack
        taken = (
            Step.model_validate({**row, "input": unpack(row["input"]), "output": unpack(row["output"])}) for row in rows
        )
        return sorted(taken, key=lambda step: (step.place, step.attempt))

    def stops(self) -> dict[str, Stop]:
        with self._store.engine.connect() as connection:
            closed = connection.execute(select(nodes).filter_by(**self._mine)).all()
        return {row.node: Stop(reason=row.stop_reason, detail=row.stop_detail) for row in closed}

    def trace(self) -> Trace:
        query = select(runs).filter_by(id=self.run_id, principal=self._store.principal)
        with self._store.engine.connect() as connection:
            run = connection.execute(query).mappings().one()
        order = [node["id"] for node in run["plan"]["nodes"]]
        taken = sorted(self.steps(), key=lambda step: order.index(step.node))
        agents = {node: _usage_of([step for step in taken if step.actor == node]) for node in order}
        return Trace.model_validate(
            {**run, "run_id": self.run_id, "stops": self.stops(), "steps": taken, "agents": agents}
        )


def _usage_of(taken: Sequence[Step]) -> AgentUsage:
    seconds, until = 0.0, 0.0
    for start, length in sorted((step.started_at.timestamp(), step.seconds) for step in taken):
        seconds += max(0, start + length - max(start, until))  # Calls that overlap count once.
        until = max(until, start + length)
    return AgentUsage(**dict(Usage.in_steps(taken)), seconds=round(seconds, 3))
