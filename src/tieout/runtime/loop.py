"""The agent loop: ask the agent, ask the terminator, perform the action, record it, hand back the outcome."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import JsonValue

from tieout.models import ModelReply
from tieout.models.door import Door
from tieout.models.faults import FATAL
from tieout.models.replies import answer_in
from tieout.runtime.actions import (
    Action,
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
from tieout.runtime.contracts import Tool
from tieout.runtime.journal import Journal, Step, StepError
from tieout.runtime.past import Past
from tieout.runtime.plan import Node, Plan
from tieout.runtime.terminator import Stop, should_stop

Work = Callable[[], Awaitable[JsonValue]]


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Agent[Any]]
    tools: Mapping[str, Tool]
    door: Door | None = None


@dataclass(frozen=True)
class Run:
    plan: Plan
    registry: Registry
    journal: Journal
    on_step: Callable[[Step], None] | None = None


class _Halted(Exception):
    """The terminator ended an agent's work, however deep in a procedure it was."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


async def run_node(run: Run, node: Node) -> Stop:
    """Run one node to its end. Everything that it needs, and all that it makes, is in the journal."""
    task = replace(_task(run, node), inbox=run.journal.inbox(node.id))
    stop, output = await _Loop(run, Bus(run.plan), Past(run.journal.steps(node=node.id)), node.id, node).converse(task)
    run.journal.close_node(node.id, stop, output)
    return stop


def _task(run: Run, node: Node) -> Task:
    return Task(
        node.id, node.params, {parent: run.journal.output(parent) for parent in node.depends_on}, run.plan.models
    )


