"""Running a plan again against its journal, writing nothing and asking no model or site."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import count

from pydantic import BaseModel, Field, JsonValue

from tieout.runtime.actions import Ask, Call, Failure, Outcome
from tieout.runtime.contracts import Tool
from tieout.runtime.journal import Journal
from tieout.runtime.live import answer_of
from tieout.runtime.loop import Stage, Turn, Work, converse
from tieout.runtime.nodes import Registry
from tieout.runtime.past import Key, Past, conclusive
from tieout.runtime.records import Step
from tieout.runtime.terminator import Halted, Stop

_SHOWN_CHARACTERS = 60
_NOT_THERE = "the journal has no such step"


class Difference(BaseModel, frozen=True):
    node: str
    step: str = Field(description="Its turn and slot, as a trace shows them.")
    action: str
    name: str
    detail: str


class Replay(BaseModel, frozen=True):
    run_id: str
    steps: int = Field(description="Those that agreed with the journal.")
    recomputed: int = Field(description="Of those, the calls to tools that were made again.")
    is_whole: bool = Field(description="Whether the journal holds the run to its end.")
    difference: Difference | None = None


async def replay(journal: Journal, registry: Registry, is_local: Callable[[Tool, Call], bool]) -> Replay:
    """Each agent decides again, and each tool that `is_local` is called again. All else comes from the journal."""
    plan, stops = journal.state.plan, journal.stops()
    done = {node for node, stop in stops.items() if stop.reason == "done"}
    order = TopologicalSorter({node.id: node.depends_on for node in plan.nodes}).static_order()
    agreed = recomputed = 0
    difference = None
    for node in (node for node in filter(None, map(plan.node, order)) if done.issuperset(node.depends_on)):
        taken = journal.steps(node=node.id, void=False)
        checker = _Checker(node.id, Past(taken), registry.tools, is_local, is_whole=node.id in done)
        stop, output = await converse(Stage(plan, registry.agents, journal, checker), node)
        if node.id in done and not checker.differences:
            checker.check_the_end(taken, stop, output, journal.output(node.id))
        agreed, recomputed = agreed + len(checker.agreed), recomputed + checker.recomputed
        if checker.differences:
            _, difference = min(checker.differences, key=lambda found: found[0])
            break
    is_whole = all(node.id in done for node in plan.nodes)
    return Replay(run_id=journal.run_id, steps=agreed, recomputed=recomputed, is_whole=is_whole, difference=difference)


@dataclass
class _Checker:
    node: str
    past: Past
    tools: Mapping[str, Tool]
    is_local: Callable[[Tool, Call], bool]
    is_whole: bool
    agreed: set[Key] = field(default_factory=set)
    recomputed: int = 0
    differences: list[tuple[tuple[int, ...], Difference]] = field(default_factory=list)

    def begin(self, turn: Turn, seconds: float) -> None:
        """The journal's end, not the clock or the memory, is what stops a replay."""

    async def call(self, turn: Turn, slot: int, call: Call) -> Outcome:
        recorded, tool = self._recorded(turn, slot, call.tool, call.arguments), self.tools.get(call.tool)
        if recorded.name not in (call.tool, tool and tool.recovery.fallback):
            raise self._differs(recorded, f"the agent now calls {call.tool}")
        if tool and self.is_local(tool, call) and not recorded.error:  # A failure may have been of the moment.
            await self._compare(recorded, lambda: tool.call(call.arguments))
            self.recomputed += 1
        self.agreed.add(turn.key(slot))
        return recorded.outcome

    async def ask(self, turn: Turn, slot: int, ask: Ask) -> Outcome:
        recorded = self._recorded(turn, slot, ask.request.role, ask.request.model_dump(mode="json"))
        try:
            outcome = answer_of(recorded, ask.shape)
        except Exception as error:
            raise self._differs(recorded, "its reply is no longer an answer of the shape asked for") from error
        self.agreed.add(turn.key(slot))
        return outcome

    async def step(self, turn: Turn, slot: int, name: str, sent: JsonValue, work: Work) -> Outcome:
        recorded = self._recorded(turn, slot, name, sent)
        if not recorded.error:
            await self._compare(recorded, work)
        self.agreed.add(turn.key(slot))
        return recorded.outcome

    def check_the_end(self, taken: list[Step], stop: Stop, output: JsonValue, stored: JsonValue) -> None:
        failed = tuple(f"{step.label}." for step in taken if step.error)  # What a failed message drew is not replayed.
        left = [s for s in taken if (s.thread, s.step, s.slot) not in self.agreed and not s.thread.startswith(failed)]
        if left:
            self._differs(left[0], f"the agent no longer takes this step ({stop.detail})")
        elif where := next(_differing(stored, output), None):
            self._differs(taken[-1], f"the node's stored output differs {where}")

    def _recorded(self, turn: Turn, slot: int, name: str, sent: JsonValue) -> Step:
        if not (attempts := self.past.attempts(turn.key(slot))):
            label = f"{turn.thread}{turn.number}.{slot}"
            found = Difference(node=self.node, step=label, action=turn.action.kind, name=name, detail=_NOT_THERE)
            self.differences += [(tuple(map(int, label.split("."))), found)] * self.is_whole
            raise Halted(Stop(reason="interrupted", detail=_NOT_THERE))
        if attempts[0].action != turn.action.kind:
            raise self._differs(attempts[0], f"the agent now takes a {turn.action.kind} ({name}) in its place")
        if not any(attempt.input == sent for attempt in attempts):
            raise self._differs(attempts[0], f"its request differs {next(_differing(attempts[0].input, sent))}")
        return conclusive(attempts)

    async def _compare(self, recorded: Step, work: Work) -> None:
        try:
            output = await work()
        except Failure as failure:
            raise self._differs(recorded, f"it now fails ({failure})") from failure
        if where := next(_differing(recorded.output, output), None):
            raise self._differs(recorded, f"its result differs {where}")

    def _differs(self, step: Step, detail: str) -> Halted:
        found = Difference(node=self.node, step=step.label, action=step.action, name=step.name, detail=detail)
        self.differences.append((step.place, found))
        return Halted(Stop(reason="interrupted", detail=detail))


def _differing(then: JsonValue, now: JsonValue, path: str = "") -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from _differing(then.get(key), now.get(key), f"{path}.{key}")
    elif isinstance(then, list) and isinstance(now, list):
        for index, pair in enumerate(zip(then, now, strict=False)):
            yield from _differing(*pair, f"{path}[{index}]")
        if len(then) != len(now):
            yield f"at {path.lstrip('.') or 'its top'}: it had {len(then)} items, and now has {len(now)}"
    elif (old := repr(then)) != (new := repr(now)):
        start = max(0, next(n for n in count() if old[n : n + 1] != new[n : n + 1]) - _SHOWN_CHARACTERS // 3)
        old, new = ("…" * bool(start) + text[start : start + _SHOWN_CHARACTERS] for text in (old, new))
        yield f"at {path.lstrip('.') or 'its top'}: it was {old}, and is now {new}"
