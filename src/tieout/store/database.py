"""Opening the database, and content stored by its hash."""

import hashlib
import json
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic import JsonValue
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, insert, select
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from tieout.errors import TieoutError
from tieout.store.tables import blobs

LOCAL_OWNER = "local"
MAX_INLINE_BYTES = 8_000
_REFERENCE = "$blob"
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals.


@dataclass(frozen=True)
class Store:
    """The database as one principal sees it."""

    engine: Engine
    principal: str

    def add_once(self, table: Table, **row: object) -> None:
        """Insert a row whose key fixes its content, so that finding it already there is no fault."""
        with suppress(IntegrityError), self.engine.begin() as connection:
            connection.execute(insert(table), {"principal": self.principal, **row})

    def put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        with self.engine.connect() as connection:
            known = connection.scalar(select(blobs.c.hash).filter_by(principal=self.principal, hash=digest))
        if not known:
            # Most documents are compressed already, and trying again is slower than storing them.
            self.add_once(blobs, hash=digest, data=zlib.compress(data, 0 if data.startswith((b"%PDF", b"PK")) else 1))
        return digest

    def get(self, digest: str) -> bytes:
        with self.engine.connect() as connection:
            data = connection.scalar(select(blobs.c.data).filter_by(principal=self.principal, hash=digest))
        if data is None:
            raise KeyError(digest)
        return zlib.decompress(data)

    def pack(self, value: JsonValue) -> JsonValue:
        """`value` itself if it is small, else a reference to it."""
        encoded = json.dumps(value).encode()
        is_ambiguous = isinstance(value, dict) and _REFERENCE in value
        return {_REFERENCE: self.put(encoded)} if is_ambiguous or len(encoded) > MAX_INLINE_BYTES else value

    def unpack(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict) and _REFERENCE in value:
            value = json.loads(self.get(str(value[_REFERENCE])))
        return value


@contextmanager
def open_store(url: str | URL, principal: str = LOCAL_OWNER) -> Iterator[Store]:
    """The database at `url`, brought up to the current schema."""
    try:
        engine = create_engine(url)
    except (ArgumentError, ImportError, ValueError) as error:
        raise TieoutError(f"TIEOUT_DATABASE_URL cannot be used ({error}). Correct it, or unset it.") from error
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
    try:
        with _MIGRATING, engine.begin() as connection:
            _migrate(connection)
        yield Store(engine, principal)
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise TieoutError(
            f"The database at {engine.url} failed: {cause}. Check its disk, or set TIEOUT_HOME."
        ) from error
    finally:
        engine.dispose()


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA busy_timeout = 30000")
    # Two processes that switch a new file to WAL at once can collide; the switch is lasting, so one is enough.
    with suppress(connection.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # Two first runs must not both create the tables.
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise TieoutError("This database was written by a newer Tieout. Upgrade Tieout, or set TIEOUT_HOME.") from error
