"""Research as a plan, with the agents and tools that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from tieout.library.library import Library
from tieout.researching import calculator, collector, planner
from tieout.researching.brief import PLANNER, Brief, Collected, Planned
from tieout.researching.by_model.gate import gate_findings, show_passages
from tieout.researching.cards import UNKNOWN_CARDS, evidence_store
from tieout.researching.lookup.tool import look_up
from tieout.researching.plans import Step
from tieout.researching.report import agent as reporter
from tieout.researching.sentences.tool import find_sentences
from tieout.researching.weighing import weigh_sources
from tieout.runtime.actions import Action, Done, Follow, Outcome, Procedure, Reflect, Reflection
from tieout.runtime.agent import Agent, Context, Task
from tieout.runtime.contracts import Tool
from tieout.runtime.plan import Node, Plan
from tieout.store.database import Store
from tieout.tools.documents import UNKNOWN_COLLECTION
from tieout.tools.web import WEB_TOOLS

Output = TypeVar("Output", bound=BaseModel)
WORKFLOW = "research"


@dataclass(frozen=True)
class _Worker(Generic[Output]):
    """An agent that follows one procedure, and reflects on what came of it."""

    work: Callable[[Task], Procedure[Output]]
    shape: type[Output]
    quality: Callable[[Output], Reflection]

    def start(self, task: Task) -> Output | None:
        return None

    def plan(self, context: Context[Output | None]) -> Action:
        if context.state is None:
            return Follow("work", partial(self.work, context.task))
        return Done(context.state) if context.reflections else Reflect("reflect")

    def handle(
        self, context: Context[Output | None], action: Action, outcomes: Sequence[Outcome]
    ) -> Context[Output | None]:
        return replace(context, state=outcomes[0].parsed(self.shape)) if isinstance(action, Follow) else context

    def reflect(self, context: Context[Output | None]) -> Reflection:
        assert context.state
        return self.quality(context.state)


AGENTS: dict[str, Agent[Any]] = {
    "research_planner": _Worker(planner.plan, Planned, planner.reflect),
    "research_collector": _Worker(collector.collect, Collected, collector.reflect),
    "research_calculator": _Worker(calculator.calculate, Collected, collector.reflect),
    "research_reporter": _Worker(reporter.report, reporter.Reported, reporter.reflect),
}
PARAMS: dict[str, type[BaseModel]] = {
    "research_planner": Brief,
    "research_collector": Step,
    "research_calculator": Step,
}


def research_tools(library: Library, store: Store) -> list[Tool]:
    reading = (look_up, find_sentences, weigh_sources, show_passages, gate_findings)
    return [
        *(Tool.of(tool, library, timeout_seconds=1800, errors=UNKNOWN_COLLECTION) for tool in reading),
        Tool.of(evidence_store, store, timeout_seconds=120, errors=UNKNOWN_CARDS),
    ]


def research_plan(brief: Brief) -> Plan:
    """Only the planner. It adds the rest."""
    tools = ("read_documents", *((*WEB_TOOLS, "read_pages") if brief.web else ()))
    is_all_it_has = not (brief.intent or brief.plan or brief.earlier)  # With one of these, a few words can be enough.
    node = Node(
        id=PLANNER,
        agent="research_planner",
        params=brief.model_dump(mode="json"),
        tools=tools,
        plans=True,
        editable=("question", "intent"),
        typed="question" if is_all_it_has else None,
    )
    return Plan(workflow=WORKFLOW, nodes=(node,))
