"""Handing a shift to the workers, and waiting for it to end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from tieout.errors import RunStopped, TieoutError
from tieout.runtime.cluster.workflow import Shift, Ticket
from tieout.runtime.journal import Journal

_POLL_SECONDS = 0.5
_SECONDS_BEFORE_A_HINT = 5


@dataclass(frozen=True)
class Cluster:
    address: str
    task_queue: str

    async def connect(self) -> Client:
        """The namespace, API key and certificates come from Temporal's own variables, such as `TEMPORAL_NAMESPACE`."""
        try:
            config = ClientConfig.load_client_connect_config()
            config["target_host"] = self.address
            return await Client.connect(**config)
        except (RuntimeError, ValueError) as error:
            raise TieoutError(
                f"Temporal cannot be reached at {self.address}. Start it, or correct or unset TIEOUT_TEMPORAL_ADDRESS."
            ) from error

    async def start(self, client: Client, journal: Journal, shift: str) -> WorkflowHandle[Shift, None]:
        """A shift that is with the workers already is left as it is."""
        return await client.start_workflow(
            Shift.run,
            Ticket(journal.store.principal, journal.run_id, shift),
            id=f"tieout-{journal.run_id}-{shift}",
            task_queue=self.task_queue,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )

    async def hand_over(
        self, journal: Journal, shift: str, on_poll: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        """And wait for it to end."""
        client = await self.connect()
        try:
            handle = await self.start(client, journal, shift)
            ending, hint_at = asyncio.create_task(handle.result()), time.monotonic() + _SECONDS_BEFORE_A_HINT
            while not (await asyncio.wait([ending], timeout=_POLL_SECONDS))[0] and journal.state.shift == shift:
                on_poll()
                if time.monotonic() > hint_at:
                    hint_at = float("inf")
                    if not await self._has_workers(client):
                        say("No worker is listening. The run will begin when one is started: tieout worker")
            on_poll()
            if ending.done():
                ending.result()
        except (RPCError, WorkflowFailureError) as error:
            cause = error.message if isinstance(error, RPCError) else str(error.cause)
            raise RunStopped(
                f"Temporal could not see the run through ({cause}). To go on: tieout resume {journal.run_id}",
                journal.run_id,
            ) from error

    async def _has_workers(self, client: Client) -> bool:
        request = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=self.task_queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        return bool((await client.workflow_service.describe_task_queue(request)).pollers)
