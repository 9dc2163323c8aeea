"""What lets one process take over a run from another that has died or frozen, and wait out the database."""

import asyncio
import time
from contextlib import ExitStack

import pytest
from scripted import Rig, Scripted, calls, double, tool
from services import fresh_database, wait_until
from sqlalchemy import select, update

from tieout.runtime import contracts
from tieout.runtime.actions import Message, Reflect, Send
from tieout.runtime.driver import to_its_end
from tieout.runtime.journal import Superseded
from tieout.runtime.plan import BusRule, Node
from tieout.runtime.terminator import Stop
from tieout.store import database
from tieout.store.locks import is_locked, locked
from tieout.store.tables import runs

CHALLENGE = Send("hear", (Message(kind="CHALLENGE", recipient="witness", subject="why?"),))


class Mute(Scripted):
    """It fails when it is challenged."""

    def plan(self, context):
        if context.task.message:
            raise ValueError("no comment")
        return super().plan(context)


@pytest.mark.parametrize("last_turn", [2, 3])
def test_a_run_that_is_taken_up_counts_an_unanswered_message_and_keeps_a_refused_one_refused(store, last_turn):
    def cut_off(step):
        if step.step == last_turn:
            rig.claim()

    agents = {"witness": Mute(), "chair": Scripted(CHALLENGE, calls({"n": 1}), CHALLENGE, Reflect("think"))}
    nodes = (
        Node(id="witness", agent="witness"),
        Node(id="chair", agent="chair", depends_on=["witness"], tools=["double"]),
    )
    rule = BusRule(phase="hear", sender="chair", kind="CHALLENGE", recipient="witness", limit=1)
    rig = Rig(store, agents, *nodes, tools=[tool(double)], bus=[rule])
    assert (rig.drive(cut_off), rig.drive()) == ("running", "completed")
    assert [step.error.code for step in rig.journal.steps(action="MESSAGE")] == ["no_response", "limit_reached"]


def test_an_attempt_that_comes_late_cannot_take_a_node_from_a_later_one(store):
    rig = Rig(store, {"a": Scripted()})
    first, third = (rig.journal.lease(rig.state, "a", attempt) for attempt in (1, 3))
    with pytest.raises(Superseded):
        rig.journal.lease(rig.state, "a", attempt=2)
    with pytest.raises(Superseded):
        first.is_pausing()
    third.close(Stop(reason="error", detail="it failed"), None, [])
    with pytest.raises(Superseded):
        rig.journal.lease(rig.state, "a", attempt=2)


def test_a_transaction_left_idle_gives_up_its_rows_and_is_done_again(postgres, monkeypatch):
    monkeypatch.setattr(database, "_IDLE_SECONDS", 1)
    with fresh_database(postgres) as url, database.open_store(url) as store:
        rig, tries = Rig(store, {"a": Scripted()}), []

        def append(connection, word):
            connection.exec_driver_sql("SET LOCAL statement_timeout = '60s'")
            connection.execute(update(runs).values(title=runs.c.title + word))

        def stalls_once(connection):
            append(connection, ", woken")
            tries.append(connection)
            if len(tries) == 1:
                store.transact(lambda other: append(other, ", other"))

        store.transact(stalls_once)
        assert store.scalar(select(runs.c.title)) == f"{rig.state.title}, other, woken"


def test_a_lock_that_a_restart_dropped_is_taken_again(own_postgres):
    with database.open_store(own_postgres.url) as store, locked(store, "abc123") as renew:
        own_postgres.stop()
        renew()
        own_postgres.start()
        assert not is_locked(store, "abc123")
        renew()
        assert is_locked(store, "abc123")


def test_a_tool_call_is_cancelled_even_as_its_result_arrives(monkeypatch):
    async def cancelled_at_the_last_moment():
        result = asyncio.get_running_loop().create_future()
        monkeypatch.setattr(contracts, "_in_thread", lambda _: result)
        call = asyncio.create_task(tool(double).call({"n": 1}))
        await asyncio.sleep(0)
        result.set_result({"n": 2})
        call.cancel()
        await asyncio.wait([call])
        return call.cancelled()

    assert asyncio.run(cancelled_at_the_last_moment())


def test_a_wait_for_the_database_does_not_count_against_a_time_out(store):
    async def call_beside_an_outage():
        async with asyncio.timeout(1):
            store.transact(lambda _: time.sleep(1.2))
            return await asyncio.sleep(0.001, "answered")

    assert to_its_end(call_beside_an_outage()) == "answered"


def test_one_process_may_hold_more_runs_than_its_pool_has_connections(store):
    with ExitStack() as held:
        for number in range(20):
            held.enter_context(locked(store, f"{number:x}"))
        assert is_locked(store, "0")
    wait_until(lambda: not is_locked(store, "0"), "the lock to be freed")
