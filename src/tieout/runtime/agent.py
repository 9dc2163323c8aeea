"""What an agent is: functions that decide. The runtime does everything else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from pydantic import JsonValue

from tieout.models.choice import ModelChoice
from tieout.runtime.actions import Action, Message, Outcome, Reflection

State = TypeVar("State")


@dataclass(frozen=True)
class Task:
    """What an agent starts from."""

    node: str
    params: Mapping[str, JsonValue]
    inputs: Mapping[str, JsonValue]  # The outputs of the nodes that it depends on.
    models: ModelChoice | None = None  # None when the run has no language model.
    is_terse: bool = False  # What the person typed is too short to act on, so the agent should ask for more.
    inbox: tuple[Message, ...] = ()
    message: Message | None = None  # Set when a finished agent is run again to answer it.
    own_output: JsonValue = None


@dataclass(frozen=True)
class Context(Generic[State]):
    task: Task
    state: State
    reflections: tuple[Reflection, ...] = ()


class Agent(Protocol[State]):
    def start(self, task: Task) -> State: ...

    def plan(self, context: Context[State]) -> Action: ...

    def handle(self, context: Context[State], action: Action, outcomes: Sequence[Outcome]) -> Context[State]: ...

    def reflect(self, context: Context[State]) -> Reflection: ...
