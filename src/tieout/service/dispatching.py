"""Taking up the runs that a server has queued: each in a process of its own, or on the workers.

The queue is the runs' own status, so a restart loses none, and several servers can share it.
"""

import gc
import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

from sqlalchemy import select

from tieout.errors import TieoutError
from tieout.policy.errors import conflict
from tieout.policy.people import operator
from tieout.policy.tenants import list_tenants
from tieout.runtime.control import Revision, claim
from tieout.runtime.driver import to_its_end
from tieout.runtime.journal import Journal
from tieout.runtime.state import DRIVEN, RunState, change
from tieout.service import deleting
from tieout.service.running import UNWATCHED, holding, work_a_shift
from tieout.service.workspace import Workspace, open_workspace
from tieout.store.database import Store
from tieout.store.locks import is_locked
from tieout.store.tables import runs
from tieout.store.team_tables import resources

_LOG = logging.getLogger("tieout.server")
_POLL_SECONDS, _PURGE_SECONDS = 0.25, 3600
_SLOW_TO_IMPORT = [__name__, "tieout.underwriting.workflow", "tieout.researching.workflow", "tieout.review.workflow"]


@contextmanager
def dispatching(workspace: Workspace, slots: int) -> Iterator[None]:
    dispatcher = _Dispatcher(workspace, slots)
    thread = threading.Thread(target=dispatcher.keep_going, daemon=True)
    thread.start()
    try:
        yield
    finally:
        dispatcher.stopping.set()
        thread.join(timeout=10)
        for process in dispatcher.processes.values():
            process.terminate()  # The next start takes its run up again.


class _Dispatcher:
    def __init__(self, workspace: Workspace, slots: int) -> None:
        self._workspace, self._slots, self._purged_at = workspace, slots, float("-inf")
        self.processes: dict[tuple[str, str], BaseProcess] = {}
        self.stopping = threading.Event()
        # A fork of the server itself would copy its threads' locks, and a new interpreter takes seconds to import.
        can_fork = "forkserver" in multiprocessing.get_all_start_methods()
        self._context = multiprocessing.get_context("forkserver") if can_fork else multiprocessing.get_context("spawn")
        self._context.set_forkserver_preload(_SLOW_TO_IMPORT)

    def keep_going(self) -> None:
        is_new = True
        while not self.stopping.is_set():
            try:
                if is_new:
                    self._take_up_what_was_left()
                is_new = False
                self._round()
            except Exception as error:  # The database or Temporal may be back by the next round.
                _LOG.error(
                    "Runs cannot be taken up: %s", error if isinstance(error, TieoutError) else type(error).__name__
                )
                self.stopping.wait(5)
            self.stopping.wait(_POLL_SECONDS)

    def _round(self) -> None:
        for key, process in list(self.processes.items()):
            if not process.is_alive():
                del self.processes[key]
                if process.exitcode:  # Or a run that cannot begin would be begun for ever.
                    _move(self._journal(*key), "queued", "failed")
        for key in self._served("queued"):
            if self._workspace.cluster:
                self._hand_over(self._journal(*key))
            elif key not in self.processes and len(self.processes) < self._slots:
                self.processes[key] = process = self._context.Process(target=_behind_the_server, args=key)
                process.start()
        if time.monotonic() - self._purged_at > _PURGE_SECONDS:
            self._purged_at = time.monotonic()
            for tenant in list_tenants(self._workspace.store):
                store = Store(self._workspace.store.engine, tenant.name)
                deleting.purge(self._workspace.as_(operator(store, "retention")))

    def _take_up_what_was_left(self) -> None:
        for journal in (self._journal(*key) for key in self._served("running")):
            if journal.state.on_workers and self._workspace.cluster:
                self._hand_over(journal)  # The last server may have died between its claim and Temporal.
            elif not journal.state.on_workers and not is_locked(journal.store, journal.run_id):
                _move(journal, "running", "queued")

    def _hand_over(self, journal: Journal) -> None:
        async def hand_over() -> None:
            assert cluster
            client, state = await cluster.connect(), journal.state  # First, so that it stays queued if that fails.
            if state.status not in DRIVEN:
                with holding(journal):
                    state = _claim(journal, on_workers=True)
            try:
                await cluster.start(client, journal, state.shift or "")
            except Exception:
                _move(journal, "running", "queued")
                raise

        cluster = self._workspace.cluster
        try:
            to_its_end(hand_over())
        except TieoutError as error:
            if error.code != "conflict":
                raise

    def _served(self, status: str) -> list[tuple[str, str]]:
        """Oldest first. What is queued is the server's to take up, whoever queued it."""
        query = select(runs.c.principal, runs.c.id).filter_by(status=status).order_by(runs.c.started_at)
        if status != "queued":
            query = query.join(resources, resources.c.id == runs.c.id).where(resources.c.via == "server")
        return [(tenant, run_id) for tenant, run_id in self._workspace.store.rows(query)]

    def _journal(self, tenant: str, run_id: str) -> Journal:
        return Journal(Store(self._workspace.store.engine, tenant), run_id)


def _behind_the_server(tenant: str, run_id: str) -> None:
    if hasattr(os, "nice"):  # Someone is waiting for each request, and a run can spare them the processor.
        os.nice(5)
    gc.set_threshold(200_000)  # As for a command.
    take_up(tenant, run_id)


def take_up(tenant: str, run_id: str) -> None:
    """In a process of its own. The rights that count are those of the run's owner, which its guard looks up."""
    try:
        with open_workspace(tenant) as workspace:
            work_on(workspace, run_id)
    except KeyboardInterrupt:  # The server is being stopped from its terminal.
        with open_workspace(tenant) as workspace:
            _move(Journal(workspace.store, run_id), "interrupted", "queued")
    except Exception as error:
        if getattr(error, "code", None) != "conflict":
            _LOG.error("Run %s: %s", run_id, error if isinstance(error, TieoutError) else type(error).__name__)
            raise SystemExit(1) from None


def work_on(workspace: Workspace, run_id: str) -> None:
    """A run that is queued, here and to its end."""
    journal = Journal(workspace.store, run_id)
    work_a_shift(workspace, journal, journal.state.plan, _claim, UNWATCHED)


def _claim(journal: Journal, on_workers: bool) -> RunState:
    if (state := journal.state).status != "queued":
        raise conflict("It has been paused, cancelled or taken up meanwhile.")
    return claim(journal, state, Revision(state.plan), on_workers=on_workers)


def _move(journal: Journal, old: str, new: str) -> None:
    with suppress(KeyError):  # It has been deleted.
        change(journal.store, journal.run_id, lambda state: {"status": new} if state.status == old else None)
