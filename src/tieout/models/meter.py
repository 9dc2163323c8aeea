"""What a command has spent on models, against its budget."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from tieout.models import USUAL_REPLY_TOKENS, ModelReply, ModelRequest
from tieout.models.choice import Budget
from tieout.models.faults import OVER_BUDGET, ModelFault
from tieout.models.prices import cost_of


class Meter:
    def __init__(self, budget: Budget) -> None:
        self._limits: dict[str, float] = budget.model_dump(exclude_none=True)
        self._used: dict[str, float] = defaultdict(float)
        self._started = time.monotonic()
        self.reached: str | None = None  # Once a limit is reached no call is made, so all that follows is free to redo.

    @contextmanager
    def call(self, name: str, request: ModelRequest) -> Iterator[None]:
        """Raises a `ModelFault` if the call would pass a limit. While it is in flight, its likely size is held."""
        tokens, cost = request.tokens + USUAL_REPLY_TOKENS, cost_of(name, request.tokens, USUAL_REPLY_TOKENS) or 0
        needed = {"max_calls": 1, "max_tokens": tokens, "max_cost": cost}
        needed["max_seconds"] = time.monotonic() - self._started
        passed = (limit for limit, most in self._limits.items() if self._used[limit] + needed[limit] > most)
        self.reached = self.reached or next(passed, None)
        if self.reached:
            raise ModelFault(OVER_BUDGET)
        self._add(max_calls=1, max_tokens=tokens, max_cost=cost)
        try:
            yield
        finally:
            self._add(max_tokens=-tokens, max_cost=-cost)

    def bounded(self, wait: float) -> float:
        """A wait, cut to end just after the time limit: no call can follow it then."""
        left = self._limits.get("max_seconds", math.inf) - (time.monotonic() - self._started)
        return min(wait, max(left, 0) + 0.01)

    def charge(self, reply: ModelReply) -> None:
        self._add(max_tokens=reply.input_tokens + reply.output_tokens, max_cost=reply.cost_usd or 0)

    def _add(self, **amounts: float) -> None:
        for limit, amount in amounts.items():
            self._used[limit] += amount
