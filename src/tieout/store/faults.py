"""The ways in which the database fails, and which of them are worth waiting out."""

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from tieout.errors import TieoutError

# PostgreSQL's codes for a broken connection, a shutdown or start-up, a deadlock, too many connections, and a
# transaction left idle for too long.
_PASSING = ("08", "57P0", "40", "53300", "25P03")
# SQLite reports a write past a quota, or a journal that cannot grow, as a fault of I/O.
_NO_ROOM = ("53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")


class StoreError(TieoutError):
    """The database could not do what was asked. No agent may take this for a call's outcome."""


def is_passing(error: BaseException) -> bool:
    if not isinstance(error, DBAPIError) or not hasattr(error.orig, "sqlstate"):
        return isinstance(error, PoolTimeout)
    code = _code_of(error)
    return code.startswith(_PASSING) if code else isinstance(error, OperationalError)  # A server that is gone has none.


def explained(error: DBAPIError | PoolTimeout, url: URL) -> StoreError:
    """Without the statement, whose values may be a document's text, and without the URL's password."""
    is_a_file = url.get_backend_name() == "sqlite"
    place = url.database if is_a_file else url.set(query={})
    if isinstance(error, DBAPIError) and _code_of(error) in _NO_ROOM:
        return disk_full(f"the database at {place}")
    cause = str(getattr(error, "orig", None) or "no connection was free").partition("\n")[0]
    remedy = "Check its disk, or set TIEOUT_HOME" if is_a_file else "Check the server, and TIEOUT_DATABASE_URL"
    return StoreError(f"The database at {place} failed: {cause}. {remedy}.", code="database")


def disk_full(holding: str) -> StoreError:
    return StoreError(f"The disk that holds {holding} is full. Free some space.", code="disk_full")


def _code_of(error: DBAPIError) -> str | None:
    code: str | None = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
    return code
