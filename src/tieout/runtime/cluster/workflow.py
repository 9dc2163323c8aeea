"""The workflow that walks one shift of a run, with an activity for each node."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

from tieout.runtime.walk import Ending, Outline, walk

HEARTBEAT_TIMEOUT = timedelta(seconds=12)
MOST_ATTEMPTS = 5  # A node that kills each worker which takes it must not go round them for ever.
_LONGEST_NODE = timedelta(days=2)  # The terminator and the budget end it well before.
_LONGEST_BOOKKEEPING = timedelta(minutes=3)
_RETRIES = RetryPolicy(maximum_interval=timedelta(seconds=5), maximum_attempts=MOST_ATTEMPTS)


@dataclass(frozen=True)
class Ticket:
    principal: str
    run_id: str
    shift: str


@workflow.defn(name="tieout_shift")
class Shift:
    @workflow.run
    async def run(self, ticket: Ticket) -> None:
        lost: list[int] = []

        async def run_node(position: int) -> Ending:
            try:
                ending: Ending = await workflow.execute_activity(
                    "run_node", args=[ticket, position], result_type=Ending, retry_policy=_RETRIES,
                    start_to_close_timeout=_LONGEST_NODE, heartbeat_timeout=HEARTBEAT_TIMEOUT,
                )  # fmt: skip
            except ActivityError:
                lost.append(position)
                return Ending(is_done=False)
            return ending

        # Local activities take no slot, so a run can begin and end while every worker is full.
        outline = await workflow.execute_local_activity(
            "outline", ticket, result_type=Outline, start_to_close_timeout=_LONGEST_BOOKKEEPING, retry_policy=_RETRIES
        )
        await walk(outline, run_node)
        await workflow.execute_local_activity(
            "conclude", args=[ticket, bool(lost)], start_to_close_timeout=_LONGEST_BOOKKEEPING, retry_policy=_RETRIES
        )
