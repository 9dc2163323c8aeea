"""Deleting for good: the rows, and every stored byte and cached answer that nothing else still holds."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, select, update

from tieout.policy import idempotency
from tieout.policy.resources import Resource, amend, every
from tieout.policy.tenants import strictest
from tieout.store import tables
from tieout.store.database import Store
from tieout.store.holdings import scrub, sweep
from tieout.store.team_tables import approvals, resources, versions, writes

_OF_A_RUN = (tables.nodes, tables.steps, tables.probes, tables.ratings, tables.spending, tables.answers)
_BATCH = 500
_LONGEST_UPLOAD = timedelta(days=1)  # Files are stored before their run begins, and it may never begin.


def with_all_made_from(store: Store, ids: Collection[str]) -> list[Resource]:
    """Runs hold copies of what they read, and exports of what runs said. So those go too, whoever owns them."""
    known, doomed = every(store), set(ids)
    while more := {r.id for r in known if not doomed.isdisjoint(r.sources)} - doomed:
        doomed |= more
    return [resource for resource in known if resource.id in doomed]


def erase(store: Store, gone: Collection[Resource]) -> None:
    doomed, mine = {resource.id for resource in gone}, {"principal": store.principal}

    def work(connection: Connection) -> None:
        for start in range(0, len(doomed), _BATCH):
            some = sorted(doomed)[start : start + _BATCH]
            # First, so that whoever is driving one of the runs can write nothing more.
            connection.execute(
                update(tables.runs).filter_by(**mine).where(tables.runs.c.id.in_(some)).values(shift=None)
            )
            keys = [table.c.run for table in _OF_A_RUN]
            for key in (*keys, tables.runs.c.id, versions.c.document, tables.holdings.c.holder, resources.c.id):
                connection.execute(delete(key.table).filter_by(**mine).where(key.in_(some)))
            connection.execute(
                update(resources).filter_by(**mine).where(resources.c.parent.in_(some)).values(parent=None)
            )
        for id_, subjects, made in connection.execute(
            select(*approvals.c["id", "subjects", "result_id"]).filter_by(**mine)
        ).all():
            if not doomed.isdisjoint([*subjects, made]):
                connection.execute(delete(approvals).filter_by(**mine, id=id_))
                doomed.add(id_)
        # A key stays, without its result, so that a late retry cannot bring back what was deleted.
        for seed, subjects in connection.execute(select(*writes.c["seed", "subjects"]).filter_by(**mine)).all():
            if not doomed.isdisjoint(subjects or ()):
                connection.execute(update(writes).filter_by(**mine, seed=seed).values(result=None))
        sweep(connection, store.principal)

    for collection in (resource for resource in gone if resource.kind == "collection"):
        for left in every(store, resources.c.parent == collection.id):
            amend(store, left.id, classification=strictest([left.classification, collection.classification]))
    store.transact(work)
    scrub(store.engine)


def past_keeping(store: Store, days: int) -> list[str]:
    """Runs by when they began, and documents by their latest version. What a newer thing rests on is kept with it."""
    cutoff, known = datetime.now(UTC) - timedelta(days=days), every(store)
    renewed = select(versions.c.document).filter_by(principal=store.principal).where(versions.c.created_at >= cutoff)
    old = {r.id for r in every(store, resources.c.created_at < cutoff, resources.c.id.not_in(renewed))}
    while needed := old & {id_ for kept in known if kept.id not in old for id_ in (*kept.sources, kept.parent)}:
        old -= needed
    return sorted(old)


def forget_leftovers(store: Store) -> bool:
    """Old idempotency keys, and what was stored for runs that never began. True if there is content to sweep."""
    now, mine, held = datetime.now(UTC), {"principal": store.principal}, tables.holdings
    owners = select(resources.c.id).filter_by(**mine).union(select(tables.parses.c.content).filter_by(**mine))
    store.write(delete(writes).filter_by(**mine).where(writes.c.claimed_at < now - idempotency.KEPT_FOR))
    orphans = delete(held).filter_by(**mine).where(held.c.holder.not_in(owners), held.c.since < now - _LONGEST_UPLOAD)
    return bool(store.write(orphans))
