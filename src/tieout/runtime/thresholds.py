"""The numbers by which a run stops and corrects itself. A plan stores them, so that every worker goes by the same."""

from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings

from tieout.errors import TieoutError

Thresholds = TypeVar("Thresholds", bound=BaseModel)


class Limits(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The terminator's. Each is set by its variable: `turns` by `TIEOUT_LIMIT_TURNS`, and so on."""

    turns: int = Field(default=1_000, ge=1, description="Of one agent. Each page that is fetched may take two.")
    seconds: float = Field(default=3600, gt=0, description="Of one agent's own work.")
    memory_mb: float | None = Field(default=None, gt=0, description="By default, the container's or the machine's.")
    memory_share: float = Field(default=0.8, gt=0, le=1)
    empty_replies: int = Field(default=3, ge=1)


class Rules(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """The reflection rules'. Each is set by its variable: `slow_seconds` by `TIEOUT_RULE_SLOW_SECONDS`, and so on."""

    slow_seconds: float = Field(default=3, ge=0)
    failure_rate: float = Field(default=0.3, ge=0, le=1)
    failure_window: int = Field(default=10, ge=1, le=1_000)
    shortest_input: int = Field(default=10, ge=0)


def from_environment(usual: Thresholds) -> Thresholds:
    """`usual`, with each threshold whose variable is set."""
    shape = type(usual)
    prefix = f"TIEOUT_{shape.__name__.upper().removesuffix('S')}_"
    reader = type(shape.__name__, (BaseSettings, shape), {"__module__": __name__})
    try:
        return usual.model_copy(
            update=reader(_env_prefix=prefix, _env_ignore_empty=True).model_dump(exclude_unset=True)
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise TieoutError(f"{prefix}{first['loc'][0]!s}".upper() + f" cannot be used. {first['msg']}.") from error
