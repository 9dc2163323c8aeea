"""What a run has spent on models, against its budget. It is kept in the database, which all its workers share."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, select, update

from tieout.models import USUAL_REPLY_TOKENS, ModelReply, ModelRequest
from tieout.models.choice import Budget
from tieout.models.faults import ModelFault
from tieout.models.prices import cost_of
from tieout.store.database import Store, add_once
from tieout.store.tables import spending

EMPTY_REPLIES = "empty_replies"
_Account = dict[str, Any]
Renewal = Literal["nothing", "limits", "allowance"]
"""What is new as a shift begins. New limits count on from what is spent, and a new allowance from nothing."""
_UNREACHED = {"empty_replies": 0, "reached": None}
_RENEWED: dict[Renewal, _Account] = {
    "nothing": {},
    "limits": _UNREACHED,
    "allowance": {"calls": 0, "tokens": 0, "cost": 0, "seconds": 0, **_UNREACHED},
}


def open_account(connection: Connection, store: Store, run_id: str, renewal: Renewal) -> None:
    now = {"since": time.time()}
    add_once(
        connection,
        spending,
        [{"run": run_id, "principal": store.principal, "all_calls": 0, **_RENEWED["allowance"], **now}],
    )
    connection.execute(update(spending).filter_by(run=run_id).values(now | _RENEWED[renewal]))


def calls_begun(store: Store, run_id: str) -> int:
    """Those too that were cut off before they could be journalled. They may have been billed."""
    return int(store.scalar(select(spending.c.all_calls).filter_by(run=run_id)) or 0)


def limit_reached(store: Store, run_id: str) -> str | None:
    """One of the budget's, or `EMPTY_REPLIES`. From then on no call is sent, so all that follows is free to redo."""
    reached: str | None = store.scalar(select(spending.c.reached).filter_by(run=run_id))
    return reached


@dataclass(frozen=True)
class Meter:
    store: Store
    run_id: str
    budget: Budget
    most_empty_replies: int

    def reserve(self, name: str, request: ModelRequest) -> None:
        """Raises a `ModelFault` if the call would pass a limit. A call that a kill cuts off keeps its likely size."""
        tokens, cost = _likely_size(name, request)

        def reserved(account: _Account) -> _Account:
            more = {"calls": account["calls"] + 1, "tokens": account["tokens"] + tokens, "cost": account["cost"] + cost}
            used = more | {"seconds": _seconds_of(account)}
            limits = self.budget.model_dump(exclude_none=True)
            passed = (limit for limit, most in limits.items() if used[limit.removeprefix("max_")] > most)
            reached = account["reached"] or next(passed, None)
            return {"reached": reached} if reached else more | {"all_calls": account["all_calls"] + 1}

        if reached := self._change(reserved).get("reached"):
            raise ModelFault("halted" if reached == EMPTY_REPLIES else "over_budget")

    def give_back(self, name: str, request: ModelRequest) -> None:
        """What was reserved for a call that is not sent after all."""
        self.settle(name, request, None)
        self._change(lambda account: {count: account[count] - 1 for count in ("calls", "all_calls")})

    def settle(self, name: str, request: ModelRequest, reply: ModelReply | None) -> None:
        """Put the call's true size in place of its likely one."""
        if self.budget.max_tokens is None and self.budget.max_cost is None:
            return
        tokens, cost = _likely_size(name, request)
        if reply:
            tokens, cost = tokens - reply.input_tokens - reply.output_tokens, cost - (reply.cost_usd or 0)
        self._change(lambda account: {"tokens": account["tokens"] - tokens, "cost": account["cost"] - cost})

    def note(self, *, is_empty: bool) -> None:
        def noted(account: _Account) -> _Account:
            in_a_row = account["empty_replies"] + 1 if is_empty else 0
            halted = EMPTY_REPLIES if in_a_row >= self.most_empty_replies else None
            return {"empty_replies": in_a_row, "reached": account["reached"] or halted}

        self._change(noted)

    def bounded(self, wait: float) -> float:
        """A wait, cut to end just after the time limit: no call can follow it then."""
        [account] = self.store.rows(select(spending).filter_by(run=self.run_id))
        left = (math.inf if self.budget.max_seconds is None else self.budget.max_seconds) - _seconds_of(
            account._asdict()
        )
        return min(wait, max(left, 0) + 0.01)

    def _change(self, changes_to: Callable[[_Account], _Account]) -> _Account:
        mine = update(spending).filter_by(run=self.run_id)

        def work(connection: Connection) -> _Account:
            connection.execute(mine.values(calls=spending.c.calls))  # It locks the row, in either database.
            changes = changes_to(connection.execute(select(spending).filter_by(run=self.run_id)).one()._asdict())
            connection.execute(mine.values(changes))
            return changes

        return self.store.transact(work)


def _seconds_of(account: _Account) -> float:
    return float(account["seconds"] + time.time() - account["since"])


def _likely_size(name: str, request: ModelRequest) -> tuple[int, float]:
    return request.tokens + USUAL_REPLY_TOKENS, cost_of(name, request.tokens, USUAL_REPLY_TOKENS) or 0
