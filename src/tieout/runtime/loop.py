"""The agent loop: ask the agent what it wants, have that performed, and hand back the outcome."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from pydantic import JsonValue

from tieout.runtime.actions import (
    Ask,
    Call,
    Done,
    Failure,
    Follow,
    LlmCall,
    Message,
    MessageKind,
    Outcome,
    Reflect,
    Reflection,
    Send,
    ToolCall,
)
from tieout.runtime.agent import Agent, Context, Task
from tieout.runtime.bus import ANSWERED, Bus
from tieout.runtime.journal import Journal, Superseded
from tieout.runtime.past import Key
from tieout.runtime.plan import Node, Plan
from tieout.runtime.reflection import Firing, short_input
from tieout.runtime.terminator import Halted, Stop, done_after
from tieout.store.faults import StoreError

Work = Callable[[], Awaitable[JsonValue]]
_Reflect = Callable[[], Reflection]
_OF_THE_AGENT_ALONE = ("max_turns", "timeout", "error")  # Any other stop in a reply ends the node that asked too.


@dataclass(frozen=True)
class Turn:
    actor: Node
    thread: str
    number: int
    action: ToolCall | LlmCall | Reflect | Send | Done

    def key(self, slot: int) -> Key:
        return self.thread, self.number, slot


class Performer(Protocol):
    """What carries out one node's actions: for real, or from the journal."""

    def begin(self, turn: Turn, seconds: float) -> None:
        """Raises `Halted` if the turn may not be taken, after `seconds` of the agent's work."""

    async def call(self, turn: Turn, slot: int, call: Call) -> Outcome: ...

    async def ask(self, turn: Turn, slot: int, ask: Ask) -> Outcome: ...

    async def step(self, turn: Turn, slot: int, name: str, sent: JsonValue, work: Work) -> Outcome:
        """Work that follows from the journal alone, and so costs nothing to do again."""


@dataclass(frozen=True)
class Stage:
    """All that a node's agent, and any that answer it, work with."""

    plan: Plan
    agents: Mapping[str, Agent[Any]]
    journal: Journal
    performer: Performer


def terseness(plan: Plan, node: Node) -> Firing | None:
    return short_input(plan.rules, str(node.params[node.typed])) if node.typed else None


async def converse(stage: Stage, node: Node) -> tuple[Stop, JsonValue]:
    """Run the node's agent to its end. Returns why it ended, and its output."""
    task = replace(_task(stage, node), inbox=stage.journal.inbox(node.id), is_terse=bool(terseness(stage.plan, node)))
    return await _Loop(stage, Bus(stage.plan), node).converse(task)


def _task(stage: Stage, node: Node) -> Task:
    inputs = {parent: stage.journal.output(parent) for parent in node.depends_on}
    return Task(node.id, node.params, inputs, stage.plan.models)


@dataclass
class _Loop:
    stage: Stage
    bus: Bus
    actor: Node
    thread: str = ""
    turns: int = 0
    started: float = field(default_factory=time.monotonic)

    async def converse(self, task: Task) -> tuple[Stop, JsonValue]:
        agent = self.stage.agents[self.actor.agent]
        try:
            context = Context(task, agent.start(task))
            while not isinstance(action := agent.plan(context), Done):
                outcomes = await self._perform(action, partial(agent.reflect, context))
                if isinstance(action, Reflect):
                    context = replace(context, reflections=(*context.reflections, outcomes[0].parsed(Reflection)))
                context = agent.handle(context, action, outcomes)
            stop, output = done_after(self.turns), action.output.model_dump(mode="json")
            await self.stage.performer.step(self._begin(action), 0, stop.reason, None, partial(_ready, output))
        except Halted as halted:
            return halted.stop, None
        except (StoreError, Superseded):
            raise
        except Failure as failure:
            return Stop(reason="error", detail=failure.message, code=failure.code), None
        except Exception as error:  # The journal says why the node ended, whatever the cause.
            return Stop(reason="error", detail=f"{type(error).__name__}: {error}"), None
        return stop, output

    def _begin(self, action: ToolCall | LlmCall | Reflect | Send | Done) -> Turn:
        self.turns += 1
        turn = Turn(self.actor, self.thread, self.turns, action)
        self.stage.performer.begin(turn, time.monotonic() - self.started)
        return turn

    async def _perform(self, action: ToolCall | LlmCall | Reflect | Send | Follow, reflect: _Reflect) -> list[Outcome]:
        if isinstance(action, Follow):
            return [await self._follow(action, reflect)]
        performer, turn, begun = self.stage.performer, self._begin(action), time.monotonic()
        match action:
            case ToolCall(calls=calls):
                return await _side_by_side(performer.call(turn, *item) for item in enumerate(calls))
            case Reflect():
                return [
                    await performer.step(turn, 0, "quality", None, lambda: _ready(reflect().model_dump(mode="json")))
                ]
            case LlmCall(asks=asks):
                outcomes = await _side_by_side(performer.ask(turn, *item) for item in enumerate(asks))
            case Send(messages=messages):
                outcomes = await _side_by_side(self._send(turn, *item) for item in enumerate(messages))
        self.started += time.monotonic() - begun  # A model has its own time-out and budget, and a recipient its limits.
        return outcomes

    async def _follow(self, action: Follow, reflect: _Reflect) -> Outcome:
        procedure = action.procedure()
        try:
            wanted = next(procedure)
            while True:
                wanted = procedure.send(await self._perform(wanted, reflect))
        except StopIteration as end:
            return Outcome(end.value.model_dump(mode="json"))

    async def _send(self, turn: Turn, slot: int, unstamped: Message) -> Outcome:
        message = unstamped.model_copy(update={"sender": self.actor.id})
        deliver: Work = partial(self._deliver, turn.action.phase, message, f"{self.thread}{turn.number}.{slot}.")
        try:  # Here, so that it counts on a resumed run too, where one that drew no answer is not delivered again.
            self.bus.admit(turn.action.phase, message)
        except Failure as refusal:
            deliver = partial(_raised, refusal)
        name = f"{message.kind} to {message.recipient}"
        return await self.stage.performer.step(turn, slot, name, message.model_dump(mode="json"), deliver)

    async def _deliver(self, phase: str, message: Message, thread: str) -> JsonValue:
        recipient = self.stage.plan.node(message.recipient)
        if recipient is None or message.kind not in ANSWERED:
            return None
        own_output = self.stage.journal.output(recipient.id)
        task = replace(_task(self.stage, recipient), message=message, own_output=own_output)
        stop, body = await _Loop(self.stage, self.bus, recipient, thread).converse(task)
        if stop.reason in _OF_THE_AGENT_ALONE:
            raise Failure("no_response", f"{recipient.id} stopped ({stop.reason}): {stop.detail}")
        if stop.reason != "done":
            raise Halted(stop)
        response = Message(
            kind=MessageKind.RESPONSE, sender=recipient.id, recipient=message.sender, subject=message.subject, body=body
        )
        self.bus.admit(phase, response)
        return response.model_dump(mode="json")


async def _side_by_side(calls: Iterable[Awaitable[Outcome]]) -> list[Outcome]:
    """If one raises, the others are still seen to their end, since they may have been paid for."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    if raised := [result for result in results if isinstance(result, BaseException)]:
        raise min(raised, key=lambda error: isinstance(error, Halted) and 1 + (error.stop.reason == "paused"))
    return [result for result in results if isinstance(result, Outcome)]


async def _ready(value: JsonValue) -> JsonValue:
    return value


async def _raised(failure: Failure) -> JsonValue:
    raise failure
