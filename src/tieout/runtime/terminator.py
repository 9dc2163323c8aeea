"""Asked on every turn whether an agent must stop."""

from typing import Literal

from pydantic import BaseModel

from tieout.runtime.actions import Action, Done
from tieout.runtime.plan import Limits


class Stop(BaseModel, frozen=True):
    reason: Literal["done", "max_turns", "timeout", "error"]
    detail: str


def should_stop(action: Action, *, turns: int, seconds: float, limits: Limits) -> Stop | None:
    """`action` is what the agent wants next, after `turns` turns and `seconds` of work."""
    if isinstance(action, Done):
        return Stop(reason="done", detail=f"finished after {turns} turns")
    if turns >= limits.turns:
        return Stop(reason="max_turns", detail=f"still in {action.phase} after {turns} turns")
    if seconds > limits.seconds:
        return Stop(reason="timeout", detail=f"still in {action.phase} after {seconds:.1f} s")
    return None
