"""The one door to language models. A model is a function from a request to a reply."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel, Field


class ModelRequest(BaseModel, frozen=True):
    instructions: str
    prompt: str


class ModelReply(BaseModel, frozen=True):
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(default=None, description="None where the price is not known.")


Model = Callable[[ModelRequest], Awaitable[ModelReply]]
