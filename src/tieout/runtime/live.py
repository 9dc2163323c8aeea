"""Performing a node's actions for real: under the rules and the terminator, and into the journal."""

import asyncio
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any, get_args

from pydantic import BaseModel, JsonValue

from tieout.models import ModelReply, ModelRequest
from tieout.models.door import Attempt, Door, Errand
from tieout.models.faults import FATAL, TOO_LONG, WITHHELD, Fault
from tieout.models.meter import Meter
from tieout.models.replies import answer_in
from tieout.policy.risk import Risk
from tieout.runtime import telemetry
from tieout.runtime.actions import SHED, Ask, Call, Done, Failure, LlmCall, Outcome, Reflect, Reflection, ToolCall
from tieout.runtime.contracts import LAPSE, Route, Tool
from tieout.runtime.journal import Lease
from tieout.runtime.loop import Turn, Work
from tieout.runtime.past import Past, conclusive
from tieout.runtime.probes import FIRED, Decision, Probe
from tieout.runtime.records import Step, StepError
from tieout.runtime.reflection import Firing, failure_rate, slow_answer
from tieout.runtime.terminator import Halted, Stop, should_stop
from tieout.store.database import hash_of

_WAITS_SECONDS = (0.5, 1.5)  # Before each retry of a tool.
_MODEL_FAULTS = tuple(fault for fault in get_args(Fault) if fault != TOO_LONG)
_RISK_OF_A_MODEL: Risk = "L2"  # It is sent the text of documents.


