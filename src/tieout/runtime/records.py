"""What the journal holds of a call, and the sums over such records."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, JsonValue

from tieout.runtime.actions import Failure, LlmCall, Outcome
from tieout.store.tables import Moment


class StepError(BaseModel, frozen=True):
    code: str
    message: str


class Step(BaseModel, frozen=True):
    """One attempt at one call. It is keyed by its place in the plan, not by when it happened."""

    node: str
    thread: str = Field(description="Empty for a node's own steps; for a reply, the step and slot that it answers.")
    step: int
    slot: int = Field(description="Its index within a batch of calls that ran side by side.")
    attempt: int = 1
    actor: str = Field(description="The node whose agent took the step: in a reply, the recipient.")
    phase: str
    action: str
    name: str
    request_hash: str
    input: JsonValue = None
    output: JsonValue = None
    error: StepError | None = None
    started_at: Moment
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0
    sent: bool = Field(default=False, description="Whether a request went to a model's server.")
    void: bool = Field(default=False, description="Whether it was undone, by an edit or to give a model its turn.")

    @property
    def place(self) -> tuple[int, ...]:
        """Turn and slot, after those of each message that it helps to answer."""
        return (*map(int, self.thread.split(".")[:-1]), self.step, self.slot)

    @property
    def label(self) -> str:
        return ".".join(map(str, self.place))

    @property
    def key(self) -> dict[str, object]:
        return self.model_dump(include={"node", "thread", "step", "slot", "attempt"})

    @property
    def outcome(self) -> Outcome:
        return Outcome(failure=Failure(self.error.code, self.error.message)) if self.error else Outcome(self.output)


class Usage(BaseModel, frozen=True):
    """What was asked of language models."""

    models: tuple[str, ...] = ()
    calls: int = Field(default=0, description="Requests sent: failed ones and repairs too.")
    cached: int = Field(default=0, description="Answers taken from the cache, at no cost.")
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(default=0, description="None where a price is not known.")
    model_seconds: float = Field(default=0, description="The sum over calls, which may have run side by side.")

    @classmethod
    def in_steps(cls, taken: Sequence[Step]) -> "Usage":
        """A void step counts if it was paid for."""
        asked = [s for s in taken if s.action == LlmCall.kind and (s.sent or not (s.error or s.void))]
        costs = [step.cost_usd for step in asked]
        return cls(
            models=tuple(sorted({step.name for step in asked})),
            calls=sum(step.sent for step in asked),
            cached=sum(not step.sent for step in asked),
            input_tokens=sum(step.input_tokens for step in asked),
            output_tokens=sum(step.output_tokens for step in asked),
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 6),
            model_seconds=round(sum(step.seconds for step in asked), 3),
        )


class AgentUsage(Usage, frozen=True):
    seconds: float = Field(description="The time that its turns took, with waits for other agents' replies.")

    @classmethod
    def of(cls, taken: Sequence[Step]) -> "AgentUsage":
        seconds, until = 0.0, 0.0
        for start, length in sorted((step.started_at.timestamp(), step.seconds) for step in taken):
            seconds += max(0, start + length - max(start, until))  # Calls that overlap count once.
            until = max(until, start + length)
        return cls(**dict(Usage.in_steps(taken)), seconds=round(seconds, 3))
