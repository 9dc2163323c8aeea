"""A worker: it takes nodes from Temporal's queue, and runs each just as the local driver would."""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from tieout.errors import TieoutError
from tieout.runtime import nodes
from tieout.runtime.clock import PatientLoop
from tieout.runtime.cluster.client import Cluster
from tieout.runtime.cluster.workflow import HEARTBEAT_TIMEOUT, Shift, Ticket
from tieout.runtime.journal import Journal, Superseded
from tieout.runtime.nodes import Registry, Run
from tieout.runtime.plan import Plan
from tieout.runtime.state import RunStatus
from tieout.runtime.terminator import Stop
from tieout.runtime.walk import Ending, Outline
from tieout.store.database import Store
from tieout.store.faults import StoreError

RegistryFor = Callable[[Store, Plan], Registry]
_HEARTBEAT = HEARTBEAT_TIMEOUT / 6
_KEPT_SECONDS = 60  # How long a run's documents and indexes stay in memory after its last node here.
_GRACE = timedelta(seconds=20)  # For nodes to finish once the worker is told to stop.
_LOG = logging.getLogger("tieout.worker")


async def serve(
    cluster: Cluster, store: Store, registry_for: RegistryFor, slots: int, on_ready: Callable[[], None]
) -> None:
    """Until SIGINT or SIGTERM."""
    activities, stopping = _Activities(store, registry_for), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # Windows.
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with Worker(
        await cluster.connect(),
        task_queue=cluster.task_queue,
        workflows=[Shift],
        activities=[activities.outline, activities.run_node, activities.conclude],
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_concurrent_activities=slots,
        max_heartbeat_throttle_interval=_HEARTBEAT,
        graceful_shutdown_timeout=_GRACE,
        disable_eager_activity_execution=True,  # Or the worker that holds the workflow would take the most nodes.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        # Each poll that a frozen or unplugged worker leaves open swallows a task until that times out.
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(2),
    ):
        on_ready()
        await stopping.wait()


class _Activities:
    def __init__(self, store: Store, registry_for: RegistryFor) -> None:
        self._store, self._registry_for = store, registry_for
        self._runs: dict[Ticket, tuple[Run, int]] = {}  # With the number of its nodes that are keeping it.
        # Nodes have a loop of their own, so that no wait for the database and no long turn holds up a heartbeat.
        self._loop = PatientLoop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    @activity.defn
    async def outline(self, ticket: Ticket) -> Outline:
        with _telling_nothing(ticket):
            return await asyncio.to_thread(nodes.outline_of, self._journal(ticket))

    @activity.defn
    async def conclude(self, ticket: Ticket, lost_a_node: bool) -> None:
        with _telling_nothing(ticket):
            status: RunStatus | None = "interrupted" if lost_a_node else None
            state = await asyncio.to_thread(nodes.conclude, self._journal(ticket), ticket.shift, status)
        _LOG.info("Run %s is %s", ticket.run_id, state.status)

    @activity.defn
    async def run_node(self, ticket: Ticket, position: int) -> Ending:
        running = self._run_node(ticket, position, activity.info().attempt)
        work = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(running, self._loop))
        try:
            while not (await asyncio.wait([work], timeout=_HEARTBEAT.total_seconds()))[0]:
                activity.heartbeat()
        finally:
            work.cancel()
        with _telling_nothing(ticket):
            return work.result()

    async def _run_node(self, ticket: Ticket, position: int, attempt: int) -> Ending:
        journal = self._journal(ticket)
        try:
            run, keepers = self._runs.get(ticket) or (self._opened(journal, ticket), 0)
        except StoreError:
            raise
        except TieoutError as error:  # Such as a key that this worker lacks. The person who waits should hear of it.
            return _refused(journal, ticket, position, attempt, error)
        self._runs[ticket] = run, keepers + 1
        try:
            return await nodes.run_node(run, position, attempt)
        finally:
            self._loop.call_later(_KEPT_SECONDS, self._let_go, ticket)

    def _opened(self, journal: Journal, ticket: Ticket) -> Run:
        _LOG.info("Working on run %s", ticket.run_id)
        return Run(journal, ticket.shift, self._registry_for(journal.store, journal.state.plan))

    def _let_go(self, ticket: Ticket) -> None:
        run, keepers = self._runs.pop(ticket)
        if keepers > 1:
            self._runs[ticket] = run, keepers - 1

    def _journal(self, ticket: Ticket) -> Journal:
        return Journal(replace(self._store, principal=ticket.principal), ticket.run_id)


def _refused(journal: Journal, ticket: Ticket, position: int, attempt: int, error: TieoutError) -> Ending:
    with suppress(Superseded):
        if (state := journal.state).shift == ticket.shift:
            stop = Stop(reason="hand_off", detail=f"A worker cannot run it. {error}", code="worker_setup")
            journal.lease(state, state.plan.nodes[position].id, attempt).close(stop, None, [])
    return Ending(is_done=False)


@contextmanager
def _telling_nothing(ticket: Ticket) -> Iterator[None]:
    """Temporal stores an activity's error, and an error's text may be a document's."""
    try:
        yield
    except KeyError as error:
        if error.args != (ticket.run_id,):
            raise ApplicationError("a worker failed with KeyError") from None
        raise ApplicationError("a worker's database has no such run; give all the same TIEOUT_DATABASE_URL") from None
    except Exception as error:
        cause = str(error) if isinstance(error, StoreError) else f"a worker failed with {type(error).__name__}"
        _LOG.error("Run %s: %s", ticket.run_id, cause)
        raise ApplicationError(cause) from None