@dataclass
class Live:
    lease: Lease
    past: Past
    tools: Mapping[str, Tool]
    door: Door | None
    on_step: Callable[[Step], None]
    unwritten: list[Probe] = field(default_factory=list)  # They go into the journal with the next step.
    _shed: set[tuple[str, int]] = field(default_factory=set)

    def begin(self, turn: Turn, seconds: float) -> None:
        action, plan, clock = turn.action, self.lease.run.plan, time.perf_counter()
        if not isinstance(action, Done):
            self._unless_pausing()
        stop = should_stop(action, turns=turn.number - 1, seconds=seconds, limits=plan.limits)
        if stop and stop.reason != "done":
            self._probe(turn, "stop", "terminator", stop.reason, error_code=stop.reason, summary=stop.detail)
            raise Halted(stop)
        if self.past.attempts(turn.key(0)):  # It was decided before the run was resumed, and has left its probes.
            return
        self._probe(turn, "plan", turn.actor.agent, action.kind, summary=action.phase)
        self._probe(turn, "stop", "terminator", "done" if stop else "go_on", seconds=time.perf_counter() - clock)
        if plan.quick and isinstance(action, ToolCall | LlmCall) and action.optional and self._is_slow(turn):
            self._shed.add((turn.thread, turn.number))
        else:
            self._probe(turn, "reflect", "rules", "passed")

    async def call(self, turn: Turn, slot: int, call: Call) -> Outcome:
        if known := self.past.settled(turn.key(slot), call.arguments) or self._left_out(turn, slot, call):
            return known.outcome
        if call.tool not in turn.actor.tools:
            refusal = Failure("not_allowed", f"the plan gives {turn.actor.id} no tool named {call.tool}")
            step = self._step(turn, slot, call.tool, call.arguments, datetime.now(UTC), 0, error=_error_of(refusal))
            return self._record(step, self._of_a_call(step, "refused")).outcome
        tool, waits, made = self.tools[call.tool], list(_WAITS_SECONDS), list[Step]()
        if (fallback := tool.recovery.fallback) and self._is_failing(turn, tool.name, fallback, *tool.faults):
            tool, waits = self.tools[fallback], []
        while True:
            step = await self._timed(turn, slot, tool.name, call.arguments, partial(tool.call, call.arguments))
            route = _route(tool, step, may_wait=bool(waits), tried={one.name for one in made})
            lapse = LAPSE if not step.error and tool.recovery.has_lapsed(step.output) else None
            outcome = route or ("failed" if step.error else "ok")
            made.append(self._record(step, self._of_a_call(step, outcome, tool.risk, lapse)))
            if route == "retry":
                await asyncio.sleep(waits.pop(0) * random.uniform(1, 1.5))
                self._unless_pausing()
            elif route == "fallback":
                tool = self.tools[tool.recovery.fallback or ""]
            elif route == "hand_off":
                raise _handed_off(step)
            else:
                return conclusive(made).outcome

    async def ask(self, turn: Turn, slot: int, ask: Ask) -> Outcome:
        last = self.past.settled(turn.key(slot), ask.request.model_dump(mode="json")) or self._left_out(turn, slot, ask)
        if last is None and self.door:
            async for attempt in self.door.attempts(self._errand(turn, slot, ask)):
                last = self._attempted(turn, slot, attempt)
        if last and last.error and last.error.code in FATAL:
            raise _handed_off(last)
        return answer_of(last, ask.shape)

    async def step(self, turn: Turn, slot: int, name: str, sent: JsonValue, work: Work) -> Outcome:
        if settled := self.past.settled(turn.key(slot), sent):
            if sent and not settled.error:
                await work()  # A message draws no call a second time, but its reply still counts on the bus.
            return settled.outcome
        step = await self._timed(turn, slot, name, sent, work)
        if isinstance(turn.action, Reflect):
            quality = step.outcome.parsed(Reflection)
            outcome, summary = (
                "passed" if quality.passed else "short",
                f"{quality.score:g} against a gate of {quality.gate:g}",
            )
            self._probe(turn, "evaluate", turn.actor.agent, outcome, summary=summary, seconds=step.seconds)
        return self._record(step).outcome

    def _unless_pausing(self) -> None:
        if self.lease.is_pausing():
            raise Halted(Stop(reason="paused", detail="paused between two calls"))

    def _is_slow(self, turn: Turn) -> bool:
        run = self.lease.run
        waited = (datetime.now(UTC) - (run.shift_started_at or run.started_at)).total_seconds()
        return self._fires(turn, slow_answer(run.plan.rules, waited, turn.action.phase), seconds=waited)

    def _is_failing(self, turn: Turn, name: str, fallback: str, *faults: str) -> bool:
        return self._fires(turn, failure_rate(self.lease.run.plan.rules, self.lease.journal, name, fallback, *faults))

    def _fires(self, turn: Turn, firing: Firing | None, seconds: float = 0) -> bool:
        if firing:
            self._probe(turn, "reflect", firing.rule, FIRED, summary=firing.summary, seconds=seconds)
        return bool(firing)

    def _left_out(self, turn: Turn, slot: int, wanted: Call | Ask) -> Step | None:
        if (turn.thread, turn.number) not in self._shed:
            return None
        name = wanted.tool if isinstance(wanted, Call) else wanted.request.role
        sent = wanted.arguments if isinstance(wanted, Call) else wanted.request.model_dump(mode="json")
        error = StepError(code=SHED, message="a quick answer was wanted")
        step = self._step(turn, slot, name, sent, datetime.now(UTC), 0, error=error)
        return self._record(step, self._of_a_call(step, SHED) if isinstance(wanted, Call) else None)

    def _errand(self, turn: Turn, slot: int, ask: Ask) -> Errand:
        run, store = self.lease.run, self.lease.journal.store
        models = run.plan.models
        assert models

        def paid_for(model: str, request: ModelRequest) -> ModelReply | None:
            return self.past.paid_for(turn.key(slot), model, request.model_dump(mode="json"))

        def is_failing(model: str) -> bool:
            return self._is_failing(turn, model, models.fallback or "", *_MODEL_FAULTS)

        meter = Meter(store, run.run_id, models.budget, run.plan.limits.empty_replies)
        return Errand(ask.request, ask.shape, meter, paid_for, is_failing, self._unless_pausing)

    def _attempted(self, turn: Turn, slot: int, attempt: Attempt) -> Step:
        reply, fault = attempt.reply, attempt.fault
        step = self._step(
            turn, slot, attempt.model, attempt.request.model_dump(mode="json"), attempt.started_at, attempt.seconds,
            output=reply and reply.model_dump(mode="json"), sent=attempt.sent,
            error=fault and StepError(code=fault.code, message=fault.message),
            **(reply.model_dump(exclude={"text", "ending"}) if reply else {}),
        )  # fmt: skip
        outcome = ("failed" if fault else "ok") if attempt.sent else "cached" if reply else "withheld"
        if outcome == "withheld" and fault and fault.code not in (*WITHHELD, *FATAL):
            self._fires(
                turn, Firing("failing_model", f"{attempt.model} had failed three times running, so it was not asked.")
            )
        outcome = "hand_off" if attempt.sent and fault and fault.code in FATAL else outcome
        return self._record(step, self._of_a_call(step, outcome, _RISK_OF_A_MODEL))

    async def _timed(self, turn: Turn, slot: int, name: str, sent: JsonValue, work: Work) -> Step:
        started_at, started = datetime.now(UTC), time.perf_counter()
        try:
            result: dict[str, object] = {"output": await work()}
        except Failure as failure:
            result = {"error": _error_of(failure)}
        return self._step(turn, slot, name, sent, started_at, time.perf_counter() - started, **result)

    def _step(
        self, turn: Turn, slot: int, name: str, given: JsonValue, at: datetime, seconds: float, **details: Any
    ) -> Step:
        return Step(
            node=self.lease.node, thread=turn.thread, step=turn.number, slot=slot, actor=turn.actor.id,
            attempt=self.past.next_attempt(turn.key(slot)), phase=turn.action.phase, action=turn.action.kind,
            name=name, request_hash=hash_of(name, given), input=given, started_at=at, seconds=seconds, **details,
        )  # fmt: skip

    def _of_a_call(self, step: Step, outcome: str, risk: Risk | None = None, lapse: str | None = None) -> Probe:
        return Probe(
            node=step.node, place=step.label, decision="tool", subject=step.name, input_hash=step.request_hash,
            outcome=outcome, error_code=step.error.code if step.error else lapse, risk=risk, seconds=step.seconds,
        )  # fmt: skip

    def _probe(self, turn: Turn, decision: Decision, subject: str, outcome: str, **details: Any) -> None:
        place = f"{turn.thread}{turn.number}"
        digest = hash_of(self.lease.node, place, turn.actor.agent, turn.action.phase, turn.action.kind)
        where = {"node": self.lease.node, "place": place, "input_hash": digest}
        self.unwritten.append(Probe(decision=decision, subject=subject, outcome=outcome, **where, **details))

    def _record(self, step: Step, of_the_call: Probe | None = None) -> Step:
        self.lease.record(step, [*self.unwritten, *filter(None, [of_the_call])])
        self.unwritten.clear()
        if of_the_call:
            telemetry.call_ended(self.lease.run, self.lease.token, step, of_the_call)
        self.on_step(step)
        return step


def answer_of(last: Step | None, shape: type[BaseModel]) -> Outcome:
    if last is None:
        return Outcome(failure=Failure("no_model", "this run has no language model"))
    return last.outcome if last.error else Outcome(answer_in(last.outcome.parsed(ModelReply).text, shape))


def _route(tool: Tool, step: Step, *, may_wait: bool, tried: set[str]) -> Route | None:
    """None if the outcome is the agent's to act on."""
    route = tool.routes.get(step.error.code) if step.error else None
    is_spent = (route == "retry" and not may_wait) or (route == "fallback" and tool.recovery.fallback in tried)
    return None if is_spent else route


def _handed_off(step: Step) -> Halted:
    assert step.error
    return Halted(Stop(reason="hand_off", detail=step.error.message, code=step.error.code))


def _error_of(failure: Failure) -> StepError:
    return StepError(code=failure.code, message=failure.message)
