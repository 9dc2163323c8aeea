"""The one door to language models. A model is a function from a request to a reply."""

import re
from collections.abc import Awaitable, Callable
from typing import Literal

from pydantic import BaseModel, Field

ModelRole = Literal["extraction", "experts", "committee", "questions", "report", "judge"]
USUAL_REPLY_TOKENS = 1_500  # What a budget and an estimate allow for a reply that is not yet written.
_WIDE = re.compile(r"[^\x00-\u2e7f]")


class ModelRequest(BaseModel, frozen=True):
    role: ModelRole
    instructions: str
    prompt: str
    follow_ups: int = Field(default=0, exclude=True, description="The calls that its answer may lead to.")

    @property
    def tokens(self) -> int:
        return tokens_in(self.instructions) + tokens_in(self.prompt)


class ModelReply(BaseModel, frozen=True):
    text: str
    ending: Literal["complete", "cut_off", "refused"] = "complete"
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = Field(default=None, description="None where the price is not known.")


Model = Callable[[ModelRequest], Awaitable[ModelReply]]


def tokens_in(text: str) -> int:
    """An estimate, on the high side: text full of figures takes more tokens than prose, and Chinese more still."""
    wide = len(_WIDE.findall(text))
    return wide + (len(text) - wide + 2) // 3
