"""Running one node, wherever that is, and saying how the run stands once no more can be run."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError
from sqlalchemy import Connection

from tieout.errors import TieoutError
from tieout.models.door import Door
from tieout.models.meter import limit_reached
from tieout.runtime.agent import Agent
from tieout.runtime.contracts import Tool
from tieout.runtime.journal import Journal, Lease, Superseded
from tieout.runtime.live import Live
from tieout.runtime.loop import Stage, converse, terseness
from tieout.runtime.past import Past
from tieout.runtime.plan import Continuation, Node, Plan
from tieout.runtime.probes import FIRED, Probe, leave
from tieout.runtime.records import Step
from tieout.runtime.state import Changes, RunState, RunStatus, change
from tieout.runtime.terminator import Stop
from tieout.runtime.walk import Ending, Outline
from tieout.store.database import hash_of

_WATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Agent[Any]]
    tools: Mapping[str, Tool]
    params: Mapping[str, type[BaseModel]] = field(default_factory=dict)  # Of the agents whose nodes may be edited.
    door: Door | None = None

    def check(self, plan: Plan) -> None:
        for node in plan.nodes:
            if node.agent not in self.agents:
                raise TieoutError(f"Node {node.id} names the agent {node.agent}, which does not exist.")
            if unknown := sorted(set(node.tools) - set(self.tools)):
                raise TieoutError(f"Node {node.id} names the tool {unknown[0]}, which does not exist.")


@dataclass(frozen=True)
class Run:
    journal: Journal
    shift: str
    registry: Registry
    on_step: Callable[[Step], None] = lambda _: None


def outline_of(journal: Journal) -> Outline:
    plan, stops = journal.state.plan, journal.stops()
    done = [n for n, node in enumerate(plan.nodes) if node.id in stops and stops[node.id].reason == "done"]
    return Outline(plan.parents, done)


async def run_node(run: Run, position: int, attempt: int = 1) -> Ending:
    """Everything that it needs, and all that it makes, is in the journal. So it is safe to call again, anywhere."""
    state = run.journal.state
    with suppress(Superseded):
        if state.shift == run.shift:
            lease = run.journal.lease(state, state.plan.nodes[position].id, attempt)
            work = asyncio.create_task(_work_through(run, lease, state.plan.nodes[position]))
            try:
                while not (await asyncio.wait([work], timeout=_WATCH_SECONDS))[0]:
                    lease.is_pausing()  # It raises once the run is cancelled, which cuts off the calls in flight.
                return work.result()
            finally:
                work.cancel()
    outline = outline_of(run.journal)  # It may be done already, by a worker that died before it could say so.
    return Ending(state.shift == run.shift and position in outline.done, outline.parents)


async def _work_through(run: Run, lease: Lease, node: Node) -> Ending:
    plan, past = lease.run.plan, Past(run.journal.steps(node=node.id))
    live = Live(lease, past, run.registry.tools, run.registry.door, run.on_step)
    about: dict[str, Any] = {"node": node.id, "input_hash": hash_of(node.params)}
    live.unwritten.append(Probe(decision="state", subject=node.agent, outcome="started", **about))
    if (firing := terseness(plan, node)) and not past.attempts(("", 1, 0)):
        live.unwritten.append(
            Probe(decision="reflect", subject=firing.rule, outcome=FIRED, summary=firing.summary, **about)
        )
    stop, output = await converse(Stage(plan, run.registry.agents, run.journal, live), node)
    continued = None
    if node.plans and stop.reason == "done":
        try:
            continued = _continued(plan, node, output, run.registry)
        except TieoutError as error:
            stop = Stop(reason="error", detail=str(error), code="bad_plan")
    ended = Probe(decision="state", subject=node.agent, outcome=stop.reason, error_code=stop.code, **about)
    lease.close(stop, output, [*live.unwritten, ended], continued)
    return Ending(stop.reason == "done", continued.parents if continued else None)


def _continued(plan: Plan, planner: Node, output: JsonValue, registry: Registry) -> Plan:
    try:
        plan = plan.continued(planner.id, Continuation.model_validate(output).nodes)
    except ValidationError as error:
        raise TieoutError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error
    registry.check(plan)
    return plan


def conclude(journal: Journal, shift: str, unless_done: RunStatus | None = None) -> RunState:
    """End the shift, if it is still the run's, with the status that the nodes' endings give."""
    reached = limit_reached(journal.store, journal.run_id)

    def decide(state: RunState) -> Changes | None:
        if state.shift != shift:
            return None
        stops = journal.stops()
        reasons = {stops[node.id].reason if node.id in stops else "paused" for node in state.plan.nodes}
        if reasons <= {"done"}:
            return {"status": "stopped" if reached else "completed"}
        return {"status": unless_done or ("paused" if reasons <= {"done", "paused", "interrupted"} else "failed")}

    def note_the_limit(connection: Connection) -> None:
        about: dict[str, Any] = {"input_hash": hash_of(shift), "outcome": "no_more_calls", "error_code": reached}
        leave(
            connection,
            journal.store,
            journal.run_id,
            [Probe(decision="stop", subject="meter", **about)] * bool(reached),
        )

    return change(journal.store, journal.run_id, decide, note_the_limit)
