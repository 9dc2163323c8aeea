"""Agents and tools that do as a test says, on the real runtime."""

from dataclasses import replace

from pydantic import BaseModel, JsonValue

from tieout.models import ModelRequest
from tieout.models.choice import ModelChoice
from tieout.models.door import Door
from tieout.runtime import control
from tieout.runtime.actions import Ask, Call, Done, Failure, LlmCall, Reflection, ToolCall
from tieout.runtime.contracts import Tool
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal
from tieout.runtime.nodes import Registry, Run
from tieout.runtime.plan import Node, Plan
from tieout.runtime.state import create, new_run_id


class Number(BaseModel, extra="forbid"):
    n: int


class Seen(BaseModel):
    seen: JsonValue


class Scripted:
    """Takes its actions in turn, then outputs what came back. Asked a question, it answers from its stored output."""

    def __init__(self, *actions):
        self.actions = actions

    def start(self, task):
        return ()

    def plan(self, context):
        task = context.task
        if task.message:
            return Done(Seen(seen=[task.message.sender, task.message.subject, task.own_output]))
        if len(context.state) < len(self.actions):
            return self.actions[len(context.state)]
        return Done(Seen(seen=[*context.state, *(message.subject for message in task.inbox), *task.inputs]))

    def handle(self, context, action, outcomes):
        return replace(context, state=(*context.state, [o.failure.code if o.failure else o.value for o in outcomes]))

    def reflect(self, context):
        return Reflection(score=len(context.state), gate=5)


def double(request: Number) -> Number:
    """Double a number."""
    if request.n == 7:
        raise Failure("unlucky", "not seven")
    if request.n == 8:
        raise Failure("undeclared", "not in the contract")
    if request.n == 9:
        return Number.model_construct(n="nine")
    return Number(n=2 * request.n)


def tool(function, seconds=5, **terms):
    return Tool.of(function, timeout_seconds=seconds, errors={"unlucky": "The number is seven."}, **terms)


def calls(*arguments, name="double", optional=False):
    return ToolCall("work", tuple(Call(tool=name, arguments=each) for each in arguments), optional)


def asks(*prompts):
    return LlmCall("ask", tuple(Ask(ModelRequest(role="judge", instructions="", prompt=p), Number) for p in prompts))


class Rig:
    """One run, which a test may drive, stop and take up again. `models` are functions; a second is the fallback."""

    def __init__(self, store, agents, *nodes, tools=(), models=(), at_once=11, **plan):
        self.agents, self.tools = agents, {t.name: t for t in tools}
        self.models = dict(zip(["m", "spare"], models, strict=False))
        choice = ModelChoice(
            roles={"judge": "m"},
            context_tokens=dict.fromkeys(self.models, 8000),
            fallback="spare" if len(models) > 1 else None,
            calls_at_once=at_once,
        )
        nodes = nodes or (Node(id="a", agent="a", tools=list(self.tools)),)
        plan = Plan(workflow="test", nodes=nodes, models=choice if models else None, **plan)
        self.state = create(store, new_run_id(), plan, "test", "tester")
        self.journal = Journal(store, self.state.run_id)

    def as_run(self, on_step=lambda _: None):
        door = Door(self.state.plan.models, self.models) if self.models else None
        return Run(self.journal, self.state.shift, Registry(self.agents, self.tools, door=door), on_step)

    def drive(self, on_step=lambda _: None):
        return drive(self.as_run(on_step)).status

    def claim(self):
        seen = self.journal.state
        revision = control.Revision(seen.plan)
        self.state = control.claim(self.journal, seen, revision, on_workers=False)
        return self


def run(store, agents, *nodes, **options):
    rig = Rig(store, agents, *nodes, **options)
    rig.drive()
    return rig.journal
