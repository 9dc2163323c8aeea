"""The guards that let one worker take over from another which has only frozen."""

import pytest
from services import fresh_database
from sqlalchemy import select, update

from tieout.runtime.journal import Journal, Superseded
from tieout.runtime.plan import Node, Plan
from tieout.runtime.state import create
from tieout.runtime.terminator import Stop
from tieout.store import database
from tieout.store.tables import runs

PLAN = Plan(workflow="w", nodes=(Node(id="a", agent="a"),))


def test_an_attempt_that_comes_late_cannot_take_a_node_from_a_later_one(store):
    state, journal = create(store, "abc123", PLAN, "title", "me"), Journal(store, "abc123")
    first, third = journal.lease(state, "a", attempt=1), journal.lease(state, "a", attempt=3)
    with pytest.raises(Superseded):
        journal.lease(state, "a", attempt=2)
    with pytest.raises(Superseded):
        first.is_pausing()
    third.close(Stop(reason="error", detail="it failed"), None, [])
    with pytest.raises(Superseded):
        journal.lease(state, "a", attempt=2)


def test_a_transaction_left_idle_gives_up_its_rows_and_is_done_again(postgres, monkeypatch):
    monkeypatch.setattr(database, "_IDLE_SECONDS", 1)
    with fresh_database(postgres) as url, database.open_store(url) as store:
        create(store, "abc123", PLAN, "", "me")
        tries = []

        def append(connection, word):
            connection.exec_driver_sql("SET LOCAL lock_timeout = '60s'")
            connection.execute(update(runs).values(title=runs.c.title + word))

        def stalls_once(connection):
            append(connection, "woken")
            tries.append(connection)
            if len(tries) == 1:
                store.transact(lambda other: append(other, "other, "))

        store.transact(stalls_once)
        assert store.scalar(select(runs.c.title)) == "other, woken"
