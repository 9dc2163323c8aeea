"""The runtime's overhead a step on SQLite: python -m benchmarks.overhead [STEPS]

One agent calls a tool, or asks a model, that does nothing and answers at once. The whole of the drive is timed and
divided by its steps, so it counts the rules, the terminator, contracts, the budget, probes and the journal.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace

from pydantic import BaseModel

from benchmarks.rig.verdicts import conclude
from tieout.models import ModelReply, ModelRequest
from tieout.models.choice import ModelChoice
from tieout.models.door import Door
from tieout.runtime.actions import Ask, Done, LlmCall, ToolCall, call
from tieout.runtime.contracts import Tool
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal
from tieout.runtime.nodes import Registry, Run
from tieout.runtime.plan import Node, Plan
from tieout.runtime.state import create, new_run_id
from tieout.runtime.thresholds import Limits
from tieout.store.database import open_store

TARGET_MS, ROUNDS = 5, 5
_TEXT = "A page of a contract. " * 100
_MODELS = ModelChoice(roles={"judge": "openai-chat:idle"}, context_tokens={"openai-chat:idle": 8_000}, cache=False)


class Page(BaseModel):
    text: str


def echo(page: Page) -> Page:
    """Return the page."""
    return page


async def idle_model(request):
    return ModelReply(text=Page(text=request.prompt).model_dump_json())


ACTIONS = {
    "tool": ToolCall("work", (call("echo", Page(text=_TEXT)),)),
    "model": LlmCall("work", (Ask(ModelRequest(role="judge", instructions="", prompt=_TEXT), Page),)),
}


class Repeater:
    def __init__(self, action, times):
        self._action, self._times = action, times

    def start(self, task):
        return 0

    def plan(self, context):
        return self._action if context.state < self._times else Done(Page(text=""))

    def handle(self, context, action, outcomes):
        outcomes[0].parsed(Page)
        return replace(context, state=context.state + 1)

    def reflect(self, context):
        raise NotImplementedError


def timed_steps(kind, count):
    """The seconds that the drive took, and the steps in its journal."""
    node = Node(id="repeater", agent="repeater", tools=("echo",))
    plan = Plan(workflow="overhead", nodes=(node,), limits=Limits(turns=count + 1), models=_MODELS)
    tools, door = (
        {"echo": Tool.of(echo, timeout_seconds=60, errors={})},
        Door(_MODELS, {"openai-chat:idle": idle_model}),
    )
    registry = Registry({"repeater": Repeater(ACTIONS[kind], count)}, tools, door=door)
    with tempfile.TemporaryDirectory() as folder, open_store(f"sqlite:///{folder}/tieout.db") as store:
        state = create(store, new_run_id(), plan, "overhead", "benchmark")
        journal, started = Journal(store, state.run_id), time.perf_counter()
        if drive(Run(journal, state.shift, registry)).status != "completed":
            raise RuntimeError(journal.stops())
        return time.perf_counter() - started, journal.steps()


def main(count=1_000):
    targets = []
    for kind in ACTIONS:
        each = [1_000 * seconds / len(steps) for seconds, steps in (timed_steps(kind, count) for _ in range(ROUNDS))]
        median = statistics.median(each)
        figure = f"a {kind} step: median {median:.2f} ms, slowest of {ROUNDS} runs {max(each):.2f} ms"
        targets.append((f"{figure} (target: under {TARGET_MS} ms)", median < TARGET_MS))
    conclude([], *targets)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
