"""What an agent can ask for, and what it gets back."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, TypeVar

from pydantic import BaseModel, JsonValue

from tieout.models import ModelRequest

Parsed = TypeVar("Parsed", bound=BaseModel)
Result = TypeVar("Result")
SHED = "shed"
"""The failure of an optional call that was left out, since a person had waited long enough."""


class MessageKind(StrEnum):
    REQUEST = "REQUEST"
    RESPONSE = "RESPONSE"
    CHALLENGE = "CHALLENGE"
    ESCALATION = "ESCALATION"
    INFO = "INFO"


class Message(BaseModel, frozen=True):
    kind: MessageKind
    recipient: str
    subject: str
    body: JsonValue = None
    sender: str = ""  # Stamped by the runtime, whatever the agent wrote.


class Call(BaseModel, frozen=True):
    tool: str
    arguments: dict[str, JsonValue]


class Reflection(BaseModel, frozen=True):
    """An agent's quality, computed in code, against its gate."""

    score: float
    gate: float
    gaps: tuple[str, ...] = ()
    aims_met: bool = True  # A high total does not make up for a part that falls short of its own aim.

    @property
    def passed(self) -> bool:
        return self.aims_met and self.score >= self.gate


@dataclass(frozen=True)
class Done:
    kind: ClassVar = "DONE"
    output: BaseModel
    phase: str = "done"


@dataclass(frozen=True)
class ToolCall:
    """Calls that run side by side. Their outcomes come back in the same order."""

    kind: ClassVar = "TOOL_CALL"
    phase: str
    calls: tuple[Call, ...]
    optional: bool = False


@dataclass(frozen=True)
class Ask:
    request: ModelRequest
    shape: type[BaseModel]  # The outcome is JSON that fits it, or a failure.


@dataclass(frozen=True)
class LlmCall:
    kind: ClassVar = "LLM_CALL"
    phase: str
    asks: tuple[Ask, ...]
    optional: bool = False


@dataclass(frozen=True)
class Reflect:
    kind: ClassVar = "REFLECT"
    phase: str


@dataclass(frozen=True)
class Send:
    kind: ClassVar = "MESSAGE"
    phase: str
    messages: tuple[Message, ...]


@dataclass(frozen=True)
class Follow:
    """Several turns, written as one generator that yields actions and is sent their outcomes.

    Each is a turn like any other. What the generator returns is the one outcome that the agent's `handle` is given.
    """

    phase: str
    procedure: Callable[[], "Procedure[BaseModel]"]


Action = Done | ToolCall | LlmCall | Reflect | Send | Follow


class Failure(Exception):
    """A call that did not succeed, with a code that an agent can act on."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


@dataclass(frozen=True)
class Outcome:
    value: JsonValue = None
    failure: Failure | None = None

    def parsed(self, shape: type[Parsed]) -> Parsed:
        """The result. An agent that reads a failed call's result fails with it, so none is mistaken for empty."""
        if self.failure:
            raise self.failure
        return shape.model_validate(self.value)


Procedure = Generator[ToolCall | LlmCall | Send, list[Outcome], Result]


def called(phase: str, tool: str, arguments: BaseModel, shape: type[Parsed]) -> Procedure[Parsed]:
    """Within a procedure, `result = yield from called(...)`."""
    [outcome] = yield ToolCall(phase, (call(tool, arguments),))
    return outcome.parsed(shape)


def call(tool: str, arguments: BaseModel) -> Call:
    return Call(tool=tool, arguments=arguments.model_dump(mode="json"))
