"""Opening the database, reading and writing it through outages, and content stored by its hash."""

import hashlib
import json
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import JsonValue
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    Row,
    Table,
    bindparam,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from tieout.errors import TieoutError
from tieout.store.faults import explained, is_passing
from tieout.store.holdings import keep_out_sweeps
from tieout.store.schema import migrate
from tieout.store.tables import blobs, holdings

Result = TypeVar("Result")
LOCAL_OWNER = "local"
MAX_INLINE_BYTES = 8_000
PATIENCE_SECONDS = 120
_REFERENCE = "$blob"
_DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 10
_THIS_THREAD = threading.local()
# Built once: for a small file, building the statement takes longer than running it.
_HASH, _DATA = (
    select(column).filter_by(principal=bindparam("principal"), hash=bindparam("hash"))
    for column in (blobs.c.hash, blobs.c.data)
)


@dataclass(frozen=True)
class Store:
    """The database as one principal sees it."""

    engine: Engine
    principal: str
    holder: str | None = None  # The run or document for which content is stored. With none, it is only a cache.
    cache_scope: str = ""  # Answers and pages are reused within it alone, so that a hit tells nothing of a colleague.

    def transact(self, work: Callable[[Connection], Result]) -> Result:
        """Raises `StoreError`. While the server is away `work` is tried again, so it must be safe to do twice."""

        def attempt() -> Result:
            with self.engine.begin() as connection:
                return work(connection)

        waited, started = seconds_waited(), time.monotonic()
        try:
            if self.engine.dialect.name == "sqlite":  # It waits by itself, and is never away.
                return attempt()
            return Retrying(
                retry=retry_if_exception(is_passing),
                stop=stop_after_delay(PATIENCE_SECONDS),
                wait=wait_exponential(0.1, max=1),
                reraise=True,
            )(attempt)
        except (DBAPIError, PoolTimeout) as error:
            raise explained(error, self.engine.url) from None
        finally:
            _THIS_THREAD.waited = waited + time.monotonic() - started

    def rows(self, query: Executable, **values: object) -> Sequence[Row[*tuple[Any, ...]]]:
        return self.transact(lambda connection: connection.execute(query, values).all())

    def scalar(self, query: Executable, **values: object) -> Any:
        return self.transact(lambda connection: connection.scalar(query, values))

    def write(self, statement: Executable) -> int:
        """The number of rows that it changed."""
        return self.transact(lambda connection: connection.execute(statement).rowcount)

    def add_once(self, table: Table, **row: object) -> None:
        self.transact(lambda connection: add_once(connection, table, [{"principal": self.principal, **row}]))

    def put(self, data: bytes) -> str:
        self.hold(digest := hashlib.sha256(data).hexdigest())
        if not self.scalar(_HASH, principal=self.principal, hash=digest):
            # Most documents are compressed already, and trying again is slower than storing them.
            self.add_once(blobs, hash=digest, data=zlib.compress(data, 0 if data.startswith((b"%PDF", b"PK")) else 1))
        return digest

    def hold(self, digest: str) -> None:
        def work(connection: Connection) -> None:
            keep_out_sweeps(connection)
            add_once(connection, holdings, [row | {"since": datetime.now(UTC)}])

        row = {"principal": self.principal, "hash": digest, "holder": self.holder}
        if self.holder:
            self.transact(work)

    def get(self, digest: str) -> bytes:
        if (data := self.scalar(_DATA, principal=self.principal, hash=digest)) is None:
            raise KeyError(digest)
        return zlib.decompress(data)

    def pack(self, value: JsonValue) -> JsonValue:
        """`value` itself if it is small and any database will take it, else a reference to it."""
        encoded = json.dumps(value).encode()
        is_ambiguous = isinstance(value, dict) and _REFERENCE in value
        is_odd = b"NaN" in encoded or b"Infinity" in encoded
        is_apart = is_ambiguous or is_odd or len(encoded) > MAX_INLINE_BYTES
        return {_REFERENCE: self.put(encoded)} if is_apart else value

    def unpack(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict) and _REFERENCE in value:
            value = json.loads(self.get(str(value[_REFERENCE])))
        return value


def seconds_waited() -> float:
    """All that this thread has spent in transactions."""
    return getattr(_THIS_THREAD, "waited", 0.0)


def add_once(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> bool:
    """Insert rows, passing over any whose key is there already. Returns whether any was new."""
    return bool(rows and connection.execute(_insert_once(connection.dialect.name, table), rows).rowcount)


def hash_of(*values: JsonValue) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@cache
def _insert_once(dialect: str, table: Table) -> Executable:
    if dialect == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table).on_conflict_do_nothing()
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table).on_conflict_do_nothing().execution_options(preserve_rowcount=True)


@contextmanager
def open_store(url: str | URL, principal: str = LOCAL_OWNER) -> Iterator[Store]:
    """The database at `url`, brought up to the current schema."""
    engine = _engine_for(url)
    try:
        try:  # Without patience: a server that has never answered is more likely misnamed than restarting.
            with engine.begin() as connection:
                migrate(connection)
        except DBAPIError as error:
            raise explained(error, engine.url) from None
        yield Store(engine, principal)
    finally:
        engine.dispose()


def _engine_for(written: str | URL) -> Engine:
    try:
        url = make_url(written)
        url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
        if url.get_backend_name() == "postgresql":
            engine = create_engine(url, connect_args={"connect_timeout": _CONNECT_SECONDS})
            event.listen(engine, "connect", _configure_postgresql)
            return engine
        if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
            raise ValueError
        engine = create_engine(url)
    except ImportError as error:
        raise TieoutError("PostgreSQL needs the extra `cluster`. Install it: pip install '.[cluster]'") from error
    except (ArgumentError, ValueError):  # Their text may repeat the password.
        raise TieoutError(
            "TIEOUT_DATABASE_URL cannot be used. Write postgresql://USER@HOST/NAME or sqlite:///FILE, or unset it."
        ) from None
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_postgresql(connection: Any, _record: object) -> None:
    # A process that freezes within a transaction would keep its rows locked against whoever takes over its work.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{_IDLE_SECONDS}s'")
    connection.commit()


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA busy_timeout = 30000")
    # Two processes that switch a new file to WAL at once can collide; the switch is lasting, so one is enough.
    with suppress(connection.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
