"""The audit log. Each entry holds the hash of the one before, and the database refuses to change or drop any."""

import threading
from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import BaseModel, Field, JsonValue
from sqlalchemy import Connection, bindparam, select

from tieout.store.database import Store, add_once, hash_of
from tieout.store.team_tables import audit

_BEFORE_THE_FIRST = "0" * 64
_BATCH = 1_000
_LAST = (
    select(audit.c.number, audit.c.hash)
    .filter_by(principal=bindparam("tenant"))
    .order_by(audit.c.number.desc())
    .limit(1)
)
_IN_TURN = threading.Lock()  # Threads that raced for the next number would only have to try again.


class Entry(BaseModel, frozen=True):
    """It holds ids and hashes, and no text from a document, so that it can outlive what it speaks of."""

    number: int
    at: str
    user: str
    action: str
    resource: str | None
    outcome: str
    details: dict[str, JsonValue]
    previous: str
    hash: str


class Verdict(BaseModel, frozen=True):
    entries: int
    head: str = Field(description="Keep it elsewhere: only against a kept head can a rewritten or cut log be told.")
    fault: str | None = None


def record(
    store: Store, user: str, action: str, resource: str | None, outcome: str = "done", **details: JsonValue
) -> None:
    with _IN_TURN:
        store.transact(lambda connection: append(connection, store, user, action, resource, outcome, **details))


def append(
    connection: Connection,
    store: Store,
    user: str,
    action: str,
    resource: str | None,
    outcome: str,
    **details: JsonValue,
) -> None:
    row: dict[str, JsonValue] = {"user": user, "action": action, "resource": resource, "outcome": outcome}
    row |= {"details": details, "principal": store.principal}
    while True:
        number, previous = connection.execute(_LAST, {"tenant": store.principal}).first() or (0, _BEFORE_THE_FIRST)
        row |= {"number": number + 1, "previous": previous, "at": datetime.now(UTC).isoformat()}
        if add_once(connection, audit, [row | {"hash": hash_of(row)}]):
            return


def entries(store: Store, after: int = 0) -> Iterator[Entry]:
    """Oldest first."""
    query = select(audit).filter_by(principal=store.principal).order_by(audit.c.number).limit(_BATCH)
    while rows := store.rows(query.where(audit.c.number > after)):
        yield from (Entry(**row._asdict()) for row in rows)
        after = rows[-1].number


def verify(store: Store, kept_head: str | None = None) -> Verdict:
    count, head, is_kept = 0, _BEFORE_THE_FIRST, kept_head is None
    for entry in entries(store):
        if (entry.number, entry.previous) != (count + 1, head):
            return Verdict(entries=count, head=head, fault=f"Entry {entry.number} does not follow entry {count}.")
        if entry.hash != hash_of(entry.model_dump(exclude={"hash"}) | {"principal": store.principal}):
            return Verdict(entries=count, head=head, fault=f"Entry {entry.number} has been altered.")
        count, head, is_kept = entry.number, entry.hash, is_kept or entry.hash == kept_head
    fault = None if is_kept else "No entry has the head that was kept, so the log has been cut or rewritten."
    return Verdict(entries=count, head=head, fault=fault)
