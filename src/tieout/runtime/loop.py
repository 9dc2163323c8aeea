"""The agent loop: ask the agent, ask the terminator, perform the action, record it, hand back the outcome."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import JsonValue

from tieout.models import Model, ModelReply, ModelRequest
from tieout.models.faults import FATAL, ModelFault
from tieout.models.prompts import asked_again
from tieout.models.replies import answer_in
from tieout.runtime.actions import (
    TOO_LONG,
    Action,
    Ask,
    Call,
    Done,
    Failure,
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
from tieout.runtime.plan import Node, Plan
from tieout.runtime.terminator import Stop, should_stop

Work = Callable[[], Awaitable[JsonValue]]


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Agent[Any]]
    tools: Mapping[str, Tool]
    model: Model | None = None


@dataclass(frozen=True)
class Run:
    plan: Plan
    registry: Registry
    journal: Journal
    on_step: Callable[[Step], None] | None = None


async def run_node(run: Run, node: Node) -> Stop:
    """Run one node to its end. Everything that it needs, and all that it makes, is in the journal."""
    task = replace(_task(run, node), inbox=run.journal.inbox(node.id))
    stop, output = await _Loop(run, Bus(run.plan), node.id, node).converse(task)
    run.journal.close_node(node.id, stop, output)
    return stop


def _task(run: Run, node: Node) -> Task:
    return Task(
        node.id, node.params, {parent: run.journal.output(parent) for parent in node.depends_on}, run.plan.models
    )


@dataclass(frozen=True)
class _Loop:
    run: Run
    bus: Bus
    owner: str  # The node under which steps are journalled: for a reply, the one that asked.
    actor: Node
    thread: str = ""

    async def converse(self, task: Task) -> tuple[Stop, JsonValue]:
        agent = self.run.registry.agents[self.actor.agent]
        started, turn = time.monotonic(), 0
        try:
            context = Context(task, agent.start(task))
            while True:
                action = agent.plan(context)
                stop = should_stop(action, turns=turn, seconds=time.monotonic() - started, limits=self.run.plan.limits)
                turn += 1
                if isinstance(action, Done) and stop:
                    output = action.output.model_dump(mode="json")
                    await self._step(action, turn, 0, stop.reason, None, partial(_ready, output))
                    return stop, output
                if stop:
                    return stop, None
                outcomes = await self._perform(agent, context, action, turn)
                if isinstance(action, Reflect):
                    context = replace(context, reflections=(*context.reflections, outcomes[0].parsed(Reflection)))
                context = agent.handle(context, action, outcomes)
        except Exception as error:  # The journal says why the node ended, whatever the cause.
            detail = str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"
            return Stop(reason="error", detail=detail), None

    async def _perform(self, agent: Agent[Any], context: Context[Any], action: Action, turn: int) -> list[Outcome]:
        batch: list[tuple[str, JsonValue, Work]] = []
        match action:
            case ToolCall(calls=calls):
                batch += ((call.tool, call.arguments, partial(self._call_tool, call)) for call in calls)
            case LlmCall(asks=asks):
                return await asyncio.gather(*(self._ask(action, turn, slot, ask) for slot, ask in enumerate(asks)))
            case Reflect():
                batch.append(("quality", None, lambda: _ready(agent.reflect(context).model_dump(mode="json"))))
            case Send(messages=messages):
                for slot, unstamped in enumerate(messages):
                    message = unstamped.model_copy(update={"sender": self.actor.id})
                    deliver = partial(self._deliver, action.phase, message, f"{self.thread}{turn}.{slot}.")
                    batch.append((f"{message.kind} to {message.recipient}", message.model_dump(mode="json"), deliver))
        return await asyncio.gather(*(self._step(action, turn, slot, *item) for slot, item in enumerate(batch)))

    async def _ask(self, action: LlmCall, turn: int, slot: int, ask: Ask, attempt: int = 1) -> Outcome:
        """A reply in the wrong form is sent back once, with what was wrong."""
        name = self.run.plan.models.model if self.run.plan.models else "model"
        sent, work = ask.request.model_dump(mode="json"), partial(self._call_model, ask.request)
        outcome = await self._step(action, turn, slot, name, sent, work, attempt)
        if outcome.failure and outcome.failure.code in FATAL:
            raise outcome.failure
        try:
            return outcome if outcome.failure else Outcome(answer_in(outcome.parsed(ModelReply).text, ask.shape))
        except ModelFault as fault:
            if attempt > 1 or fault.code == TOO_LONG:
                return Outcome(failure=Failure(fault.code, fault.message))
            repair = replace(ask, request=asked_again(ask.request, fault.detail))
        return await self._ask(action, turn, slot, repair, attempt + 1)

    async def _step(
        self, action: Action, turn: int, slot: int, name: str, sent: JsonValue, work: Work, attempt: int = 1
    ) -> Outcome:
        started_at, started = datetime.now(UTC), time.perf_counter()
        try:
            outcome = Outcome(await work())
        except Failure as failure:
            outcome = Outcome(failure=failure)
        failed = outcome.failure
        usage = (
            outcome.parsed(ModelReply).model_dump(exclude={"text"})
            if isinstance(action, LlmCall) and not failed
            else {}
        )
        step = Step(
            node=self.owner, thread=self.thread, step=turn, slot=slot, attempt=attempt, actor=self.actor.id,
            phase=action.phase, action=action.kind, name=name, input=sent, output=outcome.value,
            error=StepError(code=failed.code, message=failed.message) if failed else None,
            started_at=started_at, seconds=time.perf_counter() - started, **usage,
        )  # fmt: skip
        self.run.journal.record(step)
        if self.run.on_step:
            self.run.on_step(step)
        return outcome

    async def _call_tool(self, call: Call) -> JsonValue:
        if call.tool not in self.actor.tools:
            raise Failure("not_allowed", f"the plan gives {self.actor.id} no tool named {call.tool}")
        return await self.run.registry.tools[call.tool].call(call.arguments)

    async def _call_model(self, request: ModelRequest) -> JsonValue:
        if self.run.registry.model is None:
            raise Failure("no_model", "this run has no language model")
        try:
            return (await self.run.registry.model(request)).model_dump(mode="json")
        except ModelFault as fault:
            raise Failure(fault.code, fault.message) from fault

    async def _deliver(self, phase: str, message: Message, thread: str) -> JsonValue:
        self.bus.admit(phase, message)
        recipient = self.run.plan.node(message.recipient)
        if recipient is None or message.kind not in ANSWERED:
            return None
        task = replace(_task(self.run, recipient), message=message, own_output=self.run.journal.output(recipient.id))
        stop, body = await replace(self, actor=recipient, thread=thread).converse(task)
        if stop.reason != "done":
            raise Failure("no_response", f"{recipient.id} stopped ({stop.reason}): {stop.detail}")
        response = Message(
            kind=MessageKind.RESPONSE, sender=recipient.id, recipient=message.sender, subject=message.subject, body=body
        )
        self.bus.admit(phase, response)
        return response.model_dump(mode="json")


async def _ready(value: JsonValue) -> JsonValue:
    return value
