"""Who holds each piece of stored content, so that it goes when the last of them does.

A holder is a run, a document or an export. A parse is held by the content that it is of.
"""

from datetime import UTC, datetime

from sqlalchemy import Connection, Engine, delete, func, literal, select

from tieout.store.tables import blobs, holdings, parses, snapshots

_SWEEPING = -2  # Among PostgreSQL's advisory locks. In SQLite, one writer at a time does the same.


def keep_out_sweeps(connection: Connection) -> None:
    """Or content that was found to be stored already could be swept before its new holder is seen."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock_shared(_SWEEPING)))


def share(connection: Connection, principal: str, holder: str, heir: str) -> None:
    """`heir` holds all that `holder` does."""
    already = select(holdings.c.hash).filter_by(principal=principal, holder=heir)
    now = literal(datetime.now(UTC), holdings.c.since.type)
    same = select(holdings.c.principal, holdings.c.hash, literal(heir), now).filter_by(
        principal=principal, holder=holder
    )
    connection.execute(holdings.insert().from_select(list(holdings.c), same.where(holdings.c.hash.not_in(already))))


def sweep(connection: Connection, principal: str) -> None:
    """Content with no holder is only a cache, such as that of `tieout search`."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_SWEEPING)))
    mine = {"principal": principal}
    held = select(holdings.c.hash).filter_by(**mine)
    unheld = select(parses.c.content).filter_by(**mine).where(parses.c.content.not_in(held))
    connection.execute(delete(holdings).filter_by(**mine).where(holdings.c.holder.in_(unheld)))
    connection.execute(delete(parses).filter_by(**mine).where(parses.c.content.not_in(held)))
    connection.execute(
        delete(snapshots).filter_by(**mine).where(snapshots.c.snapshot["content"].as_string().not_in(held))
    )
    connection.execute(delete(blobs).filter_by(**mine).where(blobs.c.hash.not_in(held)))


def scrub(engine: Engine) -> None:
    """SQLite zeroes what it frees, but its log still has the old pages. PostgreSQL reuses them after a vacuum."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
