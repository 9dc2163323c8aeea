"""Which models a run uses, and what it may spend. This is stored with the plan, so it holds no key."""

from pydantic import BaseModel, Field

from tieout.models import ModelRole


class Budget(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """What one command may spend. A limit that is left out does not apply."""

    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0, description="Sent and received.")
    max_cost: float | None = Field(default=None, ge=0, description="In US dollars, at list prices.")
    max_seconds: float | None = Field(default=None, ge=0, description="After this, no further call is started.")


class ModelChoice(BaseModel, frozen=True, extra="forbid"):
    roles: dict[ModelRole, str]
    context_tokens: dict[str, int] = Field(description="Of each model that is named, the fallback too.")
    fallback: str | None = None
    calls_at_once: int = 11
    timeout_seconds: float = 600
    cache: bool = True
    budget: Budget = Budget()

    def capacity(self, role: ModelRole) -> int:
        """The tokens of documents that one request may carry, leaving room for its instructions and the reply."""
        return self.context_tokens[self.roles[role]] // 2
