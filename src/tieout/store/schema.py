"""Bringing a database up to the current schema."""

import threading
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from tieout.errors import TieoutError

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals.
_MIGRATION_LOCK = -1  # Among PostgreSQL's advisory locks. Those of runs are not negative.


def migrate(connection: Connection) -> None:
    if _is_current(connection):  # As it nearly always is, and Alembic is slow to import.
        return
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _MIGRATING:
        # Two first runs must not both create the tables.
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise TieoutError(
                "This database was written by a newer Tieout. Upgrade Tieout, or set TIEOUT_HOME."
            ) from error


def _is_current(connection: Connection) -> bool:
    latest = max(path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
    has_versions = inspect(connection).has_table("alembic_version")
    return has_versions and connection.scalar(text("SELECT version_num FROM alembic_version")) == latest
