"""A lock on one run that ends with its process, however that ends. So a killed run can be resumed at once."""

import errno
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from tieout.store.database import Store
from tieout.store.faults import StoreError, disk_full, explained

Renewal = Callable[[], None]
_LOCK_NOT_AVAILABLE = "55P03"
# So that the server notices within half a minute a machine that has lost power or its network.
_KEEPALIVES = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"


class Held(Exception):
    """Another process has the lock."""


def locked(store: Store, run_id: str, wait_seconds: float = 1) -> AbstractContextManager[Renewal]:
    """Raises `Held`. What it yields takes the lock again if a restart of the server has dropped it.

    The wait covers a process that holds it only to learn whether it is free.
    """
    return (_on_a_file if store.engine.dialect.name == "sqlite" else _on_the_server)(store, run_id, wait_seconds)


def is_locked(store: Store, run_id: str) -> bool:
    try:
        with locked(store, run_id, wait_seconds=0):
            return False
    except Held:
        return True


@contextmanager
def _on_a_file(store: Store, run_id: str, wait_seconds: float) -> Iterator[Renewal]:
    folder = Path(f"{Path(store.engine.url.database or '').resolve()}-locks")
    try:
        held = FileLock(folder / run_id).acquire(wait_seconds)
    except Timeout:
        raise Held from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(str(folder)) from error
        raise StoreError(f"{folder} cannot be used ({error.strerror}). Check its owner.", code="database") from error
    with held:
        yield lambda: None


@contextmanager
def _on_the_server(store: Store, run_id: str, wait_seconds: float) -> Iterator[Renewal]:
    def take(connection: Connection) -> None:
        connection.exec_driver_sql(f"{_KEEPALIVES}; SET LOCAL lock_timeout = {max(1, round(1000 * wait_seconds))}")
        connection.detach()  # Or the locks of many runs would leave the pool nothing to write their steps with.
        connection.execute(select(func.pg_advisory_lock(int(run_id, 16))))  # Its holder may take it again.
        connection.commit()

    def renew(connection: Connection) -> None:
        with suppress(DBAPIError):  # Meanwhile, the run's shift keeps out a second writer.
            connection.rollback()
            take(connection)

    connection = None
    try:
        try:
            take(connection := store.engine.connect())
        except DBAPIError as error:
            is_held = getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE
            raise (Held() if is_held else explained(error, store.engine.url)) from None
        yield partial(renew, connection)
    finally:
        if connection is not None:
            connection.invalidate()  # That frees the lock, and asks nothing of a server that may be gone.
            connection.close()
