"""The one door to language models. A model is a function from a request to a reply."""

import re
from collections.abc import Awaitable, Callable
from typing import Literal

from pydantic import BaseModel, Field

ModelRole = Literal["judge"]
_WIDE = re.compile(r"[^\x00-\u2e7f]")


class ModelRequest(BaseModel, frozen=True):
    role: ModelRole
    instructions: str
    prompt: str


class ModelReply(BaseModel, frozen=True):
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(default=None, description="None where the price is not known.")


class ModelChoice(BaseModel, frozen=True, extra="forbid"):
    """Which models a run uses. It is stored with the plan, so it holds no key."""

    model: str
    context_tokens: int = 64_000

    @property
    def capacity(self) -> int:
        """The tokens of documents that one request may carry, leaving room for its instructions and the reply."""
        return self.context_tokens // 2


Model = Callable[[ModelRequest], Awaitable[ModelReply]]


def tokens_in(text: str) -> int:
    """An estimate, on the high side: text full of figures takes more tokens than prose, and Chinese more still."""
    wide = len(_WIDE.findall(text))
    return wide + (len(text) - wide + 2) // 3