@dataclass
class _Loop:
    run: Run
    bus: Bus
    past: Past
    owner: str  # The node under which steps are journalled: for a reply, the one that asked.
    actor: Node
    thread: str = ""
    turn: int = 0
    started: float = field(default_factory=time.monotonic)

    async def converse(self, task: Task) -> tuple[Stop, JsonValue]:
        agent = self.run.registry.agents[self.actor.agent]
        try:
            context = Context(task, agent.start(task))
            while not isinstance(action := agent.plan(context), Done):
                outcomes = await self._perform(action, partial(agent.reflect, context))
                if isinstance(action, Reflect):
                    context = replace(context, reflections=(*context.reflections, outcomes[0].parsed(Reflection)))
                context = agent.handle(context, action, outcomes)
            stop, output = self._next_turn(action), action.output.model_dump(mode="json")
            assert stop
            await self._step(action, 0, stop.reason, None, partial(_ready, output))
        except _Halted as halted:
            return halted.stop, None
        except Exception as error:  # The journal says why the node ended, whatever the cause.
            detail = str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"
            return Stop(reason="error", detail=detail), None
        return stop, output

    def _next_turn(self, action: Action) -> Stop | None:
        seconds = time.monotonic() - self.started
        stop = should_stop(action, turns=self.turn, seconds=seconds, limits=self.run.plan.limits)
        self.turn += 1
        return stop

    async def _perform(self, action: Action, reflect: Callable[[], Reflection]) -> list[Outcome]:
        if isinstance(action, Follow):
            return [await self._follow(action, reflect)]
        if stop := self._next_turn(action):
            raise _Halted(stop)
        batch: list[tuple[str, JsonValue, Work]] = []
        match action:
            case ToolCall(calls=calls):
                batch += ((call.tool, call.arguments, partial(self._call_tool, call)) for call in calls)
            case LlmCall(asks=asks):
                asked_at = time.monotonic()
                outcomes = await asyncio.gather(*(self._ask(action, *item) for item in enumerate(asks)))
                self.started += time.monotonic() - asked_at  # A model has its own time-out and budget.
                return _unless_fatal(outcomes)
            case Reflect():
                batch.append(("quality", None, lambda: _ready(reflect().model_dump(mode="json"))))
            case Send(messages=messages):
                for slot, unstamped in enumerate(messages):
                    message = unstamped.model_copy(update={"sender": self.actor.id})
                    sent = message.model_dump(mode="json")
                    if (before := self.past.settled(self.thread, self.turn, slot, sent)) and not before.error:
                        self.bus.admit(action.phase, message)  # It is not sent again, but it still counts.
                    deliver = partial(self._deliver, action.phase, message, f"{self.thread}{self.turn}.{slot}.")
                    batch.append((f"{message.kind} to {message.recipient}", sent, deliver))
        return await asyncio.gather(*(self._step(action, slot, *item) for slot, item in enumerate(batch)))

    async def _follow(self, action: Follow, reflect: Callable[[], Reflection]) -> Outcome:
        procedure = action.procedure()
        try:
            wanted = next(procedure)
            while True:
                wanted = procedure.send(await self._perform(wanted, reflect))
        except StopIteration as end:
            return Outcome(end.value.model_dump(mode="json"))

    async def _ask(self, action: LlmCall, slot: int, ask: Ask) -> Outcome:
        last = self.past.settled(self.thread, self.turn, slot, ask.request.model_dump(mode="json"))
        if last is None and self.run.registry.door:
            async for attempt in self.run.registry.door.attempts(ask.request, ask.shape):
                reply, fault = attempt.reply, attempt.fault
                last = self._record(
                    action, slot, name=attempt.model, input=attempt.request.model_dump(mode="json"),
                    output=reply and reply.model_dump(mode="json"), sent=attempt.sent,
                    error=fault and StepError(code=fault.code, message=fault.message),
                    started_at=attempt.started_at, seconds=attempt.seconds,
                    **(reply.model_dump(exclude={"text", "ending"}) if reply else {}),
                )  # fmt: skip
        if last is None:
            return Outcome(failure=Failure("no_model", "this run has no language model"))
        outcome = _outcome(last)
        return outcome if outcome.failure else Outcome(answer_in(outcome.parsed(ModelReply).text, ask.shape))

    async def _step(
        self, action: ToolCall | LlmCall | Reflect | Send | Done, slot: int, name: str, sent: JsonValue, work: Work
    ) -> Outcome:
        if settled := self.past.settled(self.thread, self.turn, slot, sent):
            return _outcome(settled)
        started_at, started = datetime.now(UTC), time.perf_counter()
        try:
            result: dict[str, object] = {"output": await work()}
        except Failure as failure:
            result = {"error": StepError(code=failure.code, message=failure.message)}
        seconds = time.perf_counter() - started
        return _outcome(
            self._record(action, slot, name=name, input=sent, started_at=started_at, seconds=seconds, **result)
        )

    def _record(self, action: ToolCall | LlmCall | Reflect | Send | Done, slot: int, **details: Any) -> Step:
        step = Step(
            node=self.owner, thread=self.thread, step=self.turn, slot=slot, actor=self.actor.id, phase=action.phase,
            action=action.kind, attempt=self.past.next_attempt(self.thread, self.turn, slot), **details,
        )  # fmt: skip
        self.run.journal.record(step)
        if self.run.on_step:
            self.run.on_step(step)
        return step

    async def _call_tool(self, call: Call) -> JsonValue:
        if call.tool not in self.actor.tools:
            raise Failure("not_allowed", f"the plan gives {self.actor.id} no tool named {call.tool}")
        return await self.run.registry.tools[call.tool].call(call.arguments)

    async def _deliver(self, phase: str, message: Message, thread: str) -> JsonValue:
        self.bus.admit(phase, message)
        recipient = self.run.plan.node(message.recipient)
        if recipient is None or message.kind not in ANSWERED:
            return None
        task = replace(_task(self.run, recipient), message=message, own_output=self.run.journal.output(recipient.id))
        stop, body = await _Loop(self.run, self.bus, self.past, self.owner, recipient, thread).converse(task)
        if stop.reason != "done":
            raise Failure("no_response", f"{recipient.id} stopped ({stop.reason}): {stop.detail}")
        response = Message(
            kind=MessageKind.RESPONSE, sender=recipient.id, recipient=message.sender, subject=message.subject, body=body
        )
        self.bus.admit(phase, response)
        return response.model_dump(mode="json")


def _outcome(step: Step) -> Outcome:
    return Outcome(failure=Failure(step.error.code, step.error.message)) if step.error else Outcome(step.output)


def _unless_fatal(outcomes: list[Outcome]) -> list[Outcome]:
    for outcome in outcomes:
        if outcome.failure and outcome.failure.code in FATAL:
            raise outcome.failure
    return outcomes


async def _ready(value: JsonValue) -> JsonValue:
    return value
