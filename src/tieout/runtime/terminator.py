"""Asked on every turn whether an agent must stop. The conditions that concern a model are the meter's."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel, Field

from tieout.runtime.actions import Action, Done
from tieout.runtime.thresholds import Limits

_MEGABYTE = 2**20
_CGROUPS = Path("/sys/fs/cgroup")


class Stop(BaseModel, frozen=True):
    reason: Literal["done", "max_turns", "timeout", "memory", "paused", "interrupted", "hand_off", "error"]
    detail: str
    code: str | None = Field(default=None, description="That of the failure which ended it, if one did.")


class Halted(Exception):
    """An agent's work is ended, however deep in a procedure it was."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


def done_after(turns: int) -> Stop:
    return Stop(reason="done", detail=f"finished after {turns} turns")


def should_stop(action: Action, *, turns: int, seconds: float, limits: Limits) -> Stop | None:
    """`action` is what the agent wants next, after `turns` turns and `seconds` of work."""
    if isinstance(action, Done):
        return done_after(turns)
    used, most = _process(os.getpid()).memory_info().rss / _MEGABYTE, limits.memory_mb or _memory_megabytes()
    if used > limits.memory_share * most:
        return Stop(reason="memory", detail=f"it uses {used:,.0f} MB, over {limits.memory_share:.0%} of {most:,.0f} MB")
    if turns >= limits.turns:
        return Stop(reason="max_turns", detail=f"still in {action.phase} after {turns} turns")
    if seconds > limits.seconds:
        return Stop(reason="timeout", detail=f"still in {action.phase} after {seconds:.1f} s")
    return None


_process = cache(psutil.Process)


@cache
def _memory_megabytes() -> float:
    """The machine's, or the container's where that is less."""
    sizes = [psutil.virtual_memory().total]
    for path in (_CGROUPS / "memory.max", _CGROUPS / "memory" / "memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # Absent, or "max".
            sizes.append(int(path.read_text()))
    return min(sizes) / _MEGABYTE
